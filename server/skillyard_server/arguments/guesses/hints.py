"""What a field's name, title and description say about its value."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from skillyard.text.normalize import Normalizer
from skillyard_protos.values import from_value
from skillyard_server.arguments.fields import Field, Kind
from skillyard_server.arguments.guesses.terms import keys
from skillyard_server.arguments.vocabulary import cue

_SAMPLE = re.compile(r"""(?<![a-z0-9])['"「]([^'"「」]{1,40})['"」](?![a-z0-9])""")
# A word of the description names a field less surely than a word of its name does.
_DESCRIBED = 0.6
_SHARED = 0.6


class Role(StrEnum):
    """The sort of thing that a field holds. The first whose `…_role` cue fits is taken."""

    EMAIL = auto()
    URL = auto()
    PATH = auto()
    PHONE = auto()
    VERSION = auto()
    COUNT = auto()
    CODE = auto()
    MOMENT = auto()
    DATE = auto()
    CLOCK = auto()
    PLACE = auto()
    PERSON = auto()
    QUERY = auto()
    REMARK = auto()
    MESSAGE = auto()
    NAME = auto()
    OTHER = auto()


SHAPED = (Role.EMAIL, Role.URL, Role.PATH, Role.PHONE)
TIMES = (Role.MOMENT, Role.DATE, Role.CLOCK)
PROSE = (Role.QUERY, Role.MESSAGE, Role.REMARK)


@dataclass(frozen=True)
class Hint:
    role: Role
    side: str
    """"start" for where or when something begins, "end" for where it ends; else empty."""
    terms: Mapping[str, float]
    """Words that name the field, each with how surely, up to 1."""
    samples: tuple[str, ...]
    """The values that the description gives as examples, normalized."""
    description: str
    """Normalized."""


def hints_for(fields: Sequence[Field], normalize: Normalizer) -> dict[Field, Hint]:
    described = {field: normalize(field.parameter.rules.description) for field in fields}
    heads = {field: cue("description_aside").split(text)[0] for field, text in described.items()}
    weights = {
        field: dict.fromkeys(keys(heads[field]), _DESCRIBED)
        | dict.fromkeys(keys(" ".join([*field.path[-2:-1], *field.names]).lower()), 1.0)
        for field in fields
    }
    users = Counter((key, weight) for own in weights.values() for key, weight in own.items())

    def discounted(key: str, weight: float) -> float:
        if weight < 1 and users[key, 1.0]:
            return weight * _SHARED**2
        return weight * (_SHARED if users[key, weight] > 1 else 1)

    return {
        field: Hint(
            _role(field, heads[field]),
            _side(field, heads[field]),
            {key: discounted(key, weight) for key, weight in weights[field].items()},
            tuple(_samples(field, described[field])),
            described[field],
        )
        for field in fields
    }


def _role(field: Field, head: str) -> Role:
    """By its names; or, if they say no more than "a name", by what its description opens with."""
    subject = cue("description_tail").split(head)[0]
    named, described = (
        next((r for r in list(Role)[:-1] if any(map(cue(f"{r}_role").search, texts))), Role.OTHER)
        for texts in (field.names, [subject])
    )
    if field.kind == Kind.CODE and named not in (Role.PHONE, Role.VERSION):
        return Role.CODE
    return described if named in (Role.NAME, Role.OTHER) and described != Role.OTHER else named


def _side(field: Field, head: str) -> str:
    for texts in (field.names, [head]):
        sides = [s for s in ("start", "end") if any(map(cue(f"{s}_side").search, texts))]
        if len(sides) == 1:
            return sides[0]
    return ""


def _samples(field: Field, description: str) -> Iterator[str]:
    default = str(from_value(field.parameter.rules.default_value)).lower()
    if opening := cue("before_samples").search(description):
        quoted = _SAMPLE.findall(description, opening.start())
        listed = cue("sample_joint").split(
            cue("samples_end").split(description[opening.end() :])[0]
        )
        for sample in map(str.strip, quoted or (listed[1:] and listed)):
            if len(sample) > 1 and sample != default and keys(sample):
                yield sample
