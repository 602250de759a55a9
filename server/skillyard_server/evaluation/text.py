"""A sentence's length, in Chinese and English alike, and its form for a terminal."""

import re

_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['.-][^\W\u3400-\u9fff]+)*")


def length_of(text: str) -> int:
    """Each Chinese character counts one, and so does each other word, number or code."""
    return len(_UNIT.findall(text))


def one_line(text: str) -> str:
    """A user's text, without the line breaks and control codes that a terminal would obey."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
