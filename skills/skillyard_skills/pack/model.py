"""A loaded pack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.schema import CallRule, ChainRule, Policy, StepRule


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
    method: MethodDescriptor | None
    """None for a meta skill that the pipeline answers."""
    policy: Policy = field(default_factory=Policy)
    binding: Binding | None = None
    positives: Sequence[str] = ()
    negatives: Sequence[str] = ()
    triggers: Sequence[Trigger] = ()
    steps: Sequence[StepRule] = ()
    result: Mapping[str, str] = field(default_factory=dict)
    plan: Sequence[CallRule] = ()
    suggests: Sequence[ChainRule] = ()
    upstream: MethodDescriptor | None = None
    """The method that a gRPC binding calls."""

    @property
    def rpc(self) -> MethodDescriptor:
        """`method`, where the skill is known to have one."""
        assert self.method, self.skill.id
        return self.method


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
