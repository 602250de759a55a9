"""FeedbackService."""

import asyncio
from datetime import tzinfo
from typing import Any

from skillyard.errors import AccessError, InvalidRequestError, NotFoundError
from skillyard.steps.gate import SETTLED
from skillyard.text.normalize import check_text
from skillyard_protos.status import Cause
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_protos.values import from_struct
from skillyard_server.api.service import Service
from skillyard_server.feedback.arguments import reviewed
from skillyard_server.feedback.implicit import (
    A_GUESS,
    BY_THE_RANKING,
    asks_for_a_skill,
    row_for,
    said_at,
)
from skillyard_server.feedback.lessons import drafted
from skillyard_server.feedback.readings import Reader
from skillyard_server.feedback.store import ACCEPTED
from skillyard_server.labels import Label
from skillyard_server.labels.arguments import arguments_in
from skillyard_server.labels.entities import labelled_by_id
from skillyard_server.labels.messages import label_of
from skillyard_server.registry.entity_files import serve_stored
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.routing.access import Requester
from skillyard_server.storage.paging import page_size
from skillyard_server.traces.secrets import Secrets
from skillyard_server.traces.store import is_routed
from skillyard_skills.access.tokens import ANONYMOUS, EDITOR
from skillyard_skills.pack import Pack

_DECLINED = 1000
_MAX_REVIEWED = 1000
_MAX_NOTE = 2000


class FeedbackService(Service):
    async def rate(self, request: pb.RateRequest, requester: Requester) -> pb.RateResponse:
        if requester.principal == ANONYMOUS:  # They cannot be told apart, so no turn is their own.
            raise AccessError("a rating needs a token")
        trace, principal = await self.trace(request.trace_id), requester.principal
        if not principal.may(EDITOR) and trace.request.caller != principal.caller(request.caller):
            raise NotFoundError(f"there is no trace {request.trace_id} of yours", Cause.NOT_FOUND)
        if trace.redacted or trace.direct or not trace.response.commands:
            raise InvalidRequestError(
                "that turn was redacted, had no sentence or ended in an error, so it has no row"
            )
        if len(request.note) > _MAX_NOTE:
            raise InvalidRequestError(f"a note has at most {_MAX_NOTE} characters")
        if not 0 <= request.command < len(trace.response.commands):
            raise InvalidRequestError("that turn has no such command")
        command, named = trace.response.commands[request.command], request.HasField("skill")
        if not command.said:
            raise InvalidRequestError("nobody said that command, so it has no row")
        if request.right and named and request.skill != command.skill:
            raise InvalidRequestError(
                "a turn that was right cannot have been meant for another skill"
            )
        skill = command.skill if request.right else request.skill if named else None
        self._check_skills([skill])
        row = row_for(trace, "rating", command, skill, request.note)
        row.now = said_at(trace, self._zone)
        return pb.RateResponse(feedback=await asyncio.to_thread(self.feedback.rate, row))

    def add_feedback(
        self, request: pb.AddFeedbackRequest, requester: Requester
    ) -> pb.AddFeedbackResponse:
        self._check_skills([row.skill for row in request.rows])
        for row in request.rows:
            check_text(row.text)
        secrets, pack = Secrets(self._skills()), self._with_tables()
        labels = [
            labelled_by_id(label, pack) if label.skill else Label(label.text, None)
            for label in map(label_of, request.rows)
            if not secrets.in_a_row(label.text, label.skill)
        ]
        return pb.AddFeedbackResponse(added=self.feedback.add(requester.name, labels))

    async def list_feedback(
        self, request: pb.ListFeedbackRequest, _: Requester
    ) -> pb.ListFeedbackResponse:
        await self.flush_traces()
        page = await asyncio.to_thread(self.feedback.listed, request)
        if self._deployment and (accepted := [r for r in page.feedback if r.state == ACCEPTED]):
            unused = await asyncio.to_thread(self.feedback.unused, self.packs()[1])
            for row in accepted:
                row.unused = unused.get(row.text, "")
        return page

    async def queue_feedback(
        self, request: pb.QueueFeedbackRequest, _: Requester
    ) -> pb.QueueFeedbackResponse:
        from skillyard_server.feedback.queue import queued  # Slow to import.

        await self.flush_traces()
        size, zone = page_size(pb.ListFeedbackRequest(page_size=request.page_size)), self._zone
        return await asyncio.to_thread(
            lambda: queued(self.feedback, self.traces, self.packs()[1], zone, size)
        )

    def review_feedback(
        self, request: pb.ReviewFeedbackRequest, requester: Requester
    ) -> pb.ReviewFeedbackResponse:
        if not 0 < len(request.ids) <= _MAX_REVIEWED:
            raise InvalidRequestError(f"review 1 to {_MAX_REVIEWED} rows at a time")
        if request.reopen and request.accept:
            raise InvalidRequestError("a row is either accepted or reopened")
        self._check_skills([request.skill])
        arguments = self._arguments(request) if request.HasField("arguments") else None
        self.feedback.review(requester.name, request, arguments)
        return pb.ReviewFeedbackResponse()

    async def suggest_skills(
        self, request: pb.SuggestSkillsRequest, _: Requester
    ) -> pb.SuggestSkillsResponse:
        engine = self.deployment.engine
        from skillyard_server.feedback.suggestions import suggestions  # Slow to import.

        await self.flush_traces()
        declined = await asyncio.to_thread(self._unanswered)
        return pb.SuggestSkillsResponse(suggestions=await suggestions(engine, declined))

    async def get_reading(
        self, request: pb.GetReadingRequest, _: Requester
    ) -> pb.GetReadingResponse:
        return await Reader(self.deployment.engine, request.language).sentence(request)

    async def get_value(self, request: pb.GetValueRequest, _: Requester) -> pb.GetValueResponse:
        reader = Reader(self.deployment.engine, request.language)
        return pb.GetValueResponse(value=await reader.value(request))

    def draft_lesson(self, request: pb.DraftLessonRequest, _: Requester) -> pb.DraftLessonResponse:
        engine = self.deployment.engine
        check_text(request.row.text, engine.settings.max_text_length)
        self._check_skills([request.row.skill, request.negative_of])
        return drafted(request, engine.live.in_force[-1])

    @property
    def _zone(self) -> tzinfo | None:
        return self._deployment.settings.time_zone if self._deployment else None

    def _unanswered(self) -> list[str]:
        """Sentences that were declined, or met with a guess that nobody has borne out."""
        taken = self.feedback.with_a_skill()
        searches = (
            SearchTracesRequest(decision=d, page_size=_DECLINED) for d in ("reject", "clarify")
        )
        traces = (
            trace for search in searches for trace in self.traces.whole(search, anonymous=True)
        )
        turns = {t.SerializeToString(): t for t in traces if is_routed(t) and not t.redacted}
        commands = (c for t in turns.values() for c in t.response.commands if asks_for_a_skill(c))
        return [
            command.said
            for command in commands
            if command.decision not in SETTLED and command.reason in BY_THE_RANKING
            if command.confidence < A_GUESS and command.said not in taken
        ]

    def _arguments(self, request: pb.ReviewFeedbackRequest) -> dict[str, Any]:
        if len(set(request.ids)) > 1 or request.forget_arguments:
            raise InvalidRequestError("give arguments to one row at a time, or forget them")
        row = self.feedback.row(request.ids[0])
        if not (skill := request.skill if request.HasField("skill") else row.skill):
            raise InvalidRequestError("arguments belong to a skill; name the row's")
        self._check_skills([skill])
        typed = arguments_in(from_struct(request.arguments)) or {}
        return reviewed(typed, self._skills()[skill], row.text, self._with_tables())

    def _with_tables(self) -> Pack:
        if not self._deployment:
            serve_stored(EntityStore(self.registry), self.folder)
        return self.packs()[1]

    def _skills(self) -> dict[str, Skill]:
        return {skill.id: skill for pack in self.packs() for skill in pack.skills}

    def _check_skills(self, skills: list[str | None]) -> None:
        named = set(filter(None, skills))
        known = self._skills() if named else {}
        if unknown := named.difference(known):
            raise NotFoundError(f"there is no skill {min(unknown)!r}")
        if internal := [skill for skill in named if known[skill].internal]:
            raise InvalidRequestError(f"{min(internal)} is internal, so no sentence reaches it")
