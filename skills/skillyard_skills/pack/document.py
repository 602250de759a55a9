"""Reads a YAML file of a pack into a checked model."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.memo import Memo

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=128)]

MAX_DEPTH = 64
# With its aliases written out, a pack may be so many times as long, plus so many characters.
MAX_EXPANSION, MAX_GROWTH = 20, 1_000_000
_NULL = "tag:yaml.org,2002:null"


class BoundedLoader(yaml.BaseLoader):
    """Reads every scalar but null as text, so that `no` and `010` stay what their author wrote.

    PyYAML's C parser is faster, but reads tabs and tags otherwise, and not every machine has it.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth, self._longest = 0, _longest(text)
        # Each finished node's height and length, with its aliases written out.
        self._measures: dict[yaml.Node, tuple[int, int]] = {}
        self.length = 0
        """Of the node that was finished last, which in the end is the whole."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        mark, is_alias = event.start_mark, isinstance(event, yaml.AliasEvent)
        if is_alias and event.anchor not in self.anchors:  # PyYAML would quote it, password or not.
            raise _fault("an alias names nothing; put a value that begins with * in quotes", mark)
        if self._depth >= MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} deep", mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not is_alias:
            self._measures[node] = self._measured(node)
        if node not in self._measures:
            raise _fault("an alias stands inside what it names", mark)
        height, self.length = self._measures[node]
        if self._depth + height > MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} deep", mark)
        if self.length > self._longest:
            raise _fault(f"its aliases make it longer than {self._longest} characters", mark)
        return node

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        try:  # JSON writes a rare character as two escapes.
            node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise _fault("an escape spells half a character", node.start_mark) from None
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        fields = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault("a key must be text", key.start_mark)
            if key.value in fields:
                raise _fault(f"{key.value} is given twice", key.start_mark)
            fields[key.value] = self.construct_object(value, deep)
        return fields

    def _measured(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1, 1 + len(node.value)
        parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        inner = [(0, 0), *(self._measures[part] for part in parts)]
        return 1 + max(height for height, _ in inner), 1 + sum(length for _, length in inner)


BoundedLoader.add_implicit_resolver(_NULL, re.compile("(~|null|Null|NULL)$"), "~nN")
BoundedLoader.add_constructor(_NULL, lambda *_: None)


def _longest(*texts: str) -> int:
    return MAX_EXPANSION * sum(map(len, texts)) + MAX_GROWTH


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, problem, mark)


def text_of(path: Path) -> str:
    """Decoded as YAML is. Without a BOM, a CR or the reader's closing NUL, it has one digest."""
    try:
        text = yaml.reader.Reader(path.read_bytes()).buffer
    except yaml.YAMLError as error:
        raise PackError(path, "not UTF-8 text; save it as UTF-8") from error
    return re.sub("\r\n?", "\n", text.strip("\ufeff\0"))


def fields_of(text: str) -> Any:
    return parsed_yaml(text)[0]


def check_aliases(files: Mapping[str, str], folder: Path) -> None:
    """Or else each of many small files could grow as much as a whole pack may."""
    longest, length = _longest(*files.values()), 0
    for file, text in sorted(files.items()):
        with reading(folder / file):
            length += parsed_yaml(text)[1]
        if length > longest:
            cause = f"its aliases make the pack longer than {longest} characters"
            raise PackError(folder / file, cause)


def _loaded(text: str) -> tuple[Any, int]:
    loader = BoundedLoader(text)
    return loader.get_single_data(), loader.length


# A new release shares nearly all its cards with the last.
parsed_yaml = Memo(_loaded, 8192)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise PackError(path, line, error.context or "", error.problem) from error
    except yaml.YAMLError as error:
        raise PackError(path, "holds a control character; save it as plain text") from error
    except ValidationError as error:
        raise PackError.from_validation(error, path) from error


def without_nulls(values: Any) -> Any:
    if isinstance(values, dict):
        return {key: value for key, value in values.items() if value is not None}
    return [value for value in values if value is not None] if isinstance(values, list) else values


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    limits: ClassVar[tuple[str, ...]] = ()
    """Lists in which a null is the word, since leaving it out could lift the limit."""

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, fields: Any) -> Any:
        """A key with null or nothing after it is left out, and so is a null among its values."""
        if not isinstance(fields, dict):
            return fields
        given = {key: value for key, value in fields.items() if value not in ("", None)}
        for key in cls.limits:
            if isinstance(given.get(key), list):
                given[key] = ["null" if item is None else item for item in given[key]]
        return {key: without_nulls(value) for key, value in given.items()}

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(text_of(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """`path` names the text in errors."""
        with reading(path):
            fields = fields_of(text)
            if not isinstance(fields, dict):
                raise PackError(path, "expected lines of the form `field: value`")
            return cls.model_validate(fields)
