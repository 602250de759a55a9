"""`POST /v1/METHOD` takes and returns that RPC's messages as JSON. All else is static."""

import asyncio
import contextlib
import ipaddress
import json
import math
import socket
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from urllib.parse import urlsplit

from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from skillyard.errors import (
    AccessError,
    DeadlineExceededError,
    InvalidRequestError,
    NotFoundError,
    SkillyardError,
)
from skillyard.text.normalize import check_unicode
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY, Cause
from skillyard_protos.values import with_digits
from skillyard_server.api.dispatch import METHODS
from skillyard_skills.executor.serving import MAX_REQUEST_BYTES

Call = Callable[[str, Message, str, float], Awaitable[Message]]
SignIn = Callable[[str], str]

_BODY_SECONDS = 20.0
_REQUESTS = {method.name: GetMessageClass(method.input_type) for method in METHODS}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


def console_app(call: Call, sign_in: SignIn, names: Collection[str]) -> Starlette:
    """`names` are the host names that it answers to, beside this machine's and any IP address."""
    hosts = {"localhost", socket.gethostname().lower(), *(name.lower() for name in names)}

    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        try:
            _check_source(request, hosts)
            response = await answer(request)
        except SkillyardError as error:
            response = _refusal(error)
        response.headers.update(_HEADERS)
        return response

    async def rpc(request: Request) -> Response:
        name = request.path_params["method"]
        message = await _message(request, name)
        authorization = request.headers.get(AUTHORIZATION_KEY, "")
        answer = await call(name, message, authorization, DEFAULT_TIMEOUT)
        text = json_format.MessageToJson(
            answer, indent=None, ensure_ascii=False, always_print_fields_with_no_presence=True
        )
        return Response(text, media_type="application/json")

    async def exchange(request: Request) -> Response:
        return JSONResponse({"token": sign_in((await _body(request)).decode(errors="replace"))})

    static = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    routes = [
        Route("/v1/{method}", rpc, methods=["POST"]),
        Route("/sign-in", exchange, methods=["POST"]),
        Mount("/", static),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, guard)])


def _check_source(request: Request, hosts: Collection[str]) -> None:
    """Another site can point a name of its own at this address, or have a browser post here."""
    host, name = request.headers.get("host", ""), ""
    with contextlib.suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        hosts = [name] if ipaddress.ip_address(name) else hosts
    if name not in hosts:
        raise AccessError("the console does not go by that name; add it to SKILLYARD_CONSOLE_NAMES")
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host:
        raise AccessError("requests from another site are refused")


async def _message(request: Request, name: str) -> Message:
    if name not in _REQUESTS:
        raise NotFoundError("there is no such RPC", Cause.NOT_FOUND)
    # No form can send this type, and no script of another site may.
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise InvalidRequestError("send Content-Type: application/json")
    body = await _body(request)
    try:
        fields = with_digits(json.loads(body.decode("utf-8-sig") or "{}"))
        text = json.dumps(fields, ensure_ascii=False)
        check_unicode(text, "the request")
        message: Message = json_format.Parse(text, _REQUESTS[name]())
    except (json_format.ParseError, ValueError, RecursionError) as error:
        raise InvalidRequestError(
            f"not a {name}Request in JSON: {ascii(str(error))[1:300]}"
        ) from None
    return message


async def _body(request: Request) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_REQUEST_BYTES:
                    raise InvalidRequestError(f"a request has at most {MAX_REQUEST_BYTES} bytes")
    except TimeoutError:
        raise DeadlineExceededError("the request did not arrive in time; nothing was run") from None
    return body


def _refusal(error: SkillyardError) -> Response:
    refusal = error.refusal
    body = {"reason": refusal.cause.name, "message": refusal.message}
    wait = {"Retry-After": str(math.ceil(refusal.retry_after))} if refusal.retry_after else {}
    return JSONResponse(body, _STATUSES.get(refusal.code, 500), wait)
