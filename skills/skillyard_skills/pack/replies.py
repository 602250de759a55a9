"""Checks a card's reply templates against the skill's response."""

import contextlib
from functools import lru_cache

from jinja2 import Template, TemplateSyntaxError

from skillyard_protos.templates import MAX_TOKENS, LimitError, Sandbox, budget, spend
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_skills.pack.error import Faults
from skillyard_skills.pack.memo import Memo

_STEPS_A_TOKEN = 4  # Of compiling.

# A new release shares nearly all its templates with the last.
_sandbox = Sandbox()
_compiled = lru_cache(maxsize=4096)(_sandbox.template)
template_names = Memo(_sandbox.names, 4096)


def templates_of(skill: Skill) -> dict[str, str]:
    """By their place in the card."""
    return {
        f"replies.{language}.{name}": source
        for language, replies in sorted(skill.replies.items())
        for name, source in (("done", replies.done), ("empty", replies.empty))
        if source
    }


def compiled(source: str) -> Template:
    _pay_for(source)
    return _compiled(source)


def _pay_for(source: str) -> None:
    """The budget so bounds the compiling of a card with many templates."""
    spend(_STEPS_A_TOKEN * min(len(source), MAX_TOKENS))


def check_templates(card: object, skill: Skill) -> None:
    """One that passes a limit costs a reply its wording and no more, so the pack still loads."""
    outputs, faults = {output.name for output in skill.outputs}, Faults()
    with budget(), contextlib.suppress(LimitError):
        for place, source in templates_of(skill).items():
            _pay_for(source)
            try:
                if unknown := template_names(source) - outputs:
                    faults.add(card, place, f"the response has no field {min(unknown)!r}")
            except TemplateSyntaxError as error:
                faults.add(card, place, error.message)
    faults.raise_any()
