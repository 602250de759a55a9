"""A linear-chain CRF that tags arguments, as Rasa's entity extractor does."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pycrfsuite

from skillyard_server.labels import Label

# An English word, a number, or any other character.
_TOKEN = re.compile(r"[A-Za-z]+|\d+|\S")
_WINDOW = 2
_TRAINING = {"c1": 0.02, "c2": 0.02, "max_iterations": 100, "feature.possible_transitions": True}


class Crf:
    """One model for all the skills, with each feature also crossed with the skill, or one each."""

    def __init__(self, rows: Sequence[Label], *, per_skill: bool) -> None:
        self._per_skill = per_skill
        self._known: defaultdict[str, set[str]] = defaultdict(set)
        trainers: dict[str, Any] = {}
        for row in rows:
            if row.skill and row.arguments is not None:
                self._known[row.skill].update(row.arguments)
                if (key := self._key(row.skill)) not in trainers:
                    trainers[key] = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
                trainers[key].append(self._features(row.text, row.skill), _tags(row))
        self._taggers = {key: pycrfsuite.Tagger() for key in trainers}
        with tempfile.TemporaryDirectory(prefix="skillyard-") as scratch:
            for key, trainer in trainers.items():
                trainer.train(model := str(Path(scratch, "model")))
                self._taggers[key].open(model)

    def arguments(self, text: str, skill: str) -> dict[str, Any]:
        """Spans of the text, and a list of them where an argument comes twice."""
        if skill not in self._known:
            return {}
        tags = self._taggers[self._key(skill)].tag(self._features(text, skill))
        spans: defaultdict[str, list[list[int]]] = defaultdict(list)
        for token, tag, before in zip(_TOKEN.finditer(text), tags, ["O", *tags], strict=False):
            if tag.startswith("I") and before[2:] == tag[2:]:
                spans[tag[2:]][-1][1] = token.end()
            elif tag != "O":
                spans[tag[2:]].append([token.start(), token.end()])
        found = {name: [text[a:b] for a, b in own] for name, own in spans.items()}
        return {n: v if len(v) > 1 else v[0] for n, v in found.items() if n in self._known[skill]}

    def _key(self, skill: str) -> str:
        return skill if self._per_skill else ""

    def _features(self, text: str, skill: str) -> list[list[str]]:
        edge = ["<edge>"] * _WINDOW
        words = [*edge, *_TOKEN.findall(text.lower()), *edge]
        each = (list(_around(words, at)) for at in range(_WINDOW, len(words) - _WINDOW))
        return [own if self._per_skill else [*own, *(f"{skill}|{f}" for f in own)] for own in each]


def share_of_spans(rows: Sequence[Label]) -> float:
    """Of the rows' values, those that stand in their sentence. A CRF can learn no others."""
    found = [value.lower() in row.text.lower() for row in rows for _, value in _values(row)]
    return sum(found) / max(len(found), 1)


def _around(words: Sequence[str], at: int) -> Iterator[str]:
    word = words[at]
    yield "bias"
    for step in range(-_WINDOW, _WINDOW + 1):
        yield f"word{step}={words[at + step]}"
    for step in range(-_WINDOW, _WINDOW):
        yield f"pair{step}={words[at + step]} {words[at + step + 1]}"
    yield f"shape={'digits' if word.isdigit() else 'latin' if word.isascii() else 'other'}"
    for size in range(2, min(len(word), 4)):
        yield from (f"prefix={word[:size]}", f"suffix={word[-size:]}")


def _values(row: Label) -> Iterator[tuple[str, str]]:
    for name, value in (row.arguments or {}).items():
        yield from ((name, str(each)) for each in (value if isinstance(value, list) else [value]))


def _tags(row: Label) -> list[str]:
    """The longest value first, each at the first place that is still free."""
    words = _TOKEN.findall(row.text.lower())
    tags = ["O"] * len(words)
    for name, value in sorted(_values(row), key=lambda pair: -len(pair[1])):
        size = len(wanted := _TOKEN.findall(value.lower()))
        for at in range(len(words)):
            if words[at : at + size] == wanted and set(tags[at : at + size]) == {"O"}:
                tags[at : at + size] = [f"B-{name}", *[f"I-{name}"] * (size - 1)]
                break
    return tags
