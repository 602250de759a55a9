"""Packs of skills, and the executor that runs them. A handler needs only the two names below."""

from skillyard_skills.handler import Call, SkillError

__all__ = ["Call", "SkillError"]
