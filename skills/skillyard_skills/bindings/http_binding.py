"""Calls the HTTP endpoint that a pack binds a skill to, and reads its answer into the contract."""

import json
import os
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.answers import from_json
from skillyard_skills.bindings.handler import Call, Incomplete, SkillError
from skillyard_skills.bindings.http_pages import PagedRead
from skillyard_skills.bindings.http_sender import (
    EXCERPT,
    Answer,
    Sender,
    check_segment,
    request_to,
)
from skillyard_skills.bindings.outcomes import FaultError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import AnswerRules, HttpBinding, Tree
from skillyard_skills.pack.expressions import ExpressionError, evaluate, evaluate_tree, names_in
from skillyard_skills.pack.paging import paging_of
from skillyard_skills.pack.placeholders import CALLER, NOW, Pattern, as_text


class HttpHandler:
    def __init__(self, binding: HttpBinding, entry: Entry) -> None:
        self._binding = binding
        self._entry = entry
        self._url = Pattern.url(binding.url, os.environ)
        self._headers = {k: Pattern.header(v, os.environ) for k, v in binding.headers.items()}
        self._placed = {name for p in (self._url, *self._headers.values()) for name in p.fields}
        self._sender = Sender(entry)
        httpx2.URL(self._url.literals[0])  # A faulty host or port is found at the start.

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        binding, deadline = self._binding, self._sender.deadline()
        answer = self._sender.send(self._request(call, arguments), deadline)
        body, skill = self._read(answer), self._entry.skill
        # A skill that returns no list has nothing to add pages to.
        listed = skill.effect == EFFECT_READ and any(output.repeated for output in skill.outputs)
        more = binding.pages and listed and self._pages(answer, deadline).join(answer, body)
        picked = {n: _value(e, answer, body, may_be_absent=True) for n, e in binding.result.items()}
        constants = {name for name, e in binding.result.items() if "body" not in names_in(e)}
        done = bool(binding.done_when)
        result = from_json(
            self._entry, body, picked, arguments=arguments, constants=constants, done=done
        )
        return Incomplete(result) if more else result

    def _read(self, answer: Answer) -> Any:
        try:
            body = json.loads(answer.text) if answer.text else {}
        except ValueError:
            if not self._binding.done_when:  # A login page is a 200 too.
                cause = f"the answer is not JSON: {answer.said}"
                raise FaultError(pb.FAULT_CONTRACT, cause) from None
            body = answer.text
        check_done(self._binding, answer, body)
        return body

    def _pages(self, answer: Answer, deadline: float) -> PagedRead:
        first = answer.response.request
        names = [*(parameter.name for parameter in self._entry.skill.inputs), *first.url.params]
        paging = paging_of(names)

        def request_with(name: str, value: object) -> httpx2.Request:
            url = first.url.copy_set_param(name, str(value))
            return httpx2.Request("GET", url, headers=first.headers)

        chosen = first.method != "GET" or any(name in first.url.params for name in paging.names)
        sent = first.url.params if paging.turns else {}
        return PagedRead(
            self._sender,
            deadline,
            paging,
            sent,
            chosen,
            request_with,
            self._read,
            trusts_totals=False,
        )

    def _request(self, call: Call, arguments: dict[str, Any]) -> httpx2.Request:
        binding, values = self._binding, {CALLER: call.caller} | arguments
        for name in self._url.path_fields:
            check_segment(name, values[name])
        rest = {name: value for name, value in arguments.items() if name not in self._placed}
        url, body = self._url.fill(values), None
        if binding.body is not None:
            body = computed(binding.body, self._entry, call, arguments)
        elif binding.has_body:
            body = rest
        elif rest:
            listed = {n: value if isinstance(value, list) else [value] for n, value in rest.items()}
            pairs = [(name, as_text(item)) for name, items in listed.items() for item in items]
            url += ("&" if "?" in url else "?") + urlencode(pairs, quote_via=quote)
        headers = {name: header.fill(values).strip() for name, header in self._headers.items()}
        return request_to(binding.method, url, headers, json=body)


def computed(tree: Tree, entry: Entry, call: Call, arguments: dict[str, Any]) -> Any:
    """The value of a binding's expressions over a call. Raises SkillError, with nothing sent."""
    scope = {CALLER: call.caller, NOW: call.now.isoformat(timespec="seconds")}
    try:
        value = evaluate_tree(
            tree, scope | {p.name: arguments.get(p.name) for p in entry.skill.inputs}
        )
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ExpressionError, TypeError, ValueError) as error:
        raise SkillError(f"the request cannot be made: {error}") from error
    return value


def check_done(rules: AnswerRules, answer: Answer, body: Any) -> None:
    """Raises what a 2xx answer deserves that does not show the work to be done."""
    if rules.refusal and (reason := _value(rules.refusal, answer, body, may_be_absent=True)):
        raise SkillError(str(reason)[:EXCERPT])
    if rules.done_when and not _value(rules.done_when, answer, body):
        raise FaultError(pb.FAULT_CRASH, answer.said)
    if answer.response.status_code == httpx2.codes.ACCEPTED and not rules.done_when:
        raise FaultError(pb.FAULT_CONTRACT, f"accepted, and not known to be done: {answer.said}")


def _value(source: str, answer: Answer, body: Any, *, may_be_absent: bool = False) -> Any:
    status = answer.response.status_code
    try:
        return evaluate(source, {"status": status, "body": body}, may_be_absent=may_be_absent)
    except ExpressionError as error:
        raise FaultError(pb.FAULT_CONTRACT, f"HTTP {status}: {error}") from error
