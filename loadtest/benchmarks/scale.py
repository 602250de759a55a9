"""What it costs to add a skill, and how time and memory grow with skills and learned rows."""

import json
import random
import resource
import tempfile
import time
from pathlib import Path
from statistics import median

import uvloop

from loadtest.reporting import parser_for, report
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


async def _add_a_skill(models: LocalModels, settings: Settings) -> dict[str, float]:
    before = await Builder(_pack(100), models, settings.thresholds).build()
    began, encoded = time.perf_counter(), models.stats["encoder"].items
    await Builder(_pack(101), models, settings.thresholds, previous=before).build()
    encoded = models.stats["encoder"].items - encoded
    return {"seconds": time.perf_counter() - began, "texts encoded": encoded}


async def _built(
    skills: int, models: LocalModels, settings: Settings
) -> tuple[AsyncClient, dict[str, float]]:
    rows = [Label(_sentence(s, n), f"s{s}") for s in range(skills) for n in range(_ROWS_A_SKILL)]
    began = time.perf_counter()
    builder = Builder(_pack(skills), models, settings.thresholds, status.progress)
    client = AsyncClient(Engine(await builder.build(rows, learn=True), models, settings, None))
    return client, {
        "Learned rows": len(rows),
        "Build, s": time.perf_counter() - began,
        "Peak memory, GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


async def main() -> None:
    parser = parser_for("scale", __doc__)
    parser.add_argument("--skills", type=int, nargs="+", default=[100, 1000])
    options = parser.parse_args()
    sizes, settings = sorted(options.skills), Settings(profile="cpu")
    models = LocalModels.load(settings)
    adding = await _add_a_skill(models, settings)
    built = {size: await _built(size, models, settings) for size in sizes}
    seconds: dict[int, list[float]] = {size: [] for size in sizes}
    for request in range(2 * _REQUESTS):  # In turns. A skill's first request is not counted.
        for size, (client, _) in built.items():
            began = time.perf_counter()
            await client.route(_sentence(request % _REQUESTS % size, f"request {request}"))
            seconds[size].append(time.perf_counter() - began)
    await models.close()
    each = {size: 1000 * median(own[_REQUESTS:]) for size, own in seconds.items()}
    table = {f"{n} skills": built[n][1] | {"A lone request, ms": each[n]} for n in sizes}
    report(options, table, adding_a_skill_to_100=adding, ratio=each[sizes[-1]] / each[sizes[0]])


if __name__ == "__main__":
    uvloop.run(main())
