"""A loaded pack."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool

from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_skills.access.rules import AccessContext
from skillyard_skills.entities.table import Tables
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.calendar import Calendar
from skillyard_skills.pack.entities import TableSource
from skillyard_skills.pack.schema import (
    CallRule,
    ChainRule,
    Policy,
    PresentRule,
    ReplyTest,
    StepRule,
    TriggerRule,
)

# What can be edited while a server runs, by path: pack.yaml and the cards, or a file for each tool.
Files = Mapping[str, str]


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
    triggers: Sequence[TriggerRule] = ()
    steps: Sequence[StepRule] = ()
    result: Mapping[str, str] = field(default_factory=dict)
    plan: Sequence[CallRule] = ()
    suggests: Sequence[ChainRule] = ()
    present: Mapping[str, PresentRule] = field(default_factory=dict)
    upstream: MethodDescriptor | None = None
    """The method that a gRPC binding calls."""
    file: str = ""
    """The key of its card in the pack's `files`."""
    example_arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The true arguments of each example that states them, by its text."""
    test_arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The same for the positive tests."""
    example_times: Mapping[str, datetime] = field(default_factory=dict)
    """The `now` of each example that states one, by its text."""
    test_times: Mapping[str, datetime] = field(default_factory=dict)
    reply_tests: Sequence[ReplyTest] = ()

    @property
    def rpc(self) -> MethodDescriptor:
        """`method`, where the skill is known to have one."""
        assert self.method, self.skill.id
        return self.method


@dataclass(frozen=True)
class PackCode:
    """What a folder supplies beside its words. No edit of a card or a synonym can change it."""

    methods: Sequence[MethodDescriptor]
    bindings: Mapping[str, Binding]
    digests: Mapping[str, str]
    """Of its .proto files and its bound Python modules, by path."""


@dataclass(frozen=True)
class Pack:
    name: str
    path: Path
    entries: Mapping[str, Entry]
    pool: DescriptorPool
    synonyms: Mapping[str, str] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    code: PackCode | None = None
    """None for a tools file."""
    mounts: Mapping[str, Binding] = field(default_factory=dict)
    """A tools file's bindings, by tool. Like a folder's, no edit can change them."""
    warnings: Sequence[str] = ()
    """What a tools file says that was not taken as it stands, and each tool that was left out."""
    sources: Mapping[str, TableSource] = field(default_factory=dict)
    """Of its entity tables. Like bindings, no edit can change them."""
    tables: Tables = field(default_factory=Tables, compare=False)
    """Data, which changes while the pack does not."""
    calendar: Calendar = field(default_factory=Calendar)

    @property
    def skills(self) -> list[Skill]:
        return [self.entries[skill].skill for skill in sorted(self.entries)]

    @property
    def routed(self) -> dict[str, Entry]:
        """The entries that a sentence can reach, in the order of their ids."""
        return {id: entry for id, entry in sorted(self.entries.items()) if not entry.skill.internal}

    @property
    def routed_skills(self) -> list[Skill]:
        return [entry.skill for entry in self.routed.values()]

    @cached_property
    def restricted(self) -> list[Skill]:
        """The skills that not everyone may use everywhere and always, or whose steps are such."""
        return [s for s in self.skills if any(p.HasField("access") for p in self.parts(s.id))]

    @cached_property
    def disabled(self) -> set[str]:
        """With the composites and plans that have such a step."""
        return {s.id for s in self.restricted if any(p.access.disabled for p in self.parts(s.id))}

    @cached_property
    def sensitive(self) -> dict[str, set[str]]:
        """The marked fields of each skill that has any."""
        marked = {
            s.id: {p.name for p in (*s.inputs, *s.outputs) if p.rules.sensitive}
            for s in self.skills
        }
        return {skill: names for skill, names in marked.items() if names}

    def barred(self, access: AccessContext) -> set[str]:
        """The skills that may not be used, with the composites and plans that have such a step."""
        return {s.id for s in self.restricted if any(map(access.denial, self.parts(s.id)))}

    def table_file(self, entity: str) -> Path:
        file = self.sources[entity].file
        assert file, entity
        return (self.path if self.code else self.path.parent) / file

    def text_of(self, skill: str) -> str | None:
        """Its card as it was written."""
        return self.files[self.entries[skill].file] if skill in self.entries else None

    def parts(self, skill: str) -> list[Skill]:
        """The skill, then its steps and theirs."""
        own = self.entries[skill].skill
        return [own, *(part for step in own.steps for part in self.parts(step))]


def digest(text: str | None) -> str:
    """Empty for a file that is not there."""
    return "" if text is None else hashlib.sha256(text.encode()).hexdigest()
