"""A loaded pack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from pydantic import ValidationError

from skillyard_protos.v1.skill_pb2 import Skill

DEFAULT_TIMEOUT = 10.0


class PackError(Exception):
    """A pack cannot be used. The message names the file and, where there is one, the field."""

    def __init__(self, *places_and_cause: object) -> None:
        super().__init__(": ".join(str(part) for part in places_and_cause if part != ""))

    @classmethod
    def from_validation(cls, error: ValidationError, *places: object) -> Self:
        faults = (
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
            for fault in error.errors()
        )
        return cls(*places, "; ".join(faults))


@dataclass(frozen=True)
class Trigger:
    """Holds for a sentence with all of the first words, any of the second and none of the third."""

    weight: float
    all: Sequence[str] = ()
    any: Sequence[str] = ()
    none: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """A skill, with the parts of it that stay out of the catalogue."""

    skill: Skill
    method: MethodDescriptor
    timeout: float = DEFAULT_TIMEOUT
    """Seconds."""
    handler: str = ""
    """"module:function", relative to the pack's folder."""
    positives: Sequence[str] = ()
    negatives: Sequence[str] = ()
    triggers: Sequence[Trigger] = ()


@dataclass(frozen=True)
class Pack:
    name: str
    path: Path
    entries: Mapping[str, Entry]
    pool: DescriptorPool
    synonyms: Mapping[str, str] = field(default_factory=dict)

    @property
    def skills(self) -> list[Skill]:
        return [self.entries[skill].skill for skill in sorted(self.entries)]

    @cached_property
    def restricted(self) -> list[Skill]:
        """The skills that not everyone may use everywhere and always."""
        return [skill for skill in self.skills if skill.HasField("access")]
