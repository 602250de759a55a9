"""Which ways of ending say something about the routing."""

import pytest

from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.feedback.implicit import implicit_feedback
from skillyard_skills.pack import load_pack
from tests.kiln import KILN

FAILED = dict(outcome="OUTCOME_FAILED", fault="FAULT_REPORTED")
CALL = dict(said="停1号烘箱", skill="stop")
ABOUT_A_JOB = dict(tracking=dict(kind="TRACKING_KIND_STATUS"))


def kinds(command, **request):
    trace = Trace(request=request, response=dict(commands=[command]))
    return [row.kind for row in implicit_feedback(trace, load_pack(KILN), None)]


@pytest.mark.parametrize(
    "execution",
    [
        dict(outcome="OUTCOME_NEEDS_APPROVAL"),
        dict(outcome="OUTCOME_RUNNING"),
        *(FAILED | dict(fault=f"FAULT_{how}") for how in ("REFUSED", "EXPIRED", "CANCELLED")),
    ],
)
def test_a_call_that_waits_or_that_a_person_ended_is_no_failure(execution):
    assert kinds(CALL | dict(execution=execution)) == []


def test_only_a_routed_call_fails_for_its_sentence():
    failed = CALL | dict(execution=FAILED)
    assert kinds(failed) == ["failure"]
    assert kinds(failed | ABOUT_A_JOB) == []
    assert kinds(failed, skill="stop", arguments={}) == []


@pytest.mark.parametrize(
    ("asked", "found"), [(CALL, ["cancellation"]), (CALL | ABOUT_A_JOB, []), ({"skill": "a"}, [])]
)
def test_a_no_counts_only_against_a_routed_call(asked, found):
    pending = dict(question="QUESTION_CONFIRMATION", command=asked)
    no = dict(reason="REASON_CANCELLED")
    assert kinds(no, text="不用", conversation=dict(pending=pending)) == found
