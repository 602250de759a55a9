"""Chooses what is said about approvals and jobs, by those who asked and by those who decide."""

import random
from collections.abc import Sequence

from loadtest.simulation.claims import Claim, Says, claims_in, decision_in, question_in
from loadtest.simulation.history import Act, Message, Turn
from loadtest.simulation.vocabulary import CHINESE

WORDS: dict[str, dict[Act, tuple[str, ...]]] = {
    "zh": {
        Act.YES: ("确认", "好的", "嗯"),
        Act.NO: ("取消", "算了", "不用了"),
        Act.INBOX: ("有什么要我审批的",),
        Act.APPROVE: ("批准{}",),
        Act.REFUSE: ("驳回{}", "驳回{}，金额不对"),
        Act.STATUS: ("{}怎么样了", "{}好了吗"),
        Act.STOP: ("取消{}", "撤回{}"),
        Act.REVIEW: ("{}怎么样了",),
    },
    "en": {
        Act.YES: ("yes", "go ahead"),
        Act.NO: ("cancel", "no"),
        Act.INBOX: ("anything to approve?",),
        Act.APPROVE: ("approve {}",),
        Act.REFUSE: ("refuse {}", "reject {} because it is wrong"),
        Act.STATUS: ("status of {}", "is {} ready?"),
        Act.STOP: ("cancel {}", "withdraw {}"),
        Act.REVIEW: ("status of {}",),
    },
}
_FIRST = {"zh": "第1个", "en": "the first"}
_OWN_JOBS = {"zh": "我有哪些任务", "en": "list my jobs"}


class Follower:
    def __init__(self, chance: random.Random, language: str) -> None:
        self._chance, self._language = chance, language

    def as_asker(self, caller: str, base: Turn, heard: Sequence[Turn]) -> Message | None:
        """None if the asker goes on with commands."""
        chance = self._chance
        if decision_in(base.reply) and chance.random() < 0.9:
            return self.answer(caller, base)
        if stop := self._stop(caller, base, 0.4):
            return stop
        known = [c for turn in heard for c in claims_in(turn.reply) if c.id and c.command.verb]
        if not known or chance.random() > (0.15 if question_in(base.reply) else 0.5):
            return None
        act, call = chance.choice([Act.STATUS, Act.STOP]), chance.choice(known[-3:])
        within = base if chance.random() < 0.7 else None
        if chance.random() < 0.7:
            return self.about(caller, act, within, call.id)
        return Message(caller, act, self._worded(act, self._name(call)), within)

    def in_haste(self, turn: Turn) -> Message | None:
        """Stopping a job that writes takes two turns, and it runs on meanwhile."""
        asked = turn.message.act in (Act.STOP, Act.NO) and decision_in(turn.reply)
        hurries = asked and self._chance.random() < 0.8
        return self.answer(turn.message.caller, turn) if hurries else None

    def on_second_thoughts(self, turn: Turn) -> Message | None:
        return self._stop(turn.message.caller, turn, 0.2)

    def _stop(self, caller: str, base: Turn, rate: float) -> Message | None:
        running = [c for c in claims_in(base.reply) if c.says == Says.RUNNING and c.id]
        if running and self._chance.random() < rate:
            return self.about(caller, Act.STOP, base, self._chance.choice(running).id)
        return None

    def answer(self, caller: str, base: Turn) -> Message:
        """To its question about an approval or a job."""
        question = decision_in(base.reply)
        if question and question.says == Says.WHICH_CALL:
            return Message(caller, Act.ANSWER, _FIRST[self._language], base)
        return self.about(caller, Act.YES if self._chance.random() < 0.85 else Act.NO, base)

    def about(self, caller: str, act: Act, base: Turn | None, *ids: str) -> Message:
        return Message(caller, act, self._worded(act, " ".join(ids)), base, about=ids)

    def from_inbox(self, caller: str, act: Act, inbox: Turn) -> Message | None:
        first = next((claim.id for claim in claims_in(inbox.reply) if claim.id), "")
        text = self._worded(act, _FIRST[self._language])
        return Message(caller, act, text, inbox, about=(first,)) if first else None

    def own_jobs(self, caller: str) -> Message:
        return Message(caller, Act.REVIEW, _OWN_JOBS[self._language], None)

    def _worded(self, act: Act, subject: str) -> str:
        return self._chance.choice(WORDS[self._language][act]).format(subject)

    def _name(self, call: Claim) -> str:
        return CHINESE[call.command.verb] if self._language == "zh" else f"my {call.command.verb}"
