import pytest

from skillyard_protos.v1.executor_pb2 import OUTCOME_FAILED
from skillyard_skills.access.credentials import sealed
from skillyard_skills.access.tokens import Keyring, Principal, hashed
from skillyard_skills.bindings.secrets import secrets_of
from skillyard_skills.pack.bindings import Binding


async def test_a_value_that_was_masked_is_never_written(bureau):
    steps = (
        "[{skill: quote, arguments: {memo: memo}}, {skill: note, arguments: {memo: quote.number}}]"
    )
    office = bureau(flow=f"steps: {steps}\n")
    wang = Principal("wang", sealed=sealed("wang", {"erp": "100234"}))
    office.executor.keyring = Keyring({hashed("wang"): wang})
    answer = await office.call("flow", memo="R-71002345")
    assert (answer.outcome, office.ledger) == (OUTCOME_FAILED, [])
    assert "credential" in answer.failure


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [("PROJECT_KEY", "PLANT1", False), ("MAP_KEY", "a1" * 16, True), ("APIKEY", "abcdef", True)],
)
def test_a_short_key_is_a_name(name, value, secret):
    binding = Binding(http={"method": "GET", "url": f"http://localhost/${{{name}}}"})
    assert (value in secrets_of(binding, {name: value})) == secret
