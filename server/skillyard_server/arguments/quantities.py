"""Finds the numbers in a sentence, each with its unit, and sees which are not exact values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from skillyard.normalize import fold
from skillyard_server.arguments.numerals import DIGITS, NUMERALS, value_of
from skillyard_server.arguments.vocabulary import Unit, cue, spellings, unit_named

# Stands in a sentence for a character that has been accounted for.
TAKEN = "\ufffc"

_ODD_DIGITS = "²³¹\u2070-\u2089¼-¾\u2150-\u215f\u2460-\u249b壹贰叁肆伍陆柒捌玖拾佰仟廿卅幺俩仨"
_FIGURE = rf"[\d{NUMERALS}{_ODD_DIGITS}]"
# Greedy on purpose: all of 1.2.3 or 七八十 is one unreadable number, not several readable ones.
_NUMBER = re.compile(
    rf"(?P<percent>百分之)?(?P<sign>(?:- ?|负|零下)*)"
    rf"(?P<body>(?:(?<![a-z])\.(?=\d))?{_FIGURE}(?:(?![千]帕){_FIGURE}|[.,](?=\d)|点(?=[\d{DIGITS}]))*|半)"
)
_CUE_REACH = 48


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    end: int
    value: Fraction | None
    """None when the text is no exact value: unreadable, approximate, or a change."""
    unit: Unit | None
    closed: bool
    """Whether the phrase ends here, so that no unknown unit follows."""
    old: bool
    """Whether it is the value being replaced, as 70 is in 从70改成85."""


def quantities(sentence: str, unit_names: Iterable[str] = ()) -> list[Quantity]:
    """`unit_names` are a contract's units, which count even when we know no spelling for them."""
    units = {fold(name): unit_named(name) for name in unit_names if name} | spellings()
    longest_first = sorted(units, key=len, reverse=True)
    unit_pattern = re.compile(rf" ?({'|'.join(map(re.escape, longest_first))})(?![a-z])")
    text = cue("idiom").sub(lambda idiom: TAKEN * len(idiom[0]), sentence)
    found, position = [], 0
    while number := _NUMBER.search(text, position):
        said = unit_pattern.match(text, number.end())
        unit = units[said[1]] if said else unit_named("percent") if number["percent"] else None
        start, position = number.start(), (said or number).end()
        before = text[max(0, start - _CUE_REACH) : start]
        old = cue("before_old_value").search(before) and cue("after_old_value").match(
            text, position
        )
        value = value_of(number["body"])
        signs = len(re.findall("-|负|零下", number["sign"]))
        glued = re.search(r"[a-z点]$", before) or (signs and re.search(rf"{TAKEN}$", before))
        after = cue("after_inexact").match(text, position)
        if value is None or signs > 1 or glued or after or cue("before_inexact").search(before):
            value = None
        elif signs:
            value = -value
        closed = bool(cue("after_bare").match(text, position))
        words = sentence[start : after.end() if after else position]
        found.append(Quantity(words, start, position, value, unit, closed, bool(old)))
    return found
