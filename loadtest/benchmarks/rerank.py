"""Reranking from cached cards, beside five cards in one prompt and `generate` of 8 tokens."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
_OURS, _QPS = "Skillyard", "Requests a second"
_BATCHES, _ONE_IN = (1, 4), 12  # The baseline's, and its share of the requests.
_TURN = max(_BATCHES) * _ONE_IN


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


def _prompt(request: Request) -> str:
    sentence, skills = request
    cards = (
        card_heading(skill, instruction="") + "".join(map(request_line, skill.card.examples))
        for skill in skills
    )
    return f"{''.join(cards)}\nWhich skill does this request ask for?\n{request_line(sentence)}"


def _generate(model: BareModel, requests: Sequence[Request], batch: int) -> None:
    for first in range(0, len(requests), batch):
        model.answer(list(map(_prompt, requests[first : first + batch])), _GENERATED, _GENERATED)


async def _in_turns(
    models: LocalModels, bare: BareModel, skills: Sequence[Skill], requests: Sequence[Request]
) -> tuple[dict[str, float], float]:
    """Each side's requests a second, and a card's tokens. The first request warms them up."""
    reranker = models.reranker
    assert reranker
    cached = await asyncio.gather(*map(reranker.prefill, skills))
    prefixes = {skill.id: prefix for skill, prefix in zip(skills, cached, strict=True)}

    async def rerank(request: Request) -> int:
        return (await reranker.score(request[0], [prefixes[s.id] for s in request[1]]))[1]

    await rerank(requests[0])
    _generate(bare, requests[:1], 1)
    done, seconds = Counter[str](), defaultdict[str, float](float)

    @contextmanager
    def timed(side: str, count: int) -> Iterator[None]:
        began = time.perf_counter()
        yield
        seconds[side] += time.perf_counter() - began
        done[side] += count

    # In turn, so that all meet the same changes in the machine's speed.
    for first in range(1, len(requests), _TURN):
        turn = requests[first : first + _TURN]
        with timed(_OURS, len(turn)):
            async for _ in in_order(rerank, turn, CALLERS):
                pass
        few = turn[::_ONE_IN]
        for batch in _BATCHES:
            with timed(f"generate, {batch} at a time", len(few)):
                _generate(bare, few, batch)
    await models.close()
    rates = {side: count / seconds[side] for side, count in done.items()}
    return rates, fmean(prefix.tokens for prefix in cached)


def main() -> None:
    parser = parser_for("rerank", __doc__)
    parser.add_argument("--model", default=SMALL_MODEL, help="one that transformers can load")
    parser.add_argument("--requests", type=int, default=96, help="the baseline gets one in twelve")
    options = parser.parse_args()
    skills, requests = random_requests(options.requests + 1)
    models = LocalModels.load(Settings(model=options.model, rerank="pointwise"))
    served = models.language_model
    assert served
    bare = BareModel(options.model, served.device, served.dtype)
    rates, card_tokens = uvloop.run(_in_turns(models, bare, skills, requests))
    best = max(rate for side, rate in rates.items() if side != _OURS)
    table = {side: {_QPS: rate} for side, rate in rates.items()}
    report(options, table, card_tokens=card_tokens, ratio=rates[_OURS] / best)


if __name__ == "__main__":
    main()
