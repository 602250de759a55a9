"""`POST /v1/METHOD` takes and returns that RPC's messages as JSON, beside chat, files and pages."""

import contextlib
import ipaddress
import socket
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import urlsplit

from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from skillyard.errors import AccessError, NotFoundError, SkillyardError
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY, Cause, Refusal
from skillyard_server.api.dispatch import METHODS
from skillyard_server.console.audit_export import audit_route
from skillyard_server.console.bodies import body_of, message_of, refused
from skillyard_server.console.chat import CHAT_PATHS, Call, chat_refusal, chat_routes
from skillyard_server.console.downloads import file_route

SignIn = Callable[[str], str]

_REQUESTS = {method.name: GetMessageClass(method.input_type) for method in METHODS}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_CROSS_SITE = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Expose-Headers": "Retry-After",
}


def console_app(call: Call, sign_in: SignIn, names: Collection[str], url: str) -> Starlette:
    """`names` are the host names that it answers to, beside this machine's and any IP address.

    `url` is where people open it, if that is not where a chat front end calls it.
    """
    names = [*names, *filter(None, [urlsplit(url).hostname])]
    hosts = {"localhost", socket.gethostname().lower(), *(name.lower() for name in names)}

    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        chat = request.scope["path"].startswith(CHAT_PATHS)
        preflight = chat and request.method == "OPTIONS"
        # A front end in a browser is another site. It has been given a token, unlike a stranger.
        invited = preflight or (chat and bool(request.headers.get(AUTHORIZATION_KEY)))
        try:
            _check_source(request, hosts, any_site=invited)
            response = _preflight(request) if preflight else await answer(request)
        except SkillyardError as error:
            response = chat_refusal(error.refusal) if chat else _refusal(error.refusal)
        response.headers.update(_CROSS_SITE if invited else {})
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def rpc(request: Request) -> Response:
        if (name := request.path_params["method"]) not in _REQUESTS:
            raise NotFoundError("there is no such RPC", Cause.NOT_FOUND)
        message = await message_of(request, _REQUESTS[name])
        authorization = request.headers.get(AUTHORIZATION_KEY, "")
        answer = await call(name, message, authorization, DEFAULT_TIMEOUT)
        text = json_format.MessageToJson(
            answer, indent=None, ensure_ascii=False, always_print_fields_with_no_presence=True
        )
        return Response(text, media_type="application/json")

    async def exchange(request: Request) -> Response:
        return JSONResponse({"token": sign_in((await body_of(request)).decode(errors="replace"))})

    static = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    routes = [
        *chat_routes(call, url),
        file_route(call),
        audit_route(call),
        Route("/v1/{method}", rpc, methods=["POST"]),
        Route("/sign-in", exchange, methods=["POST"]),
        Mount("/", static),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, guard)])


def _check_source(request: Request, hosts: Collection[str], *, any_site: bool) -> None:
    """Another site can point a name of its own at this address, or have a browser post here."""
    host, name = request.headers.get("host", ""), ""
    with contextlib.suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        hosts = [name] if ipaddress.ip_address(name) else hosts
    if name not in hosts:
        raise AccessError("the console does not go by that name; add it to SKILLYARD_CONSOLE_NAMES")
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host and not any_site:
        raise AccessError("requests from another site are refused")


def _preflight(request: Request) -> Response:
    asked = request.headers.get("access-control-request-headers", "")
    return Response(status_code=204, headers={"Access-Control-Allow-Headers": asked})


def _refusal(refusal: Refusal) -> Response:
    return refused(refusal, {"reason": refusal.cause.name, "message": refusal.message})
