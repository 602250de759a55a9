"""What restricts a skill. It holds at a start though other edits wait, and outlasts a restore."""

import contextlib
import json
import logging
from collections.abc import Collection, Iterable, Iterator
from datetime import time
from typing import Any

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE, Effect, Skill
from skillyard_protos.values import enum_name
from skillyard_server.registry.edits import overlaid, with_status
from skillyard_server.registry.rewriting import with_field
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_skills.access.rules import within
from skillyard_skills.pack import Pack, PackError, revised
from skillyard_skills.pack.tool_lists import tool_text

log = logging.getLogger("skillyard")


def still_disabled(pack: Pack, served: Pack, forced: Collection[str]) -> Pack:
    """Forcing a card's file over the served one does not switch its skill on."""
    files = dict(pack.files)
    for skill, entry in served.entries.items():
        own = pack.entries.get(skill)
        if own and own.file in forced and entry.skill.access.disabled > own.skill.access.disabled:
            log.warning("%s stays disabled; `skillyard skills enable` switches it on.", skill)
            files[own.file] = with_status(pack, skill, disabled=True)
    return revised(pack, files)


def restricted_as(pack: Pack, other: Pack) -> Pack:
    """With the other's graver effects, its narrower limits on access, its approvals, its
    secrets, and its skills that are off or internal."""
    files = dict(pack.files)
    for skill in pack.entries.keys() & other.entries.keys():
        entry, strict = pack.entries[skill], other.entries[skill].skill
        switches_off = strict.access.disabled and not entry.skill.access.disabled
        text = with_status(pack, skill, disabled=True) if switches_off else files[entry.file]
        text = _with_keys(pack, text, _stricter(entry.skill, strict))
        if not pack.code:  # A folder's contracts say what is secret, and are never held back.
            tool = json.loads(text)
            marked = overlaid(
                tool, json.loads(other.files[other.entries[skill].file]), _secret_mark
            )
            text = text if marked == tool else tool_text(marked)
        files[entry.file] = text
    return _controlled_as(revised(pack, files), other)


def _controlled_as(pack: Pack, other: Pack) -> Pack:
    """A skill is switched off if the other's rule does not fit its contract or the cards that
    use it."""
    known = sorted(pack.entries.keys() & other.entries.keys())
    stricter = {s: [*_controls(pack.entries[s].skill, other.entries[s].skill)] for s in known}

    def with_controls(pack: Pack, skills: Iterable[str]) -> Pack:
        files = {pack.entries[skill].file: stricter[skill] for skill in skills if stricter[skill]}
        texts = {file: _with_keys(pack, pack.files[file], keys) for file, keys in files.items()}
        return revised(pack, {**pack.files, **texts})

    with contextlib.suppress(PackError):  # A skill and its fallback can only change together.
        return with_controls(pack, known)
    for skill in known:
        try:
            pack = with_controls(pack, [skill])
        except PackError:
            off = with_status(pack, skill, disabled=True)
            pack = revised(pack, {**pack.files, pack.entries[skill].file: off})
    return pack


def _with_keys(pack: Pack, text: str, keys: Iterable[tuple[str, object]]) -> str:
    for name, value in keys:
        if pack.code:
            text = with_field(text, name, f"{name}: {json.dumps(value, ensure_ascii=False)}")
        else:
            tool = json.loads(text)
            tool.get("function", {}).pop(name, None)
            text = tool_text(tool | {name: value})
    return text


def keep_restrictions(
    registry: Registry, folder: Pack, replaced: Snapshot, author: str
) -> list[str]:
    """After a restore, restricts again what the `replaced` release did, and names those skills."""
    state = registry.state()
    stable = registry.snapshot(state.stable)
    strict = restricted_as(revised(folder, stable.pack_files), revised(folder, replaced.pack_files))
    about = pb.Release(action="disable", note="restricted as before the restore")
    if strict.files != stable.pack_files:
        with registry.changing(author, state) as change:
            change.add_release(about, stable.with_pack(strict), strict)
    return list(about.skills)


def _secret_mark(_: object, other: Any) -> dict[str, bool]:
    return {"x-sensitive": True} if other.get("x-sensitive") else {}


def _stricter(old: Skill, new: Skill) -> Iterator[tuple[str, object]]:
    if (effect := new.effect or EFFECT_IRREVERSIBLE) > (old.effect or EFFECT_IRREVERSIBLE):
        yield "effect", enum_name(Effect, effect)
    for name, admitted in (("roles", set), ("environments", set), ("hours", _minutes)):
        before, after = (list(getattr(skill.access, name)) for skill in (old, new))
        if after and (not before or admitted(after) < admitted(before)):
            yield name, after


def _controls(old: Skill, new: Skill) -> Iterator[tuple[str, object]]:
    """The keys with which `old` admits no call more freely than either does."""
    if new.internal and not old.internal:
        yield "internal", True
    if new.approval.role and (when := _either(old, new.approval.when)) is not None:
        approval = old.approval if old.approval.role else new.approval
        condition = {"when": when} if when else {}
        yield "approval", {"role": approval.role, "seconds": approval.seconds, **condition}
    held = {name: (rule.attribute, [*rule.exempt_roles]) for name, rule in old.restrictions.items()}
    narrowed = dict(held)
    for name, rule in new.restrictions.items():
        attribute, exempt = held.get(name, (rule.attribute, [*rule.exempt_roles]))
        narrowed[name] = attribute, [role for role in exempt if role in rule.exempt_roles]
    if narrowed != held:
        rules = sorted(narrowed.items())
        yield "restrict", {n: {"attribute": a, "exempt_roles": roles} for n, (a, roles) in rules}


def _either(old: Skill, when: str) -> str | None:
    """The condition under which `old` or `when` asks for approval. None if that is `old`'s own."""
    own = old.approval.when
    if not old.approval.role:
        return when
    if not own or own == when or own.endswith(f" or ({when})"):
        return None
    return when and f"({own}) or ({when})"


def _minutes(hours: Iterable[str]) -> set[time]:
    day = [time(*divmod(minute, 60)) for minute in range(24 * 60)]
    return {minute for span in hours for minute in day if within(span, minute)}
