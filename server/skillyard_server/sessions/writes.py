"""Which sentences of a chat have run a write at once, so that a regenerated one does not."""

import contextlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from skillyard.transport.deadline import Deadline
from skillyard_server.sessions.exchanges import Exchange
from skillyard_server.sessions.history import History, bare, fingerprint
from skillyard_server.sessions.leases import Lease, LeasedRows
from skillyard_server.sessions.store import Speaker
from skillyard_server.storage.database import StorageError

WRITE_SECONDS = 90 * 24 * 3600.0  # A chat's first message has no history to show how old it is.

_PLACES = 20
_REPLY_CHARACTERS = 500


@dataclass(frozen=True)
class Write:
    """The last time that one speaker's sentence ran."""

    time: float = 0.0
    reply: str = ""
    """Empty until its turn has ended."""
    depths: dict[str, int] = field(default_factory=dict)
    """By the reply that it followed each time: how many replies the history had."""

    @classmethod
    def read(cls, body: bytes) -> Self:
        return cls(**json.loads(body or "{}"))

    @property
    def body(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def may_be_resent_in(self, history: History, parent: Exchange | None) -> bool:
        """A sentence is said anew only in a chat that has gone on since it ran.

        Another chat may have had the same reply since, so the history must also have grown.
        """
        since = parent is not None and parent.outline.time > self.time
        grown = history.depth > self.depths.get(fingerprint(history.last_reply), -1)
        return bool(self.time) and not (since and grown)

    def again(self, history: History, now: float) -> "Write":
        place = fingerprint(history.last_reply)
        others = [each for each in self.depths.items() if each[0] != place]
        return Write(now, "", dict([*others[1 - _PLACES :], (place, history.depth)]))

    def ended(self, reply: str) -> Self:
        cut = reply[:_REPLY_CHARACTERS] + "…" * (len(reply) > _REPLY_CHARACTERS)
        return replace(self, reply=cut)


class WriteGuard:
    """Stands before a write that would run unconfirmed. The journal guards all the others."""

    def __init__(
        self,
        rows: LeasedRows,
        stack: contextlib.AsyncExitStack,
        speaker: Speaker,
        history: History,
        parent: Exchange | None,
        now: float,
    ) -> None:
        self._rows, self._stack, self._speaker = rows, stack, speaker
        self._history, self._parent, self._now = history, parent, now
        self._begun: tuple[Lease, Write] | None = None
        self._lease: Lease | None = None
        self.stopped = False
        """Whether the message has cancelled a job, or ended an approval."""
        self.repeated: Write | None = None
        """The earlier write, if this message may be the one that ran it."""

    async def admits(self, deadline: Deadline, *, doubtful: bool) -> bool:
        """If so, that is on record before the write starts, whatever becomes of the server.

        The record is held until `stack` closes, so that a retry waits and can tell the outcome.
        """
        if self._begun:
            return True
        if not self._lease:
            held = self._rows.held(self._speaker, bare(self._history.messages[-1].text), deadline)
            self._lease = await self._stack.enter_async_context(held)
        earlier = Write.read((lease := self._lease).body)
        if earlier.may_be_resent_in(self._history, self._parent):
            self.repeated = earlier
        elif not doubtful:
            self._begun = lease, (write := earlier.again(self._history, self._now))
            await self._rows.save(lease, write.body)
        return self._begun is not None

    async def end(self, reply: str) -> None:
        """With no `reply`, nothing was changed, and the message may be tried again."""
        if self._begun:
            lease, write = self._begun
            with contextlib.suppress(StorageError):  # It then stays on record as begun.
                await self._rows.save(lease, write.ended(reply).body if reply else lease.body)
