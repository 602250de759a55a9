"""What the journal's file gives away, and what happens when it is damaged."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidTag

from loadtest.services import postgresql
from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import hashed
from skillyard_skills.executor.executor import Executor
from skillyard_skills.journal import opening
from skillyard_skills.journal.opening import JournalError, open_journal
from skillyard_skills.journal.sealing import Seal
from skillyard_skills.pack import PackError, load_pack
from skillyard_skills.storage.databases import Store
from tests.kiln import KILN, copy_of_kiln, edit

FORMAT1 = Path(__file__).with_name("format1") / "journal.db"
PIN = 86420975
UNLOCK = ("unlock_panel", {"pin": PIN}, "li")


@pytest.fixture(scope="module")
def pack():
    return load_pack(KILN)


@pytest.fixture
async def used(pack, tmp_path):
    """A journal that has seen the pin in every kind of row."""
    executor = Executor(pack, tmp_path)
    token = (await executor.prepare(*UNLOCK, command_id="c")).confirmation_token
    await executor.prepare(*UNLOCK)
    await executor.execute(*UNLOCK, token, command_id="c")
    await executor.remember("li", "1", f"密码{PIN}".encode(), b"")
    await executor.remember("li", "2", b"", f"ticket-{PIN} {token}".encode())
    await executor.close()
    return tmp_path / "journal.db", token


async def test_no_row_holds_a_value_in_clear_and_a_repeat_still_gets_it(pack, used):
    path, token = used
    for secret in (str(PIN), token, "unlock_panel"):
        assert secret.encode() not in path.read_bytes()
    executor = Executor(pack, path.parent)
    for again in (dict(token=token), dict(command_id="c")):
        answer = await executor.execute(*UNLOCK, **again)
        assert (answer.replayed, answer.result["ticket"]) == (True, f"ticket-{PIN}")
    assert (await executor.remember("li", "1", b"", b"")).request == f"密码{PIN}".encode()
    await executor.close()


def test_guessing_an_id_opens_nothing_without_the_key(used):
    with contextlib.closing(sqlite3.connect(used[0])) as db:
        answers = dict(db.execute("SELECT request_hash, answer FROM requests"))
    guess = Seal([b""], hashed(json.dumps(["li", "2"])))
    with pytest.raises(InvalidTag):
        guess.decrypt(answers[guess.row])


async def test_migration_leaves_nothing_of_format_1_in_clear(pack, tmp_path):
    shutil.copyfile(FORMAT1, path := tmp_path / "journal.db")
    path.chmod(0o644)
    call = json.dumps(["li", "unlock_panel", "/kiln.v1.Kiln/UnlockPanel", {"pin": PIN}])
    done = pb.ExecuteResponse(outcome=pb.OUTCOME_DONE, result=to_struct({"ticket": f"t{PIN}"}))
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA secure_delete = OFF; PRAGMA synchronous = OFF")
        rows = [(hashed(str(n)), call, 1.0, done.SerializeToString()) for n in range(400)]
        db.executemany("INSERT INTO confirmations VALUES (?, ?, ?, ?)", rows)
        db.executemany("DELETE FROM confirmations WHERE token_hash = ?", [r[:1] for r in rows[9:]])
        assert db.execute("PRAGMA freelist_count").fetchone()[0]
    executor = Executor(pack, tmp_path)
    answer = await executor.execute(*UNLOCK, "7")
    await executor.close()
    assert (answer.replayed, answer.result["ticket"]) == (True, f"t{PIN}")
    assert str(PIN).encode() not in path.read_bytes()
    assert hashed("7").encode() not in path.read_bytes()
    assert [each.stat().st_mode & 0o077 for each in tmp_path.glob("journal.*")] == [0, 0]


@pytest.mark.parametrize(("old", "importers"), [(True, 1), (False, 0)])
def test_starts_at_once_import_alembic_only_to_migrate(tmp_path, old, importers):
    if old:
        shutil.copy(FORMAT1, tmp_path)
    script = (
        f"import pathlib, sys, {opening.__name__} as opening\n"
        "journal = opening.open_journal(pathlib.Path(sys.argv[1]))\n"
        "print('alembic' in sys.modules, journal.keys[0].decode())"
    )
    command = [sys.executable, "-c", script, tmp_path / "journal.db"]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    imported, keys = zip(*(start.communicate()[0].split() for start in starts), strict=True)
    assert imported.count("True") == importers
    assert keys == ((tmp_path / "journal.key").read_text(),) * 2
    with contextlib.closing(sqlite3.connect(tmp_path / "journal.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (3,)  # So 0.1.0 refuses it.


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, 1),
        lambda path: os.truncate(path, 8192),
        lambda path: os.truncate(path, path.stat().st_size - 1),
        lambda path: path.write_text("not a database, and long enough to be looked at"),
        Path.unlink,
        lambda path: path.with_suffix(".key").unlink(),
        lambda path: path.with_suffix(".key").write_text("another"),
    ],
)
def test_a_journal_that_has_forgotten_is_refused(used, harm):
    path, _ = used
    harm(path)
    for _ in range(2):
        with pytest.raises(JournalError, match="cannot tell which writes have run"):
            open_journal(path)
    for each in path.parent.glob("journal.*"):
        each.unlink()
    open_journal(path).store.close()


async def test_a_damaged_row_is_not_run_again(pack, used):
    with contextlib.closing(sqlite3.connect(used[0])) as db, db:
        db.execute("UPDATE commands SET step = zeroblob(40)")
    executor = Executor(pack, used[0].parent)
    with pytest.raises(RefusedError) as raised:
        await executor.execute(*UNLOCK, command_id="c")
    await executor.close()
    assert raised.value.refusal.cause == Cause.OUTCOME_UNKNOWN


@pytest.mark.parametrize("last", [1, 2])
def test_a_first_start_that_is_cut_off_leaves_nothing_that_is_refused(tmp_path, monkeypatch, last):
    migrate, steps = opening._migrate, []

    def copy_what_a_kill_would_leave(*arguments):
        migrate(*arguments)
        steps.append(shutil.copytree(tmp_path / "new", tmp_path / f"killed{len(steps) + 1}"))

    (tmp_path / "new").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(opening, "_migrate", copy_what_a_kill_would_leave)
        open_journal(tmp_path / "new" / "journal.db").store.close()
    open_journal(steps[last - 1] / "journal.db").store.close()
    assert sorted(each.name for each in steps[last - 1].iterdir()) == ["journal.db", "journal.key"]


@pytest.mark.full
async def test_in_postgresql_a_secret_needs_a_key_that_all_executors_share(pack, tmp_path):
    edit(copy_of_kiln(tmp_path / "plain") / "kiln.proto", ", sensitive: true", "")
    edit(tmp_path / "plain" / "kiln.proto", "sensitive: true", "")
    plain, key = load_pack(tmp_path / "plain"), "k" * 32
    with postgresql() as (url, _):

        def executor(folder, pack=pack, key=key):
            return Executor(pack, tmp_path / folder, database=url, journal_key=key)

        keyless = executor("a", plain, "")
        await keyless.remember("li", "1", b"", b"before the key")
        await keyless.close()
        with pytest.raises(PackError, match="SKILLYARD_JOURNAL_KEY"):
            executor("a", key="")
        with pytest.raises(JournalError, match="32 random"):
            executor("a", key="short")
        first, second = executor("a"), executor("b")
        for other in ("", "x" * 32):
            with pytest.raises(JournalError, match="that the other servers"):
                executor("c", plain, other)
        await first.remember("li", "2", b"", b"secret")
        answers = [(await second.remember("li", id, b"", b"")).answer for id in "12"]
        assert answers == [b"before the key", b"secret"]
        runs = [await each.execute(*UNLOCK, command_id="c") for each in (first, second)]
        assert [(run.replayed, run.result) for run in runs] == [
            (False, runs[0].result),
            (True, runs[0].result),
        ]
        await first.close()
        await second.close()
        with contextlib.closing(Store(tmp_path, url, "journal")) as store, store.reading() as db:
            rows = dict(db.exec_driver_sql("SELECT request_hash, answer FROM requests").all())
    guess = Seal([b""], hashed(json.dumps(["li", "2"])))
    with pytest.raises(InvalidTag):
        guess.decrypt(rows[guess.row])
