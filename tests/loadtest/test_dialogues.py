import re
from collections import Counter
from dataclasses import replace

import pytest

from loadtest.simulation import network
from loadtest.simulation.coverage import counts_in
from loadtest.simulation.dialogues import simulate
from loadtest.simulation.history import Act
from skillyard import pipeline
from skillyard.errors import SkillyardError
from skillyard.steps import execution, withdrawal
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.executor import approvals, approvers, audit, jobs
from skillyard_skills.executor.calls import CheckedCall
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.commands import Commands
from skillyard_skills.journal.deferred import Deferred

SEARCHED = range(1500)  # A search stops at its first find, which is far sooner.


def finds(violation, where=lambda history: True):
    return any(
        where(verdict.history) and any(re.match(violation, each) for each in verdict.violations)
        for verdict in simulate(SEARCHED)
    )


def test_no_dialogue_breaks_the_promise():
    faults, counts = Counter(), Counter()
    for verdict in simulate(range(200)):
        if verdict.violations:
            pytest.fail(str(verdict), pytrace=False)
        faults += verdict.history.faults
        counts.update(counts_in(verdict.history))
    assert counts["writes"] > 100
    assert counts["approved runs"] > 5
    assert min(counts.values()) > 0
    assert len(faults.keys() - {"handler stopped without undoing"}) == 16  # That one is rare.


def test_nor_does_any_that_once_did():
    seeds = [4667, 5622, 8546, 18579, 23121, 26282, 29174, 29305]
    assert [str(verdict) for verdict in simulate(seeds) if verdict.violations] == []


def test_a_dialogue_depends_on_its_seed_alone():
    seeds = range(25)
    forwards, backwards = (list(map(str, simulate(each))) for each in (seeds, seeds[::-1]))
    assert forwards == backwards[::-1]
    assert any("BEGUN" in transcript for transcript in forwards)


@pytest.fixture
def revoke_is_ignored(monkeypatch):
    revoke = withdrawal._revoke

    async def unheeded(*arguments, **options):
        await revoke(*arguments, **options)
        return pb.RevokeResponse()

    monkeypatch.setattr(withdrawal, "_revoke", unheeded)


def test_finds_a_call_that_an_aside_puts_up_again(revoke_is_ignored, monkeypatch):
    start = Commands.start
    monkeypatch.setattr(
        Commands, "start", lambda self, claim: start(self, replace(claim, command_id=""))
    )

    def after_an_aside(history):
        causes = {}
        for entry in history.writes:
            message = entry.cause.message
            again = causes.setdefault(entry.command, message) is not message
            if again and message.base and message.base.message.act == Act.ASIDE:
                return True
        return False

    assert finds("ran twice", after_an_aside)


def test_finds_a_call_that_ran_and_is_said_to_be_set_aside(revoke_is_ignored):
    assert finds(r"falsely not run: #\d+ (已放下|Set aside)")


@pytest.mark.full
def test_finds_a_cancellation_that_hides_a_failed_revoke(monkeypatch):
    revoke = withdrawal._revoke

    async def hushed(*arguments, **options):
        try:
            return await revoke(*arguments, **options)
        except SkillyardError:
            return pb.RevokeResponse()

    monkeypatch.setattr(withdrawal, "_revoke", hushed)
    monkeypatch.setitem(network.PRONENESS, "Revoke", (20,))  # These two only find it sooner.
    monkeypatch.setattr(network, "_TRANSPORT_FAULTS", ("request lost",) * 5)
    assert finds(r"ran after its end: #\d+ (已取消|Cancelled)")


def test_finds_a_resent_yes_that_misreports_the_later_commands(monkeypatch):
    run = execution.run

    async def stops_at_a_replay(turn, commands, tokens=(), *, late, result):
        return await run(turn, commands, tokens, late=True, result=result)

    async def asks_nobody(*arguments):
        return True

    monkeypatch.setattr(execution, "run", stops_at_a_replay)
    monkeypatch.setattr(execution, "withdraw", asks_nobody)
    assert finds(r"falsely not run: #\d+ (未执行：|Not run:|.*：未执行。$|.*: not run.$)")


def test_finds_a_request_id_that_is_ignored(monkeypatch):
    monkeypatch.setattr(pipeline, "handle_once", lambda turn, take: take(turn))
    assert finds("another answer")


def test_finds_a_line_that_it_cannot_read(monkeypatch):
    monkeypatch.setattr(pipeline.responses, "reply_to", lambda *arguments: ["都办好了"])
    assert finds("unreadable")


def after(monkeypatch, owner, name, spoil):
    """Has `spoil` see what the function returns, and its arguments."""
    function = getattr(owner, name)

    def spoilt(*arguments):
        spoil(returned := function(*arguments), *arguments)
        return returned

    monkeypatch.setattr(owner, name, spoilt)


def test_finds_a_call_that_skips_its_approval(monkeypatch):
    monkeypatch.setattr(approvers, "_may_hold", lambda *arguments: False)
    assert finds("unapproved")


@pytest.mark.full
@pytest.mark.parametrize("person", ["ann", "eve"], ids=["its asker", "one without the role"])
def test_finds_an_approval_by_the_wrong_person(monkeypatch, person):
    def anyone_may(approval, row, viewer):
        approval.own, approval.may_approve = False, True

    after(monkeypatch, approvals, "_told", anyone_may)
    monkeypatch.setattr(approvals, "is_the_asker", lambda *arguments: False)
    monkeypatch.setattr(approvals, "_may_see", lambda *arguments: True)
    monkeypatch.setattr(approvals, "_check_roles", lambda *arguments: None)

    def only_by_them(history):
        return {record.approver for record in history.audit} - {""} == {person}

    assert finds("unapproved", only_by_them)


@pytest.mark.full
def test_finds_an_approver_who_was_shown_other_values(monkeypatch):
    after(
        monkeypatch, approvals, "shown_call", lambda step, _: step.arguments.update({"level": 999})
    )
    assert finds("unapproved")


@pytest.mark.full
@pytest.mark.parametrize(
    "violation", [r"ran twice: .*, as A", r"ran after its end: .*, as A", "falsely waiting"]
)
def test_finds_a_decision_that_is_not_stored(monkeypatch, violation):
    change = Deferred.change

    def forgetful(rows, id, edit):
        if id.startswith("J"):
            return change(rows, id, edit)
        edit(row := rows.get(id))
        return row

    monkeypatch.setattr(Deferred, "change", forgetful)
    assert finds(violation)


@pytest.mark.full
@pytest.mark.parametrize(
    ("seconds", "violation"), [(10_000, "approved too late"), (-590, "falsely expired")]
)
def test_finds_an_approval_that_expires_at_the_wrong_time(monkeypatch, seconds, violation):
    add = Deferred.add

    def moved(rows, row, *arguments):
        row.due += seconds * bool(row.private)
        return add(rows, row, *arguments)

    monkeypatch.setattr(Deferred, "add", moved)
    assert finds(violation)


@pytest.mark.full
def test_finds_a_yes_that_an_approver_gave_in_vain(monkeypatch):
    async def unheeded(self, id, approver, reason, left):
        return await self.get(id, approver)

    monkeypatch.setattr(approvals.Approvals, "approve", unheeded)
    assert finds("not obeyed: .* should have run to its end")


@pytest.mark.full
@pytest.mark.parametrize("violation", ["falsely approved", "ended by nobody"])
def test_finds_a_decision_that_names_the_wrong_person(monkeypatch, violation):
    def misnamed(_, self, row, *decision):
        row.record.approver = "eve"

    after(monkeypatch, approvals.Approvals, "_decide", misnamed)
    assert finds(violation)


@pytest.mark.full
def test_finds_an_approval_that_is_hidden_from_its_approver(monkeypatch):
    monkeypatch.setattr(approvals, "_may_see", lambda viewer, call: viewer.name == call.caller)
    assert finds("falsely not found")


@pytest.mark.full
@pytest.mark.parametrize("violation", ["running for ever", "falsely running"])
def test_finds_a_dead_job_that_is_said_to_run(monkeypatch, violation):
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 1e6)
    assert finds(violation)


@pytest.mark.full
def test_finds_a_job_whose_end_is_not_reported(monkeypatch):
    store = jobs.Jobs._store
    monkeypatch.setattr(jobs.Jobs, "_store", lambda self, progress, *_: store(self, progress))
    assert finds("needless doubt")


@pytest.mark.full
def test_finds_a_job_that_is_started_again(monkeypatch):
    start = Commands.start
    monkeypatch.setattr(
        Commands, "start", lambda self, claim: start(self, replace(claim, command_id=""))
    )
    assert finds("ran twice: (build|survey)")


@pytest.mark.full
def test_finds_a_cancelled_job_that_writes_all_the_same(monkeypatch):
    monkeypatch.setattr(CheckedCall, "only_reads", True)  # So nobody waits for its thread.
    monkeypatch.setattr(jobs.Progress, "report", lambda *arguments: None)
    assert finds(r"ran after its end: .*J\d{8}")


@pytest.mark.full
def test_finds_a_write_that_is_audited_only_once_it_has_ended(monkeypatch):
    add = Audit.add
    monkeypatch.setattr(Audit, "add", lambda *arguments: None)
    monkeypatch.setattr(Audit, "complete", lambda self, *entry: add(self, entry))
    assert finds("not audited")


def test_finds_a_write_that_is_audited_twice(monkeypatch):
    def again(self, record, texts):
        self.stamp(record)
        self.add((record, texts))

    monkeypatch.setattr(Audit, "complete", again)
    assert finds("audited twice")


@pytest.mark.full
@pytest.mark.parametrize(
    ("field", "value", "violation"),
    [
        ("approver", "", "not audited"),
        ("caller", "bob", "not audited"),
        ("outcome", pb.OUTCOME_FAILED, "not audited"),
        ("outcome", pb.OUTCOME_DONE, "falsely audited"),
        ("outcome", pb.OUTCOME_UNKNOWN, "audited with no end"),
    ],
)
def test_finds_a_wrong_audit_record(monkeypatch, field, value, violation):
    after(monkeypatch, audit, "_end", lambda _, record, *call: setattr(record, field, value))
    assert finds(violation)
