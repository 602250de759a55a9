import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import openpyxl
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from skillyard import InvalidRequestError
from skillyard_protos.v1 import feedback_pb2
from skillyard_protos.v1 import trace_pb2 as pb
from skillyard_protos.v1.registry_pb2 import PUBLICATION_STATE_PUBLISHED, LearnRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_server.labels import read_labels
from tests.kiln import THEFT, kiln_up
from tests.processes import eventually


def test_one_id_runs_from_the_sdk_to_the_handler(kiln):
    with kiln.client(caller="li") as client:
        result = client.ask("1号烘箱目标温度是多少")
    assert result.output["seen"] == f"li {result.trace_id}"
    trace = kiln.trace(result)
    assert trace.reported
    assert trace.response.commands[0].id != result.response.commands[0].id
    trace.response.commands[0].id = result.response.commands[0].id
    assert trace.response.commands == result.response.commands
    own = kiln.call(HandleRequest(text="1号烘箱目标温度是多少", trace_id="ab" * 16))
    assert own.commands[0].execution.result["seen"].strip() == own.trace_id == "ab" * 16
    shown = kiln.cli("traces", "show", "ababab")
    assert all(
        part in shown for part in ("normalize", "query_target", "oven = 'O-1'", "attempts 1")
    )
    with pytest.raises(InvalidRequestError, match="hexadecimal"):
        kiln.call(HandleRequest(text="你好", trace_id="my id"))


def test_a_correction_shows_both_values_and_keeps_no_token(kiln):
    with kiln.client(roles=["engineer"]) as client:
        asked = client.ask("打开1号烘箱的门")
        corrected = client.answer(asked, "不对，是2号烘箱")
    trace = kiln.trace(corrected)
    assert trace.request.conversation.trace_id == asked.trace_id
    for result in (asked, corrected):
        token = result.response.conversation.pending.confirmation_token
        assert (
            token.encode() not in kiln.trace(result).SerializeToString() + trace.SerializeToString()
        )
    assert "was 'O-1'" in kiln.cli("traces", "show", corrected.trace_id)


def test_search_takes_words_as_text_and_pages(kiln):
    with kiln.client(caller="searcher") as client:
        for text in ("1号烘箱湿度是50% ＯＫ_吗", "1号烘箱湿度是50 OK 吗", "2号烘箱用了多少电"):
            client.ask(text)

    def found(**conditions):
        return [
            t.text
            for t in kiln.call(pb.SearchTracesRequest(caller="searcher", **conditions)).traces
        ]

    assert found(text="0% ok_") == ["1号烘箱湿度是50% ＯＫ_吗"]
    assert found(text="' OR 1=1 --") == []
    assert found(outcome="failed", skill="query_power") == ["2号烘箱用了多少电"]
    first = kiln.call(pb.SearchTracesRequest(caller="searcher", page_size=2))
    assert found(page_token=first.next_page_token) == ["1号烘箱湿度是50% ＯＫ_吗"]
    with pytest.raises(InvalidRequestError, match="decision is one of"):
        found(decision="maybe")


def test_a_replay_takes_any_release_and_executes_nothing(kiln):
    with kiln.client() as client:
        write, read = client.ask("把1号烘箱调到120度"), client.ask("看看1号烘箱湿度")
    assert write.outcome == "done"
    writes = kiln.writes
    assert (
        kiln.call(pb.ReplayTraceRequest(id=write.trace_id)).replay.commands[0].skill == "set_target"
    )
    assert kiln.writes == writes
    kiln.publish(kiln.change("query_power", *THEFT), override_reason="to see")
    replays = (kiln.call(pb.ReplayTraceRequest(id=read.trace_id, release=n)).replay for n in (1, 0))
    assert [replay.commands[0].skill for replay in replays] == ["query_humidity", "query_power"]


@pytest.mark.full
def test_marked_values_reach_no_trace_row_log_or_collector(tmp_path):
    spans = []

    class Collector(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            spans.extend(
                s for r in request.resource_spans for scope in r.scope_spans for s in scope.spans
            )
            return trace_service_pb2.ExportTraceServiceResponse()

    with ThreadPoolExecutor(1) as threads:
        collector = grpc.server(threads)
        trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Collector(), collector)
        endpoint = f"http://127.0.0.1:{collector.add_insecure_port('127.0.0.1:0')}"
        collector.start()
        env = os.environ | {"SKILLYARD_OTLP_ENDPOINT": endpoint}
        with kiln_up(tmp_path, env=env) as kiln, kiln.client() as client:
            turns = [client.ask("解锁面板")]
            for text in ("864209", "不对，是753197", "确认", "1号烘箱湿度多少"):
                turns.append(client.answer(turns[-1], text))
            assert turns[3].output["ticket"] == "ticket-753197"
            traces = list(map(kiln.trace, turns))
            assert [trace.redacted for trace in traces] == [True] * 4 + [False]
            assert traces[3].response.commands[0].execution.result["value"] == 1
            rows = kiln.call(feedback_pb2.ListFeedbackRequest())
        assert eventually(lambda: sum(span.name == "skillyard.turn" for span in spans) == 5)
        collector.stop(0).wait()
    kept = "".join(map(str, [*traces, rows, *spans])) + kiln.running.log.read_text()
    assert "864209" not in kept
    assert "753197" not in kept
    last = [span.name for span in spans if span.trace_id.hex() == turns[-1].trace_id]
    assert last == ["skillyard.turn", "normalize", "recall", "rerank", "gate", "execute"]


@pytest.mark.full
def test_what_speakers_do_becomes_rows_and_learning_them_changes_the_answer(kiln, tmp_path):
    def pending():
        rows = kiln.call(feedback_pb2.ListFeedbackRequest(state="pending")).feedback
        return {row.kind: row for row in rows if row.caller == "learner"}

    slang = "1号烘箱走了几个字"
    with kiln.client(caller="learner", roles=["engineer"]) as client:
        client.ask("2号烘箱电表读数")
        client.answer(client.ask("1号烘箱开门"), "算了")
        client.answer(client.ask("把2号烘箱门打开"), "不对，是1号烘箱")
        vague = client.ask("查一下1号烘箱")
        assert vague.question == "choice"
        client.answer(vague, "2")
        wrong = client.route(slang)
        assert (wrong.decision, wrong.skill) != ("execute", "query_power")
        client.rate(wrong, False, skill="query_power", note="电表走字")
        rows = pending()
        assert {kind: (row.text, row.skill) for kind, row in rows.items()} == {
            "failure": ("2号烘箱电表读数", "query_power"),
            "cancellation": ("1号烘箱开门", ""),
            "value": ("把2号烘箱门打开", "open_door"),
            "choice": ("查一下1号烘箱", vague.offers[1]),
            "rating": (slang, "query_power"),
        }
        assert "has no label yet" in kiln.cli(
            "feedback", "accept", rows["cancellation"].id, status=1
        )
        kiln.cli("feedback", "accept", rows["rating"].id)
        assert kiln.call(LearnRequest()).publication.state == PUBLICATION_STATE_PUBLISHED
        assert client.route("2号烘箱走了几个字").skill == "query_power"

    formula = '=HYPERLINK("x")'
    added = kiln.call(feedback_pb2.AddFeedbackRequest(rows=[{"text": formula}] * 2)).added
    kiln.cli("feedback", "export", tmp_path / "rows.xlsx")
    assert (added, openpyxl.load_workbook(tmp_path / "rows.xlsx").active["A3"].data_type) == (
        1,
        "s",
    )
    assert [row.text for row in read_labels(tmp_path / "rows.xlsx", ["query_power"], 99)] == [
        slang,
        formula,
    ]
    accepted = kiln.call(feedback_pb2.ListFeedbackRequest(state="accepted")).feedback
    kiln.call(feedback_pb2.ReviewFeedbackRequest(ids=[row.id for row in accepted]))


def test_declined_sentences_are_grouped_by_topic(kiln):
    lunch = ["食堂今天中午吃什么", "今天食堂有什么菜", "食堂中午有什么好吃的", "食堂晚上吃什么"]
    rain = ["明天会下雨吗", "今天下不下雨", "下午有雨吗"]
    with kiln.client() as client:
        assert {client.ask(text).decision for text in (*lunch, *rain, "你叫什么名字")} == {"reject"}
    groups = [
        set(group.sentences) for group in kiln.call(feedback_pb2.SuggestSkillsRequest()).suggestions
    ]
    assert set(lunch) in groups
    assert set(rain) in groups
