"""A file as an HTTP request's body, or as its answer."""

import contextlib
import json
import mimetypes
import re
from collections.abc import Mapping
from email.message import Message
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

import httpx2

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.bindings.contents import MAX_FILE_BYTES, file_of
from skillyard_skills.bindings.handler import File
from skillyard_skills.bindings.http_sender import Answer
from skillyard_skills.bindings.outcomes import FaultError
from skillyard_skills.pack.placeholders import as_text

_UNKNOWN_TYPE = "application/octet-stream"
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(;[ -~]*)?", re.ASCII)
_MAX_NAME = 120


def kind_of(headers: httpx2.Headers) -> str:
    return headers.get("Content-Type", "").partition(";")[0].strip().lower()


def is_download(headers: httpx2.Headers) -> bool:
    """Whether an answer is a file, where the contract does not say that it is one."""
    kind = kind_of(headers)
    is_text = kind.startswith("text/") or kind.endswith(("json", "/xml", "+xml", "yaml"))
    wanted = _is_attachment(headers) or kind == "text/csv" or (kind and not is_text)
    return bool(wanted) and "json" not in kind


def file_in(answer: Answer) -> File | None:
    """None for JSON and for a web page, which may be an error or a login sent as a 200."""
    headers, content = answer.response.headers, answer.content
    kind, start = kind_of(headers), content[:64].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not _is_attachment(headers):
        sniffed = kind in ("", "text/plain", _UNKNOWN_TYPE)
        is_page = kind == "text/html" or (sniffed and start.startswith((b"<!doctype", b"<html")))
        if is_page or "json" in kind or not content or _is_json(answer, start):
            return None
    elif "json" not in kind and _is_json(answer, start):
        return None  # Some systems set a download's headers, and only then fail.
    if len(content) > MAX_FILE_BYTES:
        raise FaultError(pb.FAULT_CONTRACT, f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
    return File(_name(answer, kind), content, "" if kind == _UNKNOWN_TYPE else kind)


def as_body(argument: Mapping[str, Any]) -> tuple[dict[str, str], bytes]:
    """The headers that describe it, and its content."""
    file = file_of(argument)
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return {"Content-Type": _type(file), "Content-Disposition": disposition}, file.content


def as_parts(fields: Mapping[str, Any]) -> list[tuple[str, tuple[Any, ...]]]:
    """Of a multipart form."""

    def part(value: Any) -> tuple[Any, ...]:
        if isinstance(value, dict) and value.keys() == {"name", "media_type", "content"}:
            file = file_of(value)
            return file.name, file.content, _type(file)
        return None, as_text(value)

    listed = {name: v if isinstance(v, list) else [v] for name, v in fields.items()}
    return [(name, part(item)) for name, items in listed.items() for item in items]


def _type(file: File) -> str:
    if _MEDIA_TYPE.fullmatch(file.media_type):
        return file.media_type.strip()
    return mimetypes.guess_type(file.name)[0] or _UNKNOWN_TYPE


def _is_attachment(headers: httpx2.Headers) -> bool:
    return headers.get("Content-Disposition", "").strip().lower().startswith("attachment")


def _is_json(answer: Answer, start: bytes) -> bool:
    if start.startswith((b"{", b"[")) and len(answer.content) <= 2 * MAX_FILE_BYTES:
        with contextlib.suppress(ValueError, RecursionError):
            return isinstance(json.loads(answer.text), dict | list)
    return False


def _name(answer: Answer, kind: str) -> str:
    """Without a folder, and with an extension if its type has one."""
    header = Message()
    header["Content-Disposition"] = answer.response.headers.get("Content-Disposition", "")
    # Of `filename` and `filename*`, the second comes as a tuple, and is the exact one.
    names = [v for k, v in header.get_params([], "Content-Disposition") if k == "filename"]
    exact = (
        v[2].encode("latin-1", "replace").decode(errors="replace")
        for v in names
        if isinstance(v, tuple)
    )
    stated = next(exact, "") or unquote(str(names[0]) if names else "")
    name = re.split(r"[/\\]", stated or answer.response.request.url.path.rstrip("/"))[-1]
    name = "".join(filter(str.isprintable, name)).strip(". ")[-_MAX_NAME:] or "file"
    return name if PurePosixPath(name).suffix else name + (mimetypes.guess_extension(kind) or "")
