"""Plays scripted dialogues against a pack's simulated skills, and sums up how they went."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from skillyard import AsyncClient, Command, Result, SkillyardError
from skillyard_protos.v1.skill_pb2 import EFFECT_READ
from skillyard_server.evaluation.eval.report import Dialogues, Rate
from skillyard_server.evaluation.eval.scripts import ExpectedCall, Script, Task
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.observability.progress import Progress

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

_MAX_TURNS = 20
# A script has no approver, and does not wait for a job.
_TAKEN = ("done", "needs_approval", "running")


@dataclass
class Speaker:
    """Answers the questions that lead to the call it wants, and else says its next line."""

    task: Task
    transcript: list[str] = field(default_factory=list)
    ran: list[Command] = field(default_factory=list)
    unprompted: list[Command] = field(default_factory=list)
    """The commands as they stood before any question for an argument was answered."""

    async def talk(self, client: AsyncClient) -> None:
        lines, answers = list(self.task.say), dict(self.task.answers)
        result: Result | None = None
        for _ in range(_MAX_TURNS):
            answer = self._answer(result, answers) if result else None
            if answer is None and not lines:
                return
            prompted = answer is not None and result is not None and result.question == "argument"
            text = answer or lines.pop(0)
            try:
                result = await (client.answer(result, text) if result else client.ask(text))
            except SkillyardError as error:
                self.transcript += [text, f"error: {error}"]
                return
            self.transcript += [text, result.reply]
            # A question about a job shows that call again, and makes none.
            calls = [c for c in result.commands if not c.message.HasField("tracking")]
            self.ran += [command for command in calls if command.outcome]
            self.unprompted += [] if prompted else result.commands

    @property
    def succeeded(self) -> bool:
        calls = self.task.calls
        pairs = zip(calls, self.ran, strict=False)
        done = all(wanted.is_met_by(ran) and ran.outcome in _TAKEN for wanted, ran in pairs)
        return done and len(self.ran) == len(calls) and self.task.reply in self.transcript[-1]

    def arguments(self, wanted: ExpectedCall) -> Rate:
        """Of those that the speaker's lines give, the ones that were read rightly."""
        given = wanted.arguments.keys() - self.task.answers.keys()
        tries = [wanted.right_in(c) & given for c in self.unprompted if c.skill == wanted.skill]
        return Rate(max(map(len, tries), default=0), len(given))

    def _answer(self, result: Result, answers: dict[str, str]) -> str | None:
        if len(self.ran) >= len(self.task.calls):
            return None
        wanted = self.task.calls[len(self.ran)]
        asked = Command(result.response.conversation.pending.command)
        match result.question:
            case "choice" if wanted.skill in asked.offers:
                return str(asked.offers.index(wanted.skill) + 1)
            case "argument" if asked.skill == wanted.skill:
                return answers.pop(asked.problems[0].field, None)
            case "confirmation" if count := len(asked.message.targets.choices):
                waiting = [command for command in result.commands if not command.outcome][:count]
                calls = self.task.calls[len(self.ran) :][:count]
                met = sum(call.is_met_by(c) for call, c in zip(calls, waiting, strict=False))
                return "yes" if met == count else None
            case "confirmation" | "suggestion" if wanted.is_met_by(asked):
                return "yes"
        return None


async def play(
    script: Script, engine: "Engine", state: Path, roles: Sequence[str], progress: Progress
) -> Dialogues:
    """`state` is where the engine's executor keeps the pack's data. Each task finds it empty."""
    pack, client = engine.release.pack, AsyncClient(engine, roles=roles, timeout=ROW_TIMEOUT)
    speakers = [Speaker(task) for task in script.tasks]
    for done, speaker in enumerate(speakers, 1):
        await speaker.talk(client)
        _empty(state)
        progress("Playing dialogues", done, len(speakers))
    reads = {skill.id for skill in pack.skills if skill.effect == EFFECT_READ}
    rates = [speaker.arguments(wanted) for speaker in speakers for wanted in speaker.task.calls]
    turns = [len(speaker.transcript) / 2 for speaker in speakers if speaker.succeeded]
    return Dialogues(
        success=Rate(len(turns), len(speakers)),
        argument_completeness=Rate(sum(r.count for r in rates), sum(r.of for r in rates)),
        turns_per_task=fmean(turns) if turns else None,
        wrong_writes=sum(
            ran.skill not in reads and not any(w.is_met_by(ran) for w in speaker.task.calls)
            for speaker in speakers
            for ran in speaker.ran
        ),
        failed=[speaker.transcript for speaker in speakers if not speaker.succeeded],
    )


def _empty(folder: Path) -> None:
    shutil.rmtree(folder)
    folder.mkdir()
