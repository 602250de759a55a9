"""A follow-up to a read keeps the filters that it does not change."""

import pytest

from skillyard import FakeBackend, FakeSkill
from skillyard_protos.v1 import router_pb2 as pb
from tests.client.dialogue.shop import talk

VALUES = {
    "region": ["华东", "华南"],
    "period": ["上个月", "本月"],
    "span": ["上个月", "本月"],
    "by": ["周", "产品"],
}
INPUTS = {"销售额": ["region", "period", "by"], "退货率": ["region", "span"]}
FIRST = {"region": "华东", "period": "上个月"}


class Reports(FakeBackend):
    def __init__(self):
        super().__init__(*(FakeSkill(s, {s: dict.fromkeys(INPUTS[s])}) for s in INPUTS))

    async def list_skills(self, request, timeout):
        page = await super().list_skills(request, timeout)
        for parameter in (p for skill in page.skills for p in skill.inputs):
            for value in VALUES[parameter.name]:
                parameter.rules.choices.add().value.string_value = value
        return page

    async def extract_arguments(self, request, timeout):
        found = pb.ExtractArgumentsResponse(rest=self._normalize(request.text))
        for name in INPUTS[request.skill]:
            for value in (value for value in VALUES[name] if value in found.rest):
                found.arguments[name], found.sources[name].origin = value, pb.ORIGIN_SAID
                found.rest = found.rest.replace(value, "\ufffc" * len(value))
        return found

    def _ranked(self, text, skills):
        return [pb.Candidate(skill=skill, score=1) for skill in INPUTS if skill in text]


@pytest.mark.parametrize(
    ("said", "call"),
    [
        (["按周看"], ("销售额", FIRST | {"by": "周"})),
        (["按周看", "换成按产品"], ("销售额", FIRST | {"by": "产品"})),
        (["只看华南", "那本月呢"], ("销售额", {"region": "华南", "period": "本月"})),
        (["再看看华南的"], ("销售额", FIRST | {"region": "华南"})),
        (["销售额按周看"], ("销售额", FIRST | {"by": "周"})),
        (["再看看退货率"], ("退货率", {"region": "华东", "span": "上个月"})),
        (["那华南的退货率呢"], ("退货率", {"region": "华南", "span": "上个月"})),
        (["本月销售额多少"], ("销售额", {"period": "本月"})),
    ],
)
async def test_the_other_filters_are_kept(said, call):
    await talk(backend := Reports(), "华东上个月的销售额", *said)
    assert backend.calls[len(said) :] == [call]


async def test_another_read_says_which_filters_it_kept():
    result = await talk(Reports(), "华东上个月的销售额", "那华南的退货率呢")
    assert result.reply.endswith("\n（沿用上文：span 上个月）")


@pytest.mark.parametrize("text", ["别按周看", "不看华南", "华南以外的呢"])
async def test_a_value_among_other_words_is_no_follow_up(text):
    await talk(backend := Reports(), "华东上个月的销售额", text)
    assert len(backend.calls) == 1


@pytest.mark.parametrize("said", ["把2号烘箱调到95度", "2号烘箱设为95度"])
def test_a_write_after_a_read_is_not_that_read_again(kiln, said):
    read = kiln.call(pb.HandleRequest(text="2号烘箱目标温度是多少"))
    request = pb.HandleRequest(text=said, conversation=read.conversation, route_only=True)
    (write,) = kiln.call(request).commands
    assert (read.commands[0].skill, write.skill) == ("query_target", "set_target")
    assert write.arguments["target"] == 95
