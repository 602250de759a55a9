import pytest

from skillyard.replies.outcomes import outcome_of, with_page_number
from skillyard.replies.pages import Page
from skillyard.replies.parts import parts_of
from skillyard.replies.wording import Wording
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_protos.values import to_struct

WORDS = Wording("zh", {("city", "SH"): "上海"})
COLUMNS = [
    {"name": "city", "rules": {"entity": "city", "label": {"zh": "城市"}}},
    {"name": "kg", "type": "VALUE_TYPE_NUMBER", "rules": {"unit": "kilogram"}},
    {"name": "state", "rules": {"choices": [{"value": {"string_value": "OK"}, "aliases": ["好"]}]}},
    {"name": "note"},
]
ROW = {"city": "SH", "kg": 1.5, "state": "OK"}


def lines(rows, *, template="", count=0, page=1):
    table = {"name": "rows", "repeated": True, "fields": COLUMNS, "rules": {"format": "table"}}
    skill = Skill(
        card={"name": "查"},
        effect="EFFECT_READ",
        outputs=[table],
        replies={"zh": {"done": template}},
    )
    file = {"id": "F1", "name": "查.xlsx", "size": 2048}
    answer = pb.ExecuteResponse(
        outcome=pb.OUTCOME_DONE,
        result=to_struct({"rows": rows}),
        attachments=[{"field": "rows", "file": file, "row_count": count or len(rows)}] * bool(rows),
    )
    page = Page(page)
    return with_page_number(outcome_of("", {}, answer, lambda _: skill, WORDS, page), page, WORDS)


def test_columns_line_up_in_the_speakers_words():
    told = lines([ROW, {"city": "X", "kg": 120, "note": "a\nb\x1b[2J\u202e"}])
    assert "\n".join(told).splitlines() == [
        "查：",
        "城市  kg（千克）  state  note",
        "----  ----------  -----  -------",
        "上海         1.5  好",
        "X            120         a b [2J",
    ]
    assert [part.WhichOneof("shown") for part in parts_of(told)] == [None, "table"]


def test_a_shortened_cell_names_the_spreadsheet():
    _, table, file = lines([{"note": "长" * 30}])
    assert table.endswith(" " + "长" * 19 + "…")
    assert file == "完整表格（1 行）：查.xlsx（2.0 KB，编号 F1）"


@pytest.mark.parametrize(
    ("page", "words"),
    [(0, "共 5000 行，这里是前 20 行。"), (2, "共 5000 条，这里只能翻看前 40 条")],
)
def test_a_cut_table_has_its_true_count(page, words):
    reply = "\n".join(lines([ROW] * 40, count=5000, page=page))
    assert (words in reply, reply.count("上海"), "没有更多" in reply) == (True, 20, False)


def test_a_template_is_not_given_a_cut_table():
    total = "共 {{ rows | sum(attribute='kg') }}"
    assert lines([ROW] * 2, template=total)[0] == "共 3.0"
    assert lines([ROW] * 2, template=total, count=5000)[0] == "查："
    assert lines([ROW] * 2, template="查到了", count=5000)[0] == "查到了"


def test_an_empty_table_says_so():
    assert lines([]) == ["查：没有查到结果。"]
