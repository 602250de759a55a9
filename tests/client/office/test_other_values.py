"""What the speaker's token supplies must not stand in for what they named."""

import pytest

from skillyard.replies.outcomes import outcome_of
from skillyard.replies.wording import Wording
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Parameter, Skill


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "text"), [("xiyu", "西域区上个月的销售额"), ("gangao", "港澳区域上周的销售额")]
)
def test_a_region_that_is_in_no_list_stops_a_read(office, name, text):
    with office.client(name) as client:
        assert client.ask(text).outcome is None


@pytest.mark.full
def test_a_table_is_given_as_its_file(office):
    with office.client("qiu") as client:
        table = client.ask("上周的销售额")
        assert client.answer(table, "导出成excel").files[0].id == table.files[0].id
        assert not client.jobs()


def test_an_empty_value_that_the_token_fills_is_not_shown():
    skill = Skill(id="statement", effect=EFFECT_READ, inputs=[Parameter(name="dept")])
    skill.restrictions["dept"].attribute = "部门"
    assert Wording("zh").call(skill, {"dept": ""}) == Wording("zh").name(skill)


def test_a_lost_job_is_told_of_in_the_speakers_language():
    lost = pb.ExecuteResponse(outcome=pb.OUTCOME_UNKNOWN, fault=pb.FAULT_ANSWER_LOST)
    lost.failure = "the executor ended before the job did"
    (line,) = outcome_of("报表", {}, lost, lambda id: Skill(id=id), Wording("zh"))
    assert ("执行器就停止了" in line, "executor" in line) == (True, False)


@pytest.mark.full
def test_a_whole_new_request_is_not_taken_for_a_choice_about_words_that_asked_for_none(office):
    with office.client("pei") as client:
        for text in ("给订单SO10004退款900元", "确认", "撤回昨天的报销", "给订单SO10007退款600元"):
            result = client.ask(text, session_id="s")
    assert result.arguments == {"order": "SO10007", "amount": 600}
