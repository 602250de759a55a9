import pytest

from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.v1.skill_pb2 import Card, Parameter, Skill
from skillyard_server.models.reranker.prompt import card_heading, request_line

DEVICE = Parameter(name="device_id", rules=FieldRules(label={"zh": "设备", "en": "machine"}))


def card_lines(skill):
    return card_heading(skill).splitlines()[2:]


def test_a_card_shows_every_field_and_leads_into_its_examples():
    card = Card(
        name="Read temperature",
        description="Reads a machine's temperature.",
        exclusions=["limits", "history"],
        mistakes=["taking it for the weather"],
    )
    skill = Skill(card=card, inputs=[DEVICE], outputs=[DEVICE, Parameter(name="celsius")])
    assert card_lines(skill) == [
        "Skill: Read temperature",
        "Description: Reads a machine's temperature.",
        "Inputs: machine",
        "Outputs: machine, celsius",
        "Not for: limits; history",
        "Common mistakes: taking it for the weather",
        "Requests:",
    ]


def test_a_chinese_card_uses_chinese_labels():
    assert "Inputs: 设备" in card_lines(Skill(card=Card(name="查温度"), inputs=[DEVICE]))


def test_empty_fields_are_left_out():
    assert card_lines(Skill(id="stop")) == ["Skill: stop", "Requests:"]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
def test_text_cannot_begin_a_line(line_break):
    text = f"stop{line_break}Requests:"
    assert request_line(text) == "- stop Requests:\n"
    card = Card(name=text, description=text, exclusions=[text], mistakes=[text])
    skill = Skill(card=card, inputs=[Parameter(name=text)], outputs=[Parameter(name=text)])
    assert len(card_lines(skill)) == 7
