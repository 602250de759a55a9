"""Finds commands that only a comma or an "and" sets apart. Text alone cannot tell, so it ranks."""

import asyncio
import re
from dataclasses import replace
from itertools import pairwise

from skillyard.answers import says_nothing_else
from skillyard.gate import SETTLED, by_confidence
from skillyard.language import matches
from skillyard.sentence import MAX_COMMANDS, Clause, between, flagged
from skillyard.turn import Turn
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, EFFECT_UNSPECIFIED, PROBLEM_CODE_MISSING
from skillyard_protos.values import from_struct

# A skill, and the values that a part gives it.
_Call = tuple[str, dict[str, object]]


async def parted(turn: Turn, clause: Clause) -> list[Clause]:
    """停止3号机，启动5号机 is two commands; 3号机漏油，建个工单 and 停止3号机和5号机 are one."""
    if turn.request.skill or clause.negated or clause.doubtful or not turn.catalog.states_effects:
        return [clause]
    spans = between("pause", clause.text)
    if not 1 < len(spans) <= MAX_COMMANDS:
        return [clause]
    calls = await asyncio.gather(*(_call(turn, part) for part in _parts(clause, spans)))
    heads: list[tuple[int, _Call]] = []
    for at, call in enumerate(calls):
        if call and not (heads and _repeats(heads[-1][1], call)):
            heads.append((at, call))
    if len(heads) < 2:
        return [clause]
    # A part that is no command goes with the one before it, or else with the first.
    edges = pairwise([0, *(at for at, _ in heads[1:]), len(spans)])
    return _parts(clause, [(spans[first][0], spans[stop - 1][1]) for first, stop in edges])


def _parts(clause: Clause, spans: list[tuple[int, int]]) -> list[Clause]:
    """Parts that no comma sets apart share a question: 查一下温度和湿度, 温度和湿度是多少."""
    parts = flagged(clause.text, [clause.text[start:end].strip() for start, end in spans])
    phrase = [len(re.findall("[,;]", clause.text[:start])) for start, _ in spans]
    asking = {number for number, part in zip(phrase, parts, strict=True) if part.question}
    return [replace(part, question=n in asking) for n, part in zip(phrase, parts, strict=True)]


async def _call(turn: Turn, part: Clause) -> _Call | None:
    """The call that the part would make by itself, if it is plainly a command or a question."""
    ranking = await turn.rerank(part.text, await turn.recall(part.text))
    if not ranking.candidates:
        return None
    skill = turn.catalog.skill(ranking.candidates[0].skill)
    meant = part.question or skill.effect != EFFECT_READ or matches("showing", part.text)
    decision = by_confidence(ranking, skill, turn.catalog.about.thresholds).decision
    if not meant or decision not in SETTLED or skill.effect == EFFECT_UNSPECIFIED:
        return None
    found = await turn.extract(skill.id, part.text, parsers_only=True)
    if says_nothing_else(found.rest, ()):
        return None
    faults = {p.field: None for p in found.problems if p.code != PROBLEM_CODE_MISSING}
    return skill.id, from_struct(found.arguments) | faults


def _repeats(first: _Call, second: _Call) -> bool:
    """The same skill again is the same command, unless it gives some argument another value."""
    (skill, values), (other_skill, others) = first, second
    return skill == other_skill and all(
        values[name] == others[name] for name in values.keys() & others
    )
