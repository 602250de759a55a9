"""Ends a name or a list where another field's label or value begins."""

import re
from collections.abc import Sequence

from skillyard_server.arguments.fields import Field, Form
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.vocabulary import REACH, before, cue

_CLAUSE = re.compile(r"[^,;]+")
_EDGES = " ,;.:、"


def end_of_name(
    text: str, start: int, end: int, owners: Sequence[Field], form: Form, others: Sequence[Offer]
) -> tuple[int, bool]:
    """Its end, and whether that is sure. `others` are read as if the sentence had no text."""
    values = [offer for offer in others if _is_for_another_field(offer, owners)]
    inside = [offer for offer in values if start <= offer.start < end]
    elsewhere = {field for o in values if not start <= o.start < end for field in o.values}
    stops = [
        (label.start(), True)
        for label in form.labels.finditer(text, start + 1, end)
        if text.startswith(":", label.end()) and not any(f.label.match(label[0]) for f in owners)
    ]
    for offer in inside:
        at = _with_label(text, offer, start)
        clause = max(start - 1, *(text.rfind(mark, start, at) for mark in ",;")) + 1
        lead = cue("function_word").sub("", text[clause:at]).strip()
        bare = text[at : offer.end].isdigit() and not any(f.is_id for f in offer.values)
        needed = any(field.required and field not in elsewhere for field in offer.values)
        if clause > start and not bare:
            stops.append((at, False) if lead else (clause, True))
        # The 周一 of 周一例会 is a part of the name. That of 销售部周一例会 may be.
        elif (at > start and (needed or at < offer.start)) or (needed and offer.end >= end):
            stops.append((at, False))
    stop, sure = min(stops, default=(end, True))
    # A later clause with no value in it may be more of the list.
    for later in _CLAUSE.finditer(text, stop, end):
        valued = any(later.start() <= offer.start < later.end() for offer in inside)
        sure &= valued or bool(form.labels.search(later[0]))
    return start + len(text[start:stop].rstrip(_EDGES)), sure


def _is_for_another_field(offer: Offer, owners: Sequence[Field]) -> bool:
    """An order line's quantity stands among its names."""
    own = {field.path[0] for field in owners}
    return bool(offer.values) and not (offer.faint or any(f.path[0] in own for f in offer.values))


def _with_label(text: str, offer: Offer, since: int) -> int:
    """Where the offer starts, or the label that leads to it."""
    links = (before(name, text, offer.start) for name in ("before_id", "label_link"))
    ends = {offer.start, *(link.start() for link in links if link)}
    since = max(since, min(ends) - REACH)
    patterns = (pattern for field in offer.values for pattern in (field.label, field.noun))
    labels = (m for pattern in patterns for m in pattern.finditer(text, since, offer.start))
    return min((label.start() for label in labels if label.end() in ends), default=offer.start)
