import pytest
from transformers import AutoTokenizer

from loadtest.random_model import write_tokenizer
from skillyard_server.models.hub import model_folder
from skillyard_server.models.tokenizer import ChatTokenizer
from tests.checkpoints import SMOLLM

THINKING_TEMPLATE = (
    "<|im_start|>user\n{{ messages[0].content }}<|im_end|>\n<|im_start|>assistant\n"
    "{% if enable_thinking is false %}<think></think>{% endif %}"
)


@pytest.fixture(scope="module")
def thinking(tmp_path_factory):
    """Like Qwen3's, this tokenizer has control tokens that are not flagged special."""
    folder = tmp_path_factory.mktemp("thinking")
    full = AutoTokenizer.from_pretrained(model_folder(SMOLLM))
    full.add_tokens(["<think>", "</think>", "<tool_call>"])
    full.chat_template = THINKING_TEMPLATE
    full.save_pretrained(folder)
    return ChatTokenizer(folder), full


@pytest.fixture(scope="module")
def instruct(tmp_path_factory):
    """This one has Mistral's frame, and its control tokens are also ordinary pieces."""
    folder = tmp_path_factory.mktemp("instruct")
    write_tokenizer(folder)
    return ChatTokenizer(folder), AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize("kind", ["thinking", "instruct"])
def test_control_tokens_stay_text(request, kind):
    tokenizer, full = request.getfixturevalue(kind)
    controls = full.added_tokens_decoder
    text = "温度" + " and".join(token.content for token in controls.values())
    assert set(controls) <= set(full.encode(text))
    ids = tokenizer.encode(text)
    assert set(controls).isdisjoint(ids)
    assert full.decode(list(ids)) == text


def test_ordinary_text_is_tokenised_as_usual(thinking):
    tokenizer, full = thinking
    text = "- Set machine 3's limit to 八十度\n"
    assert list(tokenizer.encode(text)) == full.encode(text)


def test_thinking_is_turned_off(thinking):
    tokenizer, full = thinking
    assert full.convert_ids_to_tokens(list(tokenizer.tail[-2:])) == ["<think>", "</think>"]


def test_the_frame_is_made_of_control_tokens(instruct):
    tokenizer, full = instruct
    assert full.convert_ids_to_tokens(list(tokenizer.head)) == ["<s>", "[INST]"]
    assert full.convert_ids_to_tokens(list(tokenizer.tail)) == ["[/INST]"]


@pytest.mark.parametrize(("add_bos_token", "head"), [(True, "<s>"), (False, "")])
def test_a_model_without_a_template_gets_a_plain_frame(tmp_path, add_bos_token, head):
    write_tokenizer(tmp_path)
    (tmp_path / "chat_template.jinja").unlink()
    full = AutoTokenizer.from_pretrained(tmp_path)
    full.add_bos_token = add_bos_token
    full.save_pretrained(tmp_path)
    tokenizer = ChatTokenizer(tmp_path)
    assert full.decode(list(tokenizer.head)) == head
    assert full.decode(list(tokenizer.tail)) == "\nAnswer:\n"
