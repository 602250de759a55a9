"""`GET /v1/files/ID`: a kept file, for its caller's token alone."""

import re
from collections.abc import AsyncIterator
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY
from skillyard_protos.v1.file_pb2 import File
from skillyard_server.console.chat import Call
from skillyard_server.results.files import file_parts

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)


def file_route(call: Call) -> Route:
    async def download(request: Request) -> Response:
        authorization = request.headers.get(AUTHORIZATION_KEY, "")
        parts = file_parts(
            lambda asked: call("GetFile", asked, authorization, DEFAULT_TIMEOUT),
            request.path_params["id"],
            request.query_params.get("caller", ""),
        )
        first = await anext(parts)  # Before the status is sent.

        async def content() -> AsyncIterator[bytes]:
            yield first.content
            async for part in parts:
                yield part.content

        return StreamingResponse(content(), headers=_headers(first))

    return Route("/v1/files/{id}", download)


def _headers(file: File) -> dict[str, str]:
    """A skill chooses the name and the type, and the file may be a page with scripts."""
    plain, exact = re.sub(r"[^A-Za-z0-9._-]", "_", file.name), quote(file.name, safe="")
    media_type = _MEDIA_TYPE.match(file.media_type)
    return {
        "Content-Type": media_type[0] if media_type else "application/octet-stream",
        "Content-Length": str(file.size),
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}",
        "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
        "Cache-Control": "no-store",
    }
