"""One measure of length for Chinese and English."""

import re

_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['.-][^\W\u3400-\u9fff]+)*")


def length_of(text: str) -> int:
    """Each Chinese character counts one, and so does each other word, number or code."""
    return len(_UNIT.findall(text))
