import random
from fractions import Fraction

import cn2an
import pytest

from skillyard_server.arguments.numerals import NUMERALS, value_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("80", 80), ("1,200", 1200), ("20.5", 20.5), (".5", 0.5), ("1.2万", 12000), ("007", 7),
        ("八十", 80), ("十五", 15), ("一十五", 15), ("两千五", 2500),
        ("一百二", 120), ("一百一", 110),
        ("一百零二", 102), ("一千零五十", 1050), ("一万二", 12000), ("两万三千五", 23500),
        ("二十点五", 20.5), ("零点零五", 0.05), ("一点五万", 15000), ("零", 0), ("1千5", 1500),
    ],
)  # fmt: skip
def test_reads_numbers_as_people_say_them(text, value):
    assert value_of(text) == Fraction(str(value))


@pytest.mark.parametrize(
    "text",
    [
        "七八十",
        "三四百",
        "十五六",
        "1,20",
        "1.2.3",
        "1万25",
        "百",
        "十十",
        "10²",
        "",
        "9" * 99,
    ],
)
def test_what_is_not_exactly_one_number_has_no_value(text):
    assert value_of(text) is None


def test_every_spelled_number_reads_back():
    chance = random.Random(0)
    for number in [*range(1200), *(chance.randrange(10**8) for _ in range(800))]:
        assert value_of(cn2an.an2cn(number)) == number
        assert value_of(f"{number:,}") == number


def test_random_figures_give_a_number_or_nothing():
    chance = random.Random(1)
    for _ in range(3000):
        value = value_of("".join(chance.choices(NUMERALS + "点.,0159", k=chance.randint(1, 7))))
        assert value is None or value >= 0
