import json

import pytest

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_value
from skillyard_skills.pack import PackError, load_pack
from skillyard_skills.pack.validation import check, defaults

SCHEMA = {
    "type": "object",
    "properties": {
        "valve": {"type": "string", "enum": ["V-1"], "x-aliases": {"V-1": ["进水阀"]}},
        "opening": {"type": "number", "maximum": 100, "default": 50, "x-unit": "percent"},
    },
    "required": ["valve"],
}
ABOUT = {"name": "open_valve", "description": "打开阀门"}
TOOL, MCP_TOOL = ABOUT | {"parameters": SCHEMA}, ABOUT | {"inputSchema": SCHEMA}
DEFINITIONS = {
    "Mode": {"type": "string", "enum": ["auto", "manual"]},
    "Tree": {"type": "object", "properties": {"child": {"$ref": "#/$defs/Tree"}}},
}


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "工具.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return load_pack(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        pytest.param([TOOL], id="list"),
        pytest.param([{"type": "function", "function": TOOL}], id="OpenAI"),
        pytest.param({"tools": [MCP_TOOL]}, id="MCP"),
        pytest.param({"jsonrpc": "2.0", "result": {"tools": [MCP_TOOL]}}, id="MCP response"),
        pytest.param(json.dumps([TOOL], ensure_ascii=False).encode("utf-8-sig"), id="BOM"),
        pytest.param(json.dumps([TOOL], ensure_ascii=False).encode("utf-16"), id="UTF-16"),
    ],
)
def test_the_forms(load, content):
    (skill,) = load(content).skills
    valve, opening = skill.inputs
    assert (skill.id, skill.card.description, skill.bound) == ("open_valve", "打开阀门", False)
    assert (valve.rules.required, valve.rules.choices[0].aliases) == (True, ["进水阀"])
    assert (opening.rules.unit, opening.rules.maximum) == ("percent", 100)
    assert defaults(skill.inputs) == {"opening": 50}


@pytest.mark.parametrize(
    ("fields", "effect"),
    [
        ({}, pb.EFFECT_UNSPECIFIED),
        ({"effect": " Write"}, pb.EFFECT_WRITE),
        ({"annotations": {"readOnlyHint": True}}, pb.EFFECT_READ),
        ({"annotations": {"idempotentHint": True, "destructiveHint": False}}, pb.EFFECT_WRITE),
        ({"annotations": {"idempotentHint": True}}, pb.EFFECT_IRREVERSIBLE),
        ({"annotations": {"destructiveHint": False}}, pb.EFFECT_IRREVERSIBLE),
        ({"annotations": {"readOnlyHint": "false"}}, pb.EFFECT_IRREVERSIBLE),
        ({"annotations": {"readOnlyHint": True}, "effect": "irreversible"}, pb.EFFECT_IRREVERSIBLE),
    ],
)
def test_effects(load, fields, effect):
    assert load([TOOL | fields]).skills[0].effect == effect


def test_odd_names_keep_their_spelling(load):
    names = ["查温度", "查湿度", "a.b", "a-b", "aB", "3d", "get", "get_request", "tool_service"]
    schema = {"properties": {name: {"type": "string"} for name in names}}
    pack = load([{"name": name, "parameters": schema} for name in names])
    assert list(pack.entries) == names
    assert [parameter.name for parameter in pack.skills[0].inputs] == names
    assert len({skill.method for skill in pack.skills}) == len(names)


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": ["integer", "null"]}, 3, 3.5),
        ({"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}, 1, 0),
        ({"type": "number", "exclusiveMinimum": 0}, 0.1, 0),
        ({"type": "number", "maximum": 5, "exclusiveMaximum": True}, 4.9, 5),
        ({"type": "integer", "enum": [1, 2]}, 2, 3),
        ({"const": "on"}, "on", "off"),
        ({"type": "array", "items": {"enum": ["a"]}}, ["a"], ["b"]),
        ({"type": "array"}, [1, "a"], 1),
        ({"type": "boolean", "description": None, "enum": None}, False, "no"),
        ({"$ref": "#/$defs/Mode"}, "auto", "fast"),
        ({"allOf": [{"$ref": "#/$defs/Mode"}]}, "auto", "fast"),
        ({"anyOf": [{"$ref": "#/$defs/Mode"}, {"type": "null"}]}, "auto", "fast"),
        ({"$ref": "#/$defs/Tree"}, {"child": {}}, None),
        (True, 0, None),
    ],
)
def test_schemas(load, schema, good, bad):
    parameters = {"properties": {"x": schema}, "required": ["x"], "$defs": DEFINITIONS}
    (parameter,) = load([{"name": "t", "parameters": parameters}]).skills[0].inputs
    assert (len(list(check(parameter, good))), len(list(check(parameter, bad)))) == (0, 1)


def test_a_lists_aliases_may_stand_beside_its_items(load):
    valves = {"type": "array", "items": {"enum": ["V-1"]}, "x-aliases": {"V-1": ["进水阀"]}}
    parameters = {"properties": {"valves": valves}, "required": None}
    (choice,) = load([{"name": "t", "parameters": parameters}]).skills[0].inputs[0].rules.choices
    assert (from_value(choice.value), choice.aliases) == ("V-1", ["进水阀"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[{", "not JSON"),
        (json.dumps([TOOL], ensure_ascii=False).encode("gbk"), "not UTF-8"),
        ([{"name": "t", "parameters": {"properties": {"x": {"enum": ["\ud800"]}}}}], "not UTF-8"),
        ([], "expected a list of tools"),
        (["x"], "tool 1: expected an object"),
        ([{"description": "d"}], "tool 1: name: "),
        ([TOOL, {"name": "t", "roles": "all"}], "t: roles: "),
        ([TOOL | {"effect": "safe"}], "open_valve: effect: "),
        ([ABOUT | {"parameters": {"properties": {"x": {"minimum": "low"}}}}], "x.minimum: "),
    ],
)
def test_a_fault_names_the_file_and_the_field(load, content, message):
    with pytest.raises(PackError, match=f"工具.json: .*{message}"):
        load(content)
