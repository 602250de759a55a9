"""Tells a record from the envelope that many systems put around an answer, a failure included."""

import re
from collections.abc import Mapping
from typing import Any

from skillyard_skills.pack.paging import folded

# Keys, as `folded` spells them.
_OWN_ID = re.compile("id|pk|uuid|guid|name")
_VERDICT = re.compile("(is)?(success(ful)?|succeeded|ok)|flag")
_ERROR = re.compile("err|errors?|error(message|msg)|exception")
_CODE = re.compile("(err(or)?|result|ret(urn)?|status|res(p|ponse)?|biz)?code|errno|ret")
_STATE = re.compile("status|state")
_WORDS = re.compile(".*(msg|message)|info|desc|detail|reason")
_OTHER = re.compile("time(stamp)?|path|(trace|request)id|showtype")
# Values.
_FAILED = re.compile("e|err(or)?|fail(ed|ure)?|false|失败")
_FAILED_TEXT = re.compile(r"(error|fail(ed|ure)?|false)\b|.{0,8}失败")
_GOOD_CODE = re.compile(r"0+|2\d\d|20000|s|ok|success")
_GOOD_WORDS = re.compile(r"(ok|success(ful)?|succeeded|[^不未没]{0,8}成功)\W*")


def is_record(body: Mapping[str, Any]) -> bool:
    return any(_OWN_ID.fullmatch(folded(key)) and body[key] not in (None, "") for key in body)


def reports_failure(body: Any, sent: Mapping[str, Any], *, reads: bool) -> bool:
    """A thing can have a `code` and a `message` too, so a read must have returned nothing else."""
    if not isinstance(body, dict):
        return not (reads or isinstance(body, list)) and bool(_FAILED_TEXT.match(str(body).lower()))
    marks = {folded(k): v for k, v in body.items() if v not in (None, "") and sent.get(k) != v}

    def under(*keys: re.Pattern[str]) -> list[Any]:
        return [value for key, value in marks.items() if any(k.fullmatch(key) for k in keys)]

    envelope = (_VERDICT, _ERROR, _CODE, _STATE, _WORDS, _OTHER)
    rest = [value for key, value in marks.items() if not any(k.fullmatch(key) for k in envelope)]
    if reads and _has_content(rest):
        return False
    if is_record(body):
        return marks.get("success") is False or _has_content(under(_ERROR))
    words = [str(each).lower() for each in under(_WORDS)]
    if _has_content(under(_ERROR)) or any(map(_FAILED_TEXT.match, words)):
        return True
    if verdicts := [str(each).lower() for each in under(_VERDICT)]:
        return bool({"false", "0"}.intersection(verdicts))
    codes = [str(code).lower() for code in under(_CODE)]
    states = [str(state).lower() for state in under(_STATE)]
    if any(map(_FAILED.fullmatch, [*codes, *states])):
        return True
    if _FAILED.fullmatch(str(marks.get("result")).lower()) and not reads:
        return True
    if any(map(_GOOD_WORDS.fullmatch, words)):
        return False
    if not words:  # Then only a number, all alone, is a verdict.
        codes = [code for code in codes if _is_number(code) and not _has_content(rest)]
    codes = codes or [state for state in states if words and _is_number(state)]
    return bool(codes) and not any(map(_GOOD_CODE.fullmatch, codes))


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


def _has_content(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_content, value.values() if isinstance(value, dict) else value))
    return bool(value) and value != "0"
