"""What it costs to add a skill, and how time and memory grow with skills and learned rows."""

import argparse
import json
import random
import resource
import tempfile
import time
from pathlib import Path

import uvloop

from skillyard import AsyncClient
from skillyard_server.cli.terminal import status
from skillyard_server.labels import Label
from skillyard_server.models.local import LocalModels
from skillyard_server.release.builder import Builder
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack, load_pack

_ROWS_A_SKILL = 4
_REQUESTS = 100
_CHARACTERS = "温度压力转速电流振动湿气液位阀门泵炉线班产量工单告警记录库存物料质检批次模具刀轴承油"


def _sentence(skill: int, variant: object) -> str:
    """Made-up words: a topic of the skill's own, and a tail that differs from text to text."""
    topic = random.Random(skill).choices(_CHARACTERS, k=6)
    return "".join(topic + random.Random(f"{skill} {variant}").choices(_CHARACTERS, k=4))


def _pack(skills: int) -> Pack:
    tools = [
        {
            "name": f"s{skill}",
            "effect": "read",
            "description": _sentence(skill, "description"),
            "examples": [_sentence(skill, f"example {n}") for n in range(3)],
        }
        for skill in range(skills)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "tools.json")
        path.write_text(json.dumps(tools))
        return load_pack(path)


async def _add_a_skill(models: LocalModels, settings: Settings) -> None:
    before = await Builder(_pack(100), models, settings.thresholds).build()
    began, encoded = time.perf_counter(), models.stats["encoder"].items
    await Builder(_pack(101), models, settings.thresholds, previous=before).build()
    encoded = models.stats["encoder"].items - encoded
    print(f"Adding a skill to 100: {time.perf_counter() - began:.2f} s, {encoded} texts encoded\n")


async def _grow(skills: int, models: LocalModels, settings: Settings) -> None:
    rows = [Label(_sentence(s, n), f"s{s}") for s in range(skills) for n in range(_ROWS_A_SKILL)]
    began = time.perf_counter()
    builder = Builder(_pack(skills), models, settings.thresholds, status.progress)
    client = AsyncClient(Engine(await builder.build(rows, learn=True), models, settings, None))
    await client.skills()
    built = time.perf_counter()
    for request in range(_REQUESTS):
        await client.route(_sentence(request % skills, "request"))
    each = 1000 * (time.perf_counter() - built) / _REQUESTS
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"| {skills} | {len(rows)} | {built - began:.0f} | {each:.0f} | {peak:.1f} |", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench scale", description=__doc__)
    parser.add_argument("--skills", type=int, nargs="+", default=[100, 1000, 5000])
    sizes, settings = sorted(parser.parse_args().skills), Settings(profile="cpu")
    models = LocalModels.load(settings)
    await _add_a_skill(models, settings)
    print("| Skills | Learned rows | Build, s | A lone request, ms | Peak memory, GB |")
    print("|---|---|---|---|---|")
    for skills in sizes:
        await _grow(skills, models, settings)
    await models.close()


if __name__ == "__main__":
    uvloop.run(main())
