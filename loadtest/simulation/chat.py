"""The chat platform: it takes each message to a server, and sends some of them again."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import grpc

from loadtest.simulation.history import TURN, Message, Turn, now
from loadtest.simulation.network import Network, Rpc
from loadtest.simulation.server import Server
from loadtest.simulation.speaker import OWNER, Speaker
from skillyard.errors import SkillyardError
from skillyard.transport.deadline import DEFAULT_TIMEOUT
from skillyard_protos.v1 import router_pb2 as pb


class Chat:
    def __init__(self, servers: Sequence[Server], network: Network) -> None:
        self._servers, self._network = servers, network
        self._chance, self._history = network.chance, network.history
        self._speaker = Speaker(network.chance)

    async def talk(self) -> None:
        chance = self._chance
        async with asyncio.TaskGroup() as resends:
            for _ in range(chance.choice([3, 3, 4, 4, 5, 6, 8])):
                message = self._speaker.next_message()
                self._history.note(_described(message))
                if message.request_id and chance.random() < 0.15:
                    resends.create_task(self._resend_later(message))
                if message.request_id and chance.random() < max(self._network.fault_rate, 0.15):
                    self._history.fault("resent at once")
                    resends.create_task(self._send(message, message.base, self._servers[-1]))
                answered = await self._send(message, message.base, self._servers[0])
                if not answered and chance.random() < 0.5:
                    await asyncio.sleep(chance.uniform(0, 5))
                    self._history.fault("resent for want of an answer")
                    await self._send(message, message.base, chance.choice(self._servers))
                await asyncio.sleep(self._pause())
                self._servers = chance.sample(self._servers, len(self._servers))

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
        newest = taken and heard and message.caller == OWNER
        self._history.fault("resent later", "with the newest conversation" if newest else "")
        base = heard[-1] if newest else message.base
        await self._send(message, base, self._chance.choice(self._servers))

    async def _send(self, message: Message, base: Turn | None, server: Server) -> bool:
        """Whether a reply came."""
        request = pb.HandleRequest(
            text=message.text, caller=message.caller, request_id=message.request_id
        )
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
            if turn.reply and message.caller == OWNER and not known:
                heard.append(turn)
            return bool(turn.reply)
        return False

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
