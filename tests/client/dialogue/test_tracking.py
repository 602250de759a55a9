"""Approvals and jobs in a conversation, where answers get lost and messages come twice."""

import random

import pytest

from skillyard import AnswerLostError, AsyncClient, ConfirmationError, FakeBackend, FakeSkill
from skillyard.dialogue.tracking.requests import request_of
from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.approval_pb2 import APPROVAL_STATE_WAITING, APPROVAL_STATE_WITHDRAWN
from skillyard_protos.v1.file_pb2 import File
from tests.client.dialogue.shop import Shop

FIRST, SECOND, JOB = "A10000001", "A10000002", "J10000001"


@pytest.fixture
def backend():
    refunds = {"退款800": {"yuan": 800}, "退款900": {"yuan": 900}}
    return FakeBackend(
        FakeSkill("退款", refunds, "irreversible", answers={"300": {"yuan": 300}}, approval="boss"),
        FakeSkill(
            "报表",
            {"生成报表": {}, "报表好了吗": {}, "看下报表好了吗": {}},
            result={"file": File(name="r.xlsx", content=b"xl"), "rows": list(range(30))},
            job=True,
        ),
        FakeSkill("同步", {"同步": {}}, "irreversible", job=True),
        FakeSkill("余额", {"查余额": {}}),
        FakeSkill("记账", {"记账": {}}, "write"),
    )


@pytest.fixture
def li(backend):
    return AsyncClient(backend, caller="li", roles="boss")


@pytest.fixture
def wang(backend):
    return AsyncClient(backend, caller="wang", roles="boss")


async def talk(client, first, *later):
    result = await client.ask(first)
    for text in later:
        result = await client.answer(result, text)
    return result


async def states(client):
    return [each.state for each in await client.approvals(ended=True)]


async def test_a_call_that_waits_holds_back_the_next(backend, li):
    asked = await li.ask("退款800，然后记账")
    assert "boss 批准后才会执行" in asked.reply
    result = await li.confirm(asked)
    assert [command.outcome for command in result.commands] == ["needs_approval", None]
    assert (FIRST in result.reply, result.reply.endswith("未执行：记账")) == (True, True)
    assert "没有再次提交" in (await li.confirm(asked)).reply
    assert (backend.calls, len(await li.approvals())) == ([], 1)


async def test_each_target_goes_for_approval_and_all_are_withdrawn():
    shop = Shop()
    shop._skills["停机"] = FakeSkill("停机", {}, "irreversible", required=["machine"], approval="x")
    client = AsyncClient(shop)
    result = await talk(client, "停3号机和4号机", "好的")
    assert [command.approval_id for command in result.commands] == [FIRST, SECOND]
    await client.answer(result, "撤回")
    assert await states(client) == [APPROVAL_STATE_WITHDRAWN] * 2


async def test_a_question_promises_an_approver_only_if_every_target_will_wait():
    class OneWaits(Shop):
        async def prepare(self, request, timeout):
            prepared = await super().prepare(request, timeout)
            prepared.approver_roles[:] = ["boss"] * (request.arguments["machine"] != "M3")
            return prepared

    client = AsyncClient(OneWaits())
    assert "批准后才会执行" in (await client.ask("停4号机和5号机")).reply
    assert (await client.ask("停3号机和4号机")).reply.startswith("即将执行")


@pytest.mark.parametrize("no", ["取消", "算了", "撤回", "cancel that"])
async def test_a_no_withdraws(li, no):
    assert FIRST in (await talk(li, "退款800", "好的", no)).reply
    assert await states(li) == [APPROVAL_STATE_WITHDRAWN]


async def test_a_no_after_a_lost_answer_withdraws_too(li):
    asked = await li.ask("退款800")
    await li.confirm(asked)
    assert "已撤回" in (await li.answer(asked, "取消")).reply
    assert await states(li) == [APPROVAL_STATE_WITHDRAWN]


async def test_a_no_that_comes_too_late_says_so(li, wang):
    waiting = await talk(li, "退款800", "好的")
    await wang.approve(FIRST)
    assert "已经结束，无法再取消" in (await li.answer(waiting, "取消")).reply


async def test_a_correction_withdraws_the_first(li):
    result = await talk(li, "退款800", "好的", "不对，是300")
    assert f"已撤回，未执行（{FIRST}）" in result.reply
    await li.confirm(result)
    assert await states(li) == [APPROVAL_STATE_WAITING, APPROVAL_STATE_WITHDRAWN]


async def test_approving_takes_a_yes_to_the_exact_call_and_runs_once(backend, li, wang):
    for text in ("退款800", "退款900"):
        await talk(li, text, "好的")
    asked = await talk(wang, "有什么要我审批的", "好的", "批准", "第二个")
    assert f"{FIRST}：li 申请的退款（yuan 800）" in asked.reply
    with pytest.raises(ConfirmationError):
        await li.confirm(asked)
    assert not backend.calls
    await wang.confirm(asked)
    assert "此前已经处理过" in (await wang.confirm(asked)).reply
    assert "已由 wang 批准" in (await wang.answer(asked, "取消")).reply
    assert backend.calls == [("退款", {"yuan": 800})]


@pytest.mark.parametrize("instead", ["不", "好的，等他补了发票", "记账"])
async def test_a_late_yes_approves_nothing(backend, li, wang, instead):
    await talk(li, "退款800", "好的")
    asked = await wang.ask(f"批准{FIRST}")
    assert FIRST in (await wang.answer(asked, instead)).reply
    assert "已经失效" in (await wang.confirm(asked)).reply
    assert await states(li) == [APPROVAL_STATE_WAITING]


async def test_a_lost_answer_to_an_approval_claims_nothing(backend, li, wang):
    async def lost(request, timeout):
        raise AnswerLostError("no answer")

    await talk(li, "退款800", "好的")
    backend.approve = lost
    assert (await talk(wang, "批准", "好的")).reply.startswith("无法确定")


async def test_the_asker_hears_the_reason_and_cannot_approve(li, wang):
    await talk(li, "退款800", "好的")
    own = await li.ask(f"批准{FIRST}")
    assert ("您自己的申请" in own.reply, own.question) == (True, None)
    await talk(wang, f"驳回{FIRST.lower()}，和{SECOND}重复", "确认")
    told = await li.ask("我的退款批了吗")
    assert told.reply.endswith(f"被 wang 驳回，未执行（{FIRST}）。理由：和{SECOND}重复")


async def test_routing_alone_changes_nothing(li, wang):
    await talk(li, "退款800", "好的")
    assert (await wang.route(f"驳回{FIRST}")).reason == "tracking"
    assert await states(li) == [APPROVAL_STATE_WAITING]


async def test_asking_after_a_job_never_starts_one(backend, li, wang):
    assert "没有找到" in (await li.ask("报表好了吗")).reply
    await talk(li, "退款800", "好的，顺便看下报表好了吗")
    await li.ask("记账，然后报表好了吗")
    assert not await li.jobs()
    assert (await li.ask("生成报表")).job_id == JOB
    assert (await li.ask("报表好了吗")).outcome == "running"
    assert "没有找到" in (await wang.ask(f"{JOB}好了吗")).reply
    backend.finish(JOB)
    ready = await li.ask("做完没")
    assert await li.download(ready.files[0]) == b"xl"
    assert "第 2/2 页" in (await li.answer(ready, "下一页")).reply
    assert len(await li.jobs()) == 1


async def test_of_two_jobs_it_asks_which_to_cancel(li):
    for _ in range(2):
        await li.ask("生成报表")
    which = await li.ask("把报表取消掉")
    assert which.question == "choice"
    await li.answer(which, "2")
    assert [job.cancel_requested for job in await li.jobs()] == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "除了第一个都批准",
        "第一个以外的都同意",
        "除了第一个都驳回，超预算",
        f"除了{FIRST}都驳回",
        "批准第一个，驳回第二个",
        f"驳回{FIRST}，{SECOND}批准",
        "驳回第一个，不对，第二个",
        "批准第一个，不过只退100",
        "驳回第二个，第一个可以过",
        "批准zhao的退款",
        "批准2000元的退款",
        "驳回昨天的退款，没有发票",
        f"驳回zhao的{FIRST}",
        "approve all but the first",
    ],
)
async def test_a_decision_with_words_left_over_only_shows_what_waits(li, wang, text):
    for each in ("退款800", "退款900"):
        await talk(li, each, "好的")
    result = await talk(wang, "有什么要我审批的", text)
    assert (result.question, FIRST in result.reply, SECOND in result.reply) == (None, True, True)
    await wang.answer(result, "确认")
    assert await states(li) == [APPROVAL_STATE_WAITING] * 2


@pytest.mark.parametrize("text", ["驳回", "驳回第一个，质检没通过", "驳回li的退款", "驳回800那个"])
async def test_a_refusal_without_its_id_takes_a_yes(li, wang, text):
    await talk(li, "退款800", "好的")
    asked = await talk(wang, "有什么要我审批的", text)
    assert await states(li) == [APPROVAL_STATE_WAITING]
    assert "被 wang 驳回" in (await wang.confirm(asked)).reply


@pytest.mark.parametrize("between", ["谢谢", "催一下审批", "批了吗", "查余额"])
@pytest.mark.parametrize("no", ["算了", "不用了", "取消"])
async def test_a_later_no_asks_before_it_withdraws(li, between, no):
    asked = await talk(li, "退款800", "好的", between, no)
    assert asked.reply.startswith(f"即将撤回 {FIRST}")
    assert await states(li) == [APPROVAL_STATE_WAITING]
    await li.confirm(asked)
    assert await states(li) == [APPROVAL_STATE_WITHDRAWN]


@pytest.mark.parametrize("stop", ["算了", f"取消{JOB}", "取消同步", "停"])
async def test_stopping_a_job_that_writes_takes_a_yes(li, stop):
    asked = await talk(li, "同步", "好的", stop)
    assert not (await li.job(JOB)).cancel_requested
    await li.confirm(asked)
    assert (await li.job(JOB)).cancel_requested


async def test_a_no_after_a_lost_answer_leaves_a_job_that_writes(li):
    asked = await li.ask("同步")
    await li.confirm(asked)
    assert f"取消{JOB}" in (await li.answer(asked, "取消")).reply
    assert not (await li.job(JOB)).cancel_requested


async def test_a_pack_with_no_such_skills_has_no_such_words(line):
    assert (await AsyncClient(line).ask("有什么要我审批的")).reason == "confidence"


def test_any_words_can_be_read_and_none_that_ask_or_deny_decide():
    chance, normalize = random.Random(0), Normalizer()
    pieces = [
        *"，。 把了的第2#",
        FIRST,
        JOB,
        "批准",
        "驳回",
        "取消",
        "报表",
        "因为",
        "cancel ",
        "好了",
    ]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        request_of(text, normalize)
    for verb in ("批准", "驳回", "撤回", "取消", "同意"):
        for frame in (
            "别{}",
            "不要{}",
            "{}了吗",
            "能{}吗",
            "如果可以就{}",
            "他已经{}了",
            "要不要{}",
        ):
            request = request_of(frame.format(verb + FIRST), normalize)
            assert request.kind == request_of(FIRST, normalize).kind, frame
