"""What a contract's field is to a speaker: what it is called, and what kind of thing fills it."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from skillyard.text.normalize import Normalizer, whole_word
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_server.arguments.choices import Choices
from skillyard_server.arguments.code_patterns import is_a_code
from skillyard_server.arguments.money import money_unit
from skillyard_server.arguments.names.finder import Things
from skillyard_server.arguments.nesting import Path
from skillyard_server.arguments.units import Unit, spellings, unit_named, unit_words
from skillyard_server.arguments.vocabulary import cue
from skillyard_skills.pack.calendar import Calendar
from skillyard_skills.pack.paging import paging_of

_TIME_FORMATS = ("date", "date-time", "time", "interval")
_NOTHING = re.compile("(?!)")
_NO_CALENDAR = Calendar()


class Kind(Enum):
    CHOICE = auto()
    NUMBER = auto()
    DURATION = auto()
    TIME = auto()
    SWITCH = auto()
    CODE = auto()
    TEXT = auto()
    OTHER = auto()


_NAMES = (Kind.CHOICE, Kind.CODE)


@dataclass(frozen=True, eq=False)
class Field:
    """A parameter, or a leaf of a nested one."""

    parameter: pb.Parameter
    path: Path
    labels: tuple[str, ...]
    """Its name in words, then the contract's labels, normalized."""
    choices: Choices | Things | None

    @classmethod
    def of(
        cls,
        path: Path,
        parameter: pb.Parameter,
        choices: Choices | Things | None,
        normalize: Normalizer,
    ) -> "Field":
        name = in_words(path[-1])
        labels = [name, *(text for _, text in sorted(parameter.rules.label.items()))]
        return cls(parameter, path, tuple(normalize(label) for label in labels), choices)

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def required(self) -> bool:
        return self.parameter.rules.required

    @property
    def format(self) -> str:
        return self.parameter.rules.format

    def is_named(self, name: str) -> bool:
        """Whether its name or a label holds a cue, such as that of an id."""
        return any(cue(name).search(label) for label in self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The labels without their remarks, such as the (分钟) of 时长(分钟)."""
        heads = (re.split(r"[(,;:]", label)[0].strip(" .") for label in self.labels)
        return tuple(dict.fromkeys(filter(None, heads)))

    @cached_property
    def label(self) -> re.Pattern[str]:
        return pattern_for(self.names)

    @cached_property
    def noun(self) -> re.Pattern[str]:
        """What an id is the id of: the 订单 of 订单号. A phone goes by any word for one."""
        own = pattern_for(cue("id_suffix").sub("", name) for name in self.names)
        if self.is_named("phone_role"):
            return re.compile(f"{own.pattern}|(?a:{cue('phone').pattern})")
        return own

    @cached_property
    def kind(self) -> Kind:
        if self.parameter.rules.entity and self.choices:
            return Kind.CHOICE  # The 3 of 3号机 is seldom its row's id.
        if self.parameter.type in (pb.VALUE_TYPE_INTEGER, pb.VALUE_TYPE_NUMBER):
            return Kind.NUMBER
        if self.parameter.type == pb.VALUE_TYPE_BOOLEAN:
            return Kind.SWITCH
        if self.choices:
            return Kind.CHOICE
        if self.parameter.type != pb.VALUE_TYPE_STRING:
            return Kind.OTHER
        if self.format in _TIME_FORMATS:
            return Kind.TIME
        if self.format == "duration":
            return Kind.DURATION
        return Kind.CODE if self.is_id or self.code_pattern else Kind.TEXT

    @cached_property
    def code_pattern(self) -> str:
        return code_pattern_of(self.parameter)

    @cached_property
    def is_id(self) -> bool:
        return not self.parameter.rules.unit and self.is_named("id_field")

    @cached_property
    def is_a_choice(self) -> bool:
        """Whether it has values that are said by name, as those of an integer enum may be."""
        return self.kind == Kind.CHOICE or any(c.aliases for c in self.parameter.rules.choices)

    @cached_property
    def is_a_category(self) -> bool:
        """Whether its numbers count nothing, and stand for something such as a status."""
        named = self.is_a_choice or self.is_named("category_field")
        return self.parameter.type == pb.VALUE_TYPE_INTEGER and named and not self.unit

    @cached_property
    def is_duration(self) -> bool:
        timed = self.unit and self.unit.dimension in ("time", "calendar")
        return self.kind == Kind.DURATION or (self.kind == Kind.NUMBER and bool(timed))

    @cached_property
    def is_target(self) -> bool:
        """Whether it says what a call acts on."""
        measures = self.unit or self.parameter.type == pb.VALUE_TYPE_NUMBER
        named = self.is_named("target_field") and not measures
        return bool(self.parameter.rules.entity) or self.is_id or named

    @property
    def is_in_a_line(self) -> bool:
        """Whether it belongs to an object in a list."""
        return self.parameter.repeated and len(self.path) > 1

    @cached_property
    def side(self) -> str:
        """ "start" or "end" for one of a pair such as from and to, or min and max; else empty."""
        sides = [side for side in ("start", "end") if self.is_named(f"{side}_field")]
        return sides[0] if len(sides) == 1 else ""

    @cached_property
    def unit(self) -> Unit | None:
        """The contract's unit, or the one in a name such as timeout_seconds or 时长(分钟)."""
        rules = self.parameter.rules
        if money := money_unit(rules.unit, self.labels, rules.description):
            return money
        if rules.unit:
            # A box may be 箱 or 盒, and the label 盒数 says which.
            words = (word for word in unit_words(rules.unit) if word in spellings())
            shown = (word for word in words if any(word in label for label in self.labels))
            return unit_named(next(shown, rules.unit))
        words = (match[0] for label in self.labels for match in cue("named_unit").finditer(label))
        units = (unit_named(word) for word in words if word in spellings())
        return next((unit for unit in units if not unit.plain), None)


def code_pattern_of(parameter: pb.Parameter) -> str:
    """Its `pattern`, if that describes a code."""
    rules = parameter.rules
    plain = parameter.type == pb.VALUE_TYPE_STRING and not (rules.format or rules.choices)
    return rules.pattern if plain and not rules.entity and is_a_code(rules.pattern) else ""


def paging_fields(fields: Sequence[Field], effect: pb.Effect.ValueType) -> dict[str, Field]:
    """A write's `offset` may be a tool's, so a skill must be a read or have a size as well."""
    paging = paging_of(field.path[-1] for field in fields)
    lists = effect == pb.EFFECT_READ or (effect == pb.EFFECT_UNSPECIFIED and paging.size)
    roles = {paging.size: "size", paging.offset: "offset", paging.page: "page"}
    return {
        roles[field.path[-1]]: field
        for field in fields
        if lists and paging.turns and field.path[-1] in roles
        if field.kind == Kind.NUMBER and not (field.required or field.unit)
    }


def in_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", name)


def pattern_for(words: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    return re.compile("|".join(map(whole_word, longest_first))) if longest_first else _NOTHING


@dataclass(frozen=True, eq=False)
class Form:
    """A skill's fields."""

    parameters: Sequence[pb.Parameter]
    fields: tuple[Field, ...]
    """The parameters' leaves."""
    writes: bool
    wording: str
    """The card's name and description, normalized."""
    says_all: bool
    """Whether the card speaks of all of something, so that 全部 in a command widens nothing."""
    calendar: Calendar = _NO_CALENDAR
    """With its shifts' names normalized."""
    card: str = ""
    """The wording and the examples, normalized."""
    codes: Sequence[pb.Parameter] = ()
    """The fields of all the pack's skills that have a code's pattern."""
    words: Collection[str] = ()
    """The first two characters of the pack's labels, and of the clauses of this card."""
    present: Collection[str] = ()
    """The arguments whose present value a read gives."""
    makes_a_record: bool = False
    """Whether it only writes down something new, such as an order, and so acts on nothing."""
    paging: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    """The optional numbers that turn its pages, under "size", "offset" and "page"."""

    def of(self, *kinds: Kind) -> list[Field]:
        return [field for field in self.fields if field.kind in kinds]

    @cached_property
    def goods(self) -> dict[Field, Field]:
        """Each field for an amount of something, with the one that says of what."""
        found = {}
        for parent in dict.fromkeys(field.path[:-1] for field in self.fields):
            own = [field for field in self.fields if field.path[:-1] == parent]
            names = [f for f in own if f.parameter.rules.entity or f.kind in _NAMES]
            amounts = [f for f in own if f.kind == Kind.NUMBER and f not in names and not f.is_id]
            amounts = [f for f in amounts if not f.unit or f.unit.is_of_goods]
            names = [f for f in names if f.parameter.rules.entity] or names
            names, amounts = ([f for f in each if f.required] or each for each in (names, amounts))
            if len(names) == len(amounts) == 1:
                found[amounts[0]] = names[0]
        return found

    @cached_property
    def labels(self) -> re.Pattern[str]:
        return pattern_for(name for field in self.fields for name in field.names)
