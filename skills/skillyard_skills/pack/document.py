"""Reads a YAML file of a pack into a checked model."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from skillyard_skills.pack.error import PackError

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=128)]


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


def text_of(path: Path) -> str:
    try:
        encoding = yaml.reader.Reader(path.read_bytes()).encoding
        return path.read_text(encoding).removeprefix("\ufeff")
    except (yaml.YAMLError, UnicodeError) as error:
        raise PackError(path, "not UTF-8 text; save it as UTF-8") from error


@lru_cache(maxsize=8192)
def fields_of(text: str) -> Any:
    """Remembered, since a new release shares nearly all its cards with the last."""
    return yaml.load(text, _UniqueKeys)


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, fields: Any) -> Any:
        """A key with nothing after it is a key left out."""
        return {k: v for k, v in fields.items() if v != ""} if isinstance(fields, dict) else fields

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(text_of(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """`path` names the text in errors."""
        try:
            fields = fields_of(text)
            if not isinstance(fields, dict):
                raise PackError(path, "expected lines of the form `field: value`")
            return cls.model_validate(fields)
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise PackError(path, line, error.context or "", error.problem) from error
        except yaml.YAMLError as error:
            raise PackError(path, "holds a control character; save it as plain text") from error
        except RecursionError:
            raise PackError(path, "nested too deeply") from None
        except ValidationError as error:
            raise PackError.from_validation(error, path) from error
