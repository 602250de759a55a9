"""Reflection shows a token the contracts of the skills that it may use."""

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_skills.executor.reflection import pool_of
from skillyard_skills.pack import PLANT, load_pack
from tests.kiln import KILN
from tests.processes import with_token


@pytest.mark.parametrize(("role", "sees"), [("cook", False), ("engineer", True), ("editor", True)])
def test_a_barred_skill_and_its_composite_are_not_shown(kiln, role, sees):
    token = kiln.call(CreateTokenRequest(name=f"reflecting-{role}", roles=[role])).secret
    with grpc.insecure_channel(kiln.running.executor) as channel:
        database = ProtoReflectionDescriptorDatabase(with_token(channel, token))
        pool = DescriptorPool(database)
        services = {name: pool.FindServiceByName(name) for name in database.get_services()}
    methods = services["kiln.v1.Kiln"].methods_by_name
    assert [name in methods for name in ("QueryPower", "OpenDoor", "Air")] == [True, sees, sees]
    assert "skillyard.v1.ExecutorService" in services


def test_only_the_types_that_a_method_needs_are_left():
    pool = pool_of([load_pack(KILN).entries["query_power"].rpc])
    assert set(pool.FindFileByName("kiln.proto").message_types_by_name) == {"Oven", "Reading"}
    for method in filter(None, (entry.method for entry in load_pack(PLANT).entries.values())):
        service = pool_of([method]).FindServiceByName(method.containing_service.full_name)
        (shown,) = service.methods
        assert list(shown.input_type.fields_by_name) == list(method.input_type.fields_by_name)
