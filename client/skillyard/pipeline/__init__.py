"""The five steps. The SDK runs them over gRPC, and the server runs them behind `Handle`."""

import time
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from dataclasses import replace

from skillyard.dialogue import context
from skillyard.dialogue.action import Action
from skillyard.dialogue.policy import Dialogue
from skillyard.dialogue.reply import reply_to
from skillyard.errors import ConfirmationError
from skillyard.pipeline.idempotency import handle_once
from skillyard.pipeline.rewording import reworded
from skillyard.pipeline.splitting import commands_in
from skillyard.pipeline.tracing import Record, trace_id, traced
from skillyard.replies.names import add_names, names_in
from skillyard.replies.parts import parts_of
from skillyard.steps import execution, gate, targets
from skillyard.steps.limits import check_request
from skillyard.steps.stages import Stopwatch, listed, verdict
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
            check_text(request.text, catalog.about.max_text_length)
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
        request = turn.request
        check_text(request.text, turn.catalog.about.max_text_length)
        dialogue = Dialogue(turn, self._clock())
        if not (action := await dialogue.answer()):
            return await _five_steps(turn, dialogue, self._decide)
        try:
            return await _execute(turn, dialogue, action, request.conversation.language)
        except ConfirmationError:
            if not dialogue.confirmation_lapsed:
                raise
            lapsed = await dialogue.ended(pb.REASON_LAPSED)
            return await _execute(turn, dialogue, lapsed, request.conversation.language)


async def _five_steps(turn: Turn, dialogue: Dialogue, decide: Decide) -> pb.HandleResponse:
    action = None
    if request := await dialogue.request_after_yes():
        action = dialogue.confirmed_before(await decide(turn, dialogue.subject, request))
    if not action:
        sentence = turn.catalog.normalize(turn.request.text)
        action = await dialogue.after_routing(await decide(turn, dialogue.subject, sentence))
    return await _execute(turn, dialogue, action, language_of(turn.request.text))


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
        command = await gate.decide(turn, clause, ranking)
        watch.lap("gate", verdict(command))
        if parts := await reworded(
            turn, clause, command, MAX_COMMANDS - len(commands) - len(waiting)
        ):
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


async def _execute(
    turn: Turn, dialogue: Dialogue, action: Action, language: str
) -> pb.HandleResponse:
    turn = replace(turn, language=language)
    catalog, commands = turn.catalog, [deepcopy(command) for command in action.commands]
    context.carry(commands, dialogue.subject, catalog)
    for command in commands:
        gate.decline_if_not_allowed(command)
    if runs := not (turn.request.route_only or action.ends):
        execution.identify(turn, commands)
    response = pb.HandleResponse(dropped=action.dropped, release=catalog.about.release)
    response.commands.extend(targets.spread(commands, catalog))
    response.dropped.extend(await dialogue.waiting.retry())
    pending = None
    if runs:
        late = dialogue.lapsed and bool(action.tokens)  # A token can outlast its conversation.
        pending = await execution.run(turn, response.commands, action.tokens, late=late)
        targets.drop_displaced(response.commands)
    asked = [pending.command, *pending.remaining] if pending else []
    earlier = filter(None, [dialogue.subject, action.not_undone])
    names = names_in([*earlier, *response.dropped, *response.commands], catalog.skills, language)
    add_names([*response.commands, *asked], catalog.skills, names)
    response.conversation.CopyFrom(dialogue.next_conversation(response, pending, language, action))
    response.trace_id = response.conversation.trace_id = turn.request.trace_id
    lines = reply_to(response, turn, action.not_undone, names)
    response.reply = "\n".join(lines)
    response.parts.extend(parts_of(lines))
    response.conversation.paged.extend(dialogue.paged(response))
    return response
