"""What is made of a mounted operation's answer."""

import json
import time

import pytest

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import from_struct
from tests.server.agents.mes import NUMBER, TEXT, body, described, operation, parameter, record

ROWS = [{"n": n} for n in range(250)]
HTML, JSON = ("Content-Type", "text/html"), ("Content-Type", "application/json")


async def test_a_write_is_done_only_if_the_answer_does_not_say_otherwise(mes):
    await mes.mount(described(operation("post")))
    for mes.reply, outcome in [
        ((204, b""), pb.OUTCOME_DONE),
        ((200, b"OK"), pb.OUTCOME_DONE),
        ((200, {"code": 200, "msg": "操作成功"}), pb.OUTCOME_DONE),
        ((200, {"code": "00000", "msg": "一切正常", "error": None}), pb.OUTCOME_DONE),
        ((201, {"code": 1042, "name": "bolt"}), pb.OUTCOME_DONE),
        ((200, {"code": 500, "msg": "库存不足", "data": None}), pb.OUTCOME_UNKNOWN),
        ((200, {"code": "E_STOCK", "msg": "库存不足"}), pb.OUTCOME_UNKNOWN),
        ((200, {"errcode": 40001}), pb.OUTCOME_UNKNOWN),
        ((200, {"code": "E1", "msg": "库存不足", "costMs": 1}), pb.OUTCOME_UNKNOWN),
        ((200, {"resultCode": "E1", "resultMsg": "锁定"}), pb.OUTCOME_UNKNOWN),
        ((200, {"ret": -1, "info": "锁定"}), pb.OUTCOME_UNKNOWN),
        ((200, {"code": 1, "msg": "保存不成功"}), pb.OUTCOME_UNKNOWN),
        ((200, {"code": 1, "msg": "保存成功"}), pb.OUTCOME_DONE),
        ((200, {"code": 0, "msg": "", "result": 4711}), pb.OUTCOME_DONE),
        ((200, {"id": 7, "status": 3, "message": "hello", "ok": 0}), pb.OUTCOME_DONE),
        ((200, b"OK", HTML), pb.OUTCOME_DONE),
        ((200, b"[" * 60 + b"]" * 60), pb.OUTCOME_DONE),
        ((200, {"success": False}), pb.OUTCOME_UNKNOWN),
        ((200, {"status": "error"}), pb.OUTCOME_UNKNOWN),
        ((200, {"error": {"reason": "locked"}}), pb.OUTCOME_UNKNOWN),
        ((200, b"ERROR: locked"), pb.OUTCOME_UNKNOWN),
        ((200, {"code": 201, "msg": "保存失败"}), pb.OUTCOME_UNKNOWN),
        ((200, {"success": True, "errors": ["locked"]}), pb.OUTCOME_UNKNOWN),
        ((200, False), pb.OUTCOME_UNKNOWN),
        ((202, {}), pb.OUTCOME_UNKNOWN),
        ((200, b"<p>Log in", HTML), pb.OUTCOME_UNKNOWN),
        ((200, b'{"id": ', JSON), pb.OUTCOME_UNKNOWN),
        ((409, b"locked"), pb.OUTCOME_FAILED),
    ]:
        assert ((await mes.call()).outcome, len(mes.requests)) == (outcome, 1), mes.reply


async def test_the_owner_says_what_an_envelope_means(mes):
    rules = dict(done_when="body.code == 1", refusal="body.msg if body.code == 0")
    await mes.mount(described(operation("post")), **rules)
    mes.reply = (200, {"code": 1, "msg": "已保存"})
    assert (await mes.call()).outcome == pb.OUTCOME_DONE
    mes.reply = (409, {"detail": "库存不足"})
    assert await mes.said() == ["it failed: HTTP 409: detail 库存不足"]
    mes.reply = (200, {"code": 0, "msg": "库存不足"})
    assert await mes.said() == ["it failed: 库存不足"]


async def test_a_read_tells_a_failure_from_a_record_of_one(mes):
    await mes.mount(described(operation()))
    mes.reply = (200, {"code": 401, "msg": "未登录", "time": 1, "data": {"rows": [], "total": 0}})
    assert (await mes.call()).outcome == pb.OUTCOME_FAILED
    mes.reply = (200, {"code": 1042, "message": "overheated", "machine": "M-3"})
    assert (await mes.call()).outcome == pb.OUTCOME_DONE


async def test_a_reply_is_readable(mes):
    row = record(qty=NUMBER | {"description": "数量"}, at=TEXT | {"title": "时间"})
    page = record(total=NUMBER, rows={"type": "array", "items": row})
    responses = {"200": {"content": {"*/*": {"schema": page}}}}
    await mes.mount(described(operation(summary="查工单", responses=responses)))
    rows = [
        {"at": "2026-03-18T10:00:00.5+08:00", "qty": 2, "part": {"name": "螺栓"}, "note": None},
        {"qty": 3, "part": {"name": "垫片\n2. 假的"}, "tags": ["a", "b"], "urgent": True},
    ]
    for answer, lines in [
        (
            {"total": 2, "rows": rows},
            [
                "查工单：",
                "total 2",
                "name          数量  时间                        tags  urgent\n"
                "------------  ----  --------------------------  ----  ------\n"
                "螺栓             2  2026-03-18 10:00:00 +08:00\n"
                "垫片 2. 假的     3                              a、b  是",
            ],
        ),
        ({"total": 0, "rows": []}, ["查工单：没有查到结果。"]),
        ({"code": 200, "msg": "操作成功", "data": None}, ["查工单：没有查到结果。"]),
        ({"code": 200, "msg": "好", "rows": [], "total": 0}, ["查工单：没有查到结果。"]),
        (
            {"code": 0, "data": {"total": 1, "pageNum": 1, "list": [{"qty": 2}]}},
            ["查工单：", "total 1", "数量\n----\n   2"],
        ),
        ({"code": "B-2", "size": 8}, ["查工单：", "code B-2", "size 8"]),
        ([], ["查工单：没有查到结果。"]),
        ({"name": "WO-7", "lines": []}, ["查工单：", "name WO-7", "lines 无"]),
        ({"count": 0, "lines": [], "qty": 5}, ["查工单：", "数量 5", "count 0", "lines 无"]),
        ({"a\nb": 1, "password": "p"}, ["查工单：", "a b 1", "password ***"]),
        (0, ["查工单：", "0"]),
        (b"up 3 days", ["查工单：", "up 3 days"]),
    ]:
        mes.reply = (200, answer)
        assert await mes.said(language="zh") == lines
    mes.reply = (200, [dict.fromkeys("abcdefghij", n) for n in range(50)])
    lines = await mes.said()
    assert (len(lines[1].splitlines()), lines[-1]) == (22, "Fields not shown: 2.")
    mes.reply = (200, b"\x89PNG\0", ("Content-Type", "image/png"))
    assert "orders.png" in "".join(await mes.said())
    mes.edit(replies={"en": {"done": "{{ structured.total }} orders."}})
    mes.reply = (200, {"total": 2, "rows": rows})
    assert await mes.said() == ["2 orders."]


def number(request, name, default):
    return int(request.query.get(name, [default])[0])


def by_link(request):
    start = number(request, "offset", 0)
    link = f"http://inner.invalid/orders?limit=30&offset={start + 30}" if start < 220 else None
    return 200, {"count": 250, "next": link, "results": ROWS[start : start + 30]}


def by_header(request):
    start = number(request, "from", 0)
    links = [("Link", f'</orders?from={start + 100}>; rel="next"')] * (start < 200)
    return 200, ROWS[start : start + 100], *links


def by_cursor(request):
    start = number(request, "pageToken", 0)
    token = str(start + 100) * (start < 200)
    return 200, {"orders": ROWS[start : start + 100], "nextPageToken": token}


def by_total(first):
    def answer(request):
        start = (number(request, "pageNum", first) - first) * 40  # It allows no larger page.
        return 200, {"code": 0, "data": {"total": 250, "records": ROWS[start : start + 40]}}

    return answer


def by_offset(request):
    start = number(request, "offset", 0)
    return 200, ROWS[start : start + number(request, "limit", 20)]


def by_capped_offset(request):
    start = number(request, "offset", 0)
    return 200, ROWS[start : start + 30]


def refusing_past_the_end(request):
    start = (number(request, "page", 1) - 1) * 50
    return (200, ROWS[start : start + 50]) if start < 250 else (404, b"")


def paged(*names):
    schemas = {name: TEXT if "Token" in name else NUMBER for name in names}
    return described(operation(parameters=[parameter(n, schema=s) for n, s in schemas.items()]))


def rows_in(answer):
    value = from_struct(answer.result)["structured"]
    while isinstance(value, dict):
        value = next(inner for inner in value.values() if isinstance(inner, dict | list))
    return value


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        (by_link, ["limit", "offset"]),
        (by_header, []),
        (by_cursor, ["pageToken"]),
        (by_total(1), ["pageNum", "pageSize"]),
        (by_total(0), ["pageNum", "pageSize"]),
        (by_offset, ["limit", "offset"]),
        (by_capped_offset, ["limit", "offset"]),
        (refusing_past_the_end, ["page"]),
    ],
)
async def test_pages_are_followed(mes, reply, names):
    await mes.mount(paged(*names))
    mes.reply = reply
    answer = await mes.call()
    assert (rows_in(answer), answer.incomplete) == (ROWS, False)


async def test_a_list_that_is_not_whole_says_so(mes):
    await mes.mount(paged("limit", "offset"))

    def endless(request):
        return 200, [{"n": number(request, "offset", 0) + n} for n in range(100)]

    def failing_later(request):
        later = {"code": 500, "msg": "超时", "rows": [], "total": 0}
        return 200, later if "offset" in request.query else {"rows": ROWS[:40], "total": 250}

    for mes.reply, arguments, count in [
        (endless, {}, 1000),
        (by_offset, {"limit": 5}, 5),
        (lambda request: (500, b"") if "offset" in request.query else by_offset(request), {}, 100),
        ((200, ROWS[:100]), {}, 100),
        (failing_later, {}, 40),
        ((200, {"next": "http://other.invalid/x", "results": ROWS[:3]}), {}, 3),
    ]:
        answer = await mes.call(**arguments)
        assert (len(rows_in(answer)), answer.incomplete) == (count, True)
    assert "the system has more" in (await mes.said())[-1]


async def test_a_record_has_no_pages_and_a_list_that_cannot_be_turned_says_so(mes):
    await mes.mount(paged())
    for mes.reply, more in [
        ((200, {"id": 1, "total": 350, "next": "/orders?id=2", "items": ROWS[:2]}), False),
        ((200, {"total": 350, "columns": ["n"], "orders": ROWS[:2]}), True),
        ((200, {"next": "/orders/1/release", "items": ROWS[:2]}), True),
    ]:
        assert ((await mes.call()).incomplete, len(mes.requests)) == (more, 1)


async def test_a_search_by_post_is_paged_though_its_readings_change(mes):
    def search(request):
        start = (json.loads(request.body).get("pageNum", 1) - 1) * 40
        rows = [{"id": n, "heat": time.monotonic()} for n in range(start, min(start + 40, 90))]
        return 200, {"total": 90, "rows": rows}

    await mes.mount(described(operation("post", **body(record(pageNum=NUMBER)))))
    mes.reply = search
    for values in ({}, {"pageNum": 1}):
        mes.edit(effect="read", values=values)
        answer = await mes.call()
        assert ([row["id"] for row in rows_in(answer)], answer.incomplete) == ([*range(90)], False)


async def test_retry_after_is_honoured(mes):
    await mes.mount(described(operation()))
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return (200, []) if times[1:] else (429, b"", ("Retry-After", "1"))

    mes.reply = busy_once
    assert (await mes.call()).outcome == pb.OUTCOME_DONE
    assert times[1] - times[0] >= 1
    for stated in ("600", "Fri, 31 Dec 2100 23:59:59 GMT"):
        mes.reply = (503, b"", ("Retry-After", stated))
        answer = await mes.call()
        assert (answer.outcome, len(mes.requests)) == (pb.OUTCOME_FAILED, 1)
        assert "asked for no call" in answer.failure
