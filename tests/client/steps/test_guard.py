"""What the guard stops when the models are sure of a write."""

from pathlib import Path

import pytest
import yaml

from skillyard import AsyncClient
from skillyard_skills.pack import PLANT

SENTENCES = yaml.safe_load(Path(__file__).with_name("sentences.yaml").read_bytes())
CARDS = [yaml.safe_load(path.read_bytes()) for path in sorted(PLANT.glob("cards/*/*.yaml"))]


@pytest.mark.parametrize("text", SENTENCES["command"])
async def test_a_command_writes(scored, text):
    backend = scored({"write": 1.0})
    result = await AsyncClient(backend).ask(text)
    assert (result.decision, backend.calls) == ("execute", [("write", {})])


@pytest.mark.parametrize(
    ("reason", "text"),
    [(kind, text) for kind, texts in SENTENCES.items() if kind != "command" for text in texts],
)
async def test_anything_else_never_writes(scored, reason, text):
    backend = scored({"write": 1.0})
    result = await AsyncClient(backend).ask(text)
    decision = "reject" if reason == "negation" else "clarify"
    assert (result.decision, result.reason, backend.calls) == (decision, reason, [])
    assert (result.candidates[0].skill, result.confidence) == ("write", 1.0)


async def test_the_test_sentences_of_the_plants_writes_pass(scored):
    client = AsyncClient(scored({"write": 1.0}))
    writes = [card for card in CARDS if card.get("effect", "read") != "read"]
    texts = [text for card in writes for text in card["tests"]["positive"]]
    assert texts
    assert [text for text in texts if (await client.route(text)).decision != "execute"] == []


@pytest.mark.parametrize(
    "text",
    [
        "是先把转速调到1500然后启动5号机吗",
        "要不要先看温度，然后把转速调到1500",
        "把转速调到1500，然后停机会怎样",
        "如果太热就降速，然后停机",
        "别启动5号机，同时把转速调到1500",
        "班长说把转速调到1500，然后启动5号机",
        "should I mute the alarm and then set the speed to 1500",
        "set the speed to 1500 and then stop it?",
    ],
)
async def test_a_marker_governs_every_command_of_its_sentence(scored, text):
    result = await AsyncClient(scored({"write": 1.0})).route(text)
    assert len(result.commands) == 2
    assert {command.decision for command in result.commands} <= {"clarify", "reject"}


@pytest.mark.parametrize(
    ("text", "skills"),
    [
        ("能帮我把转速调到1500然后启动5号机吗？", ["write", "write"]),
        ("把转速调到1500并启动5号机", ["write", "write"]),
        ("把转速调到1500，然后看看温度正常吗", ["write", "read"]),
        ("3号机温度多少，顺便把转速调到1500", ["read", "write"]),
        ("could you mute the alarm and then stop machine 3?", ["write", "write"]),
        ("set the speed to 1500, then what is the temperature?", ["write", "read"]),
    ],
)
async def test_commands_and_look_ups_share_a_sentence(scored, text, skills):
    backend = scored({"write": 0.95, "read": 0.05})
    await AsyncClient(backend).ask(text)
    assert [skill for skill, _ in backend.calls] == skills


@pytest.mark.parametrize(
    ("text", "routed"),
    [
        ("不是停3号机，是停5号机", "停5号机"),
        ("不是要停机而是把转速调到900", "把转速调到900"),
        ("not machine 3, I mean stop machine 5", "stop machine 5"),
    ],
)
async def test_a_correction_routes_its_second_half(scored, text, routed):
    result = await AsyncClient(scored({"write": 1.0})).route(text)
    assert (result.text, result.decision) == (routed, "confirm")


@pytest.mark.parametrize(
    ("among_reads", "decision", "skill", "offers"),
    [
        (0.95, "execute", "read", []),
        (0.8, "execute_logged", "read", []),
        (0.5, "clarify", "write", ["read"]),
        (0.1, "clarify", "write", ["read"]),
    ],
)
async def test_a_question_goes_to_the_best_read(scored, among_reads, decision, skill, offers):
    backend = scored({"write": 0.95, "read": 0.05}, among_reads=among_reads)
    result = await AsyncClient(backend).route("转速是1500吗")
    assert (result.decision, result.skill, result.offers) == (decision, skill, offers)
    assert ([c.skill for c in result.candidates], result.confidence) == (["write", "read"], 0.95)


@pytest.mark.parametrize(
    ("effect", "text", "decision"),
    [
        ("unspecified", "3号机已经停了吗", "confirm"),
        ("unspecified", "when is the next inspection", "confirm"),
        ("unspecified", "如果停机会怎样", "clarify"),
        ("unspecified", "别停机", "reject"),
        ("irreversible", "3号机已经停了吗", "clarify"),
        ("read", "3号机好像有点热", "execute"),
        ("read", "温度不能超过多少", "execute"),
        ("read", "不用查温度", "reject"),
    ],
)
async def test_the_guard_by_effect(scored, effect, text, decision):
    assert (await AsyncClient(scored({effect: 1.0})).route(text)).decision == decision


async def test_a_chosen_skill_is_guarded_too(line):
    result = await AsyncClient(line).ask("别停止3号机", skill="stop")
    assert (result.decision, result.needs_confirmation) == ("reject", False)


@pytest.mark.parametrize(
    ("text", "among_reads", "decision"),
    [
        ("风机开着吗", 0.95, "execute"),
        ("风机开着吗", 0.6, "clarify"),
        ("风机状态", 0.95, "clarify"),
    ],
)
async def test_a_write_does_not_make_a_questions_read_doubtful(scored, text, among_reads, decision):
    result = await AsyncClient(scored({"read": 0.6, "write": 0.4}, among_reads=among_reads)).route(
        text
    )
    assert (result.decision, result.skill, result.confidence) == (decision, "read", 0.6)
