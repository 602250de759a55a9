import io

import openpyxl
import pytest

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor import files
from skillyard_skills.executor.spreadsheets import spreadsheet
from skillyard_skills.journal import files as stored

AT_ONCE = {"report": "effect: read\n", "migrate": "effect: write\n"}


def sheet_of(content):
    return openpyxl.load_workbook(io.BytesIO(content)).active


async def made(office, count=3, **options):
    return from_struct((await office.call("report", count=count, **options)).result)["file"]


async def is_gone(office, id, caller="wang"):
    with pytest.raises(RefusedError) as raised:
        await office.download(id, caller)
    return raised.value.refusal.cause == Cause.NOT_FOUND


@pytest.mark.parametrize("size", [0, 1 << 20, (2 << 20) + 1])
async def test_a_file_is_kept_whole_for_its_caller_for_a_week(bureau, tmp_path, size):
    office = bureau(**AT_ONCE)
    file = await made(office, size)
    assert file == {"id": file["id"], "name": "月报.csv", "media_type": "text/csv", "size": size}
    assert await office.download(file["id"]) == b"x" * size
    assert b"x" * 20 not in (tmp_path / "journal.db").read_bytes()
    assert await is_gone(office, file["id"], "li")
    office.now += 7 * 86400
    assert await is_gone(office, file["id"])


async def test_one_past_the_limit_fails_a_read_and_leaves_a_write_done(bureau, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    office = bureau(**AT_ONCE)
    assert (await office.call("report", count=11)).outcome == pb.OUTCOME_FAILED
    write = await office.call("migrate", count=11)
    assert (write.outcome, "file" in write.result) == (pb.OUTCOME_DONE, False)
    assert "not kept" in write.failure


async def test_a_callers_oldest_files_make_room(bureau, monkeypatch):
    monkeypatch.setattr(stored, "MAX_BYTES", 25)
    office, ids = bureau(**AT_ONCE), []
    theirs = await made(office, 10, by="li")
    for office.now in (1e9 + 1, 1e9 + 2, 1e9 + 3):
        ids.append((await made(office, 10))["id"])
    await office.call("sales", language="zh", count=1)  # A table takes no file's room.
    assert await is_gone(office, ids[0])
    assert await office.download(ids[1]) == await office.download(theirs["id"], "li") == b"x" * 10


async def test_a_skill_gets_its_callers_file_and_only_the_one_described(bureau):
    office = bureau(**AT_ONCE)
    file = await made(office, (1 << 20) + 5)
    for given in (file, {"id": file["id"]}, {"name": "a/b.txt", "content": "aGk="}):
        await office.call("send", file=given)
    sent = [(entry["name"], entry["size"]) for entry in office.ledger[1:]]
    assert sent == [("月报.csv", file["size"])] * 2 + [("b.txt", 2)]
    for by, given in (("li", file), ("wang", file | {"name": "harmless.txt"})):
        with pytest.raises(RefusedError):
            await office.call("send", by, file=given)
        sending = office.executor.execute("send", {"file": given}, "", authorization=f"Bearer {by}")
        assert (await sending).outcome == pb.OUTCOME_FAILED
    assert len(office.ledger) == 4


async def test_a_composite_passes_a_file_on(bureau):
    steps = "[{skill: report, arguments: {count: amount}}, "
    steps += "{skill: send, arguments: {file: report.file}}]"
    office = bureau(**AT_ONCE, flow=f"steps: {steps}\n")
    assert (await office.call("flow", amount=7)).outcome == pb.OUTCOME_DONE
    assert office.ledger[-1]["size"] == 7


async def test_a_speakers_long_table_is_cut_and_kept_whole_and_a_programs_is_not(bureau):
    office = bureau()
    answer = await office.call("sales", language="zh", count=1200, act="=1+1")
    (table,) = answer.attachments
    assert (table.row_count, len(answer.result["lines"])) == (1200, 1000)
    rows = [*sheet_of(await office.download(table.file.id)).values]
    assert rows[:2] == [("门店", "memo", "amount (yuan)"), ("一号店", "=1+1", 0.5)]
    assert len(rows) == 1201
    whole = await office.call("sales", count=1200)
    assert (len(whole.result["lines"]), len(whole.attachments)) == (1200, 0)


@pytest.mark.parametrize("text", ["=1+1", "+86 138", "@SUM(A1)", "#N/A", "007", "1e5", " a\nb "])
def test_text_stays_text_in_a_spreadsheet(text):
    for (cell,) in sheet_of(spreadsheet([text], [[text]])).rows:
        assert (cell.value, cell.data_type) == (text, "s")


def test_a_long_number_keeps_its_digits_and_a_control_character_breaks_nothing():
    _, row = sheet_of(spreadsheet("abcd", [[10**17 + 1, "a\0", None, [1]]])).values
    assert row == ("100000000000000001", "a\ufffd", None, "[1]")


@pytest.mark.parametrize(
    ("given", "safe"),
    [("..", "file"), ("C:\\a\\b.txt", "b.txt"), ("a\r\n\u202e.x", "a___.x"), (".bashrc", "bashrc")],
)
def test_a_name_is_one_that_can_be_saved(given, safe):
    assert files.safe_name(given) == safe
    assert files.safe_name("长" * 300 + ".xlsx") == "长" * 75 + ".xlsx"
