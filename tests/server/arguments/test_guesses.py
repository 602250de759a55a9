"""What is read from the schema alone, where no label, colon or quotation marks a value."""

import json
import random
from datetime import datetime

import pytest

from skillyard.text.normalize import Normalizer
from skillyard_protos.v1.router_pb2 import ORIGIN_MODEL, ORIGIN_SAID
from skillyard_protos.v1.skill_pb2 import ProblemCode
from skillyard_protos.values import from_struct
from skillyard_server.arguments.response import response
from skillyard_server.release.preprocessor import Preprocessor, outline_of
from skillyard_skills.pack import load_pack

NOW = datetime.fromisoformat("2026-03-18T10:00:00+08:00")


def of(kind, description="", **keywords):
    return {"type": kind, "description": description, **keywords}


def text(description="", **keywords):
    return of("string", description, **keywords)


def fields(required="", **properties):
    return {"type": "object", "properties": properties, "required": required.split()}


LINE = fields("part quantity", part=text("零件名称"), quantity=of("integer", "数量"))
TOOLS = {
    "search_manuals": ("搜索设备手册", fields("keyword", keyword=text("搜索关键词"))),
    "web_search": ("Search the web", fields("query", query=text("What to search for"))),
    "book_freight": (
        "预订货运 Book freight",
        fields(
            "origin destination date",
            origin=text("The city where the load is collected"),
            destination=text("The city where the load is delivered"),
            date=text("The day of collection, in the format YYYY-MM-DD"),
        ),
    ),
    "hire_crane": (
        "Hire a crane",
        fields(
            "first_day last_day",
            first_day=text("The start date, as DD/MM/YYYY"),
            last_day=text("The end date, as DD/MM/YYYY"),
            arrival=text("When it arrives, as HH:MM"),
        ),
    ),
    "find_hall": (
        "Find a hall to hire",
        fields(
            "number_of_doors number_of_docks",
            number_of_doors=of("integer"),
            number_of_docks=of("integer"),
            town=text("The town, in the format 'City, Country', such as 'Lyon, France'"),
            has_heating=of("boolean", "Whether the hall must be heated in winter"),
            term=text("'s' for seasonal, and 'p' for permanent", enum=["s", "p"]),
            sort=text(enum=["asc", "desc"]),
        ),
    ),
    "rent_flat": (
        "找宿舍",
        fields(bedrooms=of("integer", "卧室数量"), balconies=of("integer", "阳台数量")),
    ),
    "find_shelf": ("Find a shelf", fields("shelf", shelf=text(pattern="^[A-Z]{2}$"))),
    "find_depot": ("Find a depot", fields("city", city=text("The city, such as 'Reno, NV'"))),
    "gear_ratio": ("Divide two counts", fields("a b", a=of("integer"), b=of("integer"))),
    "hold_oven": (
        "Holds the oven. The door stays locked.",
        fields("span", span=of("integer", "How long to hold the temperature, in minutes")),
    ),
    "start_timer": (
        "Start a timer",
        fields(hours=of("integer"), minutes=of("integer"), seconds=of("integer")),
    ),
    "pick_parts": ("领取零件 Pick parts", fields("lines", lines=of("array", items=LINE))),
    "add_supplier": (
        "Add a supplier",
        fields("contact", contact=fields("name email", name=text(), email=text())),
    ),
    "send_mail": (
        "发送邮件",
        fields("subject body", subject=text("邮件主题"), body=text("邮件正文")),
    ),
    "invite": (
        "Invite people to a review",
        fields("attendees", attendees=of("array", "Who is invited", items=text())),
    ),
    "list_faults": ("列出故障", fields(supplier=text("供应商"), batch=text("批次"))),
    "rename_line": ("Rename a line", fields("name", name=text(), slots=of("integer"))),
    "lend_tool": ("借用工具", fields(what=text(), who=text())),
}
EXAMPLES = {
    "lend_tool": [{"text": "借扳手给老周用", "arguments": {"what": "扳手", "who": "老周"}}],
}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    tools = [
        {"name": n, "description": d, "parameters": p, "examples": EXAMPLES.get(n, [])}
        for n, (d, p) in TOOLS.items()
    ]
    path = tmp_path_factory.mktemp("guesses") / "tools.json"
    path.write_text(json.dumps(tools))
    return load_pack(path)


@pytest.fixture(scope="module")
def extractor(pack):
    return Preprocessor(pack).extractor


@pytest.fixture(scope="module")
def read(pack, extractor):
    def read(skill, said, answering=""):
        return extractor.extract(pack.entries[skill].skill, said, NOW, answering)

    return read


def codes(found):
    return [
        (ProblemCode.Name(p.code).removeprefix("PROBLEM_CODE_"), p.field) for p in found.problems
    ]


FREIGHT = {"origin": "无锡", "destination": "成都", "date": "2026-03-19"}
HALL = {"number_of_doors": 3, "number_of_docks": 2}


@pytest.mark.parametrize(
    ("skill", "said", "arguments"),
    [
        ("search_manuals", "帮我搜一下液压泵异响", {"keyword": "液压泵异响"}),
        ("search_manuals", "伺服报警怎么办", {"keyword": "伺服报警"}),
        ("web_search", "Please search for the density of PVC", {"query": "density of PVC"}),
        ("book_freight", "明天从无锡到成都", FREIGHT),
        ("book_freight", "货运去成都，明天从无锡出发", FREIGHT),
        ("book_freight", "Book freight to St. Gallen from Le Havre on May 4th, 2027",
         {"origin": "Le Havre", "destination": "St. Gallen", "date": "2027-05-04"}),
        ("hire_crane", "Hire a crane from June 1st to June 3rd 2027, arriving at 7 am",
         {"first_day": "01/06/2027", "last_day": "03/06/2027", "arrival": "07:00"}),
        ("hire_crane", "a crane from 05/06/2026 until 07/06/2026",
         {"first_day": "05/06/2026", "last_day": "07/06/2026"}),
        ("find_hall", "A hall with at least 3 doors, 2 docks", HALL),
        ("find_hall", "A hall with two docks and three doors in Graz, Austria",
         HALL | {"town": "Graz, Austria"}),
        ("find_hall", "3 doors and 2 docks, permanent, heated, descending",
         HALL | {"term": "p", "has_heating": True, "sort": "desc"}),
        ("find_hall", "3 doors and 2 docks, it need not be heated", HALL | {"has_heating": False}),
        ("rent_flat", "3间卧室2个阳台", {"bedrooms": 3, "balconies": 2}),
        ("find_shelf", "Is there room on QX, by the Main Door?", {"shelf": "QX"}),
        ("find_hall", "A hall in Graz with 3 doors, 2 docks", HALL | {"town": "Graz, Austria"}),
        ("find_depot", "Find a depot near Tulsa", {"city": "Tulsa, OK"}),
        ("find_depot", "Find a depot in Tulsa, Oklahoma", {"city": "Tulsa, OK"}),
        ("find_depot", "Find a depot in Paris, Texas", {"city": "Paris, Texas"}),
        ("gear_ratio", "Divide 48 and 12", {"a": 48, "b": 12}),
        ("hold_oven", "Hold the oven for 2 hours", {"span": 120}),
        ("start_timer", "计时2小时15秒", {"hours": 2, "seconds": 15}),
        ("start_timer", "a timer for an hour and a half", {"hours": 1, "minutes": 30}),
        ("pick_parts", "领取4个螺栓和4个垫片",
         {"lines": [{"part": "螺栓", "quantity": 4}, {"part": "垫片", "quantity": 4}]}),
        ("pick_parts", "pick 3 bolts and 12 flat washers",
         {"lines": [{"part": "bolts", "quantity": 3}, {"part": "flat washers", "quantity": 12}]}),
        ("add_supplier", "Add the supplier Ada Byrne, ada@example.org",
         {"contact": {"name": "Ada Byrne", "email": "ada@example.org"}}),
        ("send_mail", "主题是周会，正文是九点到二楼", {"subject": "周会", "body": "九点到二楼"}),
        ("invite", "Invite Ana, Luis and Mei Lin", {"attendees": ["Ana", "Luis", "Mei Lin"]}),
        ("rename_line", "The name is Vega and it has 4 slots", {"name": "Vega", "slots": 4}),
        ("lend_tool", "借卡尺给小郑用", {"what": "卡尺", "who": "小郑"}),
    ],
)  # fmt: skip
def test_a_call_is_guessed_and_marked_as_a_guess(read, skill, said, arguments):
    found = read(skill, said)
    assert (from_struct(found.arguments), codes(found)) == (arguments, [])
    assert ORIGIN_MODEL in {source.origin for source in found.sources.values()}
    assert 0 < found.doubt < 1


def test_a_quoted_value_is_no_guess(read):
    found = read("search_manuals", "搜索“液压泵”")
    assert (found.sources["keyword"].origin, found.doubt) == (ORIGIN_SAID, 0)


def test_a_guess_explains_no_words_away(read):
    assert read("search_manuals", "搜一下液压泵").rest == "搜一下液压泵"


def test_only_the_cards_wording_is_no_value(read):
    assert codes(read("search_manuals", "帮我搜索一下设备手册")) == [("MISSING", "keyword")]


def test_words_that_may_be_an_optional_value_are_not_dropped_in_silence(read):
    assert read("list_faults", "列出故障").doubt == 0
    found = read("list_faults", "列出宏达的故障")
    assert not found.arguments
    assert found.doubt > 0.5


@pytest.mark.parametrize(
    ("skill", "said", "doubted"),
    [
        ("find_hall", "A hall in Hallstatt with 3 doors and 2 docks", "town"),
        ("book_freight", "Freight from Graz to Linz around May 4th", "date"),
        ("start_timer", "计时大约10分钟", "minutes"),
    ],
)
def test_what_is_not_quite_what_the_field_asks_for_is_doubted(read, skill, said, doubted):
    assert read(skill, said).doubts[doubted] >= 0.5


def test_the_other_end_of_a_range_is_not_dropped(read):
    found = read("book_freight", "Freight from Graz to Linz, 2026-05-04 to 2026-05-06")
    assert codes(found) == [("UNUSED", "")]


def test_a_line_that_lacks_a_field_is_asked_for(read):
    assert codes(read("pick_parts", "领取螺栓")) == [("MISSING", "lines")]


def test_an_answer_fills_its_own_field_and_is_no_guess(read):
    found = read("book_freight", "下周一", answering="date")
    assert from_struct(found.arguments) == {"date": "2026-03-23"}
    assert (found.sources["date"].origin, found.doubt) == (ORIGIN_SAID, 0)


@pytest.mark.parametrize(
    ("said", "value"), [("没错", True), ("嗯，要的", True), ("不需要", False), ("嗯", None)]
)
def test_a_boolean_takes_the_dialogues_yes_and_no_but_not_its_hesitation(read, said, value):
    found = read("find_hall", said, answering="has_heating")
    assert from_struct(found.arguments).get("has_heating") is value


def test_a_tool_is_outlined_by_its_parameters(pack):
    request, named, described = outline_of(pack.entries["hold_oven"].skill)
    assert request == "Can you hold the oven?"
    assert named == "hold oven: span"
    assert described.startswith("How long to hold")


def test_noise_never_raises_and_changes_no_call_without_marking_a_guess(pack, extractor):
    chance, normalize = random.Random(0), Normalizer(pack.synonyms)
    pieces = [
        *"的和到从是，。:'\"-/. 35", "明天", "半小时", "螺栓", "正文是", " name is ", " from ",
        " to ", " Graz", " doors ", "at least ", "2026-05-04", "31/02/2026", " 7 am", " not ",
        "a@b.cn",
    ]  # fmt: skip
    for length in [*range(1, 13)] * 50 + [500] * 4:
        skill, said = chance.choice(pack.skills), "x" + "".join(chance.choices(pieces, k=length))
        parsed = response(extractor.parse(skill, normalize.aligned(said), NOW))
        found = extractor.extract(skill, said, NOW)
        guessed = any(source.origin == ORIGIN_MODEL for source in found.sources.values())
        same = (found.arguments, found.problems) == (parsed.arguments, parsed.problems)
        assert guessed or same or found.problems, said
