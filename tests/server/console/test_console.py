import json
import re
from collections import Counter
from importlib.resources import files

import httpx2
import pytest
from playwright.sync_api import expect

from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest, ReviewFeedbackRequest

STATIC = files("skillyard_server.console") / "static"
MARKUP = "查一下1号烘箱的湿度<img src><b>好</b>"
PAGES = [
    "playground",
    "skills",
    "vocabulary",
    "releases",
    "traces",
    "feedback",
    "insights",
    "doctor",
]


def post(kiln, method, headers=(), **options):
    url, headers = f"{kiln.running.console}/v1/{method}", kiln.running.headers | dict(headers)
    return httpx2.post(url, headers=headers, trust_env=False, **options)


def test_every_rpc_is_json_over_http(kiln):
    assert (
        post(kiln, "Handle", json={"text": "1号烘箱目标温度是多少"}).json()["reply"]
        == "目标温度 120"
    )
    for method, body, status in [
        ("Handle", {"text": " "}, 400),
        ("Handle", {"txet": "x"}, 400),
        ("Handle", ["x"], 400),
        ("Handle", {"text": "x" * 2**21}, 400),
        ("GetSkill", {"skill": "x"}, 404),
        ("Nothing", {}, 404),
    ]:
        answer = post(kiln, method, json=body)
        assert (answer.status_code, answer.json().keys()) == (status, {"reason", "message"})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 400),
    ],
)
def test_another_site_cannot_use_it(kiln, headers, status):
    writes, body = kiln.writes, json.dumps({"text": "把1号烘箱调到120度"})
    answer = post(
        kiln, "Handle", content=body, headers={"Content-Type": "application/json"} | headers
    )
    assert (answer.status_code, kiln.writes) == (status, writes)
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]


def test_both_languages_have_every_word():
    zh, en = (
        {
            key: word
            for part in folder.iterdir()
            for key, word in json.loads(part.read_bytes()).items()
        }
        for folder in (STATIC / "languages" / "zh", STATIC / "languages" / "en")
    )
    source = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    assert zh.keys() == en.keys() >= set(re.findall(r'\bt\("([\w.]+)"', source))
    assert "innerHTML" not in source


def test_no_two_parts_have_the_same_word():
    parts = (STATIC / "languages" / "zh").iterdir()
    keys = Counter(key for part in parts for key in json.loads(part.read_bytes()))
    assert [key for key, count in keys.items() if count > 1] == []


@pytest.mark.full
@pytest.mark.parametrize("kiln", ["new"], indirect=True)
def test_the_printed_link_signs_in_once(kiln, browse):
    first, second = browse("en-US"), browse("en-US")
    first.goto(kiln.running.link)
    expect(first.locator("[name=say]")).to_be_visible()
    assert "code" not in first.url
    first.reload()
    expect(first.locator("[name=say]")).to_be_visible()
    second.goto(kiln.running.link)
    second.fill("[type=password]", kiln.running.token)
    second.keyboard.press("Enter")
    expect(second.locator("[name=say]")).to_be_visible()


@pytest.mark.full
def test_a_dialogue_its_trace_and_its_feedback(kiln, browse):
    def say(text):
        replies = page.locator(".turn").count()
        page.fill("[name=say]", text)
        page.keyboard.press("Enter")
        expect(page.locator(".turn")).to_have_count(replies + 1)

    page, writes = browse("zh-CN", "playground"), kiln.writes
    say("把1号烘箱调到120度")
    expect(page.locator(".steps h3")).to_have_text(["规整", "召回", "精排", "门控", "执行"])
    assert kiln.writes == writes
    page.select_option("[name=mode]", "run")
    page.get_by_label("角色").fill("engineer")
    say("打开1号烘箱的门")
    page.get_by_role("button", name="确认").click()
    expect(page.locator(".call")).to_contain_text("完成")

    say(MARKUP)
    page.get_by_role("button", name="选错了").click()
    expect(page.locator(".toast")).to_be_visible()
    # The other order would first add the doubtful traffic, which is then newer.
    page.goto(f"{kiln.running.console}/#/feedback?order=newest")
    expect(page.locator(".queue li").first).to_contain_text(MARKUP)
    page.locator(".choices button").last.click()
    with page.expect_response("**/ReviewFeedback"):
        page.locator(".acts .primary").click()
    (accepted,) = kiln.call(ListFeedbackRequest(state="accepted")).feedback
    kiln.call(ReviewFeedbackRequest(ids=[accepted.id]))

    page.goto(f"{kiln.running.console}/#/traces")
    page.fill("[name=text]", "<img")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    page.get_by_role("button", name="重放").click()
    expect(page.locator(".steps")).to_have_count(2)
    assert page.locator("main img").count() == 0


@pytest.mark.full
def test_every_page_opens(kiln, browse):
    page = browse("en-US", "skills")
    for name in PAGES:
        page.goto(f"{kiln.running.console}/#/{name}")
        expect(page.locator("h1")).to_have_text(name.title())
        expect(page.locator(".busy")).to_have_count(0)
        expect(page.locator(".notice.bad")).to_have_count(0)
