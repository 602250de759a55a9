"""The comparisons as Markdown."""

from collections.abc import Sequence
from statistics import fmean

from loadtest.baselines.semantic_router import SETTINGS
from loadtest.routing.comparison import Comparison, Pair


def accuracy_heading(encoder: str, version: str) -> str:
    figures = ("top-1", "coverage", "calibration error")
    columns = [f"{mode} {figure}" for mode in ("Cold", "Learned") for figure in figures]
    return (
        f"Each cell is semantic-router {version} (best of {len(SETTINGS)} settings), then "
        f"**Skillyard**. Both use {encoder}. Coverage is at 5% error.\n\n"
        + _heading("Set", *columns)
    )


def accuracy_row(comparison: Comparison) -> str:
    return _row(comparison.name, *_cells(comparison.cold), *_cells(comparison.learned))


def signal_table(comparisons: Sequence[Comparison]) -> str:
    ablations = [each.ablation for each in comparisons]
    full = [each.top1 for each in ablations]
    lines = [
        "Cold top-1, and its change in points when one signal is left out.\n",
        _heading("Signals", *(each.name for each in comparisons), "Mean"),
        _row("all", *(f"{top1:.1f}" for top1 in (*full, fmean(full)))),
    ]
    for signal in ablations[0].without:
        changes = [each.without[signal] for each in ablations]
        lines.append(_row(f"without {signal}", *(f"{c:+z.1f}" for c in (*changes, fmean(changes)))))
    return "\n".join(lines)


def layout_table(comparison: Comparison) -> str:
    lines = [
        f"Flat and hierarchical routing on {comparison.name}. The time is the median for recall "
        "and rerank, less the encoder pass.\n",
        _heading("Skills", "Routing", "Cold top-1", "Milliseconds a sentence"),
    ]
    for each in comparison.layouts:
        routing = "hierarchical" if each.hierarchy else "flat"
        lines.append(_row(each.skills, routing, f"{each.top1:.1f}", f"{each.milliseconds:.2f}"))
    return "\n".join(lines)


def _cells(pair: Pair) -> list[str]:
    theirs, ours = pair.baseline.best, pair.ours
    return [
        f"{theirs.top1:.1f}, **{ours.top1:.1f}**",
        f"{theirs.coverage:.1f}, **{ours.coverage:.1f}**",
        f"{theirs.calibration_error:.3f}, **{ours.calibration_error:.3f}**",
    ]


def _heading(*columns: str) -> str:
    return _row(*columns) + "\n" + "|---" * len(columns) + "|"


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"
