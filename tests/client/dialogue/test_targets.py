"""One command for several things."""

import contextlib

import pytest

from skillyard import AsyncClient, ConfirmationError, InvalidRequestError
from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED, OUTCOME_UNKNOWN
from tests.client.dialogue.shop import Shop, talk


@pytest.fixture
def shop():
    return Shop()


async def test_each_target_is_routed_as_a_whole_call(shop):
    result = await AsyncClient(shop).route("3号和5号调到800")
    assert [(c.decision, c.reason, c.arguments, list(c.problems)) for c in result.commands] == [
        ("confirm", "targets", {"machine": machine, "speed": 800}, []) for machine in ("M3", "M5")
    ]
    assert result.commands[1].sources["machine"].names == {"M5": "5号机"}


async def test_reads_run_and_each_result_is_named(shop):
    assert (await talk(shop, "3号和5号温度多少")).reply == "3号机：60度\n5号机：60度"


async def test_one_yes_runs_each_once(shop):
    client = AsyncClient(shop)
    asked = await client.ask("停3号、4号和5号")
    assert asked.reply == "即将执行：停机（machine 3号机、4号机、5号机），共 3 项。确认吗？"
    assert (await client.confirm(asked)).reply == "3号机：停了\n4号机：停了\n5号机：停了"
    assert (await client.confirm(asked)).reply.count("没有再次执行") == 3
    assert (await client.answer(asked, "取消")).reply.count("无法取消") == 3
    assert shop.ran == [("停机", "M3"), ("停机", "M4"), ("停机", "M5")]


@pytest.mark.parametrize(
    ("outcome", "outcomes"),
    [
        (OUTCOME_FAILED, ["done", "failed", "done", None]),
        (OUTCOME_UNKNOWN, ["done", "unknown", None, None]),
    ],
)
async def test_a_failure_stops_later_commands_and_a_doubt_stops_all(shop, outcome, outcomes):
    shop.outcomes["M4"] = outcome
    result = await talk(shop, "停3号、4号和5号，然后7号温度多少", "确认")
    assert [command.outcome for command in result.commands] == outcomes
    assert ["未执行" in line for line in result.reply.splitlines()] == [not o for o in outcomes]
    assert "未执行：停3号" not in result.reply


@pytest.mark.parametrize(
    ("said", "calls"),
    [
        (["调3号和5号", "800"], [("调速", "M3", 800), ("调速", "M5", 800)]),
        (["调到800", "3号和5号"], [("调速", "M3", 800), ("调速", "M5", 800)]),
        (["3号和5号调到800", "改成850"], [("调速", "M3", 850), ("调速", "M5", 850)]),
        (["停3号、4号和5号", "不对，是5号和6号"], [("停机", "M5"), ("停机", "M6")]),
        (["停3号", "不对，是5号和6号"], [("停机", "M5"), ("停机", "M6")]),
        (["停3号和4号", "不对，是5号"], [("停机", "M5")]),
        (["弄3号和5号", "1"], [("停机", "M3"), ("停机", "M5")]),
    ],
)
async def test_an_answer_applies_to_all_and_is_then_confirmed(shop, said, calls):
    asked = await talk(shop, *said)
    assert (asked.reply.count("\n"), shop.ran) == (0, [])
    await AsyncClient(shop).confirm(asked)
    assert shop.ran == calls


@pytest.mark.parametrize("answer", ["确认", "取消", "7号温度多少"])
@pytest.mark.parametrize("edit", ["3号不要", "4号不要"])
async def test_an_old_conversation_does_not_deny_a_target_that_ran_in_another_place(
    shop, edit, answer
):
    client = AsyncClient(shop)
    asked = await client.ask("停3号、4号和5号")
    await client.confirm(await client.answer(asked, edit))
    with contextlib.suppress(ConfirmationError):
        lines = (await client.answer(asked, answer)).reply.splitlines()
        assert not [line for line in lines if "未执行" in line and "5号" in line]
    assert len([call for call in shop.ran if call[0] == "停机"]) == 2


async def test_targets_are_cancelled_in_one_line(shop):
    reply = (await talk(shop, "停3号、4号和5号", "算了")).reply
    assert reply == "已取消，未执行：停机（machine 3号机、4号机、5号机），共 3 项"


@pytest.mark.parametrize("answer", ["不要", "不对，是3号和4号", "7号温度多少"])
async def test_no_target_runs_by_a_confirmation_that_was_withdrawn(shop, answer):
    client = AsyncClient(shop)
    asked = await client.ask("停3号、4号和5号")
    await client.answer(asked, answer)
    with pytest.raises(ConfirmationError):
        await client.confirm(asked)
    assert all(skill == "温度" for skill, _ in shop.ran)


async def test_a_target_that_was_corrected_away_does_not_follow_those_that_ran(shop):
    client = AsyncClient(shop)
    asked = await client.ask("停3号、4号和5号")
    await client.confirm(await client.answer(asked, "不对，是3号和4号"))
    assert [c.outcome for c in (await client.confirm(asked)).commands] == ["done", "done", None]
    assert shop.ran == [("停机", "M3"), ("停机", "M4")]


@pytest.mark.parametrize(
    ("said", "machines"),
    [
        (["停3号和5号，然后温度多少", "确认"], ["M3", "M5"]),
        (["停3号和5号", "确认", "温度多少"], ["M3", "M5"]),
        (["停3号和5号，然后温度多少", "不对，是6号", "确认"], ["M6"]),
        (["停3号，然后温度多少", "不对，是6号和7号", "确认"], ["M6", "M7"]),
        (["3号温度多少", "那6号和7号呢"], ["M3", "M6", "M7"]),
    ],
)
async def test_context_gives_all_of_the_targets(shop, said, machines):
    await talk(shop, *said)
    assert [machine for skill, machine in shop.ran if skill == "温度"] == machines


async def test_the_largest_sentence_fits_in_a_conversation(shop):
    machines = "".join(f"{number}号" for number in range(1, 21))
    result = await talk(shop, "，然后".join([f"停{machines}"] * 8), *["确认"] * 8)
    assert (len(shop.ran), result.question) == (160, None)


async def test_a_conversation_cannot_hold_more_targets(shop):
    asked = await talk(shop, "停3号和5号")
    choices = asked.response.conversation.pending.command.targets.choices
    choices.extend([choices[0]] * 19)
    with pytest.raises(InvalidRequestError, match="21 targets; the limit is 20"):
        await AsyncClient(shop).confirm(asked)


@pytest.mark.parametrize(
    ("first", "second"), [("改成850", "再加上7号"), ("改成850", "4号不要"), ("4号不要", "改成850")]
)
async def test_a_change_to_an_old_question_does_not_bring_back_what_was_corrected(
    shop, first, second
):
    client = AsyncClient(shop)
    asked = await client.ask("3号、4号和5号调到800")
    assert (await client.answer(asked, first)).reply.startswith("即将执行")
    assert (await client.answer(asked, second)).reply.startswith("已取消")


@pytest.mark.parametrize("later", ["嗯？", "4号不要"])
async def test_a_list_that_was_edited_is_not_offered_with_a_value_corrected_since(shop, later):
    client = AsyncClient(shop)
    asked = await client.ask("3号、4号和5号调到800")
    longer = await client.answer(asked, "再加上7号")
    assert "850" in (await client.answer(asked, "改成850")).reply
    assert "即将执行" not in (await client.answer(longer, later)).reply


async def test_a_speaker_can_go_back_to_an_earlier_value(shop):
    await talk(shop, "3号和5号调到800", "改成850", "改成800", "再加上7号", "5号不要", "确认")
    assert shop.ran == [("调速", "M3", 800), ("调速", "M7", 800)]
