"""Many requests from 32 callers. Each answer must be the one that its sentence got alone."""

import sys
from itertools import cycle, islice

import grpc

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.open_load import milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import skillyard_up

_SENTENCES = 2500  # More than the server's caches hold, so each goes through the encoder.
_PARTS = 10


def main() -> None:
    parser = parser_for("soak", __doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    options = parser.parse_args()
    sentences, size = (
        distinct_sentences(min(_SENTENCES, options.requests)),
        options.requests // _PARTS,
    )
    table, lost, crossed = {}, 0, 0
    with skillyard_up("--profile=cpu") as server:
        handle = handle_at(server.address)

        def answer(text: str) -> list[tuple[str, str, float]] | None:
            try:
                return [(c.said, c.skill, c.confidence) for c in handle(text).commands]
            except grpc.RpcError:
                return None

        alone = dict(zip(sentences, timed(answer, sentences, 1)[0], strict=True))
        endless = cycle(sentences)
        for part in range(1, _PARTS + 1):
            sent = list(islice(endless, size))
            answers, seconds, qps = timed(answer, sent, CALLERS)
            lost += answers.count(None)
            crossed += sum(
                not _same(got, alone[text]) for text, got in zip(sent, answers, strict=True) if got
            )
            table[f"to {part * size:,}"] = {
                "QPS": qps,
                "p50, ms": milliseconds(seconds, 0.5),
                "p95, ms": milliseconds(seconds, 0.95),
                "Memory, MB": server.process.memory_info().rss / 1e6,
            }
    report(options, table, lost=lost, crossed=crossed)
    sys.exit(int(bool(lost or crossed)))


def _same(got: list[tuple[str, str, float]], alone: list[tuple[str, str, float]] | None) -> bool:
    if not alone or len(got) != len(alone):
        return False
    return all(a[:2] == b[:2] and abs(a[2] - b[2]) < 1e-4 for a, b in zip(got, alone, strict=True))


if __name__ == "__main__":
    main()
