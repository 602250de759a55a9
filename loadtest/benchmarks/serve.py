"""Skillyard's server beside semantic-router's: the plant's cards, one encoder, 32 callers."""

import http.client
import json
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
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

_ROOT = Path(__file__).resolve().parents[2]
_WARM_UP, _LONE = 150, 150
_QPS, _LATENCY = "QPS, 32 callers", "Lone p50, ms"
_WORKERS = min(len(os.sched_getaffinity(0)), 8)
# Processes, and their environment: as it comes, and as a user who wanted more would run it.
_BASELINES = {
    "semantic-router": (1, {}),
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
    servers: Sequence[Running], call: Callable[[str], object], sentences: Sequence[str]
) -> dict[str, float]:
    timed(call, sentences[:_WARM_UP], CALLERS)
    _, lone, _ = timed(call, sentences[_WARM_UP : _WARM_UP + _LONE], 1)
    _, loaded, qps = timed(call, sentences[_WARM_UP + _LONE :], CALLERS)
    return {
        _QPS: qps,
        "p95 then, ms": milliseconds(loaded, 0.95),
        _LATENCY: milliseconds(lone, 0.5),
        "Start-up, s": servers[0].start_seconds,
        "Memory, GB": sum(server.process.memory_info().rss for server in servers) / 1e9,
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
    encoder, theirs = model_folder(CPU_ENCODER, encoder=True), {}
    with skillyard_up("--profile=cpu") as server:
        ours = _measure([server], handle_at(server.address), sentences)
    limit = _encoders_limit(sentences)
    overlay = next(_ROOT.glob(".venv-semantic-router/lib/*/site-packages"))
    env = os.environ | {"PYTHONPATH": f"{_ROOT}:{overlay}", "HF_HUB_OFFLINE": "1"}
    with tempfile.NamedTemporaryFile("w") as routes:
        cards = {s.id: [s.card.description, *s.card.examples] for s in load_pack(PLANT).skills}
        print(json.dumps(cards), file=routes, flush=True)
        command = [sys.executable, "-Pm", "loadtest.baselines.semantic_router_server"]
        command += [str(encoder), routes.name]
        for name, (workers, settings) in _BASELINES.items():
            with ExitStack() as stack:
                starting = (listening(*command, env=env | settings) for _ in range(workers))
                servers = list(map(stack.enter_context, starting))
                theirs[name] = _measure(servers, _get_from(servers), sentences)
    report(
        options,
        {"Skillyard": ours, **theirs},
        ratio=ours[_QPS] / max(row[_QPS] for row in theirs.values()),
        encoders_limit=limit,
        share_of_that_limit=ours[_QPS] / limit,
        lone_latency_ratio=ours[_LATENCY] / min(row[_LATENCY] for row in theirs.values()),
    )


if __name__ == "__main__":
    main()
