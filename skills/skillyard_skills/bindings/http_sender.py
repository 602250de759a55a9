"""Sends a skill's HTTP requests, and tells "not sent" from "refused" from "not known"."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES
from skillyard_skills.bindings.background import background_loop
from skillyard_skills.bindings.handler import SkillError, UnreachableError
from skillyard_skills.bindings.outcomes import FaultError, refused
from skillyard_skills.bindings.secrets import masked
from skillyard_skills.pack import Entry
from skillyard_skills.pack.placeholders import as_text

EXCERPT = 200
# The 4xx that can follow the work. A framework sends 406 when it cannot render what its handler
# returned, 424 is a failure further on, and a proxy sends the rest when it or its client gives up.
_LATE_REFUSALS = (406, 408, 424, 444, 460, 499)
_MAX_PAUSE_SECONDS = 3600
_UNIX_TIMES = 1e9  # Some systems give one in place of a number of seconds.


@dataclass(frozen=True)
class Answer:
    response: httpx2.Response
    content: bytes

    @cached_property
    def text(self) -> str:
        """A stray byte becomes `\\xNN`, which is not JSON, so garbled text gives no result."""
        text = self.content.decode(str(self.response.encoding), "backslashreplace")
        return text.lstrip("\ufeff").strip()

    @property
    def short_text(self) -> str:
        """What an expression sees of a file."""
        return self.text if len(self.content) <= MAX_ANSWER_BYTES else ""

    @property
    def said(self) -> str:
        words = " ".join(masked(_unquoted(self.text))[:EXCERPT].split())
        return ": ".join(filter(None, [f"HTTP {self.response.status_code}", words]))


class Sender:
    def __init__(
        self, entry: Entry, limit_for: Callable[[httpx2.Headers], int], login_hint: str = ""
    ) -> None:
        """`limit_for` gives the bytes that an answer with those headers may have."""
        self._skill, self._timeout = entry.skill, entry.policy.timeout
        self._limit_for, self._login_hint = limit_for, login_hint
        self._client, self._loop = _client(), background_loop("http")
        self._paused_until = 0.0

    def deadline(self) -> float:
        """Of an attempt that starts now, on the monotonic clock."""
        return time.monotonic() + self._timeout

    @property
    def paused(self) -> bool:
        return self._paused_until > time.monotonic()

    def send(self, request: httpx2.Request, deadline: float) -> Answer:
        """Returns a 2xx answer, and raises what any other deserves."""
        if (pause := self._paused_until - time.monotonic()) > 0:
            if pause > (deadline - time.monotonic()) / 2:
                raise UnreachableError(f"it has asked for no call in the next {pause:.0f} s")
            time.sleep(pause)
        sending = self._exchange(request, deadline - time.monotonic())
        answer = asyncio.run_coroutine_threadsafe(sending, self._loop).result()
        if not answer.response.is_success:
            raise self._error(answer)
        return answer

    async def _exchange(self, request: httpx2.Request, seconds: float) -> Answer:
        """httpx's own timeouts are for each read, so an answer that drips would never meet one."""
        content, sent = bytearray(), False

        async def trace(event: str, _: object) -> None:
            nonlocal sent
            sent |= event.endswith("send_request_headers.started")

        # Connecting ends well before the attempt does, which leaves the system its time.
        timeout = httpx2.Timeout(None, connect=seconds / 2).as_dict()
        request.extensions = {"trace": trace, "timeout": timeout}
        try:
            async with asyncio.timeout(seconds):
                response = await self._client.send(request, stream=True)
                try:
                    limit = self._limit_for(response.headers)
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        if len(content) > limit:
                            cause = f"the answer is larger than {limit >> 20} MiB"
                            raise FaultError(pb.FAULT_CONTRACT, cause)
                finally:
                    await response.aclose()
        except (httpx2.RequestError, TimeoutError) as error:
            if not sent:
                cause = str(error) or "no connection in time"
                raise UnreachableError(f"{request.url.netloc.decode()}: {cause}") from error
            if isinstance(error, TimeoutError):
                late = f"no answer within {self._timeout:g} s"
                raise FaultError(pb.FAULT_TIMEOUT, late) from error
            raise FaultError(pb.FAULT_ANSWER_LOST, f"the connection broke: {error}") from error
        return Answer(response, bytes(content))

    def _error(self, answer: Answer) -> Exception:
        status, said = answer.response.status_code, answer.said
        busy = status in (httpx2.codes.TOO_MANY_REQUESTS, httpx2.codes.SERVICE_UNAVAILABLE)
        if busy and (pause := _pause(answer.response.headers)) > 0:
            self._paused_until = time.monotonic() + pause
            said += f"; try again in {pause:.0f} s"
        if status == httpx2.codes.TOO_MANY_REQUESTS:
            return UnreachableError(said)
        late = status in _LATE_REFUSALS and self._skill.effect != EFFECT_READ
        if late or not httpx2.codes.is_client_error(status):
            return FaultError(pb.FAULT_CRASH, said)
        if self._login_hint and status in (httpx2.codes.UNAUTHORIZED, httpx2.codes.FORBIDDEN):
            said += f" ({self._login_hint})"
        return refused(self._skill, str(status), said)


def request_to(method: str, url: str, headers: Mapping[str, str], **body: Any) -> httpx2.Request:
    every = httpx2.Headers({"Accept": "application/json", "User-Agent": user_agent()})
    every.update(headers)
    try:
        return httpx2.Request(method, url, headers=every, **body)
    except httpx2.InvalidURL as error:
        raise SkillError(f"the arguments do not fit in a URL: {error}") from error


def check_segment(name: str, value: Any) -> None:
    """Servers resolve these even when they are encoded, and would reach another resource."""
    if {"", ".", ".."} & set(re.split(r"[/\\]", as_text(value))):
        raise SkillError(f"{name}: {value!r} cannot be part of a URL's path")


@cache
def user_agent() -> str:
    return f"Skillyard/{version('skillyard')}"


def _unquoted(text: str) -> str:
    """A flat JSON object as words, for the person who reads the reply."""
    with contextlib.suppress(ValueError, RecursionError, AttributeError):
        stated = {key: value for key, value in json.loads(text).items() if value is not None}
        if stated and not any(isinstance(value, dict | list) for value in stated.values()):
            return ", ".join(f"{key} {as_text(value)}" for key, value in stated.items())
    return text


def _pause(headers: httpx2.Headers) -> float:
    """A date is taken against the system's own clock, which may differ from ours."""
    stated, seconds = headers.get("Retry-After", "").strip(), 0.0
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated):
        seconds = float(stated) - time.time() * (float(stated) > _UNIX_TIMES)
    with contextlib.suppress(ValueError, OverflowError):
        then = parsedate_to_datetime(stated).timestamp()
        now = parsedate_to_datetime(headers["Date"]).timestamp() if "Date" in headers else None
        seconds = then - (now or time.time())
    return min(seconds, _MAX_PAUSE_SECONDS)


@cache
def _client() -> httpx2.AsyncClient:
    """It uses no web proxy and follows no redirect, but trusts what SSL_CERT_FILE names.

    It keeps no connection either: a call on one that had gone stale would look like a lost answer.
    """
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx2.AsyncClient(limits=limits, trust_env=False, verify=httpx2.create_ssl_context())
