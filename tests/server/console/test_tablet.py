"""Every page at a tablet's width."""

import pytest
from playwright.sync_api import expect

from skillyard_protos.v1.approval_pb2 import ApproveRequest
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest, RateRequest, ReviewFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.values import to_struct
from tests.kiln import THEFT

pytestmark = pytest.mark.full

# Only code may scroll sideways, and only a text field or a marked ellipsis may hide its end.
FAULTS = """() => {
  const faults = [], width = document.documentElement.clientWidth;
  const tell = (e, what) => faults.push(`${what}: <${e.localName}> ${e.textContent.slice(0, 40)}`);
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const e of document.querySelectorAll("nav *, main *")) {
    const box = e.getBoundingClientRect(), style = getComputedStyle(e);
    if (!e.checkVisibility() || !box.width || e.closest("pre, textarea, select")) continue;
    if (box.left < -1 || box.right > width + 1) tell(e, "off screen");
    const clips = style.overflowX !== "visible" && style.textOverflow !== "ellipsis";
    if (clips && !e.matches("input, svg") && e.scrollWidth > e.clientWidth + 1) tell(e, "cut");
    if (e.matches("nav a, button") && box.height < 32) tell(e, "too small to touch");
    if (!e.matches("svg text")) continue;
    const plot = e.ownerSVGElement, frame = plot.getBoundingClientRect();
    if (parseFloat(style.fontSize) * plot.getScreenCTM().a < 11) tell(e, "too small to read");
    const outside = box.left < frame.left - 1 || box.right > frame.right + 1;
    if (outside || box.top < frame.top - 1) tell(e, "cut");
  }
  return faults;
}"""
OPEN = """path => new Promise((shown) => {
  addEventListener("hashchange", () => shown(), {once: true});
  location.hash = path;
})"""
LONG = "麻烦帮我查一下1号烘箱的湿度，然后再看看2号烘箱今天到底用了多少电"
CALLER = "second-shift-process-engineer/wang.xiaoming"


def faults_of(page, paths):
    found = {}
    for path in paths:
        page.evaluate(OPEN, path)
        expect(page.locator("main h1").first).to_be_visible()
        expect(page.locator(".busy, figure > div:empty")).to_have_count(0)
        expect(page.locator("main > div > .notice.bad")).to_have_count(0)
        found[path] = page.evaluate(FAULTS)
    return {path: faults for path, faults in found.items() if faults}


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
def test_nothing_is_off_screen_or_cut(kiln, desk, visit, locale):
    turn = kiln.call(HandleRequest(text=LONG, caller=CALLER))
    kiln.call(RateRequest(trace_id=turn.trace_id, right=False))
    kiln.publish(kiln.change("query_power", *THEFT), override_reason="to have a confusion to plot")
    page = visit(kiln.running, locale, "jobs", width=768)
    expect(page.locator("nav a").first).to_be_visible()
    paths = [link.get_attribute("href") for link in page.locator("nav a").all()]
    assert {"#/feedback", "#/insights", "#/audit"} < set(paths)
    details = [f"#/traces/{turn.trace_id}", "#/traces?hours=between", "#/skills/query_power"]
    faults = faults_of(page, [*paths, *details, "#/skills/new"])
    rated = [row.id for row in kiln.call(ListFeedbackRequest()).feedback if row.caller == CALLER]
    kiln.call(ReviewFeedbackRequest(ids=rated))

    refund = ExecuteRequest(skill="refund", arguments=to_struct({"amount": 9}), caller=CALLER)
    approved, waiting = (desk.call(refund).approval_id for _ in range(2))
    desk.call(ApproveRequest(id=approved, caller="li", roles=["supervisor"], reason=LONG))
    job = desk.call(ExecuteRequest(skill="make_report")).job_id
    page = visit(desk.running, locale, "approvals", width=768)
    expect(page.locator("nav a").first).to_be_visible()
    paths = ["#/approvals?tab=all", f"#/approvals/{waiting}", "#/jobs", f"#/jobs/{job}", "#/audit"]
    assert faults | faults_of(page, paths) == {}
    page.locator("table").evaluate("table => table.style.width = '900px'")
    assert {"cut", "off screen"} <= {fault.partition(":")[0] for fault in page.evaluate(FAULTS)}
