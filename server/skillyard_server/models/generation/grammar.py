"""Which tokens a grammar allows next, from llguidance. A control token is never among them."""

import numpy as np
from llguidance import LLMatcher, LLParserLimits, LLTokenizer
from numpy.typing import NDArray

from skillyard_server.models.tokenizer import ChatTokenizer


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

    def __init__(self, vocabulary: Vocabulary, grammar: str) -> None:
        self._vocabulary = vocabulary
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
