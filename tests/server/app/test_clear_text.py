"""A token goes to another machine only over TLS. Nothing here connects."""

import pytest

from skillyard import InvalidRequestError, Tls
from skillyard.transport.grpc_backend import GrpcBackend
from skillyard_server.settings import Settings


@pytest.mark.parametrize(
    "target", ["line.invalid:1", "192.0.2.1:1", "dns:///line.invalid:1", "localhost.invalid:1"]
)
def test_it_is_refused_unless_the_caller_says_that_the_network_is_private(target):
    for credentials in (dict(token="sky_a"), Settings(token="sky_a").credentials):
        with pytest.raises(InvalidRequestError, match="in the clear"):
            GrpcBackend(target, **credentials)
    private = Settings(token="sky_a", plaintext=True).credentials
    for credentials in ({}, dict(token="sky_a", tls=Tls()), private):
        assert GrpcBackend(target, **credentials).target == target


@pytest.mark.parametrize(
    "target", ["localhost:1", "127.0.0.1:1", "0.0.0.0:1", "dns:///localhost:1", "unix:/a/b"]
)
def test_this_machine_needs_no_tls(target):
    assert GrpcBackend(target, token="sky_a").target == target
