"""Loads a pack folder: pack.yaml, the .proto files beside it, and cards/*.yaml."""

import contextlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from google.protobuf.descriptor import MethodDescriptor

from skillyard_protos.v1.skill_pb2 import Access, Card, Replies, Skill
from skillyard_skills.pack import contract
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.cache import FolderCache
from skillyard_skills.pack.controls import check_controls
from skillyard_skills.pack.descriptors import (
    add_protos,
    compile_protos,
    id_for,
    method_path,
    new_pool,
)
from skillyard_skills.pack.document import check_aliases, text_of
from skillyard_skills.pack.endpoints import check_grpc, check_http
from skillyard_skills.pack.entities import check_refreshes, tables_in
from skillyard_skills.pack.error import Faults, PackError
from skillyard_skills.pack.examples import times_of, true_arguments
from skillyard_skills.pack.links import Links
from skillyard_skills.pack.model import Entry, Files, Pack, PackCode, digest
from skillyard_skills.pack.present import add_present_reads
from skillyard_skills.pack.replies import check_templates
from skillyard_skills.pack.schema import CardFile, Manifest, effect_of

MANIFEST = "pack.yaml"


def load_folder(folder: Path, files: Files | None = None) -> Pack:
    manifest = Manifest.read(folder / MANIFEST)
    texts: Files = {}
    with contextlib.suppress(PackError, OSError):  # It is raised again in its turn.
        texts = folder_files(folder) if files is None else files
    # The manifest is never cached, since its bindings may hold credentials.
    cache = FolderCache(folder, {file: text for file, text in texts.items() if file != MANIFEST})
    compiled, pool = cache.restore() or _compile_while_parsing(folder, texts), new_pool()
    methods = add_protos(pool, compiled, folder)
    code = PackCode(methods, manifest.bindings, _code_digests(folder, manifest))
    sources, tables = manifest.sources, tables_in(folder, manifest.sources)
    bare = Pack(manifest.name, folder, {}, pool, code=code, sources=sources, tables=tables)
    if files is not None:
        return with_cards(bare, files, Path())
    pack = with_cards(bare, texts or folder_files(folder), folder)
    # An RPC may be bound before its card is written, which is then done in the console.
    waiting = map(id_for, set(methods).difference(e.method for e in pack.entries.values()))
    if strays := sorted(manifest.bindings.keys() - pack.entries.keys() - set(waiting)):
        raise PackError(folder / MANIFEST, f"bindings.{strays[0]}", "no card has this id")
    check_refreshes(sources, pack.skills, folder / MANIFEST)
    cache.keep(pack, compiled)
    return pack


def _compile_while_parsing(folder: Path, files: Files) -> bytes:
    with ThreadPoolExecutor(1) as beside:
        compiling = beside.submit(compile_protos, folder)
        with contextlib.suppress(PackError):  # It is raised again in its turn.
            check_aliases(files, folder)  # What it parses is remembered.
    return compiling.result()


def folder_files(folder: Path) -> dict[str, str]:
    paths = [folder / MANIFEST, *_card_files(folder / "cards")]
    return {path.relative_to(folder).as_posix(): text_of(path) for path in paths}


def with_cards(pack: Pack, files: Files, folder: Path) -> Pack:
    """Other words on the same contracts and bindings. Errors name files as if in `folder`."""
    assert pack.code
    check_aliases(files, folder)
    manifest = Manifest.parse(files.get(MANIFEST, ""), folder / MANIFEST)
    entities: contract.Entities = manifest.lists | {table: {} for table in pack.sources}
    faults, cards, entries = Faults(), dict[str, CardFile](), dict[str, Entry]()
    for file in sorted(files.keys() - {MANIFEST}):
        with faults.collected():
            cards[file] = CardFile.parse(files[file], folder / file)
    faults.raise_any()  # Without every id, a link to an unread card would pass for a wrong one.
    for file, card in cards.items():
        with faults.collected():
            entry = _with_contract(card, file, folder, pack.code, entities, entries.values())
            entries[card.id] = _checked(entry, card, folder, pack.code, faults)
    unloaded = {card.id for card in cards.values()} - entries.keys()
    while needy := [entry for entry in entries.values() if unloaded & _named_by(entry)]:
        for entry in needy:
            needed = min(unloaded & _named_by(entry))
            faults.add(folder / entry.file, f"it names {needed}, whose card does not load")
            del entries[entry.skill.id]
        unloaded.update(entry.skill.id for entry in needy)
    with faults.collected():
        Links(entries, folder).resolve()
    for entry in entries.values():
        with faults.collected():
            add_present_reads(entry, entries, folder / entry.file)
    faults.raise_any()
    pack = replace(pack, calendar=manifest.calendar)
    return replace(pack, entries=entries, synonyms=manifest.synonyms, files=dict(files))


def _with_contract(
    card: CardFile,
    file: str,
    folder: Path,
    code: PackCode,
    entities: contract.Entities,
    others: Iterable[Entry],
) -> Entry:
    path = folder / file
    method = _method(card.rpc, code.methods, path, "rpc") if card.rpc else None
    for other in others:
        if other.skill.id == card.id:
            raise PackError(path, "id", f"another card has the id {card.id!r}")
        if method and other.method is method:
            raise PackError(path, "rpc", f"{other.skill.id} has the RPC {card.rpc} already")
    if card.kind and card.id in code.bindings:
        cause = "a composite or a meta skill has no binding"
        raise PackError(folder / MANIFEST, f"bindings.{card.id}", cause)
    entry = _entry(card, method, code.bindings.get(card.id))
    if method:
        _add_contract(folder, entry.skill, method, entities)
    return replace(entry, file=file)


def _checked(entry: Entry, card: CardFile, folder: Path, code: PackCode, faults: Faults) -> Entry:
    """With its binding's method and its true arguments, as far as those fit its contract."""
    inputs, path = entry.skill.inputs, folder / entry.file
    with faults.collected():
        entry = replace(entry, upstream=_checked_endpoint(folder, entry, code.methods))
    with faults.collected():
        entry = replace(entry, example_arguments=true_arguments(card.examples, inputs, path))
    with faults.collected():
        stated = true_arguments(card.tests.dated, inputs, path, key="tests")
        entry = replace(entry, test_arguments=stated)
    with faults.collected():
        check_templates(path, entry.skill)
    with faults.collected():
        check_controls(entry.skill, path)
    return entry


def _named_by(entry: Entry) -> set[str]:
    calls = {rule.skill for rule in (*entry.steps, *entry.plan, *entry.suggests)}
    reads = {rule.skill for rule in entry.present.values()}
    return calls | reads | {entry.policy.fallback or ""}


def _code_digests(folder: Path, manifest: Manifest) -> dict[str, str]:
    modules = {b.python.partition(":")[0] for b in manifest.bindings.values() if b.python}
    paths = [*folder.glob("[!.]*.proto"), *(folder / f"{m.replace('.', '/')}.py" for m in modules)]
    return {
        path.relative_to(folder).as_posix(): digest(path.read_text("utf-8-sig", "replace"))
        for path in paths
        if path.is_file()
    }


def _card_files(folder: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
    ]
    if not paths:
        raise PackError(folder, "holds no card; a card is a .yaml file")
    return paths


def _method(rpc: str, methods: Sequence[MethodDescriptor], *place: object) -> MethodDescriptor:
    """`rpc` is a method's name, with as much of its service and package as makes it unique."""
    found = [
        m for m in methods if f".{m.full_name}".endswith("." + rpc.strip("/").replace("/", "."))
    ]
    if len(found) != 1:
        raise PackError(*place, f"{len(found) or 'no'} RPCs in the .proto files match {rpc!r}")
    if found[0].client_streaming or found[0].server_streaming:
        raise PackError(*place, f"{rpc} streams; a skill has one request and one response")
    return found[0]


def _entry(card: CardFile, method: MethodDescriptor | None, binding: Binding | None) -> Entry:
    words = card.model_dump(include={"name", "description", "exclusions", "mistakes"})
    limits = card.model_dump(include={"roles", "environments", "hours"})
    access = Access(**limits, disabled=card.status == "disabled")
    skill = Skill(
        access=access if access.ByteSize() else None,
        id=card.id,
        card=Card(**words, examples=[example.text for example in card.examples]),
        group=card.group,
        kind=card.kind,
        steps=[step.skill for step in (*card.steps, *card.plan)],
        effect=effect_of("read" if card.kind else card.effect),  # `Links` raises a composite's.
        bound=bool(binding or card.kind),
        replies={code: Replies(**replies.model_dump()) for code, replies in card.replies.items()},
    )
    card.add_to(skill)
    return Entry(
        skill,
        method,
        card.own_policy,
        binding,
        [test.text for test in card.tests.positive],
        card.tests.negative,
        card.triggers,
        card.steps,
        card.result,
        card.plan,
        card.suggests,
        card.present,
        example_times=times_of(card.examples),
        test_times=times_of(card.tests.dated),
        reply_tests=card.tests.replies,
    )


def _add_contract(
    folder: Path, skill: Skill, method: MethodDescriptor, entities: contract.Entities
) -> None:
    skill.method = method_path(method)
    try:
        skill.inputs.extend(contract.inputs(method.input_type, entities))
        skill.outputs.extend(contract.outputs(method.output_type, entities))
    except PackError as error:
        raise PackError(folder / method.containing_service.file.name, error) from error


def _checked_endpoint(
    folder: Path, entry: Entry, methods: Sequence[MethodDescriptor]
) -> MethodDescriptor | None:
    """Checks an HTTP or gRPC binding, and returns the method that a gRPC one calls."""
    binding, file, place = entry.binding, folder / MANIFEST, f"bindings.{entry.skill.id}"
    if binding is None or binding.python:
        return None
    place += ".http" if binding.http else ".grpc"
    try:
        if binding.http:
            check_http(binding.http, entry.skill)
        if binding.grpc:
            rpc = binding.grpc.method
            upstream = _method(rpc, methods, file, f"{place}.method") if rpc else entry.rpc
            check_grpc(binding.grpc, entry.skill, entry.rpc, upstream)
            return upstream
    except ValueError as error:
        raise PackError(file, f"{place}.{error}") from error
    return None
