"""A changed contract is told of in full: each card, example, test and stored release."""

import contextlib
import json

import pytest

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_server.app.breakage import broken_releases, warning_of_broken_releases
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack import PackError, load_pack
from tests.kiln import copy_of_kiln, edit, kiln_up
from tests.processes import skillyard

LOST = "can no longer be rolled back to"
STATED = """examples:
  - {text: 把1号烘箱调到120度, arguments: {oven: O-1, target: 120}}
  - {text: 2号烘箱目标温度改成80, arguments: {oven: O-2, target: 80}}
  - {text: 1号烘箱温度改一下, arguments: {oven: O-1}}
tests:
  positive: [{text: 2号烘箱给我改到九十度, arguments: {target: 90}}]
"""


def rename_the_reading(pack):
    edit(pack / "kiln.proto", "double value = 1;", "double level = 1;")


def mend_the_cards(pack):
    edit(pack / "cards/query_target.yaml", "{{ value }}", "{{ level }}")
    edit(pack / "cards/air.yaml", "{value: open_door.value}", "{level: open_door.level}")


def faults_of(pack):
    with pytest.raises(PackError) as raised:
        load_pack(pack)
    return [fault.removeprefix(f"{pack}/cards/") for fault in raised.value.faults]


def store(settings, *packs, percent=0):
    with contextlib.closing(Site(settings, packs[0].name)) as site:
        for pack in packs:
            with Registry(site.registry_db).changing("a test") as change:
                about = pb.Release(action="publish")
                change.add_release(about, Snapshot(pack.files, {}), pack, percent)


def test_every_card_example_and_test_that_breaks_is_named(tmp_path):
    pack = copy_of_kiln(tmp_path / "pack")
    card = pack / "cards/set_target.yaml"
    card.write_text(card.read_text("utf-8").partition("examples:")[0] + STATED, "utf-8")
    load_pack(pack)
    rename_the_reading(pack)
    edit(pack / "kiln.proto", "double target = 2", "double goal = 2")
    assert [fault.split(": ")[:3] for fault in faults_of(pack)] == [
        ["query_target.yaml", "replies.zh.done", "the response has no field 'value'"],
        ["set_target.yaml", "examples", "把1号烘箱调到120度"],
        ["set_target.yaml", "examples", "2号烘箱目标温度改成80"],
        ["set_target.yaml", "tests", "2号烘箱给我改到九十度"],
        ["air.yaml", "result.value", "no such field; the fields are"],
    ]


def test_a_lost_rpc_breaks_its_card_and_those_that_name_it(tmp_path):
    pack = copy_of_kiln(tmp_path / "pack")
    edit(pack / "kiln.proto", "rpc OpenDoor", "rpc OpenLid")
    assert faults_of(pack) == [
        "open_door.yaml: rpc: no RPCs in the .proto files match 'OpenDoor'",
        "air.yaml: it names open_door, whose card does not load",
    ]


def test_releases_with_the_same_faults_share_a_line(tmp_path):
    settings, pack = Settings(data_dir=tmp_path / "data"), copy_of_kiln(tmp_path / "pack")
    old = load_pack(pack)
    assert broken_releases(settings, old) == [] and not settings.data_dir.exists()
    store(settings, old)
    store(settings, old, percent=10)  # The next release withdraws it.
    store(settings, old)
    assert broken_releases(settings, old) == []
    rename_the_reading(pack)
    mend_the_cards(pack)
    store(settings, new := load_pack(pack))
    (line,) = broken_releases(settings, new)
    assert line.startswith(f"Releases 1, 3 {LOST}: cards/query_target.yaml") and "air.yaml" in line


def test_a_tools_file_that_has_lost_a_table_breaks_a_release(tmp_path):
    settings, file = Settings(data_dir=tmp_path / "data"), tmp_path / "tools.json"
    (tmp_path / "ovens.csv").write_text("id,name\nO-1,1号烘箱\n", "utf-8")

    def with_table(name):
        oven = {"oven": {"type": "string", "x-entity": name}}
        tool = {"name": "look", "description": "查看", "parameters": {"properties": oven}}
        file.write_text(json.dumps({"tools": [tool], "entities": {name: "ovens.csv"}}))
        return load_pack(file)

    store(settings, with_table("oven"))
    (line,) = broken_releases(settings, with_table("kiln"))
    assert line.startswith(f"Release 1 {LOST}") and "has no table 'oven'" in line


@pytest.mark.full
def test_a_start_and_a_reload_warn_before_a_rollback_fails(tmp_path):
    pack = tmp_path / "pack"
    with kiln_up(tmp_path) as kiln:
        rename_the_reading(pack)
        refused = skillyard("up", "--port=0", "--data-dir", tmp_path, "--skills", pack)
        template, result, release = refused.stderr.splitlines()
        assert "query_target.yaml" in template and "air.yaml" in result and LOST in release
        mend_the_cards(pack)
        assert f"Release 1 {LOST}" in kiln.cli("publish", "--reload", "--dry-run")
        assert not kiln.releases().releases[0].faults

    with kiln_up(tmp_path) as kiln:
        assert f"Release 1 {LOST}: cards/query_target.yaml" in kiln.running.log.read_text()
        assert [len(release.faults) for release in kiln.releases().releases] == [0, 2]
        assert f"Release 1 {LOST}" in kiln.cli("releases")
        assert "cards/query_target.yaml" in kiln.cli("rollback", status=1)


async def test_only_a_start_on_other_code_checks_the_releases(tmp_path, caplog):
    settings, pack = Settings(data_dir=tmp_path / "data"), copy_of_kiln(tmp_path / "pack")
    store(settings, old := load_pack(pack))
    rename_the_reading(pack)
    mend_the_cards(pack)

    async def warnings_of_a_start(folder):
        caplog.clear()
        with contextlib.closing(Site(settings, "kiln")) as site:
            async with warning_of_broken_releases(site, folder):
                return len(caplog.records)

    folders = old, load_pack(pack), load_pack(pack), old, load_pack(pack)
    assert [await warnings_of_a_start(folder) for folder in folders] == [0, 1, 0, 0, 1]
