"""A card's trigger rules. They hold words and no patterns, so no sentence can make them hang."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from skillyard.text.normalize import Normalizer, whole_word
from skillyard_skills.pack.schema import TriggerRule


class Triggers:
    def __init__(self, rules: Mapping[str, Sequence[TriggerRule]], normalize: Normalizer) -> None:
        self._rules = [
            (skill, rule.weight, [{*map(normalize, w)} for w in (rule.all, rule.any, rule.none)])
            for skill, own in rules.items()
            for rule in own
        ]
        words = {word for *_, lists in self._rules for listed in lists for word in listed}
        self._patterns = {word: re.compile(whole_word(word)) for word in words}

    def fired(self, sentence: str) -> dict[str, float]:
        """For each skill with a rule that holds, the sum of their weights, from -1 to 1."""
        said = {
            w for w, whole in self._patterns.items() if w in sentence and whole.search(sentence)
        }
        sums: dict[str, float] = defaultdict(float)
        for skill, weight, (every, some, none) in self._rules if said else ():
            if every <= said and not (some and said.isdisjoint(some)) and said.isdisjoint(none):
                sums[skill] += weight
        return {skill: min(max(total, -1.0), 1.0) for skill, total in sums.items()}
