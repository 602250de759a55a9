"""Finds each labelled row's values in its text."""

import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any, NamedTuple

from skillyard.text.alignment import Aligned
from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import Span, overlap
from skillyard_protos.values import from_value
from skillyard_server.arguments.fields import Field, Form, Kind
from skillyard_server.arguments.nesting import values_at
from skillyard_server.arguments.tagging.spans import Baseline, is_copied
from skillyard_server.arguments.tagging.words import WORD
from skillyard_server.labels import Label
from skillyard_skills.pack.validation import check_said

_IMPLIED_BY = 2  # Different sentences.


class Tag(NamedTuple):
    """What the network scores: a span of an argument, or one of its implied values."""

    name: str
    value: str = ""
    """In JSON; empty for a span."""


@dataclass(frozen=True)
class TrainingSample:
    row: Label
    form: Form
    said: Aligned
    spans: Mapping[Span, Field]
    unsaid: Sequence[tuple[Field, Any]]
    """The values that are not in the text."""
    unknown_names: Sequence[str] = ()
    """Names that the contract does not have."""
    nested: Sequence[str] = ()
    """The arguments whose words belong to another's value too."""
    implied: frozenset[Tag] = frozenset()
    sources: Sequence["TrainingSample"] = ()
    """For a variant, the samples that its words come from."""

    @property
    def unfound(self) -> list[str]:
        """The arguments of which this row teaches nothing."""
        lost = (f.name for f, value in self.unsaid if tag_for(f, value) not in self.implied)
        return [*dict.fromkeys(lost), *self.unknown_names]

    @property
    def wording(self) -> set[str]:
        """The words outside its values."""
        words = WORD.finditer(self.said.text)
        return {w[0] for w in words if not any(overlap(w.span(), span) for span in self.spans)}


def tag_for(field: Field, value: Any) -> Tag:
    return Tag(field.name, json.dumps(value, ensure_ascii=False, default=str))


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def sample_of(row: Label, baseline: Baseline, normalize: Normalizer) -> TrainingSample:
    form, arguments = baseline.parsed.form, row.arguments or {}
    stated = [(f, value) for f in form.fields for value in values_at(arguments, f.path)]
    places = [baseline.places_of(f, value, normalize) for f, value in stated]
    spans: dict[Span, Field] = {}
    unsaid, nested = [], []
    # The longest first: the 灯 of a row that also has 台灯 is somewhere else.
    for (own, value), found in sorted(zip(stated, places, strict=True), key=_longest_first):
        if span := next((s for s in found if not any(overlap(s, t) for t in spans)), None):
            spans[span] = own
        elif found:
            nested.append(own.name)
        elif value != from_value(own.parameter.rules.default_value):
            unsaid.append((own, value))
    unknown_names = sorted(arguments.keys() - {parameter.name for parameter in form.parameters})
    return TrainingSample(
        row, form, baseline.parsed.said, dict(sorted(spans.items())), unsaid, unknown_names, nested
    )


def with_implied(samples: Sequence[TrainingSample]) -> list[TrainingSample]:
    """A value that is not in its text is a slip, unless it recurs or its like is seldom said."""
    sentences: dict[Tag | str, set[str]] = defaultdict(set)
    for sample in samples:
        for tag in _may_imply(sample):
            for key in (tag, tag.name):
                sentences[key].add(sample.said.text)
    said = Counter(own.name for sample in samples for own in sample.spans.values())

    def is_implied(tag: Tag) -> bool:
        seldom_said = len(sentences[tag.name]) >= max(said[tag.name], _IMPLIED_BY)
        return seldom_said or len(sentences[tag]) >= _IMPLIED_BY

    return [
        replace(each, implied=frozenset(filter(is_implied, _may_imply(each)))) for each in samples
    ]


def can_be_implied(field: Field, value: Any) -> bool:
    """A date or an id holds for one call, however many rows have it."""
    lasting = field.kind not in (Kind.TIME, Kind.CODE) and not field.is_id
    dated = isinstance(value, str) and not field.choices and any(map(str.isdecimal, value))
    fits = not any(check_said(field.parameter, [value] if field.parameter.repeated else value))
    return lasting and not dated and fits


def variants(
    samples: Sequence[TrainingSample],
    donors: Sequence[TrainingSample],
    count: int,
    normalize: Normalizer,
) -> Iterator[TrainingSample]:
    """Sentences with the values of others, so that a value is known by its place too."""
    rng = random.Random(0)
    pools: dict[object, dict[str, TrainingSample]] = defaultdict(dict)
    for donor in donors:
        for span, own in donor.spans.items():
            for key in _pools(donor, own):
                pools[key].setdefault(donor.said.said(*span), donor)
    listed = {key: list(pool.items()) for key, pool in pools.items()}
    usable = [sample for sample in samples if sample.spans and not sample.unfound]
    seen = {(sample.row.skill, sample.said.original) for sample in donors}
    for sample in islice(cycle(usable), count):
        text, at, places, sources = "", 0, {}, [sample]
        for span, own in sample.spans.items():
            start, end = sample.said.source(*span)
            value, donor = rng.choice(listed[rng.choice(_pools(sample, own))])
            text += sample.said.original[at:start]
            places[len(text), len(text) + len(value)] = own
            text, at = text + value, end
            sources.append(donor)
        text += sample.said.original[at:]
        if (sample.row.skill, text) not in seen:
            seen.add((sample.row.skill, text))
            said = normalize.aligned(text)
            spans = {said.target(*place): own for place, own in places.items()}
            yield replace(sample, said=said, spans=spans, sources=sources)


def _pools(sample: TrainingSample, own: Field) -> list[object]:
    """Arguments of one name hold alike text. Typed values differ from skill to skill."""
    alike = own.name, sample.row.skill, sample.implied
    return [alike, own.name] if is_copied(own) else [alike]


def _may_imply(sample: TrainingSample) -> Iterator[Tag]:
    return (tag_for(own, value) for own, value in sample.unsaid if can_be_implied(own, value))


def _longest_first(entry: tuple[object, Sequence[Span]]) -> int:
    return min((start - end for start, end in entry[1]), default=0)
