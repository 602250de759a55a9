"""Gives a pack's cards and its speakers' sentences the same treatment on the way to the models."""

from collections.abc import Iterable

from skillyard.text.alignment import Aligned
from skillyard.text.language import language_of
from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import overlap
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_value
from skillyard_server.arguments.code_patterns import codes_in, shape_of
from skillyard_server.arguments.extract import Extractor
from skillyard_server.arguments.fields import code_pattern_of, in_words
from skillyard_server.arguments.mentions import to_mask
from skillyard_server.arguments.names.named import Named
from skillyard_server.arguments.vocabulary import cue
from skillyard_skills.pack import Pack

_ANY_ENTITY = {"zh": "设备", "en": "it"}
_ANY_CODE = {"zh": "编号", "en": "it"}
_ANY_PERIOD = {"zh": "上季度"}
_REQUEST = {"zh": "帮我{}", "en": "Can you {}?"}
_MEMBERS = 8
_OUTLINE = 600  # Characters.


class Preprocessor:
    def __init__(self, pack: Pack) -> None:
        self.normalize = Normalizer(pack.synonyms)
        examples = {skill: entry.example_arguments for skill, entry in pack.routed.items()}
        self.extractor = Extractor(
            pack.routed_skills, self.normalize, examples, pack.calendar, pack.tables
        )
        self._kinds = _kinds(pack)
        self._codes = _code_nouns(pack)

    def for_encoder(self, text: str) -> str:
        return self.with_message_start(text)[0]

    def with_message_start(self, text: str) -> tuple[str, int]:
        """A message's text says nothing of which skill is meant, so the encoder gets none of it."""
        sentence = self.normalize(text)
        start = self.extractor.message_start(sentence)
        return self.masked(sentence[: start or None]).text, start

    def masked(self, sentence: str) -> Aligned:
        """Entities and codes of a kind read alike, or 12号机 would pull towards its cards."""
        language, edits = language_of(sentence), []
        names = self.extractor.names
        for mention in to_mask(sentence, self.extractor.entities(sentence), names.find(sentence)):
            if isinstance(mention, Named):
                kinds: Iterable[str | None] = [names.label(mention, language)]
            else:
                kinds = (self._kinds.get((language, str(value))) for value in mention.values)
            edits.append((*mention.span, next(filter(None, kinds), _ANY_ENTITY[language])))
        named = [edit[:2] for edit in edits]
        for code in codes_in(sentence, tuple(self._codes)):
            if not any(overlap(span, (code.start, code.end)) for span in named):
                noun = self._codes[min(code.spellings)].get(language, _ANY_CODE[language])
                said = sentence.endswith(noun, 0, code.start)
                edits.append((code.start, code.end, "" if said else noun))
        for period in cue("period_code").finditer(sentence) if language in _ANY_PERIOD else ():
            if not any(overlap(edit[:2], period.span()) for edit in edits):
                edits.append((*period.span(), _ANY_PERIOD[language]))
        return Aligned.of(sentence).edited(sorted(edits))

    def for_model(self, skill: Skill) -> Skill:
        copy = Skill()
        copy.CopyFrom(skill)
        copy.card.examples[:] = map(self.normalize, skill.card.examples)
        return copy


def _kinds(pack: Pack) -> dict[tuple[str, str], str]:
    """For a language and a choice, the shortest label of a field that takes it."""
    labelled = {
        (label, language, str(from_value(choice.value)))
        for skill in pack.routed_skills
        for parameter in skill.inputs
        for language, label in parameter.rules.label.items()
        for choice in parameter.rules.choices
    }
    longest_first = sorted(labelled, key=lambda each: (-len(each[0]), each))
    return {(language, value): label for label, language, value in longest_first}


def _code_nouns(pack: Pack) -> dict[str, dict[str, str]]:
    """For each pattern that spells out some letters, and each language, what it is the code of."""
    nouns: dict[str, dict[str, str]] = {}
    for parameter in (p for skill in pack.routed_skills for p in skill.inputs):
        if (pattern := code_pattern_of(parameter)) and shape_of(pattern).words:
            for language, label in parameter.rules.label.items():
                nouns.setdefault(pattern, {}).setdefault(language, cue("id_suffix").sub("", label))
    return nouns


def summary_of(skill: Skill) -> str:
    """The card's description without what it rules out; failing that, its name in words."""
    return cue("exclusion").sub("", skill.card.description).strip(" \n,，;；.。") or in_words(
        skill.card.name
    )


def outline_of(skill: Skill) -> list[str]:
    """Texts that stand in for a tool's examples: its summary put as a request, its parameters'
    names and members, and their descriptions."""
    opening = cue("description_aside").split(summary_of(skill))[0]
    request = _REQUEST[language_of(opening)].format(cue("third_person").sub(r"\1", opening.lower()))
    words = [parameter.name for parameter in skill.inputs]
    words += (str(from_value(c.value)) for p in skill.inputs for c in p.rules.choices[:_MEMBERS])
    heads = (cue("description_aside").split(p.rules.description)[0] for p in skill.inputs)
    named = f"{in_words(skill.id)}: {', '.join(map(in_words, words))}" if words else ""
    return [text[:_OUTLINE] for text in (request, named, ". ".join(filter(None, heads))) if text]


def exclusions_of(skill: Skill) -> list[str]:
    """What a card rules out, in its description too, each as a speaker would ask for it."""
    found = [match[0] for match in cue("exclusion").finditer(skill.card.description)]
    topics = (cue("not_for").sub("", text.strip()) for text in [*skill.card.exclusions, *found])
    return [topic for topic in topics if topic.strip(" ,，;；.。")]
