"""The flags of their own that several commands have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Chosen = Annotated[str | None, Option(metavar="ID", help="Take this skill as already chosen.")]
Roles = Annotated[list[str] | None, Option(metavar="NAME", help="A role of the speaker's.")]
Explain = Annotated[bool, Option("--explain", help="Show each step's outcome and time.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of text.")]
Note = Annotated[str, Option(help="Why, for the record.")]
Limit = Annotated[int, Option(min=1, help="List at most this many.")]
MoreRows = Annotated[Path | None, Argument(help="Labelled rows to use beside the cards' tests.")]
