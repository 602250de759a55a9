import re

import pytest

from skillyard import AsyncClient, FakeBackend, FakeSkill
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.traces.redaction import redact, trim
from skillyard_skills.pack import load_pack
from tests.kiln import KILN, copy_of_kiln, edit
from tests.skills import bureau


async def test_a_cancelled_call_stays_secret_though_its_skill_ranked_second():
    unlock = FakeSkill(
        "unlock_panel", {"嗯": {}}, "write", required=["pin"], answers={"密码": {"pin": "s3cret"}}
    )
    client = AsyncClient(FakeBackend(FakeSkill("query_power", {"嗯": {}, "用电": {}}), unlock))
    result = await client.ask("嗯")
    for text in ("2", "密码", "取消"):
        result = await client.answer(result, text)
    request = HandleRequest(text="用电", conversation=result.response.conversation)
    assert "s3cret" in str(request)
    trace = Trace(request=request, response=(await client.answer(result, "用电")).response)
    trim(trace)
    redact(trace, load_pack(KILN))
    assert "s3cret" not in str(trace)


async def test_a_secret_goes_though_its_command_is_run_together_with_another(tmp_path):
    pack = copy_of_kiln(tmp_path / "pack")
    edit(
        pack / "kiln.proto", "true, sensitive", 'true, label: {key: "zh", value: "密码"}, sensitive'
    )
    text = "看下用电 面板密码改成90817237"
    result = await AsyncClient(FakeBackend(FakeSkill("query_power", {text: {}}))).ask(text)
    trace = Trace(request=HandleRequest(text=text), response=result.response)
    assert result.skill == "query_power"
    trim(trace)
    redact(trace, load_pack(pack))
    assert "90817237" not in str(trace)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("看看1号烘箱湿度 90817237", "90817237"),
        ("1号烘箱用了多少电９０８１", "9081"),
        ("1号烘箱用了多少电 9 0 8 1 7", "9 0 8 1"),
        ("1号烘箱用了多少电，九零八幺七", "九零八幺七"),
        ("看看1号烘箱湿度 Tiger", "iger"),
        ("humidity of O-1 t1ger", "t1ger"),
        ("1号烘箱 90817", "90817"),
    ],
)
def test_a_secret_with_no_label_goes_whichever_skill_ranks_first(kiln, text, secret):
    with kiln.client() as client:
        first = client.ask(text)
        turns = [first, client.answer(first, "2"), client.answer(first, "2号烘箱用了多少电")]
    assert first.response.commands[0].candidates[0].skill != "unlock_panel"
    for trace in map(kiln.trace, turns):
        # Scores, times and ids have digits too.
        said = re.sub(r"[0-9a-f]{12,}|(nanos|seconds): \d+|\d*\.\d{3,}", "", str(trace))
        assert secret not in said


@pytest.mark.parametrize("text", ["把1号烘箱调到1200度", "what is the humidity of O-1"])
def test_a_sentence_whose_codes_are_its_own_arguments_is_kept(kiln, text):
    with kiln.client() as client:
        assert kiln.trace(client.route(text)).request.text == text


def test_a_results_free_text_goes_too_since_it_may_word_the_secret(tmp_path):
    trace = Trace(direct=True)
    result = trace.response.commands.add(skill="wire").execution.result
    result.update({"number": "sent to 6,222 0,042", "amount": 5})
    redact(trace, load_pack(bureau.write(tmp_path)))
    assert (result["number"], result["amount"]) == ("[redacted]", 5)
