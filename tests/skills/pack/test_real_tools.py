"""Tool definitions as providers and schema generators write them."""

import json
import sys
from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct, from_value
from skillyard_server.agents.definitions import input_schema
from skillyard_server.agents.mounting import mount
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PackError, load_pack, read_files, revised
from skillyard_skills.pack.bindings import McpServer
from skillyard_skills.pack.validation import defaults, problems_with

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOL = {"name": "weather", "parameters": CITY}
SHOUTED = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}, "required": ["city"]}
# Speaks MCP by hand, since the official SDK would mend what it lists.
RAW_SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    given = asked.get("params") or {}
    answer = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "raw", "version": "1"}},
        "tools/list": {"tools": json.loads(sys.argv[1])},
        "tools/call": {"content": [], "structuredContent": given.get("arguments")},
    }.get(asked["method"])
    body = {"result": answer} if answer else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **body}), flush=True)
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "tools.json").write_text(json.dumps(content))
        return load_pack(tmp_path / "tools.json")

    return load


@pytest.fixture
def inputs(load):
    return lambda schema: load([{"name": "t", "parameters": schema}]).skills[0].inputs


def faults(parameters, **values):
    return [problem.field for problem in problems_with(parameters, values)]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param([{"type": "function", "strict": True, **TOOL}], id="OpenAI responses"),
        pytest.param({"model": "m", "functions": [TOOL]}, id="OpenAI functions"),
        pytest.param([{"type": "namespace", "name": "sky", "tools": [TOOL]}], id="namespace"),
        pytest.param([{"type": "custom", "name": "weather", "input_schema": CITY}], id="Anthropic"),
        pytest.param([{"functionDeclarations": [TOOL | {"parameters": SHOUTED}]}], id="Gemini"),
        pytest.param(
            {"function_declarations": [{"name": "weather", "parameters_json_schema": CITY}]},
            id="Gemini's Python",
        ),
        pytest.param(
            {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": CITY}}}]},
            id="Bedrock",
        ),
        pytest.param([TOOL | {"parameters": CITY | {"type": "dict"}}], id="Python's types"),
        pytest.param([TOOL | {"parameters": {"allOf": [CITY, {}]}}], id="root allOf"),
        pytest.param(
            [TOOL | {"parameters": {"$ref": "#/definitions/A", "definitions": {"A": CITY}}}],
            id="root reference",
        ),
    ],
)
def test_one_tool_in_every_spelling(load, content):
    pack = load(content)
    assert [(s.id, input_schema(s)) for s in pack.skills] == [("weather", CITY)]
    assert not pack.warnings


def test_what_cannot_be_served_is_named_and_the_rest_load(load):
    bounds = {"properties": {"n": {"minimum": 2, "maximum": 1}}}
    pack = load(
        [
            {"type": "web_search"},
            {"type": "bash_20250124", "name": "bash"},
            {"googleSearch": {}},
            TOOL,
            TOOL | {"description": "again"},
            {"name": "count", "parameters": bounds},
            {"name": "prose", "parameters": "none"},
            7,
        ]
    )
    assert list(pack.entries) == ["weather"]
    named = ["tool 1", "bash", "tool 3", "weather", "count", "prose", "tool 8"]
    assert [warning.split(": ")[:2] for warning in pack.warnings] == [
        ["Left out", n] for n in named
    ]
    assert read_files(pack.path) == pack.files


def test_an_edit_that_breaks_a_tool_is_refused(load):
    pack = load([TOOL, TOOL | {"name": "other"}])
    broken = json.dumps(TOOL | {"parameters": []})
    with pytest.raises(PackError, match=r"weather\.json: parameters"):
        revised(pack, {**pack.files, "tools/weather.json": broken})


def test_namespaces_tell_tools_of_one_name_apart(load):
    spaces = [
        {"type": "namespace", "name": name, "tools": [{"type": "function", "function": TOOL}]}
        for name in ("sea", "land")
    ]
    assert list(load(spaces).entries) == ["sea.weather", "land.weather"]


@pytest.mark.parametrize("tool", [{"name": "sql"}, {"custom": {"name": "sql"}}])
def test_a_custom_tool_takes_one_text(load, tool):
    (skill,) = load([{"type": "custom", **tool}]).skills
    assert (skill.id, faults(skill.inputs), faults(skill.inputs, input="x")) == (
        "sql",
        ["input"],
        [],
    )


@pytest.mark.parametrize(
    ("schema", "default", "warning"),
    [
        ({"enum": ["a"], "default": "any"}, None, 'the default "any" is not used'),
        ({"type": "integer", "default": "none"}, None, 'the default "none" is not used'),
        ({"type": "boolean", "default": "False"}, False, 'the default "False" is read as false'),
        ({"type": "number", "default": "2.5"}, 2.5, 'the default "2.5" is read as 2.5'),
        ({"type": "array", "default": "a"}, None, 'the default "a" is not used'),
        ({"type": "integer", "enum": ["low"]}, None, "the enum is not checked"),
        ({"type": "string", "pattern": "^(?!x)"}, None, "the pattern is not checked: look-around"),
    ],
)
def test_a_keyword_that_does_not_fit_is_warned_of(load, schema, default, warning):
    pack = load([{"name": "t", "parameters": {"properties": {"x": schema}}}])
    assert defaults(pack.skills[0].inputs).get("x") == default
    assert [each[: len(warning) + 6] for each in pack.warnings] == [f"t: x: {warning}"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": ["string", "null"], "enum": ["a", None]},
        {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null", "title": "None"}]},
        {"anyOf": [{"anyOf": [{"not": {}}, {"const": "a"}]}, {"type": "null"}]},
        {"type": "STRING", "enum": ["a"], "nullable": True},
    ],
)
def test_required_and_nullable_is_optional(inputs, schema):
    parameters = inputs({"properties": {"x": schema}, "required": ["x"]})
    assert [faults(parameters, x=x) for x in (None, "a", "b")] == [[], [], ["x"]]
    assert defaults(parameters) == {}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "array", "prefixItems": [{"type": "number"}], "items": False}, [1], 1),
        ({"type": "array", "items": [{"type": "number"}, {"type": "string"}]}, [1, "a"], 1),
        ({"type": "array", "items": {"type": "string"}, "enum": ["a"]}, ["a"], ["b"]),
        ({"type": "INTEGER", "format": "enum", "enum": ["1", "2"]}, 2, 3),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, "b", "c"),
        ({"type": ["integer", "number"]}, 1.5, "a"),
        ({"type": "object", "properties": {"a": {}}, "required": "a"}, {}, 1),
        ({"type": "string", "required": True}, "a", None),
        ({"$ref": "#/properties/other"}, 1, "a"),
        ({"$ref": "#/properties/x/$defs/a~1%20b/0", "$defs": {"a/ b": [{"enum": [1]}]}}, 1, 2),
        ({"$ref": "other.json#/properties/other", "type": "string"}, "a", 1),
        ({"$ref": "#/properties/x/enum/first", "enum": [1]}, 1, 2),
        ({"$ref": "#/properties/x/enum/0/deeper", "enum": [1]}, 1, 2),
        ({"allOf": [{"minimum": 5}, {"type": "integer", "minimum": 1}]}, 5, 4),
    ],
)
def test_more_schemas(inputs, schema, good, bad):
    parameters = inputs({"properties": {"x": schema, "other": {"type": "integer"}}})
    assert (faults(parameters, x=good), faults(parameters, x=bad)) == ([], ["x"])


def test_a_root_union_takes_the_fields_of_any_member(inputs):
    members = [
        {"properties": {"by": {"const": name}, name: {"type": "string"}}, "required": [name]}
        for name in ("id", "name")
    ]
    by, *others = inputs({"anyOf": members})
    assert [from_value(choice.value) for choice in by.rules.choices] == ["id", "name"]
    assert [(p.name, p.rules.required) for p in others] == [("id", False), ("name", False)]


def test_what_pydantic_writes(inputs):
    class Grade(Enum):
        A = "a"

    class Line(BaseModel):
        part_no: str = Field(pattern=r"^P\d+$", description="料号")
        kilos: float = Field(gt=0, title="净重")
        inside: "list[Line]" = []

    class Order(BaseModel):
        lines: list[Line]
        grade: Grade | None
        mode: Literal["air", "sea"] = "sea"

    parameters = lines, grade, _ = inputs(Order.model_json_schema())
    labels = [dict(field.rules.label) for field in lines.fields[:2]]
    assert labels == [{"en": "Part No", "zh": "料号"}, {"zh": "净重"}]
    assert (lines.fields[2].fields, grade.rules.required, grade.rules.label) == ([], False, {})
    assert faults(parameters, lines=[{"part_no": "P1", "kilos": 1}], grade="a") == []
    assert faults(parameters, lines=[{"part_no": "P１", "kilos": 0}, {"kilos": 1}, 3]) == [
        "lines[0].part_no",
        "lines[0].kilos",
        "lines[1].part_no",
        "lines",
    ]


def test_references_that_multiply_are_cut_short(inputs):
    levels = {
        str(n): {"properties": {f"p{i}": {"$ref": f"#/$defs/{n + 1}"} for i in range(60)}}
        for n in range(8)
    }

    def count(parameters):
        return sum(1 + count(parameter.fields) for parameter in parameters)

    assert 1000 < count(inputs({"$ref": "#/$defs/0", "$defs": levels})) < 1200
    doubled = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)}
    with pytest.raises(PackError, match="more than 2000 schemas"):
        inputs({"$ref": "#/$defs/0", "$defs": doubled})


def test_a_union_too_long_to_read_is_left_to_the_tool(inputs):
    devices = {"type": "string", "oneOf": [{"const": f"M-{n}"} for n in range(3000)]}
    (device,) = inputs({"properties": {"device": devices}, "required": ["device"]})
    assert device.rules.required and not device.rules.choices


async def test_a_new_listing_never_drops_an_example_that_no_longer_fits(tmp_path):
    listed = [{"name": "weather", "inputSchema": CITY}]
    server = {"command": sys.executable, "args": ["-c", RAW_SERVER, json.dumps(listed)]}
    old = {"name": "weather", "x-mcp": {"server": "raw", "tool": "weather"}}
    old["examples"] = [{"text": "rain in Oslo", "arguments": {"town": "Oslo"}}]
    before = json.dumps({"mcpServers": {"raw": server}, "tools": [old]})
    (path := tmp_path / "raw.json").write_text(before)
    with pytest.raises(PackError, match="weather: examples: rain in Oslo: town"):
        await mount(path, {})
    assert path.read_text() == before


async def test_a_mounted_server_gets_its_nulls_and_every_digit(tmp_path, caplog):
    line = {"properties": {"id": {"type": "number"}, "lot": {"type": ["string", "null"]}}}
    own = {"id": {"type": "integer"}, "rush": {"type": "boolean", "default": "false"}}
    parts = [
        {"properties": own | {"note": {"type": ["string", "null"]}}, "required": ["id", "note"]},
        {"properties": {"lines": {"type": "array", "items": line | {"required": ["lot"]}}}},
    ]
    listed = [
        {"name": "ship", "inputSchema": {"allOf": parts}},
        {"name": "bare", "inputSchema": {}},
    ]
    server = McpServer(command=sys.executable, args=["-c", RAW_SERVER, json.dumps(listed)])
    mounted = await mount(tmp_path / "raw.json", {"raw": server})
    assert ([tool["name"] for tool in mounted.tools], mounted.left_out) == (["ship", "bare"], [])
    assert 'ship: rush: the default "false" is read as false' in caplog.text

    executor, long = Executor(load_pack(tmp_path / "raw.json"), tmp_path), 10**20 + 1
    call = ("ship", {"id": str(long), "lines": [{"id": str(long)}]}, "")
    answer = await executor.execute(*call, (await executor.prepare(*call)).confirmation_token)
    await executor.close()
    assert answer.outcome == pb.OUTCOME_DONE
    assert from_struct(answer.result)["structured"] == {
        "id": str(long),
        "rush": False,
        "note": None,
        "lines": [{"id": str(long), "lot": None}],
    }
