"""The real parsers, with a scripted model, tiny random ones, and SmolLM2."""

import asyncio
import json
from datetime import datetime
from functools import partial

import pytest
import torch

from skillyard import AsyncClient, errors
from skillyard_protos.v1.router_pb2 import (
    OBSTACLE_KIND_NO_REQUEST,
    ORIGIN_MODEL,
    ExtractArgumentsRequest,
)
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_MISSING
from skillyard_protos.values import from_struct
from skillyard_server.app.engine import start_engine
from skillyard_server.arguments.completion.completer import FILLING, JUDGING, Completer
from skillyard_server.arguments.completion.gaps import Parsed
from skillyard_server.arguments.completion.prompt import prompt_for
from skillyard_server.arguments.completion.startup_check import filling_fault, judging_fault
from skillyard_server.arguments.response import response
from skillyard_server.arguments.tagging.spans import Baseline
from skillyard_server.models.interface import Generated
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_server.settings import Settings
from skillyard_skills.pack import load_pack
from tests.checkpoints import SMOLLM, write_tiny_gptq_model
from tests.model_servers import checks_answer, sentence_in
from tests.server.models.generation.test_generator import serving

CPU = torch.device("cpu")
NOW = datetime.fromisoformat("2026-03-18T10:00:00+08:00")
WAIT = 600
DEVICE = {
    "description": "设备",
    "x-aliases": {
        "M-03": ["3号机"],
        "C-02": ["2号空压机", "air compressor 2"],
        "P-01": ["1号冷却泵"],
        "P-02": ["2号冷却泵"],
        "F-04": ["4号退火炉"],
    },
    "type": "string",
}
SPEED = {"type": "integer", "description": "转速", "x-unit": "rpm", "maximum": 6000}
URGENCY = {"enum": ["URGENT", "ROUTINE"], "default": "ROUTINE"}
TEXT, SWITCH = {"type": "string"}, {"type": "boolean"}
SIZE = {"type": "number", "x-unit": "cm"}
ADDRESS = {"street": {"type": "string"}, "person": {"type": "string"}}
ROOM = {"enum": ["living", "bed"], "x-aliases": {"living": ["客厅"], "bed": ["卧室"]}}
TOOLS = {
    "temperature": ("read", "查询温度 Read the temperature of a device", {"device": DEVICE}, {}),
    "stop": ("irreversible", "停止设备", {"devices": {"type": "array", "items": DEVICE}}, {}),
    "speed": ("write", "设定转速", {"device": DEVICE, "speed": SPEED}, {}),
    "box": ("write", "订做箱子", {"length": SIZE, "width": SIZE}, {}),
    "ship": ("write", "寄包裹", {}, {"to": {"type": "object", "properties": ADDRESS}}),
    "mould": ("read", "查询模温", {"device": DEVICE}, {"tag": TEXT, "peak": SWITCH}),
    "alarms": ("read", "查询报警", {"device": DEVICE}, {"operator": TEXT, "open": SWITCH}),
    "wash": (None, "清洗设备", {"device": DEVICE}, {"note": TEXT}),
    "room": ("read", "查询房间多少度", {"room": ROOM}, {}),
    "search": ("read", "搜索", {"keyword": {"type": "string"}}, {"tag": {"type": "string"}}),
    "repair": (
        "write",
        "报修 Request a repair",
        {"device": DEVICE},
        {"urgency": URGENCY, "tag": {"type": "string"}, "quiet": {"type": "boolean"}},
    ),
}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    tools = [
        {
            "name": name,
            **({"effect": effect} if effect else {}),
            "description": description,
            "examples": {"room": ["客厅多少度"], "wash": ["清洗3号机", "洗一下3号机"]}.get(
                name, []
            ),
            "parameters": {"properties": required | optional, "required": [*required]},
        }
        for name, (effect, description, required, optional) in TOOLS.items()
    ]
    path = tmp_path_factory.mktemp("pack") / "tools.json"
    path.write_text(json.dumps(tools))
    return load_pack(path)


@pytest.fixture(scope="module")
def read(pack):
    """A sentence's response with no model, and a function that gives it with one."""
    extractor = Preprocessor(pack).extractor

    def read(name, said, taught=False):
        skill, normalize = pack.entries[name].skill, extractor.normalize
        baseline = Baseline.of(extractor, skill, normalize.aligned(said), NOW)
        wording = extractor.guesser(skill).wording
        parsed = Parsed(skill, baseline, baseline.guessed, wording, normalize, taught)

        def respond(reading):
            extractor.accounts.judge(skill, reading, found := response(reading))
            return found

        def complete(generate, optional=True):
            found = respond(parsed.reading)
            return trusted(generate, optional).completed(parsed, found, respond, WAIT)

        return respond(parsed.reading), complete

    return read


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    write_tiny_gptq_model(folder)
    return LanguageModel.load(str(folder), CPU)


class Scripted:
    """Gives its answers in turn, and then repeats the last. Each value has the same chance."""

    def __init__(self, *answers, chance=0.95):
        self.answers, self.chance, self.prompts = answers, chance, []

    async def __call__(self, prompt, timeout):
        answer = self.answers[min(len(self.prompts), len(self.answers) - 1)]
        self.prompts.append(prompt)
        text = json.dumps(answer, ensure_ascii=False)
        starts = [text.index(f'"{name}": ') + len(name) + 6 for name in answer]
        return Generated(text, [(at, self.chance) for at in starts])


def says(words, value):
    return {"words": words, "value": value}


def trusted(generate, optional=True):
    """As if the model had passed its start-up checks."""
    completer = Completer(generate, optional=optional)
    completer.passed = {*completer.unchecked}
    return completer


@pytest.mark.parametrize(
    ("skill", "said", "name", "answer", "value"),
    [
        ("temperature", "空压机温度多少", "device", "空压机", "C-02"),
        ("temperature", "How hot is the Compressor", "device", "Compressor", "C-02"),
        ("speed", "把空压机转速调到1500转", "device", "空压机", "C-02"),
        ("stop", "停止空压机", "devices", ["空压机"], ["C-02"]),
        ("repair", "3号机报修，火烧眉毛", "urgency", says("火烧眉毛", "URGENT"), "URGENT"),
        ("repair", "3号机报修，悄悄地", "quiet", says("悄悄地", True), True),
        ("repair", "3号机报修，挂 NightShift 名下", "tag", "NightShift", "NightShift"),
        ("ship", "寄给海棠路老宋", "to.person", "老宋", None),
    ],
)
async def test_it_fills_what_the_parsers_left(read, skill, said, name, answer, value):
    before, complete = read(skill, said)
    found, top = await complete(Scripted({name: answer})), name.partition(".")[0]
    arguments = from_struct(found.arguments)
    assert arguments[top] == ({"person": answer} if value is None else value)
    for other, source in before.sources.items():
        if other != top and source.origin != ORIGIN_MODEL:
            assert arguments[other] == from_struct(before.arguments)[other]
    assert not found.problems
    assert found.sources[top].origin == ORIGIN_MODEL
    assert found.doubts[top] > 0


async def test_a_number_is_the_parsers_own_and_the_model_only_says_whose_it_is(read):
    before, complete = read("box", "箱子零点八米")
    assert not before.arguments
    for words in ("零点八米", "八"):
        assert from_struct((await complete(Scripted({"width": words}))).arguments) == {"width": 80}
    assert not (await complete(Scripted({"width": "箱子"}))).arguments


async def test_it_improves_a_guess_and_bears_one_out(read):
    before, complete = read("search", "找找看液压泵手册在哪")
    assert from_struct(before.arguments) == {"keyword": "液压泵手册"}
    better = await complete(Scripted({"keyword": "液压泵"}))
    assert from_struct(better.arguments) == {"keyword": "液压泵"}
    same = await complete(Scripted({"keyword": "液压泵手册"}))
    assert same.doubts["keyword"] < better.doubts["keyword"] < before.doubts["keyword"]
    assert (await complete(Scripted({}))).arguments == before.arguments


async def test_a_value_is_doubted_as_far_as_the_model_doubts_it(read):
    _, complete = read("temperature", "空压机温度多少")
    sure, unsure, unlikely = [
        await complete(Scripted({"device": "空压机"}, chance=chance)) for chance in (0.9, 0.4, 0.1)
    ]
    assert sure.doubt < 0.3 < unsure.doubt
    assert not unlikely.arguments


@pytest.mark.parametrize("rest", ["", ', "ur', ', "urgency": {"words": "火烧', ', "tag": "火'])
async def test_an_answer_that_broke_off_gives_its_whole_values(read, rest):
    async def generate(*_):
        return Generated('{"device": "空压机"' + rest, [])

    found = await read("repair", "空压机报修，火烧眉毛")[1](generate)
    assert from_struct(found.arguments) == {"device": "C-02", "urgency": "ROUTINE"}


async def test_a_guess_gives_way_when_its_words_are_another_arguments(read):
    found = await read("search", "搜一下液压泵")[1](Scripted({"tag": "液压泵"}))
    assert from_struct(found.arguments) == {"tag": "液压泵"}
    assert [problem.field for problem in found.problems] == ["keyword"]


@pytest.mark.parametrize(
    ("skill", "said"),
    [
        ("speed", "把3号机转速调到1500"),
        ("speed", "把3号机转速调低200"),
        ("speed", "把3号机转速调到1500左右"),
        ("speed", "把3号机转速调到9000"),
        ("speed", "帮我调一下3号机转速"),
        ("speed", "3号机转速拉满"),
        ("speed", "把13号空压机转速调到1500"),
        ("temperature", "3号机和2号空压机温度多少"),
        ("temperature", "温度多少"),
        ("temperature", "那台机器温度多少"),
        ("temperature", "空压机旁边那台温度多少"),
        ("temperature", "编号为7的空压机温度多少"),
        ("stop", "除了空压机都停掉"),
        ("repair", "提醒小王给3号机报修"),
        ("repair", "3号机报修"),
    ],
)
async def test_it_is_not_asked_about_what_is_clear_flagged_or_never_said(read, skill, said):
    model, (before, complete) = Scripted({}), read(skill, said)
    assert await complete(model) == before
    assert not model.prompts


@pytest.mark.parametrize(
    ("skill", "said", "answer"),
    [
        ("temperature", "冷却泵温度多少", {"device": "冷却泵"}),
        ("temperature", "退火线温度多少", {"device": "退火"}),
        ("temperature", "备用空压机温度多少", {"device": "空压机"}),
        ("temperature", "is the spare compressor hot", {"device": "compressor"}),
        ("temperature", "空压机温度多少", {"device": "3号机"}),
        ("temperature", "空压机温度多少", {"device": "2号空压机"}),
        ("temperature", "空压机温度多少", {"device": ""}),
        ("temperature", "空压机三温度多少", {"device": "空压机"}),
        ("temperature", "退火炉东温度多少", {"device": "退火炉"}),
        ("speed", "把空压机B转速调到1500", {"device": "空压机"}),
        ("wash", "10分钟后清洗3号机", {"note": "分"}),
        ("repair", "10分钟后给3号机报修", {"quiet": says("10分钟后", True)}),
        ("temperature", "查温度，空压机不用", {"device": "空压机"}),
        ("temperature", "the temperature, but not of the compressor", {"device": "compressor"}),
        ("stop", "停止空压机", {"devices": ["空压机", "停止"]}),
        ("repair", "3号机报修，火烧眉毛", {"urgency": says("很急", "URGENT")}),
        ("repair", "3号机报修，火烧眉毛", {"urgency": says("报修", "URGENT")}),
        ("repair", "3号机报修，火烧眉毛", {"urgency": says("3号机", "URGENT")}),
        ("repair", "3号机报修，火烧眉毛", {"urgency": says("火烧眉毛", "SOON")}),
        ("repair", "3号机报修，火烧眉毛", {"quiet": says("，", True)}),
        ("repair", "3号机报修，火烧眉毛", {"tag": "轴承损坏"}),
        ("repair", "3号机报修，火烧眉毛", {"tag": "3号机报修"}),
        ("repair", "3号机报修，火烧眉毛", {"tag": "机报修，火烧"}),
        ("repair", "3号机报修，火烧眉毛", {"device": "火烧眉毛"}),
        ("repair", "3号机报修，挂 NightShift 名下", {"tag": "Night"}),
    ],
)
async def test_a_value_that_the_sentence_does_not_support_is_refused(read, skill, said, answer):
    model, (before, complete) = Scripted(answer), read(skill, said)
    found = await complete(model)
    assert model.prompts
    assert (found.arguments, found.sources) == (before.arguments, before.sources)
    assert [p.field for p in found.problems] == [p.field for p in before.problems]


@pytest.mark.parametrize(
    ("skill", "said", "answer"),
    [
        ("mould", "3号机水温多少", {"tag": "水温"}),
        ("mould", "空压机水温多少", {"device": "空压机", "tag": "水温"}),
        ("mould", "3号机昨天模温多少", {"tag": "昨天"}),
        ("mould", "3号机水温多少", {"peak": says("水温", True)}),
        ("repair", "10分钟后给3号机报修", {"tag": "10分钟后"}),
        ("repair", "10分钟后给3号机报修", {"tag": "分"}),
        ("room", "书房多少度", {"room": says("书房", "bed")}),
    ],
)
async def test_words_that_stop_a_call_cannot_be_passed_off_as_a_value(read, skill, said, answer):
    before, complete = read(skill, said)
    found = await complete(Scripted(answer))
    assert found.obstacle.words or found.doubt >= 0.5
    assert found.HasField("obstacle") or not before.HasField("obstacle")


async def test_a_read_is_no_surer_of_an_empty_filter_for_the_models_silence(read):
    before, complete = read("alarms", "查询3号机报警，夜班老宋的")
    assert (await complete(Scripted({}))).doubt == before.doubt > 0.5
    invented = await complete(Scripted({"open": says("夜班老宋", True)}))
    assert invented.doubts["open"] >= 0.5


async def test_the_first_answers_values_outlive_a_late_second(read):
    async def generate(prompt, timeout):
        if first.prompts:
            raise errors.DeadlineExceededError("late")
        return await first(prompt, timeout)

    first = Scripted({"device": "空压机报修", "urgency": says("火烧眉毛", "URGENT")})
    found = await read("repair", "空压机报修，火烧眉毛")[1](generate)
    assert found.arguments["urgency"] == "URGENT"


async def test_two_arguments_cannot_rest_on_the_same_words(read):
    answer = {"urgency": says("火烧眉毛", "URGENT"), "tag": "火烧眉毛", "quiet": says("眉毛", True)}
    found = await read("repair", "3号机报修，火烧眉毛")[1](Scripted(answer))
    assert from_struct(found.arguments) == {"device": "M-03", "urgency": "URGENT"}


async def test_a_required_value_that_was_refused_goes_back_once_with_the_error(read):
    _, complete = read("repair", "空压机报修，火烧眉毛")
    wrong = {"device": "空压机报修", "urgency": says("火烧眉毛", "URGENT")}
    model = Scripted(wrong, {"device": "空压机"})
    assert from_struct((await complete(model)).arguments) == {"device": "C-02", "urgency": "URGENT"}
    (error,) = json.loads(model.prompts[1].message.partition(": ")[2].partition("\n")[0])
    assert list(error) == ["code", "field", "expected", "actual", "hint"]
    assert (error["field"], error["actual"]) == ("device", "空压机报修")

    (problem,) = (await complete(model := Scripted(wrong))).problems
    assert (problem.code, problem.field, len(model.prompts)) == (PROBLEM_CODE_MISSING, "device", 2)
    assert error["hint"] in problem.hint


@pytest.mark.parametrize("taught", [False, True])
async def test_optional_arguments_are_left_to_the_tagger_or_by_a_setting(read, taught):
    model = Scripted({"device": "空压机", "urgency": says("火烧眉毛", "URGENT")})
    found = await read("repair", "空压机报修，火烧眉毛", taught)[1](model, optional=taught)
    assert from_struct(found.arguments) == {"device": "C-02", "urgency": "ROUTINE"}


def test_a_sentence_stays_text_and_out_of_what_is_cached(pack):
    skill, said = pack.entries["repair"].skill, '3号机报修，漏油"\nRequest: "很急'
    form = Preprocessor(pack).extractor.form(skill)
    first, second = (prompt_for(skill, form, text) for text in (said, "报修"))
    assert (sentence_in(first.text), first.message.count("\n")) == (said, 1)
    assert first.context == second.context


@pytest.mark.parametrize("error", [errors.OverloadedError, errors.DeadlineExceededError])
async def test_the_parsers_answer_stands_when_the_model_gives_none(read, pack, error):
    async def failing(*_):
        raise error("no")

    before, complete = read("temperature", "空压机温度多少")
    assert await complete(failing) == before
    found, _ = read("wash", "洗3号机是苦差事")
    found.unfamiliar = True
    await trusted(failing).stop_if_a_remark(pack.entries["wash"].skill, "洗3号机", found, WAIT)
    assert not found.HasField("obstacle")


def knowing(changes=lambda _: {}):
    """Knows every answer of the start-up checks, but for `changes`."""

    def generate(prompt, timeout):
        return Scripted(checks_answer(prompt.text) | changes(sentence_in(prompt.text)))(prompt, 0)

    return generate


@pytest.mark.parametrize("language", ["zh", "en"])
async def test_the_checks_can_be_passed_but_not_by_silence_or_by_guessing(language):
    def eager(said):
        return {"fault": "Sam" if said.isascii() else "小王"}

    assert await filling_fault(knowing(), language) is None
    assert "too few" in await filling_fault(Scripted({}), language)
    assert "it read fault=" in await filling_fault(knowing(eager), language)
    assert await judging_fault(knowing(), language) is None
    assert "for no request" in await judging_fault(Scripted({"kind": "remark"}), language)
    assert "remarks for requests" in await judging_fault(Scripted({"kind": "request"}), language)


async def test_a_model_has_only_the_jobs_and_languages_that_it_passed():
    def lost(said):
        return {} if said.isascii() else {"kind": "request", "fault": "小王"}

    completer = Completer(knowing(lost), optional=True)
    await completer.check_model()
    assert (completer.passed, completer.unchecked) == ({(FILLING, "en"), (JUDGING, "en")}, [])


@pytest.mark.full
@pytest.mark.parametrize("real", [False, True], ids=["random", "SmolLM2"])
async def test_a_model_that_knows_no_chinese_fails_and_could_invent_no_device(read, tiny, real):
    async with serving(LanguageModel.load(SMOLLM, CPU) if real else tiny) as models:
        completer = Completer(models.generator, optional=False)
        await completer.check_model()
        assert "zh" not in {language for _, language in completer.passed}
        steps = models.queue.items
        traps = [read("temperature", "备用空压机温度多少"), read("speed", "调一下冷却泵转速")]
        for found in await asyncio.gather(*(complete(models.generator) for _, complete in traps)):
            assert not found.arguments
        assert models.queue.items > steps


@pytest.mark.full
async def test_through_the_pipeline_a_read_runs_and_a_write_is_shown_first(pack, tmp_path):
    async with start_engine(pack, Settings(data_dir=tmp_path), executing=False) as engine:
        route = AsyncClient(engine, timeout=WAIT).route
        assert not (await route("空压机温度多少", skill="temperature")).arguments

        def answering(*answers, **chance):
            engine.router.completer = trusted(model := Scripted(*answers, **chance))
            return model

        answering({"device": "空压机"})
        read = await route("空压机温度多少", skill="temperature")
        assert (read.decision, read.arguments) == ("execute_logged", {"device": "C-02"})
        write = await route("把空压机转速调到1500", skill="speed")
        assert (write.decision, write.arguments) == ("confirm", {"device": "C-02", "speed": 1500})
        request = ExtractArgumentsRequest(text="空压机温度", skill="temperature", parsers_only=True)
        assert not (await engine.extract_arguments(request, WAIT)).arguments
        assert (await route("提醒小王把空压机转速调到1500", skill="speed")).decision == "clarify"

        answering({"room": says("书房", "bed")})
        unknown = await route("书房多少度", skill="room")
        assert unknown.decision in ("ask_argument", "clarify")

        remark = partial(route, "清洗3号机是苦差事")
        answering({"kind": "request"})
        assert (await remark()).decision == "confirm"
        for kind, chance in [("remark", 0.9), ("request", 0.6)]:
            answering({"kind": kind}, chance=chance)
            (command,) = (await remark()).response.commands
            assert command.obstacle.kind == OBSTACLE_KIND_NO_REQUEST
            assert (await remark()).decision == "clarify"
        model = answering({"kind": "remark"})
        assert (await route("清洗3号机")).decision == "confirm"
        assert not model.prompts
