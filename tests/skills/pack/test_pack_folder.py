import pytest

from skillyard_protos.values import from_struct
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PackError, load_pack
from tests.skills import pack_files

CARD, MANIFEST, PROTO, CODE = "cards/set_target.yaml", "pack.yaml", "oven.proto", "handlers.py"
FILES = pack_files.oven()
NESTED = "message Ramp { RULE }\nmessage SetTargetRequest { Ramp ramp = 9;"


def edited(folder, name, old, new):
    assert old in FILES[name]
    return pack_files.write(folder, FILES | {name: FILES[name].replace(old, new, 1)})


async def test_a_pack_of_one_skill_runs(tmp_path):
    executor = Executor(load_pack(pack_files.write(tmp_path / "我的 pack", FILES)), tmp_path)
    call = ("set_target", {"oven": "O-1", "target": 120}, "li")
    assert from_struct((await executor.execute(*call)).result) == call[1]
    assert (tmp_path / "packs/oven/O-1").read_text() == "120.0"
    (tmp_path / "packs/oven/door_open").touch()
    assert (await executor.execute(*call)).failure == "door_open"
    await executor.close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cards_saved_on_windows_are_the_same_text(tmp_path, encoding):
    texts = {name: FILES[name] for name in (MANIFEST, CARD)}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in texts.items()}
    assert load_pack(pack_files.write(tmp_path, FILES | saved)).files == texts


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        (MANIFEST, "name: oven", "", "name: Field required"),
        (MANIFEST, "name: oven", "name: ../oven", "name: "),
        (MANIFEST, "name: oven", "name: oven\nformat: 2", "format: "),
        (MANIFEST, "set_target: {", "set_goal: {", "bindings.set_goal: no card"),
        (MANIFEST, "handlers:set_target", "handlers.py", "bindings.set_target.python"),
        (CARD, "effect: write", "effect: writes", "effect: "),
        (CARD, "effect: write", "effect: irreversible\neffect: read", "line 6: effect is given"),
        (CARD, "effect: write", "efect: write", "efect: "),
        (CARD, "effect: write", "timeout: 0", "timeout: "),
        (CARD, "  - set oven", "\t- set oven", "line 8"),
        (CARD, "rpc: SetTarget", "rpc: Target", "rpc: no RPCs"),
        (CARD, "{{ target }}", "{{ goal }}", "replies.zh.done: the response has no field 'goal'"),
        (CARD, "{{ target }}", "{{ target", "replies.zh.done: "),
        (PROTO, "double target = 2;", "double target = 2", ":21:1: Expected"),
        (PROTO, "optional double", "double", "SetTargetRequest.target: mark it `optional`"),
        (PROTO, 'entity: "oven"', 'entity: "kiln"', "oven: pack.yaml has no entity list 'kiln'"),
        (PROTO, "minimum: 20", "minimum: 300", "target: the minimum is above"),
        (PROTO, "minimum: 20", "default_value: {number_value: 999}", "got 999 as the default"),
        (PROTO, '{entity: "oven"}', '{name: "o"}', "SetTargetResponse.oven: only a request"),
        (
            PROTO,
            "message SetTargetRequest {",
            NESTED.replace("RULE", "double rate = 1;"),
            "Ramp.rate: mark it `optional`",
        ),
        (
            PROTO,
            "message SetTargetRequest {",
            NESTED.replace("RULE", "Ramp next = 1 [(skillyard.v1.field).required = true];"),
            "Ramp.next: rules cannot be checked in a map, in a message inside itself",
        ),
    ],
)
def test_a_fault_names_the_file_and_the_field(tmp_path, name, old, new, place):
    with pytest.raises(PackError) as raised:
        load_pack(edited(tmp_path, name, old, new))
    assert place in str(raised.value).partition(name)[2]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({MANIFEST: None}, "pack.yaml: No such file"),
        ({PROTO: None}, "holds no .proto file"),
        ({CARD: None}, "cards: holds no card"),
        ({CARD: ""}, "set_target.yaml: expected lines"),
        ({CARD: FILES[CARD].encode("gbk")}, "set_target.yaml: not UTF-8"),
        ({"cards/twin.yml": FILES[CARD]}, "twin.yml: id: another card"),
        (
            {
                "a.proto": 'syntax = "proto3"; import "google/protobuf/empty.proto";',
                "b.proto": "mesage",
            },
            "b.proto:1:1",
        ),
    ],
)
def test_missing_and_unreadable_files(tmp_path, files, message):
    files = {name: content for name, content in (FILES | files).items() if content is not None}
    with pytest.raises(PackError, match=message):
        load_pack(pack_files.write(tmp_path, files))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (CODE, "def set_target", "def other", "has no attribute 'set_target'"),
        (CODE, "target: float", "goal: float", "'goal'"),
        (CODE, "from skillyard_skills", "from nowhere", "No module named 'nowhere'"),
        (PROTO, "required: true, unit", "unit", "missing a required argument: 'target'"),
    ],
)
def test_a_handler_that_cannot_be_called_is_found_at_the_start(tmp_path, name, old, new, message):
    pack = load_pack(edited(tmp_path, name, old, new))
    with pytest.raises(PackError, match=f"pack.yaml: bindings.set_target: .*{message}"):
        Executor(pack, tmp_path)


def test_files_as_editors_save_them(tmp_path):
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in FILES.items()}
    saved |= {"._oven.proto": b"\0\5", "cards/._set_target.yaml": b"\0\5", "cards/notes.txt": ""}
    plain = load_pack(pack_files.write(tmp_path / "plain", FILES))
    assert load_pack(pack_files.write(tmp_path / "saved", saved)).skills == plain.skills


def test_scalars_stay_as_written_and_blank_keys_are_left_out(tmp_path):
    manifest = FILES[MANIFEST].replace("O-1: [1号烘箱, oven 1]", "010: [no]\n    1.10:")
    card = FILES[CARD] + "mistakes:\ntests:\n  positive:\n"
    (skill,) = load_pack(
        pack_files.write(tmp_path, FILES | {MANIFEST: manifest, CARD: card})
    ).skills
    choices = [(c.value.string_value, c.aliases) for c in skill.inputs[0].rules.choices]
    assert choices == [("010", ["no"]), ("1.10", [])]
