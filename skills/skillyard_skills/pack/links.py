"""Checks the cards that name other skills: composites, plans, chains and fallbacks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from skillyard_protos.templates import budget
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_skills.pack.contract import needs_presence
from skillyard_skills.pack.error import Faults, PackError
from skillyard_skills.pack.expression_checks import Fields, Scope, by_name, mismatch
from skillyard_skills.pack.expressions import ExpressionError
from skillyard_skills.pack.model import Entry
from skillyard_skills.pack.parts import parts_of
from skillyard_skills.pack.schema import CallRule
from skillyard_skills.pack.validation import is_always_given

MAX_DEPTH = 3
"""Of composites within composites."""

_STRENGTH = {pb.EFFECT_READ: 0, pb.EFFECT_WRITE: 1, pb.EFFECT_IRREVERSIBLE: 2}
_ATOMIC = pb.KIND_UNSPECIFIED
_RUNNABLE = (_ATOMIC, pb.KIND_COMPOSITE)


@dataclass(frozen=True)
class Links:
    entries: Mapping[str, Entry]
    folder: Path

    def resolve(self) -> None:
        """Gives each composite its effect and `job`. Raises PackError, naming each faulty card."""
        faults, skills = Faults(), {id: entry.skill for id, entry in self.entries.items()}
        checks = self._check_steps, self._check_plan, self._check_chains, self._check_fallback
        for entry in self.entries.values():
            with budget():
                for check in checks:
                    with faults.collected():
                        check(entry)
        with faults.collected():  # A cycle is told of once, and not for each card in it.
            for entry in self.entries.values():
                if entry.steps:
                    entry.skill.effect = self._effect(entry, within=[])
                    entry.skill.job = any(part.job for part in parts_of(entry.skill, skills))
                self._check_fallbacks_end(entry)
        faults.raise_any()

    def _check_steps(self, entry: Entry) -> None:
        if not entry.steps:
            return
        inputs, earlier = by_name(entry.skill.inputs), dict[str, Fields]()
        for index, step in enumerate(entry.steps):
            place = f"steps.{index}"
            scope = Scope.of_call(entry.skill.inputs, earlier)
            target = self._check_call(entry, place, step, scope, _RUNNABLE)
            self._check_always_filled(entry, place, step, target)
            if step.name in inputs or step.name in earlier:
                self._fail(entry, place, f"the name {step.name!r} is taken; give the step an `id`")
            earlier[step.name] = by_name(target.outputs)
        outputs = entry.skill.outputs
        needed = [
            output.name
            for output, field in zip(outputs, entry.rpc.output_type.fields, strict=True)
            if output.rules.required or field.is_repeated or needs_presence(field)
        ]
        scope = Scope.of_call(entry.skill.inputs, earlier)
        self._check_values(entry, "result", entry.result, scope, outputs, needed)

    def _check_plan(self, entry: Entry) -> None:
        if entry.plan and entry.skill.outputs:
            self._fail(entry, "rpc", "a plan's response has no fields")
        scope = Scope.of_call(entry.skill.inputs)
        for index, step in enumerate(entry.plan):
            target = self._check_call(entry, f"plan.{index}", step, scope, _RUNNABLE)
            self._check_offered(entry, f"plan.{index}", target)
            self._check_always_filled(entry, f"plan.{index}", step, target)

    def _check_chains(self, entry: Entry) -> None:
        scope = Scope.of_call([*entry.skill.inputs, *entry.skill.outputs])
        for index, rule in enumerate(entry.suggests):
            place = f"suggests.{index}"
            target = self._check_call(entry, place, rule, scope, (*_RUNNABLE, pb.KIND_PLAN))
            self._check_offered(entry, place, target)
            self._check_value(entry, f"{place}.when", rule.when, scope)

    def _check_offered(self, entry: Entry, place: str, target: pb.Skill) -> None:
        if target.internal:
            cause = f"{target.id} is internal, so it can only be a step or a fallback"
            self._fail(entry, f"{place}.skill", cause)

    def _check_fallback(self, entry: Entry) -> None:
        if not entry.policy.fallback:
            return
        skill = entry.skill
        other = self._target(entry, "fallback", entry.policy.fallback, [_ATOMIC])
        if _STRENGTH[_stated(other)] > _STRENGTH[_stated(skill)]:
            self._fail(entry, "fallback", f"{other.id} has a stronger effect")
        if other.effect == pb.EFFECT_READ != skill.effect:
            self._fail(entry, "fallback", f"{other.id} is a read, and would not make the change")
        if other.job and not skill.job:
            self._fail(entry, "fallback", f"{other.id} is a job, and can stand in only for a job")
        if other.HasField("approval") and other.approval != skill.approval:
            self._fail(entry, "fallback", f"{other.id} needs approval; give both the same rule")
        ours, theirs = by_name(skill.inputs), by_name(other.inputs)
        for name, given in ours.items():
            cause = mismatch(given, theirs[name]) if name in theirs else "no such input"
            if cause:
                self._fail(entry, "fallback", f"{other.id}.{name}: {cause}")
        for name in _required(other):
            if name not in ours or not is_always_given(ours[name]):
                self._fail(entry, "fallback", f"{other.id} needs {name}, which a call may lack")

    def _check_fallbacks_end(self, entry: Entry) -> None:
        chain = [entry.skill.id]
        while (following := self.entries[chain[-1]].policy.fallback or "") in self.entries:
            if following in chain:
                self._fail(entry, "fallback", f"a cycle: {' > '.join([*chain, following])}")
            chain.append(following)

    def _effect(self, entry: Entry, within: Sequence[Entry]) -> pb.Effect.ValueType:
        if not entry.steps:
            return _stated(entry.skill)
        chain = [*within, entry]
        shown = " > ".join(each.skill.id for each in chain)
        if any(each is entry for each in within):
            self._fail(chain[0], "steps", f"a cycle: {shown}")
        if len(chain) > MAX_DEPTH:
            self._fail(chain[0], "steps", f"composites nest more than {MAX_DEPTH} deep: {shown}")
        steps = [self.entries[step.skill] for step in entry.steps if step.skill in self.entries]
        effects = (self._effect(step, chain) for step in steps)
        return max(effects, key=_STRENGTH.__getitem__, default=pb.EFFECT_IRREVERSIBLE)

    def _check_call(
        self, entry: Entry, place: str, rule: CallRule, scope: Scope, kinds: Collection[int]
    ) -> pb.Skill:
        target = self._target(entry, f"{place}.skill", rule.skill, kinds)
        place = f"{place}.arguments"
        self._check_values(entry, place, rule.arguments, scope, target.inputs, _required(target))
        return target

    def _check_always_filled(
        self, entry: Entry, place: str, rule: CallRule, target: pb.Skill
    ) -> None:
        inputs = by_name(entry.skill.inputs)
        for name in _required(target):
            if (given := inputs.get(rule.arguments[name])) and not is_always_given(given):
                cause = f"{target.id} needs it, so make {given.name} required or give it a default"
                self._fail(entry, f"{place}.arguments.{name}", cause)

    def _check_values(
        self,
        entry: Entry,
        place: str,
        sources: Mapping[str, str],
        scope: Scope,
        parameters: Sequence[pb.Parameter],
        needed: Sequence[str],
    ) -> None:
        targets = by_name(parameters)
        for name, source in sources.items():
            if name not in targets:
                listed = ", ".join(targets) or "none"
                self._fail(entry, f"{place}.{name}", f"no such field; the fields are: {listed}")
            self._check_value(entry, f"{place}.{name}", source, scope, targets[name])
        if missing := [name for name in needed if name not in sources]:
            self._fail(entry, place, f"no value for {', '.join(missing)}")

    def _check_value(
        self, entry: Entry, place: str, source: str, scope: Scope, to: pb.Parameter | None = None
    ) -> None:
        try:
            scope.check(source, to)
        except ExpressionError as error:
            self._fail(entry, place, str(error))

    def _target(self, entry: Entry, place: str, name: str, kinds: Collection[int]) -> pb.Skill:
        if name not in self.entries:
            self._fail(entry, place, f"no card has the id {name!r}")
        target = self.entries[name].skill
        if target.kind not in kinds:
            kind = "a composite" if target.kind == pb.KIND_COMPOSITE else "a meta skill"
            self._fail(entry, place, f"{name} is {kind}, and cannot stand here")
        if not target.bound:
            self._fail(entry, place, f"{name} has no binding")
        return target

    def _fail(self, entry: Entry, place: str, cause: str) -> NoReturn:
        raise PackError(self.folder / entry.file, place, cause)


def _stated(skill: pb.Skill) -> pb.Effect.ValueType:
    return skill.effect or pb.EFFECT_IRREVERSIBLE


def _required(skill: pb.Skill) -> list[str]:
    return [
        p.name for p in skill.inputs if p.rules.required and not p.rules.HasField("default_value")
    ]
