import pytest

from skillyard_protos.v1 import registry_pb2 as pb
from tests.kiln import kiln_up


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with kiln_up(tmp_path_factory.mktemp("kiln")) as kiln:
        yield kiln


@pytest.fixture
def kiln(shared):
    """One server for many tests. Each leaves it serving what it began with."""
    yield shared
    listed = shared.releases()
    if listed.canary:
        shared.call(pb.UpdateCanaryRequest(percent=0))
    if shared.call(pb.DiffReleasesRequest(before=1)).diff:
        shared.call(pb.RollbackRequest(release=1))
