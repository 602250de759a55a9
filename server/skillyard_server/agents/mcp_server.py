"""Skillyard as a few MCP tools, behind which an agent reaches every skill that it may use."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from cachetools import LRUCache
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import CallToolResult, Tool, ToolAnnotations

from skillyard import AnswerLostError, Backend, SkillyardError
from skillyard.pipeline import Pipeline
from skillyard.pipeline.tracing import trace_id, traced
from skillyard.replies.names import in_language
from skillyard.replies.wording import Wording
from skillyard.text.language import language_of
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import executor_pb2, router_pb2
from skillyard_protos.v1.approval_pb2 import GetApprovalRequest, RefuseRequest
from skillyard_protos.v1.job_pb2 import CancelJobRequest, GetJobRequest
from skillyard_protos.v1.reply_pb2 import ReplyPart
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Effect
from skillyard_protos.values import enum_name, from_struct, from_value, to_struct
from skillyard_server.agents.definitions import (
    Json,
    callable_skills,
    input_schema,
    runs_unconfirmed,
)
from skillyard_server.agents.mcp_results import FILE_URI, as_json, result_of
from skillyard_server.results.calls import is_cancelled, told
from skillyard_server.results.files import whole_file

Outcome = Annotated[CallToolResult, Json]

_TIMEOUT = 60.0
_WAITING = 1000
_MAX_DEPTH = 30  # Protobuf reads 100 levels, and an object takes three.
_INSTRUCTIONS = (
    "Call find with the user's own words, then run with one of the skills that it returns. Never "
    "guess an argument: ask the user. Call confirm only after the user has agreed to that call."
)


def mcp_server(backend: Backend, caller: str, roles: Sequence[str]) -> MCPServer:
    tools = _Tools(backend, caller, roles)
    server = _Server(tools)
    server.add_tool(tools.find, annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(tools.run, annotations=ToolAnnotations(destructive_hint=True))
    server.add_tool(
        tools.confirm, annotations=ToolAnnotations(destructive_hint=True, idempotent_hint=True)
    )
    server.add_tool(tools.status, annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(
        tools.cancel, annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True)
    )
    server.resource(FILE_URI, mime_type="application/octet-stream")(tools.file)
    return server


class _Server(MCPServer):
    def __init__(self, tools: "_Tools") -> None:
        super().__init__("skillyard", instructions=_INSTRUCTIONS, log_level="WARNING")
        self._catalog = tools.catalog

    async def list_tools(self) -> list[Tool]:
        """Without status and cancel, if every call ends at once."""
        listed = await super().list_tools()
        with contextlib.suppress(SkillyardError):
            catalog = await self._catalog()
            if not any(s.job or catalog.needs_approval(s) for s in catalog.skills.values()):
                return [tool for tool in listed if tool.name not in ("status", "cancel")]
        return listed


class _Tools:
    """An agent reads each tool's docstring."""

    def __init__(self, backend: Backend, caller: str, roles: Sequence[str]) -> None:
        self._backend, self._caller, self._roles = backend, caller, roles
        self._record = getattr(backend, "record", None)
        self._pipeline = Pipeline(backend, record=self._record)
        self._waiting = LRUCache[str, tuple[executor_pb2.ExecuteRequest, Catalog]](_WAITING)
        # For each skill that `find` has offered: the calls that the gate would then have run.
        self._cleared: dict[str, list[Json]] = {}

    async def catalog(self) -> Catalog:
        return await self._pipeline.catalog(Deadline(_TIMEOUT), self._caller)

    async def find(self, text: str) -> Json:
        """Find the skills for a request, best first, with their input schemas. Runs nothing.

        `decision` is "reject" if none fits, "clarify" if the user should choose, and "confirm" if
        the user should agree first. `arguments` were read from the text for `skill`: this is how
        a name becomes an id. `options` are the things that a name may mean, for the user to choose.
        """
        with _as_tool_errors():
            request = router_pb2.HandleRequest(
                text=text, caller=self._caller, roles=self._roles, route_only=True
            )
            commands = (await self._pipeline.handle(request, _TIMEOUT)).commands
            catalog = await self.catalog()
        known = catalog.skills
        ranked = dict.fromkeys(each.skill for command in commands for each in command.candidates)
        sure = [c for c in commands if c.decision == router_pb2.DECISION_EXECUTE]
        for skill in ranked:
            self._cleared[skill] = [from_struct(c.arguments) for c in sure if c.skill == skill]
        return {
            "commands": [
                {
                    "text": command.said,
                    "decision": enum_name(router_pb2.Decision, command.decision),
                    "reason": enum_name(router_pb2.Reason, command.reason),
                    "skill": command.skill or None,
                    "confidence": round(command.confidence, 2),
                    "arguments": from_struct(command.arguments),
                }
                | _options(command)
                for command in commands
            ],
            "skills": [
                {
                    "skill": skill.id,
                    "description": skill.card.description,
                    "effect": enum_name(Effect, skill.effect),
                    "input_schema": input_schema(skill),
                }
                for skill in callable_skills(known[each] for each in ranked if each in known)
            ],
        } | _notice(catalog, language_of(text))

    async def run(self, skill: str, arguments: Json | None = None) -> Outcome:
        """Call a skill. One that cannot be undone, that writes in several steps, or a write of
        which find was not sure, does not run yet: show the user the `call` that comes back, and
        pass its `confirmation` to confirm if they agree.

        The outcomes "needs_approval" and "running" mean that the call is not done yet.
        To pass on one of a result's `files`, give {"id": its id} as the argument.
        Give a whole number of more than 15 digits as a string, or it may be rounded on its way.
        """
        if _depth(arguments) > _MAX_DEPTH:
            raise ToolError(f"the arguments are nested more than {_MAX_DEPTH} deep; nothing ran")
        with _as_tool_errors():
            catalog = await self.catalog()
            chosen, release = catalog.skill(skill), catalog.about.release
            call: dict[str, Any] = dict(
                skill=skill, caller=self._caller, roles=self._roles, release=release
            )
            call["arguments"] = to_struct(arguments or {})
            cleared = self._cleared.get(skill)
            doubted = cleared is not None and from_struct(call["arguments"]) not in cleared
            if runs_unconfirmed(chosen) and not (doubted and chosen.effect != EFFECT_READ):
                return await self._execute(executor_pb2.ExecuteRequest(**call), catalog)
            issued = await self._backend.prepare(executor_pb2.PrepareRequest(**call), _TIMEOUT)
        token = issued.confirmation_token
        confirmed = executor_pb2.ExecuteRequest(**call, confirmation_token=token)
        self._waiting[token] = confirmed, catalog
        language = language_of(chosen.card.name)
        words = Wording(language, in_language(issued.names, language))
        shown = words.call(chosen, arguments or {})
        if chosen.steps:
            steps = (words.name(catalog.skill(step)) for step in chosen.steps)
            shown = words.say("flow", call=shown, steps=words.say("then").join(steps))
        asked = {"outcome": "needs_confirmation", "call": shown, "confirmation": token}
        approvers = {"then_approved_by": [*issued.approver_roles]} if issued.approver_roles else {}
        return as_json(asked | approvers | _notice(catalog, language))

    async def confirm(self, confirmation: str) -> Outcome:
        """Run the call that the user has agreed to. A second time, it returns the first outcome."""
        if confirmation not in self._waiting:
            raise ToolError("there is no such confirmation; nothing ran now")
        with _as_tool_errors():
            return await self._execute(*self._waiting[confirmation])

    async def status(self, id: str) -> Outcome:
        """Say where a call that needs approval, or that is running, stands; or what came of it."""
        with _as_tool_errors():
            call, progress = await self._standing(id)
            return result_of(await self._told(call), **progress)

    async def cancel(self, id: str) -> Outcome:
        """Withdraw your own call from approval, or stop it while it is running.

        Only the outcome "cancelled" means that it has stopped.
        """
        with _as_tool_errors():
            answer, caller = (await self._standing(id))[0].response, self._caller
            if answer.outcome == executor_pb2.OUTCOME_NEEDS_APPROVAL:
                withdrawal = RefuseRequest(id=answer.approval_id, caller=caller)
                await self._backend.refuse(withdrawal, _TIMEOUT)
            elif answer.outcome == executor_pb2.OUTCOME_RUNNING:
                stopping = CancelJobRequest(id=answer.job_id, caller=caller)
                await self._backend.cancel_job(stopping, _TIMEOUT)
            call, progress = await self._standing(id)
            response = await self._told(call)
        if is_cancelled(call.response):
            return as_json({"outcome": "cancelled", "reply": response.reply})
        return result_of(response, **progress)

    async def file(self, id: str) -> bytes:
        """A file that one of your calls returned."""
        try:
            get = partial(self._backend.get_file, timeout=_TIMEOUT)
            return (await whole_file(get, id, self._caller)).content
        except SkillyardError as error:
            raise ResourceError(str(error)) from error

    async def _execute(self, call: executor_pb2.ExecuteRequest, catalog: Catalog) -> Outcome:
        """`catalog` is that of the release in which the call was chosen."""
        call.language = language_of(catalog.skill(call.skill).card.name)
        call.trace_id, call.shadow = trace_id(""), catalog.about.shadow

        async def answer() -> router_pb2.HandleResponse:
            done = await self._backend.execute(call, _TIMEOUT)
            made = executor_pb2.Step(skill=call.skill, arguments=call.arguments, response=done)
            response = told(made, catalog.skills, call.language)
            response.release = call.release
            if call.shadow:
                notice = Wording(call.language).say("shadow_mode")
                response.reply = f"{notice}\n{response.reply}"
                if response.parts:
                    response.parts.insert(0, ReplyPart(text=notice))
            return response

        asked = router_pb2.HandleRequest(
            text=call.skill,
            skill=call.skill,
            caller=call.caller,
            roles=call.roles,
            trace_id=call.trace_id,
        )
        record = self._record if catalog.about.traced else None
        response = await (traced(asked, call.release, answer(), record) if record else answer())
        return result_of(response)

    async def _standing(self, id: str) -> tuple[executor_pb2.Step, Json]:
        """The agent's own call, and how far it is. Its roles may show it those of others."""
        if id.strip().upper().startswith("A"):
            asked = GetApprovalRequest(id=id.strip(), caller=self._caller)
            approval = (await self._backend.get_approval(asked, _TIMEOUT)).approval
            if not approval.own:
                raise ToolError("that is another caller's approval, and only a person decides it")
            if not (id := approval.call.response.job_id):
                return approval.call, {}
        request = GetJobRequest(id=id.strip(), caller=self._caller)
        job = (await self._backend.get_job(request, _TIMEOUT)).job
        progress: Json = {"progress": job.progress} if job.HasField("progress") else {}
        progress |= {"note": job.note} if job.note else {}
        return job.call, progress | ({"cancel_requested": True} if job.cancel_requested else {})

    async def _told(self, call: executor_pb2.Step) -> router_pb2.HandleResponse:
        return told(call, (await self.catalog()).skills)


def _notice(catalog: Catalog, language: str) -> Json:
    return {"notice": Wording(language).say("shadow_mode")} if catalog.about.shadow else {}


def _options(command: router_pb2.Command) -> Json:
    options = {
        problem.field: [
            {"value": from_value(each.value), "name": "".join(each.aliases[:1])}
            for each in problem.options
        ]
        for problem in command.problems
        if problem.options
    }
    return {"options": options} if options else {}


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


@contextlib.contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except AnswerLostError as error:
        raise ToolError(
            f"outcome unknown: {error}. Do not repeat it before someone checks"
        ) from error
    except SkillyardError as error:
        hints = (problem.hint for problem in error.refusal.problems)
        raise ToolError(" ".join([f"{error}.", *hints])) from error
