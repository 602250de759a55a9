"""Compares two runs of the same cases, and finds the regressions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1.router_pb2 import DECISION_EXECUTE, REASON_READING
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.breaking_changes import is_first_effect
from skillyard_server.labels import Label
from skillyard_server.labels.messages import row_of
from skillyard_skills.pack import Pack

# Any edit moves a few borderline rows, so labelled rows are judged in sum. A card's own tests are
# its author's word, and each of them counts, but for a single borderline one.
_SLIP = 0.05
_PACK_TOLERANCE = 0.005
_SKILL_TOLERANCE, _SKILL_ROWS = 0.1, 2
_TURNS_TOLERANCE, _EXTRA_TURNS = 0.1, 3
_CHANGES, _SENTENCES = 500, 5
_VERDICTS = ("broken", "slipped", "fixed", "changed")


@dataclass(frozen=True)
class Pair:
    """One case's outcomes, and the packs that gave them."""

    before: Outcome
    after: Outcome
    served: Pack
    draft: Pack

    @property
    def loss(self) -> int:
        """1 if it broke, and -1 if it was mended."""
        lost = self.before.passes - self.after.passes
        return lost if lost and not (self.before.case.writes_only or self.drifts) else 0

    @property
    def is_a_cards_own(self) -> bool:
        return self.before.case.card_test or self.before.case.example

    @property
    def is_borderline(self) -> bool:
        """It sat on a bound and has slipped across, or two offers have changed places."""
        old, new = self.before, self.after
        return (old.first == new.first and self._barely_moves) or 0 < new.turns <= old.turns

    @property
    def drifts(self) -> bool:
        """It has barely moved, among cards that the edit left alone, and no task is lost by it."""
        old, new = self.before, self.after
        return (
            self._barely_moves
            and (old.first == new.first or (old.turns > 0 and new.turns > 0))
            and all(self.served.text_of(s) == self.draft.text_of(s) for s in (old.first, new.first))
            and self.served.files != self.draft.files
        )

    @property
    def wrong_writes(self) -> set[str]:
        """The writes that the sentence has moved to, and does not ask for."""
        old, new, case = self.before, self.after, self.before.case
        # A first offer is one 对 away. A write that only the guard on questions holds back takes
        # the same words said as a command. Both count if the sentence had been settled.
        near = {*new.command.offers[:1], *self._held_back}
        taken = new.settled | (near if old.chosen in old.settled else set())
        had = old.settled | ({old.chosen} if self.drifts else set())
        writes = {skill for skill in taken - had if self._writes(skill)}
        if case.negative or not case.verified:
            # No label says where it belongs, so the served release's word stands. A new skill,
            # which that release could not choose, may have its own sentences and near misses.
            if old.settled or (not case.negative and old.likely not in ("", case.skill)):
                its_own = writes if case.negative else {case.skill}
                writes -= its_own - self.served.entries.keys()
                return {skill for skill in writes if not self._is_taught_to(skill)}
            if case.writes_only:
                return set()
        return {skill for skill in writes if (skill == case.skill) == case.negative}

    @property
    def unasked_loss(self) -> int:
        """1 if it newly runs a wrong write unasked, and -1 if it no longer does."""
        case, chosen = self.before.case, self.after.chosen
        its_example = case.text in _examples(self.draft, chosen)
        if case.writes_only and its_example and self._is_taught_to(chosen):
            return 0
        return self.after.wrong_write - self.before.wrong_write

    @property
    def call_loss(self) -> int:
        """1 if it lost its stated arguments, and -1 if it gained them. Its skill is `loss`."""
        old, new = self.before, self.after
        judged = (old.passes and new.passes) or (old.case.example and not self.drifts)
        return old.exact - new.exact if judged else 0

    @property
    def spoils_arguments(self) -> bool:
        """Where the true ones are not stated, what was read before stands in for them."""
        case = self.before.case
        if case.is_a_call or case.writes_only or (case.example and not case.verified):
            return False
        old, new = self.before.arguments, self.after.arguments
        both_hit = self.before.hit and self.after.hit and self.after.command.skill
        return bool(both_hit) and any(new.get(name) != value for name, value in old.items())

    @property
    def verdict(self) -> str:
        """Empty if nothing that a speaker would notice has changed."""
        if self.wrong_writes:
            return "broken"
        if self.loss > 0 or self.call_loss > 0 or self.spoils_arguments or self.unasked_loss > 0:
            return "slipped" if self.loss > 0 and self.is_borderline else "broken"
        if self.before.passes > self.after.passes and self.drifts:
            return "slipped"
        old, new = ((o.chosen, o.command.decision, o.arguments) for o in (self.before, self.after))
        return "fixed" if self.loss < 0 or self.call_loss < 0 else "changed" if old != new else ""

    @property
    def changes_effect(self) -> bool:
        """Of its own skill, whose author then wants the confirmation that it costs."""
        old, new = (p.entries.get(self.before.case.skill or "") for p in (self.served, self.draft))
        return bool(old and new and old.skill.effect != new.skill.effect)

    @property
    def _barely_moves(self) -> bool:
        return abs(self.before.command.confidence - self.after.command.confidence) < _SLIP

    @property
    def _held_back(self) -> set[str]:
        """The skill that is newly likely, though the answer may be the same.

        Nobody has said what traffic means, so there it counts only against that skill's own edit,
        and not where the sentence reads better for another.
        """
        old, new, skill = self.before, self.after, self.after.likely
        others_edit = self.served.files != self.draft.files and (
            self.served.text_of(skill) == self.draft.text_of(skill)
        )
        is_traffic = old.case.writes_only and not old.case.verified
        if is_traffic and (others_edit or new.command.reason == REASON_READING):
            return set()
        return {skill} - {old.first}

    def _writes(self, skill: str) -> bool:
        """In either pack, or a draft could hide a write by calling it a read.

        An effect that was only assumed still guards the sentences that have a label.
        """
        believed = not self.before.case.verified and is_first_effect(self.served, self.draft, skill)
        packs = [self.draft] if believed else [self.served, self.draft]
        entries = (pack.entries.get(skill) for pack in packs)
        return any(entry and entry.skill.effect != EFFECT_READ for entry in entries)

    def _is_taught_to(self, skill: str) -> bool:
        """Whether the skill's new examples outweigh the served release's word on the sentence.

        Where a skill had no examples, that release could only guess from its description.
        """
        old, case = self.before, self.before.case
        had, has = (_examples(pack, skill) for pack in (self.served, self.draft))
        if case.negative or case.verified or not has - had:
            return False
        guessed = old.command.decision != DECISION_EXECUTE and not any(
            _examples(self.served, each) for each in old.settled or [old.first]
        )
        if case.text in has:  # A question is no example of a write, and goes to a read.
            return self.after.chosen == skill and (guessed or not had)
        return guessed


def _examples(pack: Pack, skill: str) -> set[str]:
    return set(pack.entries[skill].skill.card.examples) if skill in pack.entries else set()


def compare(
    before: Sequence[Outcome], after: Sequence[Outcome], served: Pack, draft: Pack
) -> pb.Comparison:
    pairs = [Pair(old, new, served, draft) for old, new in zip(before, after, strict=True)]
    tests = [pair for pair in pairs if pair.before.case.is_test]
    changed = _changed(pairs)
    moves = dict.fromkeys((p.before.chosen, p.after.chosen, p.before.case.text) for p in pairs)
    return pb.Comparison(
        before=figures_of(before),
        after=figures_of(after),
        regressions=[
            *_of_writes(pairs),
            *_of_skills(tests),
            *_of_examples(pairs),
            *_of_calls(pairs),
            *_of_the_pack(tests),
        ],
        changes=map(_change, changed[:_CHANGES]),
        changed=len(changed),
        moves=skill_pairs((old, new, text) for old, new, text in moves if old != new),
    )


def summary_of(comparison: pb.Comparison) -> pb.Comparison:
    """Without the sentences."""
    return pb.Comparison(
        before=comparison.before,
        after=comparison.after,
        regressions=comparison.regressions,
        changed=comparison.changed,
    )


def figures_of(outcomes: Sequence[Outcome]) -> pb.Figures:
    calls = [o for o in outcomes if o.case.is_a_call]
    outcomes = [o for o in outcomes if o.case.is_test]
    tasks = [o for o in outcomes if o.case.is_task]
    hits, turns = [o for o in tasks if o.hit], [o.turns for o in tasks if o.turns]
    found = sum(len(o.arguments) for o in hits)
    return pb.Figures(
        tasks=len(tasks),
        hits=len(hits),
        successes=len(turns),
        turns=fmean(turns) if turns else 0.0,
        arguments=found + sum(len(o.command.problems) for o in hits),
        arguments_found=found,
        negatives=len(outcomes) - len(tasks),
        false_triggers=sum(not o.passes for o in outcomes if not o.case.is_task),
        wrong_writes=sum(o.wrong_write for o in outcomes),
        calls=len(calls),
        exact_calls=sum(o.exact for o in calls),
        done_calls=sum(o.exact and o.acts for o in calls),
        acted_calls=sum(o.acts for o in (*calls, *(o for o in outcomes if not o.case.skill))),
    )


def skill_pairs(rows: Iterable[tuple[str, str, str]]) -> list[pb.SkillPair]:
    """From rows of two names and a sentence. The most frequent pair comes first."""
    sentences = defaultdict(list)
    for first, second, text in rows:
        sentences[first, second].append(text)
    return [
        pb.SkillPair(
            first=a, second=b, count=len(own), sentences=[*dict.fromkeys(own)][:_SENTENCES]
        )
        for (a, b), own in sorted(sentences.items(), key=lambda item: (-len(item[1]), item[0]))
    ]


def _changed(pairs: Sequence[Pair]) -> list[Pair]:
    """The gravest first. A sentence that several cards hold is listed once."""
    changed = [pair for pair in pairs if pair.verdict]
    changed.sort(key=lambda pair: (_VERDICTS.index(pair.verdict), not pair.before.case.verified))
    by_text: dict[str, Pair] = {}
    for pair in changed:
        by_text.setdefault(pair.before.case.text, pair)
    return list(by_text.values())


def _of_writes(pairs: Sequence[Pair]) -> Iterable[pb.Regression]:
    """One is enough, and no gain elsewhere makes up for it."""
    moves = {(skill, pair.before.case.text) for pair in pairs for skill in pair.wrong_writes}
    for skill, taken in Counter(skill for skill, _ in sorted(moves)).most_common():
        regression = _regression(pb.REGRESSION_KIND_MOVED_TO_WRITE, taken, pairs, skill)
        if pairs[0].draft.entries[skill].skill.effect == EFFECT_READ:
            regression.detail = "the draft calls it a read, but it is not served as one"
        yield regression


def _of_examples(pairs: Sequence[Pair]) -> Iterable[pb.Regression]:
    examples = [pair for pair in pairs if pair.before.case.example and pair.before.case.verified]
    for skill, own in _by_skill(examples):
        if lost := sum(pair.loss > 0 and not pair.is_borderline for pair in own):
            yield _regression(pb.REGRESSION_KIND_EXAMPLES, lost, own, skill)
        if lost := sum(pair.spoils_arguments for pair in own):
            yield _regression(pb.REGRESSION_KIND_ARGUMENTS, lost, own, skill)


def _of_skills(pairs: Sequence[Pair]) -> Iterable[pb.Regression]:
    for skill, own in _by_skill(pairs):
        tests = [pair for pair in own if pair.before.case.card_test]
        rows = [pair for pair in own if skill and not pair.before.case.card_test]
        failed = [pair for pair in tests if pair.loss > 0]
        if len(failed) > 1 or not all(pair.is_borderline for pair in failed):
            yield _regression(pb.REGRESSION_KIND_CARD_TEST, len(failed), tests, skill)
        if (lost := sum(p.loss for p in rows)) >= max(_SKILL_ROWS, _SKILL_TOLERANCE * len(rows)):
            yield _regression(pb.REGRESSION_KIND_HITS, lost, rows, skill)
        if lost := sum(pair.spoils_arguments for pair in own):
            yield _regression(pb.REGRESSION_KIND_ARGUMENTS, lost, own, skill)


def _of_calls(pairs: Sequence[Pair]) -> Iterable[pb.Regression]:
    """Each of a card's own counts. A row counts unless another row's gain makes up for it."""
    calls = [pair for pair in pairs if pair.before.case.is_a_call]
    balance = sum(pair.call_loss for pair in calls if not pair.is_a_cards_own)
    for skill, own in _by_skill(calls):
        rows = [pair for pair in own if not pair.is_a_cards_own]
        lost = sum(pair.call_loss for pair in rows)
        if lost < (1 if balance > 0 else max(_SKILL_ROWS, _SKILL_TOLERANCE * len(rows))):
            lost = 0
        if lost := lost + sum(pair.call_loss > 0 for pair in own if pair.is_a_cards_own):
            yield _regression(pb.REGRESSION_KIND_CALLS, lost, own, skill)


def _of_the_pack(pairs: Sequence[Pair]) -> Iterable[pb.Regression]:
    rows = [pair for pair in pairs if not pair.before.case.card_test]
    tasks = [pair for pair in rows if pair.before.case.is_task]
    others = [pair for pair in rows if not pair.before.case.is_task]
    for kind, own in (pb.REGRESSION_KIND_HITS, tasks), (pb.REGRESSION_KIND_FALSE_TRIGGERS, others):
        if (lost := sum(pair.loss for pair in own)) > _PACK_TOLERANCE * len(own):
            yield _regression(kind, lost, own)
    if (lost := sum(pair.unasked_loss for pair in pairs)) > 0:
        yield _regression(pb.REGRESSION_KIND_WRONG_WRITES, lost, pairs)
    done = [p for p in pairs if p.before.turns and p.after.turns and not p.changes_effect]
    extra = sum(pair.after.turns - pair.before.turns for pair in done)
    if extra >= max(_EXTRA_TURNS, _TURNS_TOLERANCE * sum(pair.before.turns for pair in done)):
        yield _regression(pb.REGRESSION_KIND_TURNS, extra, done)


def _by_skill(pairs: Iterable[Pair]) -> list[tuple[str, list[Pair]]]:
    by_skill = defaultdict(list)
    for pair in pairs:
        by_skill[pair.before.case.skill or ""].append(pair)
    return sorted(by_skill.items())


def _regression(
    kind: pb.RegressionKind.ValueType, lost: int, of: Sequence[Pair], skill: str = ""
) -> pb.Regression:
    return pb.Regression(kind=kind, skill=skill, lost=lost, total=len(of))


def _change(pair: Pair) -> pb.SentenceChange:
    case = pair.before.case
    before, after = (
        pb.Answer(
            skill=outcome.first,
            instead=outcome.chosen if outcome.chosen != outcome.first else "",
            decision=outcome.command.decision,
            confidence=outcome.command.confidence,
            arguments=outcome.command.arguments,
            call_confidence=outcome.command.call_confidence,
        )
        for outcome in (pair.before, pair.after)
    )
    row = row_of(Label(case.text, case.skill, case.arguments, case.now))
    return pb.SentenceChange(
        row=row, negative=case.negative, verdict=pair.verdict, before=before, after=after
    )
