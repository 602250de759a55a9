"""Loads a tools file: a JSON list, an OpenAI `tools` array or an MCP `tools/list` result."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, Field, StringConstraints, TypeAdapter, ValidationError

from skillyard_protos.v1.skill_pb2 import Access, Card, Parameter, Skill
from skillyard_skills.pack import contract
from skillyard_skills.pack.bindings import Binding, McpBinding, McpServer
from skillyard_skills.pack.descriptors import method_path, new_pool
from skillyard_skills.pack.document import Name, Text
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.examples import Example, true_arguments
from skillyard_skills.pack.json_schema import parameters_of
from skillyard_skills.pack.model import Entry, Files, Pack
from skillyard_skills.pack.schema import EffectName, Policy, Sentences, StatusName, effect_of
from skillyard_skills.pack.tool_protos import SERVICE, contracts, identifier

SERVERS, MOUNT = "mcpServers", "x-mcp"


class _Annotations(BaseModel):
    read_only: bool | None = Field(None, alias="readOnlyHint")
    idempotent: bool | None = Field(None, alias="idempotentHint")
    destructive: bool | None = Field(None, alias="destructiveHint")

    @property
    def effect(self) -> str:
        if self.read_only:
            return "read"
        return "write" if self.idempotent and self.destructive is False else "irreversible"


class _Mount(BaseModel):
    server: str
    tool: str


class _Tool(BaseModel):
    name: Annotated[Text, StringConstraints(max_length=128)]
    title: str = ""
    description: str = ""
    parameters: dict[str, Any] = Field(
        {}, validation_alias=AliasChoices("parameters", "inputSchema", "input_schema")
    )
    examples: list[Example] = []
    exclusions: list[Text] = []
    effect: EffectName | None = None
    annotations: _Annotations | None = None
    status: StatusName = "enabled"
    tests: Sentences = Sentences()
    roles: list[Name] = []
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30.0
    mount: _Mount | None = Field(None, alias="x-mcp")


def load_tools(path: Path) -> Pack:
    files, servers, mounts = tool_files(path), servers_in(read_json(path), path), {}
    for tool in (_tool(path, file, json.loads(text)) for file, text in files.items()):
        if (mount := tool.mount) and servers:  # An exported copy has no servers.
            if mount.server not in servers:
                raise PackError(path, tool.name, f"`{SERVERS}` has no {mount.server!r}")
            binding = McpBinding(server=servers[mount.server], tool=mount.tool)
            mounts[tool.name] = Binding(mcp=binding)
    return with_tools(path, files, path, mounts)


def servers_in(document: Any, path: Path) -> dict[str, McpServer]:
    try:
        stated = document.get(SERVERS, {}) if isinstance(document, dict) else {}
        return TypeAdapter(dict[str, McpServer]).validate_python(stated)
    except ValidationError as error:
        raise PackError.from_validation(error, path, SERVERS) from error


def read_json(path: Path) -> Any:
    try:
        return _parsed(path.read_bytes(), path, "not a pack folder")
    except OSError as error:
        raise PackError(path, error.strerror) from error


def with_tools(
    home: Path, files: Files, path: object, mounts: Mapping[str, Binding] | None = None
) -> Pack:
    """The pack of the tools file `home`, were it to hold `files`. Errors name `path`."""
    tools = [_tool(path, file, _parsed(text, path, file)) for file, text in files.items()]
    mounts = mounts or {}
    inputs: dict[str, list[Parameter]] = {}
    warnings: list[str] = []
    for tool in tools:
        if tool.name in inputs:
            raise PackError(path, tool.name, "name", "another tool has this name")
        try:
            inputs[tool.name], doubts = parameters_of(tool.parameters)
        except PackError as error:
            raise PackError(path, tool.name, error) from error
        warnings += [f"{tool.name}: {doubt}" for doubt in doubts]
    pool = new_pool()
    pool.Add(contracts(inputs, mounts))
    entries: dict[str, Entry] = {}
    for file, tool, method in zip(
        files, tools, pool.FindServiceByName(SERVICE).methods, strict=True
    ):
        card = Card(
            name=tool.title or tool.name,
            description=tool.description,
            examples=[example.text for example in tool.examples],
            exclusions=tool.exclusions,
        )
        effect = effect_of(tool.effect or (tool.annotations.effect if tool.annotations else None))
        skill = Skill(
            id=tool.name,
            card=card,
            effect=effect,
            inputs=inputs[tool.name],
            method=method_path(method),
        )
        if tool.status == "disabled" or tool.roles:
            skill.access.MergeFrom(Access(disabled=tool.status == "disabled", roles=tool.roles))
        if binding := mounts.get(tool.name):
            skill.bound = True
            skill.outputs.extend(contract.outputs(method.output_type, entities={}))
            for language in ("zh", "en"):
                skill.replies[language].done = "{{ text }}"
        tests, policy = tool.tests, Policy(timeout=tool.timeout)
        entries[tool.name] = Entry(
            skill,
            method,
            policy,
            binding,
            tests.positive,
            tests.negative,
            file=file,
            example_arguments=true_arguments(tool.examples, skill.inputs, path, tool.name),
        )
    return Pack(
        identifier(home.stem, set()),
        home,
        entries,
        pool,
        files=dict(files),
        mounts=mounts,
        warnings=warnings,
    )


def tool_files(path: Path) -> dict[str, str]:
    """Each tool as a text of its own, so that it has versions of its own."""
    listed = read_json(path)
    for wrapper in ("result", "tools"):
        listed = listed.get(wrapper, listed) if isinstance(listed, dict) else listed
    if not isinstance(listed, list) or not listed:
        raise PackError(path, "expected a list of tools, or an object with one under `tools`")
    files = {}
    for number, item in enumerate(listed, 1):
        name = _tool(path, f"tool {number}", item).name
        if (file := f"tools/{quote(name, safe='')}.json") in files:
            raise PackError(path, name, "name", "another tool has this name")
        files[file] = tool_text(item)
    return files


def tool_text(tool: object) -> str:
    return json.dumps(tool, ensure_ascii=False, indent=2) + "\n"


def _parsed(text: str | bytes, path: object, place: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # JSON can escape half a character.
    except UnicodeError as error:
        raise PackError(path, "not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise PackError(path, f"{place}, and not JSON ({error})") from error
    return value


def _tool(path: object, place: str, item: Any) -> _Tool:
    if not isinstance(item, dict):
        raise PackError(path, place, "expected an object")
    if isinstance(item.get("function"), dict):
        item = item | item["function"]
    try:
        return _Tool.model_validate({key: v for key, v in item.items() if v is not None})
    except ValidationError as error:
        raise PackError.from_validation(error, path, item.get("name") or place) from error
