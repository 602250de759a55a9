"""The five steps. The SDK runs them over gRPC, and the server runs them behind `Handle`."""

from dataclasses import dataclass

from skillyard.backend import Backend
from skillyard.catalog import Catalog
from skillyard.deadline import Deadline
from skillyard.execution import Execution
from skillyard.gate import Gate
from skillyard.language import language_of, matches
from skillyard.normalize import check_text, fold
from skillyard.replies import reply_to
from skillyard.sentence import Clause, clauses
from skillyard.stages import Stopwatch, listed, word
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest


class Pipeline:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._catalog: Catalog | None = None

    async def catalog(self, deadline: Deadline) -> Catalog:
        """The current release's catalogue, fetched again only when the release has changed."""
        about = await self._backend.get_release(GetReleaseRequest(), deadline.left())
        if self._catalog is None or self._catalog.about != about:
            self._catalog = await Catalog.fetch(self._backend, about, deadline)
        return self._catalog

    async def handle(self, request: pb.HandleRequest, timeout: float) -> pb.HandleResponse:
        deadline = Deadline(timeout)
        catalog = await self.catalog(deadline)
        return await _Turn(self._backend, catalog, deadline, request).take()


@dataclass(frozen=True)
class _Turn:
    backend: Backend
    catalog: Catalog
    deadline: Deadline
    request: pb.HandleRequest

    async def take(self) -> pb.HandleResponse:
        check_text(self.request.text, self.catalog.about.max_text_length)
        if self.request.HasField("pending"):
            answer, pending = fold(self.request.text), self.request.pending
            waiting = [pending.command, *pending.remaining]
            if matches("affirmative", answer):
                return await self._execute(waiting, pending.language, pending.confirmation_token)
            if matches("negative", answer):
                return await self._execute(_cancelled(waiting), pending.language)
        return await self._five_steps()

    async def _five_steps(self) -> pb.HandleResponse:
        gate = Gate(self.backend, self.catalog, self.deadline, self.request.now)
        watch = Stopwatch()
        commands = []
        for clause in self._normalize():
            watch.lap("normalize", clause.text)
            candidates = await self._recall(clause)
            watch.lap("recall", listed(candidates))
            ranking = await self._rerank(clause, candidates)
            watch.lap("rerank", listed(ranking.candidates))
            command = await gate.decide(clause, ranking)
            watch.lap(
                "gate", f"{word(pb.Decision, command.decision)} ({word(pb.Reason, command.reason)})"
            )
            command.stages.extend(watch.take())
            commands.append(command)
        return await self._execute(commands, language_of(self.request.text))

    def _normalize(self) -> list[Clause]:
        return clauses(self.catalog.normalize(self.request.text), split=not self.request.skill)

    async def _recall(self, clause: Clause) -> list[pb.Candidate]:
        if self.request.skill:
            return [pb.Candidate(skill=self.catalog.skill(self.request.skill).id, score=1.0)]
        request = pb.RecallRequest(
            text=clause.text,
            release=self.catalog.about.release,
            roles=self.request.roles,
            now=self.request.now,
        )
        return list((await self.backend.recall(request, self.deadline.left())).candidates)

    async def _rerank(self, clause: Clause, candidates: list[pb.Candidate]) -> pb.RerankResponse:
        if self.request.skill or not candidates:
            return pb.RerankResponse(candidates=candidates, confidence=float(bool(candidates)))
        request = pb.RerankRequest(
            text=clause.text,
            release=self.catalog.about.release,
            skills=[candidate.skill for candidate in candidates],
        )
        return await self.backend.rerank(request, self.deadline.left())

    async def _execute(
        self, commands: list[pb.Command], language: str, token: str = ""
    ) -> pb.HandleResponse:
        response = pb.HandleResponse(commands=commands, release=self.catalog.about.release)
        if not self.request.route_only:
            execution = Execution(
                self.backend, self.catalog, self.deadline, self.request.caller, self.request.roles
            )
            if pending := await execution.run(response.commands, token):
                pending.language = language
                response.pending.CopyFrom(pending)
        response.reply = reply_to(response, self.catalog, language)
        return response


def _cancelled(commands: list[pb.Command]) -> list[pb.Command]:
    return [
        pb.Command(
            text=command.text,
            decision=pb.DECISION_REJECT,
            reason=pb.REASON_CANCELLED,
            confidence=command.confidence,
            candidates=command.candidates,
        )
        for command in commands
    ]
