"""A backup holds the record of what ran, and no restore lets a call run again."""

import contextlib
import os

import pytest

from loadtest.services import postgresql
from skillyard_protos.v1.registry_pb2 import BackupRequest
from skillyard_server.api.registry import RegistryService
from skillyard_server.app.startup import store_first_release
from skillyard_server.registry.backup import restore
from skillyard_server.registry.store import Registry
from skillyard_server.routing.access import Requester
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site, registry_path
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.executor import Executor
from skillyard_skills.journal import copies
from skillyard_skills.pack import load_pack
from tests.kiln import KILN

SET = ("set_target", {"oven": "O-1", "target": 77}, "li")
PACK = load_pack(KILN)


class Line:
    def __init__(self, folder, url=None):
        self.settings = Settings(data_dir=folder, database=url, journal_key="k" * 32)
        self.place = self.settings.journal

    @contextlib.asynccontextmanager
    async def executor(self):
        folder, url, key = self.settings.data_dir, self.place.url, self.place.shared_key
        executor = Executor(PACK, folder, database=url, journal_key=key)
        try:
            yield executor
        finally:
            await executor.close()

    async def replayed(self, *ids):
        async with self.executor() as executor:
            return [(await executor.execute(*SET, command_id=id)).replayed for id in ids]

    def back_up(self, file):
        with contextlib.closing(Site(self.settings, "kiln")) as site:
            store_first_release(Registry(site.registry_db), PACK, "li")
            service = RegistryService(site, None, None)
            file.write_bytes(service.backup(BackupRequest(), Requester()).content)

    def restore(self, file):
        restore(file, registry_path(self.settings.data_dir, "kiln"), self.settings, "li")


@pytest.fixture
async def line(tmp_path, monkeypatch):
    """The commands a, b and c ran before backup.db was made, and d after."""
    monkeypatch.setattr(copies, "_PAGE", 2)
    line = Line(tmp_path / "old")
    await line.replayed(*"abc")
    async with line.executor() as executor:
        line.spent, line.open = [(await executor.prepare(*SET)).confirmation_token for _ in "12"]
        await executor.execute(*SET, line.spent)
        await executor.remember("li", "1", b"", b"the first answer")
        line.back_up(tmp_path / "backup.db")
        await executor.execute(*SET, line.open, command_id="d")
    return line


async def check_it_knows_the_backup(new, old):
    assert await new.replayed(*"abc") == [True] * 3
    async with new.executor() as executor:
        assert (await executor.remember("li", "1", b"", b"")).answer == b"the first answer"
        assert (await executor.execute(*SET, old.spent)).replayed
        with pytest.raises(RefusedError, match="lapsed"):
            await executor.execute(*SET, old.open)


@pytest.mark.parametrize("begun", [False, True])
async def test_another_folder_learns_what_ran_and_keeps_its_own(line, tmp_path, begun):
    new = Line(tmp_path / "new")
    if begun:
        await new.replayed("e")
    new.restore(tmp_path / "backup.db")
    await check_it_knows_the_backup(new, line)
    assert await new.replayed("e") == [begun]
    registry = registry_path(tmp_path / "new", "kiln").read_bytes()
    assert (tmp_path / "old" / "journal.key").read_bytes() not in registry


@pytest.mark.parametrize("key_is_lost", [False, True])
async def test_an_older_backup_makes_the_journal_forget_nothing(line, tmp_path, key_is_lost):
    if key_is_lost:
        (tmp_path / "old" / "journal.key").unlink()
    line.restore(tmp_path / "backup.db")
    assert await line.replayed(*"abcd") == [True] * 4


async def test_a_newer_backup_spends_a_token_that_an_older_journal_has_open(line, tmp_path):
    async with line.executor() as executor:
        token = (await executor.prepare(*SET)).confirmation_token
        older = line.place.path.read_bytes()
        await executor.execute(*SET, token)
    line.back_up(tmp_path / "newer.db")
    line.place.path.write_bytes(older)
    line.restore(tmp_path / "newer.db")
    async with line.executor() as executor:
        assert (await executor.execute(*SET, token)).replayed


async def test_a_damaged_journal_is_not_replaced_unasked(line, tmp_path):
    os.truncate(line.place.path, 8192)
    with pytest.raises(StorageError, match="move both away"):
        line.restore(tmp_path / "backup.db")
    for each in (tmp_path / "old").glob("journal.*"):
        each.unlink()
    line.restore(tmp_path / "backup.db")
    await check_it_knows_the_backup(line, line)


@pytest.mark.full
async def test_the_journal_moves_to_postgresql_and_back(line, tmp_path):
    with postgresql() as (url, _):
        shared = Line(tmp_path / "shared", url)
        shared.restore(tmp_path / "backup.db")
        await check_it_knows_the_backup(shared, line)
        await shared.replayed("e")
        shared.back_up(tmp_path / "shared.db")
    (back := Line(tmp_path / "back")).restore(tmp_path / "shared.db")
    await check_it_knows_the_backup(back, line)
    assert await back.replayed("e") == [True]
