"""Step 1: one spelling for everything that reads the same. Cards get it as sentences do."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

import opencc

from skillyard.errors import InvalidRequestError
from skillyard.language import languages

MAX_TEXT_LENGTH = 2000

# NFKC would read 10² as 102 and 1① as 11, so these keep their form.
_NOT_DIGITS = re.compile(r"([²³¹\u2070-\u2089¼-¾\u2150-\u215f\u2460-\u249b]+)")
_PUNCTUATION = str.maketrans("。‘’“”−–—‐", ".''\"\"----")
_CHINESE_STOP = re.compile(r"。(?=\s*\S)")
_LINE_BREAKS = re.compile(r"\s*[\r\n]\s*")
_SPACE_BY_HAN = re.compile(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])")
_NUMERALS = "0123456789零〇一二两三四五六七八九十百千万"


def check_text(text: str, limit: int = MAX_TEXT_LENGTH) -> None:
    if len(text) > limit:
        raise InvalidRequestError(f"the text has {len(text)} characters; the limit is {limit}")
    if not _visible(text).strip():
        raise InvalidRequestError("the text is blank")


class Normalizer:
    """`synonyms` are a pack's own words, each mapped to the wording that its cards use."""

    def __init__(self, synonyms: Mapping[str, str] | None = None) -> None:
        pairs = [pair for language in languages().values() for pair in language.synonyms.items()]
        pairs += (synonyms or {}).items()
        # A wording maps to itself too, so that normalizing twice changes nothing more.
        self._wording = {fold(to): fold(to) for _, to in pairs}
        self._wording |= {fold(word): fold(to) for word, to in pairs}
        words = sorted(filter(None, self._wording), key=len, reverse=True)
        self._words = re.compile("|".join(map(whole_word, words)))

    def __call__(self, text: str) -> str:
        return self._words.sub(lambda match: self._wording[match[0]], fold(text))


def fold(text: str) -> str:
    """Width, case, invisible characters, traditional characters, punctuation and spaces."""
    pieces = _NOT_DIGITS.split(_LINE_BREAKS.sub("。", _visible(text).strip()))
    pieces[::2] = [unicodedata.normalize("NFKC", piece) for piece in pieces[::2]]
    # A full stop inside the text becomes a semicolon, which cannot pass for a decimal point.
    text = _CHINESE_STOP.sub(";", "".join(pieces)).translate(_PUNCTUATION).lower()
    text = " ".join(_simplifier().convert(text).split())
    return _SPACE_BY_HAN.sub(_keep_between_numbers, text)


def whole_word(word: str) -> str:
    """A pattern for `word` that does not match inside a longer Latin word or number."""
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", word) else ""
    after = r"(?![a-z0-9])" if re.search(r"[a-z0-9]$", word) else ""
    return before + re.escape(word) + after


def _keep_between_numbers(space: re.Match[str]) -> str:
    text, at = space.string, space.start()
    return " " if text[at - 1] in _NUMERALS and text[at + 1] in _NUMERALS else ""


def _visible(text: str) -> str:
    return "".join(
        c
        for c in text
        if c.isspace()
        or not (unicodedata.category(c) in ("Cc", "Cf", "Cs") or "\ufe00" <= c <= "\ufe0f")
    )


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
