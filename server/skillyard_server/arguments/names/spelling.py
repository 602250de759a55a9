"""One spelling for a name, its *key*, and every way in which a sentence may spell one.

A key has its numbers in digits, without leading zeros, and no spaces or dashes except between two
numbers: 二车间05#泵 is 2车间5号泵, and IM-0231 is im231.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from skillyard.text.language import language_files
from skillyard_server.arguments.choices import NUMBER_WORDS
from skillyard_server.arguments.names.words import after, before, cue
from skillyard_server.arguments.numerals import value_of
from skillyard_server.arguments.units import spellings
from skillyard_server.arguments.vocabulary import any_of

SIGN = cue("number_sign").pattern
PLACE = f"(?:{cue('place').pattern})"
FIGURE = re.compile(r"[0-9]+(?:\.[0-9]+)*")

_RADIO = {
    spoken: digit
    for language in language_files(__package__).values()
    for spoken, digit in language.get("digits", {}).items()
}
_DIGITS = "零一二三四五六七八九"
_AS_DIGITS = str.maketrans(
    {c: str(_DIGITS.index(d)) for c, d in [*zip(_DIGITS, _DIGITS, strict=True), *_RADIO.items()]}
    | {"幺": "1", "〇": "0"}
)
NUMERAL = f"[{''.join(map(chr, _AS_DIGITS))}十百千]"
_SEPARATORS = r" _·/()\-"
_IN_A_NAME = re.compile(rf"第?([〇{_DIGITS}十百]+)(?=[{SIGN}#]|{PLACE})")
_SIGN_FIRST = re.compile(r"#(?<![0-9]#)([0-9]+)")
_TIMES = re.compile(r"[*×](?<=[0-9].)(?=[0-9])")
_ZEROS = re.compile(r"0(?<![0-9.]0)0*(?=[0-9])")
_BETWEEN_NUMBERS = re.compile(rf"[{_SEPARATORS}](?<=[0-9].)[{_SEPARATORS}]*(?=[0-9])")
_SEPARATOR = re.compile(rf"[{_SEPARATORS}]+|第(?=[0-9])")
_TOKEN = re.compile(rf"({FIGURE.pattern})|([a-z]+)|([{_SEPARATORS}]{{1,3}})|.", re.DOTALL)
_SPOKEN = re.compile(rf"{NUMERAL}{{1,24}}")
_SPOKEN_DECIMALS = re.compile(rf"点({NUMERAL}{{1,4}})(?=[a-z])")
_MARKED = re.compile(rf"[#第]({FIGURE.pattern}|{NUMERAL}{{1,8}})([{SIGN}台])?")
_AND_A_HALF = re.compile(rf"([0-9]{{1,2}}|{NUMERAL}{{1,3}}){SIGN}半(?!个?[小钟天])")
_SAID_FOR = {"#": SIGN, "杠": "", "*": "x", "×": "x", "乘": "x"}
_LAST = "\U0010ffff"

Steps = Sequence[Sequence[tuple[int, str]]]
"""For each place in a sentence, the pieces of a key that start there, each with its end."""


def keys(names: Sequence[str]) -> list[str]:
    """`names` are normalized. They are rewritten as one text, which is many times faster."""
    text = _IN_A_NAME.sub(lambda run: f" {number(run[1]) or run[1]}", "\n".join(names))
    text = _SIGN_FIRST.sub(rf"\1{SIGN}", text).replace("#", SIGN)
    text = _TIMES.sub("x", text)
    text = _BETWEEN_NUMBERS.sub("\0", _ZEROS.sub("", text))
    return _SEPARATOR.sub("", text).replace("\0", "-").split("\n") if names else []


def shape(key: str) -> str:
    """What keys have in common that differ only in their numbers."""
    return FIGURE.sub("0", key)


@lru_cache(maxsize=1024)
def number(said: str, spelled: bool = False) -> str:
    """As in a key; empty if it is not one number. 三五 is 35 only where digits are `spelled`."""
    if FIGURE.fullmatch(said):
        return _ZEROS.sub("", said)
    digits = said.translate(_AS_DIGITS)
    if digits.isascii() and digits.isdigit():
        plain = set(said) <= {*_DIGITS[1:], "两"}
        sure = spelled or (len(said) != 2 if plain else len(said) > 1 or said not in _RADIO)
        return str(int(digits)) if sure else ""
    value = value_of(said)
    return str(value) if value is not None and value.denominator == 1 else ""


def steps_of(text: str) -> Steps:
    steps: list[list[tuple[int, str]]] = [[] for _ in range(len(text) + 1)]
    for token in _TOKEN.finditer(text):
        own, end = steps[token.start()], token.end()
        own.append((end, number(token[1]) if token[1] else "" if token[3] else token[0]))
        if token[2] and len(token[2]) > 3 and token[2].endswith("s"):
            own.append((end, token[2][:-1]))
        elif token[0] in _SAID_FOR:
            own.append((end, _SAID_FOR[token[0]]))
    for start, end, value in _numbers(text):
        steps[start].append((end, value))
    for unit in _unit_after_number().finditer(text):
        steps[unit.start()] += [(unit.end(), other) for other in _same_units()[unit[0]]]
    sizes = list(cue("spoken_size").finditer(text))
    for size in sizes:
        figure = f"{size['whole']}.{size['decimals']}".translate(_AS_DIGITS)
        units = (size["unit"], *_same_units()[size["unit"]])
        steps[size.start()] += [(size.end(), figure + unit) for unit in units]
    for size in (*sizes, *_unit_after_number().finditer(text)):
        if owning := after("owning", text, size.end()):  # 2米的床单 is 2米床单.
            steps[size.end()].append((owning.end(), ""))
    return steps


@cache
def _same_units() -> dict[str, list[str]]:
    """For a unit of size, its spellings in the other script: 20毫升 is 20ml."""
    sizes = {
        word: {unit for unit in units if unit.dimension in ("mass", "volume", "length")}
        for word, units in spellings().items()
    }
    return {
        word: [w for w in sizes if sizes[w] & own and w.isascii() != word.isascii() and not w[2:]]
        for word, own in sizes.items()
        if own
    }


@cache
def _unit_after_number() -> re.Pattern[str]:
    return re.compile(rf"(?:(?<=[0-9])|(?<={NUMERAL})){any_of(_same_units())}(?![a-z])")


def respelled(steps: Steps, spell: Callable[[str], str]) -> Steps:
    return [[(end, spell(piece)) for end, piece in own] for own in steps]


def _numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """The numbers that are not in digits, or that have a mark before them."""
    for run in _SPOKEN.finditer(text):
        start, end = run.span()
        start += end - start > 1 and bool(before("before_weekday", text, start))
        spelled = bool(re.search(r"[a-z杠-] ?$", text[max(0, start - 2) : start]))
        if value := number(text[start:end], spelled):
            yield start, end, value
            if decimals := _SPOKEN_DECIMALS.match(text, end):
                yield start, decimals.end(), f"{value}.{decimals[1].translate(_AS_DIGITS)}"
        elif after("place", text, end) and (value := number(text[end - 1])):
            yield end - 1, end, value  # The 二 of 统一二车间.
    for half in _AND_A_HALF.finditer(text):
        if value := number(half[1]):
            yield *half.span(), f"{value}.5{SIGN}"
    for words in NUMBER_WORDS.finditer(text):
        if value := number(words[0]):
            yield *words.span(), value
    for marked in _MARKED.finditer(text):
        if (value := number(marked[1])) and not text[: marked.start()][-1:].isdigit():
            signed = marked[2] or marked[0].startswith("#")
            yield *marked.span(), value + SIGN * bool(signed)


class Lexicon:
    """Keys in order, searched as a trie."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = [*sorted(keys), _LAST]
        self._firsts = {key[0] for key in self._keys if key}

    def starting(self, prefix: str) -> list[str]:
        return self._keys[bisect_left(self._keys, prefix) : bisect_left(self._keys, prefix + _LAST)]

    def starts(self, prefix: str) -> bool:
        return prefix < _LAST and self._keys[bisect_left(self._keys, prefix)].startswith(prefix)

    def walk(self, steps: Steps) -> Iterator[tuple[int, int, str]]:
        """Each stretch of the sentence that spells the start of a key, with that spelling."""
        starts, firsts = self.starts, self._firsts
        for start, own in enumerate(steps):
            stack = [(end, piece) for end, piece in own if piece[:1] in firsts and starts(piece)]
            for end, piece in stack:
                yield start, end, piece
            while stack:
                at, spelled = stack.pop()
                for end, piece in steps[at]:
                    dash = "-" if spelled[-1].isdigit() and piece[:1].isdigit() else ""
                    if not piece:
                        stack.append((end, spelled))
                    elif starts(key := spelled + dash + piece):
                        yield start, end, key
                        stack.append((end, key))
