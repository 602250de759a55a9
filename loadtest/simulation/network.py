"""Carries any RPC, and at times loses, doubles or delays it, or has a process killed over it."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import grpc
from grpc import StatusCode

from loadtest.simulation.history import TURN, History
from loadtest.simulation.loop import Process, inside

_TRANSPORT_FAULTS = (
    "request lost",
    "request doubled",
    "request delayed",
    "answer lost",
    "answer delayed",
)
_KILLS = ("killed before a call", "killed in mid-call", "killed after a call")
# Most RPCs rank, read or check health, and a fault there mostly just ends the turn.
_RARELY = (0.15,)
PRONENESS: dict[str, tuple[float, ...]] = {"Check": _RARELY}
"""What a dialogue may multiply its fault rate by, for methods that are not like the others."""


def rpc_error(code: StatusCode, details: str = "", trailers: Any = ()) -> grpc.aio.AioRpcError:
    return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(*trailers), details)


@dataclass(frozen=True)
class Rpc:
    name: str
    timeout: float
    peer: Callable[[], Process | None]
    """The process that would serve it now. The scripted router has none."""
    serve: Callable[[], Awaitable[Any]]
    kill: Callable[[], None]
    answer: asyncio.Future[Any] = field(default_factory=asyncio.Future)

    def settle(self, outcome: object) -> None:
        """The caller takes the first outcome that reaches it."""
        if not self.answer.done():
            self.answer.set_result(outcome)

    def reset(self) -> None:
        self.settle(rpc_error(StatusCode.UNAVAILABLE))


@dataclass
class Network:
    history: History
    chance: random.Random
    fault_rate: float
    _proneness: dict[str, float] = field(default_factory=dict)
    """In each dialogue, some methods fail far more often than others."""

    async def carry(self, rpc: Rpc) -> Any:
        """Raises what a gRPC channel would."""
        fault = self._fault(rpc)
        if not (fault or rpc.peer()):  # For speed: the scripted router shares no state.
            return await rpc.serve()
        if fault == "killed before a call":
            rpc.kill()
        elif fault == "killed in mid-call":
            self._later(self.chance.uniform(0, 0.06), rpc.kill)
        if fault == "request lost":
            self._break(rpc)
        else:
            self._later(self._latency(fault == "request delayed", rpc), self._land, rpc, fault)
        if fault == "request doubled":
            self._later(self._latency(self.chance.random() < 0.5), self._land, rpc, "")
        timer = self._later(rpc.timeout, self._time_out, rpc)
        outcome = await rpc.answer
        timer.cancel()
        if isinstance(outcome, Exception):
            if turn := TURN.get():
                turn.disturbed = True
            raise outcome
        return outcome

    def _fault(self, rpc: Rpc) -> str:
        method = rpc.name.split()[0]
        if method not in self._proneness:
            usual = (0.3, 1, 2.5) if rpc.peer() else _RARELY
            self._proneness[method] = self.chance.choice(PRONENESS.get(method, usual))
        if self.chance.random() >= self.fault_rate * self._proneness[method]:
            return ""
        fault = self.chance.choice(_TRANSPORT_FAULTS * 2 + _KILLS)
        turn = TURN.get()
        self.history.fault(
            fault, f"at {rpc.name}" + (f" of #{turn.message.number}" if turn else "")
        )
        return fault

    def _latency(self, delayed: bool, held: Rpc | None = None) -> float:
        """A delayed message may land after later turns, or after every lapse."""
        if not delayed:
            return self.chance.uniform(0.0001, 0.003)
        if held:  # As when a proxy hangs up on the caller, and still passes the request on.
            self._break(held)
        return self.chance.uniform(0, self.chance.choice([1, 10, 10, 60, 60, 700]))

    def _break(self, rpc: Rpc) -> None:
        """The connection is reset, or else the caller waits until its deadline."""
        if self.chance.random() < 0.6:
            self._later(self.chance.uniform(0.001, 0.1), rpc.reset)

    def _land(self, rpc: Rpc, fault: str) -> None:
        if process := rpc.peer():
            if not process.alive:
                rpc.reset()
                return
            process.on_death.append(rpc.reset)
        loop = asyncio.get_running_loop()
        task = loop.create_task(self._serve(rpc, fault), context=inside(process))
        task.add_done_callback(lambda _: task.cancelled() or task.result())  # Reports a crash.

    async def _serve(self, rpc: Rpc, fault: str) -> None:
        try:
            outcome = await rpc.serve()
        except grpc.aio.AioRpcError as error:
            outcome = error
        if fault == "killed after a call":
            rpc.kill()
        if fault == "answer lost":
            self._break(rpc)
        else:
            self._later(self._latency(fault == "answer delayed"), rpc.settle, outcome)

    def _time_out(self, rpc: Rpc) -> None:
        rpc.settle(rpc_error(StatusCode.DEADLINE_EXCEEDED))

    def _later(self, delay: float, action: Callable[..., None], *args: object) -> asyncio.Handle:
        """What is on the wire outlives the process that sent it."""
        return asyncio.get_running_loop().call_later(delay, action, *args, context=inside(None))
