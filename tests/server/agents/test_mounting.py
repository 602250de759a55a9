"""Reading a description, and mounting it again when the system has changed."""

import copy
import json
import random

import pytest
import yaml

from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE, EFFECT_READ, EFFECT_WRITE
from skillyard_server.agents.mounting import mount
from skillyard_skills.pack import PackError, load_pack, revised
from tests.server.agents.mes import NUMBER, TEXT, body, described, operation, parameter, record

NODE = {"$ref": "#/components/schemas/Node"}
PLANT = described(
    {
        "/machines": {
            "get": {"tags": ["Machines"], "parameters": [{"$ref": "#/components/parameters/line"}]},
            "post": {"operationId": "add", "tags": ["Machines"], **body(NODE)},
        },
        "/orders/{id}": {
            "parameters": [parameter("id", "path", NUMBER)],
            "delete": {"operationId": "add"},
            "put": {"operationId": "close order", **body({"oneOf": [record(a=TEXT), NODE]})},
        },
    },
    components={
        "parameters": {"line": parameter("line", schema={"type": ["string", "null"]})},
        "schemas": {"Node": {"allOf": [record("name", name=TEXT), record(parent=NODE)]}},
    },
)


def speed(name="speed", path="/machines/{machine}", **schema):
    fields = {name: NUMBER | schema, "note": TEXT}
    return described(operation("patch", path, summary="Set", **body(record(name, **fields))))


async def test_only_a_get_runs_unconfirmed(mes):
    assert (await mes.mount(PLANT)).left_out == []
    skills = {s.id: (s.effect, [p.name for p in s.inputs]) for s in load_pack(mes.path).skills}
    assert skills == {
        "get_machines": (EFFECT_READ, ["line"]),
        "add": (EFFECT_IRREVERSIBLE, ["name", "parent"]),
        "add_2": (EFFECT_IRREVERSIBLE, ["id"]),
        "close_order": (EFFECT_IRREVERSIBLE, ["id", "a", "name", "parent"]),
    }


@pytest.mark.parametrize(
    ("path", "words", "effect"),
    [
        ("/counter/reset/{id}", {"operationId": "resetUsingGET"}, EFFECT_IRREVERSIBLE),
        ("/order/{id}/x", {"summary": "删除工单"}, EFFECT_IRREVERSIBLE),
        ("/order/x", {"summary": "查询删除的工单"}, EFFECT_READ),
        ("/shift/start-time", {"summary": "Returns when it starts"}, EFFECT_READ),
        ("/settings", {}, EFFECT_READ),
    ],
)
async def test_a_get_that_says_it_changes_something_is_confirmed(mes, path, words, effect):
    await mes.mount(described(operation(path=path, **words)))
    assert load_pack(mes.path).skills[0].effect == effect


@pytest.mark.parametrize(
    ("about", "stated", "aliases"),
    [
        ("状态（0待下达 1生产中）", {}, {"0": ["待下达"], "1": ["生产中"]}),
        ("类型：1-保养，2-维修", {}, {"1": ["保养"], "2": ["维修"]}),
        ("* `10` - Open\n* `20` - Shut", {"enum": [10, 20]}, {"10": ["Open"], "20": ["Shut"]}),
        ("保留1天，7天或30天", {}, None),
        ("原因：1缺料，2故障等", {}, None),
    ],
)
async def test_codes_that_are_explained_in_words_become_choices(mes, about, stated, aliases):
    field = parameter("state", schema=NUMBER | stated, description=about)
    await mes.mount(described(operation(parameters=[field])))
    schema = mes.tool()["inputSchema"]["properties"]["state"]
    assert schema.get("x-aliases") == aliases
    assert schema.get("enum") == (aliases and [*map(int, aliases)])


async def test_a_misspelt_key_is_refused(mes):
    await mes.mount(speed())
    mes.edit(role=["chief"], staus="disabled", properties={"machine": {"x-entiy": "machine"}})
    with pytest.raises(PackError, match=r"`roles`.*`status`.*`x-entity`"):
        load_pack(mes.path)


async def test_operations_are_chosen_by_tag_path_or_name(mes):
    for only, names in [
        (["machines"], ["get_machines", "add"]),
        (["/orders/*"], ["add_2", "close_order"]),
        (["close_order", "GET *"], ["get_machines", "close_order"]),
    ]:
        mounted = await mes.mount(PLANT, only=only)
        assert ([tool["name"] for tool in mounted.tools], mounted.left_out) == (names, [])
    with pytest.raises(PackError, match=r"matches 'machine'. The tags are: Machines"):
        await mes.mount(PLANT, only=["machine"])


async def test_what_cannot_be_served_is_named_and_nothing_is_fetched(mes):
    file, remote = TEXT | {"format": "binary"}, {"$ref": f"{mes.url}/other.json#/a"}
    paths = {
        "/file": {"post": body(record("scan", scan=file), "multipart/form-data")},
        "/xml": {"post": body(record(a=TEXT), "application/xml")},
        "/remote": {"post": body(remote)},
        "/item": remote,
        "/lost": {"get": {"parameters": [{"$ref": "#/nothing"}]}},
        "/fine": {"get": {"responses": {"200": remote}}},
    }
    mounted = await mes.mount(described(paths))
    causes = ["scan is a file", "application/xml", "other.json", "other.json", "leads nowhere"]
    for path, cause, line in zip(paths, causes, mounted.left_out, strict=False):
        assert path in line and cause in line
    assert (len(mounted.left_out), len(mounted.tools), mes.requests) == (5, 1, [])


async def test_a_description_is_read_however_it_was_saved(mes):
    expected = (await mes.mount(PLANT)).tools
    for text in (yaml.safe_dump(PLANT, sort_keys=False), json.dumps(PLANT, indent="\t")):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            mes.path.unlink()
            assert (await mes.mount(text.replace("\n", "\r\n").encode(encoding))).tools == expected
    for content, cause in [
        ("openapi: 3.0.0\ntitle: 设备".encode("gbk"), "UTF-8"),
        (b"<html>Swagger UI</html>", "not a description"),
        (b"[" * 100_000, "nested"),
        (b"openapi: 3.0.0\npaths: {}", "no operation"),
    ]:
        with pytest.raises(PackError, match=cause):
            await mes.mount(content)


async def test_yaml_keeps_words_and_times_as_text(mes):
    await mes.mount(b"""
openapi: 3.1.0
x-shared: &shared {in: query, required: true}
paths:
  /a:
    get:
      operationId: it
      parameters:
        - {<<: *shared, name: no, schema: {enum: [on, off, 08:00, 2026-03-18, 010, "7"]}}
        - {<<: *shared, name: n, schema: {type: number, maximum: 1e3}}
""")
    schema = mes.tool()["inputSchema"]
    assert schema["properties"]["no"]["enum"] == ["on", "off", "08:00", "2026-03-18", "010", "7"]
    assert (schema["properties"]["n"]["maximum"], schema["required"]) == (1000, ["no", "n"])


async def test_a_damaged_description_mounts_or_is_refused_with_a_cause(mes):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key]) if isinstance(value[key], dict | list) else ()

    choose, loaded = random.Random(7).choice, 0
    for _ in range(150):
        holder, key = choose([*places(damaged := copy.deepcopy(PLANT))])
        holder[key] = choose([None, 3, "x", True, [], [None], {}, {"$ref": "#"}, {"a": []}])
        mes.path.unlink(missing_ok=True)
        try:
            mounted = await mes.mount(damaged)
        except PackError:
            assert not mes.path.exists()
        else:
            assert len(load_pack(mes.path).skills) == len(mounted.tools)
            loaded += 1
    assert loaded > 130


async def test_mounting_again_keeps_what_the_owner_added(mes, caplog):
    await mes.mount(speed())
    (mes.folder / "machines.csv").write_text("id,name\nM-3,3号机\n")
    document = json.loads(mes.path.read_bytes()) | {"entities": {"machine": "machines.csv"}}
    mes.path.write_text(json.dumps(document))
    added = dict(
        title="调转速",
        effect="write",
        examples=[{"text": "3号机调到800", "arguments": {"speed": 800}}],
        values={"note": "why"},
        replies={"zh": {"done": "好了"}},
    )
    marks = {"machine": {"x-entity": "machine"}, "speed": {"x-unit": "rpm", "maximum": 900}}
    mes.edit(**added, properties=marks | {"why": TEXT})
    before = mes.tool()
    await mount(mes.path, {})
    assert (mes.tool(), caplog.text) == (before, "")
    await mes.mount(speed(path="/v2/machines/{machine}", minimum=1, maximum=3000))
    assert added.items() <= mes.tool().items()
    assert mes.tool()["inputSchema"]["properties"] == before["inputSchema"]["properties"] | {
        "speed": NUMBER | marks["speed"] | {"minimum": 1}
    }
    assert "speed has changed" in caplog.text
    assert load_pack(mes.path).skills[0].effect == EFFECT_WRITE
    await mes.call(machine="M-3", speed=800, why="试机")
    assert mes.requests[0].path == "/v2/machines/M-3"
    assert json.loads(mes.requests[0].body) == {"speed": 800, "note": "试机"}
    mounted = await mes.mount(described(operation(operationId="other")))
    assert "no longer listed" in mounted.left_out[0]
    assert (added | {"status": "disabled"}).items() <= mes.tool().items()
    await mes.mount(speed())
    assert "status" not in mes.tool()


async def test_an_owners_effect_never_passes_to_another_operation_of_that_name(mes):
    await mes.mount(described(operation("post", "/notes")))
    mes.edit(effect="write")
    await mes.mount(described(operation("post", "/scrap")))
    skills = {s.id: (s.effect, s.access.disabled) for s in load_pack(mes.path).skills}
    assert skills == {"it": (EFFECT_WRITE, True), "mes.it": (EFFECT_IRREVERSIBLE, False)}


async def test_an_argument_that_the_owner_narrowed_stays_narrow(mes):
    def lines(*members, about):
        schema = {"enum": members, "description": about}
        return described(operation(parameters=[parameter(n, schema=schema) for n in "ab"]))

    await mes.mount(lines("A", "B", about="old"))
    schema = mes.tool()["inputSchema"] | {"required": ["a"]}
    mes.edit(inputSchema=schema, properties={"a": {"enum": ["A"], "description": "产线"}})
    await mes.mount(lines("A", "B", "C", about="new"))
    assert mes.tool()["inputSchema"]["required"] == ["a"]
    assert mes.tool()["inputSchema"]["properties"] == {
        "a": {"enum": ["A"], "description": "产线"},
        "b": {"enum": ["A", "B", "C"], "description": "new"},
    }


async def test_mounting_again_names_all_that_a_change_breaks(mes, caplog):
    await mes.mount(speed())
    said = [{"text": text, "arguments": {"speed": 1}} for text in ("甲", "乙", "丙")]
    mes.edit(
        examples=said[:2],
        tests={"positive": said[2:]},
        values={"note": "speed | string"},
        properties={"speed": {"x-unit": "rpm"}},
    )
    before, released = mes.path.read_bytes(), load_pack(mes.path)
    with pytest.raises(PackError) as raised:
        await mes.mount(speed("rpm"))
    assert all(part in str(raised.value) for part in ("甲", "乙", "tests: 丙", "values.note"))
    assert mes.path.read_bytes() == before
    assert 'speed is gone, with its {"x-unit": "rpm"}; rpm is new, and required' in caplog.text
    mes.edit(examples=[], tests={}, values={})
    await mes.mount(speed("rpm"))
    with pytest.raises(PackError, match="no place for the argument speed"):
        revised(load_pack(mes.path), released.files)
