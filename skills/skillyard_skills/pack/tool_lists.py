"""Finds the tools in a file, as OpenAI, Anthropic, Gemini, Bedrock and MCP each list them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, Field, StringConstraints, ValidationError

from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_skills.pack.calendar import CALENDAR_FILE, Calendar, CalendarKeys
from skillyard_skills.pack.document import Text
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.json_schema import parameters_of
from skillyard_skills.pack.schema import CONTROLS

_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_SCHEMAS = (
    "parameters", "inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema"
)  # fmt: skip
# OpenAI's custom tool has no schema. It takes one text, under this name.
_ONE_TEXT = {"properties": {"input": {"type": "string"}}, "required": ["input"]}


class Annotations(BaseModel):
    read_only: bool | None = Field(None, alias="readOnlyHint")
    idempotent: bool | None = Field(None, alias="idempotentHint")
    destructive: bool | None = Field(None, alias="destructiveHint")

    @property
    def effect(self) -> str:
        if self.read_only:
            return "read"
        return "write" if self.idempotent and self.destructive is False else "irreversible"


class ToolSpec(BaseModel):
    name: Annotated[Text, StringConstraints(max_length=128)]
    title: str = ""
    description: str = ""
    parameters: dict[str, Any] = Field({}, validation_alias=AliasChoices(*_SCHEMAS))
    annotations: Annotations | None = None


@dataclass(frozen=True)
class Definition:
    """What a tool's maker says of it."""

    spec: ToolSpec
    inputs: list[Parameter]
    warnings: list[str]
    keys: dict[str, Any]
    """All of its keys, with those that the file's owner has added."""


@dataclass(frozen=True)
class Listing:
    files: dict[str, str]
    """Each tool as a text of its own, so that it has versions of its own; and the calendar."""
    left_out: list[tuple[Any, str]]
    """Each tool that cannot be served, and its name with the reason."""


def listing(path: Path) -> Listing:
    document = read_json(path)
    stated = document if isinstance(document, dict) else {}
    calendar = {key: stated[key] for key in CalendarKeys.model_fields if stated.get(key)}
    for wrapper in ("result", "toolConfig"):
        document = document.get(wrapper, document) if isinstance(document, dict) else document
    if not (listed := document if isinstance(document, list) else _members(document)):
        raise PackError(path, "expected a list of tools, or an object with one under `tools`")
    found = Listing({}, [])
    for number, tool in enumerate(_named_apart([*_ungrouped(listed, "")]), 1):
        try:
            if kind := _built_in(tool):
                raise PackError(f"{kind} is built into a model's provider, and has no definition")
            name = definition(text := tool_text(tool)).spec.name
            if (file := f"tools/{quote(name, safe='')}.json") in found.files:
                raise PackError("name", "another tool has this name")
            found.files[file] = text
        except PackError as error:
            found.left_out.append((tool, f"{_name(tool) or f'tool {number}'}: {error}"))
    if not found.files:
        raise PackError(path, found.left_out[0][1] if found.left_out else "it lists no tool")
    if calendar:
        found.files[CALENDAR_FILE] = tool_text(calendar)
    return found


@lru_cache(maxsize=8192)
def definition(text: str) -> Definition:
    """Remembered, since a new release shares nearly all its tools with the last."""
    if not isinstance(tool := _parsed(text), dict):
        raise PackError("expected an object")
    keys = _keys(tool)
    if keys.get("type") == "custom" and not keys.keys() & _SCHEMAS:
        keys["parameters"] = _ONE_TEXT
    for key in keys.keys() & _SCHEMAS:
        if isinstance(keys[key], dict) and keys[key].keys() == {"json"}:
            keys[key] = keys[key]["json"]
    try:
        spec = ToolSpec.model_validate(keys)
    except ValidationError as error:
        raise PackError.from_validation(error) from error
    return Definition(spec, *parameters_of(spec.parameters), keys)


def tool_files(files: Mapping[str, str]) -> dict[str, str]:
    return {file: text for file, text in files.items() if file != CALENDAR_FILE}


def calendar_in(files: Mapping[str, str], path: object) -> Calendar:
    try:
        return CalendarKeys.model_validate_json(files.get(CALENDAR_FILE, "{}")).calendar
    except ValidationError as error:
        raise PackError.from_validation(error, path) from error


def read_json(path: Path) -> Any:
    try:
        return _parsed(path.read_bytes())
    except OSError as error:
        raise PackError(path, error.strerror) from error
    except PackError as error:
        raise PackError(path, error) from error


def tool_text(tool: object) -> str:
    return json.dumps(tool, ensure_ascii=False, indent=2) + "\n"


def _parsed(text: str | bytes) -> Any:
    try:
        value = json.loads(text)
        tool_text(value).encode()  # JSON can escape half a character.
    except UnicodeError as error:
        raise PackError("not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise PackError(f"not JSON ({error})") from error
    return value


def _members(group: Any) -> list[Any] | None:
    lists = (group.get(key) for key in _LISTS) if isinstance(group, dict) else ()
    return next((each for each in lists if isinstance(each, list)), None)


def _ungrouped(listed: list[Any], namespace: str) -> Iterator[tuple[str, Any]]:
    for tool in listed:
        members = _members(tool)
        if members is not None and (tool.get("type") == "namespace" or not _name(tool)):
            yield from _ungrouped(members, _name(tool) or namespace)
            continue
        for wrapper in ("custom", "toolSpec"):
            if isinstance(tool, dict) and isinstance(tool.get(wrapper), dict):
                tool = {key: v for key, v in tool.items() if key != wrapper} | tool[wrapper]
        yield namespace, tool


def _named_apart(tools: list[tuple[str, Any]]) -> Iterator[Any]:
    """A name that several tools have gets its namespace in front."""
    counts = Counter(_name(tool) for _, tool in tools)
    for namespace, tool in tools:
        if namespace and (name := _name(tool)) and counts[name] > 1:
            tool = _keys(tool) | {"name": f"{namespace}.{name}"}
            tool.pop("function", None)
        yield tool


def _keys(tool: Any) -> dict[str, Any]:
    if not isinstance(tool, dict):
        return {}
    inner = tool["function"] if isinstance(tool.get("function"), dict) else {}
    # A null that would lift a limit stays, to be refused.
    return {k: value for k, value in (tool | inner).items() if value is not None or k in CONTROLS}


def _name(tool: Any) -> str:
    return str(_keys(tool).get("name", ""))


def _built_in(tool: Any) -> str:
    """Such as `{"type": "web_search"}`, or Gemini's `{"googleSearch": {}}`."""
    keys = _keys(tool)
    if keys.keys() & {"description", "examples", *_SCHEMAS}:
        return ""
    if keys.get("type") not in (None, "function", "custom"):
        return str(keys["type"])
    return next(iter(keys)) if [*map(type, keys.values())] == [dict] else ""
