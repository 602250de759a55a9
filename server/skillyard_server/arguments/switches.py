"""Reads yes or no for a boolean field, from the words around its label."""

import re
from collections.abc import Iterator

from skillyard_server.arguments.fields import Field, Form, Kind, pattern_for
from skillyard_server.arguments.offers import AMBIGUOUS, Offer
from skillyard_server.arguments.vocabulary import REACH, after, before, cue, taken, without

_STATES = {"on": True, "off": False}


def switch_offers(text: str, form: Form, answering: str) -> Iterator[Offer]:
    switches = form.of(Kind.SWITCH)
    for field in switches:
        if field.name == answering and (answer := _answer(text, field)):
            yield answer
            continue
        nouns = _nouns(field)
        found = (_around(text, label, field, form) for label in nouns.finditer(text))
        offers = [offer for offer in found if offer]
        main = field.required or len(switches) == len([f for f in form.fields if not f.is_target])
        bare = field.is_named("switch_field") or (field.required and len(switches) == 1)
        if not offers and main and bare:
            offers = list(_verbs(without(nouns, text), field))
        for offer in offers:
            text = taken(text, offer.start, offer.end)
            yield offer


def _answer(text: str, field: Field) -> Offer | None:
    words = text.rstrip(" .!")
    for state, value in _STATES.items():
        if cue(f"answer_{state}").fullmatch(words):
            return Offer(0, len(words), {field: value})
    return None


def _nouns(field: Field) -> re.Pattern[str]:
    """What is switched: the 图表 of 是否包含图表."""
    return pattern_for(cue("switch_affix").sub("", name).strip() for name in field.names)


def _around(text: str, label: re.Match[str], field: Field, form: Form) -> Offer | None:
    start, end = label.span()
    said = set()
    # In a skill that closes things, the 关闭 of 强制关闭 says nothing about 强制.
    own = [state for state in _STATES if cue(f"verb_{state}").search(form.wording)]
    verbs_count = field.required or len(own) != 1
    gap = before("switch_gap", text, start)
    for state, value in _STATES.items():
        for at in (label.start(), gap.start() if gap else label.start()):
            lead = before(f"with_{state}", text, at)
            if lead := lead or (before(f"verb_{state}", text, at) if verbs_count else None):
                said.add((lead.start(), value))
        trail = after(f"after_{state}", text, label.end())
        if trail and (verbs_count or not cue(f"verb_{own[0]}").search(trail[0])):
            said.add((-1, value))
            end = trail.end()
    # 不要 holds 要, so the cue that starts first is the one that was said.
    leads = sorted(item for item in said if item[0] >= 0)[:1]
    values = {value for _, value in leads} | {value for at, value in said if at < 0}
    start = leads[0][0] if leads else start
    clause = cue("switch_scope").split(text[max(0, start - REACH) : start])[-1]
    unclear = cue("negation").search(clause) or after("after_negated", text, end)
    maybe_off = not values and verbs_count and cue("verb_off").search(clause)
    if len(values) > 1 or unclear or maybe_off:
        return Offer(start, end, {field: AMBIGUOUS})
    if values:
        return Offer(start, end, {field: values.pop()})
    # To name an option is to want it, but 自动模式改一下 does not say which way.
    return None if field.required else Offer(start, end, {field: True})


def _verbs(text: str, field: Field) -> Iterator[Offer]:
    """The sentence's own verb sets a skill's one switch, as in 把灯关掉."""
    for state, value in _STATES.items():
        for verb in cue(f"verb_{state}").finditer(text):
            negated = cue("negation").search(text, max(0, verb.start() - REACH), verb.start())
            yield Offer(*verb.span(), {field: AMBIGUOUS if negated else value})
