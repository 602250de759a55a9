"""What tracing costs in throughput, and how long a search takes among a million traces."""

import contextlib
import os
import random
import secrets
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from google.protobuf.message import Message

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import Caller, skillyard_up
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_server.traces.store import TraceStore

_ROUNDS, _ROUND = 10, 500
_AT_ONCE = 10_000
_DAYS = 20


def _throughput(traced: str, untraced: str) -> tuple[float, float]:
    """The two take turns, so that both meet the machine's slow spells."""
    sentences = distinct_sentences((_ROUNDS + 1) * _ROUND)
    seconds = dict.fromkeys([traced, untraced], 0.0)
    for turn in range(_ROUNDS + 1):
        for address in sorted(seconds, reverse=bool(turn % 2)):
            with Caller(address) as call:
                began = time.perf_counter()
                timed(handle_at(address), sentences[turn * _ROUND :][:_ROUND], CALLERS)
                call(pb.SearchTracesRequest(page_size=1))  # It waits for the last to be written.
                seconds[address] += (time.perf_counter() - began) * bool(turn)
    return _ROUNDS * _ROUND / seconds[traced], _ROUNDS * _ROUND / seconds[untraced]


def _fill(site: Site, real: Sequence[pb.Trace], count: int) -> None:
    chance, now = random.Random(0), time.time()
    for first in range(0, count, _AT_ONCE):
        batch = [pb.Trace() for _ in range(min(_AT_ONCE, count - first))]
        for number, trace in enumerate(batch, first):
            trace.CopyFrom(chance.choice(real))
            trace.id, trace.request.caller = (
                secrets.token_hex(16),
                f"station {chance.randrange(500)}",
            )
            trace.start_time.FromSeconds(int(now - _DAYS * 86400 * (1 - number / count)))
        TraceStore(site.traces_db).add(batch)


def _milliseconds(call: Caller, request: Message) -> float:
    return 1000 * median(timed(lambda _: call(request), [""] * 5, 1)[1])


def main() -> None:
    parser = parser_for("traces", __doc__)
    parser.add_argument("--traces", type=int, default=1_000_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-") as scratch,
        skillyard_up(data_dir=Path(scratch)) as server,
        Caller(server.address) as call,
        contextlib.closing(Site(Settings(data_dir=Path(scratch)), "plant")) as site,
    ):
        with skillyard_up(env=os.environ | {"SKILLYARD_TRACES": "false"}) as plain:
            traced, untraced = _throughput(server.address, plain.address)
        real = TraceStore(site.traces_db).whole(pb.SearchTracesRequest(page_size=1000))
        _fill(site, real, options.traces)
        some = call(pb.SearchTracesRequest(caller="station 7")).traces[-1]
        requests = {
            "The newest": pb.SearchTracesRequest(),
            "By id": pb.GetTraceRequest(id=some.id[:12]),
            "A common word": pb.SearchTracesRequest(text="温度"),
            "A caller and a decision": pb.SearchTracesRequest(
                caller="station 7", decision="clarify"
            ),
            "A skill that none has": pb.SearchTracesRequest(skill="none"),
            "A word that none has": pb.SearchTracesRequest(text="麒麟"),
            "Drift and load": pb.GetTrafficRequest(),
        }
        table = {name: {"Median, ms": _milliseconds(call, each)} for name, each in requests.items()}
        size = (site.folder / "traces.db").stat().st_size
    report(
        options,
        table,
        gigabytes=size / 1e9,
        qps_traced=traced,
        qps_untraced=untraced,
        ratio=traced / untraced,
    )


if __name__ == "__main__":
    main()
