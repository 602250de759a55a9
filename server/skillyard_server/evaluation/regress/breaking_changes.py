"""Regressions that need no sentence to show them: an id, an effect or a name is lost."""

from collections.abc import Iterator

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Effect, Skill
from skillyard_protos.values import enum_name, from_value
from skillyard_skills.pack import Pack


def breaking_changes(served: Pack, draft: Pack) -> list[pb.Regression]:
    return [*_of_skills(served, draft), *_of_effects(served, draft), *_of_names(served, draft)]


def _of_skills(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    """Bindings, callers, tests and feedback all know a skill by its id."""
    # A tool's method is made from its name, so only in a folder can another card take it.
    owners = {s.method: s.id for s in draft.skills if s.method and draft.code}
    for skill in served.skills:
        if skill.id not in draft.entries or owners.get(skill.method, skill.id) != skill.id:
            yield pb.Regression(kind=pb.REGRESSION_KIND_REMOVED, skill=skill.id, lost=1, total=1)


def _of_effects(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    """Stating an effect for the first time, as for a mounted tool, is no regression."""
    for skill in served.skills:
        if (new := draft.entries.get(skill.id)) and 0 < new.skill.effect < skill.effect:
            detail = f"{enum_name(Effect, skill.effect)} to {enum_name(Effect, new.skill.effect)}"
            kind = pb.REGRESSION_KIND_MILDER_EFFECT
            yield pb.Regression(kind=kind, skill=skill.id, lost=1, total=1, detail=detail)


def _of_names(served: Pack, draft: Pack) -> Iterator[pb.Regression]:
    from skillyard_server.release.preprocessor import Preprocessor  # Slow to import.

    old, new = ({pair for s in pack.skills for pair in _names(s)} for pack in (served, draft))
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
