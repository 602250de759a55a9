"""Keeps credentials out of all that a binding gives back, since a system may echo its request."""

import base64
import contextlib
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus

from skillyard_skills.access.credentials import SHORTEST
from skillyard_skills.bindings.handler import (
    Call,
    File,
    Handler,
    Incomplete,
    SkillError,
    UnreachableError,
)
from skillyard_skills.bindings.outcomes import FaultError, LateRefusalError
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.operations import SECRET_NAME, OperationBinding
from skillyard_skills.pack.placeholders import variables_in

MASK = "[secret]"
_KINDS = (SkillError, UnreachableError, LateRefusalError, FaultError, TimeoutError)
_SECRET_VARIABLE = re.compile(r"(?i)(api_?key|token|secret|pass(wd|word)?|pwd)$")
_SHORTEST_KEY = 16  # A PROJECT_KEY is a name, and a MAP_KEY is long.
_MAX_DEPTH = 100
_spellings = ContextVar[tuple[str, ...]]("spellings", default=())


def keeping_secrets(handler: Handler, own: Iterable[str]) -> Handler:
    """Masks the binding's `own` secrets and the caller's, in a result, an error and a note."""
    fixed = spellings(own)

    def guarded(call: Call, arguments: dict[str, Any]) -> Any:
        if not (fixed or call.credentials):
            return handler(call, arguments)
        every = tuple(sorted(fixed | spellings(call.credentials.values()), key=len, reverse=True))

        def progress(fraction: float | None = None, note: str = "") -> None:
            call.progress(fraction, _masked(str(note), every))

        before = _spellings.set(every)
        try:
            return _without_secrets(handler(replace(call, progress=progress), arguments))
        except BaseException as error:
            if (text := masked(str(error))) == str(error):
                raise
            raise _reworded(error, text) from None
        finally:
            _spellings.reset(before)

    return guarded


def masked(text: str) -> str:
    """For the running call. A text that is to be cut passes here first, or half a key is left."""
    return _masked(text, _spellings.get())


def secrets_of(binding: Binding, variables: Mapping[str, str]) -> Iterator[str]:
    """Those that the server's environment, or a header's own text, gives a binding."""
    texts: dict[str, str] = {}
    if isinstance(binding, OperationBinding):
        texts = binding.api.headers
        for credential in binding.api.credentials:
            given = [variables.get(name, "") for name in credential.variables]
            yield given[-1]
            if given[1:] and given[0]:
                yield base64.b64encode(":".join(given).encode()).decode()
    elif binding.http:
        texts = {"": binding.http.url, **binding.http.headers}
    elif binding.grpc:
        texts = binding.grpc.metadata
    elif binding.mcp:
        server = binding.mcp.server
        texts = {"": " ".join([server.url or "", *server.args]), **server.env, **server.headers}
    for place, text in texts.items():
        for name in variables_in(text):
            value = variables.get(name, "")
            is_a_key = name.lower().endswith("key") and len(value) >= _SHORTEST_KEY
            if is_a_key or SECRET_NAME.search(place) or _SECRET_VARIABLE.search(name):
                yield value
        if SECRET_NAME.search(place) and "{" not in text:
            yield text


def spellings(secrets: Iterable[str]) -> set[str]:
    """A short one cannot be told from other words."""
    parts = {part for secret in secrets for part in _parts(secret) if len(part) >= SHORTEST}
    return {form for part in parts for form in _forms(part) if len(form) >= SHORTEST}


def _parts(secret: str) -> Iterator[str]:
    """`Bearer KEY` gives its key, and `user:password` its password, in base64 or not."""
    key = re.sub(r"(?i)^(bearer|basic|token) +", "", secret.strip())
    yield from (key, key.partition(":")[2])
    with contextlib.suppress(ValueError):
        yield base64.b64decode(key, validate=True).decode().partition(":")[2]


def _forms(secret: str) -> Iterator[str]:
    raw = secret.encode(errors="replace")
    # An error may quote an answer that has quoted the request.
    yield from (twice for once in _escaped(secret) for twice in _escaped(once))
    yield html.escape(secret)
    for form in (quote(raw), quote(raw, safe=""), quote_plus(raw)):
        yield from (form, re.sub("%..", lambda found: found[0].lower(), form))
    # After a user's name, it may start at any of three places in a group of base64.
    for shift in range(3):
        text = base64.b64encode(bytes(shift) + raw).decode()
        own = text[(8 * shift + 5) // 6 : 8 * (shift + len(raw)) // 6]
        yield from (own, quote(own, safe=""), own.translate(str.maketrans("+/", "-_")))


def _escaped(text: str) -> set[str]:
    """As it stands in JSON, and in Python's texts and bytes."""
    in_json, in_bytes = json.dumps(text)[1:-1], repr(b'"' + text.encode(errors="replace"))[3:-1]
    in_python = repr(text)[1:-1], repr(f'"{text}')[2:-1], in_bytes, in_bytes.replace("\\'", "'")
    unescaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return {text, in_json, in_json.replace("/", r"\/"), unescaped, *in_python}


def _masked(text: str, every: Iterable[str]) -> str:
    for form in every:
        text = text.replace(form, MASK)
    return text


def _without_secrets(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError("the response is nested too deeply")
    if isinstance(value, Mapping):
        kind = Incomplete if isinstance(value, Incomplete) else dict
        return kind({_without_secrets(k): _without_secrets(v, depth + 1) for k, v in value.items()})
    if isinstance(value, list | tuple):
        items = [_without_secrets(item, depth + 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, File):
        return File(*map(_without_secrets, (value.name, value.content, value.media_type)))
    if isinstance(value, bytes | bytearray | memoryview):
        content = bytes(value)
        for form in (each.encode(errors="replace") for each in _spellings.get()):
            content = content.replace(form, b"*" * len(form))  # A file's offsets stay true.
        return content
    if isinstance(value, str):
        return masked(value)
    if value is None or isinstance(value, int | float):
        return MASK if str(value) in _spellings.get() else value
    # The contract's check would quote it.
    return value if masked(repr(value)) == repr(value) else MASK


def _reworded(error: BaseException, text: str) -> BaseException:
    """Of the same name and meaning. Setting `args` would not change every error's text."""
    base = next((kind for kind in _KINDS if isinstance(error, kind)), Exception)
    arguments = (error.fault, text) if isinstance(error, FaultError) else (text,)
    reworded: BaseException = type(type(error).__name__, (base,), {})(*arguments)
    return reworded.with_traceback(error.__traceback__)
