"""Lost answers, old conversations and resent messages: nothing runs twice, and replies are true."""

import asyncio
from unittest import mock

import pytest

from skillyard import (
    AccessError,
    AnswerLostError,
    AsyncClient,
    ConfirmationError,
    InvalidRequestError,
    UnavailableError,
)
from skillyard.pipeline import Pipeline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import (
    OUTCOME_DONE,
    OUTCOME_UNKNOWN,
    ExecuteResponse,
    RevokeResponse,
)
from tests.client.dialogue.test_dialogue import FIVE, THREE, Plant

STOP, LIMIT = ("停机", THREE), ("修改阈值", THREE | {"limit": 80})


class Flaky(Plant):
    """`faults` has, for an RPC, what each of its next calls loses: "request", "answer" or None."""

    def __init__(self):
        super().__init__()
        self.faults = {}

    def _ranked(self, text, skills):
        return super()._ranked(text.replace("别停", "停止"), skills)

    async def _through(self, name, request, timeout):
        lost = (self.faults.get(name) or [None]).pop(0)
        await asyncio.sleep(0)
        answer = None if lost == "request" else await getattr(super(), name)(request, timeout)
        if lost:
            raise (AnswerLostError if name == "execute" else UnavailableError)("cut off")
        return answer

    def execute(self, request, timeout):
        return self._through("execute", request, timeout)

    def revoke(self, request, timeout):
        return self._through("revoke", request, timeout)

    def remember(self, request, timeout):
        return self._through("remember", request, timeout)


@pytest.fixture
def plant():
    return Flaky()


@pytest.fixture
def client(plant):
    return AsyncClient(plant, caller="li")


@pytest.mark.parametrize(
    "then", ["你会什么", "3号机温度多少", "取消", "不对，是5号机", "别停3号机", "确认"]
)
async def test_after_a_lost_answer_the_old_conversation_hears_what_ran(plant, client, then):
    asked = await client.ask("停止3号机")
    plant.faults["execute"] = ["answer"]
    assert (await client.confirm(asked)).outcome == "unknown"
    later = await client.answer(asked, then)
    assert (
        "停机（device M-03）此前已经处理过，没有再次执行。当时的结果：停机：已完成。" in later.reply
    )
    assert not any(word in later.reply for word in ("未执行", "不执行", "已取消", "即将"))
    await client.answer(later, "确认")
    assert [call for call in plant.calls if call[0] == "停机"] == [STOP]


@pytest.mark.parametrize("then", ["85", "等一下", "算了", "你会什么", "5号机"])
async def test_so_does_one_that_asked_for_a_value(plant, client, then):
    asked = await client.ask("改3号机阈值")
    await client.answer(asked, "85")
    later = await client.answer(asked, then)
    assert "修改阈值（device M-03，limit 85）此前已经处理过" in later.reply
    assert ("未执行" in later.reply, later.question, len(plant.calls)) == (False, None, 1)


async def test_a_cancelled_question_cannot_be_answered_later(plant, client):
    asked = await client.ask("改3号机阈值")
    await client.answer(asked, "算了")
    assert ((await client.answer(asked, "85")).reason, plant.calls) == ("cancelled", [])


async def test_a_correction_sent_twice_is_one_command(plant, client):
    asked = await client.ask("停止3号机")
    await client.confirm(await client.answer(asked, "不对，是5号机"))
    again = await client.answer(asked, "不对，是5号机")
    assert (again.reason, again.arguments, again.question) == ("too_late", FIVE, None)
    assert (await client.answer(asked, "取消")).reply.startswith(
        "指令已经发出，无法取消或更改：停机（device M-05）"
    )
    assert plant.calls == [("停机", FIVE)]


async def test_a_value_that_was_corrected_is_not_put_up_again(plant, client):
    asked = await client.ask("改5号机阈值，然后停止3号机")
    second = await client.answer(asked, "85")
    await client.answer(second, "不对，是5号机")
    for again in (await client.answer(asked, "85"), await client.answer(second, "你会什么")):
        assert ("已取消，未执行：停止3号机" in again.reply, again.question) == (True, None)


async def test_a_resent_yes_tells_of_every_command(plant, client):
    asked = await client.ask("停止3号机，然后3号机阈值改成80，然后stop machine 3")
    second = await client.confirm(asked)
    again = await client.confirm(asked)
    assert [command.outcome for command in again.commands] == ["done", "done", None]
    await client.confirm(second)
    for last in (await client.confirm(again), await client.confirm(asked)):
        assert ("未执行" in last.reply, last.question) == (False, None)
        assert {command.outcome for command in last.commands} == {"done"}
    assert plant.calls == [STOP, LIMIT, STOP]


async def test_what_is_said_not_to_have_run_never_does(plant, client):
    asked = await client.ask("停止3号机，然后3号机阈值改成80")
    plant.faults["execute"] = ["answer"]
    assert (await client.confirm(asked)).reply.endswith("未执行：3号机阈值改成80")
    assert (await client.confirm(asked)).reply.endswith("未执行：3号机阈值改成80")
    assert plant.calls == [STOP]


@pytest.mark.parametrize("no", ["取消", "3号机温度多少", "不对，是5号机"])
@pytest.mark.parametrize("then", ["取消", "好的", "3号机温度多少"])
async def test_a_withdrawal_that_fails_is_told_and_tried_again(plant, client, no, then):
    asked = await client.ask("停止3号机")
    plant.faults["revoke"] = ["request"] * 2
    failed = await client.answer(asked, no)
    assert failed.reply.startswith("撤回没有成功")
    assert ("未执行" in failed.reply, failed.question) == (False, None)
    plant.faults.clear()
    assert "未执行：停止3号机" in (await client.answer(failed, then)).reply
    with pytest.raises(ConfirmationError):
        await client.confirm(asked)
    assert STOP not in plant.calls


@pytest.mark.parametrize(("sentence", "answer"), [("停止3号机", "确认"), ("改3号机阈值", "85")])
@pytest.mark.parametrize("marked", [True, False], ids=["by its conversation", "by the executor"])
async def test_another_caller_cannot_answer_or_drop_a_question(
    plant, client, sentence, answer, marked
):
    asked, other = await client.ask(sentence), AsyncClient(plant, caller="wang")
    if not marked and asked.needs_confirmation:
        asked.response.conversation.ClearField("caller")
    for text in ("取消", "不对，是5号机", "别停3号机", answer):
        with pytest.raises(ConfirmationError, match="another"):
            await other.answer(asked, text)
    for text in ("你会什么", "3号机温度多少"):
        aside = await other.answer(asked, text)
        assert (sentence in aside.reply, aside.question) == (False, None)
    assert (await client.answer(asked, answer)).outcome == "done"


async def test_a_request_id_gets_its_first_answer(plant, client):
    asks = (client.ask("3号机阈值改成80", request_id="m1") for _ in range(3))
    answers = [*await asyncio.gather(*asks), await client.ask("停止3号机", request_id="m1")]
    assert all(answer.response == answers[0].response for answer in answers)
    assert plant.calls == [LIMIT]
    await AsyncClient(plant, caller="wang").ask("3号机阈值改成80", request_id="m1")
    assert plant.calls == [LIMIT] * 2


async def test_copies_of_a_sentence_do_not_stop_each_other(plant, client):
    text = "3号机温度多少，然后3号机阈值改成80，然后停止3号机"
    answers = await asyncio.gather(*(client.ask(text, request_id="m1") for _ in range(3)))
    assert all(answer.needs_confirmation for answer in answers)
    assert plant.calls == [("温度", THREE), LIMIT]


async def test_a_copy_that_cannot_wait_leaves_the_answer_to_the_first(plant, client):
    asked = await client.ask("停止3号机，然后3号机阈值改成80")

    async def still_running(request, timeout):
        return ExecuteResponse(outcome=OUTCOME_UNKNOWN, replayed=True, running=True)

    with mock.patch.object(plant, "execute", still_running):
        hasty = await client.confirm(asked, request_id="m2")
    assert (hasty.outcome, hasty.reply.splitlines()[1]) == ("unknown", "随后：3号机阈值改成80")
    assert (await client.confirm(asked, request_id="m2")).outcome == "done"
    assert plant.calls == [STOP, LIMIT]
    assert (await client.answer(hasty, "别停3号机")).reply.count("此前已经处理过") == 2


@pytest.mark.parametrize("text", ["确认", "取消", "3号机温度多少"])
async def test_a_token_spent_under_no_id_says_nothing_of_later_commands(plant, client, text):
    """As when version 0.1.0 took the yes."""
    asked = await client.ask("停止3号机，然后3号机阈值改成80")

    async def spent(request, timeout):
        return RevokeResponse(spent=bool(request.confirmation_token))

    async def replayed(request, timeout):
        plant.calls.append(request.skill)
        return ExecuteResponse(outcome=OUTCOME_DONE, replayed=bool(request.confirmation_token))

    with mock.patch.multiple(plant, revoke=spent, execute=replayed):
        reply = (await client.answer(asked, text)).reply
    assert ("未执行" in reply, "阈值" in reply, "修改阈值" in plant.calls) == (False, False, False)


async def test_a_yes_or_no_after_a_write_does_not_deny_it(client):
    done = await client.confirm(await client.ask("停止3号机"))
    assert (await client.answer(done, "确认")).reply == "现在没有等您回答的问题。"
    for no in ("取消", "算了", "别停3号机"):
        reply = (await client.answer(done, no)).reply
        assert reply.startswith("刚才的停机（device M-03）已经发出")
        assert ("未执行" in reply, "不执行" in reply) == (False, False)


@pytest.mark.parametrize("fault", ["revoke", "skill"])
async def test_a_lapsed_or_outdated_question_hides_no_call_that_ran(plant, client, fault):
    asked = await client.ask("停止3号机")
    await client.confirm(asked)
    if fault == "revoke":
        asked.response.conversation.expire_time.seconds, plant.faults["revoke"] = 1, ["request"]
    else:
        del plant._skills["停机"]
    reply = (await AsyncClient(plant, caller="li").answer(asked, "别停3号机")).reply
    assert "不执行" not in reply
    assert ("撤回没有成功" if fault == "revoke" else "此前已经处理过") in reply


async def test_a_resent_yes_that_is_now_refused_hears_that_it_ran(plant, client):
    asked = await client.ask("停止3号机")
    await client.confirm(asked)
    with mock.patch.object(plant, "execute", side_effect=AccessError("after hours; nothing ran")):
        assert (await client.confirm(asked)).outcome == "done"


async def test_another_sensitive_value_is_not_taken_for_the_one_that_ran(plant, client):
    asked = await client.ask("改3号机阈值")
    await client.answer(asked, "85")
    ((key, (_, step)),) = plant._started.items()
    del step.arguments["limit"]
    plant._started[key] = ("with another limit", step)
    assert (await client.answer(asked, "85")).reason == "too_late"


async def test_a_withdrawal_that_keeps_failing_is_told_once(plant, client):
    plant.faults["revoke"] = ["request"] * 2
    failed = await client.answer(await client.ask("停止3号机"), "取消")
    later = await client.answer(failed, "3号机温度多少")
    assert later.reply == "温度：已完成。"
    assert (await client.answer(later, "取消")).reply == "已取消，未执行：停止3号机"


async def test_skills_with_no_code_need_no_executor(plant, client):
    page = await plant.list_skills(None, 1)
    for skill in page.skills:
        skill.bound = False
    plant.faults["revoke"] = ["request"] * 9
    with mock.patch.object(plant, "list_skills", return_value=page):
        asked = await client.answer(await client.ask("改阈值"), "3号机")
    assert "没有绑定实现" in (await client.answer(asked, "85")).reply
    assert (await client.answer(asked, "取消")).reason == "cancelled"


async def test_a_bad_request_does_not_take_up_its_id(client):
    for text, request_id in [(" ", "m1"), ("3号机温度多少", 1)]:
        with pytest.raises(InvalidRequestError):
            await client.ask(text, request_id=request_id)
    assert (await client.ask("3号机温度多少", request_id="m1")).outcome == "done"


async def test_a_resent_yes_does_not_answer_the_next_question(plant, client):
    asked = await client.ask("停止3号机，然后stop machine 3")
    plant.faults["remember"] = [None, "request"]
    second = await client.confirm(asked, request_id="m2")
    resent = await client.confirm(second, request_id="m2")
    assert (resent.needs_confirmation, plant.calls) == (True, [STOP])


async def test_stubs_that_lose_the_ids_still_run_a_resent_yes_once(plant, client):
    earlier = (await client.ask("停止3号机，然后3号机阈值改成80")).response.conversation
    earlier.pending.command.id = earlier.pending.remaining[0].id = ""
    for text in ("确认", "确认", "取消"):
        request = pb.HandleRequest(text=text, caller="li", conversation=earlier)
        assert "未执行" not in (await Pipeline(plant).handle(request, 5)).reply
    assert plant.calls == [STOP, LIMIT]


async def test_routing_only_withdraws_nothing_and_says_so(plant, client):
    asked = await client.ask("停止3号机")
    request = pb.HandleRequest(
        text="取消", conversation=asked.response.conversation, route_only=True
    )
    assert (await Pipeline(plant).handle(request, 5)).reply == "只作判断，没有撤回：停止3号机"
    assert (await client.confirm(asked)).outcome == "done"
