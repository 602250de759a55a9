"""Step 1: one spelling for everything that reads the same. Cards get it as sentences do."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial

import opencc

from skillyard.errors import InvalidRequestError
from skillyard.text.alignment import Aligned, Edit
from skillyard.text.language import language_files, languages

MAX_TEXT_LENGTH = 2000
MAX_GROWTH = 2000
"""Characters that normalizing may add. One sign can stand for 18, and a synonym for more."""

_RECENT = 256  # Texts that are remembered, since each step of a request asks again.
_PUNCTUATION = str.maketrans("。‘’ʼ`“”−–—‐", ".''''\"\"----")
# The Chinese dash is no minus sign.
_LONG_DASH = re.compile(r"[—–]{2,}")
_CHINESE_STOP = re.compile(r"。(?=\s*\S)")
_LINE_BREAKS = re.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*")
_SPACES = re.compile(r"\s+")
_OUTER_SPACE = re.compile(r"\A\s+|(?<!\s)\s+\Z")
_SPACE_BY_HAN = re.compile(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])")
_DOTTED_I = re.compile("İ")  # The one letter whose lower case is longer.
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_VARIATION = re.compile(r"[\ufe00-\ufe0f]")
_NUMERALS = "0123456789零〇一二两三四五六七八九十百千万"
_DOUBLING = "上下大"  # 看下 下周一 is not 下下周一.


def check_text(text: str, limit: int = MAX_TEXT_LENGTH) -> None:
    if len(text) > limit:
        raise InvalidRequestError(f"the text has {len(text)} characters; the limit is {limit}")
    check_unicode(text, "the text")
    if not (text[:1].isalnum() or _visible(text).text.strip()):
        raise InvalidRequestError("the text is blank")


def check_unicode(text: str, name: str) -> None:
    """A JSON escape or an undecodable byte can put half a character in a string."""
    if half := _SURROGATE.search(text):
        raise InvalidRequestError(f"{name} is not valid Unicode: it has a lone {half[0]!a}")


class Normalizer:
    """`synonyms` are a pack's own words, each mapped to the wording that its cards use."""

    def __init__(self, synonyms: Mapping[str, str] | None = None) -> None:
        pairs = [pair for language in languages().values() for pair in language.synonyms.items()]
        pairs += (synonyms or {}).items()
        # Chains are followed and a wording maps to itself, so that normalizing twice is harmless.
        self._wording: dict[str, str] = {}
        for word, to in ((fold(word), fold(to)) for word, to in pairs):
            to = self._wording.setdefault(to, to)
            self._wording |= {other: to for other, end in self._wording.items() if end == word}
            self._wording[word] = to
        words = sorted(filter(None, self._wording), key=len, reverse=True)
        self._words = re.compile("|".join(map(whole_word, words)))
        self._recent = lru_cache(_RECENT)(partial(_reworded, self._words, self._wording))
        self.synonyms = frozenset(self._wording.items())

    def __call__(self, text: str) -> str:
        return self.aligned(text).text

    def each(self, names: Sequence[str]) -> list[str]:
        """For very many names. It folds each distinct character once, and keeps their spaces."""
        text = "\n".join(name.replace("\n", " ") for name in names)
        text = text.translate({ord(c): _folded_alone(c) for c in set(text) - {"\n"}})
        text = self._words.sub(lambda match: self._wording[match[0]], text)
        return text.split("\n") if names else []

    def aligned(self, text: str) -> Aligned:
        """Normalized, with the way back to what was written."""
        said = self._recent(text)
        if len(said.text) > len(text) + MAX_GROWTH:
            raise InvalidRequestError(
                f"with its signs and synonyms written out, the text is {len(said.text) - len(text)}"
                f" characters longer; the limit is {MAX_GROWTH}"
            )
        return said


def _reworded(words: re.Pattern[str], wording: Mapping[str, str], text: str) -> Aligned:
    return _folded(text).sub(words, lambda match: wording[match[0]])


def fold(text: str) -> str:
    """Width, case, invisible characters, traditional characters, punctuation and spaces."""
    return _folded(text).text


@lru_cache(maxsize=16384)
def _folded_alone(character: str) -> str:
    return " " if character.isspace() else fold(character)


@cache
def word_list(package: str, kind: str) -> frozenset[str]:
    """Every language's words of one kind, folded, since authors mix languages."""
    return frozenset(fold(word) for data in language_files(package).values() for word in data[kind])


@lru_cache(_RECENT)
def _folded(original: str) -> Aligned:
    said = _visible(original).sub(_OUTER_SPACE, "")
    said = _narrow(said.respelled(said.text.replace("´", "'")).sub(_LINE_BREAKS, "。"))
    # A full stop inside the text becomes a semicolon, which cannot pass for a decimal point.
    said = said.sub(_CHINESE_STOP, ";").sub(_LONG_DASH, " ").sub(_DOTTED_I, "İ".lower())
    said = said.respelled(said.text.translate(_PUNCTUATION).lower())
    said = said.respelled(_simplifier().convert(said.text).translate(_variants()))
    return said.sub(_SPACES, " ").sub(_OUTER_SPACE, "").sub(_SPACE_BY_HAN, _keep_between_numbers)


def whole_word(word: str) -> str:
    """A pattern for `word` that does not match inside a longer Latin word or number."""
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", word) else ""
    after = r"(?![a-z0-9])" if re.search(r"[a-z0-9]$", word) else ""
    return before + re.escape(word) + after


def _narrow(said: Aligned) -> Aligned:
    """NFKC, except for the numbers that are no digits: it would read 10² as 102 and 1① as 11."""
    if unicodedata.is_normalized("NFKC", said.text):
        return said
    said = said.edited(
        (at, at + 1, unicodedata.normalize("NFKC", c))
        for at, c in enumerate(said.text)
        if unicodedata.category(c) != "No"
    )
    return (
        said if unicodedata.is_normalized("NFC", said.text) else said.edited(_composed(said.text))
    )


def _composed(text: str) -> Iterator[Edit]:
    """NFC, one letter with its marks at a time."""
    start = 0
    for at in range(1, len(text) + 1):
        following = text[at : at + 1]
        if not (following and unicodedata.combining(following)):
            letter = unicodedata.normalize("NFC", text[start:at])
            if unicodedata.is_normalized("NFC", letter[-1] + following):
                yield start, at, letter
                start = at


def _keep_between_numbers(space: re.Match[str]) -> str:
    text, at = space.string, space.start()
    doubled = text[at - 1] == text[at + 1] and text[at - 1] in _DOUBLING
    return " " if doubled or (text[at - 1] in _NUMERALS and text[at + 1] in _NUMERALS) else ""


def _visible(text: str) -> Aligned:
    said = Aligned.of(text).sub(_VARIATION, "")
    if said.text.isprintable():
        return said
    return said.edited(
        (at, at + 1, "")
        for at, c in enumerate(said.text)
        if not c.isspace() and unicodedata.category(c) in ("Cc", "Cf", "Cs")
    )


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


@cache
def _variants() -> dict[int, str]:
    """OpenCC's regional tables will not do: they turn the 么 of 停了么 into 幺."""
    return {ord(c): to for language in languages().values() for c, to in language.variants.items()}
