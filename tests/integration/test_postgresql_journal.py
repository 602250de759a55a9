"""Approvals, jobs, files and the audit, with two executors on one PostgreSQL."""

import asyncio
import contextlib

import pytest
import sqlalchemy as sql
from google.protobuf.timestamp_pb2 import Timestamp

from loadtest.services import postgresql
from skillyard_protos.v1 import approval_pb2
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.audit_pb2 import SearchAuditRequest
from skillyard_protos.v1.job_pb2 import ListJobsRequest
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.journal import copies, files
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.copies import JournalPlace
from skillyard_skills.storage.databases import Store
from tests.skills.bureau import Bureau

pytestmark = pytest.mark.full

KEY = "k" * 32


@pytest.fixture(scope="module")
def server():
    with postgresql() as (url, _):
        yield url


def emptied(url, folder):
    store = Store(folder / "unused.db", url, "", [])
    with contextlib.closing(store), store.writing() as db:
        for schema in set(sql.inspect(db).get_schema_names()) - {"information_schema"}:
            db.exec_driver_sql(f'DROP SCHEMA "{schema}" CASCADE')
        db.exec_driver_sql("CREATE SCHEMA public")
    return url


@pytest.fixture
def place(server, tmp_path):
    return JournalPlace(tmp_path / "journal.db", emptied(server, tmp_path), KEY)


@pytest.fixture
async def offices(place, tmp_path):
    both = [Bureau(tmp_path, {"database": place.url, "journal_key": KEY}) for _ in range(2)]
    yield both
    for office in both:
        office.release()
        await office.executor.close()
    assert not place.path.exists()


def found(place, **conditions):
    """Read one record a page."""
    request, records = SearchAuditRequest(page_size=1, **conditions), []
    with place.opened() as journal:
        while True:
            page = Audit(journal, "bench").search(request)
            records += page.records
            if not page.next_page_token:
                return records
            request.page_token = page.next_page_token


async def test_an_approval_runs_once_and_others_are_refused_or_expire(offices, place):
    first, second = offices
    asked, refused, late = [await first.call("pay", amount=n) for n in (800, 801, 802)]
    waiting = await second.approvals.listed(approval_pb2.ListApprovalsRequest(), second.who("li"))
    assert len(waiting.approvals) == 3
    await asyncio.gather(*(each.approve(asked, by) for each in offices for by in ("li", "zhao")))
    await second.approvals.refuse(refused.approval_id, second.who("li"), "金额不对")
    first.now += 2 * 86400
    for ended, why in ((refused, "refused by li"), (late, "expired")):
        with pytest.raises(RefusedError, match=why):
            await first.approve(ended)
    assert [entry["amount"] for entry in first.ledger] == [800]
    assert [record.approval_id for record in found(place)] == [asked.approval_id]


async def test_the_other_executor_follows_a_job_and_cancels_one(offices):
    first, second = offices
    kept, dropped = [(await first.call("report", act="wait", count=3)).job_id for _ in range(2)]
    assert (await second.job(kept, lambda job: job.note)).progress == 0.25
    await second.jobs.cancel(dropped, "wang", 10)
    assert (await second.job(dropped)).call.response.fault == pb.FAULT_CANCELLED
    first.release()
    assert (await second.job(kept)).call.response.outcome == pb.OUTCOME_DONE
    assert len((await second.jobs.listed(ListJobsRequest(), "wang")).jobs) == 2
    assert not (await second.jobs.listed(ListJobsRequest(), "li")).jobs


async def test_a_file_is_kept_in_parts_for_its_caller_until_it_makes_room(offices, monkeypatch):
    async def made(size):
        job = await first.job((await first.call("report", count=size)).job_id)
        return job.call.response.attachments[0].file.id

    (first, second), size = offices, 2 * files.PART_BYTES + 1
    monkeypatch.setattr(files, "MAX_FILES", 1)
    old = await made(size)
    assert await second.download(old) == b"x" * size
    with pytest.raises(RefusedError):
        await second.download(old, "li")
    assert await second.download(await made(1)) == b"x"
    with pytest.raises(RefusedError):
        await second.download(old)


async def test_the_audit_is_searched_backed_up_and_restored(offices, place, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "_PAGE", 2)
    first, second = offices
    await asyncio.gather(first.call("note", shop="S-1"), second.call("note", "li", shop="S-2"))
    first.now += 100
    await first.call("pay", shop="S-1", amount=5)
    assert [record.outcome for record in found(place)] == [pb.OUTCOME_DONE] * 3
    assert [record.skill for record in found(place, entity="一号店")] == ["pay", "note"]
    assert len(found(place, entity="s-1", caller="wang", skill="note")) == 1
    assert len(found(place, start_time=Timestamp(seconds=int(first.now)))) == 1
    assert len(found(place, end_time=Timestamp(seconds=int(first.now)))) == 2

    def copy(source, target):
        (backup := tmp_path / "backup.db").touch()
        source.copy_to(backup)
        target.take_from(backup)

    records = found(place, entity="一号店")
    (tmp_path / "elsewhere").mkdir()
    copy(place, file := JournalPlace(tmp_path / "elsewhere" / "journal.db"))
    assert found(file, entity="一号店") == records
    emptied(place.url, tmp_path)
    for _ in range(2):
        copy(file, place)
        assert found(place, entity="一号店") == records
