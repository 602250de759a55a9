"""Makes the request of a mounted operation. Every value stays within its own place."""

import base64
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from skillyard_skills.bindings.caller import filled_headers
from skillyard_skills.bindings.handler import Call, SkillError
from skillyard_skills.bindings.http_sender import check_segment, request_to
from skillyard_skills.pack.operations import (
    FORM,
    MULTIPART,
    Api,
    Credential,
    Operation,
)
from skillyard_skills.pack.placeholders import CREDENTIALS, Pattern, as_text

_PRINTABLE = string.punctuation + " "
_Pairs = list[tuple[str, str]]


class RequestMaker:
    def __init__(self, api: Api, operation: Operation, variables: Mapping[str, str]) -> None:
        self._operation = operation
        self._base = Pattern.url(api.url, variables).fill({}).rstrip("/")
        httpx2.URL(self._base)  # A faulty host or port is found at the start.
        self._own = {name: Pattern.header(text, variables) for name, text in api.headers.items()}
        self.keys: dict[str, dict[str, str]] = {"header": {}, "query": {}, "cookie": {}}
        """The credentials that are set, by where they go."""
        for credential in api.credentials:
            if variables.get(credential.variables[0]):
                where = credential.kind if credential.kind in self.keys else "header"
                self.keys[where].setdefault(credential.name, _key(credential, variables))

    @property
    def signs_in(self) -> bool:
        fields = (field for pattern in self._own.values() for field in pattern.fields)
        return any(self.keys.values()) or any(field.startswith(CREDENTIALS) for field in fields)

    def request(self, call: Call, values: Mapping[str, Any]) -> httpx2.Request:
        operation = self._operation
        repeated = {copy: values[name] for copy, name in operation.copies.items() if name in values}
        values = repeated | dict(values)
        for name in operation.required:
            # With no `ids` in its query, a DELETE may delete everything.
            in_query = name in operation.places and operation.places[name].where == "query"
            if name not in values or (in_query and values[name] in ([], {}, None)):
                raise SkillError(f"the request has no value for {name}")
        path = {name: _joined(value, style) for name, value, style in self._at("path", values)}
        for name, text in path.items():
            check_segment(name, text)
        url = self._base + re.sub(
            r"\{([^{}]+)\}", lambda found: quote(path[found[1]], safe=""), operation.path
        )
        if query := [*self._pairs("query", values), *self.keys["query"].items()]:
            url += ("&" if "?" in url else "?") + urlencode(query, quote_via=quote)
        headers = httpx2.Headers({"Accept": operation.accepts})
        for name, value, style in self._at("header", values):
            headers[name] = quote(_joined(value, style).strip(), safe=_PRINTABLE)
        cookies = [(quote(k, ""), quote(text, "")) for k, text in self._pairs("cookie", values)]
        if cookies := [*cookies, *self.keys["cookie"].items()]:
            headers["Cookie"] = "; ".join(f"{name}={text}" for name, text in cookies)
        if operation.sends and operation.sends != MULTIPART:  # httpx adds that one's boundary.
            headers["Content-Type"] = operation.sends
        headers.update(self.keys["header"])
        headers.update(filled_headers(self._own, call, {}))
        return request_to(operation.method, url, headers, **self._body(values))

    def _body(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if not (sends := self._operation.sends):
            return {}
        whole = [value for _, value, _ in self._at("whole body", values)]
        if "json" in sends:
            members = {name: value for name, value, _ in self._at("body", values)}
            return {"json": whole[0] if whole else members}
        if sends not in (FORM, MULTIPART):
            return {"content": "".join(map(as_text, whole))}
        pairs = self._pairs("body", values) + self._pairs("whole body", values)
        if sends == FORM:
            return {"content": urlencode(pairs)}
        return {"files": [(name, (None, text)) for name, text in pairs]}

    def _at(self, where: str, values: Mapping[str, Any]) -> Iterator[tuple[str, Any, str]]:
        for argument, place in self._operation.places.items():
            if place.where == where and argument in values:
                yield place.name or argument, values[argument], place.style

    def _pairs(self, where: str, values: Mapping[str, Any]) -> _Pairs:
        """An object's keys become parameters, and none may pass for another argument or a key."""
        places = self._operation.places.items()
        taken = {place.name or name for name, place in places if place.where == where}
        taken, pairs = taken.union(self.keys.get(where, ())), _Pairs()
        for name, value, style in self._at(where, values):
            spread = _spread(name, value, style)
            if others := {key for key, _ in spread if key in taken and key != name}:
                raise SkillError(f"{name} cannot give {min(others)}")
            pairs += spread
        return pairs


def _spread(name: str, value: Any, style: str) -> _Pairs:
    if value is None:
        return []
    if style == "deep" and isinstance(value, dict):
        return [pair for k, item in value.items() for pair in _spread(f"{name}[{k}]", item, style)]
    if style not in ("", "deep"):
        return [(name, _joined(value, style))]
    if isinstance(value, dict):
        return [pair for key, item in value.items() for pair in _spread(key, item, style)]
    return [(name, as_text(item)) for item in (value if isinstance(value, list) else [value])]


def _joined(value: Any, style: str) -> str:
    if style == "json" or not isinstance(value, list | dict):
        return as_text(value)
    parts: Sequence[Any] = value if isinstance(value, list) else sum(value.items(), ())
    texts, separator = [*map(as_text, parts)], style if len(style) == 1 else ","
    if split := [text for text in texts if separator in text]:
        raise SkillError(f"{split[0]!r} would arrive as several values, since it has {separator!r}")
    return separator.join(texts)


def _key(credential: Credential, variables: Mapping[str, str]) -> str:
    """Raises ValueError, which never quotes the key."""
    given = [variables.get(name, "") for name in credential.variables]
    if credential.kind == "basic":
        return "Basic " + base64.b64encode(":".join(given).encode()).decode()
    key = given[0].strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"the environment variable {credential.variables[0]} is not plain ASCII")
    return f"Bearer {key.removeprefix('Bearer ')}" if credential.kind == "bearer" else key
