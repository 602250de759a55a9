"""Chooses what is said next, from the text of the replies that were heard."""

import random
from dataclasses import replace
from itertools import count

from loadtest.simulation.claims import Says, question_in, questions_in
from loadtest.simulation.follower import WORDS, Follower
from loadtest.simulation.history import Act, Message, Turn
from loadtest.simulation.vocabulary import ASIDES, OTHER, OWNER, VAGUE, Command

_VERBS = ("ship", "ship", "ship", "start", "start", "tune", "overhaul", "show", "inspect", VAGUE)
_DEFERRED_VERBS = ("refund", "migrate", "pay", "build") * 2 + ("settle", "survey")
_CORRECTION = {"zh": "不对，是{}", "en": "no, I meant {}"}
_REMOVAL = {"zh": "{}号不要", "en": "except {}"}
_ADDITION = {"zh": "再加上{}号", "en": "add {}"}
_CHATTER = {"zh": ["嗯？", "今天真热"], "en": ["huh?", "nice weather"]}
_THEN = {"zh": "，然后", "en": " and then "}
_ACTS = (Act.COMMAND, Act.YES, Act.NO, Act.CORRECTION, Act.ANSWER, Act.ASIDE)
# How often each of them follows each question.
_WEIGHTS: dict[Says | None, tuple[int, ...]] = {
    None: (12, 1, 1, 2, 0, 1),
    Says.CONFIRM: (2, 8, 4, 2, 0, 2),
    Says.SUGGESTED: (2, 8, 2, 1, 0, 1),
    Says.WHICH_VALUE: (2, 1, 2, 0, 8, 2),
    Says.WHICH_SKILL: (2, 1, 2, 0, 8, 2),
}


class Speaker:
    def __init__(self, chance: random.Random) -> None:
        self.heard: list[Turn] = []
        """The owner's turns, in the order in which their replies came."""
        self._chance = chance
        self._language = "en" if chance.random() < 0.2 else "zh"
        self.follower = Follower(chance, self._language)
        self.defers = chance.random() < 0.5
        """Whether some of its commands are for approvals and jobs."""
        self._jobs, self._levels = count(1001), count(101)

    def next_message(self) -> Message:
        chance, base = self._chance, self._base()
        question = question_in(base.reply) if base else None
        asked = question.says if question else None
        caller = OTHER if question and chance.random() < 0.08 else OWNER
        if base and (following := self.follower.as_asker(caller, base, self.heard)):
            return following
        message = Message(caller, self._act(base, asked), "", base)
        self._word(message, asked)
        return message

    def _base(self) -> Turn | None:
        """The newest conversation, or an old one that asked something, most often the last such."""
        chance, heard = self._chance, self.heard
        if not heard:
            return None
        old = [turn for turn in heard[:-1] if question_in(turn.reply)]
        # An old conversation that asks again is followed up: that is where a second run would be.
        revived = heard[-1].message.base not in (None, *heard[-2:-1])
        rate = 0.2 * (not revived) if question_in(heard[-1].reply) else 0.65
        if old and chance.random() < rate:
            return old[-1] if chance.random() < 0.7 else chance.choice(old)
        return heard[-1]

    def _act(self, base: Turn | None, asked: Says | None) -> Act:
        if base is None:
            return Act.COMMAND
        weights = dict(zip(_ACTS, _WEIGHTS[asked], strict=True))
        if asked == Says.CONFIRM and questions_in(base.reply)[1:]:
            weights[Act.CORRECTION] *= 4
        if asked == Says.CONFIRM and self.defers:
            weights[Act.YES] *= 3
        # What was answered before gets another kind of answer.
        before = {turn.message.act for turn in self.heard if turn.message.base is base}
        if before - {Act.YES} or base.message.act == Act.ASIDE:
            weights[Act.YES] *= 3
        elif before:
            weights[Act.ASIDE] *= 3
            weights[Act.COMMAND] *= 2
        return self._chance.choices(list(weights), list(weights.values()))[0]

    def _word(self, message: Message, asked: Says | None) -> None:
        chance, language = self._chance, self._language
        shown = questions_in(message.base.reply) if message.base else []
        edits = asked == Says.CONFIRM and shown[1:]
        match message.act:
            case Act.COMMAND:
                groups = [self._group() for _ in range(chance.choice([1, 1, 2, 3]))]
                message.commands = tuple(command for group in groups for command in group)
                message.text = _THEN[language].join(g[0].worded(language, *g[1:]) for g in groups)
            case Act.YES | Act.NO:
                message.text = chance.choice(WORDS[language][message.act])
            case Act.ASIDE:
                message.text = chance.choice([ASIDES[language]] * 2 + _CHATTER[language])
            case Act.ANSWER if asked == Says.WHICH_SKILL:
                message.text = chance.choice("12")
            case Act.ANSWER:
                message.level = next(self._levels)
                message.text = str(message.level)
            case Act.CORRECTION if edits and chance.random() < 0.5:
                message.text = _REMOVAL[language].format(chance.choice(shown).command.job)
            case Act.CORRECTION if edits and chance.random() < 0.5:
                message.commands = (Command(job=next(self._jobs), grouped=True),)
                message.text = _ADDITION[language].format(message.commands[0].job)
            case Act.CORRECTION if asked == Says.CONFIRM:
                message.level = next(self._levels)
                message.text = _CORRECTION[language].format(message.level)
            case Act.CORRECTION:  # The last call again, for another job.
                message.commands = (Command(job=next(self._jobs)),)
                message.text = _CORRECTION[language].format(message.commands[0].job)

    def _group(self) -> list[Command]:
        """One command, for each of its targets."""
        level = next(self._levels) if self._chance.random() < 0.85 else 0
        count = self._chance.choice([1, 1, 1, 1, 2, 3])
        verbs = _DEFERRED_VERBS if self.defers and self._chance.random() < 0.8 else _VERBS
        command = Command(self._chance.choice(verbs), level=level, grouped=count > 1)
        return [replace(command, job=next(self._jobs)) for _ in range(count)]
