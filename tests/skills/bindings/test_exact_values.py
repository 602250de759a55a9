"""Nested values, long whole numbers and 32-bit floats, through a contract and each binding."""

import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_protos.values import from_struct, to_struct, with_integers
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PackError, load_pack, revised
from skillyard_skills.pack.patterns import matches, pattern_fault
from skillyard_skills.pack.validation import check
from tests.skills import pack_files
from tests.skills.depot import web_server

LONG = 1902345678901234567
PROTO = """
syntax = "proto3";
package till.v1;
import "skillyard_protos/v1/options.proto";

service Till {
  rpc Python(Bill) returns (Bill);
  rpc Http(Bill) returns (Bill);
  rpc Grpc(Bill) returns (Bill);
  rpc Twice(Bill) returns (Bill);
}
message Bill {
  // The bill's number,
  // as it is printed.
  optional int64 id = 1 [(skillyard.v1.field).required = true];
  optional uint64 serial = 2;
  optional string tag = 3 [(skillyard.v1.field).pattern = "^[0-9]+$"];
  optional float total = 4;
  Line line = 5;
}
message Line {
  optional int64 item_id = 1;  // What was sold.
  optional float net_weight = 2 [(skillyard.v1.field) = {minimum: 0, unit: "kg"}];
  optional string card = 3 [(skillyard.v1.field).sensitive = true];
}
"""
HANDLERS = """
def echo(call, **bill):
    assert type(bill["id"]) is int
    return bill
"""
TWICE = """
steps:
  - {skill: python, arguments: {id: id}}
  - {skill: python, id: next, arguments: {id: python.id + 1}}
result: {id: next.id}
"""


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    class Echo(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.unary_unary_rpc_method_handler(lambda request, _: request)

    def echo(request):
        bill = json.loads(request.body)
        return 200, bill | {"id": int(request.path.removeprefix("/"))}

    with web_server(echo) as origin, ThreadPoolExecutor(1) as threads:
        server = grpc.server(threads, [Echo()])
        bindings = {
            "python": {"python": "handlers:echo"},
            "http": {"http": {"method": "POST", "url": origin + "/{id}"}},
            "grpc": {"grpc": {"target": f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"}},
        }
        files = {
            f"cards/{skill}.yaml": pack_files.card(skill, "effect: read") for skill in bindings
        }
        files["cards/twice.yaml"] = pack_files.card("twice", TWICE)
        files["pack.yaml"] = json.dumps({"name": "till", "bindings": bindings})
        files |= {"till.proto": PROTO, "handlers.py": HANDLERS}
        server.start()
        yield load_pack(pack_files.write(tmp_path_factory.mktemp("till"), files))
        server.stop(0).wait()


@pytest.fixture
async def executor(pack, tmp_path):
    yield (executor := Executor(pack, tmp_path))
    await executor.close()


async def echoed(executor, skill, **bill):
    """As it travels: in a Struct both ways."""
    answer = await executor.execute(skill, from_struct(to_struct({"id": 1} | bill)), "")
    if answer.outcome != pb.OUTCOME_DONE:
        return answer.failure
    return with_integers(executor.pack.entries[skill].skill.outputs, from_struct(answer.result))


@pytest.mark.parametrize("skill", ["python", "http", "grpc"])
@pytest.mark.parametrize(
    "bill",
    [
        {"id": LONG, "serial": 2**64 - 1, "tag": "00420", "line": {"item_id": -LONG}},
        {"id": 2**53, "tag": str(LONG), "total": 12345678},
        {"id": 2**53 - 1, "total": 19.99, "line": {"net_weight": 1234.5677}},
    ],
)
async def test_a_value_comes_back_as_it_was_sent(executor, skill, bill):
    assert await echoed(executor, skill, **bill) == bill


@pytest.mark.parametrize("total", [16777217, 123456790, 1234567.89])
async def test_what_32_bits_cannot_hold_arrives_whole_or_is_not_sent(executor, total):
    bill = {"id": 1, "total": total, "line": {"net_weight": total}}
    assert (
        await echoed(executor, "python", **bill) == await echoed(executor, "http", **bill) == bill
    )
    assert f"would round {float(total)} to" in await echoed(executor, "grpc", total=total)
    assert "would round" in await echoed(executor, "grpc", line={"netWeight": total})


async def test_a_step_passes_on_a_long_number_as_a_number(executor):
    assert await echoed(executor, "twice", id=LONG) == {"id": LONG + 1}


async def test_a_confirmation_is_for_one_long_number_and_not_its_neighbour(executor):
    token = (await executor.prepare("python", {"id": str(LONG)}, "")).confirmation_token
    with pytest.raises(RefusedError):
        await executor.execute("python", {"id": str(LONG + 1)}, "", token)
    assert (await executor.execute("python", {"id": LONG}, "", token)).outcome == pb.OUTCOME_DONE


@pytest.mark.parametrize(
    ("bill", "field"),
    [
        ({"id": float(LONG)}, "id"),
        ({"id": "12"}, "id"),
        ({"id": 2**63}, "id"),
        ({"tag": "12a"}, "tag"),
        ({"line": {"net_weight": -1}}, "line.net_weight"),
        ({"line": {"netWeight": "-1"}}, "line.net_weight"),
        ({"line": {"colour": "red"}}, "line.colour"),
        ({"line": 3}, "line"),
    ],
)
async def test_a_refusal_names_the_path(executor, bill, field):
    with pytest.raises(RefusedError) as refused:
        await echoed(executor, "python", **bill)
    assert [problem.field for problem in refused.value.refusal.problems] == [field]


def test_comments_describe_fields_and_a_nested_secret_marks_its_argument(pack):
    id, *_, line = pack.entries["python"].skill.inputs
    assert id.rules.description == "The bill's number, as it is printed."
    assert line.fields[0].rules.description == "What was sold."
    assert pack.sensitive["python"] == {"line"}


def test_a_pattern_never_backtracks():
    assert not matches(r"^(\w+\s?)+$", "a" * 10_000 + "!")


def test_a_pattern_and_a_text_cannot_multiply_into_a_long_wait():
    assert "more than 5000 parts" in pattern_fault("([ab]?){1000}{50}c")
    costly = Parameter(type="VALUE_TYPE_STRING", repeated=True, rules={"pattern": "(a?b?){2000}c"})
    (problem,) = check(costly, ["ab" * 1000] * 100)
    assert "characters at most" in problem.hint


def with_examples(pack, examples):
    card = pack_files.card("python", f"effect: read\nexamples: {examples}")
    return revised(pack, {**pack.files, "cards/python.yaml": card}).entries["python"]


def test_an_examples_arguments_take_the_contracts_types(pack):
    stated = f"{{id: {LONG}, tag: 007, line: {{net_weight: 2.5}}}}"
    entry = with_examples(
        pack, f"[a, {{text: b, arguments: {stated}}}, {{text: c, arguments: {{}}}}]"
    )
    assert entry.skill.card.examples == ["a", "b", "c"]
    assert entry.example_arguments == {
        "b": {"id": LONG, "tag": "007", "line": {"net_weight": 2.5}},
        "c": {},
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("{id: many}", "id: expected a whole number"), ("{idd: 1}", "idd: expected no such field")],
)
def test_an_example_that_breaks_the_contract_is_named(pack, arguments, cause):
    with pytest.raises(PackError, match=f"python.yaml: examples: 结账: {cause}"):
        with_examples(pack, f"[{{text: 结账, arguments: {arguments}}}]")
