"""What restricts a skill. It outlasts a gate that fails, a rollback and a restore."""

import json
from collections.abc import Iterator
from typing import Any

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE, Effect, Skill
from skillyard_protos.values import enum_name
from skillyard_server.registry.edits import with_status
from skillyard_server.registry.rewriting import with_field
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_skills.pack import Pack, revised
from skillyard_skills.pack.tool_lists import tool_text


def switched_off(pack: Pack, other: Pack) -> dict[str, str]:
    """The texts that disable those of its skills that are off in `other`."""
    off = {skill.id for skill in other.skills if skill.access.disabled}
    return {
        skill.id: with_status(pack, skill.id, disabled=True)
        for skill in pack.skills
        if skill.id in off and not skill.access.disabled
    }


def restricted_as(pack: Pack, other: Pack) -> Pack:
    """With the other's graver effects, its limits on access, its secrets, and its skills that
    are off."""
    files, off = dict(pack.files), switched_off(pack, other)
    for skill in pack.entries.keys() & other.entries.keys():
        entry = pack.entries[skill]
        text = off.get(skill, files[entry.file])
        for name, value in _stricter(entry.skill, other.entries[skill].skill):
            if pack.code:
                text = with_field(text, name, f"{name}: {json.dumps(value, ensure_ascii=False)}")
            else:
                tool = json.loads(text)
                tool.get("function", {}).pop(name, None)
                text = tool_text(tool | {name: value})
        if not pack.code:  # A folder's contracts say what is secret, and are never held back.
            tool = json.loads(text)
            marked = _with_secrets(tool, json.loads(other.files[other.entries[skill].file]))
            text = text if marked == tool else tool_text(marked)
        files[entry.file] = text
    return pack if files == pack.files else revised(pack, files)


def keep_off(registry: Registry, folder: Pack, replaced: Snapshot, author: str) -> list[str]:
    """After a restore, disables again what the `replaced` release had off, and names it."""
    state = registry.state()
    stable = registry.snapshot(state.stable)
    pack = revised(folder, stable.pack_files)
    if off := switched_off(pack, revised(folder, replaced.pack_files)):
        texts = {pack.entries[skill].file: text for skill, text in off.items()}
        snapshot = Snapshot({**stable.files, **texts}, stable.models, stable.fitted)
        about = pb.Release(action="disable", note="as before the restore")
        with registry.changing(author, state) as change:
            change.add_release(about, snapshot, revised(folder, snapshot.pack_files))
    return list(off)


def _with_secrets(schema: Any, other: Any) -> Any:
    if isinstance(schema, list) and isinstance(other, list):
        return [*map(_with_secrets, schema, other), *schema[len(other) :]]
    if not (isinstance(schema, dict) and isinstance(other, dict)):
        return schema
    marked = {key: _with_secrets(value, other.get(key)) for key, value in schema.items()}
    return marked | ({"x-sensitive": True} if other.get("x-sensitive") else {})


def _stricter(old: Skill, new: Skill) -> Iterator[tuple[str, object]]:
    if (effect := new.effect or EFFECT_IRREVERSIBLE) > (old.effect or EFFECT_IRREVERSIBLE):
        yield "effect", enum_name(Effect, effect)
    for name in ("roles", "environments", "hours"):
        if (limit := list(getattr(new.access, name))) not in ([], list(getattr(old.access, name))):
            yield name, limit
