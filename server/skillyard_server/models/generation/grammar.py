"""Which tokens a grammar allows next, from llguidance. A control token is never among them."""

import json

import numpy as np
from llguidance import LLMatcher, LLParserLimits, LLTokenizer
from numpy.typing import NDArray

from skillyard_server.models.interface import COPIED_FROM, Schema
from skillyard_server.models.tokenizer import ChatTokenizer

_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class GenerationError(Exception):
    """No text that fits the grammar was made."""


class Vocabulary:
    """`size` is that of the model's head, which may have more rows than there are tokens."""

    def __init__(self, tokenizer: ChatTokenizer, size: int) -> None:
        self.tokens = LLTokenizer(tokenizer.definition, n_vocab=size)
        self.is_text = np.arange(size) < tokenizer.size
        self.is_text[list(tokenizer.controls)] = False


class Constraint:
    """One text on its way through a grammar. It is done as soon as it fits."""

    def __init__(self, vocabulary: Vocabulary, schema: Schema) -> None:
        self._vocabulary, grammar = vocabulary, _grammar(schema)
        limits = LLParserLimits(verbose_errors=False)
        self._matcher = LLMatcher(vocabulary.tokens, grammar, log_level=0, limits=limits)
        self._check()
        self.ids: list[int] = []

    @property
    def done(self) -> bool:
        return self._matcher.is_accepting()

    @property
    def text(self) -> str:
        return self._vocabulary.tokens.decode_str(self.ids)

    def end_with(self, token: int) -> int:
        """The length that the text would have."""
        return len(self._vocabulary.tokens.decode_str([*self.ids, token]))

    def allowed(self) -> NDArray[np.bool_]:
        """[vocabulary]. It changes nothing, so a step that is run again gets the same mask."""
        bits = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
        self._check()
        is_text = self._vocabulary.is_text
        mask = np.unpackbits(bits, count=len(is_text), bitorder="little").view(np.bool_) & is_text
        if not mask.any():
            raise GenerationError("the grammar allows no token that is text")
        return mask

    def advance(self, *chosen: int) -> list[int]:
        """Take the chosen token, then those that the grammar forces. Returns all that it took."""
        self._matcher.consume_tokens(list(chosen))
        forced = [] if self.done else self._matcher.compute_ff_tokens()
        if not self._vocabulary.is_text[forced].all():
            raise GenerationError("the grammar forces a control token")
        self._matcher.consume_tokens(forced)
        self._check()
        self.ids += [*chosen, *forced]
        return [*chosen, *forced]

    def _check(self) -> None:
        if self._matcher.is_error():
            raise GenerationError(f"the grammar failed: {self._matcher.get_error()}")


def _grammar(schema: Schema) -> str:
    """llguidance's own would hold optional keys to one order. A model that began with a later key
    could then never give an earlier one.

    No object or list is empty: `{}` is one token, and a small model picks it too readily. One that
    has nothing to say shows it by the chance of what it says.
    """
    rules: dict[str, str] = {}

    def named(kind: str, body: str) -> str:
        return rules.setdefault(body, f"{kind}{len(rules)}")

    def rule(part: Schema) -> str:
        if COPIED_FROM in part:
            pieces = [_text(piece)[1:-1] for piece in part[COPIED_FROM]]
            run = named("RUN", "%regex " + _text({"substring_chunks": pieces}))
            return named("COPY", f'"\\"" {run} "\\""')
        if "items" in part:
            return listed("[", rule(part["items"]), part["maxItems"], "]")
        if not part.get("properties"):
            return named("value", "%json " + _text(part | {"x-guidance": _SPACING}))
        pairs = [f"{_text(_text(k) + ': ')} {rule(own)}" for k, own in part["properties"].items()]
        if "required" in part:
            return named("record", '"{" ' + ' ", " '.join(pairs) + ' "}"')
        return listed("{", named("pair", " | ".join(pairs)), len(pairs), "}")

    def listed(opening: str, item: str, most: int, closing: str) -> str:
        more = f' (", " {item}){{0,{most - 1}}}' if most > 1 else ""
        return named("list", f'"{opening}" {item}{more} "{closing}"')

    start = rule(schema)
    lines = [f"start: {start}", *(f"{name}: {body}" for body, name in rules.items())]
    return LLMatcher.grammar_from_lark("\n".join(lines))


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
