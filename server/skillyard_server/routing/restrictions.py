"""Fits a sentence's arguments to what `restrict` allows its speaker. The executor enforces it."""

import re
from collections.abc import Sequence

from skillyard.text.answers import labels_of
from skillyard.text.language import patterns
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1 import skill_pb2
from skillyard_protos.values import from_struct, from_value, to_value
from skillyard_server.arguments.account.markers import marker
from skillyard_server.arguments.names import words as name_words
from skillyard_server.arguments.vocabulary import TAKEN, any_of, cue
from skillyard_skills.pack.placeholders import as_text
from skillyard_skills.pack.restrictions import Limit, may_be_left_out
from skillyard_skills.pack.validation import problem


def apply_limits(
    found: pb.ExtractArgumentsResponse, limits: Sequence[Limit], sentence: str, answering: str
) -> None:
    """`sentence` is normalized."""
    unsaid = [limit for limit in limits if not _holds_what_was_said(found, limit)]
    for limit in sorted(unsaid, key=lambda each: each.by_column):
        name = limit.parameter.name
        _forget(found, name)
        named = from_struct(found.arguments) | {p.field: True for p in found.problems}
        if not limit.parameter.rules.required and may_be_left_out(limit, limits, named):
            continue
        if (words := _words_for_all(found, limit, sentence)) or not limit.ids:
            found.problems.insert(0, limit.problem(words or None))
            found.rest = found.rest.replace(words, TAKEN * len(words))
            if found.obstacle.words and found.obstacle.words.lower() in words:
                found.ClearField("obstacle")
        elif (implied := limit.implied) is None or answering == name:
            found.problems.insert(0, problem(skill_pb2.PROBLEM_CODE_MISSING, limit.parameter))
            found.problems[0].options.extend(() if limit.by_column else limit.options)
        else:
            ids = map(as_text, implied if isinstance(implied, list) else [implied])
            names = {id: limit.table.rows[id].name for id in ids if limit.table}
            found.arguments.fields[name].CopyFrom(to_value(implied))
            found.sources[name].CopyFrom(pb.Source(origin=pb.ORIGIN_DEFAULT, names=names))


def without_own_places(sentence: str, limits: Sequence[Limit]) -> str:
    """Without the 我们区域 that only asks for what the token implies."""
    for limit in (each for each in limits if not each.by_column):
        sentence = re.sub(
            f"(?:{marker('mine').pattern}).?{_label(limit)}", "", sentence, flags=re.ASCII
        )
    return sentence


def _holds_what_was_said(found: pb.ExtractArgumentsResponse, limit: Limit) -> bool:
    """Refuses or narrows what the sentence gives for the argument. False if it gives nothing."""
    name = limit.parameter.name
    fault = next((each for each in found.problems if each.field == name), None)
    source = found.sources.get(name, pb.Source(origin=pb.ORIGIN_DEFAULT))
    if found.targets.field == name:
        foreign = [c.value for c in found.targets.choices if limit.foreign(from_value(c.value))]
        refused = from_value(foreign[0]) if foreign else None
    elif fault and fault.code != skill_pb2.PROBLEM_CODE_MISSING:
        own = [option for option in fault.options if not limit.foreign(from_value(option.value))]
        # A near miss is no name of theirs or of another's.
        shut_out = fault.options and not own and fault.code == skill_pb2.PROBLEM_CODE_AMBIGUOUS
        refused = from_value(fault.actual) if shut_out else None
        fault.ClearField("options")
        fault.options.extend(own)
    elif name in found.arguments and source.origin != pb.ORIGIN_DEFAULT:
        refused = next(iter(limit.foreign(from_value(found.arguments.fields[name]))), None)
    else:
        return False
    if refused is not None:
        # A row's full name is more than the speaker said.
        shown = source.spans[0].text if limit.table and len(source.spans) == 1 else refused
        _forget(found, name)
        found.problems.insert(0, limit.problem(shown))
    return True


def _forget(found: pb.ExtractArgumentsResponse, name: str) -> None:
    others = [each for each in found.problems if each.field != name]
    found.ClearField("problems")
    found.problems.extend(others)
    found.arguments.fields.pop(name, None)
    found.sources.pop(name, None)
    if found.targets.field == name:
        found.ClearField("targets")


def _words_for_all(found: pb.ExtractArgumentsResponse, limit: Limit, sentence: str) -> str:
    """全国 or 各区域, which the speaker's own region does not answer. Empty if there are none."""
    for span in (span for source in found.sources.values() for span in source.spans):
        sentence = sentence[: span.start] + TAKEN * (span.end - span.start) + sentence[span.end :]
    label = _label(limit)
    leads = name_words.cue("every"), name_words.cue("others"), cue("scope")
    sources = [
        *(each.pattern for each in (*patterns("everywhere"), *patterns("everything"))),
        *(each.pattern.replace(r"\ufffc", label) for each in patterns("any_value")),
        *(f"(?:{each.pattern}) ?{label}" for each in leads),
    ]
    matches = (re.search(source, sentence, re.ASCII) for source in sources)
    return next((match[0] for match in matches if match), "")


def _label(limit: Limit) -> str:
    return any_of(word.lower() for word in (limit.attribute, *labels_of(limit.parameter))) + "s?"
