"""OpenAI's chat completions and list of models, as a way to `Handle`."""

import json
import time
from collections.abc import Awaitable
from typing import Any, Literal, Protocol

from google.protobuf.message import Message as Proto
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from skillyard.errors import InvalidRequestError
from skillyard.pipeline.tracing import trace_id
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY, Refusal
from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_server.console.bodies import json_body_of, refused, status_of
from skillyard_server.sessions.history import History, Message

MODEL = "skillyard"
CHAT_PATHS = ("/v1/chat/", "/v1/models")

_USER_HEADER = "x-openwebui-user-id"  # Open WebUI names its user here, and not in the body.
_NO_TOKENS = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Call(Protocol):
    """An RPC by its name. `Handle` may come with a chat's history, and then writes Markdown."""

    def __call__(
        self,
        name: str,
        request: Proto,
        authorization: str,
        timeout: float,
        history: History | None = None,
        /,
    ) -> Awaitable[Any]: ...


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: list[_Part] | str | None = None

    @property
    def parts(self) -> list[_Part]:
        return self.content if isinstance(self.content, list) else [_Part(text=self.content)]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text and part.type == "text")


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Completion(BaseModel):
    """All other fields steer a language model, and are ignored."""

    messages: list[_Message] = Field(min_length=1)
    model: str | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    user: str | None = None
    safety_identifier: str | None = None


def chat_routes(call: Call, console_url: str) -> list[Route]:
    started = int(time.time())

    async def models(request: Request) -> Response:
        await call("GetRelease", GetReleaseRequest(), _authorization(request), DEFAULT_TIMEOUT)
        name = request.path_params.get("name")
        model = {"id": name or MODEL, "object": "model", "created": started, "owned_by": MODEL}
        return JSONResponse(model if name else {"object": "list", "data": [model]})

    async def completions(request: Request) -> Response:
        # A stranger is turned away before their body is read.
        await call("GetRelease", GetReleaseRequest(), _authorization(request), DEFAULT_TIMEOUT)
        asked = _parsed(await json_body_of(request))
        history = _history(asked, console_url or str(request.base_url))
        turn = HandleRequest(
            text=history.messages[-1].text,
            caller=asked.user or asked.safety_identifier or request.headers.get(_USER_HEADER, ""),
            trace_id=trace_id(""),
        )
        answer = await call("Handle", turn, _authorization(request), DEFAULT_TIMEOUT, history)
        return _completed(asked, turn.trace_id, answer.reply)

    return [
        Route("/v1/chat/completions", completions, methods=["POST"]),
        Route("/v1/models", models),
        Route("/v1/models/{name:path}", models),
    ]


def chat_refusal(refusal: Refusal) -> Response:
    status = status_of(refusal)
    kind = _ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    error = {"message": refusal.message, "type": kind, "param": None}
    return refused(refusal, {"error": error | {"code": refusal.cause.name.lower()}})


def _authorization(request: Request) -> str:
    return request.headers.get(AUTHORIZATION_KEY, "")


def _parsed(body: bytearray) -> _Completion:
    try:
        return _Completion.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:3])) or "the request"
        raise InvalidRequestError(f"{place}: {fault['msg']}") from None


def _history(asked: _Completion, console: str) -> History:
    """A front end may hold an empty reply's place, and nothing here takes instructions."""
    said = [m for m in asked.messages if m.role == "user" or (m.role == "assistant" and m.text)]
    if not said:
        raise InvalidRequestError("messages: none has the role user")
    attached = any(part.type != "text" for part in said[-1].parts)
    if attached and not said[-1].text.strip():
        raise InvalidRequestError("messages: the last has no text, and only text is read")
    messages = [Message(each.role == "assistant", each.text) for each in said]
    return History(messages, streamed=bool(asked.stream), has_attachment=attached, console=console)


def _completed(asked: _Completion, trace: str, reply: str) -> Response:
    """A stream starts only once the turn has ended, so that a refusal still has its status."""
    head = {"id": f"chatcmpl-{trace}", "created": int(time.time()), "model": asked.model or MODEL}

    def choice(finish: str | None, **content: object) -> list[dict[str, object]]:
        return [{"index": 0, **content, "logprobs": None, "finish_reason": finish}]

    message = {"role": "assistant", "content": reply}
    if not asked.stream:
        whole = {"choices": choice("stop", message=message), "usage": _NO_TOKENS}
        return JSONResponse(head | {"object": "chat.completion"} | whole)
    chunks: list[dict[str, object]] = [
        {"choices": choice(None, delta=message | {"content": ""})},
        {"choices": choice(None, delta={"content": reply})},
        {"choices": choice("stop", delta={})},
    ]
    if asked.stream_options and asked.stream_options.include_usage:
        chunks.append({"choices": [], "usage": _NO_TOKENS})
    head["object"] = "chat.completion.chunk"
    events = [*(json.dumps(head | chunk, ensure_ascii=False) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {e}\n\n" for e in events), media_type="text/event-stream")
