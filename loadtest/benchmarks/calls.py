"""Whole calls from `skillyard route`, beside a CRF's, and what tagging adds to a request."""

from pathlib import Path

import uvloop

from loadtest.calls import tagging
from loadtest.calls.routed import route
from loadtest.calls.scores import crf_exact, scores_of
from loadtest.calls.sets import Trial, trials_in
from loadtest.reporting import parser_for, report
from skillyard_server.cli.terminal import status
from skillyard_server.labels import RowsError


def _measured(trial: Trial) -> dict[str, float | None]:
    routed = route(trial)
    ours = scores_of(trial, routed.answers)
    figures = {
        "CRF exact": crf_exact(trial, routed.answers),
        "Exact": ours.exact,
        "Done": ours.done,
        "Wrong": ours.wrong,
        "Top-1": ours.top1,
        "Coverage": ours.coverage,
        "Start and learning, s": routed.seconds,
        "Peak memory, GB": routed.gigabytes,
    }
    rounded = {name: value and round(value, 1) for name, value in figures.items()}
    status.say(f"{trial.name}: {rounded}")
    return rounded


def main() -> None:
    parser = parser_for("calls", __doc__)
    parser.add_argument(
        "data",
        type=Path,
        help="holds folders with tools.json, test.jsonl and any of calibration.jsonl and few.jsonl",
    )
    parser.add_argument(
        "--sets", nargs="+", default=[], metavar="SET[:ROWS]", help="only these, such as snips:few"
    )
    parser.add_argument(
        "--no-timing", action="store_true", help="do not time tagging on the table's first row"
    )
    options = parser.parse_args()
    try:
        trials = trials_in(options.data, options.sets)
    except RowsError as error:
        parser.error(str(error))
    table, figures = {trial.name: _measured(trial) for trial in trials}, {}
    if trials[0].learned and not options.no_timing:
        tagged, plain = uvloop.run(tagging.milliseconds(trials[0]))
        figures = dict(ms_with_tagging=tagged, ms_without=plain, ratio=tagged / plain)
    report(options, table, **figures)


if __name__ == "__main__":
    main()
