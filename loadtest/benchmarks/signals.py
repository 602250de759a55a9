"""How often each signal, alone, picks the right skill among the five recalled candidates."""

import argparse
import random
from collections.abc import Mapping
from pathlib import Path

import uvloop

from skillyard import AsyncClient
from skillyard_server.app.engine import start_engine
from skillyard_server.cli.terminal import status
from skillyard_server.labels import read_labels
from skillyard_server.observability.progress import in_order
from skillyard_server.ranking.rerank.fusion import MODEL_SIGNALS, fuse
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack


async def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench signals", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with tools.json and test.jsonl")
    parser.add_argument("--model", required=True)
    parser.add_argument("--rows", type=int, default=300, help="in-scope rows, drawn with seed 0")
    options = parser.parse_args()
    settings, pack = (
        Settings(model=options.model, rerank="pointwise", fill_arguments="none"),
        load_pack(options.data / "tools.json"),
    )
    labels = read_labels(options.data / "test.jsonl", pack.entries, settings.max_text_length)
    in_scope = [label for label in labels if label.skill]
    rows = random.Random(0).sample(in_scope, min(options.rows, len(in_scope)))

    trials = []
    async with start_engine(pack, settings, executing=False, progress=status.progress) as engine:
        client, weights = AsyncClient(engine, timeout=600), engine.release.fitted.weights
        routed = [result async for result in in_order(client.route, [r.text for r in rows], 8)]
    for row, result in zip(rows, routed, strict=True):
        signals = {candidate.skill: dict(candidate.signals) for candidate in result.candidates}
        if row.skill in signals:
            # In order of id, so that a signal that cannot tell them apart gains nothing from order.
            trials.append((row.skill, dict(sorted(signals.items()))))

    print(f"the five hold the right skill in {len(trials)} of {len(rows)} rows")
    print("weights:", ", ".join(f"{name} {weight:.3g}" for name, weight in weights.items()))
    voters: dict[str, Mapping[str, float]] = {n: {n: 1.0} for n in (*MODEL_SIGNALS, "head")}
    voters["the model's two, weighted"] = {name: weights.get(name, 0.0) for name in MODEL_SIGNALS}
    voters["all, weighted"] = weights
    for name, voter in voters.items():
        right = sum(fuse(signals, voter).first == skill for skill, signals in trials)
        print(f"{name:<28}{100 * right / len(trials):5.1f}%")


if __name__ == "__main__":
    uvloop.run(main())
