"""The sandboxed Jinja expressions by which a pack passes values from one call to another."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment


class ExpressionError(Exception):
    """An expression cannot be read, or has no value."""


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`order.items` is the field of that name, never the dict's method."""
        if isinstance(obj, Mapping):
            return obj.get(attribute, self.undefined(obj=obj, name=attribute))
        return super().getattr(obj, attribute)


_SANDBOX = _Sandbox(undefined=StrictUndefined)
_SANDBOX.globals.clear()


def parse(source: str) -> nodes.Expr:
    try:
        tree = Parser(_SANDBOX, source, state="variable").parse_expression()
        if nodes.Output([tree]).find(nodes.Pow):  # Compiling would work it out, perhaps for good.
            raise ExpressionError("`**` is not allowed")
        _compiled(source)
    except TemplateSyntaxError as error:
        raise ExpressionError(f"not an expression: {error.message}") from error
    except (RecursionError, SyntaxError):
        raise ExpressionError("nested too deeply") from None
    return tree


@cache
def names_in(source: str) -> frozenset[str]:
    return frozenset(name.name for name in nodes.Output([parse(source)]).find_all(nodes.Name))


def evaluate(source: str, scope: Mapping[str, Any], *, may_be_absent: bool = False) -> Any:
    """A value that is not there is an error, or None if it `may_be_absent`."""
    try:
        value = _compiled(source)(scope)
        return None if may_be_absent and isinstance(value, Undefined) else _plain(value)
    except Exception as error:  # An expression can divide by zero, or compare None with 1.
        raise ExpressionError(f"`{source}` has no value: {error}") from error


def _plain(value: Any) -> Any:
    """Filters such as `map` are lazy, and an undefined value raises only when it is used."""
    if isinstance(value, Undefined):
        return str(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple | Iterator) else value


@cache
def _compiled(source: str) -> TemplateExpression:
    return _SANDBOX.compile_expression(source, undefined_to_none=False)
