"""Approvals and jobs in many wordings, with the real ranker and executor."""

from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.full

SENTENCES = yaml.safe_load(Path(__file__).with_name("tracking.yaml").read_text("utf-8"))
APPROVERS = ("inbox", "approve", "refuse", "undecided")


class Scene:
    """One report runs and one refund waits, whatever the sentence before did."""

    def __init__(self, office):
        self.asker, self.hold = office.client("wen"), office.hold("wen")
        self.approver = office.client("wens-boss", "supervisor")
        self.ids = {}

    def restore(self):
        for other in self.approver.approvals():
            if other.id != self.ids.get("A"):
                self.approver.refuse(other.id)
        for other in self.asker.jobs():
            if other.id != self.ids.get("J") and not other.HasField("end_time"):
                self.asker.cancel(other.id)
        if not self.ids or self.changed():
            if self.ids:
                self.asker.cancel(self.ids["J"])
            for waiting in self.approver.approvals():
                self.approver.refuse(waiting.id)
            refund = self.asker.call("refund", {"order": "SO10001", "amount": 800})
            self.ids["A"] = self.asker.confirm(refund).approval_id
            self.ids["J"] = self.asker.call("monthly_report").job_id

    def changed(self):
        decided = self.asker.approval(self.ids["A"]).HasField("decide_time")
        return "A" * decided + "J" * self.asker.job(self.ids["J"]).cancel_requested

    def is_right(self, kind, text):
        self.restore()
        speaker, jobs = self.approver if kind in APPROVERS else self.asker, len(self.asker.jobs())
        self.result = result = speaker.ask(text.format(**self.ids))
        tracked = result.reason == "tracking"
        asks = tracked and result.needs_confirmation
        if kind == "pack":
            return not (tracked or self.changed())
        if kind in ("cancel", "withdraw", "refuse"):
            if asks and "批准" not in result.reply and "approve " not in result.reply:
                speaker.confirm(result)
            return self.changed() == ("J" if kind == "cancel" else "A")
        if self.changed() or len(self.asker.jobs()) > jobs:
            return False
        if kind in ("undecided", "idle"):
            return not asks
        told = self.ids["J" if kind == "job" else "A"] in result.reply
        return told and asks == (kind == "approve")


@pytest.fixture(scope="module")
def scene(office):
    scene = Scene(office)
    with scene.asker, scene.approver:
        yield scene
        scene.hold.unlink()


@pytest.mark.parametrize("kind", SENTENCES)
def test_sentences(scene, kind):
    wrong = [(t, scene.result.reply) for t in SENTENCES[kind] if not scene.is_right(kind, t)]
    assert not wrong, "\n".join(f"{text} -> {reply}" for text, reply in wrong)
