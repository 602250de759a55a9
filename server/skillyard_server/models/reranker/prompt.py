"""The words of the rerank prompt. The card comes first, and the sentence continues its examples."""

import re
from collections.abc import Iterable

from skillyard_protos.v1 import skill_pb2

YES, NO = "Yes", "No"

# The question is asked here, where it is cached, and not again after each sentence.
INSTRUCTION = (
    "Here is a skill, then a list of requests from users. "
    "Say whether the last request asks for this skill. Answer Yes or No."
)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def card_heading(skill: skill_pb2.Skill, instruction: str = INSTRUCTION) -> str:
    """Everything before the card's examples."""
    card = skill.card
    language = "zh" if _CHINESE.search(card.name + card.description) else "en"
    fields = {
        "Skill": card.name or skill.id,
        "Description": card.description,
        "Inputs": _labels(skill.inputs, language),
        "Outputs": _labels(skill.outputs, language),
        "Not for": "; ".join(card.exclusions),
        "Common mistakes": "; ".join(card.mistakes),
    }
    lines = [f"{title}: {_one_line(text)}" for title, text in fields.items() if text.strip()]
    return "\n".join([instruction, "", *lines, "Requests:", ""])


def request_line(text: str) -> str:
    """An example, or the sentence. Its first token is the dash, whatever the text."""
    return f"- {_one_line(text)}\n"


def _labels(parameters: Iterable[skill_pb2.Parameter], language: str) -> str:
    return ", ".join(p.rules.label.get(language) or p.name for p in parameters)


def _one_line(text: str) -> str:
    """Lines are the prompt's structure, so no text may begin one."""
    return " ".join(text.split())
