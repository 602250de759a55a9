"""Sentences for the plant pack, no two of which the server could answer from its cache."""

import random
from itertools import product

from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_server.labels import Label, read_labels
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import PLANT, load_pack

_OPENINGS = [
    "",
    "麻烦",
    "请",
    "师傅",
    "你好",
    "那个",
    "嗯",
    "哎",
    "劳驾",
    "小助手",
    "我说",
    "喂",
    "对了",
]
_ENDINGS = ["", "啊", "哈", "谢谢", "呀", "哦", "。", "！", "多谢", "辛苦了"]


def plant_rows() -> list[Label]:
    """The cards' positive tests, and the pack's labelled file."""
    entries = load_pack(PLANT).entries
    rows = [Label(text, skill) for skill, entry in entries.items() for text in entry.positives]
    return rows + read_labels(PLANT / "unseen.csv", entries, MAX_TEXT_LENGTH)


def distinct_sentences(count: int) -> list[str]:
    """Distinct even after entities are replaced. Past about 50,000 they come round again."""
    wordings = list(product(_OPENINGS, [row.text for row in plant_rows()], _ENDINGS))
    random.Random(0).shuffle(wordings)
    preprocessor, found = Preprocessor(load_pack(PLANT)), dict[str, str]()
    for text in map("".join, wordings):
        found.setdefault(preprocessor.for_encoder(text), text)
        if len(found) == count:
            break
    return (list(found.values()) * -(-count // len(found)))[:count]
