"""Answers within a deadline as the load rises to three times capacity, and then falls."""

import os
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.open_load import Load, drive, milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import skillyard_up

_LOADS = {"0.5x": 0.5, "0.9x": 0.9, "1.2x": 1.2, "3x": 3, "0.5x again": 0.5}
_GOOD = "Answered in time, QPS"
_TURNS = 4  # Each finds the capacity anew, since a shared machine's speed changes within a minute.


def _row(offered: float, loads: Sequence[Load]) -> dict[str, float]:
    latencies = [seconds for load in loads for seconds in load.latencies]
    refusals = [seconds for load in loads for seconds in load.refusals]
    return {
        "Offered, QPS": offered,
        _GOOD: fmean(load.qps for load in loads),
        "Their p95, ms": milliseconds(latencies, 0.95),
        "Refused with a hint": len(refusals),
        "Refusals' p95, ms": milliseconds(refusals, 0.95),
        "Late": sum(load.failed for load in loads) - len(refusals),
    }


def main() -> None:
    parser = parser_for("overload", __doc__)
    parser.add_argument("--deadline", type=float, default=1.0, help="seconds")
    parser.add_argument("--seconds", type=float, default=20, help="at each load, over all turns")
    parser.add_argument("--model")
    options = parser.parse_args()
    sentences, capacities = cycle(distinct_sentences(20_000)), []
    loads: dict[str, list[Load]] = {name: [] for name in _LOADS}
    # The callers get a core of their own, or their cost would count as the server's.
    *rest, last = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, rest or [last])
    with skillyard_up(*([f"--model={options.model}"] if options.model else [])) as server:
        os.sched_setaffinity(0, [last])
        count, callers = (16, 4) if options.model else (500, CALLERS)
        handle = handle_at(server.address)
        timed(handle, [*islice(sentences, count)], callers)
        for _ in range(_TURNS):
            capacities.append(timed(handle, [*islice(sentences, count)], callers)[2])
            for name, share in _LOADS.items():
                rate = share * capacities[-1]
                sent = [*islice(sentences, max(round(rate * options.seconds / _TURNS), 1))]
                loads[name].append(drive(server.address, sent, rate, options.deadline))
    capacity = fmean(capacities)
    table = {name: _row(share * capacity, loads[name]) for name, share in _LOADS.items()}
    peak = max(capacity, *(row[_GOOD] for row in table.values()))
    report(options, table, capacity=capacity, ratio=table["3x"][_GOOD] / peak)


if __name__ == "__main__":
    main()
