"""Reads a card, a tool or pack.yaml as fields, and changes single ones."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from skillyard.errors import ConflictError, InvalidRequestError, NotFoundError
from skillyard_protos.v1.registry_pb2 import FieldEdit
from skillyard_protos.values import from_value
from skillyard_server.registry.splicing import with_fields
from skillyard_skills.pack import Files, Pack, PackError
from skillyard_skills.pack.calendar import CALENDAR_FILE, CalendarKeys
from skillyard_skills.pack.document import MAX_DEPTH, fields_of, reading
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.tool_lists import tool_text

Fields = dict[str, Any]

_WRAPPER = "function"


def vocabulary_file(pack: Pack) -> str:
    return MANIFEST if pack.code else CALENDAR_FILE


def with_edits(pack: Pack, edits: Iterable[FieldEdit]) -> Files:
    by_file = defaultdict[str, list[FieldEdit]](list)
    for edit in edits:
        if edit.skill and edit.skill not in pack.entries:
            raise NotFoundError(f"there is no skill {edit.skill!r}")
        if not (edit.skill or pack.code or {*edit.path[:1]} <= {*CalendarKeys.model_fields}):
            raise InvalidRequestError(f"a tools file has no `{edit.path[0]}` that can be published")
        by_file[pack.entries[edit.skill].file if edit.skill else vocabulary_file(pack)].append(edit)
    texts = {path: edited(path, pack.files.get(path, "{}"), own) for path, own in by_file.items()}
    return {path: text for path, text in {**pack.files, **texts}.items() if text.strip() != "{}"}


def edited(path: str, text: str, edits: Iterable[FieldEdit]) -> str:
    fields = fields_in(path, text)
    for edit in edits:
        if not (0 < len(edit.path) < MAX_DEPTH and all(edit.path) and edit.WhichOneof("action")):
            raise InvalidRequestError("an edit needs a path, and one of set, append and remove")
        fields = _changed(fields, edit.path, edit, as_text=not _is_json(path))
    return written(path, text, fields)


def fields_in(path: str, text: str) -> Fields:
    """A tool's are those within OpenAI's wrapper too. They are shared, so do not change them."""
    try:
        with reading(Path(path)):
            fields = json.loads(text) if _is_json(path) else fields_of(text)
            tool_text(fields).encode()  # JSON can escape half a character.
    except PackError as error:
        raise InvalidRequestError(str(error)) from error
    except (ValueError, RecursionError) as error:
        raise InvalidRequestError(f"{path}: not JSON ({error})") from error
    if not isinstance(fields, dict):
        raise InvalidRequestError(f"{path}: expected lines of the form `field: value`")
    if _is_json(path) and isinstance(fields.get(_WRAPPER), dict):
        inner: Fields = fields.pop(_WRAPPER)
        return fields | inner
    return fields


def written(path: str, text: str, fields: Fields) -> str:
    """`text`, changed no more than it must be to have these fields."""
    if fields == fields_in(path, text):
        return text
    if not _is_json(path):
        return with_fields(text, fields)
    tool = json.loads(text)
    if not isinstance(inner := tool.get(_WRAPPER), dict):
        return tool_text(fields)
    outer = {key: value for key, value in fields.items() if key not in inner}
    outer[_WRAPPER] = {key: fields[key] for key in inner if key in fields}
    return tool_text({key: outer[key] for key in (*tool, *outer) if key in outer})


def sentence_of(item: Any) -> str:
    """What tells an item of a list from the others, however its arguments are stated."""
    own = item.get("text", item) if isinstance(item, dict) else item
    return own.strip() if isinstance(own, str) else json.dumps(own, sort_keys=True)


def _is_json(path: str) -> bool:
    return path.endswith(".json")


def _changed(old: Any, path: Sequence[str], edit: FieldEdit, *, as_text: bool) -> Any:
    """None for a value that goes."""
    if not path:
        return _acted(old, edit, as_text=as_text)
    if not isinstance(fields := old or {}, dict):
        raise InvalidRequestError(f"{'.'.join(edit.path)}: what should hold {path[0]} has no keys")
    new = _changed(fields.get(path[0]), path[1:], edit, as_text=as_text)
    if new is not None:
        return fields | {path[0]: new}
    return {key: value for key, value in fields.items() if key != path[0]} if fields else old


def _acted(old: Any, edit: FieldEdit, *, as_text: bool) -> Any:
    action, place = str(edit.WhichOneof("action")), ".".join(edit.path)
    value = _stored(from_value(getattr(edit, action)), as_text=as_text)
    base = _stored(from_value(edit.base), as_text=as_text)
    if edit.HasField("base") and (old or None) not in (base or None, value or None):
        raise ConflictError(
            f"a later release has changed {place} since this edit began; nothing was published"
        )
    if action == "set":
        return _ordered_as(old, value)
    if not isinstance(items := old or [], list):
        raise InvalidRequestError(f"{place} is not a list")
    same = [sentence_of(item) == sentence_of(value) for item in items]
    if action == "remove":
        return [item for item, goes in zip(items, same, strict=True) if not goes] if items else old
    if not any(same):
        return [*items, value]
    # A bare sentence says nothing against the arguments that the list states for it.
    stated = isinstance(value, dict)
    return [value if own and stated else item for item, own in zip(items, same, strict=True)]


def _stored(value: Any, *, as_text: bool) -> Any:
    """As its file would give it back. A message's keys have no order, so a sentence goes first."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key != "text")
        return {key: _stored(value[key], as_text=as_text) for key in keys}
    if isinstance(value, list):
        return [_stored(item, as_text=as_text) for item in value]
    return json.dumps(value) if as_text and isinstance(value, int | float) else value


def _ordered_as(old: Any, new: Any) -> Any:
    """What has not changed keeps the order of its keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _ordered_as(old.get(key), new[key]) for key in (*old, *new) if key in new}
    if isinstance(old, list) and isinstance(new, list):
        return [old[old.index(item)] if item in old else item for item in new]
    return new
