"""`POST /audit.xlsx`: all the writes that a search of the audit finds, as a spreadsheet."""

import asyncio
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from skillyard.errors import InvalidRequestError
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.status import AUTHORIZATION_KEY
from skillyard_protos.v1.audit_pb2 import SearchAuditRequest
from skillyard_protos.v1.view_pb2 import CallView, ViewCallsRequest
from skillyard_server.console.bodies import message_of
from skillyard_server.console.chat import Call
from skillyard_server.results.audit_sheet import worded_audit_sheet
from skillyard_skills.executor.spreadsheets import XLSX

MAX_EXPORTED = 20_000
"""The sheet is made in the process that routes. The command line has no such limit."""
_PAGE = 1000


def audit_route(call: Call) -> Route:
    async def export(request: Request) -> Response:
        language = request.query_params.get("language") or "zh"
        zone = _zone(request.query_params.get("zone", ""))
        search = await message_of(request, SearchAuditRequest)
        asked, views = ViewCallsRequest(language=language, audit=search), list[CallView]()
        asked.audit.page_size = _PAGE
        authorization = request.headers.get(AUTHORIZATION_KEY, "")
        while True:
            page = await call("ViewCalls", asked, authorization, DEFAULT_TIMEOUT)
            if len(views := [*views, *page.calls]) > MAX_EXPORTED:
                message = f"at most {MAX_EXPORTED} writes can be exported; choose a shorter time"
                raise InvalidRequestError(message)
            if not page.next_page_token:
                break
            asked.audit.page_token = page.next_page_token
        content = await asyncio.to_thread(worded_audit_sheet, views, language, zone)
        return Response(content, media_type=XLSX, headers={"Cache-Control": "no-store"})

    return Route("/audit.xlsx", export, methods=["POST"])


def _zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidRequestError("zone is not a time zone's name") from None
