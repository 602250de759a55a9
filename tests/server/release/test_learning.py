"""Learning starts from the default, and moves as far as the rows justify."""

import random
from dataclasses import replace

import pytest
import pytest_asyncio

from skillyard_protos.v1.comparison_pb2 import REGRESSION_KIND_HELD_OUT
from skillyard_server.evaluation.cases import Case, cases_of
from skillyard_server.evaluation.regress.comparison import figures_of
from skillyard_server.evaluation.regress.held_out import harm_of_learning
from skillyard_server.evaluation.runner import run_on_releases
from skillyard_server.labels import Label
from skillyard_server.models.local import LocalModels
from skillyard_server.ranking.calibration.confidence import Confidence
from skillyard_server.release.builder import Builder
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import PLANT, load_pack

pytestmark = [pytest.mark.full, pytest.mark.asyncio(loop_scope="module")]
SETTINGS = Settings(profile="cpu")
OPENINGS = ["", "那个", "帮我看看", "师傅", "我问一下", "哎", "麻烦看下", "快说", "再问下", "喂"]
HOT = ["烫不烫手", "发烧了没", "热得厉害吗", "摸着烫吗", "是不是发烫"]
ONE_SKILL = [Label(f"{o}3号机{words}", "query_temperature") for o in OPENINGS for words in HOT]
# Feedback is mostly of mistakes. The cards rank each of these wrongly.
MISSED = {
    "4号机今天出了几箱货": "query_output",
    "1号机负荷多大": "query_current",
    "2号机晃得温度计都掉了吗": "query_vibration",
    "6号机憋了几公斤气": "query_pressure",
    "1号机电表走了几个字": "query_energy",
}
SEVERAL = [Label(opening + text, skill) for opening in OPENINGS for text, skill in MISSED.items()]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def plain():
    models = LocalModels.load(SETTINGS)
    release = await Builder(load_pack(PLANT), models, SETTINGS.thresholds).build()
    yield Engine(release, models, SETTINGS, None)
    await models.close()


async def figures(plain, release):
    return figures_of(*await run_on_releases(plain, [release], cases_of([release.pack], [])[::4]))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def before(plain):
    return await figures(plain, plain.release)


async def taught(plain, rows, pack=None):
    pack = pack or plain.release.pack
    builder = Builder(pack, plain.models, SETTINGS.thresholds, previous=plain.release)
    return await builder.build(rows, learn=True)


def harm(plain, release):
    return harm_of_learning(plain.release, release, lambda done, total: None)


@pytest.mark.parametrize("count", [1, 5, 10, 50])
@pytest.mark.parametrize("rows", [ONE_SKILL, SEVERAL], ids=["one skill", "several"])
async def test_true_rows_are_learned_and_do_no_harm(plain, before, rows, count):
    release = await taught(plain, rows[:count])
    after, own = await figures(plain, release), [Case(r.text, r.skill) for r in rows[:count]]
    assert after.successes >= before.successes - 1
    assert after.turns <= before.turns + 0.05
    assert after.false_triggers <= before.false_triggers + 1
    assert after.wrong_writes <= before.wrong_writes
    assert all(outcome.passes for outcome in (await run_on_releases(plain, [release], own))[0])
    assert not harm(plain, release).regressions


async def test_the_gate_sees_rows_take_another_skills_sentences(plain):
    asks = ["湿度多少", "现在的湿度", "湿度是多少", "湿度高不高"]
    rows = [Label(f"{o}3号机{ask}", "query_energy") for o in OPENINGS[:4] for ask in asks]
    found = harm(plain, await taught(plain, rows))
    assert [(r.kind, r.skill) for r in found.regressions] == [
        (REGRESSION_KIND_HELD_OUT, "query_humidity")
    ]
    assert (found.changes[0].row.skill, found.changes[0].after.skill) == (
        "query_humidity",
        "query_energy",
    )


async def test_the_gate_sees_a_confidence_that_has_collapsed(plain):
    release = await taught(plain, SEVERAL[:5])
    timid = release.fitted.updated(encoder_confidence=Confidence(-2.0, {"lead": 0.61}))
    assert [r.skill for r in harm(plain, replace(release, fitted=timid)).regressions] == [""]


async def test_a_broad_skill_is_recalled_though_its_centre_is_far(plain):
    """Half of the plant's skills are merged into one, which learns their examples as rows."""
    pack = plain.release.pack
    broad, *gone = merged = random.Random(0).sample(sorted(pack.entries), len(pack.entries) // 2)
    rows = [
        Label(text, broad) for skill in gone for text in pack.entries[skill].skill.card.examples
    ]
    kept = {s: e for s, e in pack.entries.items() if {p.id for p in pack.parts(s)}.isdisjoint(gone)}
    rows += [Label(text, skill) for skill in kept for text in kept[skill].positives[:1]]
    release = await taught(plain, rows, replace(pack, entries=kept))
    asked = [Case(text, broad) for skill in merged for text in pack.entries[skill].positives]
    (outcomes,) = await run_on_releases(plain, [release], asked)
    assert sum(outcome.hit for outcome in outcomes) > 0.85 * len(outcomes)
