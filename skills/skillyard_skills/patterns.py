"""A field's `pattern`, matched by an engine that never backtracks."""

import re
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

# JSON Schema's classes are ASCII, and the engine's are not.
_ASCII = {r"\d": "[0-9]", r"\D": "[^0-9]", r"\w": "[0-9A-Za-z_]", r"\W": "[^0-9A-Za-z_]"}


def pattern_fault(pattern: str) -> str | None:
    """Why `pattern` cannot be used, if it cannot."""
    try:
        _compiled(pattern)
    except SchemaError as error:
        return str(error).splitlines()[-1].strip().removeprefix("error: ")
    return None


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found anywhere in `text`, as in JSON Schema."""
    return _compiled(pattern).isinstance_python(text)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> SchemaValidator:
    ascii_only = re.sub(r"\\.", lambda escape: _ASCII.get(escape[0], escape[0]), pattern)
    return SchemaValidator(core_schema.str_schema(pattern=ascii_only, regex_engine="rust-regex"))
