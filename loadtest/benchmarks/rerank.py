"""Reranking from cached cards, beside five cards in one prompt and `generate` of 8 tokens."""

import asyncio
import random
import time
from collections.abc import Sequence
from statistics import fmean

import uvloop

from loadtest.baselines.bare_model import SMALL_MODEL, BareModel
from loadtest.closed_load import CALLERS
from loadtest.reporting import parser_for, report
from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.models.local import LocalModels
from skillyard_server.models.maxsim import background
from skillyard_server.models.reranker.prompt import card_heading, request_line
from skillyard_server.observability.progress import in_order
from skillyard_server.settings import Settings

Request = tuple[str, list[Skill]]

_CARDS, _CANDIDATES, _GENERATED = 20, 5, 8
_QPS = "Requests a second"


def random_requests(count: int) -> tuple[list[Skill], list[Request]]:
    """Words drawn at random cost what meant ones do. A card comes to about 200 tokens."""
    chance = random.Random(0)
    words = [word for line in background() if line.isascii() for word in line.split()]

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    def card() -> Card:
        examples = [text(8) for _ in range(3)]
        return Card(name=text(3), description=text(90), exclusions=[text(25)], examples=examples)

    skills = [Skill(id=f"s{number}", card=card()) for number in range(_CARDS)]
    return skills, [(text(8), chance.sample(skills, _CANDIDATES)) for _ in range(count)]


async def _ours(
    models: LocalModels, skills: Sequence[Skill], requests: Sequence[Request]
) -> tuple[float, float]:
    """Requests a second, and a card's tokens."""
    reranker = models.reranker
    assert reranker
    cached = await asyncio.gather(*map(reranker.prefill, skills))
    prefixes = {skill.id: prefix for skill, prefix in zip(skills, cached, strict=True)}

    async def rerank(request: Request) -> int:
        return (await reranker.score(request[0], [prefixes[s.id] for s in request[1]]))[1]

    await rerank(requests[0])
    began = time.perf_counter()
    done = [size async for size in in_order(rerank, requests[1:], CALLERS)]
    seconds = time.perf_counter() - began
    await models.close()
    return len(done) / seconds, fmean(prefix.tokens for prefix in cached)


def _prompt(request: Request) -> str:
    sentence, skills = request
    cards = (
        card_heading(skill, instruction="") + "".join(map(request_line, skill.card.examples))
        for skill in skills
    )
    return f"{''.join(cards)}\nWhich skill does this request ask for?\n{request_line(sentence)}"


def _theirs(model: BareModel, requests: Sequence[Request], batch: int) -> float:
    prompts, began = list(map(_prompt, requests)), time.perf_counter()
    for first in range(0, len(prompts), batch):
        model.answer(prompts[first : first + batch], _GENERATED, _GENERATED)
    return len(prompts) / (time.perf_counter() - began)


def main() -> None:
    parser = parser_for("rerank", __doc__)
    parser.add_argument("--model", default=SMALL_MODEL, help="one that transformers can load")
    parser.add_argument("--requests", type=int, default=96, help="the baseline gets one in twelve")
    options = parser.parse_args()
    skills, requests = random_requests(options.requests + 1)
    models = LocalModels.load(Settings(model=options.model, rerank="pointwise"))
    served = models.language_model
    assert served
    ours, card_tokens = uvloop.run(_ours(models, skills, requests))
    bare = BareModel(options.model, served.device, served.dtype)
    _theirs(bare, requests[:1], 1)
    few = requests[1::12]
    theirs = {f"generate, {n} at a time": {_QPS: _theirs(bare, few, n)} for n in (1, 4)}
    best = max(row[_QPS] for row in theirs.values())
    report(
        options, {"Skillyard": {_QPS: ours}, **theirs}, card_tokens=card_tokens, ratio=ours / best
    )


if __name__ == "__main__":
    main()
