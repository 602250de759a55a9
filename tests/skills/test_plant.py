"""The plant's skills, from the SDK's pipeline to SQLite. Routing is scripted; the rest is real."""

import asyncio
import re

import pytest

from skillyard import AsyncClient, FakeBackend, FakeSkill
from skillyard_protos.v1 import catalog_pb2, router_pb2
from skillyard_protos.values import from_struct, to_struct
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PLANT, load_pack
from skillyard_skills.validation import problems_with

PACK = load_pack(PLANT)
VALUES = {"device": "M-12", "limit": 90, "speed": 900, "minutes": 5, "alarm": 1, "order": 1}
SENTENCES = {"zh": "处理", "en": "go"}


class Plant(FakeBackend):
    def __init__(self, executor):
        super().__init__(FakeSkill("unused", {}))
        self.executor = executor

    async def say(self, skill, language="zh", **arguments):
        self.arguments, client = arguments, AsyncClient(self, timeout=600)
        result = await client.ask(SENTENCES[language], skill=skill)
        return await client.confirm(result) if result.needs_confirmation else result

    async def output(self, skill, **arguments):
        return (await self.say(skill, **arguments)).output

    async def list_skills(self, request, timeout):
        return catalog_pb2.ListSkillsResponse(skills=PACK.skills)

    async def extract_arguments(self, request, timeout):
        return router_pb2.ExtractArgumentsResponse(
            arguments=to_struct(self.arguments),
            problems=problems_with(PACK.entries[request.skill].skill.inputs, self.arguments),
        )

    async def prepare(self, request, timeout):
        return await self.executor.prepare(request.skill, from_struct(request.arguments), "")

    async def execute(self, request, timeout):
        arguments = from_struct(request.arguments)
        return await self.executor.execute(request.skill, arguments, "", request.confirmation_token)


@pytest.fixture
async def plant(tmp_path, caplog):
    executor = Executor(PACK, tmp_path)
    yield Plant(executor)
    await executor.close()
    assert not caplog.get_records("call")  # A template that fails is logged.


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("skill", PACK.skills, ids=lambda skill: skill.id)
async def test_every_skill_runs_and_replies(plant, skill, language):
    arguments = {parameter.name: VALUES[parameter.name] for parameter in skill.inputs}
    if skill.id == "start_device":
        arguments["device"] = "M-05"
    if skill.id == "list_inspections":
        await plant.say("record_inspection", **arguments)
    result = await plant.say(skill.id, language, **arguments)
    assert (result.outcome, bool(skill.replies[language].done)) == ("done", True)
    assert bool(re.search("[\u4e00-\u9fff]", result.reply)) == (language == "zh")


@pytest.mark.parametrize(
    ("write", "read", "field"),
    [
        ("set_temperature_limit", "query_temperature_limit", "limit"),
        ("set_pressure_limit", "query_pressure_limit", "limit"),
        ("set_speed", "query_speed", "speed"),
    ],
)
@pytest.mark.parametrize("value", [0, 81])
async def test_a_setting_is_read_back_on_its_device_alone(plant, write, read, field, value):
    other = await plant.output(read, device="M-12")
    await plant.say(write, device="M-03", **{field: value})
    assert await plant.output(read, device="M-03") == {"device": "M-03", field: value}
    assert await plant.output(read, device="M-12") == other


@pytest.mark.parametrize(
    ("language", "arguments", "said"),
    [
        ("zh", {"speed": 9000}, "转速 9000 超出范围（0 转/分 到 6000 转/分）"),
        ("zh", {"speed": 9, "device": "M-99"}, "没有“M-99”这个设备（3号机、5号机、"),
        ("en", {}, "please give the speed (0 rpm to 6000 rpm)"),
        ("en", {"speed": 1.5}, "the speed cannot be 1.5"),
        ("en", {"speed": 9, "colour": "red"}, 'this skill has no use for "red"'),
    ],
)
async def test_a_bad_argument_is_explained(plant, language, arguments, said):
    result = await plant.say("set_speed", language, **{"device": "M-03"} | arguments)
    assert (result.decision, result.outcome) == ("ask_argument", None)
    assert said in result.reply


async def test_stopping_and_starting(plant):
    assert (await plant.say("stop_device", device="M-03")).reply == "3号机已停机。"
    assert (await plant.say("query_temperature", device="M-03")).reply == "3号机当前温度 24°C。"
    again = await plant.say("stop_device", device="M-03")
    assert (again.outcome, again.reply.endswith("失败：设备已经是停机状态")) == ("failed", True)
    await plant.say("start_device", device="M-03")
    assert (await plant.output("query_status", device="M-03"))["state"] == "RUNNING"


async def test_an_alarm_is_muted_raised_and_acknowledged(plant):
    await plant.say("mute_alarms", device="M-03", minutes=600)
    await plant.say("set_temperature_limit", device="M-03", limit=60)
    assert (await plant.output("list_alarms", device="M-03"))["alarms"] == []
    await plant.say("unmute_alarms", device="M-03")
    raised = await plant.say("list_alarms", device="M-03")
    assert raised.reply == "3号机的未确认告警：2号，温度 64.5 超过阈值 60。"
    await plant.say("acknowledge_alarm", alarm=2)
    assert (await plant.say("list_alarms", device="M-03")).reply == "3号机没有未确认的告警。"
    assert (await plant.say("acknowledge_alarm", alarm=99)).outcome == "failed"


async def test_work_orders(plant):
    order = (await plant.output("create_work_order", device="P-01"))["order"]
    assert [o["number"] for o in (await plant.output("list_work_orders"))["orders"]] == [1, order]
    await plant.say("close_work_order", order=order)
    await plant.say("cancel_work_order", order=1)
    assert (await plant.say("cancel_work_order", order=order)).outcome == "failed"
    assert (await plant.output("query_work_order", order=order))["state"] == "CLOSED"
    assert (await plant.say("list_work_orders", "en")).reply == "No work order is open."


async def test_an_inspection_is_listed(plant):
    assert (await plant.say("list_inspections", device="M-03")).reply == "3号机还没有点检记录。"
    time = (await plant.output("record_inspection", device="M-03"))["time"]
    assert (await plant.output("list_inspections", device="M-03"))["times"] == [time]


async def test_first_uses_at_once_build_one_plant(plant):
    calls = (plant.executor.execute("list_work_orders", {}, "") for _ in range(8))
    assert [len(answer.result["orders"]) for answer in await asyncio.gather(*calls)] == [1] * 8
