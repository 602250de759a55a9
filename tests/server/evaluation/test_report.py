import pytest

from skillyard_protos.v1.router_pb2 import Command
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.eval.rendering import as_html, as_text
from skillyard_server.evaluation.eval.report import Confusion, Rate, Trigger, report_of
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.text import length_of


def routed(case, decision, ranking, confidence):
    command = Command(
        decision=f"DECISION_{decision.upper()}",
        skill="" if decision == "reject" else ranking[0],
        candidates=[{"skill": skill} for skill in ranking],
        confidence=confidence,
    )
    return Outcome(case, [command], {})


OUTCOMES = [
    routed(Case("开机", "start"), "execute", ["start", "stop"], 0.99),
    routed(Case("让它转起来吧", "start"), "confirm", ["stop", "start"], 0.8),
    routed(Case("走起", "start"), "clarify", ["stop", "a", "b", "start"], 0.4),
    routed(Case("歇了", "stop"), "reject", ["start", "stop"], 0.1),
    routed(Case("开灯", None), "ask_argument", ["start"], 0.75),
    routed(Case("你好", None), "reject", ["stop"], 0.05),
]


def test_ranking_is_judged_on_the_rows_in_scope():
    report = report_of(OUTCOMES)
    assert (report.top1, report.top3, report.coverage) == (Rate(1, 4), Rate(3, 4), Rate(1, 4))
    assert report.calibration_error == pytest.approx((0.01 + 0.8 + 0.4 + 0.1 + 0.75 + 0.05) / 6)


def test_decisions_are_counted():
    report = report_of(OUTCOMES)
    assert (report.false_triggers, report.wrong_triggers) == (Rate(1, 2), Rate(1, 4))
    assert (report.clarifications, report.rejections) == (Rate(1, 6), Rate(1, 4))


def test_confusions_come_most_frequent_first_with_their_sentences():
    assert report_of(OUTCOMES).confusions == [
        Confusion("start", "stop", ["让它转起来吧", "走起"]),
        Confusion("stop", "start", ["歇了"]),
    ]


def test_errors_by_length():
    short, longer, *others = (band.errors for band in report_of(OUTCOMES).by_length)
    assert (short, longer) == (Rate(2, 3), Rate(1, 1))
    assert {rate.share for rate in others} == {None}


def test_a_negative_sentence_may_reach_another_skill_and_stays_out_of_calibration():
    report = report_of(
        [
            routed(Case("停机", "start", negative=True), "execute", ["stop"], 0.9),
            routed(Case("开灯", "start", negative=True), "confirm", ["start"], 0.8),
        ]
    )
    assert report.false_triggers == Rate(1, 2)
    assert report.falsely_triggered == [Trigger("开灯", "start", 0.8)]
    assert (report.top1.share, report.calibration_error) == (None, None)
    assert "no rows" in as_text(report)


def test_a_refused_row_is_a_miss():
    report = report_of([Outcome(Case("开机", "start"), [], {})])
    assert (report.top1, report.confusions) == (Rate(0, 1), [])
    assert "invalid" in report.notes[0]


def test_sentences_that_the_router_has_seen_are_noted():
    assert report_of(OUTCOMES, seen=["開機"]).notes[0].startswith("1 of the sentences")


def test_users_text_is_inert():
    text = "<script>x</script>\x1b[2J\nnext"
    report = report_of([routed(Case(text, "<b>"), "clarify", ["<i>"], 0.5)])
    page = as_html(report, "<u>.csv")
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script", "<b>", "<i>", "<u>", "src=", "href="))
    assert "<script>x</script> [2J next" in as_text(report)


@pytest.mark.parametrize(
    ("text", "length"), [("3号机温度？", 5), ("what's M-03 at", 3), ("A-01开机", 3), ("...", 0)]
)
def test_length(text, length):
    assert length_of(text) == length


@pytest.mark.parametrize("count", [10, 13])
def test_a_list_that_is_cut_says_so(count):
    wrong = [routed(Case(f"闲话{n}", None), "execute", ["start"], 0.9) for n in range(count)]
    text = as_text(report_of(wrong))
    assert text.count("闲话") == 10
    assert ("and 3 more; --json lists them all" in text) == ("more;" in text) == (count > 10)
