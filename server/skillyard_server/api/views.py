"""ViewService. It makes the request that it is given as its requester, and so shows no more."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from google.protobuf.message import Message

from skillyard.errors import InvalidRequestError
from skillyard.text.language import languages
from skillyard_protos.v1 import view_pb2 as pb
from skillyard_protos.v1.approval_pb2 import APPROVAL_STATE_APPROVED, Approval
from skillyard_protos.v1.executor_pb2 import Step
from skillyard_server.results.calls import told
from skillyard_server.results.views import view_of
from skillyard_skills.pack import Pack


async def view_calls(
    request: pb.ViewCallsRequest, call: Callable[[Message], Awaitable[Any]], pack: Pack
) -> pb.ViewCallsResponse:
    language = request.language or "zh"
    if language not in languages():
        raise InvalidRequestError(f"language is one of: {', '.join(languages())}")
    if not (asked := request.WhichOneof("asked")):
        raise InvalidRequestError("ask for approvals, an approval, jobs, a job or the audit")
    answer = await call(getattr(request, asked))
    views = await asyncio.to_thread(lambda: [*_views(asked, answer, pack, language)])
    return pb.ViewCallsResponse(calls=views, next_page_token=getattr(answer, "next_page_token", ""))


def _views(asked: str, answer: Any, pack: Pack, language: str) -> Iterator[pb.CallView]:
    def with_reply(view: pb.CallView, call: Step) -> pb.CallView:
        response = told(call, {skill.id: skill for skill in pack.skills}, language)
        view.MergeFrom(pb.CallView(reply=response.reply, parts=response.parts))
        return view

    def approval_view(approval: Approval) -> pb.CallView:
        view = view_of(approval.call, pack, language, approval.skill, approval.hidden)
        view.approval.CopyFrom(approval)
        view.approval.ClearField("skill")
        return view

    if asked == "approvals":
        yield from map(approval_view, answer.approvals)
    elif asked == "approval":
        view = approval_view(approval := answer.approval)
        has_result = approval.own and approval.state == APPROVAL_STATE_APPROVED
        yield with_reply(view, approval.call) if has_result else view
    elif asked == "audit":
        for record in answer.records:
            view = view_of(Step(skill=record.skill, arguments=record.arguments), pack, language)
            view.record.CopyFrom(record)
            yield view
    else:
        for job in answer.jobs if asked == "jobs" else [answer.job]:
            (view := view_of(job.call, pack, language)).job.CopyFrom(job)
            yield view if asked == "jobs" else with_reply(view, job.call)
