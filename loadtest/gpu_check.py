"""Checks the GPU path against a float reference, then measures it under rising load over gRPC."""

import argparse
import asyncio
import gc
import json
import logging
import multiprocessing
import random
import re
import resource
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
import uvloop

from loadtest.open_load import drive
from loadtest.random_encoder import write_random_encoder
from loadtest.random_model import TOLERANCE, reference_error, write_random_checkpoint
from skillyard_server.api.grpc_server import Server
from skillyard_server.models.cuda import why_unavailable
from skillyard_server.models.interface import MAX_CANDIDATES, Prompt
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.local import LocalModels
from skillyard_server.models.ops import Product
from skillyard_server.ranking.recall.vectors import GPU_FROM, VectorIndex
from skillyard_server.release.builder import Builder
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack, load_pack

CARDS = 80
CAP_GB = 22
SENTENCE_LENGTH = 12
P95_BOUND_MS = 300
_GENERATED_TOKENS = 32
_INDEX_FEATURES = 1024 + 2048  # The gpu profile's sentence vector, and the MaxSim one.
# None of these characters splits a sentence or trips the guard, so each request is one rerank.
_CHARACTERS = "温度压力转速电流振动湿气液位阀门泵炉线班产量工单告警记录库存物料质检批次模具刀轴承油"


@dataclass(frozen=True)
class Plan:
    profile: str
    models: tuple[str, ...]
    encoder: str
    rates: tuple[int, ...]
    seconds: float
    """At each rate."""


FULL = Plan(
    "gpu",
    ("mistral-nemo-12b", "qwen2.5-14b"),
    "qwen3-embedding-0.6b",
    (35, 60, 120, 160, 200, 240, 280, 320),
    10,
)
TINY = Plan("cpu", ("tiny", "tiny-qwen"), "tiny", (10,), 1)


def main() -> int:
    parser = argparse.ArgumentParser("scripts/gpu-check", description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="toy size, on the CPU")
    parser.add_argument("--shape", choices=FULL.models, help="only this one")
    options = parser.parse_args()
    plan = TINY if options.tiny else FULL
    if plan.profile == "gpu" and not torch.cuda.is_available():
        sys.exit(f"gpu-check: {why_unavailable()}. --tiny runs the same code on the CPU.")
    name = torch.cuda.get_device_name() if plan.profile == "gpu" else "CPU"
    _say(f"{name}, torch {torch.__version__}; random weights, with the encoder {plan.encoder}")
    transformers.logging.disable_progress_bar()
    logging.getLogger("skillyard").addHandler(logging.StreamHandler(sys.stdout))
    logging.getLogger("skillyard").setLevel(logging.INFO)
    began = time.monotonic()
    shapes = [options.shape] if options.shape in plan.models else plan.models
    faults = [f"{shape}: {fault}" for shape in shapes for fault in uvloop.run(check(plan, shape))]
    if plan.profile == "gpu":
        faults += check_index()
    for fault in faults:
        _say(f"fault: {fault}")
    _say(f"gpu-check: {'FAILED' if faults else 'passed'} in {time.monotonic() - began:.0f} s")
    return 1 if faults else 0


async def check(plan: Plan, shape: str) -> list[str]:
    """Returns the faults. Speed is never one."""
    _say(f"\n== {shape}")
    _start_afresh(plan, cap=None)
    chance = random.Random(0)
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as scratch:
        model, encoder, tools = (Path(scratch, n) for n in ("model", "encoder", "tools.json"))
        write_random_checkpoint(model, shape)
        write_random_encoder(encoder, plan.encoder)
        tools.write_text(json.dumps([_tool(number, chance) for number in range(CARDS)]))
        pack = load_pack(tools)
        flags = {"profile": plan.profile, "model": str(model), "encoder": str(encoder)}
        fixed = {"memory_gb": CAP_GB, "fill_arguments": "none", "kernels": plan.profile == "gpu"}
        settings = Settings.model_validate(flags | fixed | {"rerank": "pointwise"})
        if plan.profile == "cpu":  # On a busy CPU, the queue would refuse what is only slow.
            settings = settings.model_copy(update={"patience": 600.0})
        batched = LocalModels.load(settings)
        faults = [f"{name} is off: {cause}" for name, cause in batched.fast_paths.items() if cause]
        served = batched.language_model
        assert served
        sentences = [_text(SENTENCE_LENGTH, chance) for _ in range(3)]
        # One sentence takes the paths for few tokens, and three take those for many.
        error = max(reference_error(served, pack.skills[:3], sentences[:n]) for n in (1, 3))
    _say(f"largest difference from the float32 reference: {error:.2g} (allowed: {TOLERANCE})")
    if not error <= TOLERANCE:
        return [*faults, "the signals differ from the reference"]
    if plan.profile == "gpu":
        _time_products(served)
    _start_afresh(plan, CAP_GB)
    faults += await _time_generation(batched, settings.sequences, chance)
    faults += await _measure("batching on", plan, pack, batched, settings, chance)
    alone = settings.model_copy(update={"batch_items": 1})
    unbatched = LocalModels(batched.encoder_model, served, batched.name, alone)
    faults += await _measure("batching off", plan, pack, unbatched, alone, chance)
    _say(f"peak memory: {_peak_memory(plan)}")
    return faults


async def _measure(
    mode: str,
    plan: Plan,
    pack: Pack,
    models: LocalModels,
    settings: Settings,
    chance: random.Random,
) -> list[str]:
    server = Server(0)
    await server.start()
    release = await Builder(pack, models, settings.thresholds).build()
    await server.serve(Engine(release, models, settings, None))
    assert models.reranker
    cards = map(models.reranker.card, map(release.preprocessor.for_model, pack.skills))
    tokens = sum(card.tokens for card in cards) / CARDS
    _say(f"{mode}: {CARDS} cards of {tokens:.0f} tokens, five candidates, every request reranked")
    _say(f"{'offered':>8}{'QPS':>8}{'p50 ms':>9}{'p95 ms':>9}{'failed':>8}{'batch':>7}")
    loads, faults = [], []
    # The callers get a process of their own, so that they do not share the server's interpreter.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as callers:
        for rate in (None, *plan.rates):
            count = int((rate or 10) * plan.seconds)
            sentences = [_text(SENTENCE_LENGTH, chance) for _ in range(count)]
            before = models.stats["model"]
            load = await asyncio.wrap_future(callers.submit(drive, server.address, sentences, rate))
            after = models.stats["model"]
            batch = (after.items - before.items) / max(after.batches - before.batches, 1)
            p50, p95 = load.milliseconds(0.5), load.milliseconds(0.95)
            _say(
                f"{rate or 'lone':>8}{load.qps:8.1f}{p50:9.1f}{p95:9.1f}{load.failed:8}{batch:7.1f}"
            )
            loads.append(load)
            reranked = after.completed - before.completed
            # Under load a request may be refused or late, but not all of them.
            if min(len(load.latencies), reranked) < (1 if rate else count):
                done = f"{len(load.latencies)} were answered and {reranked} reranked"
                faults.append(f"{mode}: of {count} requests at the rate {rate or 'lone'}, {done}")
            if load.failed or p95 > P95_BOUND_MS:
                break
    await server.stop()
    await models.close()
    within = [x.qps for x in loads[1:] if not x.failed and x.milliseconds(0.95) <= P95_BOUND_MS]
    _say(f"highest rate with p95 within {P95_BOUND_MS} ms: {max(within, default=0):.1f} QPS")
    failures = {name: stats.failed for name, stats in models.stats.items() if stats.failed}
    return faults + [f"{mode}: the {name} failed on {n} items" for name, n in failures.items()]


async def _time_generation(models: LocalModels, most: int, chance: random.Random) -> list[str]:
    """Each of the grammar's characters is one token, which the model must choose."""
    pattern = f"^[{_CHARACTERS}]{{{_GENERATED_TOKENS}}}$"

    async def generate(message: str) -> str:
        assert models.generator
        prompt = Prompt((), message, {"type": "string", "pattern": pattern})
        return str(json.loads((await models.generator(prompt, 60)).text))

    await generate(_text(100, chance))  # A first call loads the device's code.
    for sequences in (1, most):
        start = time.perf_counter()
        texts = await asyncio.gather(*(generate(_text(100, chance)) for _ in range(sequences)))
        speed = sum(map(len, texts)) / (time.perf_counter() - start)
        _say(f"generation, {sequences} at a time: {speed:.0f} tokens a second")
        if wrong := [text for text in texts if not re.fullmatch(pattern, text)]:
            return [f"generation gave {wrong[0]!r}, which breaks its grammar"]
    return []


def check_index() -> list[str]:
    """Where the two columns cross is the right `GPU_FROM`, though the GPU is idle here."""
    for size in (GPU_FROM, 5 * GPU_FROM):
        vectors = np.random.default_rng(0).standard_normal((size, _INDEX_FEATURES), np.float32)
        cpu, gpu = (VectorIndex(vectors, on_gpu=on_gpu) for on_gpu in (False, True))
        if not gpu.on_gpu:
            _say("the index is not checked: FAISS cannot use the GPU")
            break
        query = (vectors[0], np.arange(1, size), MAX_CANDIDATES)
        if set(cpu.nearest(*query)) != set(gpu.nearest(*query)):
            return [f"the GPU's index of {size} skills finds other skills than the CPU's"]
        slow, fast = (
            1000 * min(timeit.repeat(partial(index.nearest, *query), number=1, repeat=20))
            for index in (cpu, gpu)
        )
        _say(f"index of {size:>5} skills: CPU {slow:.2f} ms, GPU {fast:.2f} ms")
    return []


@torch.inference_mode()
def _time_products(model: LanguageModel) -> None:
    """Where the two columns cross is the right `FEW_TOKENS` for this card."""
    from triton.testing import do_bench_cudagraph  # Replayed, or it would time Python's launches.

    ops, layers = model.decoder.ops, model.decoder.packed_layers

    def multiply(product: Product, inputs: dict[int, torch.Tensor]) -> None:
        for layer in layers:
            product(layer, inputs[layer.inputs])

    for tokens in (8, 64, 128, 256, 384, 512):
        widths = {layer.inputs for layer in layers}
        inputs = {n: torch.randn(tokens, n, dtype=model.dtype, device=model.device) for n in widths}
        few, many = (
            do_bench_cudagraph(partial(multiply, product, inputs))
            for product in (ops.few_tokens, ops.many_tokens)
        )
        _say(f"all products, {tokens:>3} tokens: few {few:6.1f} ms, many {many:6.1f} ms")


def _start_afresh(plan: Plan, cap: float | None) -> None:
    """The reference is not held to the cap, and is left out of the peak."""
    gc.collect()
    if plan.profile == "gpu":
        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(min(cap * 1e9 / total, 1.0) if cap else 1.0)
        torch.cuda.reset_peak_memory_stats()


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


def _peak_memory(plan: Plan) -> str:
    if plan.profile == "gpu":
        allocated, reserved = torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved()
        return f"{allocated / 1e9:.1f} GB allocated on the GPU, {reserved / 1e9:.1f} GB reserved"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.1f} GB resident"


def _say(line: str) -> None:
    print(line, flush=True)


if __name__ == "__main__":
    sys.exit(main())
