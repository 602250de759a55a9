"""A card's trigger rules. They hold words and no patterns, so no sentence can make them hang."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from skillyard.normalize import Normalizer, whole_word
from skillyard_skills.pack.model import Trigger


class Triggers:
    def __init__(self, rules: Mapping[str, Sequence[Trigger]], normalize: Normalizer) -> None:
        def compiled(words: Sequence[str]) -> list[re.Pattern[str]]:
            return [re.compile(whole_word(normalize(word))) for word in words]

        self._rules = [
            (skill, compiled(rule.all), compiled(rule.any), compiled(rule.none), rule.weight)
            for skill, own in rules.items()
            for rule in own
        ]

    def fired(self, sentence: str) -> dict[str, float]:
        """For each skill with a rule that holds, the sum of their weights, from -1 to 1."""
        sums: dict[str, float] = defaultdict(float)
        for skill, every, some, none, weight in self._rules:
            if (
                all(word.search(sentence) for word in every)
                and (not some or any(word.search(sentence) for word in some))
                and not any(word.search(sentence) for word in none)
            ):
                sums[skill] += weight
        return {skill: min(max(total, -1.0), 1.0) for skill, total in sums.items()}
