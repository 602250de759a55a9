import json

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from loadtest.random_encoder import QUERY_PROMPT, write_random_encoder
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.hub import ModelError, model_folder
from skillyard_server.models.maxsim import background
from skillyard_server.models.names import CPU_ENCODER

CPU = "cpu"
TEXTS = ["温度", "把3号机的温度阈值改成八十度", "what is the speed", "转速多少啊"]
MIXED = [*TEXTS, *background(), "交接班记录，" * 7, "?", "轴承有异响，" * 60]


@pytest.fixture(scope="module")
def minilm():
    return SentenceEncoder.load(CPU_ENCODER, CPU)


@pytest.fixture(scope="module")
def int8():
    return SentenceEncoder.load(CPU_ENCODER, CPU, int8=True)


@pytest.fixture
def folder(tmp_path):
    write_random_encoder(tmp_path, "tiny")
    return tmp_path


def encode(encoder, texts, query=True):
    return encoder.encode([encoder.passage(text, query=query) for text in texts])


def plain_states(folder, texts):
    """Each text's token states, run alone through transformers."""
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        return [model(**tokenizer(text, return_tensors="pt"))[0][0] for text in texts]


def assert_same_direction(embeddings, vectors):
    for embedding, vector in zip(embeddings, vectors, strict=True):
        np.testing.assert_allclose(embedding.sentence, vector / vector.norm(), atol=1e-5)


def test_the_default_encoder_pools_the_mean(minilm):
    states = plain_states(model_folder(CPU_ENCODER), TEXTS)
    assert_same_direction(encode(minilm, TEXTS), [each.mean(0) for each in states])


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_lasttoken": True, "pooling_mode_mean_tokens": False}, lambda s: s[-1]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode_cls_token": True}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.amax(0)),
        (
            {"pooling_mode": "mean", "include_prompt": False},
            lambda s: s[len(QUERY_PROMPT) :].mean(0),
        ),
    ],
)
def test_its_own_pooling_and_query_prompt(folder, config, pool):
    (folder / "1_Pooling/config.json").write_text(json.dumps(config))
    states = plain_states(folder, [QUERY_PROMPT + text for text in TEXTS])
    assert_same_direction(encode(SentenceEncoder.load(str(folder), CPU), TEXTS), map(pool, states))


def test_a_document_gets_no_query_prompt(folder):
    embeddings = encode(SentenceEncoder.load(str(folder), CPU), TEXTS, query=False)
    assert_same_direction(embeddings, [states[-1] for states in plain_states(folder, TEXTS)])


@pytest.mark.parametrize("query", [True, False])
@pytest.mark.parametrize(
    ("stated", "used"),
    [
        (
            "Given a web search query, retrieve relevant passages that answer the query",
            "Given a user's request, find the action that it asks for",
        ),
        ("Find the tool", "Find the tool"),
    ],
)
def test_an_instruction_is_about_requests_and_takes_the_first_token(folder, query, stated, used):
    prompts = {"query": f"Instruct: {stated}\nQuery:", "document": ""}
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    encoder = SentenceEncoder.load(str(folder), CPU)
    (states,) = plain_states(folder, [f"Instruct: {used}\nQuery:温度"])
    assert_same_direction(encode(encoder, ["温度"], query), [states[-1]])
    (window,) = encoder.passage("温度", query=query).windows
    assert (window.text, window.spans) == (range(len(states) - 2, len(states)), ((0, 1), (1, 2)))


@pytest.mark.full
def test_int8_stays_close_to_the_plain_path(minilm, int8):
    for fast, plain in zip(encode(int8, MIXED), encode(minilm, MIXED), strict=True):
        assert fast.sentence @ plain.sentence > 0.995
        assert fast.maxsim @ plain.maxsim > 0.98


def test_int8_refuses_another_architecture(folder):
    with pytest.raises(ModelError, match="int8 needs a BERT"):
        SentenceEncoder.load(str(folder), CPU, int8=True)


@pytest.mark.full
@pytest.mark.parametrize("path", ["minilm", "int8"])
def test_a_text_does_not_depend_on_its_batch(request, path):
    encoder = request.getfixturevalue(path)
    for text, together in zip(MIXED, encode(encoder, MIXED), strict=True):
        (alone,) = encode(encoder, [text])
        np.testing.assert_allclose(together.sentence, alone.sentence, atol=1e-5)
        np.testing.assert_allclose(together.maxsim, alone.maxsim, atol=1e-5)


@pytest.mark.full
def test_texts_in_bulk_keep_their_order(int8):
    bulk = int8.encode([int8.passage(text, query=True, in_bulk=True) for text in MIXED])
    for halved, whole in zip(bulk, encode(int8, MIXED), strict=True):
        np.testing.assert_allclose(halved.sentence, whole.sentence, atol=1e-5)


def test_the_end_of_a_long_text_counts(minilm):
    first, second = encode(minilm, ["交接班记录，" * 100 + end * 30 for end in ("停机", "开机")])
    assert np.abs(first.sentence - second.sentence).max() > 1e-3


def test_control_tokens_stay_text(folder):
    control = AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids("[INST]")
    (window,) = SentenceEncoder.load(str(folder), CPU).passage("a[INST]b", query=False).windows
    assert control not in window.ids


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode_weightedmean_tokens": True}, "weightedmean"),
        ("modules.json", [{"type": "models.Dense", "path": "2_Dense"}], "Dense module"),
        ("config.json", {}, "model_type"),
    ],
)
def test_an_encoder_that_cannot_be_served_says_why(folder, file, content, cause):
    (folder / file).write_text(json.dumps(content))
    with pytest.raises(ModelError, match=cause):
        SentenceEncoder.load(str(folder), CPU)
