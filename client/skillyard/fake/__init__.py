"""A scripted backend, for testing code that uses the SDK with no server and no model."""

import secrets
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from skillyard.errors import ConfirmationError, InvalidRequestError, TemporaryError
from skillyard.fake.deferred import DeferredCalls
from skillyard.steps.gate import DEFAULT_THRESHOLDS
from skillyard.text.normalize import MAX_TEXT_LENGTH, Normalizer
from skillyard.transport.json_values import struct_of
from skillyard_protos.status import Cause
from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2, skill_pb2
from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.values import from_struct, to_struct

_RELEASE = "fake"


@dataclass(frozen=True)
class FakeSkill:
    """`sentences` maps each sentence that asks for the skill to the arguments found in it.

    `answers` does the same for short replies in a dialogue, which route nowhere by themselves.
    `result` is what a call returns, a string for the reason it fails, or an error to raise.
    A call waits for a second person with the role `approval`, and a `job` until it is `finish`ed.
    """

    id: str
    sentences: Mapping[str, Mapping[str, Any]]
    effect: Literal["read", "write", "irreversible"] = "read"
    result: Mapping[str, Any] | str | Exception = field(default_factory=dict)
    reply: str = ""
    confidence: float = 1.0
    required: Sequence[str] = ()
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    approval: str = ""
    job: bool = False


class FakeBackend(DeferredCalls):
    """The real pipeline runs on it, gate and confirmations included. It declines other sentences.

    `calls` lists the skill and arguments of each call that reached a skill.
    """

    def __init__(self, first: FakeSkill, *others: FakeSkill) -> None:
        super().__init__()
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self._skills = {skill.id: skill for skill in (first, *others)}
        self._normalize = Normalizer()
        self._arguments, self._answers = (
            {
                (skill.id, self._normalize(text)): arguments
                for skill in self._skills.values()
                for text, arguments in getattr(skill, script).items()
            }
            for script in ("sentences", "answers")
        )
        self._prepared: dict[str, executor_pb2.PrepareRequest] = {}
        self._started: dict[str, tuple[object, executor_pb2.Step]] = {}
        self._withdrawn: set[str] = set()
        self._remembered: dict[tuple[str, str], executor_pb2.RememberResponse] = {}

    async def get_release(
        self, request: catalog_pb2.GetReleaseRequest, timeout: float
    ) -> catalog_pb2.GetReleaseResponse:
        return catalog_pb2.GetReleaseResponse(
            release=_RELEASE,
            thresholds=DEFAULT_THRESHOLDS,
            max_text_length=MAX_TEXT_LENGTH,
            caller=request.caller,
        )

    async def list_skills(
        self, request: catalog_pb2.ListSkillsRequest, timeout: float
    ) -> catalog_pb2.ListSkillsResponse:
        return catalog_pb2.ListSkillsResponse(skills=map(_described, self._skills.values()))

    async def recall(
        self, request: router_pb2.RecallRequest, timeout: float
    ) -> router_pb2.RecallResponse:
        candidates = self._ranked(request.text, list(self._skills))[:5]
        return router_pb2.RecallResponse(candidates=candidates, release=_RELEASE)

    async def rerank(
        self, request: router_pb2.RerankRequest, timeout: float
    ) -> router_pb2.RerankResponse:
        candidates = self._ranked(request.text, request.skills)
        return router_pb2.RerankResponse(candidates=candidates, confidence=candidates[0].score)

    async def extract_arguments(
        self, request: router_pb2.ExtractArgumentsRequest, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse:
        key = _, text = request.skill, self._normalize(request.text)
        arguments = self._answers.get(key) or self._arguments.get(key, {})
        return router_pb2.ExtractArgumentsResponse(
            arguments=to_struct(arguments),
            problems=_missing(self._skills[request.skill], arguments),
            sources={name: router_pb2.Source(origin=router_pb2.ORIGIN_SAID) for name in arguments},
            rest="" if key in self._answers else text,
        )

    async def prepare(
        self, request: executor_pb2.PrepareRequest, timeout: float
    ) -> executor_pb2.PrepareResponse:
        token = secrets.token_hex()
        self._prepared[token] = request
        roles = filter(None, [self._skills[request.skill].approval])
        return executor_pb2.PrepareResponse(confirmation_token=token, approver_roles=roles)

    async def revoke(
        self, request: executor_pb2.RevokeRequest, timeout: float
    ) -> executor_pb2.RevokeResponse:
        token, ended = request.confirmation_token, set(request.command_ids)
        ids = {*ended, *request.open_command_ids}
        tokens = [t for t, call in self._prepared.items() if t == token or call.command_id in ids]
        if any(self._prepared[each].caller != request.caller for each in tokens):
            raise ConfirmationError("the command is another caller's")
        for each in tokens if token else ():
            del self._prepared[each]
        started = {each: self._started[each][1] for each in ids & self._started.keys()}
        self._withdrawn |= ended - started.keys()
        return executor_pb2.RevokeResponse(started=started, withdrawn=ids & self._withdrawn)

    async def remember(
        self, request: executor_pb2.RememberRequest, timeout: float
    ) -> executor_pb2.RememberResponse:
        new = executor_pb2.RememberResponse(request=request.request, seed=secrets.token_hex())
        kept = self._remembered.setdefault((request.caller, request.request_id), new)
        kept.answer = kept.answer or request.answer
        return kept

    async def execute(
        self, request: executor_pb2.ExecuteRequest, timeout: float
    ) -> executor_pb2.ExecuteResponse:
        skill, token = self._skills[request.skill], request.confirmation_token
        key, call = request.command_id or token, _call(request)
        if not token and skill.effect == "irreversible":
            raise ConfirmationError("a confirmation is needed", Cause.CONFIRMATION_REQUIRED)
        first, step = self._started.get(key, (None, executor_pb2.Step()))
        if first == call:
            again = executor_pb2.ExecuteResponse(replayed=True)
            again.MergeFrom(step.response)
            return again
        if key in self._withdrawn or (first and skill.effect != "read"):
            raise ConfirmationError("the command was withdrawn, or has run with other values")
        if token and (token not in self._prepared or _call(self._prepared[token]) != call):
            raise ConfirmationError("the confirmation is for another call")
        if missing := _missing(skill, request.arguments.fields):
            cause = Cause.INVALID_ARGUMENTS
            raise InvalidRequestError(f"{missing[0].field} is missing", cause, problems=missing)
        if isinstance(skill.result, InvalidRequestError | TemporaryError):
            key = ""  # These say that nothing started.
        step = executor_pb2.Step(skill=skill.id, arguments=request.arguments)
        step.response.outcome = executor_pb2.OUTCOME_UNKNOWN
        if key:
            self._started.setdefault(key, (call, step))
        run = partial(self._run, skill, request)
        started = self._start(step, request.caller, run, role=skill.approval, job=skill.job)
        step.response.CopyFrom(started)
        return step.response

    def _run(
        self, skill: FakeSkill, request: executor_pb2.ExecuteRequest
    ) -> executor_pb2.ExecuteResponse:
        self.calls.append((skill.id, from_struct(request.arguments)))
        if isinstance(skill.result, Exception):
            raise skill.result
        if isinstance(skill.result, str):
            return executor_pb2.ExecuteResponse(
                outcome=executor_pb2.OUTCOME_FAILED, failure=skill.result
            )
        files = {n: self._keep(request.caller, v) for n, v in skill.result.items() if _is_file(v)}
        told = {n: {"id": f.id, "name": f.name, "size": f.size} for n, f in files.items()}
        return executor_pb2.ExecuteResponse(
            outcome=executor_pb2.OUTCOME_DONE,
            result=struct_of({**skill.result, **told}),
            attachments=[executor_pb2.Attachment(field=n, file=f) for n, f in files.items()],
        )

    def _ranked(self, text: str, skills: Sequence[str]) -> list[router_pb2.Candidate]:
        candidates = [
            router_pb2.Candidate(
                skill=skill,
                score=self._skills[skill].confidence if (skill, text) in self._arguments else 0.0,
            )
            for skill in skills
        ]
        return sorted(candidates, key=lambda candidate: -candidate.score)


def _missing(skill: FakeSkill, given: Container[str]) -> list[skill_pb2.ArgumentProblem]:
    code = skill_pb2.PROBLEM_CODE_MISSING
    return [skill_pb2.ArgumentProblem(code=code, field=n) for n in skill.required if n not in given]


def _is_file(value: object) -> bool:
    return isinstance(value, File)


def _output(name: str, value: object) -> skill_pb2.Parameter:
    output = skill_pb2.Parameter(name=name, repeated=isinstance(value, list))
    output.rules.format = "file" if _is_file(value) else "bytes" * isinstance(value, bytes)
    return output


def _call(request: executor_pb2.PrepareRequest | executor_pb2.ExecuteRequest) -> object:
    return request.caller, request.skill, from_struct(request.arguments)


def _described(skill: FakeSkill) -> skill_pb2.Skill:
    scripts = [*skill.sentences.values(), *skill.answers.values()]
    said = (name for arguments in scripts for name in arguments)
    outputs = skill.result if isinstance(skill.result, Mapping) else {}
    return skill_pb2.Skill(
        id=skill.id,
        card=skill_pb2.Card(name=skill.id, examples=list(skill.sentences)),
        effect=skill_pb2.Effect.Value(f"EFFECT_{skill.effect.upper()}"),
        inputs=[skill_pb2.Parameter(name=n) for n in dict.fromkeys([*said, *skill.required])],
        outputs=[_output(name, value) for name, value in outputs.items()],
        approval=skill_pb2.ApprovalRule(role=skill.approval) if skill.approval else None,
        job=skill.job,
        bound=True,
        replies={language: skill_pb2.Replies(done=skill.reply) for language in ("zh", "en")},
    )
