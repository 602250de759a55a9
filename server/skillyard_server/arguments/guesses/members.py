"""Finds an enum's member, or a boolean, that is said in other words than the schema's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cache
from typing import Any

from skillyard.text.normalize import Normalizer
from skillyard_protos.values import from_value
from skillyard_server.arguments.fields import Field, in_words
from skillyard_server.arguments.guesses.draft import Draft, is_clear
from skillyard_server.arguments.guesses.hints import Hint
from skillyard_server.arguments.guesses.terms import Term, is_han, keys, stem
from skillyard_server.arguments.guesses.wording import CardWording
from skillyard_server.arguments.mentions import choice_offers, mentions_in
from skillyard_server.arguments.vocabulary import TAKEN, after, before, cue, languages

# On the tuning rows.
_MEMBER_DOUBT, _SWITCH_DOUBT, _RIVALLED_DOUBT = 0.12, 0.1, 0.5
_MAX_MEMBERS = 200
_PREFIX = 5


def member_terms(
    field: Field, hint: Hint, wording: CardWording, normalize: Normalizer
) -> dict[str, Any]:
    """The terms that stand for one member only. A list with aliases has said what it is called,
    and a part of a thing's name may as well be a part of another's."""
    choices = field.parameter.rules.choices
    if field.is_target or len(choices) > _MAX_MEMBERS or any(choice.aliases for choice in choices):
        return {}
    members = defaultdict(set)
    for value in (from_value(choice.value) for choice in choices):
        name = normalize(in_words(f"{value:g}" if isinstance(value, float) else str(value)))
        own = set() if is_han(name) or re.search(r"\d", name) else set(keys(name))
        for words in (name, *_glosses(hint.description, normalize(str(value)).removesuffix(".0"))):
            own |= _meanings().get(words, set()) | (keys(words) if words != name else set())
        for key in own:
            members[key].add(value)
    named = {key for key, weight in hint.terms.items() if weight == 1}
    common = named | (set() if field.required else wording.sure)
    return {key: own.pop() for key, own in members.items() if len(own) == 1 and key not in common}


def _glosses(description: str, name: str) -> Iterator[str]:
    """What a description says that a member means: 'de' for German, or 1 表示清洁."""
    for place in re.finditer(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", description):
        if link := cue("gloss_link").match(description, place.end()):
            yield cue("gloss_end").split(description[link.end() :])[0].strip()


@cache
def _meanings() -> dict[str, set[str]]:
    """For a word, the terms of all the words, in any language, that mean the same."""
    groups: dict[str, list[str]] = defaultdict(list)
    for language in languages():
        for meaning, words in language["meanings"].items():
            groups[meaning] += words
    found: dict[str, set[str]] = defaultdict(set)
    for meaning, words in groups.items():
        own = set(map(stem, words))
        for word in (meaning, *words):
            found[word] |= own
    return dict(found)


def guess_named_members(draft: Draft, words: str) -> None:
    """The members that are named in `words`, a part of the sentence that no parser has seen."""
    for offer in choice_offers(words, mentions_in(words, draft.form, ()), draft.form):
        for field, value in offer.values.items() if is_clear(offer) else ():
            if not draft.offers_for(field):
                draft.put(*offer.span, field, value, _MEMBER_DOUBT)


def is_open(draft: Draft, field: Field) -> bool:
    """The "all" of "all the failed jobs" is a member of many enums, and not the one meant."""
    return all(cue("all").fullmatch(draft.words(offer)) for offer in draft.offers_for(field))


def guess_member(draft: Draft, field: Field, members: Mapping[str, Any]) -> None:
    found: dict[Any, Term] = {}
    for term in _free_terms(draft):
        key = term.key if term.key in members else _sharing_a_start(term.key, members)
        if key and not before("before_denied", draft.text, term.start):
            found.setdefault(members[key], term)
    chosen = list(found.items())[: None if field.parameter.repeated else 1]
    draft.withdraw(draft.offers_for(field) if chosen else ())
    for value, term in chosen:
        doubt = _MEMBER_DOUBT if len(chosen) == len(found) else _RIVALLED_DOUBT
        draft.put(term.start, term.end, field, value, doubt)


def _sharing_a_start(key: str, members: Mapping[str, Any]) -> str | None:
    """PostgreSQL for postgres, and dramatic for drama."""
    return next((m for m in members if len(m) >= _PREFIX and key.startswith(m)), None)


def guess_switch(draft: Draft, field: Field, subject: Set[str]) -> None:
    """To speak of an option is to want it, unless the words before it say no."""
    nouns = (cue("switch_affix").sub("", name) for name in field.names)
    own = {key for noun in nouns for key in keys(noun)} - subject
    for other, hint in draft.hints.items():
        own -= {key for key, weight in hint.terms.items() if weight > 0.5 and other != field}
    term = next((term for term in _free_terms(draft) if term.key in own), None)
    if term and not field.is_named("negative_name"):
        trailing = (after(name, draft.text, term.end) for name in ("after_negated", "after_off"))
        denied = before("before_denied", draft.text, term.start) or any(trailing)
        draft.put(term.start, term.end, field, not denied, _SWITCH_DOUBT)


def _free_terms(draft: Draft) -> Iterator[Term]:
    rest = draft.without(offer for offer in draft.offers if offer.values)
    return (term for term in draft.terms if TAKEN not in rest[term.start : term.end])
