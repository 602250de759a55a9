"""What has been made of one sentence for one skill, before it is put into a response."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from skillyard.text.alignment import Aligned
from skillyard_server.arguments.fields import Field, Form
from skillyard_server.arguments.offers import Offer
from skillyard_server.arguments.vocabulary import TAKEN


@dataclass(frozen=True)
class Reading:
    form: Form
    said: Aligned
    found: Sequence[Offer]
    """Every value that a parser noticed, whether or not it counts."""
    settled: Sequence[Offer]
    """Those that count."""
    doubts: Mapping[Field, float] = field(default_factory=dict)
    """The probability that a field's value, or its having none, is a misreading."""

    @property
    def rest(self) -> str:
        """The sentence without its values. A guess explains no words away, so they stay."""
        text = self.said.text
        rest = blanked(text, [*(o for o in self.found if not o.faint), *self.settled])
        for start, end in (offer.span for offer in self.settled if offer.guessed):
            rest = rest[:start] + text[start:end] + rest[end:]
        return rest


def blanked(sentence: str, offers: Iterable[Offer]) -> str:
    characters = list(sentence)
    for offer in offers:
        characters[offer.start : offer.end] = TAKEN * (offer.end - offer.start)
    return "".join(characters)
