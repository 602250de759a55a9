"""The `Generator` at a URL. The server is asked to keep to a schema, and is not trusted to."""

import json
from functools import partial

from jsonschema import Draft202012Validator
from pydantic_core import from_json

from skillyard_server.models.interface import COPIED_FROM, Generated, Prompt, Schema
from skillyard_server.models.url.breaker import Breaker
from skillyard_server.models.url.chat import ChatClient, Choice
from skillyard_server.models.url.errors import ModelUnavailableError
from skillyard_server.models.url.sender import Calls, Sender
from skillyard_server.settings import Settings

PROBE = Prompt(
    (),
    'Answer in JSON, with null for "answer".',
    {
        "type": "object",
        "properties": {"answer": {"type": "null"}},
        "required": ["answer"],
        "additionalProperties": False,
    },
)


class UrlGenerator:
    """It sends nothing while `reranking` is open, so that one request does not wait twice for a
    silent server."""

    def __init__(self, client: ChatClient, settings: Settings, reranking: Breaker) -> None:
        self._max_tokens, self._reranking = settings.generated_tokens, reranking
        self.sender = Sender("filling arguments", client, self._calls(PROBE), settings)

    async def __call__(self, prompt: Prompt, timeout: float) -> Generated:
        self._reranking.check()
        text, _ = await self.sender.send(self._calls(prompt), timeout)
        return Generated(text)

    def _calls(self, prompt: Prompt) -> Calls[str]:
        schema = json.loads(json.dumps(prompt.schema), object_hook=_standard)
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        options = {"max_tokens": self._max_tokens, "response_format": form}
        return Calls([prompt.text], options, partial(_fitting, schema))


def _standard(part: Schema) -> Schema:
    return {name: value for name, value in part.items() if name != COPIED_FROM}


def _fitting(schema: Schema, choices: list[Choice]) -> str:
    text = choices[0].text
    try:
        # Python's own parser would let NaN and half a surrogate pair through.
        answer = from_json(text, allow_inf_nan=False)
        fits = Draft202012Validator(schema).is_valid(answer)
    except ValueError:
        fits = False
    if not fits:
        raise ModelUnavailableError("nonsense", "its answer does not fit the JSON schema")
    return json.dumps(answer, ensure_ascii=False)  # Of a repeated key, only the last was checked.
