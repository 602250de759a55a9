import json

import pytest

from skillyard_skills.pack import PLANT, PackError, document, folder, load_pack, replies
from skillyard_skills.pack.cache import caching_in
from skillyard_skills.pack.memo import Memo
from tests.skills import pack_files

CARD, MANIFEST, PROTO = "cards/set_target.yaml", "pack.yaml", "oven.proto"
FILES = pack_files.oven()


class Store:
    def __init__(self):
        self.entries = {}

    def get(self, sources):
        return json.loads(self.entries.get(repr(sources), "null"))

    def put(self, sources, value):
        self.entries[repr(sources)] = json.dumps(value)


@pytest.fixture
def store():
    with caching_in(store := Store()):
        yield store


def forget(monkeypatch):
    """As a new process would. Returns the texts that are parsed from then on."""
    parsed = []
    for memo in (document.parsed_yaml, replies.template_names):
        monkeypatch.setattr(memo, "_results", type(memo._results)())
        monkeypatch.setattr(memo, "_work", lambda t, work=memo._work: parsed.append(t) or work(t))
    return parsed


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def maximum_of(pack):
    return pack.skills[0].inputs[1].rules.maximum


def test_the_next_load_parses_only_the_manifest_and_gives_the_same_pack(store, monkeypatch):
    first = load_pack(PLANT)
    parsed = forget(monkeypatch)
    monkeypatch.setattr(folder, "compile_protos", pytest.fail)
    second = load_pack(PLANT)
    assert parsed == [first.files[MANIFEST]]
    assert (second.skills, second.files) == (first.skills, first.files)
    for skill, entry in first.entries.items():
        assert vars(second.entries[skill]) | {"method": entry.method} == vars(entry)


def test_the_manifest_is_not_kept(store, tmp_path):
    load_pack(pack_files.write(tmp_path, FILES))
    assert len(store.entries) == 1
    assert "handlers:set_target" not in str(store.entries)


def test_edits_are_seen(store, tmp_path):
    load_pack(pack_files.write(tmp_path, FILES))
    edit(tmp_path / CARD, "id: set_target", "id: set_target\ngroup: heat")
    assert load_pack(tmp_path).skills[0].group == "heat"
    edit(tmp_path / PROTO, "maximum: 250", "maximum: 240")
    assert maximum_of(load_pack(tmp_path)) == 240


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (CARD, "  - set oven", "\t- set oven"),
        (CARD, "{{ target }}", "{{ goal }}"),
        (PROTO, "double target = 2;", "double target = 2"),
        (MANIFEST, "set_target: {", "set_goal: {"),
    ],
)
def test_a_fault_is_reported_as_without_a_cache(tmp_path, monkeypatch, name, old, new):
    with caching_in(store := Store()):
        load_pack(pack_files.write(tmp_path, FILES))
        edit(tmp_path / name, old, new)
        forget(monkeypatch)
        with pytest.raises(PackError) as cached:
            load_pack(tmp_path)
    with pytest.raises(PackError) as plain:
        load_pack(tmp_path)
    assert str(cached.value) == str(plain.value)
    assert len(store.entries) == 1


def test_contracts_that_import_from_a_subfolder_are_compiled_each_time(store, tmp_path):
    shared = {"shared/unit.proto": 'syntax = "proto3";'}
    protos = {PROTO: FILES[PROTO] + 'import "shared/unit.proto";'}
    load_pack(pack_files.write(tmp_path, FILES | shared | protos))
    edit(tmp_path / "shared/unit.proto", ";", "; oops")
    with pytest.raises(PackError, match=r"unit\.proto"):
        load_pack(tmp_path)


def test_a_new_file_that_hides_a_standard_one_is_seen(store, tmp_path):
    load_pack(pack_files.write(tmp_path, FILES))
    pack_files.write(tmp_path, {"google/protobuf/struct.proto": "oops"})
    with pytest.raises(PackError, match=r"struct\.proto"):
        load_pack(tmp_path)


def test_a_contract_that_is_saved_during_a_load_is_not_kept(store, tmp_path, monkeypatch):
    def compiled(path, compile_protos=folder.compile_protos):
        edit(path / PROTO, "maximum: 250", "maximum: 240")
        return compile_protos(path)

    monkeypatch.setattr(folder, "compile_protos", compiled)
    load_pack(pack_files.write(tmp_path, FILES))
    assert not store.entries


def test_a_memo_forgets_what_was_used_longest_ago():
    memo = Memo(str.upper, 2)
    assert [memo(text) for text in "abac"] == [*"ABAC"]
    assert memo.known("abc") == {"a": "A", "c": "C"}
