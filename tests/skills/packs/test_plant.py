"""Every skill of the plant, through the real executor, with its replies."""

import asyncio
import csv
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE
from skillyard_skills.pack import PLANT, load_pack
from tests.skills.packs.plant import SENTENCES, Plant, plant_pack

STORIES = yaml.safe_load(Path(__file__).with_name("plant_stories.yaml").read_bytes())
LAST_WEEK, LAST_MONTH = "2026-03-09/2026-03-16", "2026-02-01/2026-03-01"


@pytest.fixture
async def plant(tmp_path, caplog):
    plant = Plant(tmp_path)
    yield plant
    await plant.executor.close()
    assert not caplog.get_records("call")  # A template or a chain that fails is logged.


def narrowed(actual, expected):
    """`actual`, with only the fields that `expected` names."""
    if isinstance(expected, dict):
        return {name: narrowed(actual.get(name), value) for name, value in expected.items()}
    if isinstance(expected, list) and len(actual) == len(expected):
        return [*map(narrowed, actual, expected)]
    return actual


def dump(folder):
    with closing(sqlite3.connect(folder / "packs/plant/plant.db")) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def table(export):
    with Path(export["path"]).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_stories_run_every_skill_and_every_card_is_complete():
    entries = plant_pack().entries
    groups = Counter(entry.skill.group for entry in entries.values())
    assert (groups.pop("help"), groups.total(), len(groups)) == (2, 80, 4)
    ends = [(skill, end) for s in STORIES.values() for skill, _, end in s if isinstance(end, dict)]
    # A result with no rows is told with `empty`, and so tries nothing of `done`.
    lists = {id: [o.name for o in e.skill.outputs if o.repeated] for id, e in entries.items()}
    done = {skill for skill, end in ends if all(map(end.get, lists[skill]))}
    assert entries.keys() - done == {"capabilities", "explanation"}
    for id, entry in entries.items():
        assert (len(entry.positives), len(entry.negatives)) == (3, 2), id
        zh, en = entry.skill.replies["zh"], entry.skill.replies["en"]
        assert en.name and set(zh.failures) == set(en.failures), id
        assert bool(zh.done) == bool(en.done) == (id in done), id
        assert bool(zh.empty) == bool(en.empty) == any(o.repeated for o in entry.skill.outputs), id


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("story", STORIES)
async def test_a_story(plant, story, language):
    for skill, arguments, expected in STORIES[story]:
        result = await plant.say(skill, language, **arguments)
        if isinstance(expected, str):
            assert result.outcome == "failed", result.reply
            assert (
                plant.pack.entries[skill].skill.replies[language].failures[expected] in result.reply
            )
        else:
            assert result.outcome == "done", result.reply
            assert narrowed(result.output, expected) == expected, skill
        assert bool(re.search("[\u4e00-\u9fff]", result.reply)) == (language == "zh"), result.reply


@pytest.mark.parametrize("story", STORIES)
async def test_effects_are_as_stated(plant, tmp_path, story):
    """A read or a failure changes nothing, and neither does a write's repeat."""
    await plant.output("list_devices")
    for skill, arguments, expected in STORIES[story]:
        effect, before = plant.pack.entries[skill].skill.effect, dump(tmp_path)
        await plant.say(skill, **arguments)
        after = dump(tmp_path)
        assert (before == after) == (effect == EFFECT_READ or isinstance(expected, str)), skill
        if effect == EFFECT_WRITE and isinstance(expected, dict):
            await plant.output(skill, **arguments)
            assert dump(tmp_path) == after, skill


async def test_a_second_mute_replaces_the_first_and_then_lapses(plant):
    await plant.say("mute_alarms", device="M-03", minutes=60)
    await plant.say("mute_alarms", device="M-03", minutes=15)
    await plant.say("set_temperature_limit", device="M-03", limit=60)
    plant.now += timedelta(minutes=14)
    assert (await plant.say("list_alarms", device="M-03")).reply == "3号机没有未确认的告警。"
    plant.now += timedelta(minutes=1)
    raised = await plant.say("list_alarms", device="M-03")
    assert raised.reply == "3号机的未确认告警：2号，温度 64.5 超过阈值 60。"


@pytest.mark.parametrize(
    ("language", "arguments", "said"),
    [
        ("zh", {"speed": 9000}, "转速 9000 超出范围（0 转/分 到 6000 转/分）"),
        ("en", {}, "please give the speed (0 rpm to 6000 rpm)"),
        ("en", {"speed": 1.5}, "the speed cannot be 1.5"),
        ("en", {"speed": 9, "colour": "red"}, 'this skill has no use for "red"'),
    ],
)
async def test_a_bad_argument_is_explained(plant, language, arguments, said):
    result = await plant.say("set_speed", language, **{"device": "M-03"} | arguments)
    assert (result.decision, result.outcome) == ("ask_argument", None)
    assert said in result.reply


@pytest.mark.parametrize(
    ("skill", "arguments", "suggested"),
    [
        ("query_temperature", {"device": "M-03"}, []),
        ("query_oil_level", {"device": "M-03"}, []),
        ("query_vibration", {"device": "M-03"}, []),
        ("create_work_order", {"device": "M-03"}, []),
        ("query_stock", {"part": "SP-FILTER", "region": "NORTH_CN"}, []),
        ("query_oil_level", {"device": "C-02"}, [("create_work_order", {"device": "C-02"})]),
        (
            "query_stock",
            {"part": "SP-FILTER"},
            [("transfer_parts", {"part": "SP-FILTER", "count": 5, "region": "EAST_CN"})],
        ),
    ],
)
async def test_what_a_fresh_plant_suggests(plant, skill, arguments, suggested):
    assert await plant.suggestions(skill, **arguments) == suggested


async def test_a_short_inline_list_is_offered_in_place_of_an_unknown_member(plant):
    result = await plant.say("load_recipe", device="M-03", recipe="R-NONE")
    assert "没有“R-NONE”这个配方（粗加工、标准件、精加工）" in result.reply


async def test_a_hot_device_leads_to_a_work_order_and_then_to_a_crew(plant):
    ((skill, arguments),) = await plant.suggestions("query_temperature", device="M-12")
    assert (skill, arguments["device"]) == ("create_work_order", "M-12")
    following = await plant.suggestions(skill, **arguments)
    assert following == [("assign_work_order", {"order": 4, "crew": "C-MECH"})]


async def test_a_plan_lists_its_steps(plant):
    steps = await plant.suggestions("plan_startup", device="M-05")
    assert (len(steps), steps[-1]) == (4, ("start_device", {"device": "M-05"}))


async def test_with_no_sensor_the_temperature_comes_from_the_log(tmp_path):
    folder = shutil.copytree(PLANT, tmp_path / "pack")
    with (folder / "handlers/readings.py").open("a") as handlers:
        handlers.write("def query_temperature(call, device): raise OSError\n")
    plant = Plant(tmp_path, load_pack(folder))
    answer = await plant.executor.execute("query_temperature", {"device": "M-03"}, "")
    await plant.executor.close()
    assert (answer.fallback, len(answer.result["days"])) == ("query_temperature_history", 7)


async def test_totals_agree_with_the_exported_days(plant):
    days = table(await plant.output("export_output", device="M-12", period=LAST_MONTH))
    parts, rejects = (sum(int(day[name]) for day in days) for name in ("parts", "rejects"))
    for skill, value in (
        ("query_output_history", parts),
        ("query_yield", 100 - 100 * rejects / parts),
    ):
        (figure,) = (await plant.output(skill, device="M-12", period=LAST_MONTH))["figures"]
        assert figure["value"] == pytest.approx(value, abs=0.05)


async def test_shifts_add_up_and_the_present_one_runs_to_now(plant):
    async def made(period):
        found = await plant.output("query_output_history", device="M-12", period=period)
        return found["figures"][0]["value"]

    edges = ["2026-03-17", "2026-03-17T08:00", "2026-03-17T20:00", "2026-03-18T08:00", "2026-03-19"]
    early, day, night, present = [await made("/".join(pair)) for pair in pairwise(edges)]
    assert early + day + night + present == await made("2026-03-17/2026-03-19")
    assert 0 < present < day / 4  # Two hours of twelve.
    assert (await plant.output("query_output", device="M-12"))["parts"] == present
    export = await plant.output("export_output", device="M-12", period="/".join(edges[2:4]))
    assert export["span"] == "2026-03-17 20:00 ~ 2026-03-18 08:00"
    assert sum(int(row["parts"]) for row in table(export)) == night
    plant.now += timedelta(hours=15)
    tonight = await made("2026-03-18T20:00/2026-03-19T08:00")
    assert (await plant.output("query_output", device="M-12"))["parts"] == tonight


async def test_a_row_that_is_added_to_a_table_is_simulated(tmp_path):
    folder = shutil.copytree(PLANT, tmp_path / "pack")
    for name, row in (("devices", "M-20,20号机,,二车间,二线,磨床"), ("parts", "SP-BOLT,螺栓,,")):
        with (folder / f"tables/{name}.csv").open("a", encoding="utf-8") as file:
            print(row, file=file)
    plant = Plant(tmp_path, load_pack(folder))
    assert (await plant.output("start_device", device="M-20"))["state"] == "RUNNING"
    assert "20号机" in (await plant.say("list_devices")).reply
    await plant.output("reset_parameters", device="M-20")
    assert (await plant.output("receive_parts", part="SP-BOLT", count=3))["stock"] == 3
    await plant.executor.close()


async def test_the_past_is_the_same_in_a_plant_built_later(plant, tmp_path):
    later = Plant(tmp_path / "later")
    later.now += timedelta(days=30)
    for skill in ("list_alarm_history", "query_temperature_history", "query_energy"):
        ours, theirs = [
            await p.output(skill, device="M-03", period=LAST_WEEK) for p in (plant, later)
        ]
        assert ours == theirs
        assert all(ours.values())
    await later.executor.close()


async def test_days_pass_with_the_devices_as_they_were_left(plant):
    await plant.say("stop_device", device="M-03")
    plant.now += timedelta(days=3)
    made = (await plant.output("query_output_history", period="2026-03-19/2026-03-22"))["figures"]
    assert [figure["device"]["id"] for figure in made] == ["M-12", "F-03"]
    assert (await plant.output("query_output", device="M-03"))["parts"] == 0


@pytest.mark.parametrize("offset", ["+14:00", "-11:00"])
async def test_a_day_is_the_speakers_day_in_any_time_zone(plant, offset):
    period = f"2026-03-17T00:00:00{offset}/2026-03-18T00:00:00{offset}"
    days = (await plant.output("query_temperature_history", device="M-03", period=period))["days"]
    assert [day["day"] for day in days] == ["2026-03-17"]


@pytest.mark.parametrize("note", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "＝1", '=",\n漏水'])
async def test_a_note_stays_text_in_a_spreadsheet(plant, tmp_path, note):
    await plant.say("create_work_order", device="M-03", note=note)
    export = await plant.output("export_work_orders", device="M-03")
    assert Path(export["path"]).parent == tmp_path.resolve() / "packs/plant/exports"
    assert table(export)[-1]["note"] == f"'{note}"


async def test_an_export_replaces_no_earlier_one(plant):
    first = await plant.output("export_parameters", device="M-03")
    await plant.say("set_temperature_limit", device="M-03", limit=-5)
    second = await plant.output("export_parameters", device="M-03")
    assert [table(each)[0]["temperature_limit"] for each in (first, second)] == ["75.0", "-5.0"]


async def test_first_uses_at_once_build_one_plant(plant):
    calls = (plant.executor.execute("list_work_orders", {}, "") for _ in range(8))
    assert [len(answer.result["orders"]) for answer in await asyncio.gather(*calls)] == [2] * 8
