"""Decides whether a sentence is about approvals and jobs or is the pack's, and which it means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillyard.dialogue.fragments import spans_of
from skillyard.dialogue.tracking import cards, referents
from skillyard.dialogue.tracking.calls import Call
from skillyard.dialogue.tracking.requests import CANCEL, INBOX, STATUS, Request
from skillyard.steps.gate import SETTLED
from skillyard.steps.turn import Turn
from skillyard.text.language import matches
from skillyard.text.sentence import clauses, overlap
from skillyard.text.terms import is_covered
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Skill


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
    if _is_in_a_value(turn, request, routed):
        return None
    skills = _tracked_skills(turn, request, calls)
    rivals = _rivals(turn, request, routed)
    if not request.subject:
        leans = request.place or in_context
        if not leans and any(_takes_it_whole(turn, request, routed, each) for each in rivals):
            return None
        return Meant(request, calls) if _needs_no_name(request, routed, skills, calls) else None
    named, fit = await _named(turn, request, routed, skills)
    own = [call for call in calls if call.skill.id in {skill.id for skill in named}]
    fits = [_fit_of_rival(turn, request, routed, each) for each in rivals]
    outdone = max(fits, default=0) >= max(1, fit + cards.NAME_WEIGHT * len(request.nouns))
    if outdone and not _answers_sooner(request, routed, own):
        return None
    if request.word_class == "fetching":  # With any other word, it asks for a new one.
        jobs = [call for call in own if call.skill.job]
        only_named = jobs and cards.is_plainly(turn, request.subject, jobs[0].skill)
        return Meant(request, jobs) if only_named else None
    if not named:
        return await _by_values(turn, request, routed, calls, in_context=in_context)
    if not (own or request.is_explicit or any(skill.job for skill in named)):
        # 订单好了吗 is not about a refund that nobody asked for.
        unclaimed = routed.decision == pb.DECISION_REJECT or routed.skill == named[0].id
        undoes = request.kind == CANCEL and not any(fits)  # 撤回退款 never makes a refund.
        ours = unclaimed and (undoes or not _taken_by(routed))
        return Meant(request, [], named[0]) if ours else None
    plain = request.plain and not any(fits) and cards.is_plainly(turn, request.subject, named[0])
    return Meant(replace(request, plain=plain), own, named[0])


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


def _taken_by(routed: pb.Command) -> str:
    """The skill that the pack would call or ask about, if any."""
    return routed.skill if routed.decision in SETTLED else ""


def _is_in_a_value(turn: Turn, request: Request, routed: pb.Command) -> bool:
    """As its verb is in 告诉李明报表好了."""
    if not _taken_by(routed) or turn.catalog.described(routed.skill).job:
        return False
    spans = spans_of(routed.sources.values())
    return any(overlap(span, request.span) and span[0] < request.span[0] for span in spans)


def _tracked_skills(turn: Turn, request: Request, calls: Sequence[Call]) -> list[Skill]:
    """With those that an approver knows only from their calls."""
    catalog, of_approvals = turn.catalog, request.is_of_approvals
    skills = [s for s in catalog.where(is_tracked) if not of_approvals or catalog.needs_approval(s)]
    return skills + [call.skill for call in calls if call.skill.id not in catalog.skills]


def _needs_no_name(
    request: Request, routed: pb.Command, skills: Sequence[Skill], calls: Sequence[Call]
) -> bool:
    if request.is_explicit or request.kind == INBOX or calls:
        return True
    jobs = [skill.id for skill in skills if skill.job]
    if taken := _taken_by(routed):
        return taken in jobs  # It would start another.
    return bool(jobs) and request.word_class == "progress"


async def _named(
    turn: Turn, request: Request, routed: pb.Command, skills: Sequence[Skill]
) -> tuple[list[Skill], int]:
    """Those whose cards fit the words best, or else the one that the ranker takes them for."""
    phrase, subject = request.phrase, request.subject
    scored = [
        (cards.score(turn, phrase, s), s) for s in skills if cards.is_named_in(turn, phrase, s)
    ]
    if best := max((score for score, _ in scored), default=0):
        return [skill for score, skill in scored if score == best], best
    ranking = await turn.rerank(subject, await turn.recall(subject))
    sure = ranking.confidence >= turn.catalog.about.thresholds.act
    first = [s for s in skills if sure and s.id == ranking.candidates[0].skill]
    first = [skill for skill in first if skill.job or request.is_explicit]
    first = first or [skill for skill in skills if skill.job and skill.id == _taken_by(routed)]
    return first, max((cards.score(turn, phrase, skill) + 1 for skill in first), default=0)


async def _by_values(
    turn: Turn, request: Request, routed: pb.Command, calls: Sequence[Call], *, in_context: bool
) -> Meant | None:
    """For words that name no skill, such as li的 or 1500那个."""
    # 同意li休假 is no request for leave of the approver's own.
    decides = request.changes and request.is_of_approvals
    explicit = request.is_explicit or (decides and any(c.skill.id == routed.skill for c in calls))
    may_mean = explicit or (in_context and not _taken_by(routed))
    fitting = await referents.fitting(turn, request, calls) if may_mean else []
    if fitting or (explicit and not _taken_by(routed)):
        return Meant(replace(request, plain=False), fitting or calls)
    return None


def _rivals(turn: Turn, request: Request, routed: pb.Command) -> list[Skill]:
    """The pack's skills that a sentence with such a verb may ask for."""
    undone = routed.skill if routed.obstacle.kind == pb.OBSTACLE_KIND_UNDOING else ""
    skills = (turn.catalog.described(c.skill) for c in routed.candidates if c.skill != undone)
    return [skill for skill in skills if _is_a_rival(turn, request, routed, skill)]


def _is_a_rival(turn: Turn, request: Request, routed: pb.Command, skill: Skill) -> bool:
    has_the_verb = _has_the_verb(turn, request, skill)
    if skill.job:  # Its card may well list 报表好了吗, and that still starts no report.
        return has_the_verb and request.word_class != "progress"
    names = " ".join(cards.names_of(turn, skill))
    is_about_approvals = request.is_of_approvals and matches("approval_word", names)
    return has_the_verb or is_about_approvals or _would_answer(request, routed, skill)


def _has_the_verb(turn: Turn, request: Request, skill: Skill) -> bool:
    examples = cards.examples_of(turn, skill)
    if request.word_class == "fetching":  # The 给我 of 给我做个报表 fetches nothing.
        return any(matches("fetching", example) for example in examples)
    names = " ".join(cards.names_of(turn, skill))
    shown = request.cue in " ".join(examples)
    return bool(request.cue) and (shown or matches(request.word_class, names))


def _would_answer(request: Request, routed: pb.Command, skill: Skill) -> bool:
    """Whether it is the read that the pack has for a question in everyday words."""
    asks = request.kind == STATUS and not request.is_explicit
    return asks and skill.effect == EFFECT_READ and skill.id == _taken_by(routed)


def _takes_it_whole(turn: Turn, request: Request, routed: pb.Command, rival: Skill) -> bool:
    card = " ".join([*cards.names_of(turn, rival), *cards.examples_of(turn, rival)])
    asked_for = _has_the_verb(turn, request, rival) or _would_answer(request, routed, rival)
    return rival.id == _taken_by(routed) and asked_for and is_covered(request.nouns, card)


def _fit_of_rival(turn: Turn, request: Request, routed: pb.Command, rival: Skill) -> int:
    in_question = rival.id == routed.skill or cards.is_named_in(turn, routed.text, rival)
    if not (in_question and cards.score(turn, request.phrase, rival)):
        return 0
    return cards.score(turn, f"{request.phrase} {request.nouns}", rival)


def _answers_sooner(request: Request, routed: pb.Command, own: Sequence[Call]) -> bool:
    """A purchase that waits answers 我的采购批了吗. A read would first ask for a number."""
    asks = request.kind == STATUS and request.is_explicit
    lacking = routed.decision == pb.DECISION_ASK_ARGUMENT or not _taken_by(routed)
    return asks and request.word_class == "decided" and lacking and any(c.waits for c in own)
