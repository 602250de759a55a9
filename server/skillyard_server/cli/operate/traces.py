"""`skillyard traces` and `skillyard drift`"""

from collections.abc import Iterator
from typing import Annotated

import typer
from typer import Argument, Option

from skillyard.steps.stages import listed, verdict
from skillyard_protos.v1 import executor_pb2, router_pb2
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.skill_pb2 import ProblemCode
from skillyard_protos.values import enum_name, from_struct, outcome_name
from skillyard_server.cli.flags import Limit, Moment, period_of
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import confidences, table, when
from skillyard_server.evaluation.text import one_line

traces = typer.Typer(
    name="traces", help="Find out why a sentence was answered as it was.", no_args_is_help=True
)

Id = Annotated[str, Argument(help="The trace's id, or its first six characters or more.")]
Release = Annotated[
    int, Option(min=0, max=2**31 - 1, show_default=False, help="A release's number.")
]

_MOVERS = 8
_ARGUMENTS = 200  # Characters.


@traces.command()
@operation
async def search(
    operator: Operator,
    text: Annotated[str, Argument(help="Words that the sentence holds, or an id's start.")] = "",
    skill: Annotated[str, Option(help="A skill's id or name.")] = "",
    decision: Annotated[str, Option(help="Such as clarify, reject or error.")] = "",
    outcome: Annotated[str, Option(help="Such as done, failed, running or not_run.")] = "",
    fault: Annotated[str, Option(help="Such as reported, timeout or crash.")] = "",
    caller: str = "",
    release: Release = 0,
    since: Moment = None,
    until: Moment = None,
    limit: Limit = 30,
) -> None:
    """List traces, newest first."""
    request = pb.SearchTracesRequest(
        text=text,
        skill=skill,
        decision=decision.lower(),
        outcome=outcome.lower(),
        fault=fault.lower(),
        caller=caller,
        release=release,
        **period_of(since, until),
    )
    found = await operator.pages(request, limit)
    rows = (row for each in found.traces for row in _rows(each))
    heads = ["Trace", "Time", "Caller", "Decision", "Skill", "Conf.", "Outcome", "Sentence"]
    operator.show(found, table(heads, rows, "No trace matches."))


@traces.command()
@operation
async def show(operator: Operator, trace: Id) -> None:
    """Show every step of one turn, and any other turn or direct call with its id."""
    found = await operator.call(pb.GetTraceRequest(id=trace))
    operator.show(found.trace, "\n\n".join(map(_trace, [found.trace, *found.others])))


@traces.command()
@operation
async def replay(operator: Operator, trace: Id, release: Release = 0) -> None:
    """Decide a turn again under any release, by default the stable one. Executes nothing."""
    found = await operator.call(pb.ReplayTraceRequest(id=trace, release=release))
    sides = [
        (f"then, {found.trace.release or '-'}", found.trace.response),
        (f"now, {found.release}", found.replay),
    ]
    rows = (
        (
            side,
            verdict(c),
            c.skill,
            f"{c.confidence:.2f}",
            f"{c.call_confidence:.2f}" if c.call_confidence else "-",
            from_struct(c.arguments),
            listed(c.candidates[:3]),
        )
        for side, response in sides
        for c in response.commands
    )
    heads = ["Release", "Decision", "Skill", "Conf.", "Call conf.", "Arguments", "Candidates"]
    operator.show(found, f"{one_line(found.trace.request.text)}\n\n{table(heads, rows)}")


@operation
async def drift(
    operator: Operator, hours: Annotated[float, Option(min=0, help="How far back is recent.")] = 24
) -> None:
    """Compare recent traffic with that of seven times as long before it."""
    found = await operator.call(pb.GetTrafficRequest(hours=hours))
    old, new = found.earlier, found.recent
    rows: list[tuple[object, ...]] = [("sentences", old.sentences, new.sentences, "")]
    for name in ("confidence", "clarifications", "rejections"):
        shares = (f"{getattr(p, name):.1%}" if p.sentences else "-" for p in (old, new))
        rows.append((name, *shares, "drifted" * (name in found.drifted)))
    rows.append(("skill mix", "", "", "drifted" * ("skills" in found.drifted)))
    before, after = dict(old.skills), dict(new.skills)
    moved = sorted({*before, *after}, key=lambda s: (-abs(before.get(s, 0) - after.get(s, 0)), s))
    rows += [
        (f"· {s}", f"{before.get(s, 0):.1%}", f"{after.get(s, 0):.1%}", "") for s in moved[:_MOVERS]
    ]
    operator.show(found, table(["", "Earlier", f"Last {hours or 24:g} h", ""], rows))


def _rows(found: pb.TraceSummary) -> Iterator[tuple[str, ...]]:
    """One for each command. The first has the turn's sentence, and the others their own words."""
    turn = found.id[:12], when(found.start_time), found.caller
    whole = " -> ".join(text[:60] for text in (found.said, found.text) if text)
    for number, c in enumerate(found.commands or [pb.CommandSummary(decision=found.decision)]):
        said = c.said[:60] if number else "(a direct call)" if found.direct else whole
        arguments = from_struct(c.arguments) if c.outcome else {}
        said += f"  {arguments}"[:_ARGUMENTS] if arguments else ""
        facts = c.decision, c.skill, f"{c.confidence:.2f}", c.outcome, said
        yield *(("", "", "") if number else turn), *facts


def _trace(found: pb.Trace) -> str:
    request, earlier = found.request, found.request.conversation
    facts = {
        "Trace": found.id
        + " (reported by the SDK)" * found.reported
        + " (a direct call)" * found.direct
        + " (only decided; nothing ran)" * request.route_only,
        "Time": f"{when(found.start_time)}, {found.duration.ToMicroseconds() / 1000:.1f} ms",
        "Caller": " ".join([request.caller, *(f"[{role}]" for role in request.roles)]),
        "Release": f"{found.release or '-'} ({found.response.release})",
        "Follows": earlier.trace_id,
        "Said": request.text,
        "Reply": found.response.reply,
        "Error": found.error,
    }
    lines = [f"{name:<9}{one_line(value)}" for name, value in facts.items() if value]
    before = earlier.pending.command if earlier.pending.question else earlier.subject
    for command in found.response.commands:
        lines += ["", *(_call(command) if found.direct else _command(command, before))]
    return "\n".join(lines)


def _command(command: router_pb2.Command, before: router_pb2.Command) -> Iterator[str]:
    steps = (
        (s.name, f"{s.duration.ToMicroseconds() / 1000:.1f}", s.outcome) for s in command.stages
    )
    yield table(["Step", "ms", "Outcome"], steps)
    signals = sorted({name for candidate in command.candidates for name in candidate.signals})
    scores = (
        (c.skill, f"{c.score:.3f}", *(f"{c.signals[n]:.2f}" for n in signals))
        for c in command.candidates
    )
    yield "\n" + table(["Candidate", "score", *signals], scores) + "\n"
    chosen = command.skill or "no skill"
    yield f"Gate: {verdict(command)}, {chosen}, {confidences(command)}"
    if kind := command.tracking.kind:
        asked = enum_name(router_pb2.TrackingKind, kind)
        yield "  " + one_line(f"{asked} {', '.join(command.tracking.ids)}")
    old, new = from_struct(before.arguments), from_struct(command.arguments)
    for name, value in new.items():
        source = command.sources[name]
        words = "".join(f" “{span.text}”" for span in source.spans)
        amended = command.reason == router_pb2.REASON_AMENDED and old.get(name, value) != value
        was = f", was {old[name]!r}" if amended else ""
        origin = enum_name(router_pb2.Origin, source.origin)
        yield "  " + one_line(f"{name} = {value!r} ({origin}{words}{was})")
    for problem in command.problems:
        code = enum_name(ProblemCode, problem.code)
        yield "  " + one_line(f"{problem.field}: {code}; expected {problem.expected}")
    if command.HasField("execution"):
        yield from _execution(command.skill, command.execution, "")


def _call(command: router_pb2.Command) -> Iterator[str]:
    if command.HasField("execution"):
        call = f"{command.skill} {from_struct(command.arguments)}"
        yield from _execution(call, command.execution, "")
    else:
        yield one_line(f"Call of {command.skill}: refused")


def _execution(skill: str, answer: executor_pb2.ExecuteResponse, indent: str) -> Iterator[str]:
    parts = [outcome_name(answer), f"attempts {answer.attempts}"]
    if (answer.failure or answer.fault) and not answer.shadowed:
        fault = enum_name(executor_pb2.Fault, answer.fault)
        parts.append(": ".join(filter(None, [fault, answer.failure])))
    parts += [f"approval {answer.approval_id}"] * bool(answer.approval_id)
    parts += [f"job {answer.job_id}"] * bool(answer.job_id)
    parts += [f"file {each.file.name} ({each.file.id})" for each in answer.attachments]
    if answer.fallback:
        parts.append(f"fallback {answer.fallback}")
    if answer.replayed:
        parts.append("replayed")
    yield indent + one_line(f"Call of {skill}: {', '.join(parts)}; {from_struct(answer.result)}")
    for step in answer.steps:
        yield from _execution(
            f"{step.skill} {from_struct(step.arguments)}", step.response, indent + "  "
        )
