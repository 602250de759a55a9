"""A real encoder and a real fit, through the SDK."""

import asyncio
import copy
from dataclasses import replace

import pytest
import pytest_asyncio

from skillyard import AsyncClient
from skillyard_protos.v1.router_pb2 import ORIGIN_MODEL, ORIGIN_SAID
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_DOUBTFUL
from skillyard_server.labels import Label
from skillyard_server.models.local import LocalModels
from skillyard_server.release.builder import Builder
from skillyard_server.release.calibration import Calibration
from skillyard_server.routing.engine import Engine
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack
from tests.server.arguments.tagging import desk

pytestmark = pytest.mark.full

on_one_loop = pytest.mark.asyncio(loop_scope="module")
SETTINGS = Settings(profile="cpu")
ACTING = {"execute", "execute_logged", "confirm"}
SLIPS = [
    Label("脚踝扭伤挂什么科", "find_clinic", {"symptom": "脚裸扭伤"}),
    Label("订9份馄饨", "order_meals", {"dish": "馄饨", "count": 9, "spice": "微辣"}),
]


class Desk:
    def __init__(self, folder, models):
        self.folder, self.models, self.steps = folder, models, {}

    def builder(self, tools=desk.TOOLS, previous=None):
        self.steps = {}
        pack = load_pack(desk.written(self.folder / "desk.json", tools))
        return Builder(pack, self.models, SETTINGS.thresholds, self._step, previous=previous)

    def client(self, release):
        return AsyncClient(Engine(release, self.models, SETTINGS, None), trace=False)

    def _step(self, job, done, total):
        self.steps[job] = done, total


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory):
    models = LocalModels.load(SETTINGS)
    yield Desk(tmp_path_factory.mktemp("desk"), models)
    await models.close()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def release(site):
    return await site.builder().build([*desk.rows(), *SLIPS], learn=True)


@pytest.fixture
def client(site, release):
    return site.client(release)


@pytest.fixture
def stored(release):
    return Calibration.of(release, [*desk.rows(), *SLIPS], learned=True)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("膝盖疼挂什么科", {"symptom": "膝盖疼"}),
        ("在合肥喉嚨痛應該去哪個科", {"symptom": "喉嚨痛", "city": "合肥"}),
        ("把会议室的风扇关了", {"area": "会议室", "kind": "fan"}),
        ("关掉ＩＣＵ的灯", {"area": "ＩＣＵ", "kind": "light"}),
        ("订十二份炒河粉", {"dish": "炒河粉", "count": 12}),
    ],
)
@on_one_loop
async def test_new_values_are_read_as_they_were_written(client, text, arguments):
    result = await client.route(text)
    assert result.arguments == arguments
    assert 0 < result.call_confidence < result.confidence


@on_one_loop
async def test_a_write_with_a_learned_value_is_confirmed(client):
    result = await client.route("订4份牛肉面")
    assert (result.decision, result.arguments) == ("confirm", {"dish": "牛肉面", "count": 4})
    origins = {name: source.origin for name, source in result.sources.items()}
    assert origins["dish"] == ORIGIN_MODEL
    assert origins["count"] in (ORIGIN_MODEL, ORIGIN_SAID)


@pytest.mark.parametrize(
    "text",
    [
        "10分钟后把食堂的灯关了",
        "订十来份饺子",
        "订3份或者5份饺子",
        "不要关食堂的灯",
        "别把走廊的空调关了",
        "食堂的灯关了吗",
    ],
)
@on_one_loop
async def test_what_would_be_lost_or_was_not_asked_for_is_not_acted_on(client, text):
    assert (await client.route(text)).decision not in ACTING


@on_one_loop
async def test_a_sentence_too_long_for_the_tagger_is_still_answered(client):
    result = await client.route("牙疼" * 400 + "挂什么科", skill="find_clinic")
    assert result.skill == "find_clinic"


@on_one_loop
async def test_rows_that_cannot_be_used_are_counted_and_named(site, caplog):
    await site.builder().build([*desk.rows()[-2:], *SLIPS], learn=True)
    assert "2 of 4 rows" in caplog.text
    assert "find_clinic, symptom: '脚踝扭伤挂什么科'" in caplog.text
    assert "order_meals, spice:" in caplog.text


@on_one_loop
async def test_one_row_changes_no_other_reading(site):
    row = Label("在苏州牙疼挂什么科", "find_clinic", {"symptom": "牙疼", "city": "苏州"})
    before = site.client(await site.builder().build())
    after = site.client(await site.builder().build([row], learn=True))
    assert (await after.route(row.text)).arguments == row.arguments
    for other in desk.rows()[2::5]:
        old, new = [await each.route(other.text, skill=other.skill) for each in (before, after)]
        assert (old.arguments, old.decision) == (new.arguments, new.decision)


@on_one_loop
async def test_a_stored_tagger_reads_alike_and_an_edited_card_fits_nothing(site, release, stored):
    again = await site.builder().restore(Calibration.model_validate_json(stored.text()))
    assert (again.id, again.fitted.tagger) == (release.id, release.fitted.tagger)
    tools = copy.deepcopy(desk.TOOLS)
    tools[0]["examples"].append("鼻塞看什么科")
    edited = await site.builder(tools, release).restore(stored)
    assert edited.fitted.tagger == release.fitted.tagger
    assert "Learning arguments" not in site.steps


@on_one_loop
async def test_an_example_with_arguments_is_learned_from_where_the_tagger_was(
    site, release, stored
):
    tools, text = copy.deepcopy(desk.TOOLS), "熄掉天台的灯"
    tools[1]["examples"].append({"text": text, "arguments": {"area": "天台", "kind": "light"}})
    client = site.client(await site.builder(tools, release).restore(stored))
    await asyncio.sleep(0)
    done, total = site.steps["Learning arguments"]
    assert done == total < 600
    assert (await client.route(text)).arguments == {"area": "天台", "kind": "light"}
    assert (await client.route("膝盖疼挂什么科")).arguments == {"symptom": "膝盖疼"}


@on_one_loop
async def test_a_sure_skill_with_a_doubtful_value_offers_its_guess(site, release):
    metadata = release.tagger.metadata.model_copy(update={"calibration": [-1.0, 0.0, 0.0]})
    unsure = replace(release, tagger=replace(release.tagger, metadata=metadata))
    result = await site.client(unsure).route("膝盖疼挂什么科")
    assert (result.decision, result.arguments) == ("ask_argument", {"symptom": "膝盖疼"})
    assert [problem.code for problem in result.problems] == [PROBLEM_CODE_DOUBTFUL]
    assert result.confidence > 0.7 > result.call_confidence
