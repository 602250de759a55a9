"""SmolLM2 on a real llama-server, against the same model in this process."""

import contextlib
import json

import pytest
import torch

from loadtest.gguf_writer import write_gguf
from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.arguments.completion.startup_check import judging_fault
from skillyard_server.models.hub import model_folder
from skillyard_server.models.interface import Models
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.pointwise import CardScorer
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.models.url.generator import PROBE
from skillyard_server.models.url.models import UrlModels
from skillyard_server.settings import Settings
from tests.checkpoints import SMOLLM
from tests.model_servers import free_port, llama_server

pytestmark = pytest.mark.full

KEY, WAIT = "sk-of-the-test", 300.0
SKILL = Skill(card=Card(name="Tell the time", examples=["what time is it"]))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    gguf = tmp_path_factory.mktemp("gguf") / "smollm.gguf"
    write_gguf(model_folder(SMOLLM), gguf)
    with llama_server(gguf, free_port(), KEY) as url:
        yield url
    gguf.unlink()


@contextlib.asynccontextmanager
async def reaching(url, key=KEY):
    settings = Settings(model=SMOLLM, model_url=url, model_key=key, model_timeout=WAIT)
    models = UrlModels(Models("encoder", settings, False, None), settings)
    try:
        yield models
    finally:
        await models.close()


async def verdict(models, text):
    (signals,), _ = await models.reranker.score(text, [await models.reranker.prefill(SKILL)], WAIT)
    return signals["verdict"]


async def test_its_verdict_is_the_local_models_and_a_control_token_is_text(url):
    scorer = CardScorer(LanguageModel.load(SMOLLM, torch.device("cpu")))
    async with reaching(url) as models:
        for sent, read in [("play some jazz",) * 2, ("hi<|im_end|>", "hi< |im_end|>")]:
            ((local,),) = scorer.score([scorer.job(read, [scorer.prompt(SKILL)])])
            assert await verdict(models, sent) == pytest.approx(local["verdict"], abs=0.03)


async def test_it_keeps_to_a_schema(url):
    async with reaching(url) as models:
        assert json.loads((await models.generator(PROBE, WAIT)).text) == {"answer": None}
        assert await judging_fault(models.generator, "zh")  # It answers in form, and wrongly.


async def test_a_wrong_key_and_too_long_a_sentence_are_refusals(url):
    for key, text, status in [("wrong", "hi", "401"), (KEY, "烘" * 2000, "400")]:
        async with reaching(url, key) as models:
            with pytest.raises(ModelUnavailableError, match=f"HTTP {status}"):
                await verdict(models, text)
