"""Each thing that moves a sentence up the review queue, with the others held equal."""

import pytest

from skillyard_server.feedback.order import Unreviewed, by_worth

DOOR, POWER = "打开烘箱的门", "今天用了多少电"


def order(*sentences, said=None, taught=(), examples=None):
    return list(by_worth(sentences, said or {}, taught, examples or {}))


@pytest.mark.parametrize(
    ("door", "power", "known"),
    [
        pytest.param((0.97,), (0.5,), {}, id="doubt"),
        pytest.param((0.02,), (0.5,), {}, id="chatter"),
        pytest.param((0.7,), (0.97, True), {}, id="error"),
        pytest.param((0.5,), (0.5,), dict(said={f"{POWER}啊": 9}), id="nearly the same, often"),
        pytest.param((0.5,), (0.5,), dict(examples=dict(door=30, power=2)), id="few examples"),
        pytest.param((0.5,), (0.5,), dict(taught=[f"请{DOOR}"]), id="taught already"),
    ],
)
def test_what_comes_first(door, power, known):
    places = order(Unreviewed(DOOR, "door", *door), Unreviewed(POWER, "power", *power), **known)
    assert [place.index for place in places] == [1, 0]


def test_one_that_is_like_an_earlier_one_waits_and_each_says_why_it_is_there():
    doors = [Unreviewed(text, "door", 0.5) for text in (DOOR, f"{DOOR}吧")]
    power = Unreviewed(POWER, "power", 0.5)
    first, second, _ = order(*doors, power, said={POWER: 2}, examples=dict(door=4, power=6))
    assert (first.index, first.count, first.reasons) == (0, 2, ["doubt", "few_examples"])
    assert (second.index, second.count, second.reasons) == (2, 2, ["doubt"])
    assert order() == []
