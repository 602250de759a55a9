"""`skillyard feedback`"""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.registry_pb2 import ListCardsRequest
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.cli.flags import Limit, Note
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import table, when
from skillyard_server.evaluation.regress.rendering import NO_SKILL
from skillyard_server.evaluation.text import one_line
from skillyard_server.labels import read_labels, write_labels
from skillyard_server.labels.arguments import arguments_in
from skillyard_server.labels.messages import label_of, row_of, struct_of, with_long_integers
from skillyard_server.traces.secrets import Secrets
from skillyard_skills.executor.serving import MAX_REQUEST_BYTES

feedback = typer.Typer(
    name="feedback", help="Review what speakers said about answers.", no_args_is_help=True
)

Ids = Annotated[list[int], Argument(min=1, max=2**62, help="The rows' numbers.")]
Right = Annotated[str | None, Option("--skill", metavar="ID", help="The right skill; '' for none.")]
Arguments = Annotated[
    str | None,
    Option(metavar="JSON", help="All that the sentence gives: '{}' for none, '' for not known."),
]


@feedback.command("list")
@operation
async def list_rows(
    operator: Operator,
    state: Annotated[str, Option(help="pending, accepted, rejected or all.")] = "pending",
    limit: Limit = 50,
) -> None:
    """List rows, newest first."""
    wanted = "" if state.lower() == "all" else state.lower()
    found = await operator.pages(pb.ListFeedbackRequest(state=wanted), limit)
    rows = (
        (f.id, when(f.create_time), f.kind, f.predicted, _label(f), f.text[:60], *_details(f))
        for f in found.feedback
    )
    heads = ["Row", "Time", "Kind", "Went to", "Label", "Sentence", "Arguments", "Note"]
    text = table(heads, rows)
    counts = ", ".join(f"{count} {name}" for name, count in sorted(found.counts.items()))
    operator.show(found, f"{text}\n\n{counts}".strip())


@feedback.command()
@operation
async def accept(
    operator: Operator, rows: Ids, label: Right = None, arguments: Arguments = None
) -> None:
    """Accept rows, so that `learn` and the gate use them."""
    if (stated := arguments_in(arguments)) is None and arguments:
        raise InvalidRequestError('--arguments takes a JSON object, such as {"device": "M-03"}')
    done = await operator.call(
        pb.ReviewFeedbackRequest(
            ids=rows,
            accept=True,
            skill=label,
            arguments=struct_of(stated),
            forget_arguments=arguments == "",
        )
    )
    operator.show(done, f"Accepted: {len(set(rows))}.")


@feedback.command()
@operation
async def reject(operator: Operator, rows: Ids) -> None:
    """Reject rows. One that was learned is forgotten at the next `learn`."""
    operator.show(
        await operator.call(pb.ReviewFeedbackRequest(ids=rows)), f"Rejected: {len(set(rows))}."
    )


@feedback.command()
@operation
async def add(
    operator: Operator, file: Annotated[Path, Argument(help="JSON Lines, CSV or xlsx.")]
) -> None:
    """Store a file of labelled rows as accepted feedback."""
    skills = await _skills(operator)
    labels, added = read_labels(file, skills.values(), MAX_TEXT_LENGTH), 0
    rows = list(map(row_of, labels))
    # As many as always fit in a request. Adding a row twice adds nothing, so a retry is safe.
    size = max(MAX_REQUEST_BYTES // (max(row.ByteSize() for row in rows) + 16), 1)
    for first in range(0, len(rows), size):
        added += (await operator.call(pb.AddFeedbackRequest(rows=rows[first : first + size]))).added
    text = f"Added {added} of {len(labels)} rows. `skillyard learn` puts them to use."
    secrets = Secrets(skills)
    if secret := sum(secrets.in_a_row(row.text, row.skill) for row in labels):
        text += f"\nLeft out {secret} whose sentences may hold a sensitive value."
    operator.show(pb.AddFeedbackResponse(added=added), text)


@feedback.command()
@operation
async def rate(
    operator: Operator,
    trace: Annotated[str, Argument(help="The trace's id.")],
    right: Annotated[bool, Option("--right/--wrong", show_default=False)],
    label: Right = None,
    note: Note = "",
    command: Annotated[int, Option(min=1, max=1000, help="Which of the turn's commands.")] = 1,
) -> None:
    """Say whether a turn went to the right skill."""
    done = await operator.call(
        pb.RateRequest(trace_id=trace, right=right, skill=label, note=note, command=command - 1)
    )
    operator.show(done, f"That is row {done.feedback.id}, which awaits review.")


@feedback.command()
@operation
async def export(
    operator: Operator, file: Annotated[Path, Argument(help="A new .jsonl or .xlsx file.")]
) -> None:
    """Write the accepted rows as a labelled file."""
    found = await operator.pages(pb.ListFeedbackRequest(state="accepted"))
    skills = await _skills(operator)
    write_labels(file, [with_long_integers(label_of(f), skills) for f in reversed(found.feedback)])
    operator.show(found, f"Wrote {len(found.feedback)} rows to {file}.")


@feedback.command()
@operation
async def suggest(operator: Operator) -> None:
    """Group declined sentences. Each group may be a skill that is missing."""
    found = await operator.call(pb.SuggestSkillsRequest())
    groups = (
        "\n  ".join([f"Said {group.count} times:", *map(one_line, group.sentences)])
        for group in found.suggestions
    )
    operator.show(found, "\n\n".join(groups) or "No three declined sentences are alike.")


async def _skills(operator: Operator) -> dict[str, Skill]:
    cards = (await operator.pages(ListCardsRequest())).cards
    return {card.skill.id: card.skill for card in cards}


def _details(row: pb.Feedback) -> tuple[str, str]:
    """The arguments are never cut short, since they are what is accepted."""
    arguments = label_of(row).arguments
    return "?" if arguments is None else json.dumps(arguments, ensure_ascii=False), row.note[:60]


def _label(row: pb.Feedback) -> str:
    return (row.skill or NO_SKILL) if row.HasField("skill") else "?"
