"""The systems that a tools file names, and the binding of each tool that was mounted from one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from skillyard_skills.pack.bindings import Binding, McpBinding, McpServer
from skillyard_skills.pack.endpoints import check_api
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.operations import APIS, OPERATION, Api, Operation, OperationBinding
from skillyard_skills.pack.schema import CONTROLS
from skillyard_skills.pack.tool_lists import Definition

SERVERS, MOUNT = "mcpServers", "x-mcp"
# What a tools file's owner adds to a tool. It outlasts a new listing.
OWNERS_KEYS = (
    "examples", "exclusions", "effect", "tests", "status", "roles", "timeout", "present",
    "values", "replies", "done_when", "refusal", *CONTROLS,
)  # fmt: skip


class _McpTool(BaseModel):
    server: str
    tool: str


class _Origin(BaseModel):
    mcp: _McpTool | None = Field(None, alias="x-mcp")
    operation: Operation | None = Field(None, alias="x-openapi")


def bindings_in(document: Any, tools: Iterable[Definition], path: Path) -> dict[str, Binding]:
    """By tool. An exported copy names no system, and has none."""
    servers, apis, bindings = servers_in(document, path), _apis_in(document, path), {}
    for tool in tools:
        try:
            origin, name = _Origin.model_validate(tool.keys), tool.spec.name
        except ValidationError as error:
            raise PackError.from_validation(error, path, tool.spec.name) from error
        if origin.mcp and servers:
            if origin.mcp.server not in servers:
                raise PackError(path, name, f"`{SERVERS}` has no {origin.mcp.server!r}")
            server = servers[origin.mcp.server]
            bindings[name] = Binding(mcp=McpBinding(server=server, tool=origin.mcp.tool))
        elif (operation := origin.operation) and apis:
            if operation.api not in apis:
                raise PackError(path, name, OPERATION, f"`{APIS}` has no {operation.api!r}")
            bindings[name] = OperationBinding(api=apis[operation.api], operation=operation)
    return bindings


def servers_in(document: Any, path: Path) -> dict[str, McpServer]:
    try:
        stated = document.get(SERVERS, {}) if isinstance(document, dict) else {}
        return TypeAdapter(dict[str, McpServer]).validate_python(stated)
    except ValidationError as error:
        raise PackError.from_validation(error, path, SERVERS) from error


def api_of(name: str, stated: Any, path: Path) -> Api:
    try:
        check_api(api := Api.model_validate(stated))
    except ValidationError as error:
        raise PackError.from_validation(error, path, f"{APIS}.{name}") from error
    except ValueError as error:
        raise PackError(path, f"{APIS}.{name}.{error}") from error
    return api


def _apis_in(document: Any, path: Path) -> dict[str, Api]:
    stated = document.get(APIS) if isinstance(document, dict) else None
    names = stated.items() if isinstance(stated, dict) else ()
    return {name: api_of(name, api, path) for name, api in names}
