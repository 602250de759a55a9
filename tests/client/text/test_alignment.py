import random

import pytest

from skillyard.text.normalize import Normalizer

normalize = Normalizer({"机台": "设备名"})


@pytest.mark.parametrize(
    ("text", "part", "written"),
    [
        ("把ＡＢ－01 的 備註 改掉", "ab-01", "ＡＢ－01"),
        ("把ＡＢ－01 的 備註 改掉", "备注", "備註"),
        ("  Call \u200bİpek   O’Neil now", "o'neil", "O’Neil"),
        ("重5㎏的机台，停机", "设备名,停", "机台，停"),
        ("Cafe\u0301 de Flore", "café de", "Cafe\u0301 de"),
        ("aa AA aa", "aa aa aa", "aa AA aa"),
    ],
)
def test_a_part_comes_back_as_it_was_written(text, part, written):
    said = normalize.aligned(text)
    at = said.text.index(part)
    assert said.said(at, at + len(part)) == written


def test_a_marked_word_is_found_both_ways_among_any_noise():
    rng = random.Random(0)
    noise = [*"，。 \n\u200b\ufe0f㎏…İ´ﬁ機台１a", "——", "机台", "e\u0301", "  ", "\r\n"]
    for _ in range(1000):
        head, tail = ("".join(rng.choices(noise, k=rng.randint(0, 8))) for _ in range(2))
        said = normalize.aligned(f"{head}(Ｘ號7){tail}")
        at = said.text.index("(x号7)")
        assert said.source(at, at + 5) == (len(head), len(head) + 5)
        assert said.target(len(head), len(head) + 5) == (at, at + 5)
