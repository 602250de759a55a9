"""Makes a tool of one operation. Its parameters and its body's fields are all its arguments."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.openapi.description import (
    Description,
    Listed,
    UnservableError,
    list_in,
    object_in,
    text_in,
)
from skillyard_server.agents.openapi.prose import seems_to_act, spaced, with_legend
from skillyard_server.agents.openapi.schemas import Schemas, is_file, without_implied_values
from skillyard_skills.pack.operations import FORM, JSON, MULTIPART, OPERATION, SECRET_NAME, Api
from skillyard_skills.pack.paging import paging_of
from skillyard_skills.pack.placeholders import CALLER, NOW

_PAGE_SIZE = 100
_MAX_DESCRIPTION, _MAX_TITLE = 1000, 80
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# The request sets these itself, and a speaker's words never become one.
_OWN_HEADERS = {"accept", "authorization", "connection", "content-length", "content-type"}
_OWN_HEADERS |= {"cookie", "host", "transfer-encoding", "user-agent"}
_SWAGGER_STYLES = {"csv": ",", "ssv": " ", "pipes": "|", "tsv": "\t", "multi": ""}
_STYLES = {"form": ",", "simple": ",", "spaceDelimited": " ", "pipeDelimited": "|"}


@dataclass(frozen=True)
class _Field:
    where: str
    name: str
    schema: Json
    required: bool
    style: str = ""
    default: Any = None


def tool_of(listed: Listed, description: Description, api_name: str, api: Api) -> Json:
    """Raises UnservableError."""
    return _ToolMaker(listed, description, api).tool(api_name)


class _ToolMaker:
    def __init__(self, listed: Listed, description: Description, api: Api) -> None:
        self._listed, self._description, self._api = listed, description, api
        self._schemas = Schemas(description)
        shared = description.resolved(listed.shared)
        stated = map(description.resolved, list_in(shared, "parameters"))
        own = map(description.resolved, list_in(listed.own, "parameters"))
        self._parameters = {(text_in(p, "in"), text_in(p, "name")): p for p in (*stated, *own)}

    def tool(self, api_name: str) -> Json:
        listed, (sends, body) = self._listed, self._body()
        if listed.method == "TRACE":
            raise UnservableError("TRACE would repeat the request's credentials")
        fields: dict[str, _Field] = {}
        for field in (*self._outside_the_body(), *body):
            name = field.name
            while name in (*fields, CALLER, NOW):
                name = f"{field.where.split()[-1]}_{name}"
            fields[name] = field
        first_page = self._first_page(fields)
        required = [name for name, field in fields.items() if field.required]
        in_path = {field.name: name for name, field in fields.items() if field.where == "path"}
        in_body = {name: fields[name].name for name in required if fields[name].where == "body"}
        copies = {name: in_path[theirs] for name, theirs in in_body.items() if theirs in in_path}
        answers = self._answers()
        operation = {
            "api": api_name,
            "method": listed.method,
            "path": self._listed.path,
            "acts": listed.method == "GET" and seems_to_act(listed),
            "places": {name: _place(name, field) for name, field in fields.items()},
            "required": required,
            "first_page": first_page,
            "copies": copies,
            "sends": sends,
            "accepts": "" if any(map(_is_json, answers)) else ", ".join(answers),
        }
        schema = {
            "type": "object",
            "properties": {name: self._argument(field) for name, field in fields.items()},
            "required": [name for name in required if name not in (*first_page, *copies)],
        }
        shown = next((answer for kind, answer in answers.items() if _is_json(kind)), None)
        return self._words() | {
            "inputSchema": schema,
            "labels": self._schemas.labels(shown),
            OPERATION: {key: value for key, value in operation.items() if value},
        }

    def _words(self) -> Json:
        name, own = self._listed.name, self._listed.own
        summary, about = " ".join(text_in(own, "summary").split()), text_in(own, "description")
        title = summary if 0 < len(summary) <= _MAX_TITLE else spaced(name)
        parts = dict.fromkeys(filter(None, [summary * (summary != title), about]))
        about = "\n".join(parts)[:_MAX_DESCRIPTION]
        return {"title": title, "description": about or title}

    def _argument(self, field: _Field) -> Json:
        schema = dict(with_legend(field.schema))
        # An update must not clear or reset what the speaker did not mention.
        updates = self._listed.method in ("PUT", "PATCH") and "body" in field.where
        if "body" not in field.where or not field.required:
            schema.pop("nullable", None)
        if SECRET_NAME.search(field.name) and schema.get("type") == "string":
            schema["x-sensitive"] = True
        if updates:
            schema = without_implied_values(schema)
        elif field.required and field.default is not None and field.where != "path":
            schema["default"] = field.default
        return schema

    def _outside_the_body(self) -> Iterator[_Field]:
        in_path = _PLACEHOLDER.findall(self._listed.path)
        declared = {("path", name): {"type": "string"} for name in in_path} | self._parameters
        supplied = {name.lower() for name in (*_OWN_HEADERS, *self._api.headers)}
        keys = {(each.kind, each.name.lower()) for each in self._api.credentials}
        for (where, name), stated in declared.items():
            is_ours = (where, name.lower()) in keys or (
                where == "header" and name.lower() in supplied
            )
            if where in ("header", "cookie") and not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise UnservableError(f"{name!r} cannot be the name of a {where}")
            if name in in_path if where == "path" else where in ("query", "header", "cookie"):
                yield from [] if is_ours else _flattened(self._field(where, name, stated))

    def _field(self, where: str, name: str, stated: Json) -> _Field:
        content = next(iter(object_in(stated, "content").values()), None)
        source = object_in(content or stated, "schema") or stated
        schema = self._schemas.written_out(source)
        if about := text_in(stated, "description"):
            schema["description"] = about[:_MAX_DESCRIPTION]
        if not (schema.get("type") or schema.get("enum")):
            schema["type"] = "string"
        required = where == "path" or stated.get("required") is True
        style = "json" if content else self._style(where, name, stated)
        composite = style == "json" or schema.get("type") in ("array", "object")
        return _Field(where, name, schema, required, style * composite, source.get("default"))

    def _style(self, where: str, name: str, stated: Json) -> str:
        if self._description.is_swagger:
            return _SWAGGER_STYLES.get(text_in(stated, "collectionFormat"), ",")
        style = text_in(stated, "style") or ("simple" if where in ("path", "header") else "form")
        if style == "deepObject":
            return "deep"
        if style not in _STYLES:
            raise UnservableError(f"{name} is written in the style {style}")
        return "" if stated.get("explode", style == "form") else _STYLES[style]

    def _body(self) -> tuple[str, list[_Field]]:
        """Its media type and its fields."""
        offered, stated = self._offered_bodies()
        if not offered:
            return "", []
        sends = min(offered, key=lambda kind: [self._is_file(offered[kind]), *_preference(kind)])
        if isinstance(form := offered[sends], list):
            return sends, _without_files(form)
        schema = self._schemas.written_out(form)
        text = sends.startswith("text/") and schema.get("type", "string") == "string"
        if is_file(schema) or not (text or _is_json(sends) or sends in (FORM, MULTIPART)):
            raise UnservableError(f"its body is {sends}, and a sentence gives no file or document")
        sends = JSON if "*" in sends and not text else sends.replace("*", "plain")
        if properties := schema.get("properties"):
            required = schema["required"] if stated.get("required") is not False else []
            style = "json" * (sends == MULTIPART)
            fields = [
                _Field("body", name, own, name in required, style * (own.get("type") == "object"))
                for name, own in properties.items()
            ]
            return sends, _without_files(fields)
        needed = stated.get("required") is True or schema.get("type") == "array"
        schema = {"type": "string"} | schema if text else schema
        return sends, [_Field("whole body", text_in(stated, "name") or "body", schema, needed)]

    def _is_file(self, body: Any) -> bool:
        with contextlib.suppress(UnservableError):
            return isinstance(body, dict) and is_file(Schemas(self._description).written_out(body))
        return True

    def _offered_bodies(self) -> tuple[Json, Json]:
        """By media type, a schema or a form's fields; and the body as the description states it."""
        own, document = self._listed.own, self._description.document
        if "requestBody" in own:
            stated = self._description.resolved(own["requestBody"] or {})
            return _by_media_type(stated), stated
        kinds = [*map(_media_type, list_in(own, "consumes") or list_in(document, "consumes"))]
        form = []
        for (where, name), stated in self._parameters.items():
            if where == "body":
                return dict.fromkeys(kinds or [JSON], stated.get("schema")), stated
            form += [self._field("body", name, stated)] if where == "formData" else []
        kind = MULTIPART if MULTIPART in kinds and FORM not in kinds else FORM
        return {kind: form} if form else {}, {}

    def _answers(self) -> Json:
        """The schema of a success, by media type."""
        own, document = self._listed.own, self._description.document
        for status, stated in sorted(object_in(own, "responses").items()):
            with contextlib.suppress(UnservableError):  # An answer is shown without its schema.
                response = self._description.resolved(stated) if status[:1] == "2" else {}
                if "schema" in response:
                    kinds = list_in(own, "produces") or list_in(document, "produces") or [JSON]
                    return dict.fromkeys(map(_media_type, kinds), response["schema"])
                if answers := _by_media_type(response):
                    return answers
        return {}

    def _first_page(self, fields: dict[str, _Field]) -> dict[str, int]:
        """A size of our own tells a full page from the last. Nobody is asked for a page."""
        numbers = {
            name: field
            for name, field in fields.items()
            if field.where == "query" and field.schema.get("type") in ("integer", "number")
        }
        paging, first = paging_of(numbers if self._listed.method == "GET" else ()), {}
        if paging.size and (paging.page or paging.offset):
            size = numbers[paging.size]
            first[paging.size] = int(min(size.schema.get("maximum", _PAGE_SIZE), _PAGE_SIZE))
        if paging.page:
            page = numbers[paging.page]
            starts = [n for n in (page.default, page.schema.get("minimum")) if n in (0, 1)]
            first |= (
                {paging.page: int(starts[0]) if starts else 1} if starts or page.required else {}
            )
        if paging.offset and numbers[paging.offset].required:
            first[paging.offset] = 0
        return first


def _place(argument: str, field: _Field) -> object:
    more = {"name": field.name * (field.name != argument), "style": field.style}
    given = {key: value for key, value in more.items() if value}
    return {"in": field.where} | given if given else field.where


def _flattened(field: _Field) -> list[_Field]:
    """An object whose fields are each a parameter of the query."""
    if field.where != "query" or field.style or "properties" not in field.schema:
        return [field]
    required = field.schema["required"] * field.required
    return [_Field("query", n, p, n in required) for n, p in field.schema["properties"].items()]


def _without_files(fields: list[_Field]) -> list[_Field]:
    files = [field for field in fields if is_file(field.schema)]
    others = [field for field in fields if field not in files]
    if files and (not others or any(field.required for field in files)):
        raise UnservableError(f"{files[0].name} is a file, and a sentence gives none")
    return others


def _by_media_type(holder: Json) -> Json:
    content = object_in(holder, "content")
    return {_media_type(kind): object_in(content[kind], "schema") for kind in content}


def _media_type(stated: object) -> str:
    kind = str(stated).partition(";")[0].strip().lower()
    return kind if re.fullmatch(r"[\w.+*-]+/[\w.+*-]+", kind, re.ASCII) else JSON


def _is_json(kind: str) -> bool:
    return kind.endswith("json") or kind == "*/*"


def _preference(kind: str) -> list[bool]:
    return [kind != JSON, not _is_json(kind), kind != FORM, kind != MULTIPART, kind[:4] != "text"]
