"""Seeded dialogues through the real pipeline and executor, under faults, judged by a ledger."""

import gc
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field

from loadtest.reporting import parser_for, report
from loadtest.simulation.coverage import counts_in
from loadtest.simulation.dialogues import simulate

_BATCH = 250
_SHOWN = 10


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    failing: dict[str, list[int]] = field(default_factory=dict)
    """The seeds that break each rule."""


def _collect_seldom() -> None:
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def _tally(seeds: range) -> _Tally:
    tally = _Tally()
    for verdict in simulate(seeds):
        history = verdict.history
        tally.counts.update(
            {
                "dialogues": 1,
                "failing dialogues": int(bool(verdict.violations)),
                "dialogues with no fault injected": int(history.calm),
                **counts_in(history),
            }
        )
        tally.counts.update(history.faults)
        for rule in verdict.rules:
            tally.failing.setdefault(rule, []).append(verdict.seed)
    return tally


def main() -> int:
    parser = parser_for("dialogues", __doc__)
    parser.add_argument("--count", type=int, default=100_000, help="how many dialogues")
    parser.add_argument("--seed", type=int, default=0, help="that of the first; the rest count up")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    seeds, total, began = range(options.seed, options.seed + options.count), _Tally(), time.time()
    batches = [seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH)]
    workers = min(len(batches), os.cpu_count() or 1)
    with ProcessPoolExecutor(workers, initializer=_collect_seldom) as pool:
        for tally in pool.map(_tally, batches):
            total.counts.update(tally.counts)
            for rule, failing in tally.failing.items():
                total.failing.setdefault(rule, []).extend(failing)
    for verdict in simulate(sorted({failing[0] for failing in total.failing.values()})):
        print(verdict, end="\n\n")
    for rule, failing in total.failing.items():
        print(f"{rule}: {len(failing)} dialogues, first those of seeds {failing[:_SHOWN]}")
    table = {name: {"count": count} for name, count in total.counts.items()}
    report(options, table, seconds=time.time() - began)
    return int(bool(total.failing))


if __name__ == "__main__":
    sys.exit(main())
