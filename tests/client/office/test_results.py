"""Tables, files, the last result and calls by name, on a real server."""

import contextlib
import io

import openpyxl
import pytest

from skillyard import InvalidRequestError, NotFoundError
from skillyard_protos.v1.trace_pb2 import GetTraceRequest
from tests.processes import eventually

pytestmark = pytest.mark.full


def talk(client, first, *later):
    result = client.ask(first)
    for text in later:
        result = client.answer(result, text)
    return result


def test_a_long_table_is_paged_and_can_be_had_whole(office):
    with office.client("tian") as client:
        result = client.ask("最近六十天的销售额")
        text, table, file, _ = result.response.parts
        rows = len(result.output["orders"])
        assert ("销售额是" in text.text, len(table.table.rows)) == (True, 20)
        assert f"完整表格（{rows} 行）：{file.file.name}" in result.reply
        assert "\n".join(part.text for part in result.response.parts) == result.reply
        book = openpyxl.load_workbook(io.BytesIO(client.download(result.files[0])))
        assert book.active.max_row == rows + 1
        assert result.output["orders"][20]["order"] in client.answer(result, "下一页").reply


@pytest.mark.parametrize(
    "text", ["把这个发给财务部", "发给财务部", "把报表发给财务", "send it to finance"]
)
def test_a_table_is_passed_on_after_a_yes(office, text):
    with office.client(f"fang{len(text)}") as client:
        sales = client.ask("上周的销售额")
        asked = client.answer(sales, text)
        assert (asked.needs_confirmation, asked.arguments["file"]["id"]) == (
            True,
            sales.files[0].id,
        )
        assert sales.files[0].name in asked.reply
        assert "7 行" in asked.reply or "7 rows" in asked.reply
        assert client.confirm(asked).output["name"] == sales.files[0].name


def test_a_sentence_passes_on_its_own_result(office):
    with office.client("gu") as client:
        result = talk(client, "下载合同", "查一下上周的销售额，然后发给财务部")
        sales, sending = result.commands
        assert sending.arguments["file"]["id"] == sales.files[0].id


def test_nothing_is_sent_that_was_not_meant(office):
    with office.client("he") as client, office.client("he2") as other:
        sales = client.ask("上周的销售额")
        for result, words in [
            (client.ask("把这个发给财务部"), "没有得到文件"),
            (other.answer(sales, "把这个发给财务部"), "没有得到文件"),
            (client.answer(sales, "把合同发给财务部"), "不像是您说的那个"),
            (client.ask("给图片加水印"), "二进制"),
        ]:
            assert (words in result.reply, result.question, result.outcome) == (True, None, None)
        which = talk(client, "下载合同", "把这个发给财务部")
        assert "1. 甲方.txt；2. 乙方.txt" in which.reply
        assert client.answer(which, "第二个").arguments["file"]["name"] == "乙方.txt"


def test_a_text_is_passed_on_unless_it_is_sensitive_or_dictated(office):
    with office.client("jin") as client:
        order = client.ask("查一下订单SO10001")
        asked = client.answer(order, "把结果通知总经办")
        assert (asked.needs_confirmation, asked.arguments["content"]) == (True, order.reply)
        assert client.answer(order, "通知财务部明天盘点").arguments["content"] == "明天盘点"
        withheld = talk(client, "查一下工资条", "把这个告诉销售部")
        assert ("9000" in withheld.reply, withheld.question) == (False, "argument")


def test_a_report_is_fetched_in_a_new_conversation_and_sent(office):
    with office.client("kong") as client:
        started = client.ask("生成上个月的月报，然后发给财务部")
        assert [command.outcome for command in started.commands] == ["running", None]
        (file,) = client.wait(started.job_id).files
        ready = client.ask("报表好了吗")
        assert (file.id in ready.reply, len(client.jobs())) == (True, 1)
        sent = client.confirm(client.answer(ready, "把报表发给财务"))
        assert sent.output["name"] == file.name


def test_another_region_is_a_plain_no(office):
    with office.client("lu") as client:
        stated = client.call("query_sales", {"regions": ["SOUTH"]})
        for result in (stated, said := client.ask("华南的销售额")):
            assert (result.reason, result.outcome, result.question) == ("not_allowed", None, None)
            assert "“华南”不在您的权限范围内（您可以用：华东）" in result.reply
        assert client.answer(said, "那华东呢").outcome == "done"


def test_a_call_by_name(office):
    with office.client("ma") as client, office.client("mas-boss", "supervisor") as boss:
        stamped = client.call("stamp", {"data": b"\x00\xff!"})
        assert (stamped.output, "3 B" in stamped.reply) == ({"data": b"!\xff\x00"}, True)
        file = {"name": "a.txt", "content": b"12345"}
        asked = client.call("send_file", {"file": file, "department": "BOARD"}, language="en")
        assert asked.reply.startswith("About to run: Send a file (file a.txt (5 B)")
        assert client.confirm(asked).outcome == "done"
        large = {"file": {"name": "b", "content": bytes(730_000)}, "department": "BOARD"}
        asked = client.call("send_file", large, request_id="m")
        assert client.confirm(asked, request_id="m0").outcome == "done"
        refund = client.call("refund", {"order": "SO10004", "amount": 501})
        waiting = client.confirm(refund, request_id="m1")
        assert client.confirm(refund, request_id="m1").approval_id == waiting.approval_id
        assert waiting.approval_id in [each.id for each in boss.approvals()]
        boss.approve(waiting.approval_id)
        assert client.wait(waiting.approval_id).output["amount"] == 501


@pytest.mark.parametrize(
    ("arguments", "field"),
    [({"order": "SO10004"}, "amount"), ({"order": "SO10004", "amount": 1, "x": 1}, "x")],
)
def test_bad_arguments_raise(office, arguments, field):
    with office.client(f"niu-{field}") as client:
        with pytest.raises(InvalidRequestError) as raised:
            client.call("refund", arguments)
        assert [problem.field for problem in raised.value.problems] == [field]
        with pytest.raises(InvalidRequestError, match="JSON"):
            client.call("refund", {"order": object()})
        with pytest.raises(InvalidRequestError, match="the limit is"):
            client.call("stamp", {"data": bytes(800_000)})
        with pytest.raises(NotFoundError):
            client.call("nothing")


def test_a_call_by_name_is_traced_and_redacted(office):
    with office.client("pan") as client:
        result = client.call("salary")
    traces = []

    def arrived():
        with contextlib.suppress(NotFoundError):
            traces.append(office.site.call(GetTraceRequest(id=result.trace_id)).trace)
        return traces

    assert eventually(arrived)
    assert traces[0].response.commands[0].skill == "salary"
    assert "9000" not in str(traces[0].response.commands[0].execution) + traces[0].response.reply
