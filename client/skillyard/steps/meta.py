"""Skills about skills, which the pipeline answers from the catalogue and the conversation."""

from collections import defaultdict

from skillyard.replies.wording import Wording
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import KIND_CAPABILITIES, KIND_EXPLANATION, Skill
from skillyard_protos.values import enum_name

_NAMES_A_GROUP = 25
_RUNNERS_UP = 2


def is_meta(skill: Skill) -> bool:
    return skill.kind in (KIND_CAPABILITIES, KIND_EXPLANATION)


def answer(skill: Skill, conversation: pb.Conversation, turn: Turn, words: Wording) -> str:
    if skill.kind == KIND_CAPABILITIES:
        return capabilities(turn, words)
    if not conversation.HasField("last"):
        return words.say("nothing_to_explain")
    return _explanation(conversation.last, turn, words)


def capabilities(turn: Turn, words: Wording) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for skill in turn.catalog.skills.values():
        if _may_use(skill, turn) and not (is_meta(skill) or skill.internal):
            groups[skill.group or words.say("no_group")].append(words.name(skill))
    lines = [words.say("capabilities", count=sum(map(len, groups.values())))]
    for group, names in sorted(groups.items()):
        shown = names[:_NAMES_A_GROUP] + ["…"] * (len(names) > _NAMES_A_GROUP)
        lines.append(words.say("group", group=group, names=words.say("or").join(shown)))
    return "\n".join(lines)


def _may_use(skill: Skill, turn: Turn) -> bool:
    needed, held = set(skill.access.roles), turn.request.roles or turn.catalog.about.roles
    if skill.access.disabled or (needed and needed.isdisjoint(held)):
        return False
    return all(_may_use(turn.catalog.described(step), turn) for step in skill.steps)


def _explanation(last: pb.Command, turn: Turn, words: Wording) -> str:
    known = turn.catalog.skills
    ranked = [
        f"{words.name(known[candidate.skill])} {candidate.score:.0%}"
        for candidate in last.candidates[: 1 + _RUNNERS_UP]
        if candidate.skill in known
    ]
    listed, sure = words.say("or").join(ranked), f"{last.confidence:.0%}"
    parts = [words.say("ranking", ranked=listed, confidence=sure)] if ranked else []
    decision = words.say(f"decision.{enum_name(pb.Decision, last.decision)}")
    reason = words.say(f"reason.{enum_name(pb.Reason, last.reason or pb.REASON_CONFIDENCE)}")
    parts.append(words.say("because", decision=decision, reason=reason))
    for parameter in known[last.skill].inputs if last.skill in known else ():
        if source := last.sources.get(parameter.name):
            quoted = words.say("or").join(span.text for span in source.spans)
            implied = source.origin == pb.ORIGIN_MODEL and not quoted
            origin = f"origin.{'implied' if implied else enum_name(pb.Origin, source.origin)}"
            parts.append(words.say(origin, label=words.label(parameter), words=quoted))
    return words.say("explanation", text=last.text, parts=words.say("between").join(parts))
