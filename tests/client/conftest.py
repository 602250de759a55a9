import pytest

from skillyard import FakeBackend, FakeSkill
from skillyard_protos.v1 import router_pb2


class Scored(FakeBackend):
    """Gives every sentence the same ranking. Each skill is named after its effect."""

    def __init__(self, scores, confidence=None, among_reads=1.0, required=()):
        super().__init__(
            *(FakeSkill(name, {}, name.rstrip("0123456789"), required=required) for name in scores)
        )
        self.scores, self.among_reads = scores, among_reads
        self.confidence = max(scores.values()) if confidence is None else confidence

    async def rerank(self, request, timeout):
        return router_pb2.RerankResponse(
            candidates=[{"skill": name, "score": self.scores[name]} for name in request.skills],
            confidence=self.confidence
            if len(request.skills) == len(self.scores)
            else self.among_reads,
        )


@pytest.fixture
def scored():
    return Scored


@pytest.fixture
def line():
    return FakeBackend(
        FakeSkill(
            "temperature",
            {"3号机温度多少": {"device": "M-03"}, "how hot is machine 3": {"device": "M-03"}},
            result={"celsius": 64.5},
            reply="{{ celsius }}°C",
        ),
        FakeSkill(
            "set_speed",
            {"转速调到1500": {"speed": 1500}, "调转速": {}},
            effect="write",
            required=["speed"],
        ),
        FakeSkill(
            "stop",
            {
                "停止3号机": {"device": "M-03"},
                "停止5号机": {"device": "M-05"},
                "stop machine 3": {"device": "M-03"},
            },
            effect="irreversible",
        ),
        FakeSkill("mute", {"屏蔽告警": {}}, effect="write", result="PLC offline"),
    )
