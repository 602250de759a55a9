"""The flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Profile(StrEnum):
    cpu = "cpu"
    gpu = "gpu"


Skills = Annotated[
    Path | None, Option(help="A pack folder or a tools file. Default: the plant pack.")
]
ProfileName = Annotated[
    Profile | None, Option(case_sensitive=False, help="Default: gpu if one fits the model.")
]
Model = Annotated[str | None, Option(help="The language model: a hub name or a folder.")]
Encoder = Annotated[str | None, Option(help="The encoder: a hub name or a folder.")]
DataDir = Annotated[Path | None, Option(help="Where state is kept. Default: your data folder.")]
Target = Annotated[str | None, Option(metavar="HOST:PORT", help="Use a running server.")]
Chosen = Annotated[str | None, Option(metavar="ID", help="Take this skill as already chosen.")]
Now = Annotated[str | None, Option(metavar="ISO8601", help="The speaker's present time.")]
Calibrate = Annotated[
    Path | None, Option(help="Labelled rows (JSON Lines, CSV or xlsx) that fit the confidence.")
]
Learn = Annotated[Path | None, Option(help="Labelled rows that also improve the ranking.")]
Roles = Annotated[list[str] | None, Option(metavar="NAME", help="A role of the speaker's.")]
Explain = Annotated[bool, Option("--explain", help="Show each step's outcome and time.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of text.")]
Note = Annotated[str, Option(help="Why, for the record.")]
Limit = Annotated[int, Option(min=1, help="List at most this many.")]
Config = Annotated[Path | None, Option(help="A YAML file of settings.")]
