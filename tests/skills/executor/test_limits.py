"""A card cannot stall the executor, and half a character is a fault like any other."""

import tempfile
from pathlib import Path

import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.template_limits import limit_violations
from tests.capped import capped
from tests.skills import line as pumps
from tests.skills.depot import web_server

_LOOPS = "{% for a in items %}" * 15 + "{% endfor %}" * 15
_DEEP = "{% for a in [] %}" * 30 + "{% endfor %}" * 30
_ENDLESS = "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"
_CHAIN = "suggests: [%s]"
_RULE = '{when: "%s", skill: count, arguments: {pump: pump}}'
_SET = '{skill: set, arguments: {pump: pump, speed: "%s"}}'
RUNAWAYS = {
    "replies.zh.done: it takes more than 200,000 steps": [
        {"look": "replies: {zh: {done: \"{{ 'a' * 9999999999 }}\"}}"},
        {"look": 'replies: {zh: {done: "{{ pump | center(9999999999) }}"}}'},
        {"look": f'replies: {{zh: {{done: "{_LOOPS}"}}}}'},
    ],
    "replies.zh.empty: it calls itself": [{"look": f'replies: {{zh: {{empty: "{_ENDLESS}"}}}}'}],
    "Range too big": [{"look": 'replies: {zh: {done: "{{ range(10**9) | list }}"}}'}],
    "more than 1024 bits": [
        {"look": 'replies: {zh: {done: "{{ 9**(9**9) }}"}}'},
        {"outer": f"steps: [{_SET % '9 ** (9 ** 99)'}]"},
    ],
    "replies.l4.done: it takes more than": [
        {"look": "replies:\n" + "".join(f"  l{n}: {{done: {'x' * 9000}}}\n" for n in range(9))}
    ],
    "no other template": [{"look": "replies: {zh: {done: \"{% include 'a' %}\"}}"}],
    "nested too deeply": [{"look": f'replies: {{zh: {{done: "{_DEEP}"}}}}'}],
    "has no value: it takes more than": [
        {"look": _CHAIN % (_RULE % "pump * 9999999999")},
        {"look": _CHAIN % ", ".join([_RULE % "(pump * 9999) | length < 0"] * 99)},
        {"outer": f"steps: [{_SET % '([goal] * 9999999999) | length'}]"},
    ],
}


def _limit_violations(packs):
    found = []
    for cards in packs:
        with tempfile.TemporaryDirectory() as folder:
            pack = load_pack(pumps.write(Path(folder), **cards))
        found.append(
            [[e.file, each] for e in pack.entries.values() for each in limit_violations(pack, e)]
        )
    return found


@pytest.mark.full
def test_what_would_run_away_loads_and_is_found_by_a_trial():
    cases = [(cause, cards) for cause, packs in RUNAWAYS.items() for cards in packs]
    found = capped(_limit_violations, [cards for _, cards in cases])
    for (cause, cards), ((file, fault),) in zip(cases, found, strict=True):
        assert cause in fault and file == f"cards/{min(cards)}.yaml"


@pytest.mark.parametrize(
    ("value", "cause"),
    [("pump * (set.speed - 1) * 99999", "steps"), ("'%c' % (55286 + set.speed)", "valid Unicode")],
)
async def test_a_flow_that_is_stopped_after_a_write_says_so(line, value, cause):
    look = f'{{skill: look, arguments: {{pump: "{value}"}}}}'
    plant = line(outer=f"steps: [{_SET % 'goal'}, {look}]")
    answer = await plant.call("outer")
    assert (answer.outcome, plant.runs) == (pb.OUTCOME_PARTIAL, ["set"])
    assert cause in answer.failure


async def test_a_direct_call_has_the_limit_on_its_callers_name(line):
    plant = line()
    with pytest.raises(RefusedError, match="caller has 257 characters"):
        await plant.executor.execute("set", {"pump": "P-1", "speed": 5}, "x" * 257)
    assert plant.runs == []


async def test_a_write_stands_when_its_suggestion_runs_away(line):
    plant = line(set=_CHAIN % (_RULE % "pump * (speed - 1) * 99999"))
    answer = await plant.call("set", speed=50)
    assert (answer.outcome, answer.suggestions) == (pb.OUTCOME_DONE, [])


async def test_half_a_character_in_an_answer_breaks_the_contract(depot):
    body = {"serial_number": 7, "lines": [{"item": "bolt \ud83d"}]}
    with web_server(lambda _: (200, body)) as origin:
        store = depot({"http": {"method": "post", "url": origin}})
        answers = [await store.call(skill) for skill in ("find", "ship")]
    assert [answer.outcome for answer in answers] == [pb.OUTCOME_FAILED, pb.OUTCOME_UNKNOWN]
    assert all("lines: expected valid Unicode" in answer.failure for answer in answers)
