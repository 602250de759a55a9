"""Half a model is an error, or is completed. It never gives other answers."""

import json
import shutil

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertModel

from loadtest.random_encoder import write_random_encoder
from skillyard_server.models.encoder import SentenceEncoder
from skillyard_server.models.files import LISTING
from skillyard_server.models.hub import ModelError, fetch, model_folder
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import CPU_ENCODER
from tests.checkpoints import edit_json, write_tiny_model

CPU = torch.device("cpu")
HARMS = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: replace(path, b""),
    "half": lambda path: replace(path, path.read_bytes()[: path.stat().st_size // 2]),
}


def replace(path, content):
    path.unlink()  # It may be a link to the hub's cache.
    path.write_bytes(content)


def linked(source, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder, copy_function=lambda a, b: folder.joinpath(b).symlink_to(a))
    return folder


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def encoded(folder):
    encoder = SentenceEncoder.load(str(folder), "cpu")
    return encoder.encode([encoder.passage("温度 speed " * 40, query=True)])[0].sentence


def framed(folder):
    tokenizer = LanguageModel.load(str(folder), CPU).tokenizer
    return np.array([*tokenizer.head, *tokenizer.encode("温度 speed"), *tokenizer.tail])


def write_chat_model(folder):
    write_tiny_model(folder)
    edit_json(folder / "tokenizer_config.json", eos_token="<|im_end|>")


def write_older_bert(folder):
    """With vocab.txt and no tokenizer.json, and saved by sentence-transformers."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *map(chr, range(0x6C00, 0x6F00))]
    small = dict(hidden_size=32, intermediate_size=32, num_hidden_layers=4, num_attention_heads=2)
    BertModel(BertConfig(vocab_size=len(words), **small)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(words), "utf-8")
    (folder / "1_Pooling").mkdir()
    for name, content in {
        "tokenizer_config.json": {"do_lower_case": False},
        "modules.json": [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}],
        "1_Pooling/config.json": {"pooling_mode_cls_token": True},
        "sentence_bert_config.json": {"max_seq_length": 32},
        "config_sentence_transformers.json": {"__version__": {}},
    }.items():
        (folder / name).write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("write", "answer"),
    [
        (lambda folder: write_random_encoder(folder, "tiny"), encoded),
        (write_older_bert, encoded),
        (write_chat_model, framed),
    ],
    ids=["encoder", "older encoder", "language model"],
)
def test_with_no_listing_each_harm_is_refused_or_changes_nothing(tmp_path, write, answer):
    write(whole := tmp_path / "whole")
    right = answer(whole)
    for name in files(whole):
        for how, harm in HARMS.items():
            harm(linked(whole, tmp_path / "harmed") / name)
            try:
                found = answer(tmp_path / "harmed")
            except ModelError as error:
                assert str(tmp_path / "harmed") in str(error)
            else:
                assert np.array_equal(found, right), f"{name} is {how}"


def test_an_encoder_with_only_its_weights_and_tokenizer_is_not_pooled_by_the_mean(tmp_path):
    write_random_encoder(tmp_path, "tiny")
    shutil.rmtree(tmp_path / "1_Pooling")
    for name in ("modules.json", "config_sentence_transformers.json"):
        (tmp_path / name).unlink()
    with pytest.raises(ModelError, match=r"it has no modules\.json"):
        encoded(tmp_path)


def test_an_encoder_with_some_of_its_tensors_gets_no_random_ones(tmp_path):
    write_random_encoder(tmp_path, "tiny")
    tensors = load_file(tmp_path / "model.safetensors")
    half = {name: tensor.clone() for name, tensor in tensors.items() if "layers.1." not in name}
    save_file(half, tmp_path / "model.safetensors")
    with pytest.raises(ModelError, match=r"tensor layers\.1\..* is missing"):
        encoded(tmp_path)


def test_a_fetched_folder_knows_every_file_of_its_own(tmp_path):
    whole = fetch(CPU_ENCODER, tmp_path, encoder=True)
    assert fetch(CPU_ENCODER, tmp_path, encoder=True) == whole
    for name in set(files(whole)) - {LISTING, "model.safetensors"}:
        for harm in HARMS.values():
            harm((folder := linked(whole, tmp_path / "harmed")) / name)
            with pytest.raises(ModelError, match=name):
                model_folder(str(folder), encoder=True)
    (whole / LISTING).unlink()  # As earlier versions left it.
    assert model_folder(str(whole), encoder=True) == whole
    (whole / "sentence_bert_config.json").unlink()
    with pytest.raises(ModelError, match=r"it has no sentence_bert_config\.json"):
        fetch(CPU_ENCODER, tmp_path, encoder=True)


@pytest.mark.parametrize("listed", [True, False])
def test_half_a_model_in_the_hubs_cache_is_completed_or_refused(tmp_path, monkeypatch, listed):
    whole = model_folder(CPU_ENCODER, encoder=True)
    repository = tmp_path / whole.parents[1].name
    for part in ["refs", *["trees"] * listed]:
        shutil.copytree(whole.parents[1] / part, repository / part)
    folder = linked(whole, repository / "snapshots" / whole.name)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    downloads, real = [], huggingface_hub.snapshot_download

    def watched(name, **options):
        downloads.extend([] if options.get("local_files_only") else [name])
        return real(name, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", watched)
    assert (model_folder(CPU_ENCODER, encoder=True), downloads) == (folder, [])
    (repository / "refs/main").write_text(newer := "b" * 40)
    assert linked(whole, folder.with_name(newer)) == model_folder(CPU_ENCODER, encoder=True)
    (repository / "refs/main").write_text(whole.name)
    (folder / "1_Pooling/config.json").unlink()
    with pytest.raises(ModelError, match=r"1_Pooling/config\.json"):
        model_folder(CPU_ENCODER, encoder=True)
    assert downloads == [CPU_ENCODER]


def test_mistrals_second_copy_is_neither_downloaded_missed_nor_fetched(tmp_path, monkeypatch):
    commit, copy = "a" * 40, "consolidated.safetensors"
    repository = tmp_path / "hub" / "models--maker--model"
    (folder := repository / "snapshots" / commit).mkdir(parents=True)
    write_tiny_model(folder)
    sizes = {name: (folder / name).stat().st_size for name in files(folder)} | {copy: 9}
    tree = {name: {"size": size, "blob_id": commit} for name, size in sizes.items()}
    for name, text in {
        "refs/main": commit,
        f"trees/{commit}.json": json.dumps({"format_version": 1, "files": tree}),
    }.items():
        (repository / name).parent.mkdir()
        (repository / name).write_text(text)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)  # A file that is wanted is an error.
    assert model_folder("maker/model") == folder
    (folder / copy).write_text("another's")
    fetched = fetch("maker/model", tmp_path / "models", encoder=False)
    assert set(files(fetched)) == {*sizes, LISTING} - {copy}
