"""What the YAML files of a pack folder may hold."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    model_validator,
)

from skillyard_protos.v1.skill_pb2 import ApprovalRule, Effect, Kind, Restriction, Skill
from skillyard_skills.pack.bindings import Binding
from skillyard_skills.pack.calendar import CalendarKeys, Hours
from skillyard_skills.pack.document import Document, Name, Text, without_nulls
from skillyard_skills.pack.entities import TableSource, is_a_source
from skillyard_skills.pack.examples import Example, Moment

FORMAT = 1
MAX_STEPS = 20
# In seconds. The first is also a job's default.
MAX_TIMEOUT, MAX_JOB_TIMEOUT = 3600.0, 86400.0

Aliases = Annotated[list[Text], BeforeValidator(lambda aliases: without_nulls(aliases or []))]
Entity = Annotated[
    Annotated[dict[Text, Aliases], Tag("list")] | Annotated[TableSource, Tag("table")],
    Discriminator(lambda stated: "table" if is_a_source(stated) else "list"),
]
_ANY_CASE = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)
EffectName = Annotated[Literal["read", "write", "irreversible"], _ANY_CASE]
StatusName = Annotated[Literal["enabled", "disabled"], _ANY_CASE]
CONTROLS = ("approval", "job", "internal", "restrict")
_NOT_BESIDE = {
    "steps": ["effect"],
    "plan": ["suggests", *CONTROLS],
    "meta": ["rpc", "suggests", *CONTROLS],
}


def effect_of(name: str | None) -> Effect.ValueType:
    return Effect.Value(f"EFFECT_{(name or 'unspecified').upper()}")


class Manifest(CalendarKeys):
    """pack.yaml"""

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    name: Name
    entities: dict[Name, Entity] = {}
    synonyms: dict[Text, Text] = {}
    bindings: dict[Name, Binding] = {}

    @property
    def lists(self) -> dict[str, dict[str, list[str]]]:
        return {name: each for name, each in self.entities.items() if isinstance(each, dict)}

    @property
    def sources(self) -> dict[str, TableSource]:
        return {name: each for name, each in self.entities.items() if not isinstance(each, dict)}


class ReplyTemplates(Document):
    name: str = ""
    done: str = ""
    empty: str = ""
    failures: dict[Text, Text] = {}


class ReplyTest(Document):
    """What the speaker is told of a call that is done with this result."""

    result: dict[str, Any] = {}
    reply: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    language: Literal["zh", "en"] | None = None
    """By default, that of `reply`."""
    arguments: dict[str, Any] = {}


class Tests(Document):
    positive: list[Example] = []
    negative: list[Text] = []
    now: Moment | None = None
    """For the positive tests that state none."""
    replies: list[ReplyTest] = []

    @property
    def dated(self) -> list[Example]:
        """The positive tests, each with its time."""
        return [test.model_copy(update={"now": test.now or self.now}) for test in self.positive]


class TriggerRule(Document):
    """Holds for a sentence with all of the first words, any of the second and none of the third."""

    weight: Annotated[float, Field(ge=-1, le=1)] = 0.5
    all: list[Text] = []
    any: list[Text] = []
    none: list[Text] = []

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not self.all and not self.any:
            raise ValueError("give words under `all` or `any`")
        return self


class CallRule(Document):
    """A call to another skill. Each argument is an expression."""

    skill: Name
    arguments: dict[Text, Text] = {}


class StepRule(CallRule):
    id: Name | None = None

    @property
    def name(self) -> str:
        return self.id or self.skill


class ChainRule(CallRule):
    when: Text = "true"


class PresentRule(CallRule):
    """The read that gives an argument's present value, in its response's `field`."""

    field: Text


class ApprovalKeys(Document):
    role: Name
    when: Text | None = None
    seconds: Annotated[float, Field(gt=0, le=30 * 86400)] = 86400.0


class RestrictionKeys(Document):
    attribute: Text
    exempt_roles: list[Name] = []

    @model_validator(mode="before")
    @classmethod
    def _from_attribute(cls, rule: Any) -> Any:
        return rule if isinstance(rule, dict) else {"attribute": rule}


class Controls(BaseModel):
    """The keys of a card or a tool that say how the executor admits its calls."""

    approval: ApprovalKeys | None = None
    job: bool = False
    internal: bool = False
    restrict: dict[Text, RestrictionKeys] = {}

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_blanks(cls, fields: Any, validate: Callable[[Any], Self]) -> Self:
        """Elsewhere a blank is left out, which here would lift a limit. A wrap sees it first."""
        stated = [(k, fields[k]) for k in CONTROLS if isinstance(fields, dict) and k in fields]
        for place, value in stated:  # It grows as it is read.
            if isinstance(value, dict):
                stated += ((f"{place}.{key}", inner) for key, inner in value.items())
            elif value in ("", None):
                raise ValueError(f"{place}: it is blank; give it a value, or leave the key out")
        return validate(fields)

    def policy(self, stated: Mapping[str, Any]) -> "Policy":
        """With a job's defaults and limits, if it is one. Raises ValueError."""
        if not self.job:
            if stated.get("timeout", 0) > MAX_TIMEOUT:
                raise ValueError(f"timeout: more than {MAX_TIMEOUT:g} seconds needs `job: true`")
            return Policy(**stated)
        if stated.get("retries"):
            raise ValueError("retries: a job is never repeated")
        return Policy(**{"timeout": MAX_TIMEOUT, **stated, "retries": 0})

    def add_to(self, skill: Skill) -> None:
        skill.job, skill.internal = self.job, self.internal
        if self.approval:
            skill.approval.CopyFrom(ApprovalRule(**self.approval.model_dump()))
        for argument, rule in self.restrict.items():
            skill.restrictions[argument].CopyFrom(Restriction(**rule.model_dump()))


class BreakerRule(Document):
    failures: Annotated[int, Field(ge=1)] = 5
    seconds: Annotated[float, Field(gt=0, le=86400)] = 30.0


class Policy(Document):
    timeout: Annotated[float, Field(gt=0, le=MAX_JOB_TIMEOUT)] = 10.0
    """Seconds for each attempt."""
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    """Of a read or a write. Nothing else is ever retried."""
    breaker: BreakerRule = BreakerRule()
    fallback: Name | None = None


class CardFile(Controls, Policy):
    """cards/*.yaml"""

    limits = ("roles", "environments", "hours")

    id: Name
    name: Text
    description: Text
    rpc: Text | None = None
    group: str = ""
    effect: EffectName | None = None
    examples: list[Example] = []
    exclusions: list[Text] = []
    mistakes: list[Text] = []
    replies: dict[Name, ReplyTemplates] = {}
    triggers: list[TriggerRule] = []
    status: StatusName = "enabled"
    roles: list[Name] = []
    environments: list[Name] = []
    hours: list[Hours] = []
    tests: Tests = Tests()
    steps: Annotated[list[StepRule], Field(min_length=1, max_length=MAX_STEPS)] = []
    result: dict[Text, Text] = {}
    plan: Annotated[list[CallRule], Field(min_length=1, max_length=MAX_STEPS)] = []
    suggests: list[ChainRule] = []
    present: dict[Text, PresentRule] = {}
    meta: Annotated[Literal["capabilities", "explanation"], _ANY_CASE] | None = None

    @property
    def kind(self) -> Kind.ValueType:
        name = self.meta or ("composite" if self.steps else "plan" if self.plan else "unspecified")
        return Kind.Value(f"KIND_{name.upper()}")

    @property
    def own_policy(self) -> Policy:
        return self.policy(self.model_dump(include=set(Policy.model_fields), exclude_unset=True))

    @model_validator(mode="before")
    @classmethod
    def _name_the_nameless(cls, fields: Any) -> Any:
        """The id stands in for a name that is null, and the name for such a description."""
        for key, stand_in in (("name", "id"), ("description", "name")):
            if isinstance(fields, dict) and fields.get(key, "") is None:
                fields = fields | {key: fields.get(stand_in)}
        return fields

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        given = self.model_fields_set
        marks = [mark for mark in _NOT_BESIDE if mark in given]
        for mark in marks:
            if clashes := given & {*_NOT_BESIDE[mark], *Policy.model_fields, *marks} - {mark}:
                raise ValueError(f"a card with `{mark}` cannot have `{min(clashes)}`")
        if not self.rpc and not self.meta:
            raise ValueError("rpc: Field required")
        if self.result and not self.steps:
            raise ValueError("`result` belongs to a card with `steps`")
        if marks and self.effect not in (None, "read"):
            raise ValueError(f"a card with `{marks[0]}` is a read")
        _ = self.own_policy
        if "retries" in given and self.retries and self.effect not in ("read", "write"):
            raise ValueError("`retries` needs the effect read or write; nothing else is repeated")
        return self
