"""Sentences that are made from the parsers' own patterns, to find where they are slow."""

import random
import re
from re import _parser

from skillyard.text.language import language_files, languages, patterns
from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_server.arguments import vocabulary
from skillyard_server.arguments.account import markers
from skillyard_server.arguments.names import words
from skillyard_server.arguments.times.atoms import compile_rules
from skillyard_skills.pack.calendar import Calendar

_ANY = "a好1 "
_CLASSES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_WORD": "a"}


def all_patterns():
    """Those of the language files."""
    cues = {name for language in vocabulary.languages() for name in language["patterns"]}
    around = {
        name for own in language_files(words.__package__).values() for name in own["patterns"]
    }
    return [
        *map(words.cue, sorted(around)),
        *(pattern for name in languages()["zh"].patterns for pattern in patterns(name)),
        *map(vocabulary.cue, sorted(cues)),
        *map(markers.marker, language_files(markers.__package__)["zh"]["patterns"]),
        *compile_rules(Calendar()),
    ]


class Speaker:
    def __init__(self, pattern: re.Pattern[str], rng: random.Random):
        self._tree, self._rng = _parser.parse(pattern.pattern), rng

    def phrase(self):
        """Words that the pattern is likely to match."""
        return self._written(self._tree, 0) or "a"

    def stammer(self, length=MAX_TEXT_LENGTH):
        """A near miss: a phrase, or a part of it that may repeat, said over and over."""
        if self._rng.random() < 0.5:
            text = self._written(self._tree, self._rng.choice([length // 3, length - 20]))
        else:
            phrase = self.phrase()
            text = phrase[: self._rng.randint(1, len(phrase))] * length
        return text[: length - 1] + self._rng.choice("§x")

    def _written(self, parts, length):
        return "".join(self._part(kind.name, part, length) for kind, part in parts)

    def _part(self, kind, part, length):
        choice = self._rng.choice
        match kind:
            case "LITERAL":
                return chr(part)
            case "RANGE":
                return chr(part[0] + choice([0, 1]))
            case "CATEGORY":
                return _CLASSES.get(part.name, ",")
            case "IN" if part[0][0].name != "NEGATE":
                return self._written([choice(part)], 0)
            case "IN" | "ANY" | "NOT_LITERAL":
                return choice(_ANY)
            case "BRANCH":
                return self._written(choice(part[1]), length)
            case "SUBPATTERN" | "ATOMIC_GROUP":
                return self._written(part[3] if kind == "SUBPATTERN" else part, length)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, inner = part
                if length and most > 8 and self._rng.random() < 0.6:
                    unit = "".join(self._written(inner, 0) for _ in range(choice([1, 1, 2])))
                    return unit * min(most, length // max(len(unit), 1))
                times = self._rng.randint(least, min(most, least + 1))
                return "".join(self._written(inner, length) for _ in range(times))
        return ""
