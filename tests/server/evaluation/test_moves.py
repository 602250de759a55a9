"""Which answers count as a sentence's move to a write."""

import pytest

from skillyard_protos.v1.router_pb2 import Command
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
