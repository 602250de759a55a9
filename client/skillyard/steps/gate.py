"""Step 4: from a ranking to a decision. Effects, the guard on writes, then arguments."""

import math
from collections.abc import Iterable, Iterator, Sequence

from skillyard.steps.dictation import holds_only_values, without_dictation
from skillyard.steps.targets import take_targets
from skillyard.steps.turn import Turn
from skillyard.steps.weighing import weighed
from skillyard.text.language import matches
from skillyard.text.sentence import Clause, clauses, corrected, relaxed
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    EFFECT_UNSPECIFIED,
    EFFECT_WRITE,
    KIND_COMPOSITE,
    PROBLEM_CODE_DOUBTFUL,
    PROBLEM_CODE_MISSING,
    PROBLEM_CODE_NOT_ALLOWED,
    ArgumentProblem,
    Skill,
)

DEFAULT_THRESHOLDS = Thresholds(execute=0.9, act=0.7, clarify=0.2, margin=0.05)
RUNNING = (pb.DECISION_EXECUTE, pb.DECISION_EXECUTE_LOGGED)
ACTING = (*RUNNING, pb.DECISION_CONFIRM)
SETTLED = (*ACTING, pb.DECISION_ASK_ARGUMENT)
_MAX_OFFERS = 3
_HINT = "This is only the best guess. Ask whether it is right, or state the value plainly."


def by_confidence(ranking: pb.RerankResponse, skill: Skill, bounds: Thresholds) -> pb.Command:
    """The decision table, for `skill`, the first candidate."""
    first, *others = ranking.candidates
    if not ranking.confidence >= bounds.clarify:  # So that NaN declines too.
        return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_CONFIDENCE)
    tie = bool(others) and round(first.score - others[0].score, 9) <= bounds.margin
    if tie or ranking.confidence < (bounds.execute if skill.kind == KIND_COMPOSITE else bounds.act):
        return pb.Command(
            decision=pb.DECISION_CLARIFY,
            reason=pb.REASON_TIE if tie else pb.REASON_CONFIDENCE,
            skill=first.skill,
            offers=[candidate.skill for candidate in ranking.candidates[:_MAX_OFFERS]],
        )
    decision = _action(skill, sure=ranking.confidence >= bounds.execute)
    return pb.Command(decision=decision, reason=pb.REASON_CONFIDENCE, skill=first.skill)


def settle(command: pb.Command, catalog: Catalog, reason: pb.Reason.ValueType) -> None:
    """Decide again, now that the command's skill is certain and its arguments have changed."""
    if command.problems:
        command.decision, command.reason = pb.DECISION_ASK_ARGUMENT, pb.REASON_ARGUMENTS
        return
    skill = catalog.skill(command.skill)
    shown = command.inferred and skill.effect != EFFECT_READ
    sure = command.call_confidence >= catalog.about.thresholds.execute and not shown
    command.decision, command.reason = _action(skill, sure=sure), reason


def take_arguments(
    command: pb.Command, found: pb.ExtractArgumentsResponse, bounds: Thresholds
) -> None:
    command.MergeFrom(pb.Command(arguments=found.arguments, sources=found.sources))
    command.problems.extend(problems := take_targets(command, found))
    command.changes.extend(found.changes)
    command.inferred |= any(change.HasField("to") for change in found.changes)
    chosen = command.reason == pb.REASON_CHOSEN
    command.problems.extend(_doubtful(found, 1.0 if chosen else command.confidence, bounds))
    misread = any(p.field and p.code != PROBLEM_CODE_MISSING for p in problems)
    command.call_confidence = 0.0 if misread else command.confidence * (1 - found.doubt)
    command.inferred |= any(source.origin == pb.ORIGIN_MODEL for source in found.sources.values())
    command.inferred |= found.doubt > 1 - bounds.execute


def decline_if_not_allowed(command: pb.Command) -> None:
    """Asking for another value would only invite the same one again."""
    if command.decision in SETTLED and (barred := not_allowed(command.problems)):
        command.decision, command.reason = pb.DECISION_REJECT, pb.REASON_NOT_ALLOWED
        command.ClearField("problems")
        command.problems.extend(barred)


def not_allowed(problems: Iterable[ArgumentProblem]) -> list[ArgumentProblem]:
    return [problem for problem in problems if problem.code == PROBLEM_CODE_NOT_ALLOWED]


def stop(command: pb.Command, obstacle: pb.Obstacle) -> None:
    """Nothing is run or offered to be run, unless the speaker says to go on."""
    statement = obstacle.kind == pb.OBSTACLE_KIND_NO_REQUEST
    command.decision = pb.DECISION_CLARIFY
    command.reason = pb.REASON_NOT_A_COMMAND if statement else pb.REASON_UNEXPLAINED
    command.offers[:] = [command.skill]
    command.obstacle.CopyFrom(obstacle)


async def decide(turn: Turn, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
    """Where the ranking alone leads to no call, the candidates' readings count too."""
    command = await _decide(turn, clause, ranking)
    if command.decision in ACTING or not (better := await weighed(turn, clause.said, ranking)):
        return command
    second = await _decide(turn, clause, better)
    if second.decision not in (ACTING if command.decision in SETTLED else SETTLED):
        return command
    second.confidence = ranking.confidence
    second.ClearField("candidates")
    second.candidates.extend(ranking.candidates)
    second.inferred |= turn.catalog.skill(second.skill).effect != EFFECT_READ
    second.reason = pb.REASON_READING if second.reason == pb.REASON_CONFIDENCE else second.reason
    return second


async def _decide(turn: Turn, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
    judged, bounds = await _without_values(turn, clause, ranking), turn.catalog.about.thresholds
    command = await _guard(turn, judged, ranking)
    command.text, command.said = clause.text, clause.said
    command.confidence = ranking.confidence
    command.candidates.extend(ranking.candidates)
    if not command.skill:
        return command
    settled = command.decision in SETTLED
    # A question about the skill shows no arguments, but a caller who only routes gets them.
    with_model = (settled or turn.request.route_only) and not clause.reworded
    found = await turn.extract(command.skill, clause.said, parsers_only=not with_model)
    take_arguments(command, found, bounds)
    # A caller that has chosen the skill needs no verb.
    stopped = found.obstacle.words or (found.HasField("obstacle") and not turn.request.skill)
    if stopped and (settled or command.reason == pb.REASON_NOT_A_COMMAND):
        stop(command, found.obstacle)
    elif command.reason == pb.REASON_NOT_A_COMMAND:
        stop(command, pb.Obstacle(kind=pb.OBSTACLE_KIND_NO_REQUEST))
    if command.decision not in SETTLED:
        return command
    skill = turn.catalog.skill(command.skill)
    unfamiliar = skill.effect == EFFECT_WRITE and not _is_understood(turn, clause, found, skill)
    command.inferred |= unfamiliar or judged != clause or clause.joined
    # Another command of the sentence may have named another place than the speaker's own.
    command.inferred |= found.by_scope and clause.shares_sentence
    # A read that a question fell back on was judged among the reads, and not by this confidence.
    doubted = found.doubt and command.reason != pb.REASON_QUESTION
    if doubted and not command.problems and command.call_confidence < _for_guesses(bounds):
        # The skill is then the more doubtful part.
        command.decision = pb.DECISION_CLARIFY
        offers = (turn.catalog.skill(c.skill) for c in ranking.candidates[:_MAX_OFFERS])
        command.offers.extend(skill.id for skill in offers if _may_reach(judged, skill))
    elif command.problems or command.inferred or found.doubt:
        reason = pb.REASON_INFERRED if command.inferred else command.reason
        settle(command, turn.catalog, pb.REASON_UNFAMILIAR if unfamiliar else reason)
    # Whatever its own effect, its words may govern a write beside it.
    command.inferred |= found.unfamiliar and clause.shares_sentence
    return command


def confirm_if_partly_understood(commands: Sequence[pb.Command], catalog: Catalog) -> None:
    """Words that were not understood may govern any write of their sentence: 让小王查一下温度，
    然后把转速调到800."""
    if any(command.decision not in SETTLED or command.inferred for command in commands):
        confirm_writes(commands, catalog)


def confirm_writes(commands: Sequence[pb.Command], catalog: Catalog) -> None:
    for command in (c for c in commands if c.decision in SETTLED and not c.inferred):
        if catalog.skill(command.skill).effect != EFFECT_READ:
            command.inferred = True
            settle(command, catalog, pb.REASON_INFERRED)


def _is_understood(
    turn: Turn, clause: Clause, found: pb.ExtractArgumentsResponse, skill: Skill
) -> bool:
    sentence = turn.catalog.normalize(turn.request.text)
    if corrected(sentence) != sentence:
        return False  # Nobody read what was dropped, and a 等一下 may mean "not yet".
    if turn.request.skill and holds_only_values(clause.text, found, skill, turn.catalog):
        return True
    return not found.unfamiliar


def _doubtful(
    found: pb.ExtractArgumentsResponse, confidence: float, bounds: Thresholds
) -> Iterator[ArgumentProblem]:
    """If the call is too doubtful, and its values more so than its skill: the worst of them."""
    asked = {problem.field for problem in found.problems}
    doubts = {name: doubt for name, doubt in sorted(found.doubts.items()) if name not in asked}
    trust = math.prod(1 - doubt for doubt in doubts.values())
    if trust * confidence < _for_guesses(bounds) and trust < confidence:
        name = max(doubts, key=doubts.__getitem__)
        guess = found.arguments.fields.get(name)
        yield ArgumentProblem(code=PROBLEM_CODE_DOUBTFUL, field=name, actual=guess, hint=_HINT)


def _for_guesses(bounds: Thresholds) -> float:
    return max(bounds.act, bounds.act_on_guesses)


async def _without_values(turn: Turn, clause: Clause, ranking: pb.RerankResponse) -> Clause:
    """Values are not grammar: what would bar the skill is looked for again without them."""
    if not ranking.candidates or clause.shares_sentence:
        return clause  # It was judged together with the others, when the sentence was split.
    skill = turn.catalog.skill(ranking.candidates[0].skill)
    if _may_reach(clause, skill) and not clause.negated:
        return clause
    found = await turn.extract(skill.id, clause.said, parsers_only=True)
    (bare,) = clauses(without_dictation(clause, found, skill, turn.catalog), split=False)
    return relaxed(clause, bare)


def _action(skill: Skill, *, sure: bool) -> pb.Decision.ValueType:
    sure = sure and skill.kind != KIND_COMPOSITE
    if skill.effect == EFFECT_READ:
        return pb.DECISION_EXECUTE if sure else pb.DECISION_EXECUTE_LOGGED
    return pb.DECISION_EXECUTE if sure and skill.effect == EFFECT_WRITE else pb.DECISION_CONFIRM


async def _guard(turn: Turn, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
    if not ranking.candidates:
        return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_CONFIDENCE)
    skill = turn.catalog.skill(ranking.candidates[0].skill)
    command = by_confidence(ranking, skill, turn.catalog.about.thresholds)
    if clause.negated and not (clause.question and _only_looks(skill)):
        return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_NEGATION)
    if command.decision == pb.DECISION_REJECT:
        return command
    if _may_reach(clause, skill):
        offers = [o for o in command.offers if _may_reach(clause, turn.catalog.skill(o))]
        # A write that the question cannot mean may be all that made the read doubtful.
        rivalled = clause.question and skill.effect == EFFECT_READ and offers != command.offers
        if rivalled and (read := await _best_read(turn, clause, ranking)).decision in RUNNING:
            return read
        command.offers[:] = offers
        return command
    if clause.question and skill.effect != EFFECT_UNSPECIFIED:
        return await _best_read(turn, clause, ranking)
    return pb.Command(decision=pb.DECISION_CLARIFY, reason=pb.REASON_NOT_A_COMMAND, skill=skill.id)


def _may_reach(clause: Clause, skill: Skill) -> bool:
    barred = clause.doubtful or (clause.question and skill.effect != EFFECT_UNSPECIFIED)
    return _only_looks(skill) or not barred or (_answers(skill) and not clause.doubtful)


def _only_looks(skill: Skill) -> bool:
    """A job is costly, so it meets a write's guard even if it only reads."""
    return skill.effect == EFFECT_READ and not skill.job


def _answers(skill: Skill) -> bool:
    """Whether a question may ask for it. A job's card has to show one."""
    shown = (matches("lookup", example.lower()) for example in skill.card.examples)
    return skill.effect == EFFECT_READ and (not skill.job or any(shown))


async def _best_read(turn: Turn, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
    """Where a question goes when it ranks a write first."""
    catalog = turn.catalog
    command = pb.Command(decision=pb.DECISION_CLARIFY, skill=ranking.candidates[0].skill)
    if reads := [c for c in ranking.candidates if _answers(catalog.skill(c.skill))]:
        among_reads = await turn.rerank(clause.ranked, reads)
        first = catalog.skill(among_reads.candidates[0].skill)
        read = by_confidence(among_reads, first, catalog.about.thresholds)
        if read.decision in RUNNING:
            command = read
        else:
            command.offers.extend(c.skill for c in among_reads.candidates[:_MAX_OFFERS])
    command.reason = pb.REASON_QUESTION
    return command
