"""When the language model is asked to choose, and how far its word goes. The encoder is real."""

import contextlib
import json

import pytest

from skillyard import AsyncClient, errors
from skillyard_protos.v1.router_pb2 import RerankRequest
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.models.reranker.prompt import card_heading
from skillyard_server.models.url.reranker import CardText
from skillyard_server.observability.progress import silent
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack

pytestmark = pytest.mark.full

WAIT = 60
EXAMPLES = {
    "open_valve": ["打开阀门", "把阀门打开", "开阀"],
    "close_valve": ["关闭阀门", "把阀门关上", "关阀"],
    "start_fan": ["启动风机", "把风机开起来", "开风机"],
    "read_level": ["液位多少", "查一下液位", "水位有多高"],
    "read_power": ["功率多少", "查一下功率", "耗电有多大"],
    "read_speed": ["转速多少", "查一下转速", "转得有多快"],
}
VAGUE = "那边弄一下"


class Knowing:
    """Knows the examples and the names, and takes any other sentence for its `favourite`."""

    def __init__(self, knows=True):
        self.knows, self.favourite, self.error, self.asked = knows, "", None, []

    async def prefill(self, skill):
        return CardText(card_heading(skill))

    async def score(self, text, cards, timeout=None):
        self.asked.append((text, timeout))
        if self.error:
            raise self.error("no")
        meant = (
            name for name, texts in EXAMPLES.items() if text in [*texts, name.replace("_", " ")]
        )
        right = next(meant, self.favourite) if self.knows else "?"
        size = 1 if timeout is None else 100
        return [{"verdict": size * (right in card.heading)} for card in cards], 1


@contextlib.asynccontextmanager
async def serving(folder, model, examples=True):
    tools = [
        {
            "name": name,
            "description": texts[0],
            "effect": "read" if name.startswith("read") else "write",
            "examples": texts * examples,
        }
        for name, texts in EXAMPLES.items()
    ]
    (folder / "tools.json").write_text(json.dumps(tools))
    settings = Settings(profile="cpu", data_dir=folder)
    async with contextlib.aclosing(ModelLoader()) as loader:
        (await loader.load(settings, silent)).reranker = model
        async with start_engine(
            load_pack(folder / "tools.json"), settings, loader=loader
        ) as engine:
            model.asked.clear()
            yield engine


def ranked(engine, text, **options):
    return engine.rerank(RerankRequest(text=text, skills=EXAMPLES, uncapped=True, **options), WAIT)


async def test_it_is_asked_once_for_a_doubtful_command_and_never_for_a_clear_one(tmp_path):
    async with serving(tmp_path, model := Knowing()) as engine:
        route = AsyncClient(engine, timeout=WAIT).route
        assert (await route("查一下液位，然后打开阀门")).decision == "execute"
        assert not model.asked
        await route(vague := f"{VAGUE}，那个东西，就老样子")
        ((text, timeout),) = model.asked
        assert (len(text), timeout <= WAIT / 2) == (len(vague), True)


async def test_its_word_lets_a_read_run_and_never_a_write(tmp_path):
    async with serving(tmp_path, model := Knowing()) as engine:
        for skill, sure in [("read_level", True), ("open_valve", False)]:
            model.favourite = skill
            ranking = await ranked(engine, VAGUE)
            assert (ranking.candidates[0].skill, ranking.confidence >= 0.9) == (skill, sure)


@pytest.mark.parametrize(
    "error", [errors.DeadlineExceededError, errors.OverloadedError, errors.InvalidRequestError]
)
async def test_when_it_is_late_busy_or_refuses_the_encoder_answers(tmp_path, error):
    async with serving(tmp_path, model := Knowing()) as engine:
        model.error, alone = error, await ranked(engine, VAGUE, encoder_only=True)
        ranking = await ranked(engine, VAGUE)
    assert (ranking.candidates, ranking.confidence) == (alone.candidates, alone.confidence)
    assert (alone.model_would_help, len(model.asked), engine.router.misses) == (True, 1, 1)


@pytest.mark.parametrize("examples", [True, False])
@pytest.mark.parametrize("knows", [True, False])
async def test_only_a_model_that_reads_the_cards_is_asked(tmp_path, knows, examples):
    async with serving(tmp_path, model := Knowing(knows), examples) as engine:
        await ranked(engine, VAGUE)
    assert (engine.release.fitted.weights["head"] < ENCODER_WEIGHTS["head"]) == knows
    assert bool(model.asked) == knows
