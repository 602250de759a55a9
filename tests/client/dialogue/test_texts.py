"""Free text and lists in a dialogue: where a value ends, and what is no value."""

import pytest

from skillyard import FakeBackend, FakeSkill
from skillyard.text.normalize import Normalizer
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1 import skill_pb2
from skillyard_protos.values import from_struct, to_struct
from tests.client.dialogue.test_dialogue import talk

normalize = Normalizer()
BOLTS, NUTS = {"name": "螺栓", "count": 4}, {"name": "螺母", "count": 9}
WORDS = {"螺栓": "4个螺栓", "螺母": "9个螺母"}
SHIFT = "下周一早班七点到岗开会"
NOTICES = ["先断电，然后挂牌", "先断电，再挂牌", "先断电，并且不要合闸"]
DICTATED = [
    "不要在车间吸烟",
    "不要吸烟先别广播了",
    "不用了",
    "不要吸烟的事已经办了",
    "不要吸烟吗",
    "车间停电了",
]
FAULTS = ["水泵不出水", "皮带断了", "水泵漏水不用了", "皮带断了不修了", "皮带没成功", "过皮带了"]


class Workshop(FakeBackend):
    """Gives each value its span, and takes any words as the text that it asked for.

    A value that comes after no colon and no quotation mark is a guess, unless it is a number.
    """

    def __init__(self):
        notices = {f"广播：{text}": {"text": text} for text in ["先断电", *NOTICES]}
        notices |= {f"通知大家{text}": {"text": text} for text in [SHIFT, *DICTATED]}
        notices |= {
            "广播": {},
            "广播“先断电，然后挂牌”": {"text": "先断电，然后挂牌"},
            "老李通知大家不要吸烟": {"text": "不要吸烟"},
            "announce: cut the power": {"text": "cut the power"},
            "announce: cut the power and then lock it": {"text": "cut the power and then lock it"},
        }
        faults = {"报修": {}} | {f"报修{text}": {"text": text} for text in FAULTS}
        credits = {
            "批次71记了80分": {"batch": 71, "points": 80},
            "扣30分": {"points": 30},
            "批次71记了80分，扣30分": {"batch": 71},
            "批次72扣30分": {"batch": 72, "points": 30},
        }
        parts = {
            "领料": {},
            "领4个螺栓": {"lines": [BOLTS]},
            "9个螺母": {"lines": [NUTS]},
            "9个螺母也领": {"lines": [NUTS]},
            "领4个螺栓和9个螺母": {"lines": [BOLTS, NUTS]},
            "领4个螺栓和9个螺母也领": {"lines": [BOLTS, NUTS]},
            "要12个人": {},
        }
        rooms = {"订培训室": {}, "订培训室，要12个人": {"people": 12}}
        super().__init__(
            FakeSkill("广播", notices, "write", required=["text"]),
            FakeSkill("报修", faults, "write", required=["text"]),
            FakeSkill("扣分", credits, "write", required=["batch", "points"]),
            FakeSkill("领料", parts, "write", required=["lines"]),
            FakeSkill("订房", rooms, "write"),
            FakeSkill("产量", {"查今天的产量": {}}),
        )
        self.doubts, self.unused = {}, False

    async def list_skills(self, request, timeout):
        page = await super().list_skills(request, timeout)
        for parameter in (p for skill in page.skills for p in skill.inputs):
            if parameter.name == "text":
                parameter.type = skill_pb2.VALUE_TYPE_STRING
            if parameter.name == "lines":
                parameter.repeated = True
                for name, label in (("name", "品名"), ("count", "数量")):
                    parameter.fields.add(name=name).rules.label["zh"] = label
        return page

    async def extract_arguments(self, request, timeout):
        text = normalize(request.text)
        if request.answering == "text":
            return pb.ExtractArgumentsResponse(
                arguments=to_struct({"text": request.text}),
                sources={"text": pb.Source(origin=pb.ORIGIN_SAID)},
            )
        found = await super().extract_arguments(request, timeout)
        for name, value in from_struct(found.arguments).items():
            items = [WORDS[line["name"]] for line in value] if name == "lines" else [value]
            for words in (normalize(str(item).removesuffix(".0")) for item in items):
                start = text.index(words)
                found.sources[name].spans.add(text=words, start=start, end=start + len(words))
            if name in ("text", "lines") and not {":", '"'} & set(text):
                found.sources[name].origin = pb.ORIGIN_MODEL
            elif name == "text":
                found.wording = text.replace(normalize(value), "\ufffc" * len(value))
        found.doubts.update(self.doubts)
        if self.unused:
            found.problems.add(code=skill_pb2.PROBLEM_CODE_UNUSED).actual.string_value = "下周"
        return found


@pytest.fixture
def workshop():
    return Workshop()


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        *((f"广播：{notice}", {"text": notice}) for notice in NOTICES),
        ("announce: cut the power and then lock it", {"text": "cut the power and then lock it"}),
        ("订培训室，要12个人", {"people": 12}),
        ("领4个螺栓和9个螺母", {"lines": [BOLTS, NUTS]}),
        ("领4个螺栓和9个螺母也领", {"lines": [BOLTS, NUTS]}),
    ],
)
async def test_a_command_keeps_its_values_whole_and_is_confirmed(workshop, text, arguments):
    result = await talk(workshop, text)
    assert (len(result.commands), result.arguments) == (1, arguments)
    assert (result.needs_confirmation, workshop.calls) == (True, [])


async def test_a_quotation_is_not_split(workshop):
    await talk(workshop, "广播“先断电，然后挂牌”")
    assert workshop.calls == [("广播", {"text": "先断电，然后挂牌"})]


async def test_a_write_is_confirmed_when_what_follows_is_no_command(workshop):
    result = await talk(workshop, "广播：先断电，然后验电")
    assert (len(result.commands), result.needs_confirmation, workshop.calls) == (2, True, [])


async def test_two_amounts_for_one_target_are_asked_about(workshop):
    result = await talk(workshop, "批次71记了80分，扣30分")
    assert (len(result.commands), result.question, workshop.calls) == (1, "argument", [])


@pytest.mark.parametrize("text", ["批次71记了80分，批次72扣30分", "订培训室，查今天的产量"])
async def test_parts_that_hold_by_themselves_both_run(workshop, text):
    await talk(workshop, text)
    assert len(workshop.calls) == 2


@pytest.mark.parametrize(
    "answer", ["不修了", "算了，不弄了", "先不提了", "那不用报了", "not now", "never mind, don't"]
)
async def test_a_refusal_is_no_text(workshop, answer):
    assert (await talk(workshop, "报修", answer)).reason == "cancelled"


@pytest.mark.parametrize("answer", ["稍等", "我想想", "确认", "hold on"])
async def test_a_pause_or_a_yes_leaves_the_text_to_come(workshop, answer):
    result = await talk(workshop, "报修", answer)
    assert (result.question, result.arguments) == ("argument", {})


@pytest.mark.parametrize("answer", ["不转了", "不要合闸", "报修皮带断了"])
async def test_other_words_are_the_text(workshop, answer):
    result = await talk(workshop, "报修", answer)
    assert result.needs_confirmation
    assert result.arguments["text"] in (answer, answer.removeprefix("报修"))


async def test_another_request_is_no_text(workshop):
    result = await talk(workshop, "广播", "查今天的产量")
    assert (result.question, workshop.calls) == (None, [("产量", {})])


async def test_the_command_said_again_amends_it(workshop):
    result = await talk(workshop, "广播", "广播：先断电")
    assert (result.arguments, list(result.response.dropped)) == ({"text": "先断电"}, [])


@pytest.mark.parametrize(
    ("answer", "question", "arguments"),
    [
        ("周二", "argument", {}),
        ("开会", "confirmation", {"text": "开会"}),
        ("下周二早班七点开会", "confirmation", {"text": "下周二早班七点开会"}),
    ],
)
async def test_a_correction_of_a_part_is_not_the_whole_text(workshop, answer, question, arguments):
    result = await talk(workshop, f"通知大家{SHIFT}", f"不对，是{answer}")
    assert (result.question, result.arguments) == (question, arguments)
    assert ("完整" in result.reply) == (not arguments)


async def test_no_yes_is_asked_for_when_none_can_be_taken(workshop):
    workshop.doubts, workshop.unused = {"text": 0.6}, True
    result = await talk(workshop, f"通知大家{SHIFT}")
    assert (result.question, len(result.problems), "吗" in result.reply) == (None, 2, False)


@pytest.mark.parametrize("answer", ["继续", "没有"])
async def test_a_doubtful_absence_promises_no_run(workshop, answer):
    workshop.doubts = {"people": 0.6}
    assert (await talk(workshop, "订培训室")).reply.endswith("没有则回答“继续”。")
    assert (await talk(workshop, "订培训室", answer)).needs_confirmation


async def test_an_object_is_given_in_an_answer_and_shown_by_its_labels(workshop):
    result = await talk(workshop, "领料", "9个螺母")
    assert result.reply == "即将执行：领料（lines 〔品名 螺母，数量 9〕［模型推断］）。确认吗？"


@pytest.mark.parametrize("text", ["报修水泵不出水", "报修皮带断了", "通知大家不要在车间吸烟"])
async def test_a_marker_in_the_text_after_the_command_bars_nothing(workshop, text):
    assert (await talk(workshop, text)).needs_confirmation


@pytest.mark.parametrize(
    "text",
    [
        *(f"报修{fault}" for fault in FAULTS[2:]),
        *(f"通知大家{notice}" for notice in DICTATED[1:]),
        "老李通知大家不要吸烟",
    ],
)
async def test_words_about_the_command_still_bar_it(workshop, text):
    result = await talk(workshop, text)
    assert result.reason in ("negation", "not_a_command", "question")
    assert (result.needs_confirmation, workshop.calls) == (False, [])
