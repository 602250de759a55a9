import time

import pytest

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.job_pb2 import GetJobRequest, ListJobsRequest
from skillyard_protos.v1.job_pb2_grpc import JobServiceStub
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor import jobs, workers
from tests.skills import bureau as files
from tests.skills.process import ExecutorProcess


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(jobs, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(jobs, "_CLOSING_SECONDS", 0.05)


async def started(office, skill, act, **options):
    id = (await office.call(skill, act=act, **options)).job_id
    await office.job(id, lambda _: office.ledger)
    return id


async def test_it_answers_at_once_and_any_executor_has_its_progress_and_result(bureau):
    office, other = bureau(), bureau()
    answer = await office.call("report", act="wait", count=3)
    assert answer.outcome == pb.OUTCOME_RUNNING
    job = await other.job(answer.job_id, lambda job: job.note)
    assert (job.progress, job.note) == (0.25, "adding up")
    office.release()
    (attachment,) = (await other.job(answer.job_id)).call.response.attachments
    assert await other.download(attachment.file.id) == b"xxx"


async def test_it_is_its_callers_alone(bureau):
    office = bureau()
    id = await started(office, "report", "wait")
    for asking in (office.jobs.get(id, "li"), office.jobs.cancel(id, "li", 5)):
        with pytest.raises(RefusedError) as raised:
            await asking
        assert raised.value.refusal.cause == Cause.NOT_FOUND
    assert not (await office.jobs.listed(ListJobsRequest(), "li")).jobs
    (own,) = (await office.jobs.listed(ListJobsRequest(), "wang")).jobs
    assert (own.id, own.cancel_requested) == (id, False)


async def test_a_repeat_starts_nothing_and_says_where_the_job_stands(bureau):
    office = bureau()
    id = await started(office, "migrate", "wait", command_id="c")
    again = await office.call("migrate", command_id="c", act="wait")
    assert (again.outcome, again.job_id, again.replayed) == (pb.OUTCOME_RUNNING, id, True)
    office.release()
    await office.job(id)
    assert (await office.call("migrate", command_id="c", act="wait")).outcome == pb.OUTCOME_DONE
    assert len(office.ledger) == 1


async def test_a_reads_id_that_comes_with_other_values_starts_one_job_for_each(bureau):
    office = bureau()
    ids = [(await office.call("report", command_id="c", count=n)).job_id for n in (1, 2, 2, 1)]
    assert ids[0] == ids[3] != ids[1] == ids[2]


@pytest.mark.parametrize(
    ("skill", "act", "outcome"),
    [
        ("report", "wait", pb.OUTCOME_FAILED),
        ("report", "deaf", pb.OUTCOME_FAILED),
        ("migrate", "undo", pb.OUTCOME_FAILED),
        ("migrate", "wait", pb.OUTCOME_UNKNOWN),
    ],
)
async def test_a_cancelled_write_changed_nothing_only_if_it_says_so(bureau, skill, act, outcome):
    office, other = bureau(), bureau()
    id = await started(office, skill, act)
    assert (await other.jobs.cancel(id, "wang", 5)).cancel_requested
    answer = (await other.job(id)).call.response
    assert (answer.outcome, answer.fault) == (outcome, pb.FAULT_CANCELLED)


async def test_a_write_that_cannot_be_stopped_is_not_said_to_be(bureau):
    office = bureau()
    id = await started(office, "migrate", "deaf")
    assert (await office.jobs.cancel(id, "wang", 5)).call.response.outcome == pb.OUTCOME_RUNNING
    office.release()
    assert (await office.job(id)).call.response.outcome == pb.OUTCOME_DONE


async def test_a_cancelled_composite_starts_no_further_step(bureau):
    office = bureau(flow="steps: [{skill: migrate, arguments: {act: memo}}, {skill: note}]\n")
    id = (await office.call("flow", memo="deaf")).job_id
    await office.job(id, lambda _: office.ledger)
    await office.jobs.cancel(id, "wang", 5)
    office.release()
    answer = (await office.job(id)).call.response
    assert (answer.outcome, answer.fault) == (pb.OUTCOME_PARTIAL, pb.FAULT_CANCELLED)
    assert len(office.ledger) == 1


async def test_one_that_waits_for_a_thread_heeds_a_cancellation_and_a_revocation(
    bureau, monkeypatch
):
    monkeypatch.setattr(workers, "THREADS", 1)
    office = bureau()
    await started(office, "migrate", "deaf")
    cancelled, revoked = [(await office.call("migrate")).job_id for _ in range(2)]
    await office.jobs.cancel(cancelled, "wang", 5)
    assert (await office.job(cancelled)).call.response.fault == pb.FAULT_CANCELLED
    office.issue({})
    office.release()
    assert "revoked" in (await office.job(revoked)).call.response.failure
    assert len(office.ledger) == 1


async def test_one_that_overruns_is_stopped_at_its_next_report(bureau):
    office = bureau(migrate="effect: write\njob: true\ntimeout: 0.1\n")
    id = await started(office, "migrate", "tell")
    assert (await office.job(id)).call.response.outcome == pb.OUTCOME_UNKNOWN
    await office.job(id, lambda _: office.ledger[-1]["skill"] == "stopped")


async def test_one_that_a_stop_cuts_off_is_unknown_at_once(bureau):
    office = bureau()
    id = await started(office, "migrate", "deaf")
    await office.executor.close()
    assert (await bureau().jobs.get(id, "wang")).call.response.outcome == pb.OUTCOME_UNKNOWN


async def test_a_caller_can_run_only_so_many(bureau, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_RUNNING", 1)
    office = bureau()
    await started(office, "report", "wait")
    assert (await office.call("report")).outcome == pb.OUTCOME_FAILED
    assert (await office.call("report", "li")).outcome == pb.OUTCOME_RUNNING


@pytest.mark.full
def test_after_a_kill_a_result_is_still_there_and_a_running_job_is_unknown(tmp_path):
    pack = files.write(tmp_path / "pack")

    def ended(executor, id):
        request, stub = GetJobRequest(id=id, caller="li"), JobServiceStub(executor.channel)
        while (answer := stub.GetJob(request).job.call.response).outcome == pb.OUTCOME_RUNNING:
            time.sleep(0.1)
        return answer

    with ExecutorProcess(pack, tmp_path) as executor:
        done = ended(executor, executor.execute("report", count=2).job_id)
        cut = executor.execute("migrate", act="wait").job_id
        while len(files.ledger(tmp_path)) < 2:
            time.sleep(0.01)
    with ExecutorProcess(pack, tmp_path) as executor:
        assert ended(executor, done.job_id) == done
        assert ended(executor, cut).outcome == pb.OUTCOME_UNKNOWN
    assert len(files.ledger(tmp_path)) == 2
