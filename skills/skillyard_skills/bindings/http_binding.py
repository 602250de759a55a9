"""Calls an HTTP endpoint for a skill, and tells "not sent" from "refused" from "not known"."""

import asyncio
import json
import os
import re
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES, from_json
from skillyard_skills.bindings.background import background_loop
from skillyard_skills.bindings.handler import Call, SkillError, UnreachableError
from skillyard_skills.bindings.outcomes import FaultError, refused
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import HttpBinding
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in
from skillyard_skills.pack.placeholders import CALLER, Pattern, as_text

# The 4xx that can follow the work. A framework sends 406 when it cannot render what its handler
# returned, 424 is a failure further on, and a proxy sends the rest when it or its client gives up.
_LATE_REFUSALS = (406, 408, 424, 444, 460, 499)
_EXCERPT = 200


class HttpHandler:
    def __init__(self, binding: HttpBinding, entry: Entry) -> None:
        self._binding = binding
        self._entry = entry
        self._url = Pattern.url(binding.url, os.environ)
        self._headers = {k: Pattern.header(v, os.environ) for k, v in binding.headers.items()}
        self._placed = {name for p in (self._url, *self._headers.values()) for name in p.fields}
        self._client, self._loop = _client(), background_loop("http")
        httpx2.URL(self._url.literals[0])  # A faulty host or port is found at the start.

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        sending = self._send(self._request(call, arguments))
        response, content = asyncio.run_coroutine_threadsafe(sending, self._loop).result()
        try:
            return self._read(response, content, arguments)
        except ExpressionError as error:
            raise FaultError(pb.FAULT_CONTRACT, f"HTTP {response.status_code}: {error}") from error

    def _request(self, call: Call, arguments: dict[str, Any]) -> httpx2.Request:
        values = {CALLER: call.caller} | arguments
        for name in self._url.path_fields:
            # Servers resolve these even when they are encoded, and would reach another resource.
            if {"", ".", ".."} & set(re.split(r"[/\\]", as_text(values[name]))):
                raise SkillError(f"{name}: {values[name]!r} cannot be part of a URL's path")
        rest = {name: value for name, value in arguments.items() if name not in self._placed}
        url, has_body = self._url.fill(values), self._binding.has_body
        if rest and not has_body:
            listed = {n: value if isinstance(value, list) else [value] for n, value in rest.items()}
            pairs = [(name, as_text(item)) for name, items in listed.items() for item in items]
            url += ("&" if "?" in url else "?") + urlencode(pairs, quote_via=quote)
        headers = httpx2.Headers({"Accept": "application/json"})
        headers.update(
            {name: header.fill(values).strip() for name, header in self._headers.items()}
        )
        # Connecting ends well before the attempt does, which leaves the system its time.
        timeout = httpx2.Timeout(None, connect=self._entry.policy.timeout / 2)
        try:
            return httpx2.Request(
                self._binding.method,
                url,
                headers=headers,
                json=rest if has_body else None,
                extensions={"timeout": timeout.as_dict()},
            )
        except httpx2.InvalidURL as error:
            raise SkillError(f"the arguments do not fit in a URL: {error}") from error

    async def _send(self, request: httpx2.Request) -> tuple[httpx2.Response, bytes]:
        """httpx's own timeouts are for each read, so an answer that drips would never meet one."""
        timeout, content, sent = self._entry.policy.timeout, bytearray(), False

        async def trace(event: str, _: object) -> None:
            nonlocal sent
            sent |= event.endswith("send_request_headers.started")

        request.extensions["trace"] = trace
        try:
            async with asyncio.timeout(timeout):
                response = await self._client.send(request, stream=True)
                try:
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        if len(content) > MAX_ANSWER_BYTES:
                            raise FaultError(pb.FAULT_CONTRACT, "the answer is larger than 1 MiB")
                finally:
                    await response.aclose()
        except (httpx2.RequestError, TimeoutError) as error:
            if not sent:
                cause = str(error) or "no connection in time"
                raise UnreachableError(f"{request.url.netloc.decode()}: {cause}") from error
            if isinstance(error, TimeoutError):
                raise FaultError(pb.FAULT_TIMEOUT, f"no answer within {timeout:g} s") from error
            raise FaultError(pb.FAULT_ANSWER_LOST, f"the connection broke: {error}") from error
        return response, bytes(content)

    def _read(self, response: httpx2.Response, content: bytes, arguments: dict[str, Any]) -> Any:
        binding, status = self._binding, response.status_code
        # A stray byte becomes `\xNN`, which is not JSON, so no result is read from garbled text.
        text = content.decode(str(response.encoding), "backslashreplace").lstrip("\ufeff").strip()
        said = ": ".join(filter(None, [f"HTTP {status}", " ".join(text[:_EXCERPT].split())]))
        if status == httpx2.codes.TOO_MANY_REQUESTS:
            raise UnreachableError(said)
        if httpx2.codes.is_client_error(status):
            refusal = refused(self._entry.skill, str(status), said)
            late = status in _LATE_REFUSALS and self._entry.skill.effect != EFFECT_READ
            raise FaultError(pb.FAULT_CRASH, said) if late else refusal
        if not httpx2.codes.is_success(status):
            raise FaultError(pb.FAULT_CRASH, said)
        try:
            body = json.loads(text) if text else {}
        except ValueError:
            if not binding.done_when:  # A login page is a 200 too.
                raise FaultError(pb.FAULT_CONTRACT, f"the answer is not JSON: {said}") from None
            body = text
        answer = {"status": status, "body": body}
        if binding.refusal and (reason := evaluate(binding.refusal, answer, may_be_absent=True)):
            raise SkillError(str(reason)[:_EXCERPT])
        if binding.done_when and not evaluate(binding.done_when, answer):
            raise FaultError(pb.FAULT_CRASH, said)
        if status == httpx2.codes.ACCEPTED and not binding.done_when:
            raise FaultError(pb.FAULT_CONTRACT, f"accepted, and not known to be done: {said}")
        picked = {n: evaluate(e, answer, may_be_absent=True) for n, e in binding.result.items()}
        constants = {name for name, e in binding.result.items() if "body" not in names_in(e)}
        done = bool(binding.done_when)
        return from_json(
            self._entry, body, picked, arguments=arguments, constants=constants, done=done
        )


@cache
def _client() -> httpx2.AsyncClient:
    """It uses no web proxy and follows no redirect.

    It keeps no connection either: a call on one that had gone stale would look like a lost answer.
    """
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx2.AsyncClient(limits=limits, trust_env=False)
