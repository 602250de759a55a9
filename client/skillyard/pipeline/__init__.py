"""The five steps. The SDK runs them over gRPC, and the server runs them behind `Handle`."""

import time
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from dataclasses import replace

from skillyard.dialogue import context
from skillyard.dialogue.action import Action
from skillyard.dialogue.policy import Dialogue
from skillyard.dialogue.tracking.tracker import Tracker
from skillyard.errors import ConfirmationError
from skillyard.pipeline.idempotency import handle_once
from skillyard.pipeline.responses import respond, respond_with
from skillyard.pipeline.rewording import reworded
from skillyard.pipeline.splitting import commands_in
from skillyard.pipeline.tracing import Record, trace_id, traced
from skillyard.steps import gate, passing
from skillyard.steps.limits import check_request
from skillyard.steps.stages import Stopwatch, listed, verdict
from skillyard.steps.stated_calls import stated_call
from skillyard.steps.turn import Turn
from skillyard.text.language import language_of
from skillyard.text.normalize import check_text
from skillyard.text.sentence import MAX_COMMANDS, Clause, as_said
from skillyard.transport.backend import Backend
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.catalog_pb2 import GetReleaseRequest
from skillyard_protos.v1.skill_pb2 import Skill

Decide = Callable[[Turn, pb.Command | None, str], Awaitable[list[pb.Command]]]
Keep = Callable[[pb.Conversation], Awaitable[None]]

_CATALOGS = 32  # One for each release and set of roles in use.


class Pipeline:
    """Pipelines on one server may share `catalogs`. `record` must not raise.

    `decide` stands in for `decided`, so that a server can have another process do that.
    `keep` is given each new conversation, and so not that of a repeated answer. It must not raise.
    """

    def __init__(
        self,
        backend: Backend,
        clock: Callable[[], float] = time.time,
        record: Record | None = None,
        catalogs: list[Catalog] | None = None,
        decide: Decide | None = None,
        keep: Keep | None = None,
    ) -> None:
        self._backend, self._clock, self._record = backend, clock, record
        self._catalogs = [] if catalogs is None else catalogs
        self._decide, self._keep = decide or decided, keep

    async def catalog(self, deadline: Deadline, caller: str = "") -> Catalog:
        """The caller's release's catalogue, fetched again only when the release has changed."""
        about = await self._backend.get_release(GetReleaseRequest(caller=caller), deadline.left())
        caller, about.caller = about.caller, ""
        if not (catalog := next((each for each in self._catalogs if each.about == about), None)):
            catalog = await Catalog.fetch(self._backend, about, deadline)
            self._catalogs[:] = [catalog, *self._catalogs[: _CATALOGS - 1]]
        return replace(catalog, caller=caller)

    def skills_of(self, release: str) -> Mapping[str, Skill]:
        """Those of a release that it has just answered from."""
        return next((each.skills for each in self._catalogs if each.about.release == release), {})

    async def handle(self, request: pb.HandleRequest, timeout: float) -> pb.HandleResponse:
        deadline, identified = Deadline(timeout), deepcopy(request)
        identified.trace_id = trace_id(request.trace_id)
        catalog = await self.catalog(deadline, request.caller)
        turn = Turn(self._backend, catalog, deadline, identified)
        check_request(request, catalog.about.max_text_length)
        if request.request_id and not request.route_only:
            # A faulty request must not be kept as the first.
            _check(turn)
            if request.skill:
                catalog.skill(request.skill)
            return await handle_once(turn, self._kept)
        return await self._kept(turn)

    async def _kept(self, turn: Turn) -> pb.HandleResponse:
        response = await self._traced(turn)
        if self._keep:
            await self._keep(response.conversation)
        return response

    async def _traced(self, turn: Turn) -> pb.HandleResponse:
        about = turn.catalog.about
        if self._record and about.traced:
            return await traced(turn.request, about.release, self._run_turn(turn), self._record)
        return await self._run_turn(turn)

    async def _run_turn(self, turn: Turn) -> pb.HandleResponse:
        _check(turn)
        request, dialogue = turn.request, Dialogue(turn, self._clock())
        tracker = Tracker(turn, dialogue)
        if request.HasField("arguments"):
            stated = Action([stated_call(turn)], dropped=await dialogue.waiting.drop())
            return await respond(turn, dialogue, tracker, stated, request.language or "zh")
        if told := await tracker.answer():
            return await respond_with(turn, dialogue, tracker, told)
        if not (action := await dialogue.answer()):
            return await _five_steps(turn, dialogue, tracker, self._decide)
        try:
            return await respond(turn, dialogue, tracker, action, request.conversation.language)
        except ConfirmationError:
            if not dialogue.confirmation_lapsed:
                raise
            lapsed = await dialogue.ended(pb.REASON_LAPSED)
            return await respond(turn, dialogue, tracker, lapsed, request.conversation.language)


def _check(turn: Turn) -> None:
    if turn.request.HasField("arguments"):
        stated_call(turn)
    else:
        check_text(turn.request.text, turn.catalog.about.max_text_length)


async def _five_steps(
    turn: Turn, dialogue: Dialogue, tracker: Tracker, decide: Decide
) -> pb.HandleResponse:
    action = None
    if request := await dialogue.request_after_yes():
        further = await decide(turn, dialogue.subject, request)
        tracker.sentences.hold_back(further)
        action = dialogue.confirmed_before(further)
    if not action:
        sentence = turn.catalog.normalize(turn.request.text)
        routed = await decide(turn, dialogue.subject, sentence)
        if told := await tracker.sentences.instead_of(routed):
            return await respond_with(turn, dialogue, tracker, told)
        tracker.sentences.hold_back(routed)
        action = await dialogue.after_routing(routed)
    return await respond(turn, dialogue, tracker, action, language_of(turn.request.text))


async def decided(turn: Turn, subject: pb.Command | None, sentence: str) -> list[pb.Command]:
    """The first four steps, which change nothing. `subject` is what the conversation is about."""
    watch, commands = Stopwatch(), list[pb.Command]()
    waiting = await _normalize(turn, subject, sentence)
    while waiting:
        clause = waiting.pop(0)
        watch.lap("normalize", clause.ranked)
        candidates = await turn.recall(clause.ranked)
        watch.lap("recall", listed(candidates))
        ranking = await turn.rerank(clause.ranked, candidates, with_model=not clause.reworded)
        watch.lap("rerank", listed(ranking.candidates))
        passes_on = await passing.without_pointing(turn, clause, ranking)
        command = passes_on or await gate.decide(turn, clause, ranking)
        watch.lap("gate", verdict(command))
        room = MAX_COMMANDS - len(commands) - len(waiting)
        if not passes_on and (parts := await reworded(turn, clause, command, room)):
            waiting[:0] = parts
            continue
        command.stages.extend(watch.take())
        commands.append(command)
    gate.confirm_if_partly_understood(commands, turn.catalog)
    return commands


async def _normalize(turn: Turn, subject: pb.Command | None, sentence: str) -> list[Clause]:
    text, normalize = turn.request.text, turn.catalog.normalize
    parts = await commands_in(turn, sentence)
    parts[0] = context.in_context(parts[0], subject, turn.catalog)
    return [replace(part, said=as_said(part.text, text, normalize)) for part in parts]
