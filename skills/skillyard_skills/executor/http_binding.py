"""Calls an HTTP endpoint for a skill, and tells "not sent" from "refused" from "not known"."""

import json
import os
import re
import time
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.executor.messages import known_fields
from skillyard_skills.executor.outcomes import FaultError, refused
from skillyard_skills.handler import Call, SkillError, UnreachableError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import HttpBinding
from skillyard_skills.pack.expressions import ExpressionError, evaluate
from skillyard_skills.pack.placeholders import CALLER, Pattern, as_text

MAX_ANSWER_BYTES = 1 << 20
_EXCERPT = 200


class HttpHandler:
    def __init__(self, binding: HttpBinding, entry: Entry) -> None:
        self._binding = binding
        self._entry = entry
        self._url = Pattern.url(binding.url, os.environ)
        self._headers = {k: Pattern.header(v, os.environ) for k, v in binding.headers.items()}
        self._placed = {name for p in (self._url, *self._headers.values()) for name in p.fields}
        self._client = _client()
        httpx2.URL(self._url.literals[0])  # A faulty host or port is found at the start.

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        status, content = self._send(self._request(call, arguments))
        try:
            return self._read(status, content)
        except ExpressionError as error:
            raise FaultError(pb.FAULT_CONTRACT, f"HTTP {status}: {error}") from error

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
        # Connecting ends well before the attempt does, so that "not sent" can still be said.
        timeout = httpx2.Timeout(self._entry.policy.timeout, connect=self._entry.policy.timeout / 2)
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

    def _send(self, request: httpx2.Request) -> tuple[int, bytes]:
        deadline, content = time.monotonic() + self._entry.policy.timeout, bytearray()
        try:
            response = self._client.send(request, stream=True)
            try:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_ANSWER_BYTES:
                        raise FaultError(pb.FAULT_CONTRACT, "the answer is larger than 1 MiB")
                    if time.monotonic() > deadline:
                        raise TimeoutError("the answer came too slowly")
            finally:
                response.close()
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise UnreachableError(f"{request.url.netloc.decode()}: {error}") from error
        except httpx2.TimeoutException as error:
            raise TimeoutError(error) from error
        except httpx2.RequestError as error:
            raise FaultError(pb.FAULT_ANSWER_LOST, f"the connection broke: {error}") from error
        return response.status_code, bytes(content)

    def _read(self, status: int, content: bytes) -> Any:
        binding, text = self._binding, content.decode("utf-8-sig", "replace").strip()
        said = ": ".join(filter(None, [f"HTTP {status}", " ".join(text[:_EXCERPT].split())]))
        if status == httpx2.codes.TOO_MANY_REQUESTS:
            raise UnreachableError(said)
        if httpx2.codes.is_client_error(status):
            raise refused(self._entry.skill, str(status), said)
        if not httpx2.codes.is_success(status):
            raise FaultError(pb.FAULT_CRASH, said)
        try:
            body = json.loads(content) if text else {}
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
        fields = body if isinstance(body, dict) else {}
        output = self._entry.rpc.output_type
        return known_fields(output, fields) | known_fields(output, picked)


@cache
def _client() -> httpx2.Client:
    """It uses no web proxy and follows no redirect.

    It keeps no connection either: a call on one that had gone stale would look like a lost answer.
    """
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx2.Client(limits=limits, trust_env=False)
