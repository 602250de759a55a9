"""One turn of a chat whose front end resends, regenerates, and sends prompts of its own."""

import asyncio
import contextlib
import logging
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, tzinfo
from urllib.parse import quote

from skillyard.dialogue.amendments import asked_about
from skillyard.errors import ConfirmationError, SkillyardError
from skillyard.steps.gate import RUNNING, SETTLED, confirm_writes
from skillyard.steps.limits import check_request
from skillyard.steps.turn import Turn
from skillyard.text.answers import is_free_text, is_only_an_answer
from skillyard.text.language import language_files, language_of
from skillyard.text.normalize import check_text
from skillyard.transport.catalog import Catalog
from skillyard.transport.deadline import Deadline
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED
from skillyard_protos.v1.file_pb2 import File
from skillyard_protos.v1.reply_pb2 import ReplyPart
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_server.results.markdown import as_markdown, parts_as_markdown
from skillyard_server.sessions.branching import BranchingBackend
from skillyard_server.sessions.exchanges import Exchange, Exchanges, Outline
from skillyard_server.sessions.history import (
    History,
    Quotations,
    head_of,
    is_transcript,
    trail_of,
)
from skillyard_server.sessions.leases import LeasedRows
from skillyard_server.sessions.parts import PipelineParts
from skillyard_server.sessions.stopping import GuardedStops, RepeatedStopError
from skillyard_server.sessions.store import SessionStore, Speaker, packed, unpacked
from skillyard_server.sessions.writes import WRITE_SECONDS, Write, WriteGuard
from skillyard_server.storage.database import StorageError

log = logging.getLogger("skillyard")


class Chats:
    def __init__(self, store: SessionStore, zone: tzinfo | None) -> None:
        self._clock, self._zone = store.clock, zone
        self._exchanges = Exchanges(store)
        self._writes = LeasedRows(store, "chat_writes", WRITE_SECONDS)

    async def handle(
        self,
        request: pb.HandleRequest,
        history: History,
        speaker: Speaker,
        parts: PipelineParts,
        timeout: float,
    ) -> pb.HandleResponse:
        """`request` has the text of the history's last message. The reply is in Markdown."""
        deadline, quotations = Deadline(timeout), Quotations(request.text)
        catalog = await parts.pipeline().catalog(deadline, request.caller)
        check_request(request, catalog.about.max_text_length)
        latest = await asyncio.to_thread(self._exchanges.latest, speaker)
        quoted = [each.said for each in latest if quotations.has(each.said, each.reply)]
        if quoted or history.messages[-1].is_reply or is_transcript(request.text):
            return _title(history, quoted[-1] if quoted else "")
        check_text(request.text, catalog.about.max_text_length)

        parent = await asyncio.to_thread(self._exchanges.take_up, speaker, history)
        doubtful = (  # No write runs unconfirmed where a part of what was sent is not understood.
            history.has_attachment
            or (parent is None and bool(history.earlier))
            or any(each.wrote and quotations.has(each.said) for each in latest)
        )
        async with contextlib.AsyncExitStack() as stack:
            guard = WriteGuard(self._writes, stack, speaker, history, parent, self._clock())
            try:
                response, meant = await _turn(
                    request, parent, catalog, parts, deadline, guard, doubtful=doubtful
                )
            except RepeatedStopError as error:
                assert guard.repeated
                language = language_of(request.text)
                again = _say(language, "stop_by_id", id=error)
                note = self._repeated(guard.repeated, language)
                return pb.HandleResponse(reply=as_markdown(f"{note}\n{again}"))
            except SkillyardError as error:  # The pipeline raises only if nothing ran.
                await guard.end("")
                if not (parent and isinstance(error, ConfirmationError)):
                    raise
                language = unpacked(parent.conversation).language
                return pb.HandleResponse(reply=_say(language, "withdrawn"))
            wrote = guard.stopped or _wrote(response.commands, catalog)
            await guard.end(response.reply if wrote else "")

        # A front end that streams its speaker's turns does not stream its own.
        unstreamed = parent and parent.outline.streamed and not history.streamed
        if unstreamed and not (meant or any(c.HasField("execution") for c in response.commands)):
            return _title(history, "")
        language = response.conversation.language
        notes = []
        if (earlier := guard.repeated) and not response.commands[0].HasField("tracking"):
            notes.append(self._repeated(earlier, language))
        if history.has_attachment:
            notes.insert(0, _say(language, "attachment"))
        response.reply = _as_markdown(notes, response, history.console, request.caller)
        await self._keep(response, history, speaker, catalog, wrote=wrote)
        return response

    def _repeated(self, earlier: Write, language: str) -> str:
        time = datetime.fromtimestamp(earlier.time, self._zone).strftime("%m-%d %H:%M")
        phrase = "repeated" if earlier.reply else "repeated_unknown"
        return _say(language, phrase, time=time, reply=earlier.reply)

    async def _keep(
        self,
        response: pb.HandleResponse,
        history: History,
        speaker: Speaker,
        catalog: Catalog,
        *,
        wrote: bool,
    ) -> None:
        """It may add a number to the reply."""
        reply, left = response.reply, response.conversation
        trail, said = trail_of([*history.earlier, history.messages[-1]]), history.messages[-1].text
        outline = Outline(
            self._clock(), trail, head_of(said), head_of(reply), history.streamed, wrote
        )
        exchange = Exchange(outline, packed(left, catalog.about.max_text_length))

        def numbered(number: int) -> str:
            return _say(left.language, "numbered", reply=reply, number=number)

        # The answer to any other question leads to a read, or to a confirmation.
        runs = left.pending.question in (pb.QUESTION_CONFIRMATION, pb.QUESTION_ARGUMENT)
        runs &= bool(_writes([left.pending.command, *left.pending.remaining], catalog))
        try:
            response.reply = await asyncio.to_thread(
                self._exchanges.add, speaker, reply, exchange, numbered if runs else None
            )
        except StorageError as error:  # Calls may have run, and their caller must hear so.
            log.warning("A conversation was not kept: %s", error)


async def _turn(
    request: pb.HandleRequest,
    parent: Exchange | None,
    catalog: Catalog,
    parts: PipelineParts,
    deadline: Deadline,
    guard: WriteGuard,
    *,
    doubtful: bool,
) -> tuple[pb.HandleResponse, bool]:
    """Also returns whether the message is plainly a speaker's: an answer or a request."""
    request = deepcopy(request)
    request.conversation.CopyFrom(unpacked(parent.conversation if parent else b""))
    request.conversation.SetInParent()  # A stray yes is then told that nothing is being asked.
    pending, meant = request.conversation.pending, True
    answers = is_only_an_answer(catalog.normalize(request.text))
    if any_words := not answers and _takes_any_words(pending, catalog):
        confirm_writes([c for c in pending.remaining if c.skill in catalog.skills], catalog)
    named = {*request.conversation.tracked.told, *pending.command.tracking.ids}
    named.update(re.findall(r"[A-Z]\d+", catalog.normalize(request.text).upper()))
    backend = BranchingBackend(GuardedStops(parts.backend, guard, named), keeps_open=any_words)

    async def decide(turn: Turn, subject: pb.Command | None, sentence: str) -> list[pb.Command]:
        nonlocal meant
        commands = await parts.decide(turn, subject, sentence)
        meant = answers or all(_is_meant(each, pending, turn.catalog) for each in commands)
        backend.keeps_open = not meant
        at_once = any(each.decision in RUNNING for each in _writes(commands, turn.catalog))
        if at_once and not await guard.admits(turn.deadline, doubtful=doubtful):
            _confirm(commands, turn.catalog)
        return commands

    pipeline = replace(parts, backend=backend, decide=decide).pipeline()
    return await pipeline.handle(request, deadline.left()), meant


def _is_meant(command: pb.Command, pending: pb.Pending, catalog: Catalog) -> bool:
    """A prompt has a "do not" too, but none that is about the skill that waits."""
    if command.reason != pb.REASON_NEGATION:
        return command.decision in SETTLED
    sure = command.confidence >= catalog.about.thresholds.act
    return sure and command.candidates[0].skill == pending.command.skill


def _takes_any_words(pending: pb.Pending, catalog: Catalog) -> bool:
    asking = pending.question == pb.QUESTION_ARGUMENT
    asked = {problem.field for problem in asked_about(pending.command) if asking}
    inputs = catalog.described(pending.command.skill).inputs
    return any(p.name in asked and (is_free_text(p) or p.fields) for p in inputs)


def _writes(commands: Iterable[pb.Command], catalog: Catalog) -> list[pb.Command]:
    return [c for c in commands if c.skill and _leaves_something(c.skill, catalog)]


def _confirm(commands: Sequence[pb.Command], catalog: Catalog) -> None:
    confirm_writes(commands, catalog)
    for read in (each for each in _writes(commands, catalog) if each.decision in RUNNING):
        read.decision, read.reason = pb.DECISION_CONFIRM, pb.REASON_INFERRED


def _leaves_something(skill_id: str, catalog: Catalog) -> bool:
    """A read that starts a job, or asks for an approval, is no more to be repeated than a write."""
    skill = catalog.described(skill_id)
    return skill.effect != EFFECT_READ or skill.job or catalog.needs_approval(skill)


def _wrote(commands: Sequence[pb.Command], catalog: Catalog) -> bool:
    calls = (each.execution for each in _writes(commands, catalog) if not each.tracking.kind)
    return any(call.outcome not in (0, OUTCOME_FAILED) and not call.replayed for call in calls)


def _as_markdown(notes: list[str], response: pb.HandleResponse, console: str, caller: str) -> str:
    def link(file: File) -> str:
        """The page asks for the caller's token, so the link itself opens nothing."""
        page = f"{console.rstrip('/')}/#/files/{quote(file.id, safe='')}"
        page += f"?caller={quote(caller, safe='')}" * bool(caller)
        return f" [{_say(response.conversation.language, 'download')}]({page})"

    parts = response.parts or [ReplyPart(text=response.reply)]
    return parts_as_markdown([*(ReplyPart(text=note) for note in notes), *parts], link)


def _title(history: History, topic: str) -> pb.HandleResponse:
    """For a front end's own prompt, whose answer is most often shown as the chat's title."""
    first = (head_of(m.text) for m in history.messages[:-1] if not m.is_reply)
    topic = next(first, topic)
    language = language_of(topic or history.messages[-1].text)
    title = _say(language, "title" if topic else "untitled", topic=topic)
    return pb.HandleResponse(reply=as_markdown(title))


def _say(language: str, phrase: str, **values: object) -> str:
    files = language_files(__package__)
    return str(files.get(language, files["zh"])[phrase].format(**values))
