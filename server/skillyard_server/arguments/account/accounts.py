"""The account's three steps in a reading: before the guesses, after them, and in the response."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from skillyard.steps.weighing import FULL_FIT, NAMED_FIT
from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import Span
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_UNSPECIFIED,
    KIND_CAPABILITIES,
    KIND_EXPLANATION,
    Skill,
)
from skillyard_server.arguments.account.cards import Stated, Wordings, wordings_of
from skillyard_server.arguments.account.markers import OVERRULING, marker
from skillyard_server.arguments.account.messages import MAX_OPENING, with_message
from skillyard_server.arguments.account.obstacles import Account, account_of
from skillyard_server.arguments.account.prose import with_prose
from skillyard_server.arguments.account.reasons import outside_the_reason, reason_end
from skillyard_server.arguments.account.rewordings import rewordings, without_filler
from skillyard_server.arguments.account.roles import Role
from skillyard_server.arguments.fields import Form
from skillyard_server.arguments.offers import Offer, settle
from skillyard_server.arguments.reading import Reading
from skillyard_server.labels import Label

# How many times likelier each other kind of reading is if its skill is the right one.
_UNNAMED, _NO_EVIDENCE, _STOPPED = 4.0, 1.0, 0.2
_MAX_ROWS = 100  # For one skill. They are parsed when it is first asked for.


class Accounts:
    """A skill that states no effect has none: it is always confirmed, and may be a question's."""

    def __init__(
        self,
        examples: Mapping[str, Stated],
        parse: Callable[[Skill, str], Reading],
        normalize: Normalizer,
    ) -> None:
        """`examples` are by skill."""
        self._examples, self._parse, self._normalize = examples, parse, normalize
        self._rows: Mapping[str, Stated] = {}
        self._cards: dict[str, Wordings] = {}

    def learn(self, rows: Iterable[Label]) -> None:
        """The words of a skill's latest rows count as its own."""
        self._cards.clear()
        by_skill: dict[str, list[Label]] = defaultdict(list)
        for row in rows:
            # Only a card can make such a word a skill's own.
            if not any(marker(name).search(self._normalize(row.text)) for name in OVERRULING):
                by_skill[row.skill or ""].append(row)
        self._rows = {
            skill: {row.text: row.arguments for row in own[-_MAX_ROWS:]}
            for skill, own in by_skill.items()
        }

    def message_start(self, skill: Skill, form: Form, sentence: str) -> int:
        """Zero unless the normalized sentence dictates a text to the skill."""
        card = self._card(skill, form)
        if not card or not card.beside_prose.has_a_verb(sentence[:MAX_OPENING]):
            return 0
        dictated = with_message(self._parse(skill, sentence), card.beside_prose)
        return dictated.message if dictated else 0

    def without_asides(self, skill: Skill, parsed: Reading) -> Reading:
        """The values in a message, or in a reason, are not the call's."""
        if not (card := self._card(skill, parsed.form)):
            return parsed
        if dictated := with_message(parsed, card.beside_prose):
            return dictated
        marked = card.lexicon.mark(parsed, parsed.settled)
        if not (end := reason_end(marked, writes=parsed.form.writes)):
            return parsed
        found = outside_the_reason(parsed.found, end, writes=parsed.form.writes)
        if parsed.form.writes and not marker("third_person").search(marked.text, end):
            found = [
                offer for offer in found if offer.end > end or not _is_a_recipient(offer, card)
            ]
        settled = settle(parsed.said.text, found, parsed.form, "")
        return replace(parsed, found=found, settled=settled, reason=end)

    def with_prose(self, skill: Skill, parsed: Reading, guessed: Reading) -> Reading:
        card = self._card(skill, guessed.form)
        return (
            with_prose(parsed, guessed, card.beside_prose, inline=card.inline) if card else guessed
        )

    def judge(self, skill: Skill, reading: Reading, found: pb.ExtractArgumentsResponse) -> None:
        """Adds to `found`, the response for `reading`."""
        if not (card := self._card(skill, reading.form)):
            return
        account = account_of(skill, reading, card)
        found.wording = account.wording
        if account.obstacle:
            found.obstacle.CopyFrom(account.obstacle)
        elif found.problems and not found.problems[-1].field:
            del found.problems[-1]  # What no argument holds has been accounted for.
        if account.whole:  # No words are left that an empty argument could have.
            for name in [name for name in found.doubts if name not in found.arguments]:
                found.doubt = max(
                    0.0, 1 - (1 - found.doubt) / max(1 - found.doubts.pop(name), 1e-9)
                )
        stopped = account.obstacle or card.of_another_sort(reading)
        found.fit = _STOPPED if stopped else _fit(account, found)
        if reading.message:
            return
        if account.obstacle or found.problems:
            found.rewordings.extend(rewordings(reading, card.lexicon))
        found.rewordings.extend(without_filler(reading, card.lexicon))

    def unknown_words(self, skill: Skill, reading: Reading) -> list[Span]:
        """To show to an author, so also for a skill that has no account."""
        values = (offer for offer in reading.settled if offer.values)
        return self._wordings(skill, reading.form).lexicon.mark(reading, values).runs(Role.UNKNOWN)

    def _card(self, skill: Skill, form: Form) -> Wordings | None:
        if skill.effect == EFFECT_UNSPECIFIED or skill.kind in (
            KIND_CAPABILITIES,
            KIND_EXPLANATION,
        ):
            return None
        return self._wordings(skill, form)

    def _wordings(self, skill: Skill, form: Form) -> Wordings:
        if skill.id not in self._cards:
            stated = {
                **self._rows.get(skill.id, {}),
                **dict.fromkeys(skill.card.examples),
                **self._examples.get(skill.id, {}),
            }
            readings = [(self._parse(skill, text), own) for text, own in stated.items()]
            self._cards[skill.id] = wordings_of(skill.card, form, readings, self._normalize)
        return self._cards[skill.id]


def _is_a_recipient(offer: Offer, card: Wordings) -> bool:
    """高峰不在，把工单派出去 names who is not to get it."""
    return card.lexicon.assigns and any(own.is_named("person_role") for own in offer.values)


def _fit(account: Account, found: pb.ExtractArgumentsResponse) -> float:
    said = any(source.spans for source in found.sources.values()) or found.HasField("targets")
    complete = all(problem.field == found.targets.field for problem in found.problems)
    if account.named and account.whole:
        return FULL_FIT if said and complete else NAMED_FIT
    if not (said and complete and account.asks):
        return _NO_EVIDENCE
    return NAMED_FIT if account.named else _UNNAMED
