"""The checks that every call passes: the skill, who may use it, and its arguments."""

import json
import math
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from skillyard_protos.status import Cause
from skillyard_protos.templates import budget
from skillyard_protos.v1.approval_pb2 import Approval
from skillyard_protos.v1.executor_pb2 import ExecuteResponse
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_WRITE, ArgumentProblem, Skill
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.rules import AccessContext
from skillyard_skills.access.tokens import Identity
from skillyard_skills.bindings.messages import to_arguments, to_tool_arguments
from skillyard_skills.bindings.secrets import MASK
from skillyard_skills.executor.entities import unknown_ids
from skillyard_skills.executor.progress import Progress
from skillyard_skills.executor.releases import LoadedRelease
from skillyard_skills.pack import Entry, Pack
from skillyard_skills.pack.expression_checks import by_name
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in
from skillyard_skills.pack.restrictions import restricted
from skillyard_skills.pack.schema import CallRule
from skillyard_skills.pack.validation import check, defaults, summary


@dataclass(frozen=True)
class Origin:
    """Who asks, where and when. The steps, suggestions and fallbacks of a call share it."""

    release: LoadedRelease
    in_force: Pack
    """Its limits hold too, so that naming a replaced release lifts none."""
    identity: Identity
    access: AccessContext
    called: str
    """The skill that the caller asked for."""
    release_id: str = ""
    deadline: float = math.inf
    """On the monotonic clock. Nothing is started after it."""
    trace_id: str = ""
    shadow: bool = False
    """Whether only reads may run."""
    language: str = ""
    """The speaker's, if there is one."""
    approval: Approval = field(default_factory=Approval)
    """Empty, unless somebody has approved the call."""
    job: Progress | None = None

    @property
    def caller(self) -> str:
        return self.identity.name

    @property
    def pack(self) -> Pack:
        return self.release.pack

    def check(self, skill: str, arguments: Mapping[str, Any]) -> "CheckedCall":
        """Raises RefusedError."""
        entry = self.pack.entries.get(skill)
        if entry is None or (skill == self.called and self._is_internal(entry.skill)):
            raise RefusedError(Cause.UNKNOWN_SKILL, f"there is no skill {skill!r}")
        self.check_access(entry)
        if entry.method is None:
            raise RefusedError(Cause.INVALID_REQUEST, f"the pipeline answers {skill}; nothing ran")
        convert = to_arguments if self.pack.code else to_tool_arguments
        own = self._restricted(entry.skill, arguments)
        checked = convert(entry.method.input_type, entry.skill.inputs, own)
        checked = self._restricted(entry.skill, checked)  # In the one spelling that will be sent.
        if problems := unknown_ids(self.pack, entry.skill.inputs, checked):
            raise RefusedError(Cause.INVALID_ARGUMENTS, summary(problems), problems)
        if not entry.skill.bound:
            raise RefusedError(Cause.SKILL_NOT_BOUND, f"no code is bound to {skill}; nothing ran")
        call = CheckedCall(entry, checked, self)
        with budget():
            self._check_ahead(entry, call.scope)
        return call

    def check_rule(self, rule: CallRule, scope: Mapping[str, Any]) -> "CheckedCall":
        """The call that a step or a chain describes. Raises RefusedError."""
        values = _values(rule, rule.arguments, scope)
        if masked := [name for name, value in values.items() if MASK in str(value)]:
            message = f"{min(masked)}: a credential was taken out of this value; nothing ran"
            raise RefusedError(Cause.INVALID_ARGUMENTS, message)
        return self.check(rule.skill, values)

    def as_in_force(self, skill: Skill) -> Skill:
        return entry.skill if (entry := self.in_force.entries.get(skill.id)) else skill

    def known_ahead(self, rule: CallRule, known: Mapping[str, Any]) -> dict[str, Any]:
        """A step's scope, less the arguments that depend on an earlier step's result."""
        skill = self.pack.entries[rule.skill].skill
        early = _early(rule, known)
        values = _values(rule, early, known)
        late = rule.arguments.keys() - early
        if not late & {*skill.restrictions, *self.as_in_force(skill).restrictions}:
            values = self._restricted(skill, values)
        values = defaults(skill.inputs) | values
        names = self.identity.names | {p.name: values.get(p.name) for p in skill.inputs}
        return {name: value for name, value in names.items() if name not in late}

    def _is_internal(self, skill: Skill) -> bool:
        return skill.internal or self.as_in_force(skill).internal

    def _restricted(self, skill: Skill, arguments: Mapping[str, Any]) -> dict[str, Any]:
        for each in (skill, self.as_in_force(skill)):
            if each.restrictions:
                arguments = restricted(self.pack, each, arguments, self.identity)
        return dict(arguments)

    def check_access(self, entry: Entry) -> None:
        for part in self.pack.parts(entry.skill.id):
            if why := self.access.denial(part) or self.access.denial(self.as_in_force(part)):
                raise RefusedError(Cause.NOT_ALLOWED, f"{part.id} {why}; nothing ran")

    def _check_ahead(self, entry: Entry, known: Mapping[str, Any]) -> None:
        """Refuses now what a later step would refuse halfway, as far as the request tells."""
        for rule in (*entry.steps, *entry.plan):
            target = self.pack.entries[rule.skill]
            inputs = by_name(target.skill.inputs)
            values = self.known_ahead(rule, known)
            problems: list[ArgumentProblem] = []
            for name in _early(rule, known):
                faults = [*check(inputs[name], values.get(name))]
                for problem in faults or unknown_ids(self.pack, [inputs[name]], values):
                    # The caller knows the value by the name that the flow's request gives it.
                    problem.field = min(names_in(rule.arguments[name]), default=name)
                    problems.append(problem)
            if problems:
                message = f"{rule.skill}: {summary(problems)}"
                raise RefusedError(Cause.INVALID_ARGUMENTS, message, problems)
            self._check_ahead(target, values)


@dataclass(frozen=True)
class CheckedCall:
    entry: Entry
    arguments: dict[str, Any]
    origin: Origin
    present: Mapping[str, float] = field(default_factory=dict)
    """By argument, the present value that the call was worked out from."""

    @property
    def needs_confirmation(self) -> bool:
        effects = {self.entry.skill.effect, self.origin.as_in_force(self.entry.skill).effect}
        return not effects <= {EFFECT_READ, EFFECT_WRITE}

    @property
    def only_reads(self) -> bool:
        """With all of its steps, both in its own release and in the one in force."""
        parts = self.origin.pack.parts(self.entry.skill.id)
        return all(s.effect == EFFECT_READ for s in (*parts, *map(self.origin.as_in_force, parts)))

    @property
    def held_back(self) -> bool:
        """By shadow mode."""
        return self.origin.shadow and not self.only_reads

    @property
    def identity(self) -> str:
        """What a confirmation token is bound to."""
        skill = self.entry.skill
        parts = [self.origin.caller, skill.id, skill.method, self.arguments, *skill.steps]
        return json.dumps([*parts, self.present] if self.present else parts, sort_keys=True)

    @property
    def flow(self) -> str:
        """What a composite's steps are given, which a token is bound to as well."""
        pack = self.origin.pack
        rules = (r for part in pack.parts(self.entry.skill.id) for r in pack.entries[part.id].steps)
        return json.dumps([[rule.skill, rule.arguments] for rule in rules], sort_keys=True)

    @property
    def scope(self) -> dict[str, Any]:
        """The caller and the request's fields, for expressions: None where one was left out."""
        fields = {p.name: self.arguments.get(p.name) for p in self.entry.skill.inputs}
        return self.origin.identity.names | fields


Run = Callable[[CheckedCall], Awaitable[ExecuteResponse]]


def _early(rule: CallRule, known: Mapping[str, Any]) -> list[str]:
    return [name for name, text in rule.arguments.items() if names_in(text) <= known.keys()]


def _values(rule: CallRule, names: Collection[str], scope: Mapping[str, Any]) -> dict[str, Any]:
    try:
        with budget():
            values = {name: evaluate(rule.arguments[name], scope) for name in names}
    except ExpressionError as error:
        raise RefusedError(Cause.INVALID_ARGUMENTS, f"{rule.skill}: {error}") from error
    return {name: value for name, value in values.items() if value is not None}
