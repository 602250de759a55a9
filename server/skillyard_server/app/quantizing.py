"""Makes a 4-bit checkpoint, calibrated on the prompts that a pack's skills would be served with."""

import asyncio
import logging
import random
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.arguments.completion.prompt import prompt_for
from skillyard_server.arguments.extract import Extractor
from skillyard_server.models.hub import ModelError, located, model_folder
from skillyard_server.models.names import FOUR_BITS
from skillyard_server.models.quantization.quantizer import quantize
from skillyard_server.models.reranker.prompt import card_heading, request_line
from skillyard_server.observability.progress import Progress, in_thread
from skillyard_server.settings import Settings
from skillyard_skills.pack import PLANT, load_pack
from skillyard_skills.pack.calendar import Calendar

log = logging.getLogger("skillyard")

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILLING_EVERY = 4  # Skills.


async def quantize_model(
    name: str, out: Path, skills: Iterable[Skill], settings: Settings, progress: Progress
) -> None:
    source = await asyncio.to_thread(model_folder, located(name, settings.models_dir))
    try:
        await in_thread("Quantising", partial(quantize, source, out, _messages(skills)), progress)
    except ModelError as error:
        raise ModelError(f"model {name}: {error}") from error


async def in_four_bits(name: str, settings: Settings, progress: Progress) -> Path:
    """A hub model's checkpoint in the user's cache. The first call makes it, on the plant."""
    if not _HUB_NAME.fullmatch(name) or await asyncio.to_thread(Path(name).is_dir):
        advice = "for a folder, use `skillyard quantize`"
        raise ModelError(f"model {name}: {FOUR_BITS} goes after a hub name; {advice}")
    out = user_cache_path("skillyard") / "4bit" / name
    if not out.exists():
        log.warning("Making a 4-bit copy of %s in %s. If stopped, it goes on next time.", name, out)
        skills = (await asyncio.to_thread(load_pack, PLANT)).skills
        await quantize_model(name, out, skills, settings, progress)
    return out


def _messages(skills: Iterable[Skill]) -> Iterator[str]:
    """Shuffled, since only the first are used. A pack gives the same ones every time."""
    shuffled = sorted(skills, key=lambda skill: skill.id)
    random.Random(0).shuffle(shuffled)
    extractor = Extractor(shuffled, Normalizer(), {}, Calendar(), {})
    for index, skill in enumerate(shuffled):
        examples = skill.card.examples
        yield card_heading(skill) + "".join(map(request_line, examples)).rstrip("\n")
        if examples and skill.inputs and index % _FILLING_EVERY == 0:
            prompt = prompt_for(skill, extractor.form(skill), examples[0])
            # The instruction is long, and the same in each.
            yield "".join(prompt.context[bool(index) :]) + prompt.message
