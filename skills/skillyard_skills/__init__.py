"""Packs of skills, and the executor that runs them. A handler needs only the names below."""

from skillyard_skills.bindings.handler import Call, File, SkillError, UnreachableError

__all__ = ["Call", "File", "SkillError", "UnreachableError"]
