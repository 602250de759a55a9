import base64

import httpx2
import pytest
from google.protobuf import text_format

from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.approval_pb2 import ApproveRequest
from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.values import to_struct
from tests.desk import id_in
from tests.processes import eventually

pytestmark = pytest.mark.full


def turns(desk, caller, *sentences):
    response = None
    for text in sentences:
        earlier = response and response.conversation
        response = desk.call(HandleRequest(text=text, caller=caller, conversation=earlier))
    return response


def kept(desk, caller):
    found = desk.call(pb.SearchTracesRequest(caller=caller)).traces
    return [desk.call(pb.GetTraceRequest(id=each.id)) for each in found]


def test_what_comes_of_an_approval_and_a_job_is_in_their_turns_traces(desk):
    def outcomes():
        found = desk.call(pb.SearchTracesRequest(caller="tracer")).traces
        return sorted((each.skill, each.outcome, each.direct) for each in found if each.outcome)

    turns(desk, "tracer", "生成月报")
    asked = turns(desk, "tracer", "退款300")
    asked = turns(desk, "tracer", "退款300", "确认") if "确认吗" in asked.reply else asked
    desk.call(ApproveRequest(id=id_in(asked.reply), caller="li", roles=["supervisor"]))
    assert eventually(lambda: len(outcomes()) >= 4)
    assert outcomes() == [
        ("make_report", "done", True),
        ("make_report", "running", False),
        ("refund", "done", True),
        ("refund", "needs_approval", False),
    ]
    shown = desk.cli("traces", "show", asked.trace_id).stdout
    assert shown.count(f"approval {id_in(asked.reply)}") == 2
    assert len(desk.json("traces", "search", "--caller=tracer", "--outcome=running")["traces"]) == 1
    page = httpx2.get(f"http://{desk.running.metrics}", trust_env=False).text
    for outcome in ("needs_approval", "done"):
        assert f'skill_calls_total{{outcome="{outcome}",skill="refund"}}' in page
    assert "failure" not in [row.kind for row in desk.call(ListFeedbackRequest()).feedback]


def test_a_sensitive_column_is_nowhere_in_a_trace(desk):
    assert "s3cr3t" in turns(desk, "keeper", "查门禁码").reply
    turns(desk, "keeper", "查门禁码", "把这个发给财务部", "确认")
    traces = kept(desk, "keeper")
    assert len(traces) >= 4 and "s3cr3t" not in "".join(map(text_format.MessageToString, traces))


def test_a_files_content_does_not_fill_a_trace(desk):
    content = base64.b64encode(bytes(200_000)).decode()
    arguments = to_struct({"file": {"name": "a.bin", "content": content}, "stamp": content})
    request = HandleRequest(skill="send_file", arguments=arguments, caller="sender")
    if (asked := desk.call(request)).conversation.pending.question:
        desk.call(HandleRequest(text="确认", caller="sender", conversation=asked.conversation))
    assert desk.ledger("sender") == ["sent a.bin 200000"]
    assert 0 < max(trace.ByteSize() for trace in kept(desk, "sender")) < 5000
