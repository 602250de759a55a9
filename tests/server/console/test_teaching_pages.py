"""The playground, the feedback queue and teaching, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.registry_pb2 import GetCardRequest, UpdateCanaryRequest
from tests.kiln import kiln_up
from tests.processes import eventually

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def own_kiln(tmp_path_factory):
    """Other tests' traffic would be in the shared server's queue."""
    with kiln_up(tmp_path_factory.mktemp("teaching")) as kiln:
        yield kiln


@pytest.fixture
def kiln(own_kiln):
    own_kiln.call(pb.QueueFeedbackRequest())
    if ids := [row.id for row in rows(own_kiln, "")]:
        own_kiln.call(pb.ReviewFeedbackRequest(ids=ids))
    return own_kiln


def rows(kiln, state):
    return list(kiln.call(pb.ListFeedbackRequest(state=state)).feedback)


def rate_wrong(kiln, *texts):
    with kiln.client() as client:
        for text in reversed(texts):
            client.rate(client.route(text), False)


def say(page, text):
    page.fill("[name=say]", text)
    page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def choose_skill(page, name):
    page.locator("[name=skill]").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".labelling [aria-pressed=true]")).to_contain_text(name)


def test_a_misread_sentence_is_taught_and_then_read_rightly(kiln, browse):
    text, page = "老烤炉走了几个字", browse("zh-CN", "playground")
    with kiln.client() as client:
        assert client.route(text).decision != "execute"
    say(page, text)
    page.get_by_role("button", name="教它").click()
    dialog = page.get_by_role("dialog")
    choose_skill(page, "查询耗电")
    expect(dialog.locator(".unexplained").first).to_contain_text("老烤炉")
    words = dialog.locator(".pickable .word")
    words.nth(0).drag_to(words.nth(2))
    dialog.get_by_role("button", name="用所选的词").click()
    expect(dialog.get_by_role("alert")).to_contain_text("老烤炉")
    dialog.locator("[name=oven]").fill("2号烘箱")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_have_count(0)

    dialog.get_by_role("button", name="别名").click()
    expect(dialog.locator("[name=words]")).to_have_value("老烤炉")
    dialog.get_by_role("button", name="发布").click()
    expect(dialog.locator(".afterwards")).to_be_visible()
    dialog.get_by_role("button", name="示例").click()
    dialog.get_by_role("button", name="检查").click()
    expect(dialog.locator(".outcome .notice.good")).to_be_visible()
    assert text not in kiln.call(GetCardRequest(skill="query_power")).text
    dialog.get_by_role("button", name="发布").click()
    expect(dialog.locator(".afterwards strong")).to_have_text("查询耗电")
    expect(dialog.locator(".afterwards ruby")).to_have_text(["老烤炉烘箱"])
    assert "O-2" in kiln.call(GetCardRequest(skill="query_power")).text
    with kiln.client() as client:
        now = client.route(text)
    assert (now.decision, now.skill, now.arguments) == ("execute", "query_power", {"oven": "O-2"})


def test_a_lesson_for_a_canary_does_not_show_the_old_reading_as_new(kiln, browse):
    page = browse("zh-CN", "playground")
    say(page, "1号烘箱吃了多少电")
    expect(page.locator(".steps")).not_to_contain_text("query_power")
    page.get_by_role("button", name="教它").click()
    choose_skill(page, "查询耗电")
    page.select_option("[name=share]", "10")
    page.get_by_role("button", name="发布").click()
    expect(page.locator(".outcome > .notice.warn").first).to_contain_text("灰度中 10%")
    expect(page.locator(".afterwards")).to_have_count(0)
    kiln.call(UpdateCanaryRequest(release=kiln.releases().canary, percent=0))


def test_each_command_is_listed_and_rated_and_none_is_shown_as_run(kiln, browse):
    page, said = browse("zh-CN", "playground"), ["查一下1号烘箱的湿度", "把2号烘箱调到九十度"]
    say(page, "，然后".join(said))
    commands = page.locator(".command")
    expect(commands.nth(1).locator("ruby")).to_have_text(["2号烘箱烘箱", "九十度target"])
    expect(page.locator(".reply .badge").first).to_have_text("可执行，未执行")
    expect(commands.first.locator(".steps .badge")).to_have_text("可执行，未执行")
    commands.nth(1).get_by_role("button", name="选错了").click()
    expect(page.locator(".toast")).to_be_visible()
    page.locator("main a[href^='#/traces/']").click()
    expect(page.locator("h1")).to_contain_text(said[1])
    expect(commands).to_have_count(2)
    with page.expect_response("**/Rate"):
        commands.first.get_by_role("button", name="选对了").click()
    page.get_by_role("link", name="反馈").click()
    expect(page.locator(".queue li span")).to_have_text(said[::-1])


def test_a_redacted_sentence_cannot_be_taught(kiln, browse):
    page = browse("en-US", "playground")
    say(page, "用密码864209解锁面板")
    for _ in ("in the playground", "in its trace"):
        expect(page.locator(".command")).to_contain_text("cannot be taught")
        expect(page.get_by_role("button", name="Teach")).to_have_count(0)
        if "playground" in page.url:
            page.locator("main a[href^='#/traces/']").click()
            expect(page.locator("h1")).to_have_text("[redacted]")


def test_a_sentence_waits_for_a_slow_reply_and_goes_on_with_its_dialogue(kiln, browse):
    page, held = browse("zh-CN", "playground"), []
    page.select_option("[name=mode]", "run")
    page.route("**/Handle", lambda route: held.append(route), times=1)
    say(page, "1号烘箱目标温度是多少")
    say(page, "2号烘箱呢")
    expect(page.locator(".turn .busy")).to_have_count(2)
    page.fill("[name=say]", "还没写完")
    held[0].continue_()
    expect(page.locator(".turn .reply")).to_contain_text(["目标温度 120", "目标温度"])
    expect(page.locator(".reply .badge")).to_have_text(["执行", "执行"])
    expect(page.locator("[name=say]")).to_have_value("还没写完")


def test_labels_on_other_rows_stay_when_one_is_accepted_on_a_tablet(kiln, browse):
    rate_wrong(kiln, "1号烘箱潮吗", "1号烘箱费电吗", "1号烘箱热吗")
    page = browse("zh-CN", "feedback?order=newest", width=768)
    items, accept = page.locator(".queue button"), page.locator(".acts .primary")
    expect(accept).to_be_in_viewport(ratio=1)
    accept.click()
    for at, name in enumerate(["通风排湿", "查询耗电", "打开箱门"]):
        items.nth(at).click()
        choose_skill(page, name)
    accept.click()
    expect(items.locator("small")).to_have_text(["通风排湿", "查询耗电", "打开箱门"])
    expect(page.locator(".labelling [aria-pressed=true]")).to_contain_text("通风排湿")
    assert eventually(lambda: [row.skill for row in rows(kiln, "accepted")] == ["open_door"])
    assert page.evaluate("document.documentElement.scrollWidth") == 768


def test_rows_are_reviewed_by_keys_alone_without_waiting_for_the_server(kiln, browse):
    rate_wrong(kiln, "烘箱是谁发明的", "烘箱多少钱", "1号烘箱从80弄成130")
    page, held = browse("en-US", "feedback?order=newest"), []
    sentence = page.locator(".pickable")
    page.route("**/ReviewFeedback", lambda route: held.append(route), times=1)
    expect(page.locator(".choices")).to_be_visible()
    press(page, "0", "Enter", "x")
    expect(sentence).to_contain_text("弄成")
    press(page, "u")
    expect(sentence).to_contain_text("烘箱多少钱")
    held[0].continue_()
    press(page, "ArrowDown")
    expect(page.locator(".choices")).to_be_visible()
    press(page, "/")
    page.keyboard.type("set_t")
    press(page, "Enter")
    expect(page.locator("[name=target]")).to_be_visible()
    press(page, "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "2")
    expect(page.get_by_role("alert")).to_be_visible()
    press(page, "ArrowLeft", "2", "Enter")
    expect(sentence).to_contain_text("烘箱多少钱")
    expect(page.locator(".tabs a").nth(1)).to_have_text("Accepted 2")
    page.get_by_role("button", name="Check").click()  # It waits for the reviews.
    expect(page.locator(".notice").first).to_be_visible()
    labels = [(row.skill, dict(row.arguments)) for row in rows(kiln, "accepted")]
    assert labels == [("", {}), ("set_target", {"oven": "O-1", "target": 130})]
    assert [(row.text, row.HasField("skill")) for row in rows(kiln, "pending")] == [
        ("烘箱多少钱", False)
    ]
    page.get_by_role("link", name="Insights").click()
    # A sentence that another test has taught may count too.
    expect(page.locator(".tile", has_text="Exact calls")).to_contain_text(re.compile("/ [12]$"))


def test_a_row_is_taught_as_a_synonym_and_so_accepted(kiln, browse):
    rate_wrong(kiln, "1号烘箱的水汽多少")
    page = browse("zh-CN", "feedback")
    choose_skill(page, "查询湿度")
    press(page, "t")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".lesson")).to_be_visible()
    for word in "水汽":
        dialog.locator(".word", has_text=word).click()
    dialog.get_by_role("button", name="同义词").click()
    dialog.locator("[name=means]").fill("湿度")
    dialog.get_by_role("button", name="发布").click()
    expect(dialog.locator(".afterwards strong")).to_have_text("查询湿度")
    expect(dialog.locator(".afterwards .unexplained")).to_have_count(0)
    assert eventually(lambda: [row.skill for row in rows(kiln, "accepted")] == ["query_humidity"])


def test_a_corrected_value_is_no_claim_that_the_skill_was_wrong(kiln, browse):
    with kiln.client(roles=["engineer"]) as client:
        client.answer(client.ask("把2号烘箱门打开"), "不对，是1号烘箱")
    facts = browse("en-US", "feedback").locator(".facts")
    expect(facts).to_contain_text("the speaker changed only a value")
    expect(facts.locator(".badge")).to_have_text("value changed")


def test_learn_says_why_accepted_rows_cannot_be_used(kiln, browse):
    kiln.call(pb.AddFeedbackRequest(rows=[dict(text="2号烘箱耗电多少", skill="query_power")]))
    page = browse("en-US", "feedback?state=accepted")
    expect(page.locator(".current .notice")).to_contain_text("has this sentence as a test")
    page.get_by_role("button", name="Learn").click()
    expect(page.locator(".notice.bad")).to_contain_text("Test sentences of a card: 1")
