"""Reads a description. What it refers to outside itself is never fetched."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
import yaml
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from skillyard_server.agents.definitions import Json
from skillyard_skills.bindings.http_sender import user_agent
from skillyard_skills.pack import PackError
from skillyard_skills.pack.document import BoundedLoader, reading

MAX_BYTES = 32 << 20
_TIMEOUT = 60.0
_MAX_HOPS = 20
# Spring writes `{?a,b}` for a query, and `{id:[0-9]+}` for a value's pattern.
_NOT_IN_A_PATH = re.compile(r"\{[?&][^{}]*\}|(\{\w+):(?:[^{}]|\{[^{}]*\})*(?=\})")
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")


class UnservableError(Exception):
    """Why an operation cannot be a skill."""


@dataclass(frozen=True)
class Listed:
    """An operation, as its description has it."""

    method: str
    path: str
    own: Json
    shared: Json
    """The path's item."""

    @property
    def name(self) -> str:
        stated = text_in(self.own, "operationId") or f"{self.method.lower()} {self.path}"
        return re.sub(r"[^\w.-]+", "_", stated).strip("_.-")[:100] or self.method.lower()

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Description:
    def __init__(self, document: Json) -> None:
        self.document, self.is_swagger = document, "swagger" in document
        self._resolver = Registry[Any]().resolver_with_root(Resource.opaque(document))

    def resolved(self, value: Any) -> Json:
        """An object that may be a reference. Raises UnservableError."""
        for _ in range(_MAX_HOPS):
            if not isinstance(value, dict):
                raise UnservableError("the description has something else where an object belongs")
            if not (reference := text_in(value, "$ref")):
                return value
            check_local(reference)
            try:
                value = self._resolver.lookup(reference).contents
            except (Unresolvable, TypeError, ValueError):
                raise UnservableError(f"{reference} leads nowhere") from None
        raise UnservableError("its references go round in a circle")

    def operations(self) -> Iterator[Listed]:
        for path, item in object_in(self.document, "paths").items():
            if path.startswith("x-") or not item:
                continue
            try:
                item = self.resolved(item)
            except UnservableError:  # It is raised again when the operation is read.
                yield Listed("*", path, {}, item)
                continue
            for method, own in item.items():
                if method.lower() in _METHODS and isinstance(own, dict):
                    plain = _NOT_IN_A_PATH.sub(r"\1", path)
                    sent = "/" + plain.partition("#")[0].removeprefix("/")
                    yield Listed(method.upper(), sent, own, item)

    @property
    def server(self) -> str:
        """The first one's URL, which may be relative."""
        if self.is_swagger:
            schemes, host = list_in(self.document, "schemes"), text_in(self.document, "host")
            scheme = "http" if "http" in schemes and "https" not in schemes else "https"
            return f"{scheme}://{host}" * bool(host) + text_in(self.document, "basePath")
        server: Any = next(iter(list_in(self.document, "servers")), {})
        variables = object_in(server, "variables")
        return re.sub(
            r"\{([^{}]+)\}",
            lambda found: str(object_in(variables, found[1]).get("default", found[0])),
            text_in(server, "url"),
        )


def check_local(reference: str) -> None:
    if not reference.startswith("#"):
        raise UnservableError(
            f"it refers to {reference}, and no other file is read; bundle the description into one"
        )


def object_in(holder: Any, key: str) -> Json:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def list_in(holder: Any, key: str) -> list[Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, list) else []


def text_in(holder: Any, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value.strip() if isinstance(value, str) else ""


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def seen_from(file: Path, source: str) -> str:
    """A description's URL, or its path: relative if it lies in the folder of `file`."""
    if is_url(source):
        return source
    path, folder = Path(source).resolve(), file.resolve().parent
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def read_description(source: str, folder: Path) -> Description:
    """`source` is a URL, or a path relative to `folder`. Raises PackError."""
    name = Path(urlsplit(source).path if is_url(source) else source)
    try:
        content = _fetched(source) if is_url(source) else _read(folder / source)
    except (OSError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise PackError(name, getattr(error, "strerror", "") or error) from error
    if len(content) > MAX_BYTES:
        raise PackError(name, f"a description is {MAX_BYTES >> 20} MiB at most")
    try:
        document = json.loads(content)
    except RecursionError:
        raise PackError(name, "nested too deeply") from None
    except UnicodeError:
        raise PackError(name, "not UTF-8 text; save it as UTF-8") from None
    except ValueError:
        with reading(name):
            text = yaml.reader.Reader(content).buffer.strip("\ufeff\0")
            document = _Loader(text).get_single_data()
    version = document.get("openapi", document.get("swagger")) if isinstance(document, dict) else ""
    if not re.match(r"[23]\b", str(version)):
        raise PackError(name, "not a description: it has no `openapi: 3.x` or `swagger: 2.0`")
    return Description(document)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _fetched(url: str) -> bytes:
    content, headers = bytearray(), {"User-Agent": user_agent()}
    options: Json = dict(timeout=_TIMEOUT, trust_env=False, verify=httpx2.create_ssl_context())
    with httpx2.stream("GET", url, headers=headers, **options) as response:
        if not response.is_success:
            raise OSError(f"HTTP {response.status_code}; save the description, and give its file")
        for chunk in response.iter_bytes():
            if len(content := content + chunk) > MAX_BYTES:
                break
    return bytes(content)


class _Loader(BoundedLoader):
    """YAML 1.2's scalars, as OpenAPI prescribes: `on`, `no` and `08:00` stay text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        fields: Json = {}
        for key, value in node.value:
            built = self.construct_object(value, deep)
            if key.value == "<<":
                for merged in built if isinstance(built, list) else [built]:
                    fields = (merged if isinstance(merged, dict) else {}) | fields
            else:
                fields[str(key.value)] = built
        return fields


_JSON = "!json"
_SCALAR = r"(?i:true|false)$|-?(0|[1-9]\d{0,99})(\.\d+)?([eE][-+]?\d{1,2})?$"
_Loader.add_implicit_resolver(_JSON, re.compile(_SCALAR, re.ASCII), "tTfF-0123456789")
_Loader.add_constructor(_JSON, lambda _, node: json.loads(node.value.lower()))
