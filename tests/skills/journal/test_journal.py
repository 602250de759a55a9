"""Command ids, withdrawals and request ids. Version 0.1.0 wrote format1/journal.db."""

import asyncio
import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
import sqlalchemy as sql

from loadtest.services import postgresql
from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct, to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Keyring, Principal, hashed
from skillyard_skills.executor.executor import Executor
from skillyard_skills.executor.service import answer_to
from skillyard_skills.journal.opening import open_journal
from skillyard_skills.journal.tables import KEPT_SECONDS
from skillyard_skills.pack import load_pack
from skillyard_skills.storage.databases import Store
from tests.kiln import KILN
from tests.processes import eventually
from tests.skills.line import Line

FORMAT1 = Path(__file__).with_name("format1") / "journal.db"


def call(kind, skill="set", caller="li", command_id="c", **fields):
    arguments = {"pump": fields.pop("pump", "P-1")} | ({"speed": 5} if skill == "set" else {})
    return kind(
        skill=skill, arguments=to_struct(arguments), caller=caller, command_id=command_id, **fields
    )


def send(executor, request, token=""):
    return answer_to(executor, request, token and f"Bearer {token}", 60)


async def refusal(sending):
    with pytest.raises(RefusedError) as raised:
        await sending
    return raised.value.refusal.cause


@pytest.fixture
async def pumps(line):
    """With a second executor on the same journal."""
    first = line()
    first.other = Executor(first.pack, first.folder.parents[1], clock=lambda: first.now)
    yield first
    first.release()
    await first.other.close()


async def test_a_command_runs_once_whatever_confirms_it(pumps):
    prepare = call(pb.PrepareRequest, "report")
    tokens = [(await send(pumps.executor, prepare)).confirmation_token for _ in range(2)]
    yeses = [call(pb.ExecuteRequest, "report", confirmation_token=token) for token in tokens]
    first, second = await send(pumps.executor, yeses[0]), await send(pumps.other, yeses[1])
    assert (first.replayed, second.replayed, second.result) == (False, True, first.result)
    yeses[1].command_id = ""
    assert await refusal(send(pumps.other, yeses[1])) == Cause.CONFIRMATION_INVALID
    assert pumps.runs == ["report"]


@pytest.mark.parametrize("other", [{"pump": "P-2"}, {"caller": "wang"}])
async def test_an_id_serves_one_write(pumps, other):
    await send(pumps.executor, call(pb.ExecuteRequest))
    pumps.now += 10 * KEPT_SECONDS
    await send(pumps.executor, call(pb.ExecuteRequest, command_id="one that tidies up"))
    again = send(pumps.other, call(pb.ExecuteRequest, **other))
    assert (await refusal(again), pumps.runs) == (Cause.CONFIRMATION_INVALID, ["set"] * 2)


async def test_a_read_may_be_answered_again_with_another_value(pumps):
    for pump, replayed in [("P-1", False), ("P-2", False), ("P-1", True)]:
        answer = await send(pumps.executor, call(pb.ExecuteRequest, "look", pump=pump))
        assert (answer.result["pump"], answer.replayed) == (pump, replayed)


async def test_a_repeat_and_a_withdrawal_wait_for_the_call_on_another_executor(pumps):
    pumps.script(set=["hang"])
    first = asyncio.create_task(send(pumps.executor, call(pb.ExecuteRequest)))
    assert await asyncio.to_thread(eventually, lambda: pumps.runs)
    late = asyncio.gather(
        send(pumps.other, call(pb.ExecuteRequest)),
        send(pumps.other, pb.RevokeRequest(caller="li", command_ids=["c", "d"])),
    )
    hasty = await answer_to(pumps.executor, call(pb.ExecuteRequest), "", 0.2)
    assert (hasty.outcome, hasty.running) == (pb.OUTCOME_UNKNOWN, True)
    pumps.release()
    repeat, revoked = await late
    assert (await first).result == repeat.result == revoked.started["c"].response.result
    assert (repeat.outcome, revoked.withdrawn, pumps.runs) == (pb.OUTCOME_DONE, ["d"], ["set"])
    late_arrival = send(pumps.executor, call(pb.ExecuteRequest, command_id="d"))
    assert await refusal(late_arrival) == Cause.CONFIRMATION_INVALID


async def test_a_correction_withdraws_every_token_and_leaves_the_command(pumps):
    prepare = call(pb.PrepareRequest, "report")
    one, two = [(await send(pumps.executor, prepare)).confirmation_token for _ in range(2)]
    revoke = pb.RevokeRequest(confirmation_token=one, caller="li", open_command_ids=["c"])
    assert await send(pumps.executor, revoke) == pb.RevokeResponse()
    yes = call(pb.ExecuteRequest, "report", confirmation_token=two)
    assert await refusal(send(pumps.executor, yes)) == Cause.CONFIRMATION_INVALID
    yes.confirmation_token = (await send(pumps.executor, prepare)).confirmation_token
    assert (await send(pumps.executor, yes)).outcome == pb.OUTCOME_DONE


@pytest.mark.parametrize(
    ("principal", "caller", "may"),
    [
        ("gate", "li", True),
        ("gate", None, True),
        ("gate", "wang", False),
        ("gate", "", False),
        ("ga", "li", False),
        ("ga", None, False),
    ],
)
async def test_only_its_caller_withdraws_a_confirmation(pumps, principal, caller, may):
    executor = pumps.executor
    executor.keyring = Keyring({hashed(name): Principal(name) for name in ("gate", "ga")})
    token = (await send(executor, call(pb.PrepareRequest, "report"), "gate")).confirmation_token
    with contextlib.nullcontext() if may else pytest.raises(RefusedError, match="another caller"):
        await send(executor, pb.RevokeRequest(confirmation_token=token, caller=caller), principal)
    with contextlib.suppress(RefusedError):
        await send(executor, call(pb.ExecuteRequest, "report", confirmation_token=token), "gate")
    assert pumps.runs == ([] if may else ["report"])


async def test_the_first_request_and_answer_are_kept_for_their_caller_for_a_week(pumps):
    def remember(executor, caller="li", **fields):
        return send(executor, pb.RememberRequest(caller=caller, request_id="m\0", **fields))

    first = await remember(pumps.executor, request=b"one")
    assert await remember(pumps.other, request=b"two") == first
    assert (await remember(pumps.other, "wang", request=b"two")).request == b"two"
    for answer in (b"yes", b"no", b""):
        assert (await remember(pumps.other, answer=answer)).answer == b"yes"
    pumps.now += KEPT_SECONDS
    later = await remember(pumps.executor, request=b"three")
    assert (later.request, later.answer, later.seed == first.seed) == (b"three", b"", False)


@pytest.mark.parametrize(
    "request_",
    [pb.RememberRequest(request_id="长" * 257), pb.RevokeRequest(command_ids=["c"] * 1001)],
)
async def test_limits(pumps, request_):
    assert await refusal(send(pumps.executor, request_)) == Cause.INVALID_REQUEST


async def test_a_commands_record_holds_no_sensitive_argument(tmp_path):
    executor = Executor(load_pack(KILN), tmp_path)
    await executor.execute("unlock_panel", {"pin": 4321}, "li", command_id="c")
    told = await send(executor, pb.RevokeRequest(caller="li", command_ids=["c"]))
    await executor.close()
    assert from_struct(told.started["c"].arguments) == {}
    assert (tmp_path / "journal.db").stat().st_mode & 0o077 == 0


def test_a_commit_outlasts_a_power_cut(tmp_path):
    store = open_journal(tmp_path / "journal.db").store
    with contextlib.closing(store), store.writing() as db:
        assert db.exec_driver_sql("PRAGMA synchronous").scalar() == 3  # EXTRA


async def check_format_1_is_whole(pumps):
    def yes(token):
        return pumps.executor.execute("report", {"pump": "P-1"}, "li", token)

    answers = [await yes(token) for token in ("done", "refused", "interrupted", "unused")]
    assert [(answer.outcome, answer.replayed) for answer in answers] == [
        (pb.OUTCOME_DONE, True),
        (pb.OUTCOME_FAILED, True),
        (pb.OUTCOME_UNKNOWN, True),
        (pb.OUTCOME_DONE, False),
    ]
    assert await refusal(yes("withdrawn")) == Cause.CONFIRMATION_INVALID
    for replayed in (False, True):
        assert (await send(pumps.executor, call(pb.ExecuteRequest))).replayed == replayed
    told = await send(pumps.executor, pb.RevokeRequest(caller="li", command_ids=["c", "d"]))
    assert (list(told.started), told.withdrawn) == (["c"], ["d"])
    for answer in (b"first", b"second"):
        kept = await send(pumps.executor, pb.RememberRequest(request_id="m", answer=answer))
        assert kept.answer == b"first"
    assert pumps.runs == ["report", "set"]


async def test_a_journal_of_format_1(line, tmp_path):
    shutil.copy(FORMAT1, tmp_path)
    await check_format_1_is_whole(line())


@pytest.mark.full
async def test_a_journal_of_format_1_in_postgresql(tmp_path):
    with postgresql() as (url, _):
        with contextlib.closing(sqlite3.connect(shutil.copy(FORMAT1, tmp_path / "old.db"))) as old:
            tables = [text for (text,) in old.execute("SELECT sql FROM sqlite_master") if text]
            rows = old.execute("SELECT * FROM confirmations").fetchall()
        with contextlib.closing(Store(tmp_path, url, "journal")) as store:
            store.create()
            with store.writing() as db:
                for text in tables:
                    db.execute(sql.text(text.replace("BLOB", "BYTEA").replace("DOUBLE", "FLOAT8")))
                db.exec_driver_sql("INSERT INTO confirmations VALUES (%s, %s, %s, %s)", rows)
                db.exec_driver_sql("COMMENT ON TABLE confirmations IS '1'")
        pumps = Line(tmp_path)
        await pumps.executor.close()
        pumps.executor = Executor(pumps.pack, tmp_path, clock=lambda: pumps.now, database=url)
        await check_format_1_is_whole(pumps)
        await pumps.executor.close()
