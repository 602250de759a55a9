"""Cards that name other skills are checked when the pack loads."""

import itertools

import pytest

from skillyard_skills.pack import PackError, load_pack
from tests.skills import line


def step(skill, **arguments):
    listed = ", ".join(f'{name}: "{text}"' for name, text in ({"pump": "pump"} | arguments).items())
    return f"{{skill: {skill}, arguments: {{{listed}}}}}"


def steps(*listed):
    return f"steps: [{', '.join(listed)}]"


def nest(*skills):
    return {outer: steps(step(inner)) for outer, inner in itertools.pairwise(skills)}


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ({"outer": steps(step("fly"))}, "steps.0.skill: no card has the id 'fly'"),
        ({"outer": steps(step("loose"))}, "steps.0.skill: loose has no binding"),
        ({"outer": steps(step("set"))}, "steps.0.arguments: no value for speed"),
        ({"outer": steps(step("look", speed="1"))}, "arguments.speed: no such field"),
        ({"outer": steps(step("set", speed="101"))}, "arguments.speed: speed: expected"),
        ({"outer": steps(step("set", speed="pump"))}, "expected integer, got string"),
        ({"outer": steps(step("set", speed="wait"))}, "expected the unit rpm, got minute"),
        ({"outer": steps(step("set", speed="spare"))}, "make spare required"),
        ({"outer": steps(step("set", speed="1 +"))}, "not an expression"),
        ({"outer": steps(step("set", speed="look.speed"), step("look"))}, "'look' is not one of"),
        ({"outer": steps(step("look"), step("set", speed="look.sped"))}, "has no field 'sped'"),
        ({"outer": steps(step("look"), step("look"))}, "steps.1: the name 'look' is taken"),
        ({"outer": steps(step("report")) + "\neffect: read"}, "cannot have `effect`"),
        ({"flow": steps(step("look"))}, "result: no value for number"),
        (nest("outer", "third", "outer"), "a cycle: outer > third > outer"),
        (nest("plan", "outer", "third", "fourth", "look"), "nest more than 3 deep"),
        ({"help": "meta: capabilities", "outer": "steps: [{skill: help}]"}, "help is a meta skill"),
        ({"look": "suggests: [{when: heat > 1, skill: count, arguments: {pump: pump}}]"}, "'heat'"),
        ({"look": "fallback: report"}, "fallback: report has a stronger effect"),
        ({"report": "fallback: count"}, "fallback: count is a read"),
        ({"look": "fallback: recall", "recall": "fallback: look"}, "fallback: a cycle"),
        ({"report": "retries: 1"}, "nothing else is repeated"),
    ],
)
def test_a_fault_names_the_card_and_the_place(tmp_path, cards, message):
    with pytest.raises(PackError) as raised:
        load_pack(line.write(tmp_path, **cards))
    assert message in str(raised.value)
    assert any(f"{skill}.yaml" in str(raised.value) for skill in cards)
