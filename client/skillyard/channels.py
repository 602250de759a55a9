"""Opens a gRPC channel, with TLS or without."""

from dataclasses import dataclass
from pathlib import Path

import grpc

from skillyard.errors import InvalidRequestError

_OPTIONS = [
    # gRPC's own backoff grows to two minutes, far longer than a restart takes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A site's web proxy is not the way to a line-side server.
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", 256 << 20),  # A backup is one message.
]


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca` the public roots are trusted. `cert` and `key` are for mutual TLS."""

    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None


def open_channel(target: str, tls: Tls | None) -> grpc.aio.Channel:
    if tls is None:
        return grpc.aio.insecure_channel(target, _OPTIONS)
    if bool(tls.cert) != bool(tls.key):
        raise InvalidRequestError("a client certificate and its key go together")
    try:
        pems = [Path(path).read_bytes() if path else None for path in (tls.ca, tls.key, tls.cert)]
    except OSError as error:
        raise InvalidRequestError(f"{error.filename}: {error.strerror}") from error
    return grpc.aio.secure_channel(target, grpc.ssl_channel_credentials(*pems), _OPTIONS)
