import contextlib
import random
import sqlite3

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.audit_pb2 import AuditRecord, SearchAuditRequest
from skillyard_protos.values import from_struct
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.copies import JournalPlace
from tests.skills.bureau import audit


async def test_it_says_who_changed_what_who_approved_and_what_came_of_it(bureau, tmp_path):
    office = bureau()
    asked = await office.call("pay", "chat/chen", command_id="c", shop="S-1", amount=800)
    await office.call("quote", shop="S-1")
    assert audit(tmp_path) == []
    await office.approve(asked, reason="agreed")
    await office.approve(asked)
    await office.call("pay", "chat/chen", command_id="c", shop="S-1", amount=800)
    (record,) = audit(tmp_path)
    assert (record.caller, record.skill, record.entities) == ("chat/chen", "pay", ["S-1"])
    assert (record.approver, record.approval_reason) == ("li", "agreed")
    assert (record.outcome, record.failure, record.time.seconds) == (pb.OUTCOME_DONE, "", 1e9)
    assert from_struct(record.arguments) == {"shop": "S-1", "amount": 800}
    for found in ({"entity": "s-1"}, {"entity": "一号店"}, {"entity": "R-800"}, {"caller": "chen"}):
        assert audit(tmp_path, **found) == [record]
    assert audit(tmp_path, entity="S-2") == audit(tmp_path, entity="S-1", caller="li") == []


async def test_steps_fallbacks_jobs_and_bare_calls_are_each_entered(bureau, tmp_path):
    office = bureau(
        pay="effect: write\nretries: 1\nfallback: spare\n",
        flow="steps: [{skill: quote}, {skill: note}, {skill: spare}]\n",
        note="effect: write\ninternal: true\n",
    )
    await office.call("flow")
    await office.call("pay", memo="away")
    job = await office.job((await office.call("migrate")).job_id)
    await office.executor.execute("spare", {}, "", authorization="Bearer li")
    assert [(r.skill, r.called, r.outcome, r.job_id) for r in reversed(audit(tmp_path))] == [
        ("note", "flow", pb.OUTCOME_DONE, ""),
        ("spare", "flow", pb.OUTCOME_DONE, ""),
        ("pay", "", pb.OUTCOME_FAILED, ""),
        ("spare", "pay", pb.OUTCOME_DONE, ""),
        ("migrate", "", pb.OUTCOME_DONE, job.id),
        ("spare", "", pb.OUTCOME_DONE, ""),
    ]
    assert len(audit(tmp_path, skill="flow")) == 2


@pytest.mark.parametrize("shop", ["S-1", "S-2"])
async def test_a_sensitive_value_is_neither_kept_nor_found(bureau, tmp_path, shop):
    steps = "[{skill: note, arguments: {memo: to}}, "
    office = bureau(relay=f"steps: {steps}{{skill: wire, arguments: {{shop: shop, account: to}}}}]")
    await office.call("wire", shop=shop, account="6222-0042")
    await office.call("relay", shop=shop, to="6222-0042")
    assert len(audit(tmp_path, entity=shop)) == 2
    assert "6222" not in str(audit(tmp_path))
    assert audit(tmp_path, entity="6222-0042") == []


async def test_nor_is_a_sensitive_result_that_another_field_repeats(bureau, tmp_path):
    await bureau().call("reset")
    (record,) = audit(tmp_path)
    assert from_struct(record.result) == {"word": "[redacted]", "note": "[redacted]"}


async def test_a_write_that_cannot_be_entered_does_not_run(bureau, tmp_path):
    office = bureau()
    with contextlib.closing(sqlite3.connect(tmp_path / "journal.db")) as db:
        db.execute("DROP TABLE audit_terms")
    answer = await office.executor.execute("note", {}, "", authorization="Bearer li")
    assert (answer.outcome, office.ledger) == (pb.OUTCOME_FAILED, [])


async def test_a_backup_carries_it_to_a_journal_with_another_key(bureau, tmp_path):
    office = bureau()
    await office.call("note", shop="S-1")
    await office.call("pay", amount=800)
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    for _ in range(2):
        (backup := tmp_path / "backup.db").touch()
        JournalPlace(tmp_path / "journal.db").copy_to(backup)
        JournalPlace(elsewhere / "journal.db").take_from(backup)
    assert audit(elsewhere, entity="一号店") == audit(tmp_path) != []
    with contextlib.closing(sqlite3.connect(elsewhere / "journal.db")) as db:
        assert not db.execute("SELECT * FROM deferred").fetchall()


def test_any_search_paged_gives_what_a_plain_filter_does(tmp_path):
    chance, entries, now = random.Random(19), [], 1000
    with JournalPlace(tmp_path / "journal.db").opened() as journal:
        log = Audit(journal, "bench", lambda: now)
        for now in range(1000, 1300):  # noqa: B007
            log.stamp(record := AuditRecord(caller=chance.choice("abc"), skill=chance.choice("xy")))
            entries.append((record, chance.sample("pqrs", 2)))
        log.add(*entries)
        assert not Audit(journal, "another").search(SearchAuditRequest()).records
        for _ in range(40):
            entity, caller, skill = (chance.choice(["", *each]) for each in ("pq", "ab", "x"))
            start, end = sorted(chance.sample(range(990, 1310), 2))
            request = SearchAuditRequest(
                entity=entity,
                caller=caller,
                skill=skill,
                start_time=Timestamp(seconds=start),
                end_time=Timestamp(seconds=end),
                page_size=chance.randint(5, 40),
            )
            found = []
            while (page := log.search(request)).next_page_token:
                found, request.page_token = [*found, *page.records], page.next_page_token
            assert [*found, *page.records] == [
                record
                for record, things in reversed(entries)
                if entity in ("", *things)
                and caller in ("", record.caller)
                and skill in ("", record.skill)
                and start <= record.time.seconds < end
            ]
