"""A Jinja environment whose every loop, call and operator draws on the budget."""

import functools
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NoReturn, TypeVar

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.environment import TemplateExpression
from jinja2.loaders import FunctionLoader
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from skillyard_protos.templates.budget import LimitError, read, spend
from skillyard_protos.templates.costs import pay_for_braces, pay_for_call, pay_for_operator

MAX_LENGTH = 100_000
MAX_TOKENS = 10_000  # Compiling takes its time by these. A stretch of text is one.

_REPEATED = nodes.Template | nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block
_STEPS_A_SCOPE = 100  # A scoped block copies every variable.
_JINJAS_OWN = ("_loop_vars", "_block_vars")  # For functions that take the context. We have none.

T = TypeVar("T")


class Sandbox(ImmutableSandboxedEnvironment):
    """What it compiles runs only inside `budget`.

    A faulty source raises TemplateSyntaxError, and one that is too much to compile LimitError.
    """

    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def __init__(self) -> None:
        # The optimizer would work out constants while it compiles, and a cache would hash names.
        loader = FunctionLoader(_no_other_template)
        super().__init__(undefined=StrictUndefined, optimized=False, loader=loader, cache_size=0)
        self.tests = {name: _paid(name, test) for name, test in self.tests.items()}
        self.filters = {name: _paid(name, each) for name, each in self.filters.items()}
        # Nor is a filter that takes the context ever called then.
        self.filters["_read"] = pass_context(lambda _, value: read(value))
        self.filters["_spend"] = pass_context(lambda _, steps: spend(steps))

    def template(self, source: str) -> Template:
        return _within_limits(source, lambda: self.from_string(self._metered(self._parsed(source))))

    def names(self, source: str) -> set[str]:
        """Those that a template must be given. It finds the same faults, in half the time."""
        return _within_limits(source, lambda: meta.find_undeclared_variables(self._parsed(source)))

    def expression(self, source: str) -> TemplateExpression:
        def compiled() -> TemplateExpression:
            parser = Parser(self, source, state="variable")
            result = nodes.Assign(nodes.Name("result", "store"), parser.parse_expression())
            if not parser.stream.eos:
                parser.fail("chunk after expression")
            template = self.from_string(self._metered(nodes.Template([result])))
            return TemplateExpression(template, undefined_to_none=False)

        return _within_limits(source, compiled)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        pay_for_operator(operator, left, right)
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, called: Any, /, *args: Any, **kwargs: Any) -> Any:
        kwargs = {key: value for key, value in kwargs.items() if key not in _JINJAS_OWN}
        arguments = [*args, *kwargs.values()]
        name = getattr(called, "__name__", "")
        owner = getattr(getattr(called, "__wrapped__", called), "__self__", None)
        if isinstance(called, Macro | LoopContext):
            spend(len(arguments))  # Its body pays for itself.
        elif isinstance(owner, str) and name in ("format", "format_map"):
            pay_for_braces(owner, arguments)
        elif isinstance(owner, str) and name == "join":
            pay_for_call(name, arguments[0], [owner])
        else:
            is_data = isinstance(owner, str | bytes | int | list | tuple | dict | range)
            pay_for_call(name, owner if is_data else None, arguments)
        return super().call(context, called, *args, **kwargs)

    def _parsed(self, source: str) -> nodes.Template:
        if any(islice(self.lex(source), MAX_TOKENS, None)):
            raise LimitError(f"it has more than {MAX_TOKENS:,} names, signs and spaces in tags")
        return self.parse(source)

    def _metered(self, tree: nodes.Template) -> nodes.Template:
        metered: nodes.Template = _Meter().visit(tree)
        metered.set_lineno(1).set_environment(self)
        return metered


class _Meter(NodeTransformer):
    """Adds payments for the work that Jinja compiles to plain Python, where no sandbox sees it."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        repeats = isinstance(node, _REPEATED)
        steps = 1 + sum(map(_steps, node.find_all(nodes.Node))) if repeats else 0
        super().generic_visit(node)
        match node:
            case nodes.Template() | nodes.For() | nodes.Macro() | nodes.CallBlock() | nodes.Block():
                node.body.insert(0, nodes.ExprStmt(_through("_spend", nodes.Const(steps))))
                if isinstance(node, nodes.For) and isinstance(node.test, nodes.Expr):
                    tested = 1 + sum(map(_steps, node.test.find_all(nodes.Node)))
                    node.test = nodes.And(_through("_spend", nodes.Const(tested)), node.test)
            case nodes.Output() | nodes.Concat():
                node.nodes = [*map(_read, node.nodes)]
            case nodes.Compare() | nodes.Operand():
                node.expr = _read(node.expr)
            case nodes.Pair():
                node.key = _read(node.key)
            case nodes.Getitem(arg=nodes.Slice()):
                return _read(node)
            case nodes.Getitem():
                node.arg = _read(node.arg)
        return node


def _steps(node: nodes.Node) -> int:
    if isinstance(node, nodes.Block) and node.scoped:
        return _STEPS_A_SCOPE
    return len(node.data) if isinstance(node, nodes.TemplateData) else 1


def _read(value: nodes.Expr) -> nodes.Expr:
    """A template's own text is paid for with its body."""
    return value if isinstance(value, nodes.TemplateData) else _through("_read", value)


def _through(name: str, value: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None)


def _paid(name: str, function: Any) -> Callable[..., Any]:
    first = int(hasattr(function, "jinja_pass_arg"))

    @functools.wraps(function)
    def paid(*args: Any, **kwargs: Any) -> Any:
        pay_for_call(name, args[first], [*args[first + 1 :], *kwargs.values()])
        result = function(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result  # So that it has a size.

    return paid


def _within_limits(source: str, compiled: Callable[[], T]) -> T:
    if len(source) > MAX_LENGTH:
        raise LimitError(f"it has more than {MAX_LENGTH:,} characters")
    try:
        return compiled()
    except (RecursionError, MemoryError, SyntaxError):  # Each is how some parser says so.
        raise LimitError("nested too deeply") from None
    except ValueError as error:  # A number of thousands of digits, say.
        raise TemplateSyntaxError(ascii(str(error))[1:-1], 1) from None


def _no_other_template(_: str) -> NoReturn:
    raise LimitError("there is no other template to include, import or extend")
