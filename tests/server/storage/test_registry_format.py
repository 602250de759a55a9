"""A registry of format 1 opens and restores. Version 0.1.0 wrote format1/backup.db."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from loadtest.services import postgresql
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.labels import Label
from skillyard_server.registry.backup import backup_of, restore
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site, registry_path

BACKUP = Path(__file__).with_name("format1") / "backup.db"
OLD = [Label("1号烘箱走了几个字", "query_power"), Label("讲个笑话", None)]
NEW = Label("查0071\0", "query_power", {"order": 1834567890123456789, "parcel": "0071\0"})


def check_it_is_whole_and_takes_arguments(settings):
    with contextlib.closing(Site(settings, "kiln")) as site:
        feedback = FeedbackStore(Registry(site.registry_db))
        assert feedback.history(["query_power"]) == OLD
        pending = feedback.row(1)
        assert (pending.kind, pending.caller, pending.now) == ("cancellation", "wang", "")
        assert not pending.HasField("arguments")
        assert Registry(site.registry_db).snapshot(1).files["pack.yaml"].startswith("name: kiln")
        assert feedback.add("li", [NEW]) == 1
        review = pb.ReviewFeedbackRequest(ids=[1], accept=True, skill="open_door")
        feedback.review("li", review, {"oven": "O-1"})
        assert feedback.row(1).arguments["oven"] == "O-1"
        return backup_of(site.registry_db)


def rows_of(path, table):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT * FROM {table}").fetchall()


def test_opening_migrates_it_and_changes_nothing_else(tmp_path):
    (path := registry_path(tmp_path, "kiln")).parent.mkdir(parents=True)
    shutil.copyfile(BACKUP, path)
    Site(Settings(data_dir=tmp_path), "kiln").close()
    assert rows_of(path, "registry_format") == [("4",)]
    assert rows_of(path, "feedback") == [(*row, None, "") for row in rows_of(BACKUP, "feedback")]
    assert rows_of(path, "tokens") == [(*row, None) for row in rows_of(BACKUP, "tokens")]
    for table in ("state", "texts", "releases", "versions", "events"):
        assert rows_of(path, table) == rows_of(BACKUP, table)
    check_it_is_whole_and_takes_arguments(Settings(data_dir=tmp_path))


@pytest.mark.parametrize("shared", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_backup_of_either_format_restores(tmp_path, shared):
    with postgresql() if shared else contextlib.nullcontext((None, None)) as (url, _):
        settings, path = Settings(data_dir=tmp_path, database=url), registry_path(tmp_path, "kiln")
        restore(BACKUP, path, settings, "li")
        (tmp_path / "new.db").write_bytes(check_it_is_whole_and_takes_arguments(settings))
        restore(tmp_path / "new.db", path, settings, "li")
        with contextlib.closing(Site(settings, "kiln")) as site:
            assert (
                FeedbackStore(Registry(site.registry_db)).history(["query_power"])[-1].arguments
                == NEW.arguments
            )
