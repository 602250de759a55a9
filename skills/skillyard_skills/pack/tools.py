"""Makes a pack of a tools file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from skillyard_skills.entities.table import Tables
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.document import Name
from skillyard_skills.pack.entities import TableSource, check_refreshes, entities_of, tables_in
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.model import Files, Pack
from skillyard_skills.pack.mounts import bindings_in
from skillyard_skills.pack.operations import OPERATION
from skillyard_skills.pack.tool_entries import entries_of
from skillyard_skills.pack.tool_lists import (
    Definition,
    calendar_in,
    definition,
    listing,
    read_json,
    tool_files,
)
from skillyard_skills.pack.tool_protos import identifier
from skillyard_skills.pack.typos import typos_in

ENTITIES = "entities"


def load_tools(path: Path) -> Pack:
    listed, document = listing(path), read_json(path)
    sources = _sources_in(document, path)
    mounts = bindings_in(document, map(definition, tool_files(listed.files).values()), path)
    pack = with_tools(path, listed.files, path, mounts)
    left_out = [f"Left out: {cause}" for _, cause in listed.left_out]
    pack = replace(pack, warnings=[*left_out, *pack.warnings])
    check_refreshes(sources, pack.skills, path)
    return with_tables(pack, sources, tables_in(path.parent, sources), path)


def with_tables(
    pack: Pack, sources: Mapping[str, TableSource], tables: Tables, path: object
) -> Pack:
    for skill in pack.skills:
        if unknown := sorted(set(entities_of(skill.inputs)) - sources.keys()):
            raise PackError(path, skill.id, f"x-entity: `{ENTITIES}` has no table {unknown[0]!r}")
    return replace(pack, sources=sources, tables=tables)


def _sources_in(document: Any, path: Path) -> dict[str, TableSource]:
    try:
        stated = document.get(ENTITIES) if isinstance(document, dict) else None
        return TypeAdapter(dict[Name, TableSource]).validate_python(stated or {})
    except ValidationError as error:
        raise PackError.from_validation(error, path, ENTITIES) from error


def with_tools(home: Path, files: Files, path: object, mounts: Mapping[str, Binding]) -> Pack:
    """The pack of the tools file `home`, were it to hold `files`. Errors name `path`."""
    tools = _definitions(files, path)
    pool, entries, faults = entries_of(tools, mounts)
    if faults:
        raise PackError.of(f"{path}: {fault}" for fault in faults)
    named = zip(entries.items(), tool_files(files), strict=True)
    entries = {name: replace(entry, file=file) for (name, entry), file in named}
    warnings = [f"{name}: {warning}" for name, tool in tools.items() for warning in tool.warnings]
    unmounted = (name for name, tool in tools.items() if OPERATION not in tool.keys)
    warnings += [f"{name}: {typo}" for name in unmounted for typo in typos_in(tools[name].keys)]
    name = identifier(home.stem, set())
    pack = Pack(name, home, entries, pool, files=dict(files), mounts=mounts, warnings=warnings)
    return replace(pack, calendar=calendar_in(files, path))


def _definitions(files: Files, path: object) -> dict[str, Definition]:
    tools: dict[str, Definition] = {}
    for file, text in tool_files(files).items():
        try:
            tool = definition(text)
        except PackError as error:
            raise PackError(path, file, error) from error
        if tool.spec.name in tools:
            raise PackError(path, tool.spec.name, "name", "another tool has this name")
        tools[tool.spec.name] = tool
    return tools
