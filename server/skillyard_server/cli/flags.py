"""The flags of their own that several commands have."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard_server.labels.now import parse_now

Chosen = Annotated[str | None, Option(metavar="ID", help="Take this skill as already chosen.")]
Caller = Annotated[str, Option(metavar="NAME", help="The person for whom you act.")]
Roles = Annotated[list[str] | None, Option(metavar="NAME", help="A role of the speaker's.")]
Scope = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="An attribute of the speaker's, such as 车间=二车间."),
]
Explain = Annotated[bool, Option("--explain", help="Show each step's outcome and time.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of text.")]
Note = Annotated[str, Option(help="Why, for the record.")]
Limit = Annotated[int, Option(min=1, help="List at most this many.")]
Moment = Annotated[str | None, Option(metavar="ISO8601")]
MoreRows = Annotated[Path | None, Argument(help="Labelled rows to use beside the cards' tests.")]


def period_of(since: Moment, until: Moment) -> dict[str, Any]:
    """As the fields of a search."""
    given = {"start_time": since, "end_time": until}
    return {name: parse_now(moment).astimezone() for name, moment in given.items() if moment}


def scope_of(flags: Scope) -> dict[str, str]:
    scope = {}
    for flag in flags or ():
        name, sign, value = flag.replace("＝", "=").partition("=")
        if not (sign and name.strip()):
            raise InvalidRequestError(f"--scope takes NAME=VALUE, as in 车间=二车间, not {flag!r}")
        scope[name.strip()] = value.strip()
    return scope
