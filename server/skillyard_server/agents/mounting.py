"""Lists what MCP servers and HTTP APIs offer into a tools file, whose skills then call them."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.offers import Offers
from skillyard_server.agents.openapi.listing import api_offers
from skillyard_server.agents.openapi.merging import is_edited
from skillyard_skills.pack import PackError
from skillyard_skills.pack.bindings import McpServer
from skillyard_skills.pack.mounts import MOUNT, OWNERS_KEYS, SERVERS, bindings_in, servers_in
from skillyard_skills.pack.operations import APIS, OPERATION
from skillyard_skills.pack.tool_lists import definition, read_json, tool_text
from skillyard_skills.pack.tools import with_tools
from skillyard_skills.storage.private_files import atomic_write, locked

log = logging.getLogger("skillyard")


@dataclass(frozen=True)
class Mounted:
    tools: list[Json]
    left_out: list[str] = field(default_factory=list)
    """Each tool that is not served, with the reason."""
    notes: list[str] = field(default_factory=list)


async def mount(path: Path, added: Mapping[str, McpServer | Json]) -> Mounted:
    """Lists every system of the file again. If one cannot be listed, the file is left as it is.

    An API is `added` as those keys of its entry that are to change.
    """
    document = _read(path)
    if isinstance(listed := document.get("servers"), dict):  # VS Code's key.
        document[SERVERS] = document.get(SERVERS, {}) | listed
    for name, system in added.items():
        _add(document, name, system)
    servers, apis = servers_in(document, path), document.get(APIS, {})
    if not (servers or apis):
        cause = f"names no server under `{SERVERS}`; give a command, --url or --openapi"
        raise PackError(path, cause)
    if both := servers.keys() & apis.keys():
        raise PackError(path, f"{min(both)} names an MCP server and an API; give another --name")
    offers = {name: api_offers(name, stated, path) for name, stated in apis.items()}
    for name, server in servers.items():
        if not server.disabled:
            from skillyard_server.agents.mcp_listing import mcp_offers  # Needs the extra.

            offers[name] = await mcp_offers(name, server)
    resting = {name for name, server in servers.items() if server.disabled}
    mounted = _merged(document.get("tools", []), offers, resting)
    _check(document := document | {"tools": mounted.tools}, path)
    _write(path, document)
    return mounted


def names_an_api(path: Path, name: str) -> bool:
    return name in _read(path).get(APIS, {})


def _add(document: Json, name: str, system: McpServer | Json) -> None:
    if isinstance(system, dict):
        entry = document.setdefault(APIS, {}).setdefault(name, {})
        entry |= system
        return
    stated, known = system.model_dump(exclude_defaults=True), document.setdefault(SERVERS, {})
    if system.command and isinstance(old := known.get(name), dict) and "env" in old:
        stated["env"] = old["env"]  # No flag gives it.
    known[name] = stated


def _merged(had: list[Json], offers: Mapping[str, Offers], resting: set[str]) -> Mounted:
    """The tools of a `resting` server stay as they are."""
    kept = [tool for tool in had if not _origin(tool) or _origin(tool)[0] in resting]
    earlier = {_origin(tool): tool for tool in had if tool not in kept}
    mounted, again = Mounted(kept), {origin[0] for origin in earlier}
    for system, offered in offers.items():
        mounted.left_out.extend(offered.left_out)
        mounted.notes.extend(offered.notes)
        _follow_moves(offered.tools, earlier)
        for listed in offered.tools:
            old, name = earlier.pop(_origin(listed), {}), listed["name"]
            tool, changes = offered.refreshed(listed, old)
            taken = {each.get("name") for each in (*mounted.tools, *earlier.values())}
            tool["name"] = old.get("name") or f"{system}." * (name in taken) + name
            if fault := "it is listed twice" if tool["name"] in taken else _fault(tool):
                mounted.left_out.append(f"{name} of {system}: {fault}")
                mounted.tools.extend(_shelved(old))
                continue
            mounted.tools.append(tool)
            if system in again and tool != old:
                what = "; ".join(changes) or "check your edits"
                what = f"is taken anew from its server: {what}" if old else "is added"
                log.warning("%s of %s %s.", tool["name"], system, " ".join(what.split()))
    for (system, *there), old in earlier.items():
        if system not in offers or tuple(there) not in offers[system].unchosen:
            mounted.left_out.append(f"{' '.join(there)} of {system}: it is no longer listed")
        mounted.tools.extend(_shelved(old))
    return mounted


def _follow_moves(listed: list[Json], earlier: dict[tuple[str, ...], Json]) -> None:
    """To a path that differs only in its version or its parameters' names.

    An operation's name proves nothing: some generators number them afresh each time.
    """

    def shape(origin: tuple[str, ...]) -> tuple[str, ...]:
        return *origin[:-1], re.sub(r"/(api|v[\d.]+)(?=/)|(?<=\{)[^{}]*", "", origin[-1])

    present = {_origin(tool) for tool in listed if OPERATION in tool}
    gone, new = earlier.keys() - present, present - earlier.keys()
    for origin in sorted(gone):
        moved = [other for other in new if shape(other) == shape(origin)]
        if len(moved) == 1 == sum(shape(other) == shape(origin) for other in gone):
            log.warning("%s of %s has moved to %s.", " ".join(origin[1:]), origin[0], moved[0][-1])
            earlier[moved[0]] = earlier.pop(origin)


def _origin(tool: Json) -> tuple[str, ...]:
    """Its system, and what it is there. Empty for a tool that was not mounted."""
    if OPERATION in tool:
        return tuple(str(tool[OPERATION].get(key)) for key in ("api", "method", "path"))
    return (str(tool[MOUNT].get("server")), str(tool[MOUNT].get("tool"))) if MOUNT in tool else ()


def _check(document: Json, path: Path) -> None:
    """What the new listing breaks is for its owner to mend, and is never dropped."""
    files = {tool["name"]: tool_text(tool) for tool in document["tools"] if _origin(tool)}
    mounts = bindings_in(document, map(definition, files.values()), path)
    try:
        pack = with_tools(path, files, path, mounts)
    except PackError as error:
        faults = (fault.removeprefix(f"{path}: ") for fault in error.faults)
        lines = "".join(f"\n  {' '.join(fault.split())}" for fault in faults)
        cause = f"it is left as it was. Mend these in it, and mount again:{lines}"
        raise PackError(path, cause) from error
    for warning in pack.warnings:
        log.warning("%s: %s", path.name, " ".join(warning.split()))


def _shelved(old: Json) -> list[Json]:
    """A tool that cannot be served now stays, disabled, if the file's owner has added to it."""
    added = (
        old.keys() & set(OWNERS_KEYS)
        or is_edited(old)
        or '"x-' in json.dumps(old.get("inputSchema"))
    )
    if OPERATION in old and old.get("status") != "disabled":
        old = old | {OPERATION: old[OPERATION] | {"shelved": True}}
    return [old | {"status": "disabled"}] if added else []


def _fault(tool: Json) -> str | None:
    try:
        definition(tool_text(tool))
    except PackError as error:
        return str(error)
    return None


def _read(path: Path) -> Json:
    document = read_json(path) if path.exists() else {}
    document = {"tools": document} if isinstance(document, list) else document
    tools = document.get("tools", []) if isinstance(document, dict) else None
    if not (isinstance(tools, list) and _are_objects([document], SERVERS, APIS)):
        raise PackError(path, f"expected an object with `{SERVERS}` or `{APIS}`, and `tools`")
    if not _are_objects([*tools, *document.get(APIS, {}).values()], MOUNT, OPERATION):
        raise PackError(
            path, f"each API and tool, and its `{MOUNT}` or `{OPERATION}`, is an object"
        )
    return dict(document)


def _are_objects(values: list[object], *keys: str) -> bool:
    """And so is each of the `keys` that they have."""
    return all(
        isinstance(value, dict) and all(isinstance(value.get(key, {}), dict) for key in keys)
        for value in values
    )


def _write(path: Path, document: Json) -> None:
    try:
        mode = path.stat().st_mode if path.exists() else 0o666
        with locked(path.parent), atomic_write(path, mode) as draft:
            draft.write_text(tool_text(document), "utf-8")
    except OSError as error:
        raise PackError(path, error.strerror) from error
