"""What a front end that renders Markdown shows is the reply, and nothing more."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skillyard_protos.v1.reply_pb2 import ReplyPart, Table, TableColumn, TableRow
from skillyard_server.results.markdown import as_markdown, parts_as_markdown
from skillyard_server.sessions.history import fingerprint

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_~$\\<>[]()!#&;:|-+=.,/@\"' \t\n图a1",
    *("```", "![图](http://a.example/x)", "<img src=x>", "&amp;", "1. ", "---", "    ", "[a]: b"),
]


def shown(markdown):
    blocks = RENDERER.parse(markdown)
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    parts = [[*block.children] for block in blocks if block.type == "inline"]
    assert {part.type for each in parts for part in each} <= {"text", "code_inline", "hardbreak"}
    texts = ("".join("\n" if p.type == "hardbreak" else p.content for p in each) for each in parts)
    return "\n".join(texts)


def lines_of(text):
    return ["".join(line.split()) for line in text.splitlines() if line.strip()]


TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(st.lists(TEXTS, min_size=4, max_size=4))
def test_a_table_keeps_its_shape_and_its_cells_stay_text(cells):
    columns = [TableColumn(heading=cells[0]), TableColumn(heading=cells[1], numeric=True)]
    table = ReplyPart(table=Table(columns=columns, rows=[TableRow(cells=cells[2:])]))
    markdown = parts_as_markdown([ReplyPart(text="前"), table, ReplyPart(text="后")], str)
    blocks = RENDERER.parse(markdown)
    inner = [block.children for block in blocks if block.type == "inline"]
    assert {part.type for each in inner for part in each} <= {"text", "code_inline"}
    seen = ["".join(part.content for part in each) for each in inner]
    assert list(map(lines_of, seen)) == [
        lines_of(" ".join(t.split())) for t in ["前", *cells, "后"]
    ]
    assert [block.type for block in blocks].count("tr_open") == 2


@given(TEXTS)
def test_any_text_shows_as_it_is_written(reply):
    markdown = as_markdown(reply)
    assert lines_of(shown(markdown)) == lines_of(reply)
    assert fingerprint(markdown) == fingerprint(reply)


@pytest.mark.parametrize(
    "reply",
    ["即将执行：停止设备（设备 3号机）。确认吗？", "Order WO_12: -18°C, 51% (x < 5) & more [ok]."],
)
def test_ordinary_replies_are_unchanged(reply):
    assert as_markdown(reply) == reply


@pytest.mark.parametrize("address", ["https://a.example/x", "www.a.example", "li@a.example"])
def test_an_address_is_not_made_a_link(address):
    assert as_markdown(f"备注：{address}。") == f"备注：`{address}`。"
