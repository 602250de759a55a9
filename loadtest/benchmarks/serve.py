"""Skillyard's server beside semantic-router's: the plant's cards, one encoder, 32 callers."""

import http.client
import json
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from unittest import mock
from urllib.parse import urlencode

from loadtest.closed_load import CALLERS, handle_at, timed
from loadtest.open_load import milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import Running, listening, skillyard_up
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.hub import model_folder
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import PLANT, load_pack

System = tuple[Sequence[Running], Callable[[str], object]]  # Its processes, and a call to them.

_ROOT = Path(__file__).resolve().parents[2]
_WARM_UP, _LONE, _TURNS = 150, 150, 5
_QPS, _LATENCY = "QPS, 32 callers", "Lone p50, ms"
_WORKERS = min(len(os.sched_getaffinity(0)), 8)
# Each side as it comes, and as a user who wanted more would run it.
_OURS = {"Skillyard": 1, "Skillyard, a process a core": _WORKERS}
_BASELINES = {
    "semantic-router": (1, {}),  # Processes, and their environment.
    "semantic-router, a process a core": (_WORKERS, {"OMP_NUM_THREADS": "1"}),
}


def _get_from(servers: Sequence[Running]) -> Callable[[str], object]:
    own, turns = threading.local(), cycle(servers)

    def get(text: str) -> object:
        if not hasattr(own, "connection"):
            own.connection = http.client.HTTPConnection(next(turns).address)
        own.connection.request("GET", "/route?" + urlencode({"text": text}))
        return json.load(own.connection.getresponse())["skill"]

    return get


def _measure(
    systems: Mapping[str, System], sentences: Sequence[str]
) -> dict[str, dict[str, float]]:
    """They take turns, since a shared machine's speed changes within a minute."""
    for _, call in systems.values():
        timed(call, sentences[:_WARM_UP], CALLERS)
    lone, loaded = ({name: list[float]() for name in systems} for _ in range(2))
    seconds = dict.fromkeys(systems, 0.0)
    for turn in range(_TURNS):
        own = sentences[_WARM_UP + turn :: _TURNS]
        for name, (_, call) in systems.items():
            lone[name] += timed(call, own[: _LONE // _TURNS], 1)[1]
            _, latencies, qps = timed(call, own[_LONE // _TURNS :], CALLERS)
            loaded[name] += latencies
            seconds[name] += len(latencies) / qps
    return {
        name: {
            _QPS: len(loaded[name]) / seconds[name],
            "p95 then, ms": milliseconds(loaded[name], 0.95),
            _LATENCY: milliseconds(lone[name], 0.5),
            "Start-up, s": servers[0].start_seconds,
            "Memory, GB": sum(server.memory for server in servers) / 1e9,
        }
        for name, (servers, _) in systems.items()
    }


def _encoders_limit(sentences: Sequence[str]) -> float:
    """Sentences a second, when each core does nothing but encode full batches."""
    spawn = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"), spawn.Pool(_WORKERS) as cores:
        return sum(cores.map(_encoding_rate, [sentences] * _WORKERS, 1))


def _encoding_rate(sentences: Sequence[str]) -> float:
    encoder, masked = (
        SentenceEncoder.load(CPU_ENCODER, "cpu", int8=True),
        Preprocessor(load_pack(PLANT)).for_encoder,
    )
    passages = [encoder.passage(masked(text), query=True) for text in sentences]
    began = time.perf_counter()
    for first in range(0, len(passages), encoder.useful_batch):
        encoder.encode(passages[first : first + encoder.useful_batch])
    return len(passages) / (time.perf_counter() - began)


def main() -> None:
    parser = parser_for("serve", __doc__)
    parser.add_argument("--requests", type=int, default=1200)
    options = parser.parse_args()
    sentences = distinct_sentences(_WARM_UP + _LONE + options.requests)
    encoder, limit = model_folder(CPU_ENCODER, encoder=True), _encoders_limit(sentences)
    overlay = next(_ROOT.glob(".venv-semantic-router/lib/*/site-packages"))
    env = os.environ | {"PYTHONPATH": f"{_ROOT}:{overlay}", "HF_HUB_OFFLINE": "1"}
    with tempfile.NamedTemporaryFile("w") as routes, ExitStack() as stack:
        systems: dict[str, System] = {}
        for name, workers in _OURS.items():
            server = stack.enter_context(skillyard_up("--profile=cpu", f"--workers={workers}"))
            systems[name] = [server], handle_at(server.address)
        cards = {s.id: [s.card.description, *s.card.examples] for s in load_pack(PLANT).skills}
        print(json.dumps(cards), file=routes, flush=True)
        command = [sys.executable, "-Pm", "loadtest.baselines.semantic_router_server"]
        command += [str(encoder), routes.name]
        for name, (workers, settings) in _BASELINES.items():
            starting = (listening(*command, env=env | settings) for _ in range(workers))
            servers = list(map(stack.enter_context, starting))
            systems[name] = servers, _get_from(servers)
        table = _measure(systems, sentences)
    ours = max((table[name] for name in _OURS), key=lambda row: row[_QPS])
    theirs = {name: table[name] for name in _BASELINES}
    report(
        options,
        table,
        ratio=ours[_QPS] / max(row[_QPS] for row in theirs.values()),
        encoders_limit=limit,
        share_of_that_limit=ours[_QPS] / limit,
        lone_latency_ratio=ours[_LATENCY] / min(row[_LATENCY] for row in theirs.values()),
    )


if __name__ == "__main__":
    main()
