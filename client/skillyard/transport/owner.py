"""How a server's own user finds the token for it, given only its address.

While it listens, a server keeps a locked file for each of its addresses in a folder that only its
user can read. The lock ends with the process, so whoever takes the port next is sent nothing.
"""

import contextlib
import hashlib
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

_THIS_MACHINE = ("localhost", "0.0.0.0", "[::]")


def exact_address(target: str) -> str:
    """One spelling for each socket. `localhost` alone could also be another user's, on IPv6."""
    if target.startswith("unix:"):
        return f"unix:{os.path.realpath(target.removeprefix('unix:'))}"
    host, _, port = target.lower().rpartition(":")
    return f"127.0.0.1:{port}" if host in _THIS_MACHINE else target


def owner_token(target: str) -> str:
    """Empty unless this user's own server listens there now."""
    if sys.platform != "win32":
        import fcntl

        with (
            contextlib.suppress(OSError, ValueError),
            _path(target, _state_home()).open("rb") as file,
        ):
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read().decode()
    return ""


@contextlib.contextmanager
def announcing(address: str, token: str) -> Iterator[None]:
    """For the server, from when it has bound `address` until it lets go. Raises OSError."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(_holding(_path(address, own := _state_home()), token))
        if own != (usual := _usual_state_home()):  # An MCP client, for one, drops the variable.
            with contextlib.suppress(OSError):
                stack.enter_context(_holding(_path(address, usual), token))
        yield


@contextlib.contextmanager
def _holding(path: Path, token: str) -> Iterator[None]:
    import fcntl

    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "wb", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(token.encode())
        Path(draft).replace(path)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _state_home() -> str:
    return os.environ.get("XDG_STATE_HOME") or _usual_state_home()


def _usual_state_home() -> str:
    return os.path.expanduser("~/.local/state")  # noqa: PTH111


def _path(target: str, state: str) -> Path:
    """Machines may share a home folder."""
    name = hashlib.sha256(f"{socket.gethostname()} {exact_address(target)}".encode()).hexdigest()
    return Path(state, "skillyard", name)
