"""Calls the HTTP endpoint that a pack binds a skill to, and reads its answer into the contract."""

import json
import os
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.answers import MAX_ANSWER_BYTES, from_json
from skillyard_skills.bindings.caller import caller_names, filled_headers, values_for
from skillyard_skills.bindings.contents import MAX_MESSAGE_BYTES, files_among, with_foreign_files
from skillyard_skills.bindings.handler import Call, Incomplete, SkillError
from skillyard_skills.bindings.http_files import as_body, as_parts, file_in
from skillyard_skills.bindings.http_pages import PagedRead
from skillyard_skills.bindings.http_sender import (
    EXCERPT,
    Answer,
    Sender,
    check_segment,
    request_to,
)
from skillyard_skills.bindings.outcomes import FaultError
from skillyard_skills.bindings.secrets import masked
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import AnswerRules, HttpBinding, Tree
from skillyard_skills.pack.expressions import ExpressionError, evaluate, names_in
from skillyard_skills.pack.paging import paging_of
from skillyard_skills.pack.placeholders import NOW, Pattern, as_text


class HttpHandler:
    def __init__(self, binding: HttpBinding, entry: Entry) -> None:
        self._binding = binding
        self._entry = entry
        self._url = Pattern.url(binding.url, os.environ)
        self._headers = {k: Pattern.header(v, os.environ) for k, v in binding.headers.items()}
        self._placed = {name for p in (self._url, *self._headers.values()) for name in p.fields}
        self._file = next(iter(files_among(entry.skill.outputs)), None)
        self._sender = Sender(
            entry, lambda _: MAX_MESSAGE_BYTES if self._file else MAX_ANSWER_BYTES
        )
        httpx2.URL(self._url.literals[0])  # A faulty host or port is found at the start.

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        binding, deadline = self._binding, self._sender.deadline()
        answer = self._sender.send(self._request(call, arguments), deadline)
        skill, more, picked = self._entry.skill, False, dict[str, Any]()
        if self._file and (file := file_in(answer)):
            check_done(binding, answer, body := answer.short_text)
            picked[self._file.name] = [file] if self._file.repeated else file
        else:
            body = self._read(answer)
            # A skill that returns no list has nothing to add pages to.
            listed = skill.effect == EFFECT_READ and any(each.repeated for each in skill.outputs)
            more = binding.pages and listed and self._pages(answer, deadline).join(answer, body)
        for name in binding.result.keys() - picked.keys():
            picked[name] = _value(binding.result[name], answer, body, may_be_absent=True)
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
        binding, inputs = self._binding, self._entry.skill.inputs
        arguments = with_foreign_files(inputs, arguments)
        values = values_for([self._url], call, arguments)
        for name in self._url.path_fields:
            check_segment(name, "" if values[name] == [] else values[name])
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
        headers = httpx2.Headers({"Accept": "*/*"} if self._file else {})
        sent: dict[str, Any] = {"json": body}
        if body and any(p.name == binding.body and not p.repeated for p in files_among(inputs)):
            described, content = as_body(body)
            headers.update(described)
            sent = {"content": content}
        headers.update(filled_headers(self._headers, call, arguments))
        if binding.is_multipart:
            del headers["Content-Type"]  # httpx writes it, with the boundary.
            sent = {"files": as_parts(body or {})}
        return request_to(binding.method, url, headers, **sent)


def computed(tree: Tree, entry: Entry, call: Call, arguments: dict[str, Any]) -> Any:
    """The value of a binding's expressions over a call. Raises SkillError, with nothing sent."""
    scope = caller_names(call) | {NOW: call.now.isoformat(timespec="seconds")}
    scope |= {p.name: arguments.get(p.name) for p in entry.skill.inputs}
    # A file is larger than an expression may handle, so one that is only named is passed on.
    files = {p.name: scope[p.name] for p in files_among(entry.skill.inputs)}
    files |= {
        f"{n}.content": file["content"] for n, file in files.items() if isinstance(file, dict)
    }
    try:
        value = _evaluated(tree, scope, files)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ExpressionError, TypeError, ValueError) as error:
        raise SkillError(f"the request cannot be made: {error}") from error
    return value


def _evaluated(tree: Tree, scope: dict[str, Any], known: dict[str, Any]) -> Any:
    """A text that gives no value is left out of its object or list."""
    if isinstance(tree, dict):
        values = {key: _evaluated(item, scope, known) for key, item in tree.items()}
        return {key: value for key, value in values.items() if value is not None}
    if isinstance(tree, list):
        return [value for item in tree if (value := _evaluated(item, scope, known)) is not None]
    if isinstance(tree, str):
        return known[tree] if tree in known else evaluate(tree, scope)
    return tree


def check_done(rules: AnswerRules, answer: Answer, body: Any) -> None:
    """Raises what a 2xx answer deserves that does not show the work to be done."""
    if rules.refusal and (reason := _value(rules.refusal, answer, body, may_be_absent=True)):
        raise SkillError(masked(str(reason))[:EXCERPT])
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
