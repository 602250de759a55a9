"""A yes with no question, and a page turn with no list."""

import pytest

from skillyard import FakeBackend, FakeSkill
from skillyard_protos.v1 import router_pb2 as pb
from tests.client.dialogue.shop import talk


class Eager(FakeBackend):
    """Any sentence that no card has is taken for the skill that acknowledges an alarm."""

    def __init__(self, *others):
        super().__init__(
            FakeSkill("ack", {"确认报警": {}}, "write"),
            FakeSkill("list", {"列一下": {}}, result={"rows": ["a"]}),
            FakeSkill("stop", {"停机": {}}, "irreversible"),
            *others,
        )

    def _ranked(self, text, skills):
        known = [each for each in super()._ranked(text, skills) if each.score > 0.5]
        return known or [pb.Candidate(skill="ack", score=1)]

    @property
    def ran(self):
        return [skill for skill, _ in self.calls]


@pytest.mark.parametrize("said", ["确认", "确认。", "好的", "取消", "confirm", "cancel"])
async def test_an_answer_with_no_question_starts_nothing(said):
    result = await talk(backend := Eager(), "列一下", said)
    assert (backend.ran, result.question) == (["list"], None)
    assert result.reply in ("现在没有等您回答的问题。", "No question is waiting for an answer.")


async def test_a_repeated_yes_starts_nothing():
    result = await talk(backend := Eager(), "停机", "确认", "确认")
    assert (backend.ran, result.reply) == (["stop"], "现在没有等您回答的问题。")


async def test_a_late_no_is_told_that_the_write_stands():
    result = await talk(backend := Eager(), "停机", "确认", "取消")
    assert backend.ran == ["stop"]
    assert len(result.reply.splitlines()) == 2


@pytest.mark.parametrize(
    "said", [["下一页"], ["列一下", "下一页"], ["列一下", "第2页"], ["列一下", "更多"]]
)
async def test_a_page_turn_with_no_list_starts_nothing(said):
    result = await talk(backend := Eager(), *said)
    assert ("ack" in backend.ran, result.question) == (False, None)
    assert result.reply.startswith("没有更多")


async def test_a_page_turn_leaves_a_question_open():
    await talk(backend := Eager(), "停机", "下一页", "确认")
    assert backend.ran == ["stop"]


@pytest.mark.parametrize("said", ["继续", "下一页"])
async def test_a_skill_with_such_an_example_is_still_reached(said):
    await talk(backend := Eager(FakeSkill("slides", {said: {}}, "write")), "列一下", said)
    assert backend.ran == ["list", "slides"]
