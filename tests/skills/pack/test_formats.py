import pytest

from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_WRONG_TYPE, VALUE_TYPE_STRING, Parameter
from skillyard_skills.pack.validation import check

NOON = "2026-03-18T12:00:00+08:00"


def problems(format, value, repeated=False):
    field = Parameter(name="when", type=VALUE_TYPE_STRING, rules={"format": format})
    field.repeated = repeated
    return list(check(field, value))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("date", "2028-02-29"),
        ("date-time", NOON),
        ("date-time", "2026-03-18T04:00:00.5Z"),
        ("interval", f"{NOON}/2026-03-18T05:00:00Z"),
        ("colour", "anything"),
    ],
)
def test_a_well_formed_value_passes(format, text):
    assert problems(format, text) == []


@pytest.mark.parametrize(
    ("format", "text", "hint"),
    [
        ("date", "2026-02-29", "no such time"),
        *(("date", text, "YYYY-MM-DD") for text in ("明天", "20260318", "２０２６-03-18", NOON)),
        ("date", "2026-03-18\n", "YYYY-MM-DD"),
        ("date-time", "2026-03-18T12:00:00", "offset"),
        ("date-time", "2026-03-18T25:00:00Z", "no such time"),
        ("interval", NOON, "start/end"),
        ("interval", f"{NOON}/P1D", "start/end"),
        ("interval", f"{NOON}/2026-03-18T04:00:00Z", "ends after it starts"),
    ],
)
def test_any_other_gets_a_structured_error(format, text, hint):
    (problem,) = problems(format, text)
    assert (problem.code, problem.field) == (PROBLEM_CODE_WRONG_TYPE, "when")
    assert problem.actual.string_value == text
    assert "YYYY-MM-DD" in problem.expected
    assert hint in problem.hint
    assert [each.hint for each in problems(format, [text], repeated=True)] == [problem.hint]
