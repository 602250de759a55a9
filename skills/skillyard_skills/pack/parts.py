"""What a skill's steps make true of the whole."""

from collections.abc import Mapping

from skillyard_protos.v1.skill_pb2 import Skill


def parts_of(skill: Skill, skills: Mapping[str, Skill]) -> list[Skill]:
    """The skill, then its steps and theirs, each once. It bears a pack that has a cycle."""
    parts = [skill]
    for part in parts:  # It grows as it is read.
        known = {each.id for each in parts}
        parts += [
            skills[id] for id in dict.fromkeys(part.steps) if id in skills and id not in known
        ]
    return parts


def why_not_at_once(read: Skill, skills: Mapping[str, Skill]) -> str | None:
    """Why a direct call of `read` would not answer with its result, if it would not."""
    if read.internal:
        return f"{read.id} is internal, so it can only be a step or a fallback"
    for part in parts_of(read, skills):
        if part.job or part.HasField("approval"):
            what = "is a job" if part.job else "needs approval"
            return f"{part.id} {what}, and this read has to answer at once"
    return None
