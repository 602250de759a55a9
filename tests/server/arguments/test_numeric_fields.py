"""Integers that are no amounts: rows' ids, other ids, statuses and pages. A laundry's API."""

import json

import pytest

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.router_pb2 import ORIGIN_MODEL
from skillyard_protos.values import from_struct, from_value
from skillyard_server.arguments.response import response
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import load_pack
from tests.server.arguments.test_names import NOW

MACHINES = """id,名称,别名,资产编码,电表编号,型号
1,1号烘干机,,HG-001,DB-1,T10
2,折叠机,,ZD-001,DB-1,F20
3,1号洗衣机,washer 1,XY-001,DB-2,W30
4,2号洗衣机,washer 2,XY-003,DB-2,W40
5,3号洗衣机,washer 3,XY-002,DB-3,W50
"""


def integer(title, **more):
    return {"type": "integer", "title": title, **more}


MACHINE = integer("设备ID") | {"x-entity": "machine"}
STATES = {"0": ["待取件"], "1": ["洗涤中"], "2": ["已送达"]}
STATE = integer("订单状态", enum=[0, 1, 2]) | {"x-aliases": STATES}
PAGES = {"pageNo": integer("页码"), "pageSize": integer("每页条数", maximum=100)}
HEAT = {"type": "number", "title": "水温", "x-unit": "celsius"}
# The effect, the required and the optional arguments, and the examples.
TOOLS = {
    "停止设备": ("write", {"id": MACHINE}, {}, []),
    "计时清零": ("write", {"id": MACHINE}, {}, []),
    "设定水温": ("write", {"heat": HEAT}, {"id": MACHINE}, []),
    "新增洗涤单": ("write", {"count": integer("件数")}, {"id": MACHINE}, []),
    "撤销订单": ("write", {"order_id": integer("订单编号")}, {}, []),
    "关闭投诉": ("write", {"case_id": integer("投诉编号")}, {}, ["关闭投诉TS-12"]),
    "查询记录": ("read", {}, {"order_id": integer("订单编号"), "id": MACHINE}, []),
    "查询订单": ("read", {}, {"status": STATE, **PAGES}, ["已送达的订单", "list the orders"]),
    "查询设备": ("read", {}, {"shop": {"type": "string", "title": "车间"}, **PAGES}, []),
    "查询退单": ("read", {}, {"status": integer("退单状态")}, []),
    "查询布草": ("read", {}, {"offset": integer("Offset"), "limit": integer("Limit")}, []),
    "查询客户": ("read", {}, {"page": integer("Page", minimum=0), "size": integer("Size")}, []),
    "校准探头": ("write", {}, {"offset": integer("偏移"), "size": integer("口径")}, []),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laundry")
    (folder / "machines.csv").write_text(MACHINES)
    tools = [
        {
            "name": f"tool{at}",
            "title": name,
            "description": name,
            "effect": effect,
            "examples": examples,
            "parameters": {"properties": required | optional, "required": [*required]},
        }
        for at, (name, (effect, required, optional, examples)) in enumerate(TOOLS.items())
    ]
    site = {"entities": {"machine": "machines.csv"}, "tools": tools}
    (folder / "tools.json").write_text(json.dumps(site))
    pack = load_pack(folder / "tools.json")
    extractor = Preprocessor(pack).extractor

    def read(name, said, answering=""):
        skill = pack.entries[f"tool{[*TOOLS].index(name)}"].skill
        reading = extractor.read(skill, said, NOW, answering)
        extractor.accounts.judge(skill, reading, found := response(reading))
        return found

    return read


@pytest.mark.parametrize(
    ("skill", "said", "arguments"),
    [
        ("停止设备", "停止XY-003", {"id": 4}),
        ("停止设备", "停止xy2", {"id": 5}),
        ("停止设备", "stop washer 2", {"id": 4}),
        ("停止设备", "停止设备ID 2", {"id": 2}),
        ("计时清零", "3号洗衣机计时清零", {"id": 5}),
        ("设定水温", "set washer 2 to 60", {"id": 4, "heat": 60}),
        ("新增洗涤单", "新增洗涤单，30件", {"count": 30}),
        ("新增洗涤单", "新增洗涤单，30件，XY-001", {"count": 30, "id": 3}),
        ("撤销订单", "撤销订单17", {"order_id": 17}),
        ("撤销订单", "撤销order17", {"order_id": 17}),
        ("关闭投诉", "关闭TS-40", {"case_id": 40}),
        ("查询记录", "查询订单编号3的记录", {"order_id": 3}),
        ("查询订单", "已送达的订单", {"status": 2}),
        ("查询订单", "待取件的订单，第二页", {"status": 0, "pageNo": 2}),
        ("查询订单", "状态是1的订单", {"status": 1}),
        ("查询订单", "list the orders with status 1", {"status": 1}),
        ("查询订单", "查前2条订单", {"pageSize": 2}),
        ("查询订单", "最近两条订单", {"pageSize": 2}),
        ("查询订单", "查一个订单", {}),
        ("查询订单", "订单第3页，每页50条", {"pageNo": 3, "pageSize": 50}),
        ("查询订单", "订单，页码2 每页条数30", {"pageNo": 2, "pageSize": 30}),
        ("查询订单", "list the orders, page 2, 20 per page", {"pageNo": 2, "pageSize": 20}),
        ("查询设备", "二车间有哪些设备", {"shop": "二车间"}),
        ("查询设备", "查询3号车间的设备", {"shop": "3号车间"}),
        ("查询布草", "前十条布草", {"limit": 10}),
        ("查询布草", "布草 offset 20 limit 5", {"offset": 20, "limit": 5}),
        ("查询客户", "客户第3页", {"page": 2}),
        ("校准探头", "偏移调到3", {"offset": 3}),
    ],
)
def test_each_number_goes_where_it_is_meant(read, skill, said, arguments):
    found = read(skill, said)
    assert (from_struct(found.arguments), list(found.problems)) == (arguments, [])


@pytest.mark.parametrize(
    ("skill", "said"),
    [
        ("停止设备", "停止XY-004"),
        ("停止设备", "停止AB-3"),
        ("停止设备", "stop machine 5"),
        ("停止设备", "停止5号"),
        ("停止设备", "停止DB-3"),  # Two machines share a meter, so that column identifies none.
        ("停止设备", "停止W30"),
        ("撤销订单", "撤销订单PO20260318007"),
        ("关闭投诉", "关闭XY-003的投诉"),
        ("查询订单", "2号的订单"),
        ("查询退单", "查前5条退单"),
        ("查询布草", "布草第3页"),
    ],
)
def test_a_number_that_is_not_the_fields_stops_the_call(read, skill, said):
    found = read(skill, said)
    assert from_struct(found.arguments) == {}
    assert found.problems or found.HasField("obstacle")


def test_a_setting_still_needs_its_optional_machine(read):
    (problem,) = read("设定水温", "水温调到60").problems
    assert (problem.code, problem.field) == (pb.PROBLEM_CODE_MISSING, "id")


def test_a_range_of_codes_goes_by_the_codes(read):
    found = read("停止设备", "停止XY-001到XY-003")
    assert [from_value(choice.value) for choice in found.targets.choices] == [3, 5, 4]


@pytest.mark.parametrize(
    ("said", "meant", "guessed"), [("3号", 5, False), ("4", 4, True), ("XY-002", 5, False)]
)
def test_an_answer_prefers_a_names_number_to_an_id(read, said, meant, guessed):
    found = read("停止设备", said, "id")
    assert (found.arguments["id"], found.sources["id"].origin == ORIGIN_MODEL) == (meant, guessed)


def test_a_number_that_is_one_rows_id_and_in_anothers_name_is_asked_about(read):
    (problem,) = read("停止设备", "3", "id").problems
    assert [from_value(option.value) for option in problem.options] == [3, 5]


def test_a_short_id_is_a_guess_where_names_are_numbered(read):
    assert read("停止设备", "stop machine number 4").sources["id"].origin == ORIGIN_MODEL


def test_a_page_size_can_be_given_as_an_answer(read):
    assert read("查询订单", "每页500条").problems[0].field == "pageSize"
    assert read("查询订单", "50", "pageSize").arguments["pageSize"] == 50


@pytest.mark.parametrize(
    ("skill", "said"),
    [
        ("查询订单", "没有已送达的订单"),
        ("查询订单", "加急的订单"),
        ("查询设备", "除了二车间的设备"),
    ],
)
def test_a_filter_that_cannot_be_sent_stops_the_read(read, skill, said):
    assert read(skill, said).HasField("obstacle")
