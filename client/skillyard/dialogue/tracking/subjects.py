"""Decides whether a sentence is about approvals and jobs or is the pack's, and which it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillyard.dialogue.fragments import spans_of
from skillyard.dialogue.tracking.calls import Call
from skillyard.dialogue.tracking.requests import CANCEL, INBOX, STATUS, Request
from skillyard.replies.names import in_language
from skillyard.replies.wording import Wording
from skillyard.steps.gate import SETTLED
from skillyard.steps.turn import Turn
from skillyard.text.language import language_of, matches
from skillyard.text.normalize import whole_word
from skillyard.text.sentence import clauses, overlap
from skillyard.text.terms import is_covered, shared
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill
from skillyard_protos.values import from_struct

_NAME_WEIGHT = 2
_HEAD = re.compile(r"[a-z]+$|..$")


@dataclass(frozen=True)
class Meant:
    request: Request
    calls: Sequence[Call]
    """Newest first."""
    skill: Skill | None = None
    """The one that the sentence names."""


def is_tracked(skill: Skill, catalog: Catalog) -> bool:
    return not skill.internal and (skill.job or catalog.needs_approval(skill))


async def meant_by(
    turn: Turn, request: Request, routed: pb.Command, calls: Sequence[Call], *, in_context: bool
) -> Meant | None:
    """None if the sentence is the pack's. It is `in_context` if the last reply told of a call."""
    catalog, settled = turn.catalog, routed.decision in SETTLED
    starts = settled and catalog.described(routed.skill).job
    if settled and not starts and _is_in_a_value(request, routed):
        return None
    of_approvals = request.is_of_approvals
    skills = [s for s in catalog.where(is_tracked) if not of_approvals or catalog.needs_approval(s)]
    skills += [call.skill for call in calls if call.skill.id not in catalog.skills]
    named, score = await _named(turn, request, routed, skills)
    rivals = _rivals(turn, request, routed, in_context=in_context)
    if any(own and own >= score + _NAME_WEIGHT * len(request.nouns) for own in rivals):
        return None
    own = [call for call in calls if call.skill.id in {skill.id for skill in named}]
    if request.word_class == "fetching":  # With any other word, it asks for a new one.
        jobs = [call for call in own if call.skill.job]
        only_named = jobs and _is_plainly(turn, request.subject, jobs[0].skill)
        return Meant(request, jobs) if only_named else None
    if not request.subject:
        known = request.is_explicit or request.kind == INBOX or bool(calls) or starts
        known |= not settled and request.word_class == "progress" and any(s.job for s in skills)
        return Meant(request, calls) if known else None
    if not named:
        mentioned = _most_mentioned(turn, request, calls) if request.is_explicit else []
        if not mentioned and (settled or not request.is_explicit):
            return None
        return Meant(replace(request, plain=False), mentioned or calls)
    if not (own or request.is_explicit or any(skill.job for skill in named)):
        # 订单好了吗 is not about a refund that nobody asked for.
        unclaimed = routed.decision == pb.DECISION_REJECT or routed.skill == named[0].id
        return Meant(request, [], named[0]) if unclaimed and not settled else None
    plain = request.plain and not any(rivals) and _is_plainly(turn, request.subject, named[0])
    picked = _most_mentioned(turn, request, own) or await _with_said_values(turn, own)
    return Meant(replace(request, plain=plain), picked or own, named[0])


def implied_by(turn: Turn, routed: pb.Command) -> tuple[Request, Skill] | None:
    """For words of no known class: a question or a no that ranks such a skill first."""
    catalog = turn.catalog
    first = next((catalog.described(c.skill) for c in routed.candidates), Skill())
    if not (first.job or catalog.needs_approval(first)):
        return None
    if routed.confidence < catalog.about.thresholds.clarify:
        return None
    if routed.decision in SETTLED and not (first.job and routed.skill == first.id):
        return None
    (clause,) = clauses(routed.text, split=False)
    if clause.negated or routed.obstacle.kind == pb.OBSTACLE_KIND_UNDOING:
        return Request(CANCEL, plain=False), first
    asks = (clause.question or clause.doubtful) and matches("asking_after", routed.text)
    return (Request(STATUS), first) if asks else None


def is_named_in(turn: Turn, text: str, skill: Skill) -> bool:
    return bool(shared(text, _topic(turn, skill)))


async def _named(
    turn: Turn, request: Request, routed: pb.Command, skills: Sequence[Skill]
) -> tuple[list[Skill], int]:
    """Those whose cards fit the subject best, or else the one that the ranker takes it for."""
    subject = request.subject
    scored = [(_score(turn, subject, s), s) for s in skills if is_named_in(turn, subject, s)]
    if best := max((score for score, _ in scored), default=0):
        return [skill for score, skill in scored if score == best], best
    if not subject:
        return [], 0
    ranking = await turn.rerank(subject, await turn.recall(subject))
    sure = ranking.confidence >= turn.catalog.about.thresholds.act
    first = [s for s in skills if sure and s.id == ranking.candidates[0].skill]
    first = [skill for skill in first if skill.job or request.is_explicit]
    if routed.decision in SETTLED:  # It would start another.
        first = first or [skill for skill in skills if skill.job and skill.id == routed.skill]
    return first, max((_score(turn, subject, skill) + 1 for skill in first), default=0)


def _rivals(turn: Turn, request: Request, routed: pb.Command, *, in_context: bool) -> list[float]:
    """How well each of the pack's skills fits, of those that such words may ask for."""
    catalog, fits = turn.catalog, list[float]()
    taken = routed.skill if routed.decision in SETTLED else ""
    undoes = routed.skill if routed.obstacle.kind == pb.OBSTACLE_KIND_UNDOING else ""
    for skill in (catalog.described(each.skill) for each in routed.candidates):
        names, reads = _names(turn, skill), skill.effect == EFFECT_READ
        examples = " ".join(map(catalog.normalize, skill.card.examples))
        has_cue = bool(request.cue) and (
            request.cue in examples or matches(request.word_class, names)
        )
        if request.word_class == "fetching":  # The 给我 of 给我做个报表 fetches nothing.
            has_cue = any(matches("fetching", catalog.normalize(e)) for e in skill.card.examples)
        # Its card may well list 报表好了吗, and that still starts no report.
        if skill.id == undoes or (skill.job and (request.word_class == "progress" or not has_cue)):
            continue
        near = request.is_of_approvals and matches("approval_word", names)
        answers = reads and skill.id == taken and request.kind == STATUS and not request.is_explicit
        if not (has_cue or near or answers):
            continue
        whole = skill.id == taken and (has_cue or answers)
        whole &= is_covered(request.nouns, f"{names} {examples}")
        if whole and not (request.subject or request.place or in_context):
            fits.append(float("inf"))
        elif request.subject and (
            skill.id == routed.skill or is_named_in(turn, routed.text, skill)
        ):
            words = f"{request.subject} {request.nouns}"
            fits.append(_score(turn, request.subject, skill) and _score(turn, words, skill))
    return fits


def _is_in_a_value(request: Request, routed: pb.Command) -> bool:
    """As it is in 告诉李明报表好了."""
    spans = spans_of(routed.sources.values())
    return any(overlap(span, request.span) and span[0] < request.span[0] for span in spans)


def _score(turn: Turn, words: str, skill: Skill) -> int:
    names = _names(turn, skill)
    card = " ".join(map(turn.catalog.normalize, (skill.card.description, *skill.card.examples)))
    return _NAME_WEIGHT * shared(words, names) + shared(words, f"{names} {card}")


def _topic(turn: Turn, skill: Skill) -> str:
    """Without its examples, whose values say nothing of what it is."""
    return f"{_names(turn, skill)} {turn.catalog.normalize(skill.card.description)}"


def _names(turn: Turn, skill: Skill) -> str:
    return " ".join(_each_name(turn, skill))


def _each_name(turn: Turn, skill: Skill) -> list[str]:
    names = (skill.card.name, *(replies.name for replies in skill.replies.values()), skill.id)
    return [turn.catalog.normalize(name.replace("_", " ")) for name in names if name]


def _is_plainly(turn: Turn, subject: str, skill: Skill) -> bool:
    """退款 names 订单退款 beyond doubt, and 订单 does not. A read is easily made again."""
    if skill.effect == EFFECT_READ:
        return is_covered(subject, _topic(turn, skill))
    heads = (_HEAD.search(name) for name in _each_name(turn, skill))
    has_head = any(head and shared(subject, head[0]) for head in heads)
    return has_head and is_covered(subject, _names(turn, skill))


def _most_mentioned(turn: Turn, request: Request, calls: Sequence[Call]) -> list[Call]:
    """Those of which the subject has the most values, or their asker's name."""
    language = language_of(turn.request.text)

    def count(call: Call) -> int:
        words = Wording(language, in_language(call.step.response.names, language))
        values = from_struct(call.step.arguments)
        spoken = [words.spoken(p, values[p.name]) for p in call.skill.inputs if p.name in values]
        asker = call.approval.caller.split("/") if call.approval and not call.is_own else []
        texts = {str(each)[:100] for each in (*values.values(), *spoken, *asker)}
        own = (turn.catalog.normalize(text) for text in texts if len(text) > 1)
        said = turn.catalog.normalize(turn.request.text)
        return sum(bool(text and re.search(whole_word(text), said)) for text in own)

    counts = [count(call) for call in calls] if request.subject else []
    most = max(counts, default=0)
    return [call for call, own in zip(calls, counts, strict=False) if own == most > 0]


async def _with_said_values(turn: Turn, calls: Sequence[Call]) -> list[Call]:
    """The parsers know that 二月 is a period."""
    fitting = list[Call]()
    for call in (c for c in calls if calls[1:] and c.skill.id in turn.catalog.skills):
        found = await turn.extract(call.skill.id, turn.request.text, parsers_only=True)
        said = [name for name, source in found.sources.items() if source.origin == pb.ORIGIN_SAID]
        own, theirs = found.arguments.fields, call.step.arguments.fields
        fitting += [call] * (bool(said) and all(own.get(n) == theirs.get(n) for n in said))
    return fitting
