import pytest

from skillyard import InvalidRequestError
from skillyard_server.evaluation.screen.held_out import held_out_splits
from skillyard_server.evaluation.screen.scores import (
    Choice,
    screening_of,
    screening_text,
    usable_pairs,
)
from skillyard_server.evaluation.similarity import SimilarPair
from skillyard_server.labels import Label
from skillyard_skills.pack import PLANT, load_pack

AB, AC, CD = SimilarPair("a", "b", 0.9), SimilarPair("a", "c", 0.8), SimilarPair("c", "d", 0.7)


def choices_of(skill, distractor, *margins):
    return [
        Choice(skill, distractor, f"{skill}{n}", {"encoder": margin})
        for n, margin in enumerate(margins)
    ]


def test_test_sentences_need_one_split_and_leave_the_cards_whole():
    pack = load_pack(PLANT)
    [only] = held_out_splits(pack, [])
    assert only.pack.skills == pack.skills
    assert set(only.sentences["set_speed"]) <= set(pack.entries["set_speed"].positives)


def test_a_held_out_example_leaves_its_card_with_its_copies(pack_of):
    pack = pack_of(a={"examples": ["開機", "开机", "启动"]}, b={"examples": ["停机"]})
    splits = [(r.sentences, r.pack.skills[0].card.examples) for r in held_out_splits(pack, [])]
    assert splits == [({"a": ["开机"]}, ["启动"]), ({"a": ["启动"]}, ["開機", "开机"])]
    assert len(pack.skills[0].card.examples) == 3


def test_labelled_rows_count_unless_a_card_shows_them(pack_of):
    pack = pack_of(a={"examples": ["开机", "启动"]}, b={})
    labels = [Label("开机", "a"), Label("走起", "a"), Label("走起", "a"), Label("你好", None)]
    assert [each.sentences for each in held_out_splits(pack, labels)] == [{"a": ["走起"]}]


def test_a_pair_needs_sentences_on_both_sides():
    assert usable_pairs([AB, CD], {"a": 10, "b": 10, "c": 5}) == [AB]


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        pytest.param({"a": 20, "b": 20}, "1 of its 3 closest pairs", id="most pairs untestable"),
        pytest.param(dict.fromkeys("abcd", 3), "offers 18 choices", id="too few choices"),
    ],
)
def test_a_pack_that_cannot_support_the_test(sentences, cause):
    with pytest.raises(InvalidRequestError, match=f"cannot support the test: .*{cause}"):
        usable_pairs([AB, AC, CD], sentences)


@pytest.mark.parametrize(
    ("for_a", "for_b", "accuracy", "passed"),
    [
        pytest.param([1] * 19, [-1], 0.5, False, id="always the commoner skill"),
        pytest.param([0], [0], 0, False, id="a tie is a miss"),
        pytest.param([1] * 7 + [-1] * 3, [1], 0.85, True, id="on the bar"),
    ],
)
def test_the_verdict(for_a, for_b, accuracy, passed):
    result = screening_of("m", [AB], choices_of("a", "b", *for_a) + choices_of("b", "a", *for_b))
    assert (result.accuracy, result.passed) == (accuracy, passed)


def test_a_language_model_is_judged_by_its_better_signal():
    choices = [Choice(s, r, "x", {"verdict": -1, "likelihood": 1}) for s, r in ("ab", "ba")]
    result = screening_of("m", [AB], choices)
    assert (result.signal, result.signals) == ("likelihood", {"verdict": 0, "likelihood": 1})


def test_failing_and_untested_pairs_are_listed():
    choices = (
        choices_of("a", "b", 1)
        + choices_of("b", "a", -1)
        + choices_of("a", "c", 1)
        + choices_of("c", "a", 1)
    )
    text = screening_text(screening_of("m", [AB, AC, CD], choices))
    assert text.startswith("FAIL: 75.0%")
    assert all(part in text for part in ("50% a / b\n         b0", "c / d"))
    assert "a / c" not in text
