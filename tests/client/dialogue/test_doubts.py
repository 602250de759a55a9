"""The gate and the dialogue, when the server doubts a value."""

import pytest

from skillyard import Client, FakeBackend, FakeSkill
from skillyard_protos.v1.router_pb2 import ORIGIN_MODEL


class Doubting(FakeBackend):
    """Doubts the `note` of whole sentences."""

    def __init__(self, effect, doubt, confidence=1.0, **reading):
        sentences = {
            "记一下漏油": {"note": "漏油"},
            "记一下": {},
            "记一下不要合闸": {"note": "不要合闸"},
        }
        answers = {"轴承漏油": {"note": "轴承漏油"}}
        super().__init__(
            FakeSkill("jot", sentences, effect, confidence=confidence, answers=answers),
            FakeSkill("clock", {"几点了": {}}),
        )
        self.doubt, self.reading = doubt, reading

    async def extract_arguments(self, request, timeout):
        found = await super().extract_arguments(request, timeout)
        if request.text.startswith("记一下"):
            found.MergeFrom(
                type(found)(doubt=self.doubt, doubts={"note": self.doubt}, **self.reading)
            )
            if self.doubt and "note" in found.sources:
                found.sources["note"].origin = ORIGIN_MODEL
        return found


@pytest.mark.parametrize(
    ("effect", "confidence", "doubt", "text", "decision"),
    [
        ("read", 1.0, 0.05, "记一下漏油", "execute"),
        ("read", 1.0, 0.2, "记一下漏油", "execute_logged"),
        ("read", 1.0, 0.4, "记一下漏油", "ask_argument"),
        ("read", 1.0, 0.4, "记一下", "ask_argument"),
        ("read", 0.72, 0.1, "记一下漏油", "clarify"),
        ("write", 1.0, 0.01, "记一下漏油", "confirm"),
        ("write", 1.0, 0.2, "记一下", "confirm"),
        ("write", 1.0, 0.0, "记一下漏油", "execute"),
    ],
)
def test_the_gate_acts_on_the_whole_call(effect, confidence, doubt, text, decision):
    with Client(Doubting(effect, doubt, confidence)) as client:
        result = client.route(text)
    assert (result.decision, result.confidence) == (decision, confidence)
    assert result.call_confidence == pytest.approx(confidence * (1 - doubt))


@pytest.mark.parametrize(
    ("answer", "calls"),
    [
        ("是的", [("jot", {"note": "漏油"})]),
        ("轴承漏油", [("jot", {"note": "轴承漏油"})]),
        ("不对，是轴承漏油", [("jot", {"note": "轴承漏油"})]),
        ("不是", []),
        ("几点了", [("clock", {})]),
    ],
)
def test_the_guess_is_offered_for_a_yes(answer, calls):
    backend = Doubting("read", 0.5)
    with Client(backend) as client:
        asked = client.ask("记一下漏油")
        assert (asked.question, "“漏油”" in asked.reply, backend.calls) == ("argument", True, [])
        client.answer(asked, answer)
    assert backend.calls == calls


@pytest.mark.parametrize(("doubt", "decision"), [(0.25, "ask_argument"), (0.15, "execute_logged")])
def test_a_release_may_hold_guesses_to_a_higher_bound(doubt, decision):
    class Stricter(Doubting):
        async def get_release(self, request, timeout):
            about = await super().get_release(request, timeout)
            about.thresholds.act_on_guesses = 0.8
            return about

    with Client(Stricter("read", doubt)) as client:
        assert client.route("记一下漏油").decision == decision


def test_a_yes_to_a_guess_does_not_confirm_the_write():
    backend = Doubting("write", 0.5)
    with Client(backend) as client:
        accepted = client.answer(client.ask("记一下漏油"), "是")
        assert (accepted.needs_confirmation, backend.calls) == (True, [])
        client.confirm(accepted)
    assert backend.calls == [("jot", {"note": "漏油"})]


def test_unfamiliar_wording_is_a_reason_and_leaves_the_confidence_alone():
    with Client(Doubting("write", 0.0, unfamiliar=True)) as client:
        result = client.route("记一下漏油")
    assert (result.decision, result.reason, result.confidence) == ("confirm", "unfamiliar", 1.0)


@pytest.mark.parametrize(
    ("wording", "decision"), [("", "reject"), ("记一下" + "\ufffc" * 4, "confirm")]
)
def test_a_marker_inside_a_value_bars_nothing_and_the_write_is_confirmed(wording, decision):
    with Client(Doubting("write", 0.0, wording=wording)) as client:
        assert client.route("记一下不要合闸").decision == decision
