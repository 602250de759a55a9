import logging

import pytest

from skillyard import AsyncClient

EFFECTS = ("read", "write", "irreversible", "unspecified")
SURE = ("execute", "execute", "confirm", "confirm")
LIKELY = ("execute_logged", "confirm", "confirm", "confirm")
TABLE = {
    1.0: SURE,
    0.9: SURE,
    0.899: LIKELY,
    0.7: LIKELY,
    0.699: ("clarify",) * 4,
    0.2: ("clarify",) * 4,
    0.199: ("reject",) * 4,
    float("nan"): ("reject",) * 4,
}
CELLS = [(c, *cell) for c, row in TABLE.items() for cell in zip(EFFECTS, row, strict=True)]


@pytest.mark.parametrize(("confidence", "effect", "decision"), CELLS)
async def test_the_decision_table(scored, confidence, effect, decision):
    backend = scored({effect: 0.8, "read2": 0.2}, confidence)
    result = await AsyncClient(backend).ask("设备操作")
    assert result.decision == decision
    assert result.skill == (None if decision == "reject" else effect)
    assert [candidate.skill for candidate in result.candidates] == [effect, "read2"]
    assert len(backend.calls) == decision.startswith("execute")
    assert result.needs_confirmation == (decision == "confirm")


@pytest.mark.parametrize(("confidence", "effect", "decision"), CELLS)
async def test_a_missing_argument_changes_the_first_two_rows(scored, confidence, effect, decision):
    backend = scored({effect: 1.0}, confidence, required=["device"])
    result = await AsyncClient(backend).ask("设备操作")
    assert result.decision == ("ask_argument" if confidence >= 0.7 else decision)
    assert (backend.calls, result.needs_confirmation) == ([], False)


@pytest.mark.parametrize(
    ("second", "confidence", "decision", "reason"),
    [
        pytest.param(0.5, 0.99, "clarify", "tie", id="exactly the margin apart"),
        pytest.param(0.499, 0.99, "execute", "confidence", id="just clear"),
        pytest.param(0.55, 0.1, "reject", "confidence", id="a tie below the lowest bound"),
    ],
)
async def test_ties(scored, second, confidence, decision, reason):
    result = await AsyncClient(scored({"write": 0.55, "read": second}, confidence)).route("操作")
    assert (result.decision, result.reason) == (decision, reason)


async def test_three_skills_are_offered_at_most(scored):
    backend = scored({"read1": 0.4, "read2": 0.3, "read3": 0.2, "read4": 0.1})
    result = await AsyncClient(backend).ask("设备")
    assert result.offers == ["read1", "read2", "read3"]
    assert result.reply == "没有把握，未执行。您是想：1. read1；2. read2；3. read3？"


async def test_a_doubtful_read_is_logged(scored, caplog):
    with caplog.at_level(logging.INFO, "skillyard"):
        await AsyncClient(scored({"read": 0.8})).ask("温度")
    assert caplog.messages == ["running read at confidence 0.80: '温度'"]
