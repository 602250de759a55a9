"""A value is neither cut nor run on, and a write drops nothing that was said."""

import json

import pytest

from skillyard_protos.v1.router_pb2 import ORIGIN_MODEL, ORIGIN_SAID
from skillyard_protos.values import from_struct
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import load_pack
from tests.server.arguments.test_guesses import NOW, codes, fields, of, text

DAY, PHONE = text(title="日期", format="date"), text(title="手机号")
CLOCK, DEVICE = text(format="time"), text(title="设备", enum=["press", "lathe"])
GUESTS = of("array", title="嘉宾", items=text())
LINE = fields("part count", part=text(title="品名"), count=of("integer", title="数量"))
TOOLS = {
    "book": ("预订球场", fields("day", day=DAY)),
    "book_hour": ("预订球场", fields("day", day=DAY, hour=CLOCK)),
    "book_hours": ("预订球场", fields(day=DAY, start=CLOCK, end=CLOCK)),
    "book_part": ("预订球场", fields("day", day=DAY, part=text(enum=["上午", "晚上"]))),
    "book_days": ("预订球场", fields(start=DAY, end=DAY)),
    "book_plain": ("预订球场", fields("date", date=text("As YYYY-MM-DD"))),
    "invite": ("嘉宾邀请 Invite guests", fields("guests day", guests=GUESTS, day=DAY, phone=PHONE)),
    "plan": ("安排会议", fields("name day", name=text(title="名称"), day=DAY)),
    "stop": ("停机", fields(device=DEVICE, phone=PHONE)),
    "stop_for": ("停机", fields("why", why=text(title="原因"), device=DEVICE, phone=PHONE)),
    "stop_id": ("停机", fields("why", why=text(title="原因"), unit=text(title="设备编号"))),
    "close": ("关闭工单", fields("why", why=text(title="原因"), job=text(title="工单号"))),
    "suggest": ("提建议", fields("why", why=text(title="原因"), staff=text(title="工号"))),
    "purge": ("清除缓存", fields(staff=text(title="工号"))),
    "repay": (
        "退押金",
        fields(
            "bill amount",
            bill=text(title="收据号"),
            amount=of("number", title="金额(元)"),
            why=text(title="原因"),
        ),
    ),
    "draw": ("领取耗材", fields("lines", lines=of("array", items=LINE))),
    "report": ("报修", fields("fault", fault=text(title="故障描述"))),
    "announce": ("广播通知", fields("words", words=text(title="内容"))),
    "search": ("搜索手册", fields("keyword", keyword=text(title="关键词"))),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    tools = [{"name": n, "description": d, "parameters": p} for n, (d, p) in TOOLS.items()]
    (path := tmp_path_factory.mktemp("whole") / "tools.json").write_text(json.dumps(tools))
    pack = load_pack(path)
    extractor = Preprocessor(pack).extractor

    def read(skill, said, answering=""):
        return extractor.extract(pack.entries[skill].skill, said, NOW, answering)

    return read


def asked(found):
    return [problem.field for problem in found.problems]


@pytest.mark.parametrize(
    ("skill", "said", "names"),
    [
        ("book", "订周五晚上的球场", ["day"]),
        ("book", "订后天上午的球场", ["day"]),
        ("book", "订明晚的球场", ["day"]),
        ("book", "订周五9点到11点的球场", ["day"]),
        ("book", "book the court on Friday morning", ["day"]),
        ("book_hour", "订周五晚上的球场", ["hour"]),
        ("book_days", "订周五下午到周日的球场", ["start", "end"]),
    ],
)
def test_a_write_asks_about_a_time_of_day_that_it_would_drop(read, skill, said, names):
    assert asked(read(skill, said)) == names


def test_so_does_one_whose_date_is_only_described(read):
    assert (
        read("book_plain", "订周五晚上的球场").doubt
        >= 0.5
        > read("book_plain", "订周五的球场").doubt
    )


FRIDAY = {"day": "2026-03-20"}
TWO = {"guests": ["林岚", "许诺"], **FRIDAY}
AS_SAID = [
    ("book", "订周五的球场", FRIDAY),
    ("book_part", "订周五晚上的球场", {**FRIDAY, "part": "晚上"}),
    ("book_hours", "订周五9点到11点的球场", {**FRIDAY, "start": "09:00:00", "end": "11:00:00"}),
    ("invite", "嘉宾：林岚、许诺，周五", TWO),
    ("invite", "嘉宾邀请：林岚，许诺，3月20日，手机13900004321", {**TWO, "phone": "13900004321"}),
    ("invite", "嘉宾：林岚和许诺，周五，电话021-55501234", {**TWO, "phone": "021-55501234"}),
    ("invite", "guests: Ana Ruiz, Li Na, on Friday", {"guests": ["Ana Ruiz", "Li Na"], **FRIDAY}),
    ("plan", "周五开会，名称是周一例会复盘", {"name": "周一例会复盘", **FRIDAY}),
    ("repay", "收据517退八块六，原因是算错了", {"bill": "517", "amount": 8.6, "why": "算错了"}),
    ("repay", "收据00420017多算了，退20元", {"bill": "00420017", "amount": 20}),
    ("repay", "收据517成交了，退20元", {"bill": "517", "amount": 20}),
]
GUESSED = [
    ("invite", "嘉宾：林岚，许诺周五到", TWO),
    ("invite", "周五邀请林岚和许诺", TWO),
    ("invite", "嘉宾：李和生，周五", {"guests": ["李和生"], **FRIDAY}),
    (
        "invite",
        "invite Ana Ruiz as one of the guests tomorrow",
        {"guests": ["Ana Ruiz"], "day": "2026-03-19"},
    ),
    ("draw", "领6桶46液压油", {"lines": [{"part": "46液压油", "count": 6}]}),
    ("draw", "领2根20米网线", {"lines": [{"part": "20米网线", "count": 2}]}),
    (
        "draw",
        "领3把锉刀、8个卡箍",
        {"lines": [{"part": "锉刀", "count": 3}, {"part": "卡箍", "count": 8}]},
    ),
    ("report", "传送带断了，报修", {"fault": "传送带断了"}),
]


@pytest.mark.parametrize(("skill", "said", "arguments"), AS_SAID)
def test_each_value_is_read_whole(read, skill, said, arguments):
    found = read(skill, said)
    assert (from_struct(found.arguments), codes(found)) == (arguments, [])
    assert {source.origin for source in found.sources.values()} == {ORIGIN_SAID}


@pytest.mark.parametrize(("skill", "said", "arguments"), GUESSED)
def test_a_value_whose_end_nothing_marks_is_a_guess(read, skill, said, arguments):
    found = read(skill, said)
    assert (from_struct(found.arguments), codes(found)) == (arguments, [])
    assert found.sources[next(iter(arguments))].origin == ORIGIN_MODEL


def test_a_rough_number_is_no_id(read):
    assert read("repay", "收据500多，退20元").sources["bill"].origin != ORIGIN_SAID


@pytest.mark.parametrize(
    ("skill", "said", "names"),
    [
        ("stop", "停机", ["device"]),
        ("stop", "停机，手机13900004321", ["device"]),
        ("stop_for", "停机，手机13900004321，原因是漏油", ["device"]),
        ("stop_id", "停机，原因是漏油", ["unit"]),
        ("close", "关闭工单，原因是重复", ["job"]),
        ("purge", "清除缓存", ["staff"]),
        ("suggest", "提个建议，原因是太吵", []),
    ],
)
def test_only_what_a_write_acts_on_is_its_target(read, skill, said, names):
    assert asked(read(skill, said)) == names


@pytest.mark.parametrize(
    ("skill", "said"),
    [
        ("search", "搜一下有机硅"),
        ("draw", "领4个定位销"),
        ("announce", "广播食堂停业等候通知"),
    ],
)
def test_a_value_that_may_have_lost_a_character_is_doubted(read, skill, said):
    assert read(skill, said).doubt >= 0.5


def test_the_verb_of_a_request_is_no_such_character(read):
    found = read("search", "帮我搜液压泵")
    assert (from_struct(found.arguments), found.doubt < 0.2) == ({"keyword": "液压泵"}, True)


def test_an_answer_is_no_guess(read):
    found = read("invite", "李和生", "guests")
    assert from_struct(found.arguments) == {"guests": ["李和生"]}
    assert found.sources["guests"].origin == ORIGIN_SAID
