"""The fitted tagger: reads a sentence anew for the skills on whose rows it did better."""

import base64
import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE, EFFECT_WRITE, Skill
from skillyard_server.arguments.fields import Field, Form
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.reading import Reading
from skillyard_server.arguments.tagging.decoding import NEVER, decode, span_scores
from skillyard_server.arguments.tagging.merging import Overrides, firm_offers, merged
from skillyard_server.arguments.tagging.samples import Tag, can_be_implied, digest
from skillyard_server.arguments.tagging.spans import Baseline, is_copied
from skillyard_server.arguments.tagging.words import WORD, Words
from skillyard_server.arguments.vocabulary import cue
from skillyard_server.models.tagger_network import (
    Floats,
    Indices,
    Weights,
    hidden_states,
    label_scores,
)

# The networks are surer than they should be, having been fitted to a margin.
_TEMPERATURE = 2.0
_GUESS_BONUS = 1.0  # What a span gains by being the schema's guess too.
_SURE = 1e-4
_WRONG_CALLS = 0.12
_UNSEEN_WORD = 0.05  # The share of doubt for a text, by each strange word.


class TaggerMetadata(BaseModel):
    """All but the networks."""

    model_config = ConfigDict(
        frozen=True,
        alias_generator=lambda name: name.replace("overrides", "habits"),  # The stored keys.
        populate_by_name=True,
    )

    rows: list[str]
    """A digest of each row, with its skill's contract."""
    sentences: list[str] = []
    """A digest of each sentence that is misread without the tagger."""
    features: list[str] = []
    tags: list[Tag] = []
    """Both in the order of the networks' tables, from the second row on."""
    overrides: Overrides = Overrides()
    own_overrides: dict[str, Overrides] = {}
    """Those of all the rows, and those of each skill's."""
    skills: list[str] = []
    """Those whose other sentences it reads too."""
    wording: list[str] = []
    """The words that rows have outside their values."""
    calibration: list[float] = []
    """The weights that turn `Tagged.evidence` into the log-odds of a right reading."""
    misread: dict[float, float] = {}
    """For each of some bounds, the share of wrong readings to expect from that chance up."""

    def overrides_for(self, skill: Skill) -> Overrides:
        """Only its own rows let a skill pass over what was said, or be irreversible with no target.
        What runs unasked is held to the parsers, whatever the rows were like."""
        if skill.effect == EFFECT_WRITE:
            return Overrides()
        own = self.own_overrides.get(skill.id, Overrides())
        kinds = {"misparsed", "idle", *["optional"] * (skill.effect == EFFECT_IRREVERSIBLE)}
        return self.overrides.model_copy(update=own.model_dump(include=kinds))


@dataclass(frozen=True)
class Tagged:
    reading: Reading
    """Its doubts are only in proportion."""
    evidence: tuple[float, float, float]
    """One; the networks' log-odds; and how much is left over that no row has left over."""


@dataclass
class Tagger:
    metadata: TaggerMetadata
    networks: Weights
    _tags: dict[tuple[Field, ...], tuple[list[tuple[Field, Tag]], Indices]] = field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        self._features = {name: row for row, name in enumerate(self.metadata.features, 1)}
        self._skills, self._sentences = set(self.metadata.skills), set(self.metadata.sentences)
        self._wording = set(self.metadata.wording)

    @classmethod
    def parse(cls, text: str) -> Self:
        weights, _, metadata = text.partition(" ")
        stored = safetensors.numpy.load(base64.b64decode(weights))
        networks = {name: array.astype(np.float32) for name, array in stored.items()}
        return cls(TaggerMetadata.model_validate_json(metadata), networks)

    def text(self) -> str:
        stored = safetensors.numpy.save({n: w.astype(np.float16) for n, w in self.networks.items()})
        return f"{base64.b64encode(stored).decode()} {self.metadata.model_dump_json(by_alias=True)}"

    def bound(self, misrouted: float) -> float:
        """The call confidence from which few enough calls are wrong, in skill or in values."""
        shares = self.metadata.misread
        enough = (bound for bound, share in shares.items() if share + misrouted <= _WRONG_CALLS)
        return min(enough, default=max(shares))

    def reads(self, skill: str, sentence: str) -> bool:
        return skill in self._skills or digest(skill, sentence) in self._sentences

    def hidden(self, sentences: Sequence[Words]) -> list[Floats]:
        """The costly part of `tag`, which is done for many sentences at once."""
        states = [words.states for words in sentences]
        return hidden_states(self.networks, states, [*map(self.features_of, sentences)])

    def read(self, skill: Skill, baseline: Baseline, words: Words, hidden: Floats) -> Reading:
        tagged = self.tag(skill, baseline, words, hidden)
        chance = 1 / (1 + math.exp(-np.dot(self.metadata.calibration, tagged.evidence)))
        shares = tagged.reading.doubts
        total = sum(shares.values())
        doubts = {own: 1 - chance ** (share / total) for own, share in shares.items()}
        return replace(tagged.reading, doubts=doubts)

    def tag(self, skill: Skill, baseline: Baseline, words: Words, hidden: Floats) -> Tagged:
        form = baseline.parsed.form
        tags, rows = self.tags_of(form)
        overrides = self.metadata.overrides_for(skill)
        firm = firm_offers(baseline.parsed, overrides)
        taken = {own for offer in firm for own in offer.values if not own.parameter.repeated}
        scores, wholes = label_scores(self.networks, hidden, rows)

        spanned = [at for at, (own, tag) in enumerate(tags) if not (tag.value or own in taken)]
        fields = [tags[at][0] for at in spanned]
        spans = span_scores(scores[:, spanned] / _TEMPERATURE)
        _weigh(spans, fields, words, firm, baseline.guessed.settled, self.metadata.overrides.nested)
        best = decode(spans, [own.parameter.repeated for own in fields])
        found = {
            (int(words.spans[first, 0]), int(words.spans[last, 1])): fields[label]
            for first, last, label in best.places
        }
        whole = {
            (own, tag.value): float(score)
            for (own, tag), score in zip(tags, wholes, strict=True)
            if tag.value and own not in taken
        }
        implied, chances = _implied(whole, found.values())

        doubts = dict(zip(fields, best.doubts.tolist(), strict=True))
        doubts |= {own: doubts.get(own, 0) + 1 - chance for own, chance in chances.items()}
        reading = merged(baseline, firm, found, implied, {own for own, _ in tags}, overrides)
        guesses = {own for offer in reading.settled if offer.guessed for own in offer.values}
        kept = {own: baseline.guessed.doubts.get(own, 0) for own in guesses - doubts.keys()}
        chance = math.exp(best.log_chance) * math.prod(chances.values())
        chance = min(max(chance * math.prod(1 - d for d in kept.values()), _SURE), 1 - _SURE)
        doubts = {own: max(doubt, _SURE) for own, doubt in (doubts | kept).items()}
        strange = 0
        # Words that no row has may be the rest of a text, or one of a kind that no row has shown.
        if texts := list(filter(is_copied, form.fields)):
            rest = cue("function_word").sub(" ", cue("filler").sub(" ", reading.unexplained))
            left = {word for word in WORD.findall(rest) if word.isalnum()} - self._wording
            strange = len(left.difference(WORD.findall(form.wording)))
            empty = [own for own in texts if all(own not in o.values for o in reading.settled)]
            likeliest = max(empty or texts, key=lambda own: doubts.get(own, _UNSEEN_WORD))
            doubts[likeliest] = doubts.get(likeliest, _SURE) + _UNSEEN_WORD * strange
        evidence = 1.0, math.log(chance / (1 - chance)), math.log1p(strange)
        return Tagged(replace(reading, doubts=doubts), evidence)

    def features_of(self, words: Words) -> Indices:
        return np.array([[self._features.get(name, 0) for name in own] for own in words.features])

    def tags_of(self, form: Form) -> tuple[list[tuple[Field, Tag]], Indices]:
        """With their rows in the networks. Arguments of one name share what was learned."""
        if form.fields not in self._tags:
            fields = {own.name: own for own in form.fields}
            tags = {
                row: (fields[tag.name], tag)
                for row, tag in enumerate(self.metadata.tags, 1)
                if tag.name in fields
                and (not tag.value or can_be_implied(fields[tag.name], json.loads(tag.value)))
            }
            self._tags[form.fields] = list(tags.values()), np.array(list(tags), np.intp)
        return self._tags[form.fields]


def _weigh(
    spans: NDArray[np.float64],
    fields: Sequence[Field],
    words: Words,
    firm: Sequence[Offer],
    guesses: Sequence[Offer],
    nested: Collection[str],
) -> None:
    """Rules out what would take the words of a firm value, and favours what was guessed."""
    for offer in (offer for offer in guesses if offer.guessed):
        first, last = words.within(offer.span)
        spans[first, last, [own in offer.values for own in fields]] += _GUESS_BONUS
    texts = np.array([is_copied(own) for own in fields], bool)
    for offer in firm:
        first, last = words.within(offer.span)
        around = spans[: first + 1, last:].copy()
        spans[: last + 1, first:] = NEVER
        if first <= last and all(own.name in nested for own in offer.values):
            around[-1, 0] = NEVER  # A text may hold the value, and not be just that.
            spans[: first + 1, last:, texts] = around[..., texts]


def _implied(
    scores: Mapping[tuple[Field, str], float], said: Collection[Field]
) -> tuple[list[Offer], dict[Field, float]]:
    """Each field's likeliest value, if any, and the chance of that. One that was said beats it."""
    odds: dict[Field, dict[str, float]] = {}
    for (own, value), score in scores.items():
        odds.setdefault(own, {"": 1.0})[value] = math.exp(min(score, 50))
    best = {own: "" if own in said else max(of, key=of.__getitem__) for own, of in odds.items()}
    offers = [Offer(0, 0, {own: json.loads(v)}, guessed=True) for own, v in best.items() if v]
    return offers, {own: odds[own][v] / sum(odds[own].values()) for own, v in best.items()}
