"""Regressions that need no sentence to show them: an id, an effect, a limit or a name is lost."""

from collections.abc import Iterator

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Effect, Skill
from skillyard_protos.values import enum_name, from_value
from skillyard_skills.pack import Pack
from skillyard_skills.pack.operations import OPERATION
from skillyard_skills.pack.tool_lists import definition


def breaking_changes(served: Pack, draft: Pack) -> list[pb.Regression]:
    checks = _of_skills, _of_effects, _of_controls, _of_names
    return [regression for check in checks for regression in check(served, draft)]


def is_first_effect(served: Pack, draft: Pack, skill: str) -> bool:
    """Whether the draft states an effect where the served one was only assumed.

    Not so for a `read` that the tool's own description rules out.
    """
    old, new = served.entries.get(skill), draft.entries.get(skill)
    if not (old and new and new.skill.effect):
        return False
    if served.code:
        return not old.skill.effect
    tool = definition(served.files[old.file])
    hints, method = tool.spec.annotations, tool.keys.get(OPERATION, {}).get("method")
    changes_things = method in ("PUT", "PATCH", "DELETE") or (
        hints and (hints.read_only is False or hints.destructive)
    )
    return "effect" not in tool.keys and not (changes_things and new.skill.effect == EFFECT_READ)


def _of_skills(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    """Bindings, callers, tests and feedback all know a skill by its id."""
    # A tool's method is made from its name, so only in a folder can another card take it.
    owners = {s.method: s.id for s in draft.skills if s.method and draft.code}
    for skill in served.skills:
        if skill.id not in draft.entries or owners.get(skill.method, skill.id) != skill.id:
            yield pb.Regression(kind=pb.REGRESSION_KIND_REMOVED, skill=skill.id, lost=1, total=1)


def _of_effects(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    for skill in served.skills:
        new = draft.entries.get(skill.id)
        if not new or is_first_effect(served, draft, skill.id):
            continue
        if 0 < new.skill.effect < skill.effect:
            detail = f"{enum_name(Effect, skill.effect)} to {enum_name(Effect, new.skill.effect)}"
            kind = pb.REGRESSION_KIND_MILDER_EFFECT
            yield pb.Regression(kind=kind, skill=skill.id, lost=1, total=1, detail=detail)


def _of_controls(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    for skill in (skill for skill in served.skills if skill.id in draft.entries):
        for detail in _changed_controls(skill, draft.entries[skill.id].skill):
            kind = pb.REGRESSION_KIND_CONTROLS
            yield pb.Regression(kind=kind, skill=skill.id, lost=1, total=1, detail=detail)


def _changed_controls(old: Skill, new: Skill) -> Iterator[str]:
    """But for what is plainly stricter. Of two conditions, neither is."""
    was, now = old.approval, new.approval
    if was.role and not now.role:
        yield "`approval` is removed"
    elif was.role and (was.role != now.role or now.when not in ("", was.when)):
        before, after = (
            f"{r.role} when {r.when}" if r.when else f"{r.role} always" for r in (was, now)
        )
        yield f"`approval` goes from {before} to {after}"
    for name, rule in sorted(old.restrictions.items()):
        if (other := new.restrictions.get(name)) is None:
            yield f"`restrict` no longer holds {name}"
        elif other.attribute != rule.attribute:
            yield f"`restrict` holds {name} to {other.attribute}, and no longer to {rule.attribute}"
        elif exempt := sorted({*other.exempt_roles} - {*rule.exempt_roles}):
            yield f"`restrict` no longer holds {name} for {', '.join(exempt)}"
    if old.job != new.job:
        yield f"`job` changes: a call now returns {'a job' if new.job else 'its result'}"
    if old.internal != new.internal:
        yield f"`internal` changes: it can {'no longer' if new.internal else 'now'} be called"


def _of_names(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    from skillyard_server.release.preprocessor import Preprocessor  # Slow to import.

    old, new = (
        {pair for s in pack.routed_skills for pair in _names(s)} for pack in (served, draft)
    )
    if (old, served.synonyms) == (new, draft.synonyms):
        return
    names = sorted({name for name, _ in old})
    preprocessors = Preprocessor(served), Preprocessor(draft)
    moved = []
    for name in names:
        before, after = (
            {str(v) for each in r.extractor.entities(r.normalize(name)) for v in each.values}
            for r in preprocessors
        )
        if before and after and before.isdisjoint(after):
            moved.append(f"{name}: {min(before)} -> {min(after)}")
    if moved:
        yield pb.Regression(
            kind=pb.REGRESSION_KIND_NAMES, lost=len(moved), total=len(names), detail=moved[0]
        )


def _names(skill: Skill) -> Iterator[tuple[str, str]]:
    """Each way to say a choice, with its value."""
    parameters = list(skill.inputs)
    while parameters:
        parameter = parameters.pop()
        parameters += parameter.fields
        for choice in parameter.rules.choices:
            value = str(from_value(choice.value))
            yield from ((name, value) for name in (value, *choice.aliases))
