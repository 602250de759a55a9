"""Whole calls in `eval` and in the gate."""

from dataclasses import asdict, replace

import pytest

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import to_struct, to_value
from skillyard_server.evaluation.calls import are_true
from skillyard_server.evaluation.cases import Case, cases_of
from skillyard_server.evaluation.eval.rendering import as_html, as_text
from skillyard_server.evaluation.eval.report import Rate, report_of
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_server.evaluation.regress.rendering import comparison_text
from skillyard_server.labels import Label
from skillyard_skills.pack import load_pack
from tests.kiln import KILN, copy_of_kiln

ONE, TWO = {"oven": "O-1"}, {"oven": "O-2"}
A, B = "query_power", "query_humidity"


@pytest.fixture(scope="module")
def pack():
    return load_pack(KILN)


@pytest.mark.parametrize(
    ("stated", "given", "exact"),
    [
        ({"a": "New York"}, {"a": "new-york"}, True),
        ({"a": [{"n": "2"}]}, {"a": [{"n": 2.0}]}, True),
        ({}, {"limit": 10}, True),
        ({"limit": 10}, {"limit": 10}, True),
        ({}, {"limit": 20}, False),
        ({"a": "x"}, {}, False),
        ({"a": ["x", "y"]}, {"a": "x"}, False),
        ({"a": 1834567890123456789}, {"a": "1834567890123456789"}, True),
        ({"a": "1834567890123456789"}, {"a": "1834567890123456788"}, False),
        ({"a": "0071"}, {"a": "71"}, False),
    ],
)
def test_which_arguments_are_the_true_ones(stated, given, exact):
    skill = Skill(inputs=[dict(name="limit", rules=dict(default_value=to_value(10)))])
    assert are_true(stated, given, skill) == exact


def test_the_report_counts_the_rows_that_state_arguments():
    def outcome(case, decision, exact=False):
        command = Command(
            skill=A,
            decision=f"DECISION_{decision.upper()}",
            candidates=[{"skill": A}],
            arguments=to_struct(ONE if exact else {"oven": "<b>"}),
        )
        return Outcome(case, [command], {A: Skill(id=A)})

    call = Case("查1号", A, arguments=ONE)
    report = report_of(
        [
            outcome(call, "execute", exact=True),
            outcome(replace(call, example=True), "clarify", exact=True),
            outcome(call, "confirm"),
            outcome(Case("你好", None), "execute"),
            outcome(Case("查一下", A), "execute"),
        ]
    )
    calls = report.calls
    assert (calls.exact, calls.done, calls.wrong) == (Rate(2, 3), Rate(1, 3), Rate(2, 3))
    assert report.top1 == Rate(3, 3)
    assert asdict(report)["calls"]["misread"][0]["expected"] == ONE
    assert "Exact calls            66.7% (2 of 3)" in as_text(report)
    assert "oven: &lt;b&gt;" in as_html(report, "rows")
    assert report_of([outcome(Case("查一下", A), "execute")]).calls is None


def outcomes(pack, rows, **kind):
    """Each row is a skill, which it reached, and what was read. The truth is always oven 1."""
    return [
        Outcome(
            Case(str(number), skill, arguments=ONE, **kind),
            [
                Command(
                    skill=skill,
                    decision="DECISION_EXECUTE",
                    candidates=[{"skill": skill}],
                    arguments=to_struct(read),
                )
            ],
            {each.id: each for each in pack.skills},
        )
        for number, (skill, read) in enumerate(rows)
    ]


TRADE = [(A, ONE), (B, TWO)], [(A, TWO), (B, ONE)]
CHANGES = {
    "one of many is lost": ([(A, ONE)] * 300, [(A, {})] + [(A, ONE)] * 299, {}, [("CALLS", 1)]),
    "a value is put right": ([(A, TWO)], [(A, ONE)], {}, []),
    "wrong in another way": ([(A, TWO)], [(A, {})], {}, []),
    "a row for a row": (*TRADE, {}, []),
    "one skill pays for another": (TRADE[0] * 2, TRADE[1] * 2, {}, [("CALLS", 2)]),
    "a test for a test": (*TRADE, {"card_test": True}, [("CALLS", 1)]),
    "an example for an example": (*TRADE, {"example": True}, [("CALLS", 1)]),
    "a write with a wrong value": (
        [("set_target", ONE)],
        [("set_target", TWO)],
        {},
        [("CALLS", 1), ("WRONG_WRITES", 1)],
    ),
}


@pytest.mark.parametrize(("before", "after", "kind", "found"), CHANGES.values(), ids=CHANGES)
def test_a_call_that_is_no_longer_exact_is_a_regression(pack, before, after, kind, found):
    regressions = compare(
        outcomes(pack, before, **kind), outcomes(pack, after, **kind), pack, pack
    ).regressions
    assert [
        (pb.RegressionKind.Name(each.kind).removeprefix("REGRESSION_KIND_"), each.lost)
        for each in regressions
    ] == found


def test_the_comparison_shows_the_calls(pack):
    text = comparison_text(
        compare(outcomes(pack, [(A, ONE)]), outcomes(pack, [(A, TWO)]), pack, pack)
    )
    assert "Exact calls            100.0% (1/1)          0.0% (0/1)" in text
    assert "broken  0  [query_power {'oven': 'O-1'}]" in text
    assert "query_power: 1 of its 1 whole calls were exact before" in text


def test_the_drafts_examples_are_tried_and_a_test_keeps_a_rows_arguments(pack):
    def stating(text):
        entry = replace(pack.entries[A], example_arguments={text: ONE})
        return replace(pack, entries={**pack.entries, A: entry})

    test = pack.entries[B].positives[0]
    cases = cases_of([stating("旧的"), stating("新的")], [Label(test, B, TWO)])
    assert [(c.text, c.card_test, c.example) for c in cases if c.is_a_call] == [
        (test, True, False),
        ("新的", False, True),
    ]


def test_a_test_sentence_may_state_its_arguments(tmp_path, pack_of):
    text = "2号烘箱给我改到九十度"
    stated = f"{{text: {text}, arguments: {{oven: O-2, target: 90}}}}"
    folder = load_pack(copy_of_kiln(tmp_path / "kiln", set_target=(text, stated)))
    tools = pack_of(a=dict(tests=dict(positive=["one", dict(text="two", arguments={})])))
    calls = [case for case in cases_of([folder, tools], []) if case.is_a_call]
    assert calls == [
        Case(text, "set_target", card_test=True, arguments={"oven": "O-2", "target": 90}),
        Case("two", "a", card_test=True, arguments={}),
    ]
