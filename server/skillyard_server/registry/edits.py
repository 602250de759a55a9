"""Changes to a pack's files: merging them, showing them, and telling which need an admin."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any
from urllib.parse import unquote

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1.registry_pb2 import FileChange
from skillyard_server.registry.rewriting import with_field
from skillyard_server.registry.store import CALIBRATION, differing
from skillyard_skills.pack import Entry, Files, Pack, PackError
from skillyard_skills.pack.calendar import CALENDAR_FILE
from skillyard_skills.pack.document import fields_of
from skillyard_skills.pack.model import digest
from skillyard_skills.pack.mounts import MOUNT
from skillyard_skills.pack.operations import OPERATION
from skillyard_skills.pack.schema import CONTROLS
from skillyard_skills.pack.tool_lists import definition, tool_text

_PART = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,200}"
_FOLDER_PATH = re.compile(rf"pack\.yaml|cards(/{_PART}){{1,8}}(?i:\.ya?ml)")
_TOOL_PATH = re.compile(r"tools/[^/\\\x00-\x1f]{1,1200}\.json|calendar\.json")
_NAMED = 3
# The keys of a card or a tool that `for_admins` watches, by what they make of its skill.
ADMIN_KEYS = (
    *("id", "rpc", "effect", "roles", "environments", "hours", "steps", "fallback"),
    *(*CONTROLS, "parameters", "values", "done_when", "refusal"),
)


def changes_since(base: Mapping[str, str], files: Files) -> list[FileChange]:
    """What an editor did who began with the digests `base`, and now has `files`."""
    return [
        FileChange(path=path, text=files.get(path), base_digest=base.get(path, ""))
        for path in {**files, **base}
        if path != CALIBRATION and digest(files.get(path)) != base.get(path, "")
    ]


def merged(files: Files, changes: Iterable[FileChange]) -> tuple[Files, list[str]]:
    """`files` with the changes, and the paths left alone because someone else changed them too."""
    result, conflicts = dict(files), []
    for change in changes:
        path, text = change.path, change.text if change.HasField("text") else None
        if digest(files.get(path)) not in (change.base_digest, digest(text)):
            conflicts.append(path)
        elif text is None:
            result.pop(path, None)
        else:
            result[path] = text
    return result, conflicts


def check_paths(changes: Iterable[FileChange], pack: Pack) -> None:
    allowed = _FOLDER_PATH if pack.code else _TOOL_PATH
    for change in changes:
        if not allowed.fullmatch(change.path):
            kinds = "pack.yaml and cards/*.yaml" if pack.code else "tools/*.json and calendar.json"
            raise InvalidRequestError(f"{change.path!r} cannot be published; only {kinds} can")


def check_mounted(files: Files, latest: Files, folder: Pack) -> None:
    """A tool that `mount` has added or changed would be served with no binding, or the old one."""
    unloaded = [
        path
        for path in ([] if folder.code else differing(latest, files))
        if _origin(files, path) not in ([], _origin(latest, path), _origin(folder.files, path))
    ]
    if unloaded:
        raise InvalidRequestError(
            f"the server has not loaded what {names_of(unloaded)} now calls. That comes from the "
            f"server's own {folder.path.name}: mount it there, and publish with --reload"
        )


def _origin(files: Files, path: str) -> list[dict[str, Any]]:
    """What the tool calls. `listed` only tells `mount` which of its words were edited."""
    try:
        keys = definition(files.get(path, "")).keys
    except PackError:  # Loading the draft says why.
        return []
    stated = (keys.get(key) for key in (OPERATION, MOUNT))
    return [each | {"listed": None} for each in stated if isinstance(each, dict)]


def name_of(path: str) -> str:
    """As its editor knows it. Only in the registry is a tool a file of its own."""
    if path.startswith("tools/"):
        return unquote(path.removeprefix("tools/").removesuffix(".json"))
    return "the calendar" if path == CALENDAR_FILE else path


def names_of(paths: Iterable[str]) -> str:
    names = sorted(map(name_of, paths))
    more = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + f" and {more} more" * (more > 0)


def with_status(pack: Pack, skill: str, *, disabled: bool, earlier: Iterable[str] = ()) -> str:
    """The skill's file, changed no more than it must be.

    Enabling brings back, to the letter, the one of its `earlier` texts that was disabled.
    """
    text = pack.files[pack.entries[skill].file]
    if pack.code:
        off = partial(with_field, name="status", source="status: disabled")
        if disabled:
            return off(text)
        was_on = (each for each in earlier if _is_enabled(each))
        original = next((each for each in was_on if off(each) == text), "")
        return original or with_field(text, "status", "status: enabled")
    tool = json.loads(text)
    for part in (tool, tool.get("function", {})):
        part.pop("status", None)
    return tool_text(tool | {"status": "disabled"} if disabled else tool)


def _is_enabled(card: str) -> bool:
    return str(fields_of(card).get("status")).strip().lower() != "disabled"


def overlaid(schema: Any, other: Any, taken: Callable[[Any, Any], Any], parent: str = "") -> Any:
    """A JSON Schema, each part of it with the keys that are `taken` from that part of `other`."""
    if isinstance(schema, list) and isinstance(other, list):
        return [*map(partial(overlaid, taken=taken), schema, other), *schema[len(other) :]]
    if not (isinstance(schema, dict) and isinstance(other, dict)):
        return schema
    if parent in ("properties", "$defs", "definitions"):  # Its keys are names.
        return {name: overlaid(value, other.get(name), taken) for name, value in schema.items()}
    parts = {key: overlaid(value, other.get(key), taken, key) for key, value in schema.items()}
    return parts | dict(taken(schema, other))


def diff_of(before: Files, after: Files) -> str:
    lines: list[str] = []
    for path in differing(before, after):
        if path == CALIBRATION:
            lines.append("The calibration or the learned rows differ.")
            continue
        old, new = (files.get(path, "").splitlines() for files in (before, after))
        lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def changed_skills(before: Pack, after: Pack) -> list[str]:
    return [skill for skill in after.entries if before.text_of(skill) != after.text_of(skill)]


def for_admins(before: Pack, after: Pack) -> list[str]:
    """The skills that would run other code, or for other people, or with less asking."""
    return [
        skill
        for skill, entry in after.entries.items()
        if entry.skill.bound
        and (skill not in before.entries or _powers(entry) != _powers(before.entries[skill]))
    ]


def _powers(entry: Entry) -> object:
    skill, access = entry.skill, entry.skill.access
    limits = list(access.roles), list(access.environments), list(access.hours)
    # A tool's file holds its contract too, and the values that it sends.
    is_tool = entry.file.startswith("tools/")
    contract = (list(skill.inputs), entry.binding) if is_tool else skill.method
    controls = skill.approval, dict(skill.restrictions), skill.job, skill.internal
    return contract, skill.effect, limits, controls, list(entry.steps), entry.policy.fallback
