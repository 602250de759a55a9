"""`skillyard skills` and `skillyard canary`"""

from collections.abc import Iterable
from typing import Annotated

import typer
from typer import Argument, Option

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.comparison_pb2 import SkillPair
from skillyard_protos.v1.skill_pb2 import Effect
from skillyard_protos.values import enum_name
from skillyard_server.cli.flags import Note
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.operate.publishing import canary_to_withdraw
from skillyard_server.cli.output import table, when
from skillyard_server.evaluation.regress.rendering import NO_SKILL

skills = typer.Typer(
    name="skills", help="List skills and their versions, and switch them.", no_args_is_help=True
)
canary = typer.Typer(
    name="canary", help="Watch the canary, then promote or withdraw it.", no_args_is_help=True
)

Id = Annotated[str, Argument(help="The skill's id.")]


@skills.command("list")
@operation
async def list_skills(operator: Operator) -> None:
    """List every skill with its version and status."""
    listed = await operator.pages(pb.ListCardsRequest())
    rows = (
        (
            c.skill.id,
            c.version,
            enum_name(pb.SkillStatus, c.status),
            enum_name(Effect, c.skill.effect),
            c.skill.card.name,
        )
        for c in listed.cards
    )
    operator.show(listed, table(["Skill", "Version", "Status", "Effect", "Name"], rows))


@skills.command()
@operation
async def show(
    operator: Operator, skill: Id, version: Annotated[int, Option(min=0, max=2**31 - 1)] = 0
) -> None:
    """Print a card, and who wrote each of its versions."""
    card = await operator.call(pb.GetCardRequest(skill=skill, version=version))
    rows = (
        (f"{n}{' *' * (n == card.version)}", r.number, when(r.create_time), r.author, r.note)
        for n, r in enumerate(card.versions, 1)
    )
    operator.show(
        card, f"{card.text}\n{table(['Version', 'Release', 'Time', 'Author', 'Note'], rows)}"
    )


@skills.command()
@operation
async def disable(operator: Operator, skill: Id, note: Note = "") -> None:
    """Switch a skill off for everyone, at once. It withdraws a canary."""
    await _switch(operator, skill, pb.SKILL_STATUS_DISABLED, note)


@skills.command()
@operation
async def enable(operator: Operator, skill: Id, note: Note = "") -> None:
    """Switch a skill on again. It withdraws a canary."""
    await _switch(operator, skill, pb.SKILL_STATUS_ENABLED, note)


async def _switch(
    operator: Operator, skill: str, status: pb.SkillStatus.ValueType, note: str
) -> None:
    request = pb.SetSkillStatusRequest(skill=skill, status=status, note=note)
    request.known_canary = await canary_to_withdraw(operator)
    done = await operator.call(request)
    operator.show(
        done, f"{skill} is {enum_name(pb.SkillStatus, status)}, in release {done.release.number}."
    )


@canary.command()
@operation
async def report(operator: Operator) -> None:
    """Show the traffic that it takes from other skills, its conflicts and its misuse."""
    found = await operator.call(pb.GetCanaryRequest())
    if not found.HasField("release"):
        operator.show(found, "There is no canary. `skillyard publish --canary PERCENT` starts one.")
        return
    what = ", ".join(found.release.skills) or found.release.action
    head = (
        f"Release {found.release.number} ({what}) "
        f"is served to {found.percent}% of callers. In its last {found.requests} turns, from "
        f"{found.callers} callers, its skills were used {found.uses} times."
    )
    sections = [
        _pairs(["Taken from", "By"], found.taken, "It has taken nothing from other skills."),
        _pairs(["Conflict of", "With"], found.conflicts, "No conflicts."),
        _pairs(["Misuse of", "Feedback"], found.misuse, "No misuse."),
    ]
    operator.show(found, "\n\n".join([head, *sections]))


@canary.command()
@operation
async def share(operator: Operator, percent: Annotated[int, Argument(min=1, max=99)]) -> None:
    """Change the share of callers. A larger one keeps those who have it now."""
    await _update(operator, percent, f"is served to {percent}% of callers")


@canary.command()
@operation
async def promote(operator: Operator) -> None:
    """Serve it to everyone."""
    await _update(operator, 100, "is now served to everyone")


@canary.command()
@operation
async def withdraw(operator: Operator) -> None:
    """Serve everyone the stable release again."""
    await _update(operator, 0, "is withdrawn")


async def _update(operator: Operator, percent: int, ending: str) -> None:
    done = await operator.call(pb.UpdateCanaryRequest(percent=percent))
    operator.show(done, f"Release {done.release} {ending}.")


def _pairs(heads: list[str], pairs: Iterable[SkillPair], empty: str) -> str:
    rows = ((p.first or NO_SKILL, p.second or NO_SKILL, p.count, p.sentences[0]) for p in pairs)
    return table([*heads, "Times", "Example"], rows, empty)
