import re
import shutil
from urllib.parse import quote

import httpx2
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect, sync_playwright

from tests.chats import Chat, openai_client
from tests.desk import id_in
from tests.desk_pack.handlers import MANUAL, NOTES
from tests.processes import eventually

pytestmark = pytest.mark.full


@pytest.fixture
def chat(desk):
    with openai_client(desk.running, desk.person()[1]) as client:
        yield Chat(client)


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        opened = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        expect.set_options(timeout=60_000)
        yield opened
        opened.close()


def link_in(reply):
    return re.search(r"\[下载\]\((\S+)\)", reply)[1]


def test_a_file_is_for_its_caller_alone_and_is_never_shown_inline(desk, chat):
    chat.user = "王 (1)&b"
    url = link_in(chat.say("给我员工手册")).replace("/#/", "/v1/")

    def get(url, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.get(url, headers=headers, trust_env=False)

    answer = get(url, token := chat.client.api_key)
    assert answer.content == MANUAL
    disposition = answer.headers["Content-Disposition"]
    assert re.fullmatch(r"attachment; filename=\"[\w.]+\"; filename\*=UTF-8''[\w%.]+", disposition)
    assert quote("手册.html") in disposition
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in answer.headers["Content-Security-Policy"]
    others = [(url, ""), (url, desk.person("admin")[1]), (url.partition("?")[0], token)]
    assert [get(*each).status_code for each in others] == [401, 404, 404]


def test_a_table_is_markdown_and_its_chat_goes_on(desk, chat):
    page = MarkdownIt("commonmark").enable("table").render(chat.say("列出所有订单"))
    assert (page.count("<tr>"), page.count("<a "), page.count("<img")) == (21, 1, 0)
    assert "<td>a|b</td>" in page
    assert "| 140 |" in chat.say("下一页")
    assert "确认" in chat.say("把这个发给财务部")
    chat.say("确认")
    chat.regenerate()
    assert [line.split()[0] for line in desk.ledger(chat.user)] == ["sent"]


def test_a_regenerated_message_starts_no_second_job(desk, chat):
    with desk.holding_jobs(chat.user):
        job = id_in(chat.say("生成月报"))
        again = chat.regenerate()
        assert job in again and "确认吗" in again
        second = id_in(chat.say("确认"))
        assert job != second == id_in(chat.regenerate())
    assert eventually(lambda: "月报.csv" in chat.say(f"{second}好了吗"))
    assert desk.ledger(chat.user) == ["report"] * 2


def test_a_regenerated_cancellation_stops_no_other_job(desk, chat):
    with desk.holding_jobs(chat.user):
        first, second = (id_in(chat.say(text)) for text in ("生成月报", "做一份月报"))
        assert second in chat.say("取消月报")
        assert f"取消{first}" in chat.regenerate()
        jobs = desk.json("jobs", "list", f"--caller={chat.user}", token=chat.client.api_key)
        outcomes = {job["id"]: job["call"]["response"]["outcome"] for job in jobs}
        assert outcomes == {first: "OUTCOME_RUNNING", second: "OUTCOME_FAILED"}
        assert "已取消" in chat.say(f"取消{first}")


def test_a_regenerated_message_files_no_second_approval(desk, chat):
    reply = chat.say("退款300")
    approval = id_in(chat.say("确认") if "确认吗" in reply else reply)
    assert approval in chat.regenerate()
    waiting = desk.json("approvals", "list", f"--caller={chat.user}", token=chat.client.api_key)
    assert [each["id"] for each in waiting] == [approval]

    with openai_client(desk.running, desk.person("supervisor")[1]) as client:
        boss = Chat(client)
        assert "确认吗" in boss.say(f"批准{approval}")
        boss.say("确认")
        boss.regenerate()
    assert desk.ledger(chat.user) == ["refund 300"]


def test_a_chats_link_asks_for_the_token_and_then_downloads(browser, chat):
    page = browser.new_page(locale="zh-CN")
    page.goto(link_in(chat.say("给我员工手册")))
    page.fill("[type=password]", chat.client.api_key)
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename.endswith("手册.html")
    assert download.value.path().read_bytes() == MANUAL


@pytest.mark.parametrize(
    ("locale", "words"),
    [
        ("zh-CN", ["下载", "进行中", "待审批"]),
        ("en-US", ["Download", "running", "awaits approval"]),
    ],
)
def test_the_playground_and_a_trace_draw_results(desk, browser, locale, words):
    def opened(token, path):
        page = browser.new_page(locale=locale)
        page.on("pageerror", faults.append)
        page.add_init_script(f"sessionStorage.token = '{token}'")
        page.goto(f"{desk.running.console}/#/{path}")
        return page

    def say(text):
        turns = page.locator(".turn").count()
        page.fill("[name=say]", text)
        page.keyboard.press("Enter")
        expect(page.locator(".turn")).to_have_count(turns + 1)

    def check_the_table(page, button):
        expect(page.locator(".reply table")).to_contain_text(NOTES[2])
        assert not page.locator(".reply img, .reply a").count()
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        assert download.value.path().read_bytes().startswith(b"PK")

    faults = []
    name, token = desk.person()
    page = opened(token, "playground")
    page.select_option("[name=mode]", "run")
    say("列出所有订单")
    check_the_table(page, words[0])
    expect(page.locator(".reply tr")).to_have_count(21)
    traces = opened(desk.running.token, f"traces?caller={name}")
    trace = traces.locator("a[href^='#/traces/']").first.get_attribute("href")
    say("生成月报")
    expect(page.locator(".call .badge")).to_have_text(words[1])
    say("退款300")
    if page.locator(".turn button.primary").count():
        page.locator(".turn button.primary").click()
    expect(page.locator(".call .badge")).to_have_text(words[2])
    check_the_table(opened(desk.running.token, trace[2:]), ".xlsx")
    assert not faults
