"""The sandboxed Jinja expressions by which a pack passes values from one call to another."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from jinja2 import TemplateSyntaxError, Undefined, nodes
from jinja2.parser import Parser

from skillyard_protos.templates import LimitError, Sandbox, budget, read

_EXCERPT = 200


class ExpressionError(Exception):
    """An expression cannot be read, or has no value."""


class _Sandbox(Sandbox):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`order.items` is the field of that name, never the dict's method."""
        if isinstance(obj, Mapping):
            return obj.get(attribute, self.undefined(obj=obj, name=attribute))
        return super().getattr(obj, attribute)


def _plus(moment: str, **amounts: float) -> str:
    """`now | plus(hours=2)`. A date stays a date."""
    later = datetime.fromisoformat(moment) + timedelta(**amounts)
    return later.isoformat(timespec="seconds") if ":" in moment else later.date().isoformat()


def _strftime(moment: str, form: str) -> str:
    """`%s` is the C library's, and would take the moment for local time."""
    when = datetime.fromisoformat(moment)
    if len(form) > _EXCERPT or re.search(r"%[-_^#]*\d", form):
        raise ValueError("a time's format is short, and has no widths")
    return when.strftime(form.replace("%s", str(int(when.timestamp()))))


_SANDBOX = _Sandbox()
_SANDBOX.globals.clear()
_SANDBOX.filters |= {"plus": _plus, "strftime": _strftime}
_compiled = lru_cache(maxsize=8192)(_SANDBOX.expression)


def parse(source: str) -> nodes.Expr:
    try:
        _compiled(source)
    except TemplateSyntaxError as error:
        raise ExpressionError(f"not an expression: {error.message}") from error
    except LimitError as error:
        raise ExpressionError(f"not an expression: {error}") from None
    return Parser(_SANDBOX, source, state="variable").parse_expression()


@lru_cache(maxsize=8192)
def names_in(source: str) -> frozenset[str]:
    return frozenset(name.name for name in nodes.Output([parse(source)]).find_all(nodes.Name))


def evaluate(source: str, scope: Mapping[str, Any], *, may_be_absent: bool = False) -> Any:
    """A value that is not there is an error, or None if it `may_be_absent`."""
    try:
        with budget(scope):
            value = read(_compiled(source)(scope))
        return None if may_be_absent and isinstance(value, Undefined) else _plain(value)
    except Exception as error:  # An expression can divide by zero, or compare None with 1.
        cause = str(error)[:_EXCERPT].encode(errors="backslashreplace").decode()
        raise ExpressionError(f"`{source}` has no value: {cause}") from error


def expressions_in(tree: Any, place: str) -> Iterator[tuple[str, str]]:
    """Each text of nested objects and lists, after its place."""
    if isinstance(tree, dict | list):
        for key, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from expressions_in(item, f"{place}.{key}")
    elif isinstance(tree, str):
        yield place, tree


def _plain(value: Any) -> Any:
    """As JSON would hold it. An undefined value raises only when it is used."""
    if isinstance(value, Undefined):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value
