"""Turns a labelled sentence into the edits that teach it: an example, a test or a word."""

from dataclasses import replace
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard.text.normalize import check_text, fold
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.entities_pb2 import PatchEntitiesRequest
from skillyard_protos.v1.registry_pb2 import FieldEdit, PublishRequest
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import from_struct, from_value, to_value
from skillyard_server.arguments.extract import ANY_TIME
from skillyard_server.arguments.fields import Kind
from skillyard_server.feedback.arguments import reviewed
from skillyard_server.labels import Label
from skillyard_server.labels.messages import label_of, row_of
from skillyard_server.release.release import Release
from skillyard_server.traces.secrets import Secrets
from skillyard_skills.pack import Pack
from skillyard_skills.pack.examples import true_values

_MAX_WORDS = 100  # Characters of a synonym or an alias.


def drafted(request: pb.DraftLessonRequest, release: Release) -> pb.DraftLessonResponse:
    pack, label = release.pack, label_of(request.row)
    if may_hold_a_secret(label.text, label.skill, release):
        raise InvalidRequestError("the sentence may hold a sensitive value, so it cannot be taught")
    if label.skill and label.arguments:
        typed = reviewed(label.arguments, release.routed_skill(label.skill), label.text, pack)
        label = replace(label, arguments=typed)
    match request.WhichOneof("lesson"):
        case "example":
            edits = _example(label, release)
        case "test":
            path, skill = ["tests", "positive"], _skill(label, release)
            edits = [FieldEdit(skill=skill.id, path=path, append=to_value(_item(label, release)))]
        case "negative_of":
            edits = [_negative(release.routed_skill(request.negative_of), label)]
        case "synonym":
            edits = [_synonym(request.synonym, pack)]
        case "alias":
            entity, thing = _thing(request.alias.field, label, release)
            words = _words(request.alias.words)
            if entity in pack.sources:
                return _in_a_table(entity, thing, words, pack)
            edits = [FieldEdit(path=["entities", entity, thing], append=to_value(words))]
        case _:
            raise InvalidRequestError("say what to make of the sentence")
    return pb.DraftLessonResponse(publish=PublishRequest(edits=edits, rows=[row_of(label)]))


def may_hold_a_secret(text: str, skill: str | None, release: Release) -> bool:
    """As for a trace: also if it has a code that is none of the skill's values."""
    if not release.pack.sensitive:
        return False
    secrets, values = Secrets({each.id: each for each in release.pack.skills}), list[str]()
    if skill:
        found = release.preprocessor.extractor.extract(release.routed_skill(skill), text, ANY_TIME)
        values = [span.text for source in found.sources.values() for span in source.spans]
    return secrets.in_a_row(text, skill) or secrets.may_be_in(text, values)


def _skill(label: Label, release: Release) -> Skill:
    if not label.skill:
        raise InvalidRequestError("choose the sentence's skill first")
    return release.routed_skill(label.skill)


def _example(label: Label, release: Release) -> list[FieldEdit]:
    own, path = _skill(label, release), ["examples"]
    others = (s for s in release.pack.skills if s.id != own.id and label.text in s.card.examples)
    return [
        FieldEdit(skill=own.id, path=path, append=to_value(_item(label, release))),
        *(FieldEdit(skill=other.id, path=path, remove=to_value(label.text)) for other in others),
    ]


def _item(label: Label, release: Release) -> str | dict[str, Any]:
    """As a card lists a sentence."""
    skill = _skill(label, release)
    if label.arguments is None:
        return label.text
    try:
        item = dict(text=label.text, arguments=true_values(skill.inputs, label.arguments))
    except ValueError:  # Several targets. A card can state the arguments of one call only.
        return label.text
    if label.now and _depends_on_the_time(label, skill, release):
        return item | dict(now=label.now.isoformat())
    return item


def _depends_on_the_time(label: Label, skill: Skill, release: Release) -> bool:
    """A time that is read the same in another year does not."""
    assert label.now
    extractor = release.preprocessor.extractor
    then, ever = (
        from_struct(extractor.extract(skill, label.text, now).arguments)
        for now in (label.now, ANY_TIME.replace(tzinfo=label.now.tzinfo))
    )
    times = {field.path[0] for field in extractor.form(skill).of(Kind.TIME)}
    return any(
        ever.get(name) != value and (name in times or then.get(name) == value)
        for name, value in (label.arguments or {}).items()
    )


def _negative(skill: Skill, label: Label) -> FieldEdit:
    if skill.id == label.skill:
        raise InvalidRequestError("a sentence cannot be a negative test of its own skill")
    return FieldEdit(skill=skill.id, path=["tests", "negative"], append=to_value(label.text))


def _synonym(synonym: pb.Synonym, pack: Pack) -> FieldEdit:
    if not pack.code:
        raise InvalidRequestError("a tools file has no synonyms; add an example instead")
    words, means = _words(synonym.words), _words(synonym.means)
    if fold(words) == fold(means):
        raise InvalidRequestError("a word cannot be a synonym of itself")
    return FieldEdit(path=["synonyms", words], set=to_value(means))


def _thing(field: str, label: Label, release: Release) -> tuple[str, str]:
    """The entity of the argument, and the id that is its value."""
    rules = next((p.rules for p in _skill(label, release).inputs if p.name == field), None)
    if not (rules and rules.entity):
        raise InvalidRequestError("only a thing of an entity table or list can have an alias")
    value = (label.arguments or {}).get(field, [])
    if len(things := value if isinstance(value, list) else [value]) != 1:
        raise InvalidRequestError("choose the one thing that the words name")
    return rules.entity, str(from_value(to_value(things[0])))


def _in_a_table(entity: str, thing: str, words: str, pack: Pack) -> pb.DraftLessonResponse:
    """No gate would notice that the words stop naming another row."""
    rows, said = pack.tables[entity].rows, fold(words)
    for row in rows.values():
        if said in map(fold, (row.id, row.name, *row.aliases)):
            raise InvalidRequestError(f"{words} is a name of {row.name or row.id} already")
    row, patch = rows[thing], PatchEntitiesRequest(entity=entity)
    for listed, more in ((patch.base_rows, []), (patch.rows, [words])):
        listed.add(
            id=row.id, name=row.name, aliases=[*row.aliases, *more], attributes=row.attributes
        )
    refresh = pack.sources[entity].refresh
    return pb.DraftLessonResponse(patch=patch, refresh_skill=refresh.skill if refresh else "")


def _words(words: str) -> str:
    check_text(words, _MAX_WORDS)
    return words.strip()
