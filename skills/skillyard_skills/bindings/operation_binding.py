"""Calls a mounted operation. Its answer is passed on whole, since many break their own schema."""

import json
import os
import re
from typing import Any

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_skills.bindings.handler import Call, Incomplete
from skillyard_skills.bindings.http_binding import check_done, computed
from skillyard_skills.bindings.http_pages import with_all_pages
from skillyard_skills.bindings.http_sender import Answer, Sender
from skillyard_skills.bindings.nulls import with_nulls
from skillyard_skills.bindings.operation_requests import RequestMaker
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError
from skillyard_skills.pack import Entry
from skillyard_skills.pack.bindings import AnswerRules
from skillyard_skills.pack.operations import OperationBinding
from skillyard_skills.pack.paging import folded

# Keys of the envelope that many systems put around a failure, and send as a 200.
_VERDICTS = {"success", "issuccess", "succeeded", "ok"}
_ERRORS = {"error", "errors", "errormessage"}
_CODES = {"code", "errcode", "errno", "errorcode", "resultcode", "statuscode", "status", "result"}
_WORDS = {"msg", "message", "errmsg", "errormsg", "detail", "reason"}
_ENVELOPE = _VERDICTS | _ERRORS | _CODES | _WORDS | {"timestamp", "path", "traceid", "requestid"}
_FAILED = {"error", "fail", "failed", "failure", "ng", "false"}
_FINE = {"ok", "success", "succeeded", "成功", "操作成功", "请求成功"}
_SUCCESS = re.compile(r"0+|2\d\d|20000|ok|success|none")


class OperationHandler:
    def __init__(self, binding: OperationBinding, entry: Entry) -> None:
        api, own = binding.api, binding.rules
        self._binding, self._entry = binding, entry
        self._rules = AnswerRules(
            done_when=own.done_when or api.done_when, refusal=own.refusal or api.refusal
        )
        self._maker = RequestMaker(api, binding.operation, os.environ)
        ways = " or ".join(" and ".join(each.variables) for each in api.credentials)
        hint = f"the server has no {ways}" if ways and not self._maker.secrets else ""
        self._sender = Sender(entry, self._maker.secrets, hint)

    def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        operation, deadline = self._binding.operation, self._sender.deadline()
        said = with_nulls(self._entry.skill.inputs, arguments)
        values = {name: value for name, value in said.items() if name not in self._binding.values}
        values |= computed(self._binding.values, self._entry, call, arguments)
        unasked = {name: n for name, n in operation.first_page.items() if name not in values}
        answer = self._sender.send(self._maker.request(call.caller, unasked | values), deadline)
        body, is_json = self._body(answer)
        check_done(self._rules, answer, body)
        reads = self._entry.skill.effect == EFFECT_READ
        if not self._rules.done_when and _reports_failure(body, values, reads=reads):
            raise LateRefusalError(answer.said)
        if not is_json:
            return {"text": body or None}
        more = (reads and operation.method == "GET") and with_all_pages(
            self._sender,
            answer,
            body,
            deadline,
            parameters=[name for name, at in operation.places.items() if at.where == "query"],
            ours={name: str(n) for name, n in unasked.items()} | self._maker.keys["query"],
        )
        result = {"structured": self._without_keys(body)}
        return Incomplete(result) if more else result

    def _body(self, answer: Answer) -> tuple[Any, bool]:
        """And whether it is JSON."""
        kind = answer.response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        is_page = "html" in kind or answer.text[:15].lower().startswith(("<!doctype html", "<html"))
        try:
            # A result has no place for NaN or an infinity.
            return json.loads(answer.text, parse_constant=str), True
        except (ValueError, RecursionError):
            broken = "json" in kind and answer.text.startswith(("{", "["))
            login = is_page and "html" not in self._binding.operation.accepts
            if answer.text and (broken or login) and not self._rules.done_when:
                cause = f"the answer is not JSON: {answer.said}"
                raise FaultError(pb.FAULT_CONTRACT, cause) from None
        is_text = kind.startswith("text/") or kind.endswith(("json", "xml", "yaml"))
        if answer.text and kind and not is_text:
            return f"[{kind}, {len(answer.content):,} B]", False
        return answer.text, False

    def _without_keys(self, body: Any) -> Any:
        """A system repeats the query in its links."""
        if isinstance(body, dict):
            return {key: self._without_keys(item) for key, item in body.items()}
        in_query = isinstance(body, str) and "?" in body and self._maker.keys["query"]
        for secret in self._maker.secrets if in_query else ():
            body = body.replace(f"={secret}", "=***")
        return [*map(self._without_keys, body)] if isinstance(body, list) else body


def _reports_failure(body: Any, sent: dict[str, Any], *, reads: bool) -> bool:
    """A record can have a `code` and a `message` too, so a read must have returned nothing else."""
    if not isinstance(body, dict):
        return body is False and not reads
    marks = {folded(key): value for key, value in body.items() if sent.get(key, ...) != value}
    if reads and any(value for key, value in marks.items() if key not in _ENVELOPE):
        return False
    if verdicts := [marks[key] for key in _VERDICTS & marks.keys()]:
        return any(str(verdict).lower() in ("false", "0") for verdict in verdicts)
    codes = [str(marks[key]).lower() for key in _CODES & marks.keys()]
    if any(marks.get(key) for key in _ERRORS) or _FAILED.intersection(codes):
        return True
    # In a record, a `code` is the thing's own, and a `status` its state.
    words = {str(marks[key]).lower() for key in _WORDS & marks.keys()}
    bare = marks.keys() <= _ENVELOPE | {"data"}
    numbers = [code for code in codes if code.removeprefix("-").isdecimal()]
    stated = numbers if bare or words else []
    stated += [str(marks["code"]).lower()] if bare and words and "code" in marks else []
    return not words & _FINE and any(not _SUCCESS.fullmatch(code) for code in stated)
