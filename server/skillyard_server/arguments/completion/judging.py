"""Asks the model whether a sentence requests anything, or only speaks of it."""

import json
import math
from importlib.resources import files

from skillyard_server.arguments.completion.prompt import quoted, record
from skillyard_server.models.interface import Generator, Prompt

_INSTRUCTION = (files(__package__) / "judging.txt").read_text("utf-8")  # Model-written.
_SCHEMA = record({"kind": {"enum": ["request", "remark"]}})
# A model leans to "request" wherever the verb of one is said, and is near certain of a true one.
_SURE = 0.9


async def is_a_remark(generate: Generator, said: str, timeout: float) -> bool:
    answer = await generate(
        Prompt((_INSTRUCTION,), f"Sentence: {quoted(said)}\n", _SCHEMA), timeout
    )
    opening = len('{"kind": "')
    chance = math.prod(own for end, own in answer.chances or () if end > opening)
    return json.loads(answer.text)["kind"] == "remark" or chance < _SURE
