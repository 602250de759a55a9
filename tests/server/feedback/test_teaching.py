"""Readings, lessons and the review queue, through their RPCs."""

import json

import pytest

from loadtest.servers import Caller
from skillyard import InvalidRequestError, NotFoundError
from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1.registry_pb2 import PUBLICATION_STATE_PUBLISHED, GetCardRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.values import from_value
from tests.processes import up

NOW = "2026-03-18T10:00:00+08:00"


def words(text, stretches):
    return [text[each.start : each.end] for each in stretches]


def values(text, reading):
    return {v.field: (v.shown, *words(text, v.stretches)) for v in reading.values if v.shown}


def published(call, **request):
    draft = call(pb.DraftLessonRequest(**request))
    assert call(draft.publish).publication.state == PUBLICATION_STATE_PUBLISHED
    return draft.publish.edits


def test_a_reading_points_into_the_sentence_as_it_was_said(kiln):
    text = " 😀 把 １號烘箱 調到 九十度，咕嚕"
    reading = kiln.call(pb.GetReadingRequest(text=text, skill="set_target"))
    assert values(text, reading) == {"oven": ("1号烘箱", "１號烘箱"), "target": ("90°C", "九十度")}
    assert words(text, reading.unexplained)[-1] == "咕嚕"
    assert not {*"".join(words(text, reading.unexplained))} & {*"把調到烘十"}


def test_a_value_from_an_answer_is_shown_without_words(kiln):
    with kiln.client(caller="reader") as client:
        asked = client.ask("帮忙改一下2号烘箱的目标温度", skill="set_target")
        (command,) = client.answer(asked, "95度").response.commands
    reading = kiln.call(pb.GetReadingRequest(text=command.said, command=command))
    assert values(command.said, reading) == {"oven": ("2号烘箱", "2号烘箱"), "target": ("95°C",)}


def test_a_reading_takes_no_span_or_time_on_trust(kiln):
    command = dict(skill="query_humidity", sources=dict(oven=dict(spans=[dict(start=8, end=99)])))
    (oven,) = kiln.call(pb.GetReadingRequest(text="湿度", command=command)).values
    assert not oven.stretches
    with pytest.raises(InvalidRequestError, match="out of range"):
        kiln.call(pb.GetReadingRequest(text="湿度", say_time=dict(seconds=10**12)))


def test_words_give_a_value_or_say_why_not(kiln):
    def read(field, given):
        return kiln.call(pb.GetValueRequest(skill="set_target", field=field, words=given)).value

    assert from_value(read("target", "一百二").value) == 120
    for field, given in (("target", "很热"), ("oven", "老烤炉")):
        assert not (value := read(field, given)).HasField("value")
        assert value.label in value.problem
    with pytest.raises(InvalidRequestError, match="no argument"):
        read("ovne", "1号烘箱")


def test_what_cannot_be_taught_is_refused(kiln):
    secret = "用864209解锁面板"
    reading = kiln.call(pb.GetReadingRequest(text=secret))
    assert (reading.secret, list(reading.values)) == (True, [])
    row = dict(text="烘箱调热点", skill="set_target")
    for message, request in {
        "sensitive": dict(row=dict(text=secret, skill="unlock_panel"), example=True),
        "may hold": dict(row=dict(text="1号烘箱湿度 x864209", skill="air"), example=True),
        "skill first": dict(row=dict(text="你好"), test=True),
        "its own skill": dict(row=row, negative_of="set_target"),
        "of itself": dict(row=row, synonym=dict(words="Oven", means="oven")),
        "blank": dict(row=row, synonym=dict(words=" ", means="烘箱")),
        "only a thing": dict(row=row, alias=dict(words="热点", field="target")),
        "the one thing": dict(row=row, alias=dict(words="烘箱", field="oven")),
        "what to make": dict(row=row),
    }.items():
        with pytest.raises(InvalidRequestError, match=message):
            kiln.call(pb.DraftLessonRequest(**request))
    with pytest.raises(NotFoundError):
        kiln.call(pb.DraftLessonRequest(row=row, negative_of="nothing"))


@pytest.mark.full
def test_tests_and_a_synonym_are_published_in_a_folder_pack(kiln):
    text = "1号烘箱的水汽多少"
    row = dict(text=text, skill="query_humidity", arguments=dict(oven="1号烘箱"), now=NOW)
    published(kiln.call, row=row, synonym=dict(words="水汽", means="湿度"))
    assert not kiln.call(pb.GetReadingRequest(text=text)).unexplained
    (edit,) = published(kiln.call, row=row, test=True)
    assert from_value(edit.append) == dict(text=text, arguments=dict(oven="O-1"))
    published(kiln.call, row=row, negative_of="set_target")
    assert text in kiln.call(GetCardRequest(skill="set_target")).text.partition("negative")[2]


@pytest.mark.full
def test_a_tools_file_is_taught_an_example_with_its_time_and_an_alias_in_its_table(tmp_path):
    inputs = {
        "pump": {"type": "string", "x-entity": "pump"},
        "day": {"type": "string", "format": "date"},
    }
    tools = [
        dict(name="flow", description="查询水泵某天的流量", parameters=dict(properties=inputs)),
        dict(name="menu", description="查询食堂菜单", examples=["甲泵昨天走了几方"]),
    ]
    (tmp_path / "pumps.csv").write_text("id,name,aliases,车间\nP1,甲泵,头泵,东\nP2,乙泵,,西\n")
    (file := tmp_path / "t.json").write_text(
        json.dumps(dict(tools=tools, entities=dict(pump="pumps.csv")))
    )
    stated = dict(pump="P1", day="2026-03-17")

    def row(text):
        return dict(text=text, skill="flow", arguments=stated, now=NOW)

    with up(tmp_path, "--skills", file) as running, Caller(running.target) as call:
        fixed = call(pb.DraftLessonRequest(row=row("甲泵2026年3月17日的流量"), example=True))
        assert "now" not in from_value(fixed.publish.edits[0].append)
        published(call, row=row(text := "甲泵昨天走了几方"), example=True)
        flow, menu = (json.loads(call(GetCardRequest(skill=s)).text) for s in ("flow", "menu"))
        assert flow["examples"] == [dict(text=text, arguments=stated, now=NOW)]
        assert not menu.get("examples")

        def alias(given):
            return call(pb.DraftLessonRequest(row=row(text), alias=dict(words=given, field="pump")))

        with pytest.raises(InvalidRequestError, match="a name of 乙泵"):
            alias("乙泵")
        call(alias("老黄牛").patch)
        for name in ("老黄牛", "头泵"):
            reading = call(pb.GetReadingRequest(text=(text := f"{name}昨天走了几方"), now=NOW))
            assert values(text, reading) == {"pump": ("甲泵", name), "day": ("2026-03-17", "昨天")}
        assert not reading.takes_synonyms
        with pytest.raises(InvalidRequestError, match="no synonyms"):
            call(pb.DraftLessonRequest(row=row(text), synonym=dict(words="方", means="流量")))


def test_doubtful_traffic_is_offered_once_and_a_review_can_be_taken_back(kiln):
    def offered():
        queue = kiln.call(pb.QueueFeedbackRequest(page_size=1000)).queue
        return [each for each in queue if each.feedback.caller == "unrated"]

    vague = "瞧一下2号烘箱"
    for text in (vague, vague, "1号烘箱目标温度是多少", "面板解锁975310"):
        kiln.call(HandleRequest(text=text, caller="unrated", route_only=True))
    (first,) = offered()
    row = first.feedback
    assert (row.text, row.kind, row.HasField("skill")) == (vague, "doubt", False)
    assert first.count >= 2
    kiln.call(
        pb.ReviewFeedbackRequest(ids=[row.id], accept=True, skill="air", arguments={"oven": "O-2"})
    )
    assert offered() == []
    kiln.call(pb.ReviewFeedbackRequest(ids=[row.id], reopen=True))
    assert [each.feedback for each in offered()] == [row]
    kiln.call(pb.ReviewFeedbackRequest(ids=[row.id]))
    assert offered() == []
