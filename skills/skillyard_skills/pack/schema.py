"""What the YAML files of a pack folder may hold."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from skillyard_protos.v1.skill_pb2 import Effect
from skillyard_skills.pack.model import DEFAULT_TIMEOUT, PackError

FORMAT = 1

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=128)]
Aliases = Annotated[list[Text], BeforeValidator(lambda aliases: aliases or [])]
_ANY_CASE = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)
EffectName = Annotated[Literal["read", "write", "irreversible"], _ANY_CASE]


def _span(text: str) -> str:
    """Pads the hours, so that spans compare as text."""
    clock = r"\s*([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])\s*"
    if not (found := re.fullmatch(f"{clock}[-–~]{clock}", unicodedata.normalize("NFKC", text))):
        raise ValueError("expected a span such as 08:00-17:30")
    return "{:0>2}:{}-{:0>2}:{}".format(*found.groups())


def effect_of(name: str | None) -> Effect.ValueType:
    return Effect.Value(f"EFFECT_{(name or 'unspecified').upper()}")


class _UniqueKeys(yaml.BaseLoader):
    """Reads every scalar as text, so that `no` and `010` stay what their author wrote."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is given twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, fields: Any) -> Any:
        """A key with nothing after it is a key left out."""
        return {k: v for k, v in fields.items() if v != ""} if isinstance(fields, dict) else fields

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            fields = yaml.load(path.read_bytes(), _UniqueKeys)
            if not isinstance(fields, dict):
                raise PackError(path, "expected lines of the form `field: value`")
            return cls.model_validate(fields)
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise PackError(path, line, error.context or "", error.problem) from error
        except yaml.YAMLError as error:
            raise PackError(path, "not UTF-8 text; save it as UTF-8") from error
        except RecursionError:
            raise PackError(path, "nested too deeply") from None
        except ValidationError as error:
            raise PackError.from_validation(error, path) from error


class Binding(_Document):
    python: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*:\w+$")]


class Manifest(_Document):
    """pack.yaml"""

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    name: Name
    entities: dict[Name, dict[Text, Aliases]] = {}
    synonyms: dict[Text, Text] = {}
    bindings: dict[Name, Binding] = {}


class ReplyTemplates(_Document):
    name: str = ""
    done: str = ""
    empty: str = ""
    failures: dict[Text, Text] = {}


class Sentences(_Document):
    positive: list[Text] = []
    negative: list[Text] = []


class TriggerRule(_Document):
    weight: Annotated[float, Field(ge=-1, le=1)] = 0.5
    all: list[Text] = []
    any: list[Text] = []
    none: list[Text] = []

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not self.all and not self.any:
            raise ValueError("give words under `all` or `any`")
        return self


class CardFile(_Document):
    """cards/*.yaml"""

    id: Name
    name: Text
    description: Text
    rpc: Text
    group: str = ""
    effect: EffectName | None = None
    timeout: Annotated[float, Field(gt=0, le=3600)] = DEFAULT_TIMEOUT
    examples: list[Text] = []
    exclusions: list[Text] = []
    mistakes: list[Text] = []
    replies: dict[Name, ReplyTemplates] = {}
    triggers: list[TriggerRule] = []
    status: Annotated[Literal["enabled", "disabled"], _ANY_CASE] = "enabled"
    roles: list[Name] = []
    environments: list[Name] = []
    hours: list[Annotated[str, AfterValidator(_span)]] = []
    tests: Sentences = Sentences()
