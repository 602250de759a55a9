"""Step 4: from a ranking to a decision. Effects, the guard on writes, then arguments."""

from dataclasses import dataclass

from skillyard.backend import Backend
from skillyard.catalog import Catalog
from skillyard.deadline import Deadline
from skillyard.sentence import Clause
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_UNSPECIFIED, EFFECT_WRITE, Effect

DEFAULT_THRESHOLDS = Thresholds(execute=0.9, act=0.7, clarify=0.2, margin=0.05)
RUNNING = (pb.DECISION_EXECUTE, pb.DECISION_EXECUTE_LOGGED)
ACTING = (*RUNNING, pb.DECISION_CONFIRM)
_MAX_OFFERS = 3


def by_confidence(
    ranking: pb.RerankResponse, effect: Effect.ValueType, bounds: Thresholds
) -> pb.Command:
    """The decision table, for the first candidate."""
    first, *others = ranking.candidates
    if not ranking.confidence >= bounds.clarify:  # So that NaN declines too.
        return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_CONFIDENCE)
    tie = bool(others) and round(first.score - others[0].score, 9) <= bounds.margin
    if tie or ranking.confidence < bounds.act:
        return pb.Command(
            decision=pb.DECISION_CLARIFY,
            reason=pb.REASON_TIE if tie else pb.REASON_CONFIDENCE,
            skill=first.skill,
            offers=[candidate.skill for candidate in ranking.candidates[:_MAX_OFFERS]],
        )
    sure = ranking.confidence >= bounds.execute
    if effect == EFFECT_READ:
        decision = pb.DECISION_EXECUTE if sure else pb.DECISION_EXECUTE_LOGGED
    else:
        decision = pb.DECISION_EXECUTE if sure and effect == EFFECT_WRITE else pb.DECISION_CONFIRM
    return pb.Command(decision=decision, reason=pb.REASON_CONFIDENCE, skill=first.skill)


@dataclass(frozen=True)
class Gate:
    backend: Backend
    catalog: Catalog
    deadline: Deadline
    now: str

    async def decide(self, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
        command = await self._guard(clause, ranking)
        command.text = clause.text
        command.confidence = ranking.confidence
        command.candidates.extend(ranking.candidates)
        if command.skill:
            await self._fill_arguments(command)
        return command

    async def _guard(self, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
        if not ranking.candidates:
            return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_CONFIDENCE)
        effect = self._effect(ranking.candidates[0].skill)
        command = by_confidence(ranking, effect, self.catalog.about.thresholds)
        if clause.negated and not (clause.question and effect == EFFECT_READ):
            return pb.Command(decision=pb.DECISION_REJECT, reason=pb.REASON_NEGATION)
        if command.decision == pb.DECISION_REJECT or effect == EFFECT_READ:
            return command
        if clause.question and effect != EFFECT_UNSPECIFIED:
            return await self._best_read(clause, ranking)
        if clause.doubtful:
            return pb.Command(
                decision=pb.DECISION_CLARIFY, reason=pb.REASON_NOT_A_COMMAND, skill=command.skill
            )
        return command

    async def _best_read(self, clause: Clause, ranking: pb.RerankResponse) -> pb.Command:
        """Where a question goes when it ranks a write first."""
        about = self.catalog.about
        command = pb.Command(decision=pb.DECISION_CLARIFY, skill=ranking.candidates[0].skill)
        if reads := [c.skill for c in ranking.candidates if self._effect(c.skill) == EFFECT_READ]:
            request = pb.RerankRequest(text=clause.text, release=about.release, skills=reads)
            among_reads = await self.backend.rerank(request, self.deadline.left())
            read = by_confidence(among_reads, EFFECT_READ, about.thresholds)
            if read.decision in RUNNING:
                command = read
            else:
                command.offers.extend(c.skill for c in among_reads.candidates[:_MAX_OFFERS])
        command.reason = pb.REASON_QUESTION
        return command

    async def _fill_arguments(self, command: pb.Command) -> None:
        request = pb.ExtractArgumentsRequest(
            text=command.text, release=self.catalog.about.release, skill=command.skill, now=self.now
        )
        found = await self.backend.extract_arguments(request, self.deadline.left())
        command.arguments.CopyFrom(found.arguments)
        command.problems.extend(found.problems)
        if found.problems and command.decision in ACTING:
            command.decision, command.reason = pb.DECISION_ASK_ARGUMENT, pb.REASON_ARGUMENTS

    def _effect(self, skill: str) -> Effect.ValueType:
        return self.catalog.skill(skill).effect
