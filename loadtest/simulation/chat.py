"""The chat platform: it takes each message to a server, and sends some of them again."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

import grpc

from loadtest.simulation.claims import Says, claims_in, decision_in
from loadtest.simulation.history import TURN, Act, Message, Turn, now
from loadtest.simulation.meaning import tracked_in
from loadtest.simulation.network import Network, Rpc
from loadtest.simulation.server import Server
from loadtest.simulation.speaker import Speaker
from loadtest.simulation.vocabulary import (
    APPROVAL_SECONDS,
    APPROVERS,
    JOBS,
    OTHER,
    OWNER,
    ROLES,
    STRANGER,
)
from skillyard.errors import SkillyardError
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.v1 import router_pb2 as pb

_SETTLING_SECONDS = 30  # For a call whose executor died to be given up.
_MAX_IDS = 20  # In one sentence.


class Chat:
    def __init__(self, servers: Sequence[Server], network: Network) -> None:
        self._servers, self._network = servers, network
        self._chance, self._history = network.chance, network.history
        self._speaker = Speaker(network.chance)
        self._follower = self._speaker.follower
        self._id_rate, self._numbers = self._chance.choice([0, 0.5, 1]), count(1)
        self._ids = defaultdict[str, Iterator[int]](lambda: count(1))  # So callers' ids collide.
        self._meanwhile = asyncio.TaskGroup()
        self._noticed: set[str] = set()

    async def talk(self) -> None:
        chance = self._chance
        async with self._meanwhile:
            for _ in range(chance.choice([3, 3, 4, 4, 5, 6, 8])):
                turn = await self._say(self._speaker.next_message(), self._servers)
                for at_once in (self._follower.on_second_thoughts, self._follower.in_haste):
                    if turn and (message := at_once(turn)):
                        self._notice(turn, self._servers[0])
                        turn = await self._say(message, self._servers)
                if turn:
                    self._notice(turn, self._servers[0])
                elif self._speaker.defers and chance.random() < 0.3:
                    self._call_approvers("")  # Something may wait, with nobody knowing its id.
                await asyncio.sleep(self._pause())
                self._servers = chance.sample(self._servers, len(self._servers))

    async def look_back(self) -> None:
        """When all has settled, and with no more faults, each asker hears of all of their calls."""
        self._network.fault_rate = 0
        await asyncio.sleep(_SETTLING_SECONDS)
        said = [turn.message for turn in self._history.turns]
        for caller in (OWNER, OTHER) if self._speaker.defers else ():
            jobs = any(c.verb in JOBS for m in said if m.caller == caller for c in m.commands)
            if jobs and not self._history.calm:  # The reply with a job's id may have been lost.
                await self._review(self._follower.own_jobs(caller))
            told = (c for turn, c in tracked_in(self._history) if turn.message.caller == caller)
            if ids := [*dict.fromkeys(c.id for c in told if c.command.verb and not c.asker)]:
                await self._review(self._follower.about(caller, Act.REVIEW, None, *ids[:_MAX_IDS]))

    async def _review(self, message: Message) -> None:
        message.number, message.apart = next(self._numbers), True
        self._history.note(_described(message))
        await self._send(message, None, self._chance.choice(self._servers))

    def _notice(self, turn: Turn, server: Server) -> None:
        """A call that waits brings its approvers. Its server may die while it waits or runs."""
        chance = self._chance
        for claim in claims_in(turn.reply):
            if claim.says not in (Says.HELD, Says.RUNNING) or claim.id in self._noticed:
                continue
            self._noticed.add(claim.id)
            if chance.random() < self._network.fault_rate:
                self._history.fault("killed while a call is open")
                asyncio.get_running_loop().call_later(chance.uniform(0, 5), server.kill)
            if claim.says == Says.HELD and chance.random() < 0.9:
                self._call_approvers(claim.id)

    def _call_approvers(self, id: str) -> None:
        """Two who come keep the same pace, each on a server of their own."""
        chance = self._chance
        people = chance.sample(APPROVERS, chance.choice([1, 1, 2]))
        if chance.random() < 0.3:
            people[0] = chance.choice([OWNER, STRANGER])
        late = APPROVAL_SECONDS + chance.uniform(-15, 5) if chance.random() < 0.12 else 0
        pace = [late + chance.uniform(0, 4), self._pause(), self._pause()]
        for caller, servers in zip(people, [self._servers, self._servers[::-1]], strict=False):
            self._meanwhile.create_task(self._decide(caller, id, servers, pace))

    async def _decide(
        self, caller: str, id: str, servers: Sequence[Server], pace: Sequence[float]
    ) -> None:
        chance, follower = self._chance, self._follower

        async def say(message: Message | None) -> Turn | None:
            return await self._say(replace(message, apart=True), servers) if message else None

        await asyncio.sleep(pace[0])
        act = Act.APPROVE if chance.random() < 0.75 else Act.REFUSE
        if id and chance.random() < 0.8:
            turn = await say(follower.about(caller, act, None, id))
        else:
            inbox = await say(follower.about(caller, Act.INBOX, None))
            turn = inbox and await say(follower.from_inbox(caller, act, inbox))
        if not (turn and decision_in(turn.reply)):
            return
        for pause in pace[1 : chance.choice([2, 2, 2, 3])]:  # Some answer twice.
            await asyncio.sleep(pause)
            if answered := await say(follower.answer(caller, turn)):
                self._notice(answered, servers[0])

    async def _say(self, message: Message, servers: Sequence[Server]) -> Turn | None:
        chance, message.number = self._chance, next(self._numbers)
        if chance.random() < self._id_rate:
            message.request_id = f"r{next(self._ids[message.caller])}"
        self._history.note(_described(message))
        if message.request_id and chance.random() < 0.15:
            self._meanwhile.create_task(self._resend_later(message))
        if message.request_id and chance.random() < max(self._network.fault_rate, 0.15):
            self._history.fault("resent at once")
            self._meanwhile.create_task(self._send(message, message.base, servers[-1]))
        answered = await self._send(message, message.base, servers[0])
        if not answered and chance.random() < 0.5:
            await asyncio.sleep(chance.uniform(0, 5))
            self._history.fault("resent for want of an answer")
            return await self._send(message, message.base, chance.choice(servers))
        return answered

    def _pause(self) -> float:
        """Confirmations and conversations lapse after 300 seconds."""
        spans = [(0.5, 8), (295, 305), (305, 4000)]
        return self._chance.uniform(*self._chance.choices(spans, [30, 1, 1])[0])

    async def _resend_later(self, message: Message) -> None:
        await asyncio.sleep(1 + 3 * self._pause())
        # Of a message that no server took in, nobody could know what it had been said to.
        replied = [turn for turn in self._history.turns if turn.reply]
        wrote = [entry.cause for entry in self._history.ledger]
        taken = any(turn.message is message for turn in replied + wrote)
        heard = self._speaker.heard
        newest = taken and heard and message.caller == OWNER and not message.apart
        self._history.fault("resent later", "with the newest conversation" if newest else "")
        base = heard[-1] if newest else message.base
        await self._send(message, base, self._chance.choice(self._servers))

    async def _send(self, message: Message, base: Turn | None, server: Server) -> Turn | None:
        """None if no reply came."""
        request = pb.HandleRequest(
            text=message.text, caller=message.caller, request_id=message.request_id
        )
        request.roles.extend(ROLES.get(message.caller, ()))
        if base:
            request.conversation.ParseFromString(base.conversation)
        rpc = Rpc(
            f"Handle of #{message.number}",
            DEFAULT_TIMEOUT + 1,
            lambda: server.process,
            lambda: self._handle(message, request, server),
            server.kill,
        )
        with suppress(grpc.aio.AioRpcError):
            turn: Turn = await self._network.carry(rpc)
            heard = self._speaker.heard
            known = any(each.message is message and each.reply == turn.reply for each in heard)
            if turn.reply and message.caller == OWNER and not (known or message.apart):
                heard.append(turn)
            return turn if turn.reply else None
        return None

    async def _handle(self, message: Message, request: pb.HandleRequest, server: Server) -> Turn:
        turn = Turn(message, now())
        self._history.turns.append(turn)
        self._history.note(f"  #{message.number} reaches {server.name}")
        TURN.set(turn)
        try:
            response = await server.pipeline.handle(request, DEFAULT_TIMEOUT)
            turn.reply = response.reply
            turn.conversation = response.conversation.SerializeToString()
            turn.provisional = any(command.execution.running for command in response.commands)
        except SkillyardError as error:
            turn.error = error
        turn.ended = now()
        self._history.note(f"  #{message.number} < {turn.reply or repr(turn.error)}")
        return turn


def _described(message: Message) -> str:
    base = f", to the reply to #{message.base.message.number}" if message.base else ""
    request_id = f", as {message.request_id}" if message.request_id else ""
    return f"#{message.number} {message.caller}{base}{request_id} > {message.text}"
