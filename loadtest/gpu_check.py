"""Checks the GPU path against a float reference, then measures it under rising load over gRPC."""

import argparse
import asyncio
import gc
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
import uvloop

from loadtest.open_load import drive
from loadtest.random_encoder import write_random_encoder
from loadtest.random_model import TOLERANCE, reference_error, write_random_checkpoint
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.rpc.server import Server
from skillyard_server.settings import Settings
from skillyard_server.startup import started
from skillyard_skills.pack import Pack, load_pack

CARDS = 80
SENTENCE_LENGTH = 12
P95_BOUND_MS = 300
_HOPELESS_MS = 2000
# None of these characters splits a sentence or trips the guard, so each request is one rerank.
_CHARACTERS = "温度压力转速电流振动湿气液位阀门泵炉线班产量工单告警记录库存物料质检批次模具刀轴承油"


@dataclass(frozen=True)
class Plan:
    profile: str
    model: str
    encoder: str
    rates: tuple[int, ...]
    seconds: float
    """At each rate."""


FULL = Plan(
    "gpu", "mistral-nemo-12b", "qwen3-embedding-0.6b", (5, 10, 20, 35, 50, 80, 120, 160), 10
)
TINY = Plan("cpu", "tiny", "tiny", (5, 10), 1)


def main() -> int:
    parser = argparse.ArgumentParser("scripts/gpu-check", description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="toy size, on the CPU")
    plan = TINY if parser.parse_args().tiny else FULL
    if plan.profile == "gpu" and not torch.cuda.is_available():
        sys.exit("gpu-check: PyTorch finds no CUDA GPU. --tiny runs the same code on the CPU.")
    device = torch.device("cuda" if plan.profile == "gpu" else "cpu")
    name = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    _say(f"{name}, torch {torch.__version__}; random weights: {plan.model}, {plan.encoder}")
    transformers.logging.disable_progress_bar()
    chance, began = random.Random(0), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as scratch:
        model, encoder, tools = (Path(scratch, n) for n in ("model", "encoder", "tools.json"))
        write_random_checkpoint(model, plan.model)
        write_random_encoder(encoder, plan.encoder)
        tools.write_text(json.dumps([_tool(number, chance) for number in range(CARDS)]))
        pack = load_pack(tools)

        sentences = [_text(SENTENCE_LENGTH, chance) for _ in range(3)]
        error = reference_error(LanguageModel.load(str(model), device), pack.skills[:3], sentences)
        _say(f"largest difference from the float32 reference: {error:.2g} (allowed: {TOLERANCE})")
        if not error <= TOLERANCE:
            sys.exit("gpu-check: FAILED, the served results are wrong")
        gc.collect()
        if device.type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()

        flags = {"profile": plan.profile, "model": str(model), "encoder": str(encoder)}
        served = uvloop.run(_measure(plan, pack, Settings.model_validate(flags), chance))
    _say(f"peak memory: {_peak_memory(device)}")
    _say(f"gpu-check: {'passed' if served else 'FAILED'} in {time.monotonic() - began:.0f} s")
    return 0 if served else 1


async def _measure(plan: Plan, pack: Pack, settings: Settings, chance: random.Random) -> bool:
    """Whether the lone requests were all answered. Speed is reported, and never judged."""
    server = Server(0)
    await server.start()
    # The callers get a process of their own, so that they do not share the server's interpreter.
    callers = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    async with started(pack, settings, executing=False) as engine:
        await server.serve(engine)
        tokens = sum(prefix.tokens for prefix in engine.release.prefixes.values()) / CARDS
        _say(f"{CARDS} cards of {tokens:.0f} tokens, five candidates, every request reranked")
        _say(f"{'offered':>8}{'QPS':>8}{'p50 ms':>9}{'p95 ms':>9}{'failed':>8}{'batch':>7}")
        loads = []
        with callers:
            for rate in (None, *plan.rates):
                count = int((rate or 5) * plan.seconds)
                sentences = [_text(SENTENCE_LENGTH, chance) for _ in range(count)]
                before = engine.inference.stats["model"]
                load = await asyncio.wrap_future(
                    callers.submit(drive, server.address, sentences, rate)
                )
                after = engine.inference.stats["model"]
                batch = (after.items - before.items) / max(after.batches - before.batches, 1)
                p50, p95 = load.milliseconds(0.5), load.milliseconds(0.95)
                speed = f"{load.qps:8.1f}{p50:9.0f}{p95:9.0f}"
                _say(f"{rate or 'lone':>8}{speed}{load.failed:8}{batch:7.1f}")
                loads.append(load)
                if load.failed or p95 > _HOPELESS_MS:
                    break
        await server.stop()
    within = [x.qps for x in loads[1:] if not x.failed and x.milliseconds(0.95) <= P95_BOUND_MS]
    _say(f"highest rate with p95 within {P95_BOUND_MS} ms: {max(within, default=0):.1f} QPS")
    return not loads[0].failed


def _tool(number: int, chance: random.Random) -> dict[str, object]:
    return {
        "name": f"s{number}",
        "effect": "read",
        "description": _text(56, chance),
        "exclusions": [_text(20, chance) for _ in range(2)],
        "examples": [_text(SENTENCE_LENGTH, chance) for _ in range(3)],
    }


def _text(length: int, chance: random.Random) -> str:
    return "".join(chance.choices(_CHARACTERS, k=length))


def _peak_memory(device: torch.device) -> str:
    if device.type == "cuda":
        allocated, reserved = torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved()
        return f"{allocated / 1e9:.1f} GB allocated on the GPU, {reserved / 1e9:.1f} GB reserved"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.1f} GB resident"


def _say(line: str) -> None:
    print(line, flush=True)


if __name__ == "__main__":
    sys.exit(main())
