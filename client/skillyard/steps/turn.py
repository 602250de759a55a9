"""One request, with the backend, release and deadline that all of its steps share."""

import secrets
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from google.protobuf.message import Message

from skillyard.transport.backend import Backend
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import router_pb2 as pb

Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response")


@dataclass(frozen=True)
class Turn:
    backend: Backend
    catalog: Catalog
    deadline: Deadline
    request: pb.HandleRequest
    seed: str = field(default_factory=lambda: secrets.token_hex(16))
    """The ids of the commands that it reads begin with this."""
    language: str = ""
    """The reply's, once that is settled."""
    _answers: dict[tuple[str, bytes], Any] = field(default_factory=dict)

    def is_shared(self, command: pb.Command) -> bool:
        """Whether another turn may know the command too, and so may have run it."""
        own = command.id.startswith(self.seed) and not self.request.request_id
        return bool(command.id) and not own

    def goes_on_after(self, command: pb.Command) -> bool:
        """Whether it counts as done for the commands after it, since none of them can write."""
        return command.execution.shadowed and self.catalog.about.shadow

    async def recall(self, text: str) -> list[pb.Candidate]:
        if self.request.skill:
            return [pb.Candidate(skill=self.catalog.skill(self.request.skill).id, score=1.0)]
        return list((await self._recalled(text)).candidates)

    async def message_start(self, text: str) -> int:
        """Where the text of a message or a note begins; zero if none is dictated."""
        asks = self.catalog.states_effects and not self.request.skill
        return (await self._recalled(text)).message_start if asks else 0

    async def _recalled(self, text: str) -> pb.RecallResponse:
        request = pb.RecallRequest(
            text=text, release=self._release, roles=self.request.roles, now=self.request.now
        )
        return await self._once(self.backend.recall, request)

    async def rerank(
        self, text: str, candidates: Iterable[pb.Candidate], *, with_model: bool = False
    ) -> pb.RerankResponse:
        """The language model is for a whole command, and not for the parts that are only tried."""
        skills = [candidate.skill for candidate in candidates]
        if self.request.skill or not skills:
            chosen = [pb.Candidate(skill=skill, score=1.0) for skill in skills]
            return pb.RerankResponse(candidates=chosen, confidence=float(bool(skills)))
        request = pb.RerankRequest(text=text, release=self._release, skills=skills, uncapped=True)
        request.encoder_only = True
        ranking = await self._once(self.backend.rerank, request)
        if not (with_model and ranking.model_would_help):
            return ranking
        request.encoder_only = False
        return await self._once(self.backend.rerank, request)

    async def extract(
        self, skill: str, text: str, *, answering: str = "", parsers_only: bool = False
    ) -> pb.ExtractArgumentsResponse:
        request = pb.ExtractArgumentsRequest(
            text=text,
            release=self._release,
            skill=skill,
            now=self.request.now,
            answering=answering,
            parsers_only=parsers_only or self.catalog.about.parsers_only,  # One answer for both.
            scope=self.request.scope,
        )
        return await self._once(self.backend.extract_arguments, request)

    async def _once(
        self, call: Callable[[Request, float], Awaitable[Response]], request: Request
    ) -> Response:
        """Splitting and the gate ask much the same."""
        key = type(request).__name__, request.SerializeToString(deterministic=True)
        if key not in self._answers:
            self._answers[key] = await call(request, self.deadline.left())
        return cast(Response, self._answers[key])

    @property
    def _release(self) -> str:
        return self.catalog.about.release
