import json
from datetime import date

import pytest
from openpyxl import Workbook

from skillyard_server.labels import Label, RowsError, read_labels, write_labels
from skillyard_skills.pack import load_pack

ORDER = "1834567890123456789"
PROPERTIES = {
    "ship": {
        "parcel": {"type": "string", "title": "单号"},
        "order": {"type": "integer"},
        "weight": {"type": "number"},
        "urgent": {"type": "boolean"},
        "day": {"type": "string", "format": "date"},
        "speed": {"type": "string", "enum": ["slow", "Fast"]},
        "tags": {"type": "array", "items": {"type": "string"}},
        "step": {"type": ["string", "integer"]},
        "text": {"type": "string"},
    },
    "stop": {"id": {"type": "integer"}, "note": {"type": "string"}},
    "hello": {},
}


@pytest.fixture(scope="module")
def skills(tmp_path_factory):
    tools = [
        dict(name=name, description=name, parameters=dict(type="object", properties=own))
        for name, own in PROPERTIES.items()
    ]
    tools[1]["parameters"]["required"] = ["id"]
    (file := tmp_path_factory.mktemp("tools") / "tools.json").write_text(json.dumps(tools))
    return load_pack(file).skills


@pytest.fixture
def read(tmp_path, skills):
    def read(content, name="rows.csv"):
        if isinstance(content, Workbook):
            content.save(tmp_path / (name := "rows.xlsx"))
        else:
            (tmp_path / name).write_text(content)
        return [label.arguments for label in read_labels(tmp_path / name, skills, 99)]

    return read


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.xlsx"])
def test_what_is_written_is_read_again(tmp_path, skills, name):
    labels = [
        Label("a", "ship", {"order": int(ORDER), "parcel": "007", "tags": ["=1+1", "甲\x07"]}),
        Label("b", "ship", {"parcel": ["x", "y"], "unknown": 1}),
        Label("c", "stop", {}),
        Label("d", "stop"),
    ]
    write_labels(tmp_path / name, labels)
    assert read_labels(tmp_path / name, skills, 30) == labels


def test_a_column_of_objects(read):
    rows = ['"{""id"": 3, ""note"": null}"', "{'note': '007'}", "{}", ""]
    content = "句子,技能,参数\n" + "".join(f"a,stop,{row}\n" for row in rows)
    assert read(content) == [{"id": 3}, {"note": "007"}, {}, None]


def test_json_lines_may_hold_the_object_as_text(read):
    row = dict(text="a", skill="stop", arguments='{"id": "3"}')
    assert read(json.dumps(row), "rows.jsonl") == [{"id": 3}]


CELLS = [
    ("单号", "00731520", {"parcel": "00731520"}),
    (" Parcel (if any)", "00731520", {"parcel": "00731520"}),
    ("parcel", '["a", "b"]', {"parcel": ["a", "b"]}),
    ("order", ORDER, {"order": int(ORDER)}),
    ("order", "１，５００", {"order": 1500}),
    ("order", "1.500", {"order": 1500}),
    ("weight", "1.500", {"weight": 1.5}),
    ("weight", "(1.234,5)", {"weight": -1234.5}),
    ("weight", "1\xa0234,75", {"weight": 1234.75}),
    ("day", "3/18/2026", {"day": "2026-03-18"}),
    ("day", "18.03.2026", {"day": "2026-03-18"}),
    ("order", "many", {"order": "many"}),
    ("weight", "2,5", {"weight": 2.5}),
    ("weight", "-1,234.50", {"weight": -1234.5}),
    ("weight", "1e999", {"weight": "1e999"}),
    ("urgent", "TRUE", {"urgent": True}),
    ("urgent", "否", {"urgent": False}),
    ("day", "2026/3/8", {"day": "2026-03-08"}),
    ("day", "2026年3月8日", {"day": "2026-03-08"}),
    ("step", "-20", {"step": -20}),
    ("step", "020", {"step": "020"}),
    ("speed", "FAST", {"speed": "Fast"}),
    ("tags", "甲、乙", {"tags": ["甲", "乙"]}),
    ("tags", "a, b | c", {"tags": ["a, b", "c"]}),
    ("arguments.text", "hi", {"text": "hi"}),
]


@pytest.mark.parametrize(("header", "cell", "arguments"), CELLS)
def test_a_cell_is_typed_by_the_contract(read, header, cell, arguments):
    content = f"text\tskill\t{header}\n寄00731520\tship\t{cell}\n寄00731520\tship\t00731520\n"
    first = read(content)[0]
    assert (first, repr(first)) == (arguments, repr(arguments))


def test_blank_cells_state_that_there_are_none(read):
    content = "text,skill,id,parcel\n停3,stop,3,\n停,stop,,\n寄X1,ship,,X1\n你好,hello\n嗯,\n"
    assert read(content) == [{"id": 3}, {}, {"parcel": "X1"}, {}, None]


def test_without_a_required_column_a_row_says_nothing(read, caplog):
    assert read("text,skill,parcel,idd\n停3,stop,,3\n寄X1,ship,X1,\n") == [None, {"parcel": "X1"}]
    assert "no column holds id" in caplog.text


BOOKKEEPING = {
    "serial numbers": "id,text,skill\n1,停1号,stop\n2,停7号,stop\n3,停9号,stop",
    "remarks": "text,skill,note\n停1号,stop,checked\n停7号,stop,from the log\n停9号,stop,",
    "dates": "text,skill,day\n寄,ship,3/4/2026\n停,stop,3/4/2026\n嗯,,3/4/2026",
    "prose under the very name": "text,skill,arguments\na,stop,none\nb,stop,id=3\nc,stop,{id}",
}


@pytest.mark.parametrize("content", BOOKKEEPING.values(), ids=BOOKKEEPING)
def test_a_column_that_only_shares_a_name_is_left_out_and_named(read, content, caplog):
    assert read(content) == [None] * 3
    assert "ignored" in caplog.text


FAULTS = {
    "zeros": ("parcel\n寄00731520,ship,731520", "parcel: 731520 has lost .* has 00731520"),
    "exponent": (f"order\n寄{ORDER},ship,1.83457E+18", "order: 1.83457e.18 has lost digits"),
    "15 digits": (f"parcel\n寄{ORDER},ship,1834567890123450000", f"parcel: .* has {ORDER}"),
    "day or month": ("day\n寄,ship,03/04/2026", "day: 03/04/2026 .* write the year first"),
    "curly quotes": ("arguments\na,stop,{“id”: 3}", "the arguments .* not valid JSON"),
    "two values": ("parcel,Parcel\n寄a和b,ship,a,b", "parcel is given two values"),
    "depth": ("args\na,stop,{'id': " + "[" * 20 + "]" * 20 + "}", "the arguments nest more"),
    "half a character": ("args\na,stop,{'id': '\\ud800'}", "an argument cannot have the value"),
}


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=FAULTS)
def test_a_spoiled_value_is_named(read, content, message):
    with pytest.raises(RowsError, match=f"rows.csv: line 2: {message}"):
        read(f"text,skill,{content}")


def test_a_workbook_is_read_as_its_author_sees_it(read):
    book = workbook(
        ["text", "skill", "parcel", "weight", "urgent", "day", "order"],
        ["寄00731520", "ship", 731520, 0.07, True, date(2026, 3, 8), ORDER],
    )
    book.active["C2"].number_format, book.active["D2"].number_format = "00000000", "0%"
    assert read(book) == [
        dict(parcel="00731520", weight=7, urgent=True, day="2026-03-08", order=int(ORDER))
    ]


def test_a_long_id_in_a_number_cell_is_named(read):
    with pytest.raises(RowsError, match=r"row 2: order: .* format the column as text"):
        read(workbook(["text", "skill", "order"], [f"寄{ORDER}", "ship", int(ORDER)]))
