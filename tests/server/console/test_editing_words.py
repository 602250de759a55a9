"""The vocabulary, long histories and a tools file, in Chromium."""

import contextlib
import io
import json
import re

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from loadtest.servers import Caller
from skillyard_protos.v1 import entities_pb2 as tables
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.values import to_value
from skillyard_server.registry.field_edits import with_edits
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack import load_pack, revised
from skillyard_skills.pack.document import fields_of
from tests.processes import up

pytestmark = pytest.mark.full

ROWS = 50_000
MACHINE = {"type": "string", "x-entity": "machine"}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "stop_machine",
            "description": "停止一台设备",
            "parameters": {"properties": {"machine": MACHINE}},
        },
        "examples": ["停掉1号机"],
        "x-own": {"z": 1, "a": 2},
    },
    {"name": "weather", "description": "查询天气", "examples": ["今天天气怎么样"]},
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A tools file with a table."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "machines.csv").write_text(
        "id,name,车间\nM-1,1号机,一车间\nM-2,2号机,一车间\n", "utf-8"
    )
    document = {"entities": {"machine": "machines.csv"}, "tools": TOOLS}
    (folder / "tools.json").write_text(json.dumps(document))
    with up(folder, "--skills", folder / "tools.json") as running, Caller(running.target) as call:
        yield running, call, folder


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.set_input_files("[type=file]", file)


def workbook(*rows):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def test_synonyms_shifts_and_a_list_are_published_together(kiln, browse):
    def add(**values):
        press(page, "＋ 添加")
        for label, value in values.items():
            page.locator(".row-form").get_by_label(label).last.fill(value)
        press(page, "保存")

    page = browse("zh-CN", "vocabulary", width=768)
    add(现场说法="炉子", 标准词="烘箱")
    page.locator(".upload summary").click()
    upload(page, "bad.csv", b"a,b\n1,2\n")
    expect(page.locator(".upload .notice.bad")).to_contain_text("标准词")
    upload(page, "words.xlsx", workbook(["说法", "标准词"], ["烤箱", "烘箱"], ["潮气", "湿度"]))
    expect(page.locator(".pending tbody tr")).to_have_count(3)
    page.get_by_label("搜索").fill("潮")
    expect(page.locator(".listed tbody tr")).to_have_count(1)
    page.locator(".listed").get_by_role("button", name="删除").click()

    page.get_by_role("link", name="班次与财年").click()
    expect(page.get_by_label("起始月份")).to_be_visible()
    add(班次="白班", 从="08:00", 到="20:00")
    upload(page, "shifts.xlsx", workbook(["班次", "时间"], ["夜班", "20：00～次日8：00"]))
    page.locator(".listed tr", has_text="夜班").get_by_role("button", name="修改").click()
    press(page, "保存")  # It saves the times that it shows.
    page.get_by_label("起始月份").select_option("4")
    page.locator(".lists a").last.click()
    page.locator("tr", has_text="O-2").get_by_role("button", name="修改").click()
    page.locator(".row-form textarea").fill("2号烘箱\n老二")
    press(page, "保存")

    theirs = [
        pb.FieldEdit(path=["synonyms", key], set=to_value("设备")) for key in ("炉子", "机台")
    ]
    kiln.call(pb.PublishRequest(edits=theirs))
    press(page, "发布")
    expect(page.locator(".pending tbody tr").first).to_contain_text(
        re.compile("冲突.*炉子设备烘箱")
    )
    press(page, "保留我的")
    press(page, "发布")
    expect(page.locator(".outcome .notice.good")).to_contain_text("已发布")
    expect(page.locator(".pending")).to_have_text("没有修改。")
    fields = fields_of(kiln.call(pb.GetPackRequest()).files["pack.yaml"])
    assert fields["synonyms"] == {"炉子": "烘箱", "机台": "设备", "烤箱": "烘箱"}
    assert (fields["shifts"], fields["fiscal_year"]) == (
        {"白班": "08:00-20:00", "夜班": "20:00-08:00"},
        {"first_month": "4"},
    )
    with kiln.client() as client:
        assert client.route("老二的湿度是多少").arguments == {"oven": "O-2"}


def test_a_tool_is_edited_in_the_form(site, visit):
    running, call, _ = site
    page = visit(running, "en-US", "skills/stop_machine")
    page.fill("[name=description]", "让一台设备停机")
    page.locator("[data-key=examples] summary").click()
    page.get_by_placeholder("Type a name").fill("M-1")
    expect(page.locator(".stated")).to_contain_text("1号机")
    press(page, "Publish")
    expect(page.locator(".outcome .notice.good")).to_contain_text("Published")
    text = call(pb.GetCardRequest(skill="stop_machine")).text
    function = TOOLS[0]["function"] | {"description": "让一台设备停机"}
    examples = [{"text": "停掉1号机", "arguments": {"machine": "M-1"}}]
    meant = TOOLS[0] | {"function": function, "examples": examples}
    assert json.dumps(json.loads(text)) == json.dumps(meant)


def test_a_long_history_is_paged(site, visit):
    running, call, folder = site
    pack = load_pack(folder / "tools.json")
    with contextlib.closing(Site(Settings(data_dir=folder), pack.name)) as stored:
        registry = Registry(stored.registry_db)
        snapshot = registry.snapshot(registry.state().stable)
        pack = revised(pack, snapshot.pack_files)
        with registry.changing("someone") as change:  # To publish each would take a minute.
            for number in range(100):
                edit = pb.FieldEdit(skill="weather", path=["x-number"], set=to_value(number))
                pack = revised(pack, with_edits(pack, [edit]))
                change.add_release(pb.Release(action="publish"), snapshot.with_pack(pack), pack)
    call(
        pb.PublishRequest(
            edits=[pb.FieldEdit(skill="weather", path=["title"], set=to_value("天气"))]
        )
    )
    newest = call(pb.ListReleasesRequest()).stable

    def every_row(box):
        rows, turn = [], 1
        while True:
            expect(box.locator(".pager")).to_contain_text(f"Page {turn}")
            rows += box.locator("tbody tr:visible").all_inner_texts()
            if not (following := box.get_by_role("button", name="Next")).count():
                return rows
            following.click()
            turn += 1

    page = visit(running, "en-US", "releases")
    numbers = [int(row.split()[0]) for row in every_row(page.locator(".releases"))]
    assert numbers == [*range(newest, 0, -1)]
    events = call(pb.ListEventsRequest(page_size=1000)).events
    assert len(every_row(page.locator(".events"))) == len(events) > 100
    page.goto(f"{running.console}/#/skills/weather")
    versions = [int(row.split()[0]) for row in every_row(page.locator(".versions"))]
    assert versions == [*range(102, 0, -1)]


def test_two_people_change_one_row(site, visit):
    running, call, _ = site
    page = visit(running, "en-US", "vocabulary?list=entities/machine", width=768)
    page.locator("tr", has_text="M-1").get_by_role("button", name="Change").click()
    page.get_by_label("Aliases").fill("老大")
    theirs = tables.EntityRow(id="M-1", aliases=["头号"], attributes={"车间": "二车间"})
    call(tables.PatchEntitiesRequest(entity="machine", rows=[theirs]))
    press(page, "Save")
    expect(page.locator(".row-form .notice")).to_contain_text("二车间")
    press(page, "Save")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("头号, 老大.*二车间"))

    press(page, "＋ Add")
    page.get_by_label("Id").fill("M-3")
    page.get_by_label("Name").fill("3号机")
    press(page, "Save")
    expect(page.locator("tbody tr")).to_have_count(3)
    page.locator("tr", has_text="M-2").get_by_role("button", name="Remove").click()
    expect(page.locator("tbody code")).to_have_text(["M-1", "M-3"])


def test_a_large_file_is_previewed_applied_paged_and_searched(site, visit):
    running, call, _ = site
    page = visit(running, "en-US", "vocabulary?list=entities/machine")
    page.locator(".upload summary").click()
    page.select_option("[name=mode]", "replace")
    upload(page, "bad.csv", b"id,name\nM-1,one\nM-2,\n")
    expect(page.locator(".upload .notice.bad")).to_contain_text("line 3: 'M-2' has no name")
    lines = "".join(f"N-{number},{number}号注塑机\n" for number in range(ROWS))
    upload(page, "all.csv", f"编号,名称\n{lines}".encode())
    expect(page.locator(".upload .notice.warn")).to_contain_text("add 50000, change 0 and remove 2")

    late = tables.EntityRow(id="M-9", name="9号机")
    assert call(tables.PatchEntitiesRequest(entity="machine", rows=[late])).change.row_count == 3
    press(page, "Apply")
    expect(page.locator(".upload .notice.warn")).to_contain_text("remove 3")
    press(page, "Apply")
    expect(page.get_by_text("Rows: 50000")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("tbody code").first).to_have_text("N-50")
    page.get_by_label("Search").fill("49999号")
    expect(page.locator("tbody code")).to_have_text(["N-49999"])
