"""Calls a mounted operation. Its answer is passed on whole, since many break their own schema."""

import json
import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES
from skillyard_skills.bindings.contents import MAX_FILE_BYTES
from skillyard_skills.bindings.envelopes import reports_failure
from skillyard_skills.bindings.handler import Call, Incomplete
from skillyard_skills.bindings.http_binding import check_done, computed
from skillyard_skills.bindings.http_files import file_in, is_download, kind_of
from skillyard_skills.bindings.http_pages import PagedRead
from skillyard_skills.bindings.http_sender import Answer, Sender
from skillyard_skills.bindings.nulls import with_nulls
from skillyard_skills.bindings.operation_requests import RequestMaker
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import AnswerRules
from skillyard_skills.pack.operations import OperationBinding
from skillyard_skills.pack.paging import paging_of

_MAX_DEPTH = 24  # Protobuf reads 100 levels, and a JSON object takes three.


class _Text(str):
    """An answer that is not JSON."""


class OperationHandler:
    def __init__(self, binding: OperationBinding, entry: Entry) -> None:
        api, own, places = binding.api, binding.rules, binding.operation.places
        self._binding, self._entry = binding, entry
        self._reads = entry.skill.effect == EFFECT_READ
        self._rules = AnswerRules(
            done_when=own.done_when or api.done_when, refusal=own.refusal or api.refusal
        )
        self._paging = paging_of(n for n in places if places[n].where in ("query", "body"))
        self._maker = RequestMaker(api, binding.operation, os.environ)
        ways = " or ".join(" and ".join(each.variables) for each in api.credentials)
        hint = f"the server has no {ways}" if ways and not self._maker.signs_in else ""
        self._sender = Sender(entry, _limit_for, hint)

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        binding, paging, deadline = self._binding, self._paging, self._sender.deadline()
        said = with_nulls(self._entry.skill.inputs, arguments)
        fixed = computed(binding.values, self._entry, call, arguments)
        given = {name: value for name, value in said.items() if name not in binding.values} | fixed
        values = binding.operation.first_page | given
        answer = self._sender.send(self._maker.request(call, values), deadline)
        if is_download(answer.response.headers) and (file := file_in(answer)):
            # An API's rules are about its JSON. A read that has its file needs no other proof.
            check_done(binding.rules if self._reads else self._rules, answer, answer.short_text)
            return {"file": file}
        if isinstance(body := self._read(values, answer), _Text):
            return {"text": str(body) or None}
        # An owner who fixes the first page's number means to start there, and not to stop.
        starts = paging.page in fixed or paging.offset in fixed
        more = self._reads and PagedRead(
            self._sender,
            deadline,
            paging,
            values,
            chosen=any(name in (said if starts else given) for name in paging.names),
            request_with=lambda name, to: self._maker.request(call, values | {name: to}),
            read=partial(self._read, values),
            keys=self._maker.keys["query"],
        ).join(answer, body)
        return (Incomplete if more else dict)(structured=body)

    def _read(self, sent: Mapping[str, Any], answer: Answer) -> Any:
        body = self._body(answer)
        check_done(self._rules, answer, body)
        settled = self._rules.done_when or answer.response.status_code == httpx2.codes.CREATED
        if not settled and reports_failure(body, sent, reads=self._reads):
            raise LateRefusalError(answer.said)
        return body

    def _body(self, answer: Answer) -> Any:
        kind = kind_of(answer.response.headers)
        if len(answer.content) > MAX_ANSWER_BYTES:
            raise FaultError(pb.FAULT_CONTRACT, "the answer is larger than 1 MiB")
        text, start = answer.text, answer.text[:15].lower()
        try:
            # A result has no place for NaN or an infinity.
            body = json.loads(text, parse_constant=str)
            if kind != "text/plain" or isinstance(body, dict | list | bool):
                return _fit(body)
        except (ValueError, RecursionError):
            broken = "json" in kind and start.startswith(("{", "["))
            is_page = ("html" in kind and "<" in text) or start.startswith(("<!doctype", "<html"))
            login = is_page and "html" not in self._binding.operation.accepts
            if (broken or login) and not self._rules.done_when:
                cause = f"the answer is not JSON: {answer.said}"
                raise FaultError(pb.FAULT_CONTRACT, cause) from None
        return _Text(text)


def _limit_for(headers: httpx2.Headers) -> int:
    return MAX_FILE_BYTES if is_download(headers) else MAX_ANSWER_BYTES


def _fit(value: Any, depth: int = 0) -> Any:
    """No deeper than a result can be."""
    if depth > _MAX_DEPTH and isinstance(value, dict | list):
        return "…"
    if isinstance(value, dict):
        return {key: _fit(item, depth + 1) for key, item in value.items()}
    return [_fit(item, depth + 1) for item in value] if isinstance(value, list) else value
