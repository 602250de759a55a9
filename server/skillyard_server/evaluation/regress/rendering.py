"""A comparison as text for a terminal."""

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.router_pb2 import Decision
from skillyard_protos.values import enum_name, from_struct
from skillyard_server.evaluation.text import one_line

_LISTED, _IN_ONE_LINE = 40, 5
_REGRESSIONS = {
    pb.REGRESSION_KIND_CARD_TEST: "{lost} of its {total} test sentences passed before and fail now",
    pb.REGRESSION_KIND_HITS: "{lost} fewer of {total} labelled rows reach their skill",
    pb.REGRESSION_KIND_FALSE_TRIGGERS: "{lost} more of {total} out-of-scope rows trigger a skill",
    pb.REGRESSION_KIND_ARGUMENTS: "{lost} of {total} sentences lose or change an argument",
    pb.REGRESSION_KIND_WRONG_WRITES: "{lost} more of {total} sentences run a wrong write unasked",
    pb.REGRESSION_KIND_TURNS: "{total} tasks take {lost} more turns",
    pb.REGRESSION_KIND_CALLS: "{lost} of its {total} whole calls were exact before and are not now",
    pb.REGRESSION_KIND_HELD_OUT: "{lost} of {total} examples and rows fare worse when held out",
    pb.REGRESSION_KIND_MOVED_TO_WRITE: "this write takes {lost} sentences that are not its own",
    pb.REGRESSION_KIND_EXAMPLES: "{lost} of its {total} examples reached it before and do not now",
    pb.REGRESSION_KIND_REMOVED: "it is removed, or has another id",
    pb.REGRESSION_KIND_MILDER_EFFECT: "its effect goes from {detail}, so it runs with fewer checks",
    pb.REGRESSION_KIND_CONTROLS: "{detail}",
    pb.REGRESSION_KIND_LINT: "lint finds {lost} new errors, such as: {detail}",
    pb.REGRESSION_KIND_NAMES: "{lost} of {total} names mean another thing, such as {detail}",
}
NO_SKILL = "(no skill)"


def comparison_text(comparison: pb.Comparison) -> str:
    before, after = _figures(comparison.before), _figures(comparison.after)
    changes = [line for change in comparison.changes[:_LISTED] for line in _change(change)]
    if comparison.changed > _LISTED:
        changes.append(f"and {comparison.changed - _LISTED} more; --json lists up to 500")
    sections = {
        f"{'':<25}{'Before':<22}After": [f"{n:<23}{before[n]:<22}{after[n]}" for n in before],
        "Sentences that changed": changes,
        "Who took sentences from whom": [
            f"{move.second or NO_SKILL} took {move.count} from {move.first or NO_SKILL}"
            for move in comparison.moves[:_LISTED]
        ],
        "Regressions": list(map(regression_text, comparison.regressions)),
    }
    parts = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
    if not comparison.before.tasks + comparison.before.negatives + comparison.before.calls:
        parts[0] = "There are no test sentences and no labelled rows, so there are no figures."
    if not comparison.regressions:
        parts.append("No regression.")
    return "\n\n".join(parts)


def regressions_text(comparison: pb.Comparison) -> str:
    """The gravest, in one line. Empty if there is none."""
    return "; ".join(map(regression_text, comparison.regressions[:_IN_ONE_LINE]))


def regression_text(regression: pb.Regression) -> str:
    what = _REGRESSIONS[regression.kind].format(
        lost=regression.lost, total=regression.total, detail=one_line(regression.detail)
    )
    if regression.kind == pb.REGRESSION_KIND_MOVED_TO_WRITE and regression.detail:
        what += f" ({regression.detail})"
    return f"{regression.skill or 'all skills'}: {what}"


def _figures(figures: pb.Figures) -> dict[str, str]:
    def rate(count: int, of: int) -> str:
        return f"{count / of:.1%} ({count}/{of})" if of else "-"

    wrong = figures.acted_calls - figures.done_calls
    calls = {
        "Exact calls": rate(figures.exact_calls, figures.calls),
        "Done at once": rate(figures.done_calls, figures.calls),
        "Wrong calls": rate(wrong, figures.acted_calls),
    }
    return (calls if figures.calls else {}) | {
        "Hit rate": rate(figures.hits, figures.tasks),
        "Argument completeness": rate(figures.arguments_found, figures.arguments),
        "Task success": rate(figures.successes, figures.tasks),
        "Turns per task": f"{figures.turns:.2f}" if figures.successes else "-",
        "False triggers": rate(figures.false_triggers, figures.negatives),
        "Wrong writes": str(figures.wrong_writes),
    }


def _change(change: pb.SentenceChange) -> list[str]:
    wanted = f"{'not ' * change.negative}{change.row.skill or NO_SKILL}"
    if change.row.HasField("arguments"):
        wanted = one_line(f"{wanted} {from_struct(change.row.arguments)}")
    differs = change.before.arguments != change.after.arguments
    shown = differs and change.before.skill == change.after.skill
    answers = (
        f"{a.skill or NO_SKILL} {a.confidence:.2f} {enum_name(Decision, a.decision)}"
        + f" as {a.instead}" * bool(a.instead)
        + f" {from_struct(a.arguments)}" * shown
        for a in (change.before, change.after)
    )
    return [
        f"{change.verdict:<8}{one_line(change.row.text)}  [{wanted}]",
        f"{'':<8}{one_line(' -> '.join(answers))}",
    ]
