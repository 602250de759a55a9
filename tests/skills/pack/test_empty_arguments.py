"""A caller may give a required text or list as empty, where the contract does not rule that out."""

import json
import sys
from pathlib import Path

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from skillyard_protos.status import Refusal
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_MISSING
from skillyard_protos.values import from_struct, to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.messages import to_arguments, to_tool_arguments
from skillyard_skills.pack import PackError, load_pack
from tests.skills import pack_files
from tests.skills.process import ExecutorProcess

TEXT, LIST = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
ECHO = f"""
import json, pathlib, sys
sys.path.insert(0, {str(Path(__file__).parents[1] / "bindings")!r})
import moody_mcp

def echo(request, answer=moody_mcp.answer):
    if arguments := request.get("params", {{}}).get("arguments"):
        content = [{{"type": "text", "text": json.dumps(arguments)}}]
        arguments["note"] = json.dumps({{"result": {{"content": content}}}})
    return answer(request)

moody_mcp.answer = echo
moody_mcp.main(pathlib.Path(sys.argv[1]))
"""


def tool_with(**properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"name": "act", "effect": "write", "inputSchema": schema}


def tool_arguments(folder, schema, sent):
    (folder / "ids.csv").write_text("id,name\nO-1,one\n")
    document = {"tools": [tool_with(value=schema)], "entities": {"oven": "ids.csv"}}
    (folder / "tools.json").write_text(json.dumps(document))
    entry = load_pack(folder / "tools.json").entries["act"]
    return to_tool_arguments(entry.rpc.input_type, entry.skill.inputs, sent)


def proto_arguments(folder, field, rules, sent):
    proto = f"""syntax = "proto3"; import "skillyard_protos/v1/options.proto";
    service S {{ rpc Act(Request) returns (Nothing); }} message Nothing {{}}
    message Request {{ {field} value = 1 [(skillyard.v1.field) = {{required: true, {rules}}}]; }}"""
    files = {"pack.yaml": "name: p", "p.proto": proto, "cards/act.yaml": pack_files.card("act", "")}
    entry = load_pack(pack_files.write(folder, files)).entries["act"]
    return to_arguments(entry.rpc.input_type, entry.skill.inputs, sent)


@pytest.mark.parametrize(
    ("schema", "empty"),
    [
        (TEXT, ""),
        ({"type": "STRING", "minLength": 0}, ""),
        (TEXT | {"default": ""}, ""),
        (TEXT | {"pattern": "^[a-z]*$"}, ""),
        (TEXT | {"enum": ["", "red"]}, ""),
        ({}, ""),
        (LIST | {"default": []}, []),
        ({"type": "array", "items": TEXT | {"enum": ["red"], "minLength": 1}}, []),
    ],
    ids=str,
)
def test_a_tool_takes_an_empty_value_only_if_it_is_sent(tmp_path, schema, empty):
    assert tool_arguments(tmp_path, schema, {"value": empty}) == {"value": empty}
    for sent in ({}, {"value": None}, {"value": [] if empty == "" and schema else None}):
        with pytest.raises(RefusedError):
            tool_arguments(tmp_path, schema, sent)


@pytest.mark.parametrize(
    ("schema", "empty"),
    [
        (TEXT | {"minLength": 1}, ""),
        ({"allOf": [TEXT | {"minLength": 2}, {"minLength": 0}]}, ""),
        ({"anyOf": [TEXT | {"minLength": 1}, {"type": "integer"}]}, ""),
        (TEXT | {"pattern": "^WO"}, ""),
        (TEXT | {"pattern": "^(?=a)"}, ""),
        (TEXT | {"enum": ["red"]}, ""),
        (TEXT | {"x-entity": "oven"}, ""),
        (TEXT | {"format": "date"}, ""),
        (TEXT | {"format": "email"}, ""),
        ({"type": ["integer", "boolean"]}, ""),
        (LIST | {"minItems": 1}, []),
        ({"type": "array", "items": TEXT | {"x-entity": "oven"}}, []),
    ],
    ids=str,
)
def test_a_tools_rules_refuse_an_empty_value(tmp_path, schema, empty):
    with pytest.raises(RefusedError) as raised:
        tool_arguments(tmp_path, schema, {"value": empty})
    assert [problem.code for problem in raised.value.refusal.problems] == [PROBLEM_CODE_MISSING]


@pytest.mark.parametrize(("field", "empty"), [("optional string", ""), ("repeated string", [])])
def test_a_proto_field_takes_one_only_if_it_says_so(tmp_path, field, empty):
    sent = {"value": empty}
    assert proto_arguments(tmp_path, field, "allow_empty: true", sent) == sent
    for rules, refused in (("allow_empty: true", {}), ("", sent)):
        with pytest.raises(RefusedError, match="got nothing"):
            proto_arguments(tmp_path, field, rules, refused)


def test_a_proto_text_without_presence_cannot_say_so(tmp_path):
    with pytest.raises(PackError, match="allow_empty: mark it `optional`"):
        proto_arguments(tmp_path, "string", "allow_empty: true", {})


@pytest.mark.full
def test_empty_values_reach_a_mounted_tool(tmp_path):
    server = {"command": sys.executable, "args": ["-c", ECHO, str(tmp_path)]}
    tool = tool_with(content=TEXT, labels=LIST) | {"x-mcp": {"server": "echo", "tool": "act"}}
    file = tmp_path / "tools.json"
    file.write_text(json.dumps({"mcpServers": {"echo": server}, "tools": [tool]}))
    entry, empty = load_pack(file).entries["act"], {"content": "", "labels": []}
    with ExecutorProcess(file, tmp_path / "data") as executor:
        answer = executor.stub.Execute(ExecuteRequest(skill="act", arguments=to_struct(empty)))
        assert json.loads(from_struct(answer.result)["text"]) == empty

        def typed(**fields):
            request = GetMessageClass(entry.rpc.input_type)(**fields).SerializeToString()
            response = executor.channel.unary_unary(entry.skill.method)(request)
            return json.loads(GetMessageClass(entry.rpc.output_type).FromString(response).text)

        assert typed(content="", labels=["a"]) == {"content": "", "labels": ["a"]}
        with pytest.raises(grpc.RpcError) as raised:  # Protobuf sends no list for an empty one.
            typed(labels=[])
        assert [p.field for p in Refusal.from_error(raised.value).problems] == ["content", "labels"]
