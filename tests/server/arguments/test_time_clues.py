import random
import re

import pytest

from skillyard_server.arguments.times.atoms import grammar
from skillyard_server.arguments.times.clues import clues_of
from skillyard_skills.pack.calendar import Calendar


@pytest.mark.parametrize(
    ("source", "clues"),
    [
        ("今天", ["今", "天"]),
        ("今天?", ["今"]),
        (r"\d{1,2}[日号]", ["0123456789", "日号"]),
        ("a{0,2}b+c*?", ["b"]),
        ("(?:ab|c)d", ["ac", "d"]),
        ("(?:ab|c?)d", ["d"]),
        ("(?<!a)(?=b)(?!c)(?<=d)", ["b", "d"]),
        (r"(?P<mark>[/.])\b[^a][a-c]\w.(?P=mark)\u4e00", ["/."]),
        ("<first>x<slot=words>?", ["p", "x"]),
    ],
)
def test_what_a_match_must_have(source, clues):
    assert clues_of(source, lambda _: [frozenset("p")]) == [*map(frozenset, clues)]


def test_no_text_that_a_random_pattern_matches_lacks_a_clue():
    chance, matched = random.Random(0), 0
    counts = ["", "", "?", "*", "+", "{2}", "{0,2}", "{,2}", "+?"]

    def pattern(depth):
        parts = []
        for _ in range(chance.randint(0, 3)):
            part = chance.choice(["a", "b", "c", "[ab]", "[^a]", "[a-c]", r"\d", ".", r"\."])
            if depth and chance.random() < 0.4:
                opening = chance.choice(["(", "(?:", "(?=", "(?!", "(?>"])
                part = opening + "|".join(pattern(depth - 1) for _ in "ab") + ")"
            parts.append(part + chance.choice(counts))
        return "".join(parts)

    for _ in range(1500):
        source = pattern(2)
        for text in ("".join(chance.choices("abc1.", k=4)) for _ in range(8)):
            if re.search(source, text, re.ASCII):
                matched += 1
                assert all(clue & set(text) for clue in clues_of(source, list)), (source, text)
    assert matched > 3000


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_sentence_with_no_time_is_tried_against_few_rules(language):
    rules, said = grammar(language, Calendar()), set("查3号机温度")
    assert sum(all(clue & said for clue in rule.clues) for rule in rules) < len(rules) / 4
