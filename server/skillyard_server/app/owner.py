"""The ways in for the user who started a server."""

import contextlib
import hmac
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from skillyard.errors import error_for
from skillyard.transport.owner import announcing
from skillyard_protos.status import Cause, Refusal
from skillyard_skills.access.tokens import OWNER, Principal, hashed, new_token
from skillyard_skills.storage.owner_token import stored_owner_token
from skillyard_skills.storage.private_files import OWNER_FILE

log = logging.getLogger("skillyard")


class Owner:
    def __init__(self, data_dir: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._file, self._clock = data_dir / OWNER_FILE, clock
        # The SDK and the browser get a token that ends with this process: neither can be sure
        # that the port is still ours at the moment of sending.
        self._token = new_token()
        self._code, self._lapses = "", 0.0
        tokens = [self._token]
        try:
            tokens.append(stored_owner_token(data_dir))
        except OSError as error:  # On a full disk, routing goes on.
            log.warning("%s cannot be written: %s", self._file, error.strerror)
        self.principals: dict[str, Principal] = {hashed(token): OWNER for token in tokens}

    @contextlib.contextmanager
    def found_at(self, addresses: Iterable[str]) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            try:
                for address in addresses:
                    stack.enter_context(announcing(address, self._token))
            except OSError as error:
                log.warning(
                    "%s: %s. The SDK, and commands with --target, must be given the token in %s.",
                    *(error.filename, error.strerror, self._file),
                )
            yield

    def link(self, console: str, seconds: float = math.inf) -> str:
        """A browser sends no fragment, so the code is in no proxy's log."""
        self._code, self._lapses = secrets.token_urlsafe(16), self._clock() + seconds
        return f"{console}/#code={self._code}"

    def sign_in(self, code: str) -> str:
        """Gives a token for the link's code, once."""
        if self._clock() < self._lapses and hmac.compare_digest(hashed(code), hashed(self._code)):
            self._lapses = -math.inf
            return self._token
        raise error_for(Refusal(Cause.UNAUTHENTICATED, "the link has been used, or has lapsed"))
