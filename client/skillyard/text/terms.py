"""How much of some words a text has, where nothing splits Chinese into words."""

import re

_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_STEM = 5  # Letters. "reports" and "refunded" are found in "report" and "refund".


def shared(words: str, text: str) -> int:
    """How many characters of `words` lie in a Latin word, or a pair of Chinese ones, of `text`."""
    return len(_shared_places(words, text))


def unshared(words: str, text: str) -> str:
    """With a space for each character that is `shared`."""
    places = _shared_places(words, text)
    return "".join(" " if at in places else each for at, each in enumerate(words))


def is_covered(words: str, text: str) -> bool:
    return shared(words, text) == sum(not character.isspace() for character in words)


def _shared_places(words: str, text: str) -> set[int]:
    stems = {_stem(word) for word in _WORD.findall(text)}
    spans = [found.span() for found in _WORD.finditer(words) if _stem(found[0]) in stems]
    spans += [found.span(1) for found in _PAIR.finditer(words) if found[1] in text]
    return {at for start, end in spans for at in range(start, end)}


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM]
