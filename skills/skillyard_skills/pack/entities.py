"""Where a pack says that its entity tables come from."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Parameter, Skill
from skillyard_skills.entities.reading import MAX_FILE_BYTES, read_table
from skillyard_skills.entities.table import Table, TableError, Tables
from skillyard_skills.pack.document import Document, Name, Text
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.examples import from_text
from skillyard_skills.pack.parts import parts_of, why_not_at_once
from skillyard_skills.pack.validation import problems_with, summary


class Refresh(Document):
    skill: Name
    arguments: dict[str, Any] = Field(default_factory=dict)
    seconds: Annotated[float, Field(ge=1, le=31 * 86400)] = 3600.0


class TableSource(Document):
    file: Text | None = None
    """Relative to pack.yaml, or to the tools file."""
    refresh: Refresh | None = None
    columns: dict[Text, Text] = Field(default_factory=dict)
    """The header, or the skill's field, of `id`, `name`, `aliases` or an attribute."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, source: Any) -> Any:
        return {"file": source} if isinstance(source, str) else source

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if not (self.file or self.refresh):
            raise ValueError("give a `file`, or a skill under `refresh`")
        return self


def is_a_source(stated: Any) -> bool:
    """As against an inline list, in which an id has a list of aliases or nothing."""
    if isinstance(stated, dict):
        file = stated.get("file")
        return bool(file and isinstance(file, str)) or isinstance(stated.get("refresh"), dict)
    return isinstance(stated, str | TableSource)


def tables_in(folder: Path, sources: Mapping[str, TableSource]) -> Tables:
    """A file is read when its table is first wanted, which raises PackError if it cannot be."""
    return Tables({entity: partial(_first, folder, source) for entity, source in sources.items()})


def refresh_arguments(refresh: Refresh, skills: Sequence[Skill]) -> dict[str, Any]:
    """In their types. Raises TableError unless the skill is a read that takes them."""
    if not (skill := next((each for each in skills if each.id == refresh.skill), None)):
        raise TableError("there is no such skill")
    if skill.effect != EFFECT_READ:
        raise TableError("only a skill with the effect read can refresh a table")
    if cause := _bar_to_refreshing(skill, skills):
        raise TableError(cause)
    arguments: dict[str, Any] = from_text(Parameter(fields=skill.inputs), refresh.arguments)
    if problems := problems_with(skill.inputs, arguments):
        raise TableError(summary(problems))
    return arguments


def check_refreshes(
    sources: Mapping[str, TableSource], skills: Sequence[Skill], path: Path
) -> None:
    for entity, source in sources.items():
        if source.refresh:
            try:
                refresh_arguments(source.refresh, skills)
            except TableError as error:
                place = f"entities.{entity}.refresh"
                raise PackError(path, place, source.refresh.skill, error) from error


def check_refresh_controls(sources: Mapping[str, TableSource], skills: Sequence[Skill]) -> None:
    """For an edit, which may not stop a table's refresh by how its read is admitted."""
    for entity, source in sources.items():
        for skill in (
            each for each in skills if source.refresh and each.id == source.refresh.skill
        ):
            if cause := _bar_to_refreshing(skill, skills):
                raise PackError(f"entities.{entity}.refresh", cause)


def _bar_to_refreshing(read: Skill, skills: Sequence[Skill]) -> str | None:
    known = {skill.id: skill for skill in skills}
    held = (part.id for part in parts_of(read, known) if part.restrictions)
    cause = next(
        (f"{id} has `restrict`, and a table is the same for everyone" for id in held), None
    )
    return why_not_at_once(read, known) or cause


def content_of(path: Path) -> bytes:
    """Of a file that is too large, only enough to say so. Raises TableError."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise TableError(error.strerror) from error


def entities_of(parameters: Sequence[Parameter]) -> Iterator[str]:
    for parameter in parameters:
        yield from filter(None, [parameter.rules.entity, *entities_of(parameter.fields)])


def _first(folder: Path, source: TableSource) -> Table:
    if not source.file:
        return Table({})
    try:
        return read_table(content_of(folder / source.file), source.columns)
    except TableError as error:
        raise PackError(folder / source.file, error) from error
