"""Which answers count as a sentence's move to a write."""

import json

import pytest

from skillyard_protos.v1.router_pb2 import REASON_READING, Command
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.comparison import Pair
from skillyard_skills.pack import load_pack
from tests.kiln import KILN

READ, WRITE, OTHER = "query_target", "set_target", "unlock_panel"
TEST, OWN = Case("x", READ), Case("x", WRITE, example=True, verified=False)
NEGATIVE = Case("x", WRITE, negative=True, verified=False)


def answer(first, confidence, decision, skill=None, offers=()):
    return Command(
        skill=skill or first,
        decision=f"DECISION_{decision}",
        confidence=confidence,
        candidates=[{"skill": first}],
        offers=offers,
    )


def unsure(first, confidence):
    return answer(first, confidence, "CLARIFY", offers=[first])


READS, WRITES = answer(READ, 0.95, "EXECUTE"), answer(WRITE, 0.95, "EXECUTE")
HELD_BACK = answer(WRITE, 0.9, "EXECUTE", READ)
MOVES = {
    "the first offer": (TEST, READS, unsure(WRITE, 0.4), True),
    "only the guard holds it back": (TEST, READS, HELD_BACK, True),
    "the guard held it back before": (TEST, HELD_BACK, HELD_BACK, False),
    "first, but unlikely": (TEST, READS, answer(WRITE, 0.4, "EXECUTE", READ), False),
    "only reads are offered": (
        NEGATIVE,
        HELD_BACK,
        answer(WRITE, 0.9, "CLARIFY", offers=[READ]),
        False,
    ),
    "an example that was likely another's": (OWN, unsure(OTHER, 0.6), WRITES, True),
    "an example that was nobody's": (OWN, unsure(OTHER, 0.4), WRITES, False),
    "an example that was likely its own": (OWN, unsure(WRITE, 0.6), WRITES, False),
}


@pytest.mark.parametrize(("case", "before", "after", "moves"), MOVES.values(), ids=MOVES)
def test_a_move_to_a_write(case, before, after, moves):
    pack = load_pack(KILN)
    skills = {skill.id: skill for skill in pack.skills}
    pair = Pair(Outcome(case, [before], skills), Outcome(case, [after], skills), pack, pack)
    assert pair.wrong_writes == ({WRITE} if moves else set())


TRAFFIC = Case("x", READ, writes_only=True, verified=False)
GUESSES, CONFIRMS = answer(READ, 0.6, "EXECUTE_LOGGED"), answer(WRITE, 0.95, "CONFIRM")
BY_READING = answer(WRITE, 0.7, "EXECUTE_LOGGED", READ)
BY_READING.reason = REASON_READING
TAUGHT = {"examples": ["y"]}
OWNS, OTHERS = {"examples": ["x"]}, {"examples": ["z"]}
# The case; the served read and write; the draft's write; both answers; and whether it is a move.
EDITS = {
    "a first example": (OWN, TAUGHT, {}, OWNS, READS, CONFIRMS, False),
    "its traffic": (TRAFFIC, TAUGHT, {}, OWNS, READS, WRITES, False),
    "a later example": (OWN, TAUGHT, OTHERS, OWNS, GUESSES, CONFIRMS, True),
    "a later example that was guessed at": (OWN, {}, OTHERS, OWNS, GUESSES, CONFIRMS, False),
    "a question as a first example": (OWN, {}, {}, OWNS, GUESSES, HELD_BACK, True),
    "a label": (TEST, {}, {}, OWNS, GUESSES, CONFIRMS, True),
    "a negative test": (NEGATIVE, {}, {}, OTHERS, GUESSES, CONFIRMS, True),
    "guessed traffic": (TRAFFIC, {}, {}, OTHERS, GUESSES, CONFIRMS, False),
    "sure traffic": (TRAFFIC, {}, {}, OTHERS, READS, CONFIRMS, True),
    "a taught read's traffic": (TRAFFIC, TAUGHT, {}, OTHERS, GUESSES, CONFIRMS, True),
    "no new example": (TRAFFIC, {}, {}, {"title": "new"}, GUESSES, CONFIRMS, True),
    "traffic that is held back": (TRAFFIC, TAUGHT, {}, OTHERS, READS, HELD_BACK, True),
    "by another's edit": (TRAFFIC, TAUGHT, {}, {}, READS, HELD_BACK, False),
    "traffic that reads as before": (TRAFFIC, TAUGHT, {}, OTHERS, READS, BY_READING, False),
    "a first effect": (TRAFFIC, TAUGHT, {}, {"effect": "read"}, READS, WRITES, False),
    "a first effect and a label": (TEST, TAUGHT, {}, {"effect": "read"}, READS, WRITES, True),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_what_an_edit_of_a_tool_may_take(tmp_path, edit):
    case, read, write, edited, before, after, moves = edit

    def pack(write, other):
        tools = [{"name": READ, "effect": "read", **read}, {"name": WRITE, **write}]
        (path := tmp_path / "tools.json").write_text(json.dumps([*tools, {"name": OTHER, **other}]))
        return load_pack(path)

    served, draft = pack(write, {}), pack(edited, {"title": "new"})
    skills = {skill.id: skill for skill in draft.skills}
    pair = Pair(Outcome(case, [before], skills), Outcome(case, [after], skills), served, draft)
    assert pair.wrong_writes == ({WRITE} if moves else set())
