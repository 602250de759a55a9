"""The card editor and the releases, in Chromium."""

import uuid

import pytest
from playwright.sync_api import expect

from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.access_pb2 import CreateTokenRequest, RevokeTokenRequest
from skillyard_skills.pack.document import fields_of
from tests.kiln import THEFT

pytestmark = pytest.mark.full

POWER = "skills/query_power"
SOURCE, DESCRIPTION = "[name=source]", "[name=description]"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def publish(page):
    press(page, "Publish")
    expect(page.locator(".outcome .notice.good")).to_contain_text("Published")


def card_of(kiln, skill="query_power"):
    return kiln.call(pb.GetCardRequest(skill=skill)).text


def editor_token(kiln):
    name = f"editor-{uuid.uuid4().hex[:8]}"
    return name, kiln.call(CreateTokenRequest(name=name, roles=["editor"])).secret


def sign_in(page, token):
    page.fill("[type=password]", token)
    page.keyboard.press("Enter")


def test_the_form_and_the_text_keep_in_step_on_a_tablet(kiln, browse):
    page = browse("en-US", POWER, width=768)
    expect(page.locator(SOURCE)).to_be_hidden()
    press(page, "YAML")
    expect(page.locator(DESCRIPTION)).to_be_hidden()
    typed = card_of(kiln).replace("查询耗电", "耗电量  # By the meter") + "retries: 1\n"
    page.fill(SOURCE, typed + "tests: [")
    expect(page.locator(".notice.bad")).to_contain_text("line")
    page.fill(SOURCE, typed)
    press(page, "Form")
    expect(page.locator("[name=name]")).to_have_value("耗电量")

    page.fill("[name=name]", "查耗电")
    examples = page.locator("[data-key=examples]")
    examples.get_by_role("button", name="Add").click()
    page.keyboard.type("2号烘箱费了多少电")
    examples.locator("summary").last.click()
    examples.locator("select").select_option(label="2号烘箱")
    publish(page)
    example = "{text: 2号烘箱费了多少电, arguments: {oven: O-2}}"
    renamed = typed.replace("耗电量  #", "查耗电  #")
    assert card_of(kiln) == renamed.replace("读数]", f"读数, {example}]")
    expect(page.locator(SOURCE)).to_have_value(card_of(kiln))


def test_a_draft_outlasts_an_earlier_version_and_a_slow_publish(kiln, browse):
    asked, held = [], []
    page = browse("en-US", POWER, on_confirm=lambda d: (asked.append(d.message), d.dismiss()))
    page.fill(DESCRIPTION, "查看一台烘箱本日用了多少电")
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Open").last.click()
    assert "unpublished" in asked[0]
    expect(page.locator(DESCRIPTION)).to_have_value("查看一台烘箱本日用了多少电")

    page.route("**/v1/Publish", lambda route: held.append(route))
    with page.expect_request("**/v1/Publish"):
        press(page, "Publish")
    page.fill("[name=name]", "查询用电")
    held[0].continue_()
    expect(page.locator(".outcome .notice.good")).to_contain_text("Published")
    assert "本日" in card_of(kiln) and "查询用电" not in card_of(kiln)
    page.unroute("**/v1/Publish")
    page.reload()
    expect(page.locator("[name=name]")).to_have_value("查询用电")
    publish(page)
    assert "本日" in card_of(kiln) and "查询用电" in card_of(kiln)


def test_a_draft_waits_for_its_author_and_nobody_else_sees_it(kiln, browse):
    (name, first), (_, second) = editor_token(kiln), editor_token(kiln)
    page, served = browse("en-US", POWER, token=first), fields_of(card_of(kiln))["description"]
    page.fill(DESCRIPTION, "my own words")
    press(page, "Sign out")
    sign_in(page, second)
    expect(page.locator(DESCRIPTION)).to_have_value(served)
    expect(page.locator(SOURCE)).to_have_value(card_of(kiln))
    press(page, "Sign out")
    sign_in(page, first)
    expect(page.locator(DESCRIPTION)).to_have_value("my own words")

    kiln.call(RevokeTokenRequest(name=name))
    page.fill(DESCRIPTION, "typed as I was signed out")
    sign_in(page, kiln.call(CreateTokenRequest(name=name, roles=["editor"])).secret)
    expect(page.locator(DESCRIPTION)).to_have_value("typed as I was signed out")


def test_a_conflict_is_merged_and_their_change_survives(kiln, browse):
    page = browse("en-US", POWER)
    page.fill(DESCRIPTION, "查看一台烘箱本日用了多少电")
    page.fill("[name=name]", "查询用电")
    kiln.publish(kiln.change("query_power", "查看", "读取"))
    kiln.call(pb.SetSkillStatusRequest(skill="query_power", status=pb.SKILL_STATUS_DISABLED))
    press(page, "Publish")
    expect(page.locator(".merge .diff")).to_contain_text("+status: disabled")
    expect(page.locator(".their-change ins")).to_contain_text(["读取", "disabled"])
    press(page, "Keep my changes and theirs")
    expect(page.locator(".toast.bad")).to_contain_text("First choose")
    page.get_by_role("radio", name="Mine").check()
    press(page, "Keep my changes and theirs")
    expect(page.locator(".outcome .notice.good")).to_contain_text("both changes")
    publish(page)
    fields = fields_of(card_of(kiln))
    assert (fields["status"], fields["name"]) == ("disabled", "查询用电")
    assert fields["description"] == "查看一台烘箱本日用了多少电"

    page.get_by_role("button", name="Open").last.click()
    expect(page.locator(".toast.good")).to_contain_text("in the editor")
    assert "status: disabled" in page.input_value(SOURCE)
    kiln.call(pb.SetSkillStatusRequest(skill="query_power", status=pb.SKILL_STATUS_ENABLED))


def test_what_a_check_passes_is_published(kiln, browse):
    page = browse("en-US", POWER, token=editor_token(kiln)[1])
    page.locator("[data-section=controls] > summary").click()
    expect(page.locator("[data-key=effect]")).to_contain_text("needs admin")
    expect(page.locator("[data-key=effect] select")).to_be_disabled()
    page.fill(SOURCE, card_of(kiln) + "roles: [engineer]\n")
    press(page, "Check")
    expect(page.locator(".outcome .notice.bad")).to_contain_text("needs the role admin")

    page.fill(SOURCE, card_of(kiln).replace("今天", "本日"))
    kiln.publish(kiln.change("query_target", "description: ", "description: 请"), canary_percent=20)
    press(page, "Check")
    expect(page.locator(".outcome .notice.bad")).to_contain_text("is a canary")
    expect(page.locator("[name=share]")).to_have_value("20")
    press(page, "Check")
    expect(page.locator(".outcome .notice.good")).to_contain_text("It can be published")
    page.select_option("[name=share]", "25")
    expect(page.locator(".outcome .notice")).to_have_text(
        ["Something has changed since this check. Check again."]
    )
    publish(page)
    assert kiln.releases().canary_percent == 25

    page.get_by_role("link", name="Releases").click()
    press(page, "Promote")
    expect(page.locator(".canary")).to_have_count(0)
    assert not kiln.releases().canary and "本日" in card_of(kiln)


def test_a_blocked_edit_shows_its_whole_after_column_on_a_tablet(kiln, browse):
    page = browse("en-US", POWER, width=768)
    press(page, "YAML")
    page.fill(SOURCE, card_of(kiln).replace(*THEFT))
    press(page, "Check")
    expect(page.locator(".outcome .notice.bad")).to_contain_text("查询湿度 fails 2 of its 2")
    expect(page.locator(".changes th").last).to_have_text("After")
    assert page.locator(".changes .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 768


def test_a_rollback_warns_that_it_withdraws_the_canary(kiln, browse):
    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if len(asked) > 1 else dialog.dismiss()

    kiln.publish(kiln.change("query_power", "今天", "本日"))
    asked, page = [], browse("en-US", "releases", on_confirm=answer)
    back = page.get_by_role("button", name="Roll back").first
    expect(back).to_be_visible()
    canary = kiln.publish(kiln.change("query_power", "查看", "读取"), canary_percent=10).release
    with page.expect_event("dialog"):
        back.click()
    assert f"withdraws the canary, release {canary.number}, which 10%" in asked[0]
    assert kiln.releases().canary == canary.number
    back.click()
    expect(page.locator(".releases tbody tr").first).to_contain_text("rollback")
    assert not kiln.releases().canary


def test_a_removed_skill_gets_a_new_card_from_the_address(kiln, browse):
    address = "skills/new?name=查电耗&example=看看2号烘箱的电耗"
    page = browse("en-US", address)
    expect(page.locator(".notice.warn")).to_contain_text("needs a developer")
    card = kiln.call(pb.GetCardRequest(skill="query_power"))
    kiln.publish(pb.FileChange(path=card.path, base_digest=card.digest), override_reason="test")
    page.reload()
    expect(page.locator("tbody tr")).to_contain_text(["QueryPower"])
    expect(page.locator("tbody .badge")).to_have_text("bound")
    page.get_by_role("link", name="Write its card").click()
    expect(page.locator("[name=name]")).to_have_value("查电耗")
    press(page, "Publish")
    expect(page.locator("h1")).to_have_text("查电耗")
    assert fields_of(card_of(kiln))["examples"][-1] == "看看2号烘箱的电耗"
    expect(page.locator(".publishing .status")).to_be_empty()
