"""Reads a request's body within its limits, and gives a refusal its HTTP status."""

import asyncio
import json
import math
from typing import TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message
from grpc import StatusCode
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from skillyard.errors import DeadlineExceededError, InvalidRequestError
from skillyard.text.normalize import check_unicode
from skillyard_protos.status import Refusal
from skillyard_protos.values import with_digits
from skillyard_skills.executor.serving import MAX_REQUEST_BYTES

Asked = TypeVar("Asked", bound=Message)

_BODY_SECONDS = 20.0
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


async def body_of(request: Request) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_REQUEST_BYTES:
                    raise InvalidRequestError(f"a request has at most {MAX_REQUEST_BYTES} bytes")
    except TimeoutError:
        raise DeadlineExceededError("the request did not arrive in time; nothing was run") from None
    return body


async def json_body_of(request: Request) -> bytearray:
    # No form can send this type, and a script of another site has to ask first.
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise InvalidRequestError("send Content-Type: application/json")
    return await body_of(request)


async def message_of(request: Request, kind: type[Asked]) -> Asked:
    body = await json_body_of(request)
    try:
        fields = with_digits(json.loads(body.decode("utf-8-sig") or "{}"))
        text = json.dumps(fields, ensure_ascii=False)
        check_unicode(text, "the request")
        return json_format.Parse(text, kind())
    except (json_format.ParseError, ValueError, RecursionError) as error:
        raise InvalidRequestError(
            f"not a {kind.DESCRIPTOR.name} in JSON: {ascii(str(error))[1:300]}"
        ) from None


def status_of(refusal: Refusal) -> int:
    return _STATUSES.get(refusal.code, 500)


def refused(refusal: Refusal, body: object) -> Response:
    wait = {"Retry-After": str(math.ceil(refusal.retry_after))} if refusal.retry_after else {}
    return JSONResponse(body, status_of(refusal), wait)
