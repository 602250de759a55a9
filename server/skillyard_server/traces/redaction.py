"""Takes out of a trace what must not be kept: tokens, the journal's ids, marked values and bulk."""

from collections.abc import Iterable, Iterator

from google.protobuf.struct_pb2 import Struct, Value

from skillyard.steps.gate import SETTLED
from skillyard_protos.v1.executor_pb2 import Attachment, ExecuteResponse
from skillyard_protos.v1.router_pb2 import Command
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import is_prose
from skillyard_server.traces.secrets import Secrets
from skillyard_skills.access.tokens import hashed
from skillyard_skills.pack import Pack

REDACTED = "[redacted]"

_MAX_VALUE_BYTES = 4096
_MAX_CHARACTERS = 4000
_MAX_BYTES = 32 << 10  # Of an argument, and of a reply with its tables.


def trim(trace: Trace) -> None:
    """What is left of the request's conversation is enough to replay the turn."""
    for conversation in (trace.request.conversation, trace.response.conversation):
        if conversation.pending.confirmation_token:
            conversation.pending.confirmation_token = ""
            conversation.pending.ClearField("more_tokens")
    trace.request.conversation.ClearField("unwithdrawn")
    left = trace.response.conversation
    question, language = left.pending.question, left.language
    left.Clear()
    left.language = language
    if question:
        left.pending.question = question
    trace.request.text = trace.request.text[:_MAX_CHARACTERS]
    trace.request.caller = trace.request.caller[:_MAX_CHARACTERS]
    trace.response.reply = trace.response.reply[:_MAX_CHARACTERS]
    if sum(part.ByteSize() for part in trace.response.parts) > _MAX_BYTES:
        trace.response.ClearField("parts")
    if (passed := trace.request.conversation.result).text:
        passed.text = passed.text[:_MAX_CHARACTERS]
    earlier, now = trace.request.conversation, (*trace.response.commands, *trace.response.dropped)
    before = (earlier.pending.command, *earlier.pending.remaining, earlier.subject, earlier.last)
    for command in (*now, *before):
        if command.id:  # It opens the command's row in the journal, and leads to its siblings' ids.
            command.id = hashed(f"trace {command.id}")[:32]
    for command in (*now, *before):
        if command.execution.names:  # The reply has them, and one may be a marked value's.
            command.execution.ClearField("names")
    _shorten(trace.request.arguments.fields.values(), _MAX_BYTES)
    for command in (*now, *before, *earlier.paged):
        _shorten(command.arguments.fields.values(), _MAX_BYTES)
        _shorten((problem.actual for problem in command.problems), _MAX_BYTES)
        for execution in _executions(command.execution):
            _shorten(execution.result.fields.values(), _MAX_VALUE_BYTES)
            for call in (*execution.steps, *execution.suggestions):
                _shorten(call.arguments.fields.values(), _MAX_BYTES)  # type: ignore[attr-defined]


def _shorten(values: Iterable[Value], limit: int) -> None:
    """What is inside goes first, so that a file keeps its name."""
    for value in (each for each in values if each.ByteSize() > _MAX_CHARACTERS):
        _shorten((*value.struct_value.fields.values(), *value.list_value.values), limit)
        if (size := value.ByteSize()) > limit or len(value.string_value) > _MAX_CHARACTERS:
            value.string_value = f"[{size} bytes]"


def redact(trace: Trace, pack: Pack) -> None:
    """A sentence goes whole, since a value that no parser found is a secret all the same."""
    if not (marked := pack.sensitive):
        return
    names = {name for fields in marked.values() for name in fields}
    earlier, response = trace.request.conversation, trace.response
    now = [*response.commands, *response.dropped, *earlier.pending.remaining]
    now += [earlier.pending.command] if earlier.pending.question else []
    past = [getattr(earlier, name) for name in ("subject", "last") if earlier.HasField(name)]
    past += earlier.paged

    secrets = Secrets({name: entry.skill for name, entry in pack.entries.items()})

    def may_hold_one(command: Command) -> bool:
        meant = [*command.offers, *command.declined_skills]
        # Two commands that run together are taken for one, and the second only ranks.
        named = secrets.named_in(f"{command.said} {command.text}")
        first = [candidate.skill for candidate in command.candidates[:1]]
        # A skill that the speaker may not use is never a candidate, and may be meant all the same.
        barred = [skill.id for skill in pack.restricted if command.decision not in SETTLED]
        return named or any(map(secrets.taken_by, [command.skill, *meant, *first, *barred]))

    # After an error, nothing says which skill the sentence was meant for.
    trace.redacted = bool(trace.error) or any(map(may_hold_one, now))
    values = [value for command in (*now, *past) for value in _values_said(command)]
    sentences = [trace.request.text, *(command.said for command in now)]
    trace.redacted |= any(secrets.may_be_in(sentence, values) for sentence in sentences)
    if trace.redacted:
        trace.request.text = "" if trace.direct else REDACTED
        trace.error = trace.error.partition(":")[0]
    # No contract has been held against these, so a secret may be under a misspelt name.
    _mask_fields(trace.request.arguments, None if trace.redacted else names)
    if _touches(earlier.result.skill, pack):
        earlier.result.ClearField("text")
        _unname(earlier.result.attachments)
    for command in (*now, *past):
        touched = _touches(command.skill, pack)
        # A composite passes values on under other names.
        passed_on = touched and len(pack.parts(command.skill)) > 1
        # A skill that was only guessed at may have taken the secret for a value of its own.
        guessed = command.decision not in SETTLED and secrets.may_be_in(command.said)
        _mask(command, None if passed_on or guessed else names, touched)
        for output in pack.entries[command.skill].skill.outputs if touched else ():
            if is_prose(output):
                _mask_fields(command.execution.result, {output.name})
        unsafe = trace.redacted or may_hold_one(command) or secrets.may_be_in(command.said, values)
        if unsafe:
            _unsay(command)
        # Nothing here says which skills a list of approvals or jobs told of.
        if unsafe or touched or (command in now and command.tracking.kind and not command.skill):
            response.reply = response.reply and REDACTED
            response.ClearField("parts")
            # It opens the whole request and answer in the journal.
            trace.request.request_id = trace.request.request_id and REDACTED


def _touches(skill: str, pack: Pack) -> bool:
    """Whether it, or one of its steps, has a marked field."""
    return skill in pack.entries and any(part.id in pack.sensitive for part in pack.parts(skill))


def _values_said(command: Command) -> Iterator[str]:
    """The words that gave its arguments, once it is known to be the skill that was meant."""
    for source in command.sources.values() if command.decision in SETTLED else ():
        yield from (span.text for span in source.spans)


def _mask(command: Command, names: set[str] | None, failures: bool) -> None:
    if names is None or command.targets.field in names:
        command.ClearField("targets")
    structs: list[Struct] = [command.arguments]
    for execution in _executions(command.execution):
        calls = (*execution.steps, *execution.suggestions)
        structs += [execution.result, *(call.arguments for call in calls)]  # type: ignore[attr-defined]
        if failures and execution.failure:
            execution.failure = REDACTED
        _unname(each for each in execution.attachments if names is None or each.field in names)
    for struct in structs:
        _mask_fields(struct, names)
    for name, source in command.sources.items():
        if names is None or name in names:
            source.ClearField("names")


def _mask_fields(struct: Struct, names: set[str] | None) -> None:
    for name in [name for name in struct.fields if names is None or name in names]:
        struct.fields[name].string_value = REDACTED


def _unname(attachments: Iterable[Attachment]) -> None:
    for attachment in attachments:
        attachment.file.name = REDACTED


def _unsay(command: Command) -> None:
    if command.tracking.reason:
        command.tracking.reason = REDACTED
    command.text = command.said = REDACTED
    command.ClearField("rewritten")
    command.ClearField("changes")
    if command.obstacle.words:
        command.obstacle.words = REDACTED
    for source in command.sources.values():
        source.ClearField("spans")
    for problem in command.problems:
        problem.ClearField("actual")
        problem.ClearField("hint")
        problem.ClearField("options")
    for stage in command.stages:
        if stage.name == "normalize":
            stage.outcome = REDACTED


def _executions(execution: ExecuteResponse) -> Iterator[ExecuteResponse]:
    yield execution
    for step in execution.steps:
        yield from _executions(step.response)
