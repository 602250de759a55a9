"""Ids, money and units arrive as they were said, or are asked about."""

import json
import random
from decimal import Decimal

import pytest

from skillyard_protos.values import with_integers
from skillyard_skills.pack import load_pack
from tests.server.arguments.test_extract import reading_with


def number(title, unit=None, kind="number"):
    return {"type": kind, "title": title, "x-unit": unit}


def text(title, pattern=None):
    return {"type": "string", "title": title, "pattern": pattern}


# The first property of each is required.
TOOLS = {
    "void": ("作废发票", {"invoice_id": number("发票号", kind="integer")}),
    "trace": ("查询托盘", {"barcode": text("条码"), "limit": number("条数", kind="integer")}),
    "lot": ("查询批次", {"lot": text("批次", r"^L\d{4}-\d\d$")}),
    "yuan": ("付款", {"amount": number("金额", "yuan")}),
    "fen": ("付款", {"amount": number("金额（分）", kind="integer")}),
    "wan": ("批预算", {"amount": number("预算", "万元")}),
    "fund": ("批预算", {"amount": number("预算（美元）")}),
    "bare": ("付款", {"amount": number("金额")}),
    "usd": ("Pay a bill", {"amount": {"type": "number", "description": "The amount, in USD."}}),
    "any": (
        "Pay a bill",
        {"amount": number("amount"), "currency": {"enum": ["CNY", "EUR", "USD"], "default": "CNY"}},
    ),
    "reprice": ("修改商品单价", {"amount": number("金额", "yuan")}),
    "oil": ("设定油温", {"amount": number("油温", "celsius")}),
    "bake": ("烘烤", {"amount": number("时长", "minute")}),
    "net": ("登记净重", {"amount": number("净重", "kg")}),
    "cut": ("裁切", {"amount": number("长度", "mm")}),
    "rolls": ("入库", {"amount": number("数量", "卷", "integer")}),
}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    tools = [
        {
            "name": name,
            "description": description,
            "effect": "write",
            "parameters": {"properties": fields, "required": [*fields][:1]},
        }
        for name, (description, fields) in TOOLS.items()
    ]
    path = tmp_path_factory.mktemp("tools") / "tools.json"
    path.write_text(json.dumps(tools))
    return load_pack(path)


@pytest.fixture(scope="module")
def read(pack):
    reading = reading_with(pack)

    def read(skill, sentence):
        arguments, problems = reading(skill, sentence)
        return with_integers(pack.entries[skill].skill.inputs, arguments), problems

    return read


@pytest.mark.parametrize(
    ("skill", "sentence", "arguments"),
    [
        ("void", "作废发票1902345678901234567", {"invoice_id": 1902345678901234567}),
        ("trace", "查托盘00420017", {"barcode": "00420017"}),
        ("trace", "查托盘零零四二，要5条", {"barcode": "0042", "limit": 5}),
        ("lot", "l0318-07在哪", {"lot": "L0318-07"}),
        ("any", "pay $70", {"amount": 70, "currency": "USD"}),
        ("any", "pay 70 euros", {"amount": 70, "currency": "EUR"}),
    ],
)
def test_ids_and_currencies(read, skill, sentence, arguments):
    assert read(skill, sentence) == (arguments, [])


@pytest.mark.parametrize(
    ("skill", "sentence", "amount"),
    [
        ("yuan", "付￥70", 70), ("yuan", "付RMB70", 70), ("yuan", "付1.1万", 11000),
        ("yuan", "付三块五", 3.5), ("yuan", "付19元9角9分", 19.99), ("yuan", "付运费70元", 70),
        ("yuan", "总价70", 70), ("bare", "付70元", 70), ("fen", "付19.99元", 1999),
        ("fen", "付1.1万元", 1100000), ("wan", "批1.1万", 1.1), ("wan", "批11000元", 1.1),
        ("usd", "pay $1,200.50", 1200.5), ("usd", "pay 5 dollars and 20 cents", 5.2),
        ("reprice", "单价改成70", 70), ("oil", "温度调到70", 70), ("oil", "升温到70度", 70),
        ("bake", "保温30分钟", 30), ("net", "重量3斤", 1.5), ("cut", "切1米5厘米", 1050),
        ("rolls", "入库7卷", 7),
    ],
)  # fmt: skip
def test_an_amount_in_the_fields_unit(read, skill, sentence, amount):
    assert read(skill, sentence) == ({"amount": amount}, [])


@pytest.mark.parametrize(
    ("skill", "sentence"),
    [
        ("yuan", "付$70"), ("yuan", "付70$"), ("yuan", "pay USD 70"), ("yuan", "付70块美金"),
        ("yuan", "付港币70元"), ("yuan", "付₪70"), ("yuan", "用欧元付70"), ("yuan", "付$70元"),
        ("yuan", "付1234567890123456.78元"), ("bare", "付$70"), ("usd", "pay €70"),
        ("usd", "pay C$70"), ("usd", "pay R$70"), ("usd", "pay $7m"), ("any", "pay £70"),
        ("fen", "付70"), ("fen", "付0.285元"), ("wan", "批30000"),
        ("yuan", "单价是70元"), ("yuan", "按70元的单价付"), ("yuan", "每件70元"),
        ("yuan", "70元一件"), ("usd", "$70 each"), ("fund", "批70元"),
        ("bare", "折扣70"), ("usd", "the unit price is 70"), ("oil", "水温调到70度"),
        ("oil", "湿度调到70"), ("net", "毛重70公斤"), ("cut", "宽70毫米"), ("rolls", "入库7桶"),
        ("rolls", "入库00420017"), ("void", "作废发票1902 3456 7890"),
    ],
)  # fmt: skip
def test_another_currency_or_another_measure_is_asked_about(read, skill, sentence):
    arguments, problems = read(skill, sentence)
    assert problems
    assert arguments.keys() < TOOLS[skill][1].keys()


def test_a_second_number_of_another_name_is_left_over(read):
    assert read("yuan", "单价7元，金额70元") == ({"amount": 70}, ["UNUSED"])


def test_any_id_and_any_sum_comes_back_exact(read):
    chance = random.Random(0)
    for _ in range(100):
        id, fen = chance.randrange(10 ** chance.randrange(1, 25)), chance.randrange(1, 10**11)
        assert read("void", f"作废发票{id}") == ({"invoice_id": id}, [])
        assert read("trace", f"查托盘{id:026}") == ({"barcode": f"{id:026}"}, [])
        assert read("fen", f"付{Decimal(fen) / 100}元") == ({"amount": fen}, [])
        yuan = read("yuan", f"付{Decimal(fen) / 10**6:f}万")[0]["amount"]
        assert Decimal(str(yuan)) * 100 == fen
