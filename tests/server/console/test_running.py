"""The pages for approvals, jobs and the audit."""

import io
import re

import httpx2
import openpyxl
import pytest
from playwright.sync_api import expect

from skillyard_protos.v1.approval_pb2 import ApproveRequest

pytestmark = pytest.mark.full


def post(desk, path, token, body):
    headers = {"Authorization": f"Bearer {token}"}
    url = f"{desk.running.console}/{path}"
    return httpx2.post(url, headers=headers, json=body, trust_env=False)


def execute(desk, token, skill, **arguments):
    request = {"skill": skill, "arguments": arguments, "language": "zh"}
    return post(desk, "v1/Execute", token, request).raise_for_status().json()


def refund(desk, token, amount):
    return execute(desk, token, "refund", amount=amount, shop="S-1")["approvalId"]


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_a_supervisor_approves_and_refuses_and_the_asker_sees_it(desk, visit):
    (clerk, asking), (boss, deciding) = desk.person(), desk.person("supervisor")
    kept, refused, withdrawn = (refund(desk, asking, amount) for amount in (801, 802, 803))
    page = visit(desk.running, "zh-CN", "approvals", token=deciding, width=768)
    expect(page.locator("nav a")).to_have_text(["试验场", "审批", "任务"])
    entry, dialog = page.locator(".entry", has_text=kept), page.locator("dialog")
    expect(entry.locator(".values")).to_have_text(re.compile("金额801.*一号店"))
    press(entry, "批准")
    expect(dialog).to_contain_text("801")
    press(dialog, "返回")
    assert not desk.ledger(clerk)
    press(entry, "批准")
    press(dialog, "批准并执行")
    expect(entry).to_have_count(0)
    assert desk.ledger(clerk) == ["refund 801"]

    press(entry := page.locator(".entry", has_text=refused), "驳回")
    press(dialog, "确认驳回")  # It takes no refusal without a reason.
    dialog.get_by_label("理由").fill("<b>金额不对</b>")
    press(dialog, "确认驳回")
    expect(entry).to_have_count(0)
    page.goto(f"{desk.running.console}/#/audit")
    expect(page.locator("main")).to_contain_text("需要 editor 角色")

    own = visit(desk.running, "zh-CN", "approvals?tab=own", token=asking)
    expect(own.locator(".entry", has_text=refused)).to_contain_text("<b>金额不对</b>")
    assert not own.get_by_role("button", name="批准").count()
    press(entry := own.locator(".entry", has_text=withdrawn), "撤回")
    press(own.locator("dialog"), "确认撤回")
    expect(entry).to_contain_text("已撤回")
    own.locator(".entry", has_text=kept).get_by_role("link", name="查看结果").click()
    expect(own.locator(".result")).to_contain_text("退款")
    expect(own.locator(".facts")).to_contain_text(boss)
    assert desk.ledger(clerk) == ["refund 801"]


def test_the_owner_states_who_decides_and_a_long_list_is_paged(desk, visit):
    clerk, token = desk.person()
    oldest, *_ = (refund(desk, token, amount) for amount in range(1, 22))
    page = visit(desk.running, "en-US", "approvals")
    expect(page.locator(".entry")).to_have_count(20)
    assert not page.get_by_role("button", name="Approve").count()
    page.get_by_label("Name").fill("zhou")
    page.get_by_label("Roles").fill("supervisor")
    press(page, "Apply")
    press(page, "Next")
    press(entry := page.locator(".entry", has_text=oldest), "Approve")
    press(page, "Approve and run")
    expect(entry).to_have_count(0)
    (record,) = post(desk, "v1/SearchAudit", desk.running.token, {"caller": clerk}).json()[
        "records"
    ]
    assert (record["approver"], desk.ledger(clerk)) == ("zhou", ["refund 1"])


def test_a_job_updates_itself_and_gives_its_file(desk, visit):
    clerk, token = desk.person()
    with desk.holding_jobs(clerk):
        kept, stopped = (execute(desk, token, "make_report")["jobId"] for _ in range(2))
        page = visit(desk.running, "zh-CN", "jobs", token=token)
        expect(row := page.locator("tr", has_text=kept)).to_contain_text(re.compile("50%.*汇总中"))
        press(page.locator("tr", has_text=stopped), "取消任务")
        expect(page.locator("tr", has_text=stopped)).to_contain_text("已取消")
    expect(row.locator(".badge")).to_have_text("完成")
    row.get_by_role("link", name="查看结果").click()
    with page.expect_download() as download:
        press(page, "下载")
    assert download.value.path().read_bytes() == b"month,total\n"


def test_an_editor_sees_everyones_jobs_and_no_result(desk, visit):
    (clerk, token), (_, editor) = desk.person(), desk.person("editor")
    with desk.holding_jobs(clerk):
        job = execute(desk, token, "make_report")["jobId"]
        page = visit(desk.running, "zh-CN", "jobs?tab=everyone", token=editor)
        row = page.locator("tr", has_text=job)
        expect(row).to_contain_text(re.compile(f"生成月报.*50%{clerk}"))
    expect(row.locator(".badge")).to_have_text("完成")
    assert not row.locator("a, button").count()
    listed = post(desk, "v1/ListJobs", editor, {"everyone": True})
    assert job in listed.text and "月报.csv" not in listed.text and "汇总中" not in listed.text
    assert post(desk, "v1/GetJob", editor, {"id": job}).status_code == 404
    assert post(desk, "v1/ListJobs", token, {"everyone": True}).status_code == 403


def test_the_audit_is_searched_and_exported(desk, visit):
    clerk, token = desk.person()
    for amount in range(1, 52):
        approval = refund(desk, token, amount)
        desk.call(ApproveRequest(id=approval, caller="li", roles=["supervisor"], reason="=1+1"))
    page = visit(desk.running, "zh-CN", "audit", token=desk.person("editor")[1])
    page.fill("[name=entity]", "一号店")
    page.fill("[name=caller]", clerk)
    page.select_option("[name=skill]", label="退款")
    page.wait_for_url(re.compile("skill=refund"))
    expect(rows := page.locator("tbody tr")).to_have_count(50)
    expect(rows.first).to_contain_text(re.compile(f"{clerk}退款金额51.*一号店完成li=1"))
    press(page, "下一页")
    expect(rows).to_have_count(1)
    with page.expect_download() as download:
        press(page, "导出 Excel")
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    headings, newest, *others = sheet.values
    cells = dict(zip(headings, newest, strict=True))
    assert (cells["操作"], cells["审批人"], cells["审批意见"]) == ("退款", "li", "=1+1")
    assert "一号店" in cells["内容"] and len(others) == 50

    page.select_option("[name=hours]", "between")
    page.fill("[name=until]", "2020-01-01T08:00")
    press(page, "搜索")
    expect(page.locator("main")).to_contain_text("没有符合条件的写入")


def test_a_view_shows_no_more_than_the_request_that_it_makes(desk):
    (_, asking), (_, other), (_, boss) = desk.person(), desk.person(), desk.person("supervisor")
    approval, job = refund(desk, asking, 5), execute(desk, asking, "make_report")["jobId"]
    post(desk, "v1/Approve", boss, {"id": approval}).raise_for_status()
    for token, path, body, status in [
        (other, "v1/ViewCalls", {"approval": {"id": approval}}, 404),
        (other, "v1/ViewCalls", {"job": {"id": job}}, 404),
        (other, "v1/ViewCalls", {"audit": {}}, 403),
        (other, "v1/ViewCalls", {}, 400),
        (other, "v1/ViewCalls", {"jobs": {}, "language": "fr"}, 400),
        (other, "audit.xlsx", {}, 403),
        ("unknown", "audit.xlsx", {}, 401),
        (desk.running.token, "audit.xlsx?zone=Mars/Olympus", {}, 400),
    ]:
        assert post(desk, path, token, body).status_code == status, (path, body)
    asked = {"approval": {"id": approval}}
    own, others = (post(desk, "v1/ViewCalls", t, asked).json()["calls"][0] for t in (asking, boss))
    assert own["reply"] and not others["reply"]
