"""An argument is held to the attributes on the caller's token."""

import json
import random

import pytest

from skillyard_protos.status import Cause
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_NOT_ALLOWED
from skillyard_protos.values import from_value
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Identity
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.restrictions import restricted
from tests.skills import branches

EAST, BOTH = {"区域": "华东"}, {"区域": "EAST | 华南"}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return load_pack(branches.write(tmp_path_factory.mktemp("branches")))


@pytest.fixture
async def executor(pack, tmp_path):
    yield (executor := Executor(pack, tmp_path))
    await executor.close()


async def seen(executor, skill, arguments, scope, roles=(), **options):
    token = branches.sign_in(executor, roles=roles, scope=scope)
    answer = await executor.execute(skill, arguments, "", authorization=token, **options)
    return json.loads(answer.result["seen"])


@pytest.mark.parametrize(
    ("skill", "sent", "scope", "given"),
    [
        ("sales", {}, EAST, {"region": "EAST"}),
        ("sales", {"region": ""}, EAST, {"region": "EAST"}),
        ("sales", {"region": "SOUTH"}, BOTH, {"region": "SOUTH"}),
        ("sales", {"customer": "C-1"}, EAST, {"region": "EAST", "customer": "C-1"}),
        ("debt", {"customer": "C-4"}, BOTH, {"customer": "C-4"}),
        ("stock", {"regions": []}, BOTH, {"regions": ["EAST", "SOUTH"]}),
        ("close", {}, EAST, {"regions": ["EAST"]}),
        ("hours", {}, {"工号": "007", "厂": "老厂"}, {"number": 7, "branch": "B-1"}),
        ("hours", {}, {"工号": "1|2", "厂": "B-1"}, {"number": 1, "branch": "B-1"}),
        ("hours", {"number": 2.0}, {"工号": "1|2", "厂": "二厂"}, {"number": 2, "branch": "B-2"}),
    ],
)
async def test_a_call_gets_the_callers_own_values(executor, skill, sent, scope, given):
    assert await seen(executor, skill, sent, scope) == given


@pytest.mark.parametrize(
    ("skill", "sent", "scope", "field", "options"),
    [
        ("sales", {"region": "SOUTH"}, EAST, "region", ["EAST"]),
        ("sales", {"region": 2}, EAST, "region", ["EAST"]),
        ("sales", {}, BOTH, "region", ["EAST", "SOUTH"]),
        ("sales", {}, {"区域": "西北"}, "region", []),
        ("sales", {"region": "EAST"}, {"区域": " | "}, "region", []),
        ("sales", {"region": "EAST"}, {"部门": "华东"}, "region", []),
        ("sales", {"customer": "C-2"}, EAST, "customer", ["C-1"]),
        ("debt", {}, EAST, "customer", ["C-1"]),
        ("debt", {"customer": "C-5"}, EAST, "customer", ["C-1"]),
        ("debt", {"customer": "C-2"}, {"区域": "C-2"}, "customer", []),
        ("stock", {"regions": ["EAST", "NORTH"]}, BOTH, "regions", ["EAST", "SOUTH"]),
        ("close", {"regions": []}, EAST, "regions", ["EAST"]),
        ("close", {}, BOTH, "regions", ["EAST", "SOUTH"]),
        ("hours", {}, {"工号": "2|3", "厂": "一厂"}, "number", [2, 3]),
        ("hours", {"branch": "B-2"}, {"工号": "2", "厂": "新厂"}, "branch", []),
        ("hours", {"branch": "B-3"}, {"工号": "2", "厂": "B-1"}, "branch", ["B-1"]),
    ],
)
async def test_any_other_is_refused(executor, skill, sent, scope, field, options):
    with pytest.raises(RefusedError) as raised:
        await seen(executor, skill, sent, scope)
    (problem,) = raised.value.refusal.problems
    assert raised.value.refusal.cause == Cause.NOT_ALLOWED
    assert (problem.code, problem.field) == (PROBLEM_CODE_NOT_ALLOWED, field)
    assert [from_value(option.value) for option in problem.options] == options


async def test_only_a_role_that_the_token_has_is_exempt(executor):
    assert await seen(executor, "sales", {}, {}, ["director"]) == {}
    token = branches.sign_in(executor, scope=EAST)
    with pytest.raises(RefusedError, match="own 区域: EAST"):
        await executor.execute(
            "sales", {"region": "SOUTH"}, "boss", roles=["director"], authorization=token
        )


async def test_the_owner_is_told_how_to_get_an_attribute(executor):
    with pytest.raises(RefusedError, match=r"the owner has no 区域.*--scope 区域=VALUE.*director"):
        await executor.execute("sales", {"region": "EAST"}, "li")
    assert (await executor.execute("sales", {}, "li", roles=["director"])).result["seen"] == "{}"


def test_whatever_is_sent_nothing_foreign_passes_and_a_second_pass_changes_nothing(pack):
    rng, passed = random.Random(19), 0
    atoms = [None, "", "EAST", "SOUTH", "华东", "C-1", "C-2", "C-5", 0, 1, True, {}, {"a": 1}]
    for _ in range(3000):
        skill = pack.entries[rng.choice(["sales", "debt", "stock", "close"])].skill
        values = [rng.choice(atoms), rng.choices(atoms, k=rng.randrange(3))]
        sent = {p.name: rng.choice(values) for p in skill.inputs if rng.random() < 0.7}
        try:
            held = restricted(pack, skill, sent, caller := Identity("li", (), EAST))
        except RefusedError:
            continue
        passed += 1
        assert restricted(pack, skill, held, caller) == held
        items = [i for v in held.values() for i in (v if isinstance(v, list) else [v])]
        assert {*items} - {None, ""} in ({"EAST"}, {"C-1"}, {"EAST", "C-1"}), (sent, held)
    assert passed > 300
