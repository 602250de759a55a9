"""A language model alone: every tool in one cached prompt, and the call generated under a grammar.

A tool is a Python signature, the first sentence of its description, and its examples. Whole JSON
schemas would be four times as long, which takes a CPU hours to read.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from skillyard_server.models.decoder import Decoder
from skillyard_server.models.generation.grammar import Constraint, Vocabulary
from skillyard_server.models.language_model import LanguageModel

Tool = Mapping[str, Any]
Call = tuple[str | None, dict[str, Any]]

_OPENING = "These are the functions.\n\n"
_CLOSING = """def book_room(room, date=None, topic=None)

For each request, call one function, in JSON. Omit the arguments that the request does not state. \
Answer null if no function fits.

Request: "帮我订明天的海棠厅"
{"book_room": {"room": "海棠厅", "date": "明天"}}

Request: "Can you knit me a scarf?"
null

Request: "Book the Oak Room"
{"book_room": {"room": "Oak Room"}}

"""
_PIECE, _ROOM, _LONGEST_ANSWER = 512, 8192, 120  # Tokens.
_SHARED = -1  # Stands for a request's number on the tokens that all of them see.


class AllTools:
    """The requests of a batch attend to one copy of the prompt's keys and values."""

    def __init__(self, model: LanguageModel, tools: Sequence[Tool]) -> None:
        """The model is on the plain decoder, with any products."""
        assert isinstance(model.forward, Decoder)
        self._model, self._decoder = model, model.forward
        self._vocabulary = Vocabulary(model.tokenizer, model.vocabulary)
        self._schema = {"anyOf": [{"type": "null"}, *map(_call, tools)]}
        text = _OPENING + "".join(line for tool in tools for line in _described(tool)) + _CLOSING
        ids = model.tokenizer.head + model.tokenizer.encode(text)
        self.prompt_tokens, self._owners = len(ids), torch.empty(0, dtype=torch.long)
        # [layers, 2, key heads, tokens, head size]
        self._held = self._decoder.empty_kv(len(ids) + _ROOM).permute(0, 2, 3, 1, 4).contiguous()
        for first in range(0, len(ids), _PIECE):
            self._read({_SHARED: ids[first : first + _PIECE]})

    def __call__(self, texts: Sequence[str]) -> list[Call]:
        self._owners, encode = self._owners[: self.prompt_tokens], self._model.tokenizer.encode
        answers = [Constraint(self._vocabulary, self._schema) for _ in texts]
        unread: dict[int, Sequence[int]] = {
            at: encode(f"Request: {json.dumps(text, ensure_ascii=False)}\n")
            for at, text in enumerate(texts)
        }
        while unread:
            allowed = torch.stack([torch.from_numpy(answers[at].allowed()) for at in unread])
            tokens, _ = self._model.best_tokens(self._read(unread), allowed)
            taken = {at: answers[at].advance(int(t)) for at, t in zip(unread, tokens, strict=True)}
            unread = {
                at: ids
                for at, ids in taken.items()
                if not answers[at].done and len(answers[at].ids) < _LONGEST_ANSWER
            }
        calls = (json.loads(answer.text) if answer.done else None for answer in answers)
        return [next(iter(call.items())) if call else (None, {}) for call in calls]

    @torch.inference_mode()
    def _read(self, unread: Mapping[int, Sequence[int]]) -> Tensor:
        """The state after each request's last token."""
        new = torch.tensor([owner for owner, ids in unread.items() for _ in ids])
        first, owners = len(self._owners), torch.cat([self._owners, new])
        self._owners, order = owners, torch.arange(len(owners))
        seen = ((owners == new[:, None]) | (owners == _SHARED)) & (order <= order[first:, None])
        mask = torch.where(seen, 0.0, -torch.inf).repeat_interleave(self._decoder.heads_per_key, 0)

        def attention(layer: int, queries: Tensor, keys_values: Tensor) -> Tensor:
            held = self._held[layer, :, None, :, : len(owners)]
            held[:, 0, :, first:] = keys_values.permute(1, 2, 0, 3)
            by_key = queries.unflatten(1, (held.shape[2], -1)).transpose(0, 1).flatten(1, 2)
            mixed = functional.scaled_dot_product_attention(by_key[None], held[0], held[1], mask)
            return mixed.reshape(held.shape[2], len(new), -1).transpose(0, 1).flatten(1)

        ids = torch.tensor([token for own in unread.values() for token in own])
        states = self._decoder.forward(torch.stack([ids, seen.sum(1) - 1]), attention, None)
        return states[torch.tensor([*map(len, unread.values())]).cumsum(0) - 1]


def _described(tool: Tool) -> Iterator[str]:
    parameters = tool.get("parameters", {})
    required = parameters.get("required", ())
    names = (name + "=None" * (name not in required) for name in parameters.get("properties", {}))
    yield f"def {tool['name']}({', '.join(names)})\n"
    summary = re.split(r"\.\s|\.$", tool.get("description", ""))[0]
    if summary not in ("", tool["name"].replace("_", " ")):
        yield f"# {' '.join(summary.split())}\n"
    if examples := tool.get("examples"):
        yield f"# e.g. {' / '.join(examples)}\n"


def _call(tool: Tool) -> dict[str, Any]:
    arguments = _shape({"properties": {}, **tool.get("parameters", {})})
    return _closed({tool["name"]: arguments}) | {"required": [tool["name"]]}


def _shape(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Its types and choices alone."""
    if "properties" in schema:
        return _closed({name: _shape(each) for name, each in schema["properties"].items()})
    if schema.get("type") == "array":
        return {"type": "array", "items": _shape(schema.get("items", {}))}
    return next(({key: schema[key]} for key in ("enum", "type") if key in schema), {})


def _closed(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}
