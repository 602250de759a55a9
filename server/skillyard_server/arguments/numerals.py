"""The exact value of one number, written in digits or in Chinese numerals."""

import re
from fractions import Fraction

import cn2an

DIGITS = "零〇一二两三四五六七八九"
POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "亿": 100_000_000}
NUMERALS = DIGITS + "".join(POWERS)

_MAX_LENGTH = 24
_ARABIC = re.compile(r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]*)(\.[0-9]+)?([百千万亿]?)")
_CHINESE = re.compile(f"([{NUMERALS}]+)(?:点([{DIGITS}]+)([万亿]?))?")
_PLAIN = str.maketrans("两〇", "二零")


def value_of(text: str) -> Fraction | None:
    """None for anything that is not exactly one number, such as 七八十, 1,20 or 1.2.3."""
    if len(text) > _MAX_LENGTH:
        return None
    if text == "半":
        return Fraction(1, 2)
    if (match := _ARABIC.fullmatch(text)) and (match[1] or match[2]):
        return Fraction(match[1].replace(",", "") + (match[2] or "")) * POWERS.get(match[3], 1)
    if (match := _CHINESE.fullmatch(text.translate(_PLAIN))) and (
        whole := _whole(match[1])
    ) is not None:
        decimals = "".join(str(_whole(digit)) for digit in match[2] or "零")
        return Fraction(f"{whole}.{decimals}") * POWERS.get(match[3] or "", 1)
    return None


def _whole(text: str) -> int | None:
    """cn2an also reads what is no number, so its answer counts only if it spells the same."""
    try:
        value = int(cn2an.cn2an(text, "normal"))
    except (ValueError, KeyError, IndexError):
        return None
    spelled = cn2an.an2cn(value).replace("一十", "十")
    forms = {spelled}
    if re.search("(?:万.千|千.百|百.?十)$", spelled):  # 两千五 leaves out its last power.
        forms.add(re.sub("百十$", "百一十", spelled)[:-1])
    return value if text.replace("一十", "十") in forms else None
