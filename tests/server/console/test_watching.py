"""The pages for traces, insights and the doctor."""

import re
import secrets
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from skillyard_protos.v1.executor_pb2 import BREAKER_STATE_HALF_OPEN, GetBreakersRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.trace_pb2 import GetTrafficRequest
from tests.kiln import copy_of_kiln, edit, kiln_up
from tests.processes import eventually

pytestmark = pytest.mark.full

TWO = "查一下1号烘箱的湿度，然后看看2号烘箱用了多少电"


@pytest.fixture
def caller():
    return f"c{secrets.token_hex(4)}"


def search(page, **fields):
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    before = page.locator("form.search").element_handle()
    page.get_by_role("button", name="搜索").click()
    before.wait_for_element_state("hidden")
    expect(page.locator("form.search")).to_be_visible()
    expect(page.locator(".busy")).to_have_count(0)
    return page.locator("tbody tr")


def test_each_command_of_a_sentence_is_listed_and_found(kiln, browse, caller):
    for text in (TWO, "1号烘箱湿度多少"):
        kiln.call(HandleRequest(text=text, caller=caller))
    page = browse("zh-CN", f"traces?caller={caller}")
    expect(rows := page.locator("tbody tr")).to_have_count(3)
    page.select_option("[name=outcome]", "failed")
    expect(rows).to_have_text([re.compile("查询湿度.*完成"), re.compile("查询耗电.*失败")])


def test_traces_are_found_by_time_id_and_a_skills_name(kiln, browse, caller):
    turn = kiln.call(HandleRequest(text="1号烘箱用了多少电", caller=caller))
    kiln.call(HandleRequest(text="1号烘箱湿度多少", caller=caller))
    page = browse("zh-CN", "traces")
    expect(search(page, text=turn.trace_id[:8])).to_have_text([re.compile("用了多少电")])
    found = search(page, text="", caller=caller, skill="查询湿度")
    expect(found).to_have_text([re.compile("湿度多少")])
    page.select_option("[name=hours]", "between")
    now = datetime.now().astimezone()
    early, late = (f"{now + timedelta(hours=h):%Y-%m-%dT%H:%M}" for h in (-1, 1))
    expect(search(page, **{"from": early, "until": late}, skill="")).to_have_count(2)
    expect(search(page, **{"from": late, "until": ""})).to_have_count(0)
    expect(search(page, **{"from": "", "until": early})).to_have_count(0)


def test_a_turn_that_only_decided_is_shown_as_not_run(kiln, browse, caller):
    before = kiln.call(GetTrafficRequest()).attempts
    kiln.call(HandleRequest(text="把1号烘箱调到120度", caller=caller, route_only=True))
    before.only_decided += 1
    assert kiln.call(GetTrafficRequest()).attempts == before
    page = browse("en-US", f"traces?caller={caller}")
    expect(page.locator("tbody .badge")).to_have_text(["would run", "not run"])
    page.get_by_role("link", name="把1号烘箱调到120度").click()
    expect(page.locator("main")).to_contain_text("Not run: this turn only decided")
    assert "execute" not in page.locator(".badge").all_inner_texts()


def test_insights_count_first_tries_and_lead_to_failed_calls(kiln, browse, caller):
    kiln.call(HandleRequest(text=TWO, caller=caller))
    done = kiln.call(GetTrafficRequest()).attempts.first_try
    page = browse("zh-CN", "insights")
    expect(page.locator(".tile", has_text="一次办成")).to_contain_text(f"%{done} / ")
    page.locator("tr", has_text="技能报告失败").get_by_role("link", name="查询耗电").click()
    expect(page.locator("tbody tr").first).to_contain_text(caller)
    expect(page.locator("[name=fault]")).to_have_value("reported")


def test_the_doctor_tells_of_a_breaker_that_is_half_open(tmp_path, visit):
    rule = "effect: read\nretries: 0\nbreaker: {failures: 1, seconds: 0.1}"
    pack = copy_of_kiln(tmp_path / "pack", query_power=("effect: read", rule))
    edit(pack / "handlers.py", 'SkillError("the meter', 'OSError("the meter')
    with kiln_up(tmp_path) as kiln:
        kiln.call(HandleRequest(text="2号烘箱用了多少电"))
        states = lambda: kiln.call(GetBreakersRequest()).states  # noqa: E731
        assert eventually(lambda: states()["query_power"] == BREAKER_STATE_HALF_OPEN)
        page = visit(kiln.running, "zh-CN", "doctor")
        expect(page.locator(".card", has_text="半开")).to_contain_text("“查询耗电”")
        expect(page.locator(".passed")).not_to_contain_text("熔断")
        kiln.call(HandleRequest(text="1号烘箱用了多少电"))
        page.get_by_role("button", name="重新诊断").click()
        expect(page.locator(".passed")).to_contain_text("熔断")
