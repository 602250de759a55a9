"""`skillyard up` with a real GPTQ checkpoint."""

import asyncio
import json
import os
import re

import pytest

from skillyard import AsyncClient
from skillyard_skills.pack import PLANT, load_pack
from tests.checkpoints import quantized_smollm
from tests.processes import up


@pytest.mark.full
@pytest.mark.timeout(1200)
async def test_32_callers_get_the_answers_that_they_get_alone(tmp_path):
    # Caching all 82 cards would take a CPU minutes.
    entries = dict(list(load_pack(PLANT).entries.items())[::7])
    rows = [(text, skill) for skill, entry in entries.items() for text in entry.positives][:32]
    cards = {skill: entry.skill.card for skill, entry in entries.items()}
    tools = [
        {"name": skill, "description": card.description, "examples": card.examples[:4]}
        for skill, card in cards.items()
    ]
    (tmp_path / "tools.json").write_text(json.dumps(tools))

    async def call(text):
        async with AsyncClient(server.target, timeout=300) as client:
            return await client.route(text)

    # Only the plain path is exact enough to show a small leak from one request into another.
    flags = ("--model", quantized_smollm(), "--skills", tmp_path / "tools.json")
    env = {"SKILLYARD_KERNELS": "false", "SKILLYARD_RERANK": "pointwise"}
    env |= {"SKILLYARD_PATIENCE": "10"}  # However slow the machine, none of the 32 is refused.
    with up(tmp_path, *flags, env=os.environ | env) as server:
        together = await asyncio.gather(*(call(text) for text, _ in rows))
        alone = [await call(text) for text, _ in rows]

    for a, b in zip(together, alone, strict=True):
        assert (a.decision, a.skill, a.arguments) == (b.decision, b.skill, b.arguments)
        assert a.confidence == pytest.approx(b.confidence, abs=1e-4)
        for x, y in zip(a.candidates, b.candidates, strict=True):
            assert dict(x.signals) == pytest.approx(dict(y.signals), abs=1e-3)
    requests, batches = re.search(
        r"model queue: (\d+) .* in (\d+)", server.log.read_text()
    ).groups()
    assert int(requests) - int(batches) >= 16
    # The model knows no Chinese, and must not spoil Chinese routing.
    assert sum(r.candidates[0].skill == s for r, (_, s) in zip(alone, rows, strict=True)) >= 28
