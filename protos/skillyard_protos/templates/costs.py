"""What an operator, a filter, a test or a method may cost. It is paid before the work is done."""

import re
from collections.abc import Sequence, Sized
from string import Formatter

from skillyard_protos.templates.budget import LimitError, check_bits, size, spend


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These take no longer for a large value than for a small one.
_CONSTANT = _names(
    "length first last default d get defined undefined none boolean true false integer number "
    "mapping sequence iterable callable"
)
# At worst, these use all of their arguments once for each item, or for each character.
_BY_ITEM = _names("join map select reject selectattr rejectattr sort groupby min max sum")
_BY_CHARACTER = _names(
    "list reverse items keys values dictsort string int float abs lower upper capitalize title "
    "trim strip lstrip rstrip truncate replace split splitlines startswith endswith count "
    "safe_range Namespace Cycler cycle changed "
    "in eq equalto == ne != lt lessthan < le <= gt greaterthan > ge >="
)
_WITH_PERCENT = _names("format odd even divisibleby")
_PERCENT_WIDTH = re.compile(r"[%)][-+ #0]*+(\*|\d*)(?:\.(\*|\d*))?")
_STEPS_A_FIELD = 32  # A float can take 300 digits.
_STEPS_A_CALL = 4
_WORDS = 100  # Of a paragraph of `lipsum`, by default.
_SQUARES_A_STEP = 1000


def pay_for_call(name: str, subject: object, arguments: Sequence[object]) -> None:
    """One that is not known to be cheap pays as if it were quadratic, and each number a width."""
    spend(_STEPS_A_CALL)
    if name in _CONSTANT or (name == "count" and not arguments):
        size(arguments[:1] if name == "get" else None)  # A key is hashed.
        return
    own, given = size(subject), sum(map(size, arguments))
    adds_lists = name == "sum" and any(isinstance(each, list | tuple) for each in arguments)
    if name in _WITH_PERCENT:
        _pay_for_percent(str(subject), given)
    elif name in _BY_ITEM and isinstance(subject, Sized) and not adds_lists:
        spend(len(subject) * given)
    elif name == "generate_lorem_ipsum":  # Paragraphs times words.
        spend(max([_WORDS, *(abs(each) for each in arguments if isinstance(each, int))]) ** 2)
    elif name in _BY_CHARACTER:
        spend(own * given)
    else:
        given += sum(abs(each) for each in arguments if isinstance(each, int))
        spend(own * given + (own + given) ** 2 // _SQUARES_A_STEP)


def pay_for_operator(operator: str, left: object, right: object) -> None:
    sizes = size(left), size(right)
    if operator == "**" and isinstance(left, int) and isinstance(right, int):
        check_bits((left.bit_length() - 1) * max(right, 0))
    if operator == "%" and isinstance(left, str):
        _pay_for_percent(left, sizes[1])
    for repeated, times in zip(sizes, (right, left), strict=True) if operator == "*" else ():
        if isinstance(times, int) and (isinstance(left, Sized) or isinstance(right, Sized)):
            spend(repeated * max(times, 0))


def pay_for_braces(form: str, arguments: Sequence[object]) -> None:
    """For `str.format`."""
    size(form)
    given = size(arguments)
    for _, field, style, _ in Formatter().parse(form):
        if field is not None:
            _pay_for_field(re.findall(r"\d+|\{", style or ""), given)


def _pay_for_percent(form: str, given: int) -> None:
    for widths in _PERCENT_WIDTH.finditer(form):
        _pay_for_field([width for width in widths.groups() if width], given)


def _pay_for_field(widths: Sequence[str], given: int) -> None:
    if not all(width.isdecimal() for width in widths):
        raise LimitError("a format's width must be written in the format")
    spend(_STEPS_A_FIELD + given + sum(map(int, widths)))
