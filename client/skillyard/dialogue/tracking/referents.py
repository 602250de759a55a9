"""Finds the calls that account for a sentence's words: by card, value, asker or time of asking."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta

from skillyard.dialogue.tracking.calls import Call
from skillyard.dialogue.tracking.cards import names_of, topic_of
from skillyard.dialogue.tracking.requests import Request, without_filler, without_particles
from skillyard.replies.names import in_language
from skillyard.replies.wording import Wording
from skillyard.steps.turn import Turn
from skillyard.text.answers import is_free_text, labels_of
from skillyard.text.language import language_of, without
from skillyard.text.normalize import whole_word
from skillyard.text.terms import unshared
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.values import from_struct

_MAX_VALUE = 100  # Characters.
_TIMES: dict[str, Callable[[datetime, datetime], bool]] = {
    "made_today": lambda made, now: made.date() == now.date(),
    "made_yesterday": lambda made, now: made.date() == now.date() - timedelta(1),
    "made_before_noon": lambda made, _: made.hour < 12,
    "made_after_noon": lambda made, _: made.hour >= 12,
}


async def fitting(turn: Turn, request: Request, calls: Sequence[Call]) -> list[Call]:
    """Those that leave no word unexplained. Only such a call may be changed."""
    return [call for call in calls if not await _unexplained(turn, request, call)]


async def nearest(turn: Turn, request: Request, calls: Sequence[Call]) -> list[Call]:
    """Those that leave the least unexplained. A question may have words of its own, but no
    number that is not the call's, nor a Latin name among Chinese words."""
    foreign = r"\d" if language_of(turn.request.text) == "en" else r"[\da-z]"
    left = [(await _unexplained(turn, request, call), call) for call in calls]
    left = [(words, call) for words, call in left if not re.search(foreign, words)]
    least = min((len(words) for words, _ in left), default=0)
    return [call for words, call in left if len(words) == least]


async def _unexplained(turn: Turn, request: Request, call: Call) -> str:
    words = _without_its_time(turn, request.words, call)
    left = _beside_values(turn, words, call)
    if not left or call.skill.id not in turn.catalog.skills:
        return left
    # The parsers know that 二月 is a period, and 八百块 an amount.
    found = await turn.extract(call.skill.id, words, parsers_only=True)
    said, own = found.arguments.fields, call.step.arguments.fields
    for name, source in found.sources.items():
        if source.origin == pb.ORIGIN_SAID and said.get(name) == own.get(name):
            for span in source.spans:
                words = words.replace(turn.catalog.normalize(span.text), " ", 1)
    return min(left, _beside_values(turn, words, call), key=len)


def _without_its_time(turn: Turn, words: str, call: Call) -> str:
    now = datetime.now().astimezone()
    with contextlib.suppress(ValueError):
        now = datetime.fromisoformat(turn.request.now)
    made = datetime.fromtimestamp(call.created, now.tzinfo)
    for name in (name for name, holds in _TIMES.items() if holds(made, now)):
        words = without(name, words, " ")
    return words


def _beside_values(turn: Turn, words: str, call: Call) -> str:
    normalize, skill = turn.catalog.normalize, call.skill
    for value in sorted({normalize(each) for each in _values(turn, call)}, key=len, reverse=True):
        words = re.sub(whole_word(value), " ", words) if value[1:] else words
    arguments = from_struct(call.step.arguments)
    texts = (str(arguments.get(p.name, "")) for p in skill.inputs if is_free_text(p))
    labels = (label for parameter in skill.inputs for label in labels_of(parameter))
    known = " ".join([topic_of(turn, skill), *map(normalize, (*labels, *texts))])
    left = without_particles(unshared(without_filler(words), known)).split()
    # 假 is short for 请假.
    heads = {name[-1] for name in names_of(turn, skill) if not name.isascii()}
    return "".join(word for word in left if word not in heads)


def _values(turn: Turn, call: Call) -> Iterator[str]:
    language, values = language_of(turn.request.text), from_struct(call.step.arguments)
    words = Wording(language, in_language(call.step.response.names, language))
    spoken = [words.spoken(p, values[p.name]) for p in call.skill.inputs if p.name in values]
    asker = [call.approval.caller, *call.approval.caller.split("/")] if call.approval else []
    return (str(each)[:_MAX_VALUE] for each in (*values.values(), *spoken, *asker))
