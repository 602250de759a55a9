"""A site's files: who can read them, what damage does, and what `restore` brings back."""

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from skillyard import InvalidRequestError
from skillyard_protos.v1.access_pb2 import CreateTokenRequest, RevokeTokenRequest
from skillyard_protos.v1.registry_pb2 import Release
from skillyard_server.api.access import AccessService
from skillyard_server.app.startup import store_first_release
from skillyard_server.labels import Label, write_labels
from skillyard_server.registry.backup import backup_of, restore
from skillyard_server.registry.edits import with_status
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_server.registry.tokens import Tokens
from skillyard_server.routing.access import Requester
from skillyard_server.settings import Settings
from skillyard_server.storage.database import Database, StorageError
from skillyard_server.storage.site import Site, is_stored, registry_path
from skillyard_server.traces.store import TraceStore
from skillyard_skills.pack import load_pack
from tests.kiln import KILN
from tests.processes import skillyard

RELEASED = Path(__file__).with_name("format1") / "backup.db"


def opened(folder, **settings):
    return contextlib.closing(Site(Settings(data_dir=folder, **settings), "kiln"))


def admitted(folder):
    with opened(folder) as site:
        return sorted(
            principal.name for principal in Tokens(Registry(site.registry_db)).principals().values()
        )


def as_released(folder):
    (path := registry_path(folder, "kiln")).parent.mkdir(parents=True)
    return Path(shutil.copyfile(RELEASED, path))


@pytest.fixture
async def registry(tmp_path):
    """backup.db is from before wang's token was revoked."""
    path = as_released(tmp_path / "data")
    with opened(tmp_path / "data") as site:
        access = AccessService(site, None, None)
        for name in ("li", "wang"):
            await access.create_token(CreateTokenRequest(name=name), Requester())
        (tmp_path / "backup.db").write_bytes(backup_of(site.registry_db))
        await access.revoke_token(RevokeTokenRequest(name="wang"), Requester())
    return path


def zero_a_page(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


HARMS = {
    "empty": lambda path: os.truncate(path, 0),
    "one byte": lambda path: os.truncate(path, 1),
    "whole pages": lambda path: os.truncate(path, 8192),
    "last byte": lambda path: os.truncate(path, path.stat().st_size - 1),
    "a page": zero_a_page,
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("harm", HARMS)
def test_damage_is_refused_until_a_restore_that_revives_no_token(registry, tmp_path, harm):
    HARMS[harm](registry)
    assert is_stored(Settings(data_dir=tmp_path / "data"), "kiln")
    for _ in range(2):
        with pytest.raises(StorageError, match="skillyard restore BACKUP"):
            opened(tmp_path / "data")
    restore(tmp_path / "backup.db", registry, Settings(data_dir=tmp_path / "data"), "li")
    assert admitted(tmp_path / "data") == ["li"]


def test_no_series_of_restores_revives_a_token(registry, tmp_path):
    restore(tmp_path / "backup.db", registry, Settings(data_dir=tmp_path / "data"), "li")
    assert admitted(tmp_path / "data") == ["li"]
    restore(RELEASED, registry, Settings(data_dir=tmp_path / "data"), "li")
    restore(
        tmp_path / "backup.db",
        registry,
        Settings(data_dir=tmp_path / "data"),
        "li",
        keep_tokens=True,
    )
    assert admitted(tmp_path / "data") == ["li"]


@pytest.mark.parametrize("harm", ["empty", "last byte", "a page"])
def test_a_damaged_backup_changes_nothing(registry, tmp_path, harm):
    HARMS[harm](tmp_path / "backup.db")
    before = registry.read_bytes()
    with pytest.raises(InvalidRequestError, match=r"nothing was restored: .*backup\.db is"):
        restore(tmp_path / "backup.db", registry, Settings(data_dir=tmp_path / "data"), "li")
    assert registry.read_bytes() == before


@pytest.mark.full
def test_the_commands_where_nothing_is_known_of_revocations(registry, tmp_path):
    def run(*arguments, status=0):
        done = skillyard(*arguments, "--data-dir", tmp_path / "data")
        assert done.returncode == status, done.stderr
        return done.stderr

    registry.unlink()
    (registry.parent / "tokens.json").rename(registry.parent / "traces.db")  # As 0.1.0 left it.
    assert "registry.db is missing" in run("up", "--port=0", "--skills", KILN, status=1)
    assert "skillyard restore" in run("token", "list", status=1)
    assert "the tokens of li, wang" in run("restore", tmp_path / "backup.db")
    assert admitted(tmp_path / "data") == []
    run("restore", tmp_path / "backup.db", "--keep-tokens")
    assert admitted(tmp_path / "data") == ["li", "wang"]


def test_a_restore_switches_no_skill_on(tmp_path):
    folder = load_pack(KILN)
    with opened(tmp_path / "data") as site:
        store_first_release(Registry(site.registry_db), folder, "li")
        (tmp_path / "backup.db").write_bytes(backup_of(site.registry_db))
        off = {"cards/open_door.yaml": with_status(folder, "open_door", disabled=True)}
        off["cards/set_target.yaml"] = folder.files["cards/set_target.yaml"] + "roles: [chief]\n"
        with Registry(site.registry_db).changing("li") as change:
            change.add_release(Release(action="disable"), Snapshot(folder.files | off, {}), folder)
    done = skillyard("restore", tmp_path / "backup.db", "--data-dir", tmp_path / "data")
    assert "These stay disabled or restricted: open_door, set_target." in done.stdout, done.stderr
    with opened(tmp_path / "data") as site:
        assert (
            Registry(site.registry_db).snapshot(Registry(site.registry_db).state().stable).files
            == folder.files | off
        )


def test_a_first_start_that_is_cut_off_leaves_nothing_that_is_refused(tmp_path, monkeypatch):
    upgrade = Database._upgrade

    def copy_what_a_kill_would_leave(*arguments):
        upgrade(*arguments)
        shutil.copytree(tmp_path / "new", tmp_path / "killed")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "_upgrade", copy_what_a_kill_would_leave)
        with opened(tmp_path / "new"):
            pass
    assert any((tmp_path / "killed" / "sites" / "kiln").iterdir())
    assert admitted(tmp_path / "killed") == []


def open_to_others(folder):
    paths = (folder, *folder.rglob("*"))
    return {str(path.relative_to(folder)) for path in paths if path.stat().st_mode & 0o077}


def loosen(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_a_new_data_folder_and_a_released_one_are_their_owners_alone(tmp_path):
    with opened(tmp_path / "new") as site:
        assert TraceStore(site.traces_db)
        assert open_to_others(tmp_path / "new") == set()
    as_released(old := tmp_path / "old")
    (old / "calibrations").mkdir()
    for name in ("journal.db", "calibrations/kiln.json", "sites/kiln/traces.db"):
        (old / name).touch()
    loosen(old)
    with opened(old):
        assert open_to_others(old) <= {"calibrations/kiln.json", "sites/kiln/traces.db"}  # Within.


@pytest.mark.full
def test_what_a_server_and_its_commands_write_is_their_owners_alone(kiln, tmp_path):
    kiln.cli("backup", tmp_path / "backup.db")
    kiln.cli("export", tmp_path / "copy")
    write_labels(tmp_path / "feedback.jsonl", [Label("讲个笑话", None)])
    assert [each.stat().st_mode & 0o077 for each in tmp_path.iterdir()] == [0] * 3
    written = ("up.log", "journal.db", "journal.key", "sites", "packs", "packs/kiln")
    assert [(kiln.folder / name).stat().st_mode & 0o077 for name in written] == [0] * 6


@pytest.mark.parametrize("use", ["other files", "sticky"])
def test_a_folder_that_is_not_only_ours_keeps_its_mode(tmp_path, use):
    as_released(tmp_path)
    if use == "other files":
        (tmp_path / "notes.txt").touch()
    loosen(tmp_path)
    if use == "sticky":
        tmp_path.chmod(0o1777)
    with opened(tmp_path):
        theirs = {"notes.txt"} if use == "other files" else set()
        assert open_to_others(tmp_path) == {".", *theirs}
