import asyncio

import grpc
import pytest

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1 import approval_pb2 as pb
from skillyard_protos.v1 import executor_pb2
from skillyard_protos.v1.approval_pb2_grpc import ApprovalServiceStub
from skillyard_protos.v1.executor_pb2 import (
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_NEEDS_APPROVAL,
    OUTCOME_RUNNING,
    OUTCOME_UNKNOWN,
)
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor import approvals
from skillyard_skills.journal.commands import Withdrawal
from tests.skills import bureau as files
from tests.skills.process import ExecutorProcess

ALWAYS = "effect: write\napproval: {role: boss}\n"


async def cause_of(call):
    with pytest.raises(RefusedError) as raised:
        await call
    return raised.value.refusal.cause


async def listed(office, by, **options):
    page = await office.approvals.listed(pb.ListApprovalsRequest(**options), office.who(by))
    return [approval.id for approval in page.approvals]


@pytest.mark.parametrize(("amount", "waits"), [(500, False), (501, True), (None, True)])
async def test_a_call_waits_if_its_rule_holds_or_has_no_value(bureau, amount, waits):
    office = bureau()
    answer = await office.call("pay", amount=amount)
    assert answer.outcome == (OUTCOME_NEEDS_APPROVAL if waits else OUTCOME_DONE)
    assert answer.approver_roles == ["boss"] * waits
    assert len(office.ledger) == (not waits)


async def test_it_runs_once_as_its_asker_however_many_approve_on_however_many_executors(bureau):
    first, second = bureau(), bureau()
    asked = await first.call("pay", shop="S-1", amount=800)
    told = await asyncio.gather(
        *(o.approve(asked, by) for o in (first, second) for by in ("li", "zhao"))
    )
    assert first.ledger == [{"skill": "pay", "caller": "wang", "shop": "S-1", "amount": 800}]
    assert [each.call.response.outcome for each in told] == [OUTCOME_DONE] * 4
    assert sum(each.call.response.replayed for each in told) == 3
    assert len({each.approver for each in told}) == 1


async def test_only_the_asker_gets_the_result(bureau):
    office = bureau()
    asked = await office.call("pay", amount=800)
    assert not (await office.approve(asked)).call.response.HasField("result")
    own = await office.approvals.get(asked.approval_id.lower(), office.who("wang"))
    assert (own.own, own.approver) == (True, "li")
    assert from_struct(own.call.response.result)["number"] == "R-800"


@pytest.mark.parametrize(
    ("asker", "approver"),
    [
        ("li", "li"),
        ("li/a", "li/b"),
        ("li", "li/b"),
        ("chat/li", "li"),
        ("li", "chat/LI"),
        ("li", "owner/li"),
        ("owner/li", "li"),
        ("li/a", "owner/li"),
        ("owner", "owner"),
        ("owner/a", "owner/a"),
    ],
)
async def test_nobody_approves_their_own_call(bureau, asker, approver):
    office = bureau()
    asked = await office.call("pay", asker, amount=800)
    assert await cause_of(office.approve(asked, approver, roles=["boss"])) == Cause.NOT_ALLOWED
    assert not office.ledger
    assert (await office.approve(asked, "zhao")).call.response.outcome == OUTCOME_DONE


async def test_an_approver_needs_the_role_and_cannot_state_it(bureau):
    office = bureau()
    asked = await office.call("pay", "li", amount=800)
    assert await cause_of(office.approve(asked, "wang", roles=["boss"])) == Cause.NOT_FOUND
    assert await cause_of(office.approve(asked, "owner")) == Cause.NOT_ALLOWED
    refusal = office.approvals.refuse(asked.approval_id, office.who("wang"), "")
    assert await cause_of(refusal) == Cause.NOT_FOUND
    assert await listed(office, "wang") == []
    assert await listed(office, "owner") == await listed(office, "zhao") == [asked.approval_id]
    assert (await office.approve(asked, "owner", roles=["boss"])).approver == "(owner)"


@pytest.mark.parametrize(
    ("by", "fault"),
    [
        ("li", executor_pb2.FAULT_REFUSED),
        ("wang", executor_pb2.FAULT_CANCELLED),
        (None, executor_pb2.FAULT_EXPIRED),
    ],
)
async def test_one_that_has_ended_never_runs_and_a_repeat_of_the_call_says_why(bureau, by, fault):
    office = bureau()
    asked = await office.call("pay", command_id="c", amount=800)
    if by:
        await office.approvals.refuse(asked.approval_id, office.who(by), "too much")
    else:
        office.now += 86400
    assert await cause_of(office.approve(asked, "zhao")) == Cause.CONFLICT
    again = await office.call("pay", command_id="c", amount=800)
    assert (again.outcome, again.fault, again.replayed) == (OUTCOME_FAILED, fault, True)
    assert again.failure == ("too much" if by else "")
    assert await listed(office, "li") == office.ledger == []
    assert await listed(office, "li", ended=True) == [asked.approval_id]


async def test_a_repeat_files_no_second_approval_and_later_gets_the_outcome(bureau):
    office = bureau()
    asked = await office.call("pay", command_id="c", amount=800)
    assert (await office.call("pay", command_id="c", amount=800)).approval_id == asked.approval_id
    await office.approve(asked)
    assert (await office.call("pay", command_id="c", amount=800)).outcome == OUTCOME_DONE
    told = await office.executor.revoke(Withdrawal("", ["c"], [], "wang", "wang".__eq__))
    assert told.started["c"].response.outcome == OUTCOME_DONE
    late = office.approvals.refuse(asked.approval_id, office.who("wang"), "")
    assert await cause_of(late) == Cause.CONFLICT
    assert len(office.ledger) == 1


def flow(amount):
    steps = "[{skill: quote, arguments: {amount: amount}}, {skill: note}, "
    return f"steps: {steps}{{skill: pay, arguments: {{amount: {amount}}}}}]\n"


@pytest.mark.parametrize(
    ("given", "amount", "waits"),
    [("amount", 400, False), ("amount * 2", 400, True), ("quote.amount", 1, True)],
)
async def test_a_composite_waits_whole_if_a_steps_rule_may_hold(bureau, given, amount, waits):
    office = bureau(flow=flow(given))
    answer = await office.call("flow", amount=amount)
    if waits:
        assert not office.ledger
        answer = (await office.approve(answer)).call.response
    assert answer.outcome == OUTCOME_DONE
    assert [entry["skill"] for entry in office.ledger] == ["note", "pay"]


async def test_one_approver_needs_the_roles_of_all_steps(bureau):
    office = bureau(flow=flow("amount"), note="effect: write\napproval: {role: cfo}\n")
    asked = await office.call("flow", amount=800)
    assert await listed(office, "li") == []
    assert await cause_of(office.approve(asked, "li")) == Cause.NOT_FOUND
    assert (await office.approve(asked, "zhao")).call.response.outcome == OUTCOME_DONE


async def test_a_fallback_is_no_way_round_its_own_approval(bureau):
    office = bureau(pay="effect: write\nretries: 0\nfallback: spare\n")
    office.executor.pack.entries["spare"].skill.approval.role = "boss"  # As a later release may.
    assert (await office.call("pay", memo="away")).outcome == OUTCOME_FAILED
    assert not office.ledger


async def test_a_rule_sees_the_caller_and_a_value_that_the_token_filled_in(bureau):
    rule = "approval: {role: cfo, when: \"shop == 'S-1' and 'boss' not in caller_roles\"}\n"
    office = bureau(note=f"effect: write\nrestrict: {{shop: 店}}\n{rule}", flow=flow("amount"))
    assert (await office.call("flow", amount=1)).outcome == OUTCOME_NEEDS_APPROVAL
    assert (await office.call("flow", "li", amount=1)).outcome == OUTCOME_DONE


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"flow": flow("amount * 100")}, Cause.CONFLICT),
        ({"flow": flow("amount") + "status: disabled\n"}, Cause.NOT_ALLOWED),
        ({"note": "effect: write\napproval: {role: cfo}\n"}, Cause.NOT_ALLOWED),
    ],
)
async def test_it_is_checked_again_against_the_pack_as_it_is_now(bureau, cards, cause):
    asked = await bureau(flow=flow("amount")).call("flow", amount=800)
    later = bureau(**{"flow": flow("amount")} | cards)
    assert await cause_of(later.approve(asked)) == cause
    assert not later.ledger
    assert await listed(later, "li") == [asked.approval_id]


@pytest.mark.parametrize("now", [{}, {"wang": ("clerk",)}])
async def test_it_does_not_run_once_its_askers_token_is_revoked(bureau, now):
    office = bureau(note=f"{ALWAYS}roles: [clerk]\n")
    asked = await office.call("note")
    office.issue({"li": ("boss",)} | now, again=now)
    assert await cause_of(office.approve(asked)) == Cause.NOT_ALLOWED
    assert not office.ledger


@pytest.mark.parametrize(
    ("when", "waits"),
    [
        ("amount == 5", True),
        ("amount is not none and amount == 5", False),
        ("amount is none", True),
    ],
)
async def test_an_absent_argument_is_no_way_round_a_rule(bureau, when, waits):
    office = bureau(note=f"effect: write\napproval: {{role: boss, when: {when}}}\n")
    assert ((await office.call("note")).outcome == OUTCOME_NEEDS_APPROVAL) == waits


@pytest.mark.parametrize("when", ["'cfo' in caller_roles", "caller == 'zhao'"])
async def test_nor_is_stating_another_caller_or_fewer_roles(bureau, when):
    office = bureau(note=f'effect: write\napproval: {{role: boss, when: "{when}"}}\n')
    asking = office.executor.execute("note", {}, "x", roles=["boss"], authorization="Bearer zhao")
    assert (await asking).outcome == OUTCOME_NEEDS_APPROVAL


async def test_a_secret_from_one_step_is_not_told_in_the_next_ones_failure(bureau):
    steps = "[{skill: reset}, {skill: wire, arguments: {shop: shop, account: reset.word}}]"
    office = bureau(wire=ALWAYS, flow=f"steps: {steps}\n")
    told = await office.approve(await office.call("flow", shop="S-2"))
    assert told.call.response.failure
    assert "6222" not in str(told)


async def test_a_token_cannot_have_more_by_stating_more_callers(bureau, monkeypatch):
    monkeypatch.setattr(approvals, "MAX_WAITING", 1)
    office = bureau()
    outcomes = [(await office.call("pay", f"wang/{n}", amount=800)).outcome for n in range(11)]
    assert outcomes == [OUTCOME_NEEDS_APPROVAL] * 10 + [OUTCOME_FAILED]


async def test_shadow_mode_files_nothing_and_spends_nothing(bureau):
    live, shadow = bureau(), bureau({"shadow": True})
    assert (await shadow.call("pay", amount=800)).shadowed
    asked = await live.call("pay", amount=900)
    assert await cause_of(shadow.approve(asked)) == Cause.SHADOWED
    assert await listed(live, "li") == [asked.approval_id]


async def test_a_sensitive_value_is_hidden_from_the_approver_and_the_disk(bureau, tmp_path):
    relay = "steps: [{skill: wire, arguments: {shop: shop, account: to}}]\n"
    office = bureau(wire=ALWAYS, relay=relay)
    for skill, name in (("wire", "account"), ("relay", "to")):
        asked = await office.call(skill, shop="S-2", **{name: "6222-0042"})
        assert b"6222-0042" not in (tmp_path / "journal.db").read_bytes()
        told = await office.approve(asked)
        assert (told.hidden, told.call.response.outcome) == ([name], OUTCOME_FAILED)
        assert "6222" not in str(told)


async def test_an_approved_job_is_followed_through_its_approval(bureau):
    office = bureau(migrate=f"{ALWAYS}job: true\n")
    asked = await office.call("migrate", act="wait")
    started = (await office.approve(asked)).call.response
    assert started.outcome == OUTCOME_RUNNING
    office.release()
    await office.job(started.job_id)
    own = await office.approvals.get(asked.approval_id, office.who("wang"))
    assert own.call.response.outcome == OUTCOME_DONE
    assert own.call.response.attachments[0].file.name == "月报.csv"


async def test_an_approved_call_is_running_for_as_long_as_its_executor_says(bureau, monkeypatch):
    monkeypatch.setattr(approvals, "BEAT_SECONDS", 0.01)
    office = bureau(migrate=f"{ALWAYS}timeout: 600\n")
    asked = await office.call("migrate", act="deaf")
    approving = asyncio.create_task(office.approve(asked))

    async def is_running():
        return (await office.approvals.outcome(asked.approval_id)).running

    async with asyncio.timeout(30):
        for _ in range(2):
            while not await is_running():
                pass
            office.now += 60
    monkeypatch.setattr(approvals, "LEASE_SECONDS", 0)  # As when no beat comes.
    while await is_running():
        office.now += 11
    office.release()
    assert (await approving).call.response.outcome == OUTCOME_DONE


async def test_lists_are_paged_and_a_caller_can_have_only_so_many(bureau, monkeypatch):
    monkeypatch.setattr(approvals, "MAX_WAITING", 3)
    office = bureau()
    *asked, over = [await office.call("pay", amount=800) for _ in range(4)]
    assert over.outcome == OUTCOME_FAILED
    request, seen = pb.ListApprovalsRequest(page_size=2), []
    for _ in range(2):
        page = await office.approvals.listed(request, office.who("li"))
        seen, request.page_token = [*seen, *page.approvals], page.next_page_token
    assert [each.id for each in seen] == [each.approval_id for each in reversed(asked)]
    assert not request.page_token
    assert all(each.may_approve for each in seen)


@pytest.mark.full
def test_it_survives_a_kill_and_one_that_dies_running_is_unknown_for_good(tmp_path):
    pack = files.write(tmp_path / "pack", note=ALWAYS)
    with ExecutorProcess(pack, tmp_path) as executor:
        with pytest.raises(grpc.RpcError) as typed:
            executor.typed("note", amount=1)
        refusal = Refusal.from_error(typed.value)
        assert refusal.cause == Cause.NEEDS_APPROVAL
        deadly = executor.execute("note", amount=2, memo="die").approval_id

    def approve(executor, id):
        request = pb.ApproveRequest(id=id, caller="zhao", roles=["boss"])
        return ApprovalServiceStub(executor.channel).Approve(request, 2).approval.call.response

    with ExecutorProcess(pack, tmp_path) as executor:
        assert approve(executor, refusal.message.split()[0]).outcome == OUTCOME_DONE
        with pytest.raises(grpc.RpcError):
            approve(executor, deadly)
    with ExecutorProcess(pack, tmp_path) as executor:
        assert approve(executor, deadly).outcome == OUTCOME_UNKNOWN
    assert [entry["amount"] for entry in files.ledger(tmp_path)] == [1, 2]
    records = [(record.outcome, record.approver) for record in files.audit(tmp_path)]
    assert records == [(OUTCOME_UNKNOWN, "zhao"), (OUTCOME_DONE, "zhao")]
