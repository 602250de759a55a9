"""Answers within a deadline as the load rises to three times capacity, and then falls."""

import os

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.open_load import drive, milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import skillyard_up

_LOADS = {"0.5x": 0.5, "0.9x": 0.9, "1.2x": 1.2, "3x": 3, "0.5x again": 0.5}
_GOOD = "Answered in time, QPS"


def main() -> None:
    parser = parser_for("overload", __doc__)
    parser.add_argument("--deadline", type=float, default=1.0, help="seconds")
    parser.add_argument("--seconds", type=float, default=20, help="at each load")
    parser.add_argument("--model")
    options = parser.parse_args()
    sentences, table = distinct_sentences(20_000), {}
    # The callers get a core of their own, or their cost would count as the server's.
    *rest, last = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, rest or [last])
    with skillyard_up(*([f"--model={options.model}"] if options.model else [])) as server:
        os.sched_setaffinity(0, [last])
        count, callers = (16, 4) if options.model else (1200, CALLERS)
        timed(handle_at(server.address), sentences[-2 * count : -count], callers)
        capacity = timed(handle_at(server.address), sentences[-count:], callers)[2]
        for name, share in _LOADS.items():
            count = round(share * capacity * options.seconds)
            sent = (sentences * (1 + count // len(sentences)))[:count]
            sentences = sentences[count:] + sentences[:count]
            load = drive(server.address, sent, share * capacity, options.deadline)
            table[name] = {
                "Offered, QPS": share * capacity,
                _GOOD: load.qps,
                "Their p95, ms": load.milliseconds(0.95),
                "Refused with a hint": len(load.refusals),
                "Refusals' p95, ms": milliseconds(load.refusals, 0.95),
                "Late": load.failed - len(load.refusals),
            }
    peak = max(capacity, *(row[_GOOD] for row in table.values()))
    report(options, table, capacity=capacity, ratio=table["3x"][_GOOD] / peak)


if __name__ == "__main__":
    main()
