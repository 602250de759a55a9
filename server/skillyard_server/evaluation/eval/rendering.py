"""A report as text for a terminal, and as one self-contained HTML page."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from skillyard_server.evaluation.eval.report import Report
from skillyard_server.evaluation.metrics import reliability_table
from skillyard_server.evaluation.text import one_line

_LISTED = 10
_SENTENCES_A_PAIR = 3


def as_text(report: Report) -> str:
    confusions = [
        [
            f"{pair.expected} -> {pair.got}: {len(pair.sentences)}",
            *(f"    {one_line(text)}" for text in pair.sentences[:_SENTENCES_A_PAIR]),
        ]
        for pair in report.confusions
    ]
    misread = [
        [
            f"{call.skill}, {call.decision}: {one_line(call.text)}",
            f"    {one_line(f'{dict(call.expected)} -> {dict(call.got)}')}",
        ]
        for call in (report.calls.misread if report.calls else ())
    ]
    triggers = [
        [f"{each.confidence:.2f} {each.skill}: {one_line(each.text)}"]
        for each in report.falsely_triggered
    ]
    failed = [
        [" / ".join(map(one_line, transcript))]
        for transcript in (report.dialogues.failed if report.dialogues else ())
    ]
    sections = {
        f"{report.rows} sentences": [f"{name:<23}{v}" for name, v in report.figures.items()],
        "Reliability": reliability_table(report.reliability).splitlines(),
        "Most confused pairs (expected -> ranked first)": _listed(confusions),
        "The right skill with other arguments (expected -> read)": _listed(misread),
        "Most confident false triggers": _listed(triggers),
        "Top-1 errors by length (Chinese characters and words)": [
            f"{band.length:<11}{band.errors}" for band in report.by_length if band.errors.of
        ],
        "Failed dialogues": _listed(failed),
        "Notes": report.notes,
    }
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)


def _listed(entries: Sequence[Sequence[str]]) -> list[str]:
    """The lines of the first entries, and how many are left out."""
    lines = [line for entry in entries[:_LISTED] for line in entry]
    left = len(entries) - _LISTED
    return [*lines, f"and {left} more; --json lists them all"] if left > 0 else lines


def as_html(report: Report, title: str) -> str:
    pages = Environment(
        loader=PackageLoader("skillyard_server.evaluation.eval"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html").render(report=report, title=title)
