"""Conversations on the fake backend."""

import pytest

from skillyard import AsyncClient, ConfirmationError, FakeBackend, FakeSkill
from skillyard.pipeline import Pipeline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1 import skill_pb2

THREE, FIVE = {"device": "M-03"}, {"device": "M-05"}
DEVICES = {"3号机": THREE, "5号机": FIVE, "是5号机": FIVE, "machine 5": FIVE}


class Plant(FakeBackend):
    """Sentences that begin with 嗯 are a near tie between the humidity and the limit."""

    def __init__(self):
        needs = dict(required=["device"], answers=DEVICES)
        super().__init__(
            FakeSkill("温度", {"3号机温度多少": THREE, "温度多少": {}}, **needs),
            FakeSkill(
                "查询湿度",
                {"m-03湿度": {}, "嗯3号机": THREE, "有多潮": {}, "嗯3号机吗": THREE},
                **needs,
            ),
            FakeSkill(
                "修改阈值",
                {
                    "3号机阈值改成80": THREE | {"limit": 80},
                    "改3号机阈值": THREE,
                    "改5号机阈值": FIVE,
                    "改阈值": {},
                    "嗯3号机": THREE | {"limit": 80},
                    "嗯3号机吗": THREE | {"limit": 80},
                },
                "write",
                required=["device", "limit"],
                answers=DEVICES | {"85": {"limit": 85}},
            ),
            FakeSkill(
                "停机",
                {"停止3号机": THREE, "stop machine 3": THREE, "停机": {}, "把m-03停了": {}},
                "irreversible",
                **needs,
            ),
            FakeSkill("能力", {"你会什么": {}}),
            FakeSkill("解释", {"为什么": {}}),
        )

    async def list_skills(self, request, timeout):
        page = await super().list_skills(request, timeout)
        kinds = {"能力": skill_pb2.KIND_CAPABILITIES, "解释": skill_pb2.KIND_EXPLANATION}
        for skill in page.skills:
            skill.kind = kinds.get(skill.id, 0)
            for device in (p for p in skill.inputs if p.name == "device"):
                device.rules.entity = "device"
                for name in ("M-03", "M-05"):
                    device.rules.choices.add().value.string_value = name
        return page

    def _ranked(self, text, skills):
        return super()._ranked(text.lower(), skills)


@pytest.fixture
def plant():
    return Plant()


async def talk(backend, first, *later):
    client = AsyncClient(backend)
    result = await client.ask(first)
    for text in later:
        result = await client.answer(result, text)
    return result


@pytest.mark.parametrize(
    "answer", ["1", "第一个", "选一", "湿度", "查询湿度那个", "the first", "有多潮"]
)
async def test_a_skill_is_chosen_by_number_or_in_words(plant, answer):
    result = await talk(plant, "嗯3号机", answer)
    assert (result.reason, plant.calls) == ("chosen", [("查询湿度", THREE)])


async def test_a_chosen_write_is_confirmed(plant):
    assert (await talk(plant, "嗯3号机", "2")).needs_confirmation
    assert plant.calls == []


@pytest.mark.parametrize("answer", ["9", "0", "好的"])
async def test_an_answer_that_picks_nothing_is_asked_again(plant, answer):
    assert (await talk(plant, "嗯3号机", answer)).question == "choice"
    assert plant.calls == []


async def test_a_question_is_offered_no_write(plant):
    assert "修改阈值" not in (await talk(plant, "嗯3号机吗")).offers


async def test_arguments_are_supplied_one_at_a_time(plant):
    assert (await talk(plant, "改阈值", "85")).question == "argument"
    await talk(plant, "改阈值", "85", "3号机")
    assert plant.calls == [("修改阈值", THREE | {"limit": 85})]


async def test_an_answer_that_replaces_a_value_is_confirmed(plant):
    result = await talk(plant, "改3号机阈值", "5号机", "85")
    assert (result.needs_confirmation, result.arguments) == (True, FIVE | {"limit": 85})


@pytest.mark.parametrize("opening", ["嗯3号机", "改3号机阈值", "停止3号机"])
@pytest.mark.parametrize("answer", ["算了", "取消", "都不是", "never mind"])
async def test_any_question_can_be_cancelled(plant, opening, answer):
    result = await talk(plant, opening, answer)
    assert (result.reason, result.question, plant.calls) == ("cancelled", None, [])


@pytest.mark.parametrize(
    "answer",
    ["不对，是5号机", "不是3号机，是5号机", "说错了，5号机", "5号机", "no, I meant machine 5"],
)
async def test_a_correction_is_confirmed_afresh(plant, answer):
    client = AsyncClient(plant)
    first = await client.ask("停止3号机")
    second = await client.answer(first, answer)
    assert plant.calls == []
    await client.confirm(second)
    with pytest.raises(ConfirmationError):
        await client.confirm(first)
    assert plant.calls == [("停机", FIVE)]


async def test_a_cancellation_names_the_call_as_it_was_corrected(plant):
    client = AsyncClient(plant)
    corrected = await client.answer(await client.ask("停止3号机"), "不对，是5号机")
    assert (await client.answer(corrected, "算了")).reply == "已取消，未执行：停机（device M-05）"


@pytest.mark.parametrize("answer", ["不要", "3号机温度多少"])
async def test_a_no_or_a_new_subject_withdraws_the_confirmation(plant, answer):
    client = AsyncClient(plant)
    asked = await client.ask("停止3号机")
    assert "未执行：停止3号机" in (await client.answer(asked, answer)).reply
    with pytest.raises(ConfirmationError):
        await client.confirm(asked)


async def test_a_no_after_the_yes_does_not_claim_to_cancel(plant):
    client = AsyncClient(plant)
    asked = await client.ask("停止3号机")
    await client.confirm(asked)
    assert (await client.answer(asked, "取消")).reason == "too_late"


async def test_a_read_takes_context_silently(plant):
    await talk(plant, "3号机温度多少", "那湿度呢", "那5号机呢", "温度多少")
    assert plant.calls == [("温度", THREE), ("查询湿度", THREE), ("查询湿度", FIVE), ("温度", FIVE)]


@pytest.mark.parametrize("text", ["停机", "把它停了"])
async def test_a_write_shows_what_it_inferred(plant, text):
    result = await talk(plant, "3号机温度多少", text)
    assert result.reply == "即将执行：停机（device M-03［沿用上文］）。确认吗？"


async def test_a_write_never_inherits_a_quantity(plant):
    result = await talk(plant, "3号机阈值改成80", "改5号机阈值")
    assert (result.question, result.arguments) == ("argument", FIVE)


@pytest.mark.parametrize(
    ("text", "confirming"),
    [("5号机也一样", True), ("不对，是5号机", True), ("那5号机呢", False), ("5号机", False)],
)
async def test_a_write_is_repeated_only_on_request_and_after_a_yes(plant, text, confirming):
    result = await talk(plant, "3号机阈值改成80", text)
    assert (result.needs_confirmation, len(plant.calls)) == (confirming, 1)
    assert ("不会自动撤销" in result.reply) == text.startswith("不对")


async def test_later_commands_wait_and_follow_a_correction(plant):
    await talk(plant, "停止3号机，然后温度多少", "不对，是5号机", "确认")
    assert plant.calls == [("停机", FIVE), ("温度", FIVE)]


async def test_a_comma_parts_two_commands(plant):
    await talk(plant, "3号机温度多少，3号机阈值改成80")
    assert [skill for skill, _ in plant.calls] == ["温度", "修改阈值"]


async def test_an_aside_leaves_the_question_open(plant):
    result = await talk(plant, "停止3号机", "为什么")
    assert result.reply.startswith("关于“停止3号机”：候选依次是停机 100%")
    await AsyncClient(plant).confirm(result)
    assert plant.calls == [("停机", THREE)]


async def test_the_skills_are_listed_without_calling_one(plant):
    result = await talk(plant, "你会什么")
    assert (result.reply, plant.calls) == (
        "我会 4 项技能：\n技能：温度、查询湿度、修改阈值、停机",
        [],
    )


@pytest.mark.parametrize(
    ("opening", "answer", "reason"),
    [("改3号机阈值", "85", pb.REASON_LAPSED), ("3号机温度多少", "停机", pb.REASON_ARGUMENTS)],
)
async def test_questions_and_context_lapse(plant, opening, answer, reason):
    pipeline = Pipeline(plant, clock=iter([1000, 1301]).__next__)
    asked = await pipeline.handle(pb.HandleRequest(text=opening), 5)
    late = await pipeline.handle(pb.HandleRequest(text=answer, conversation=asked.conversation), 5)
    assert late.commands[0].reason == reason
    assert all(skill == "温度" for skill, _ in plant.calls)
