"""Which arguments the model may be asked for, and what value the words that it points to have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from skillyard.text.normalize import Normalizer, whole_word
from skillyard.text.sentence import Span, overlap
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.options_pb2 import Choice
from skillyard_protos.values import from_value
from skillyard_server.arguments.extract import ANY_TIME, Extractor
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.wording import CardWording
from skillyard_server.arguments.numerals import NUMERALS
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.reading import Reading, blanked
from skillyard_server.arguments.tagging.spans import Baseline, is_copied
from skillyard_server.arguments.vocabulary import cue

_MAX_CHOICES = 40
_SURE_GUESS = 0.045  # A value with less doubt is left alone.
# A Latin word, or two Chinese characters in a row. Figures are the parsers' alone.
_TERM = re.compile(r"(?=((?<![a-z])[a-z]{3,}|[\u3400-\u9fff]{2}))")
_LAST_WORD = re.compile(r"([a-z]+|[\u3400-\u9fff]) ?$")
_FIRST_WORD = re.compile(r" ?([a-z]+|[\u3400-\u9fff])")
_MARK = re.compile(f"[a-z{''.join(NUMERALS)}]")
_PAUSE = re.compile(r"[,;!?]")
_FIGURE = re.compile(r"\d")


class UnsupportedError(Exception):
    """The sentence does not bear a value out. The message is the hint for the model."""


def is_a_meaning(field: Field) -> bool:
    """A boolean, or a choice that any words may say. Others are names, such as a device's."""
    rules = field.parameter.rules
    if field.kind != Kind.CHOICE or rules.entity or len(rules.choices) > _MAX_CHOICES:
        return field.kind == Kind.SWITCH
    return not any(_FIGURE.search(name) for choice in rules.choices for name in _names(choice))


@dataclass(frozen=True)
class Parsed:
    """A sentence, and what was made of it without the language model."""

    skill: pb.Skill
    baseline: Baseline
    reading: Reading
    wording: CardWording
    normalize: Normalizer
    taught: bool = False
    """Whether the reading is the tagger's."""

    @classmethod
    def unread(cls, extractor: Extractor, skill: pb.Skill, said: str) -> Self:
        """As if nothing had been found in it."""
        blank = replace(extractor.read(skill, said, ANY_TIME), found=(), settled=(), doubts={})
        wording = extractor.guesser(skill).wording
        return cls(skill, Baseline(blank, blank), blank, wording, extractor.normalize)

    @cached_property
    def firm(self) -> list[Offer]:
        """One field's value, or the reason why it has none. The model changes neither."""

        def is_firm(offer: Offer, field: Field) -> bool:
            return not offer.guessed or self.reading.doubts.get(field, 0) < _SURE_GUESS

        own = (offer for offer in self.reading.settled if len(offer.values) == 1)
        return [offer for offer in own if is_firm(offer, *offer.values)]

    def gaps(self) -> Iterator[Field]:
        """The fields that are not firm, and that something in the sentence could fill."""
        closed = {field for offer in self.firm for field in offer.values}
        words_left = self._says_something(blanked(self.reading.rest, self.firm))
        for field in (field for field in self.reading.form.fields if field not in closed):
            if is_copied(field) or is_a_meaning(field):
                fillable = words_left
            else:
                fillable = bool(self._mentions(field) or self._namesakes(field))
            if fillable or (is_copied(field) and self._loose):
                yield field

    def offer(self, field: Field, words: str, value: Any, taken: Sequence[Offer]) -> Offer:
        """What the words give to the field, or `UnsupportedError`. `value` is the model's own, and
        counts only for a meaning."""
        span = self._place(field, words, [*self.firm, *taken])
        text = self.reading.said.text[slice(*span)]
        read = [offer for offer in self._mentions(field) if overlap(offer.span, span)]
        spare = (o for o in self.baseline.parsed.settled if not o.values and overlap(o.span, span))
        if not read and any(_would_hide(field, span, offer) for offer in spare):
            raise UnsupportedError("The words belong to a value that this argument cannot hold.")
        if is_copied(field):
            own = blanked(self.reading.said.text, self.firm)[slice(*span)]
            if not (self._says_something(own) or _FIGURE.search(own)):
                raise UnsupportedError("The words only ask for the skill, and are no value.")
            return self.baseline.offer_at(field, span, alone=True)
        if len({offer.span for offer in read}) == 1:
            return Offer(*read[0].span, {field: read[0].values[field]}, guessed=True)
        if is_a_meaning(field) and not read:
            # A boolean is said with its own label, as in "leave out the charts".
            labelled = field.kind == Kind.SWITCH and _TERM.search(cue("filler").sub(" ", text))
            if not (labelled or self._says_something(text)):
                raise UnsupportedError("The words name no value.")
            return Offer(*span, {field: value}, guessed=True)
        if field.kind == Kind.CHOICE:
            return Offer(*span, {field: self._named(field, span)}, guessed=True)
        raise UnsupportedError("The words do not state one such value.")

    def is_a_name_of(self, field: Field, offer: Offer) -> bool:
        """Whether the words of a choice are one of its names, or a parser read them so."""
        if any(each.span == offer.span for each in self._mentions(field)):
            return True
        choices, words = field.parameter.rules.choices, self.reading.said.text[slice(*offer.span)]
        chosen = (each for each in choices if from_value(each.value) == offer.values[field])
        return any(words == self.normalize(name) for each in chosen for name in _names(each))

    @cached_property
    def _loose(self) -> list[Offer]:
        """The values that a parser noticed, or a guess took, and that are not settled for good."""
        offers = (*self.reading.settled, *self.baseline.parsed.settled, *self.reading.found)
        after_reason = (offer for offer in offers if offer.start >= self.reading.reason)
        return [o for o in after_reason if not any(overlap(o.span, f.span) for f in self.firm)]

    def _mentions(self, field: Field) -> list[Offer]:
        return [offer for offer in self._loose if field in offer.values]

    def _says_something(self, text: str) -> bool:
        return not self.wording.has_all_of(cue("filler").sub(" ", text))

    def _place(self, field: Field, words: str, taken: Sequence[Offer]) -> Span:
        def is_free(start: int, end: int, other: Offer) -> bool:
            # Prose may hold a name, as 空压机漏油 does, but not be just that.
            holds = start <= other.start and other.end <= end and other.span != (start, end)
            named = any(own.kind == Kind.CHOICE and own.is_target for own in other.values)
            return (holds and named and is_copied(field)) or not overlap(other.span, (start, end))

        text = self.normalize(words)
        places = re.compile(whole_word(text)).finditer(self.reading.said.text) if text else ()
        for place in places:
            if all(is_free(*place.span(), other) for other in taken):
                return place.span()
        raise UnsupportedError("The words are not in the request, or belong to another argument.")

    def _namesakes(self, field: Field) -> list[Choice]:
        """The choices that share a word with what is left of the sentence."""
        rest = self.reading.rest
        # 5号那台空压机 and 空压机旁边那台 are not the one compressor that we know.
        if any(not (o.faint or o.guessed) for o in self._loose) or any(
            cue(name).search(rest) for name in ("scope", "all")
        ):
            return []
        terms = {term for term in _TERM.findall(rest) if term not in self.reading.form.wording}
        return [
            choice
            for choice in field.parameter.rules.choices
            if terms & {*_TERM.findall(self.normalize(" ".join(_names(choice))))}
        ]

    def _named(self, field: Field, span: Span) -> Any:
        """A device or the like, called by the noun of its name: 空压机 for 2号空压机."""
        rest, words = self.reading.rest, self.reading.said.text[slice(*span)]
        noun = re.compile(whole_word(words) + r"[\W\d]*$")
        named = [
            choice
            for choice in self._namesakes(field)
            if any(noun.search(self.normalize(name)) for name in _names(choice))
        ]
        if len(named) != 1 or not _TERM.search(words):
            raise UnsupportedError("The words must end one choice's name, and no other's.")
        clause = _PAUSE.split(rest[: span[0]])[-1] + words + _PAUSE.split(rest[span[1] :])[0]
        if cue("negation").search(clause):
            raise UnsupportedError("The words may name the one that is not meant.")
        # 备用空压机 and the spare compressor are other machines.
        lead = _LAST_WORD.search(cue("filler").sub(";", rest[: span[0]]))
        usual = ";".join([self.reading.form.card, *field.labels])
        if lead and not re.search(whole_word(lead[1]), usual):
            raise UnsupportedError("The words are only the end of another name.")
        # So are 空压机B and 退火炉东. A write shows the name first, and may go on to a symptom.
        tail = _FIRST_WORD.match(cue("filler").sub(";", rest[span[1] :]))
        strange = tail and not re.search(whole_word(tail[1]), usual)
        if tail and strange and (_MARK.fullmatch(tail[1]) or not self.reading.form.writes):
            raise UnsupportedError("The words are only the start of another name.")
        return from_value(named[0].value)


def _would_hide(field: Field, span: Span, spare: Offer) -> bool:
    """The 10分钟后 that puts a call off is no boolean, and by itself no note."""
    only = spare.start <= span[0] and span[1] <= spare.end
    return is_a_meaning(field) or (only and field.is_named("prose_field"))


def _names(choice: Choice) -> list[str]:
    return [str(from_value(choice.value)), *choice.aliases]
