"""What the server has loaded that a new card could be written for."""

from collections.abc import Iterator
from itertools import chain, count

from google.protobuf.descriptor import MethodDescriptor

from skillyard_protos.v1.registry_pb2 import UnusedContract
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.registry.splicing import with_fields
from skillyard_skills.pack import Pack, PackError, contract
from skillyard_skills.pack.descriptors import id_for, method_path
from skillyard_skills.pack.document import fields_of
from skillyard_skills.pack.folder import MANIFEST
from skillyard_skills.pack.schema import Manifest


def unused_contracts(served: Pack, folder: Pack) -> Iterator[UnusedContract]:
    """One that has a card in the server's own folder begins as that card, under its bound id."""
    used = {entry.skill.method for entry in served.entries.values()}
    for id, entry in folder.entries.items():
        taken = folder.code and (not entry.method or entry.skill.method in used)
        if not (taken or id in served.entries or entry.file in served.files):
            used.add(entry.skill.method)
            yield UnusedContract(skill=entry.skill, path=entry.file, text=folder.files[entry.file])
    if not folder.code:
        return
    # The RPC of another system, which a binding calls, is no skill's contract.
    used |= {method_path(entry.upstream) for entry in folder.entries.values() if entry.upstream}
    lists = Manifest.model_validate(fields_of(served.files[MANIFEST])).lists
    entities: contract.Entities = lists | {table: {} for table in folder.sources}
    ids = {*served.entries, *folder.entries}
    for method in folder.code.methods:
        if method_path(method) in used or method.client_streaming or method.server_streaming:
            continue
        try:
            inputs = contract.inputs(method.input_type, entities)
            outputs = contract.outputs(method.output_type, entities)
        except PackError:  # No card for it could be published.
            continue
        ids.add(id := _free_id(method, ids, served))
        bound = id in folder.code.bindings
        skill = Skill(
            id=id, method=method_path(method), inputs=inputs, outputs=outputs, bound=bound
        )
        fields = dict(id=id, name="", description="", rpc=method.full_name, effect="irreversible")
        yield UnusedContract(skill=skill, path=f"cards/{id}.yaml", text=with_fields("", fields))


def _free_id(method: MethodDescriptor, ids: set[str], served: Pack) -> str:
    name = id_for(method)
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(id for id in names if id not in ids and f"cards/{id}.yaml" not in served.files)
