"""A whole deployment whose language model is at a URL, and comes and goes."""

import asyncio
import contextlib
import os
import time

import pytest
import torch
from pydantic import ValidationError

from skillyard import AsyncClient
from skillyard_protos.v1 import doctor_pb2
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.router_pb2 import RerankRequest
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.doctor.faults import words
from skillyard_server.labels import Label
from skillyard_server.models.hub import ModelError
from skillyard_server.models.names import CPU_ENCODER, GPU_ENCODER
from skillyard_server.models.profile import choose_profile
from skillyard_server.observability.progress import silent
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack
from tests.kiln import KILN, kiln_up
from tests.model_servers import ScriptedServer, able, completion
from tests.processes import eventually

URL, KEY, SAID = "http://127.0.0.1:8000/v1", "sk-s3cret", "2号烘箱现在的湿度"
ASKED = RerankRequest(text=SAID, skills=["query_humidity", "query_power", "query_target"])


@pytest.fixture
def server():
    with contextlib.closing(ScriptedServer()) as running:
        yield running


@pytest.mark.parametrize("end", ["", "/", "/v1/", "/v1/chat/completions"])
def test_a_release_records_the_base_url_without_credentials(end):
    settings = Settings(model_url=f"http://ann:s3cret@127.0.0.1:8000{end}")
    assert settings.models == Settings().models | {"model_url": URL}
    assert "model_url" not in Settings().models


@pytest.mark.parametrize(
    "given",
    [
        dict(model_url="ann:s3cret@127.0.0.1:8000"),
        dict(model_url=f"{URL}?key=s3cret"),
        dict(model_url="http://ann:s3cret/1@127.0.0.1/v1"),
        dict(model_url="http://ann:1/s3cret@127.0.0.1/v1"),
        dict(model_key="s3cret\nHost: a"),
        dict(model_key="s3cret", model_url="http://ann:s3cret@127.0.0.1/v1"),
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(given):
    with pytest.raises(ValidationError) as raised:
        Settings(**given)
    assert "s3cret" not in str(raised.value)


def test_a_key_goes_only_to_the_url_that_it_was_given_for():
    own = Settings(model="m", model_url=URL, model_key=KEY)
    other = own.with_models(own.models | {"model_url": "http://127.0.0.1:9000/v1"})
    assert (other.model_address, bool(other.model_key)) == ("http://127.0.0.1:9000/v1", False)
    assert own.with_models(Settings().models).models == Settings().models
    for settings in (own, Settings(model_key=KEY)):
        taken = settings.with_models(own.models)
        assert (taken.model_address, taken.model_key.get_secret_value()) == (URL, KEY)


@pytest.mark.parametrize(("profile", "encoder"), [(None, CPU_ENCODER), ("gpu", GPU_ENCODER)])
def test_no_language_model_is_loaded(monkeypatch, profile, encoder):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    chosen = choose_profile(Settings(profile=profile, model="m", model_url=URL))
    assert (chosen.encoder, chosen.model) == (encoder, None)


@pytest.mark.parametrize(
    ("given", "cause"), [({}, "needs --model"), (dict(model="m", rerank="listwise"), "listwise")]
)
async def test_what_cannot_work_is_refused_at_once(given, cause):
    with pytest.raises(ModelError, match=cause):
        await ModelLoader().load(Settings(model_url=URL, **given), silent)


def test_the_doctor_has_every_finding_in_both_languages():
    for part in ("faults", "checks"):
        assert words("zh")[part].keys() == words("en")[part].keys()


@pytest.mark.full
async def test_without_the_model_the_answer_is_the_encoders_own_and_in_time(server):
    pack = load_pack(KILN)
    settings = Settings(model="m", model_url=server.url, profile="cpu", rerank="pointwise")
    rows = [Label(text, name) for name, entry in pack.entries.items() for text in entry.positives]
    async with start_engine(pack, Settings(profile="cpu"), labels=rows) as plain:
        alone = await plain.rerank(ASKED, 60)
    async with start_engine(pack, settings, labels=rows) as engine:
        ranked = await engine.rerank(ASKED, 60)
        assert engine.release.fitted.weights["verdict"] > 0
        assert ranked.confidence != alone.confidence
        assert len(engine.router.completer.passed) == 4

        server.answer = lambda _: completion("Well")
        assert await engine.rerank(ASKED, 60) == alone
        server.answer, began = lambda _: None, time.monotonic()
        results = [await AsyncClient(engine, timeout=3).route(SAID) for _ in range(20)]
        assert {result.response.commands[0].skill for result in results} == {"query_humidity"}
        assert time.monotonic() - began < 15  # Each would wait for 1.5 s, if it asked the model.

        # A calibration that the model cannot finish is the encoder's too.
        builder = engine.builder(pack, None, silent)
        unfinished = await builder.build(rows)
        assert unfinished.fitted.without_model
        server.answer = able
        assert await engine.for_evaluation(unfinished).rerank(ASKED, 60) == alone
        async with asyncio.timeout(60):
            while (again := await engine.rerank(ASKED, 60)) == alone:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        assert again == ranked
        assert (await builder.build(rows, fitted=unfinished.fitted)).id == engine.release.id


@pytest.mark.full
def test_a_server_starts_without_the_model_and_takes_it_up_through_the_gate(server, tmp_path):
    def findings():
        found = kiln.call(doctor_pb2.DiagnoseRequest()).diagnoses
        return [each.code for each in found if each.code.startswith("model")]

    def is_reranked():
        return "verdict" in kiln.call(ASKED).candidates[0].signals

    server.close()
    flags = "--model=m", f"--model-url={server.url}"
    env = {"SKILLYARD_MODEL_KEY": KEY, "SKILLYARD_RERANK": "pointwise"}
    with kiln_up(tmp_path, *flags, env=os.environ | env) as kiln, kiln.client() as client:
        assert client.ask(SAID).response.commands[0].skill == "query_humidity"
        assert "连不上它的服务器" in kiln.cli("doctor", "--language=zh", status=1)
        assert not any("SKILLYARD_MODEL_KEY" in child.environ() for child in kiln.running.children)

        server.start()
        assert eventually(is_reranked)
        assert [each.action for each in kiln.releases().releases] == ["models", "import"]
        assert eventually(lambda: kiln.running.log.read_text().count("will fill arguments") == 2)
        assert findings() == []
        assert server.headers[0]["Authorization"] == f"Bearer {KEY}"

        server.answer = lambda _: (401, {"error": f"{KEY} has expired"})
        assert not is_reranked()
        assert findings() == ["model_refusing"]
        server.answer = lambda body: (
            completion("Sure!") if "response_format" in body else able(body)
        )
        assert eventually(is_reranked)
        assert findings() == ["model_not_filling", "model_missed"]

        kiln.call(pb.RollbackRequest())
        assert eventually(lambda: "a rollback chose" in kiln.running.log.read_text())
        assert not is_reranked()
        assert "model_unfitted" in findings()
    kept = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in kept if KEY.encode() in path.read_bytes()] == []
