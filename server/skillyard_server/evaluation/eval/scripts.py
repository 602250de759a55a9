"""A pack's scripted dialogues: what a speaker wants, and how they would put it."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field

from skillyard import Command
from skillyard_skills.pack import Pack, PackError
from skillyard_skills.pack.document import Document, Name, Text

FILE = "dialogues.yaml"


class ExpectedCall(Document):
    """A call that should run. Arguments that it does not name may have any value."""

    skill: Name
    arguments: dict[Text, Text | list[Text]] = {}

    def right_in(self, command: Command) -> set[str]:
        given = command.arguments
        return {n for n, v in self.arguments.items() if n in given and _written(given[n]) == v}

    def is_met_by(self, command: Command) -> bool:
        return command.skill == self.skill and self.right_in(command) == self.arguments.keys()


class Task(Document):
    say: Annotated[list[Text], Field(min_length=1)]
    answers: dict[Text, Text] = {}
    """What the speaker says when asked for an argument."""
    calls: list[ExpectedCall] = []
    reply: str = ""
    """Words that the last reply must hold."""


class Script(Document):
    simulated: Literal["true"]
    """The author's word that the skills touch nothing outside the pack's data folder."""
    tasks: list[Task]


def script_of(pack: Pack) -> Script | None:
    if not (path := pack.path / FILE).is_file():
        return None
    script = Script.read(path)
    for number, task in enumerate(script.tasks):
        if unknown := [call.skill for call in task.calls if call.skill not in pack.routed]:
            cause = f"there is no skill {unknown[0]!r} that a speaker can ask for"
            raise PackError(path, f"tasks.{number}", cause)
    return script


def _written(value: Any) -> Any:
    """As a YAML file's author would write it."""
    if isinstance(value, list):
        return [_written(item) for item in value]
    return value if isinstance(value, str) else json.dumps(value)
