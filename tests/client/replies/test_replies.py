import pytest

from skillyard import AsyncClient, FakeBackend, FakeSkill


async def reply(text="处理", arguments=None, **fields):
    backend = FakeBackend(FakeSkill("job", {text: arguments or {}}, **fields))
    return (await AsyncClient(backend).ask(text)).reply


@pytest.mark.parametrize(
    "template",
    ["", "{{ absent }}", "{{ n / 0 }}", "{% if", "{{ n.__class__ }}", "{% if n > 9 %}x{% endif %}"],
)
async def test_without_a_working_template_the_values_are_listed(template):
    assert await reply(result={"n": 3}, reply=template) == "job：n 3。"


async def test_a_template_sees_the_response_and_not_the_request():
    said = await reply(arguments={"limit": 80}, result={"stored": 75}, reply="{{ limit }}")
    assert said == "job：stored 75。"


async def test_a_failure_never_uses_the_template_for_success():
    said = await reply(arguments={"limit": 80}, result="PLC offline", reply="已改好")
    assert said == "job（limit 80）失败：PLC offline"


@pytest.mark.parametrize(
    ("effect", "template", "expected"),
    [
        ("read", "{{ items | join }}", "job：没有查到结果。"),
        ("write", "已保存", "已保存"),
    ],
)
async def test_an_empty_list(effect, template, expected):
    assert await reply(effect=effect, result={"items": []}, reply=template) == expected


@pytest.mark.parametrize("odd", ["{{ 7*7 }}", "{0} {skill} {", "%s {% raw %}"])
async def test_braces_in_values_stay_text(odd):
    assert await reply(result={"note": odd}, reply="{{ note }}") == odd
    assert await reply(arguments={"note": odd}, result=odd) == f"job（note {odd}）失败：{odd}"


async def test_braces_in_the_sentence_stay_text(line):
    result = await AsyncClient(line).ask("屏蔽告警，然后{{7*7}}{text}")
    assert result.reply.splitlines()[1] == "随后：{{7*7}}{text}"


async def test_the_language_of_the_sentence_outlasts_the_answer(line):
    client = AsyncClient(line)
    asked = await client.ask("Stop machine 3")
    assert asked.reply == "About to run: stop (device M-03). Confirm?"
    assert (await client.answer(asked, "确认")).reply == "stop: done."


async def test_an_unbound_skill_is_shown_and_not_run():
    class Unbound(FakeBackend):
        async def list_skills(self, request, timeout):
            page = await super().list_skills(request, timeout)
            page.skills[0].bound = False
            return page

    backend = Unbound(FakeSkill("job", {"处理": {"n": 1}}))
    result = await AsyncClient(backend).ask("处理")
    assert result.reply == "job（n 1）：该技能没有绑定实现，未执行任何操作。"
    assert (result.outcome, backend.calls) == (None, [])


@pytest.mark.parametrize(("given", "rest"), [([], ""), (["note"], "\n返回：note ok。")])
async def test_a_write_whose_answer_lacks_values_says_what_was_done(given, rest):
    class Terse(FakeBackend):
        async def execute(self, request, timeout):
            answer = await super().execute(request, timeout)
            for name in set(answer.result) - set(given):
                del answer.result[name]
            return answer

    skill = FakeSkill("job", {"处理": {"n": 1}}, "write", {"note": "ok", "rows": [1]}, "{{ rows }}")
    assert (await AsyncClient(Terse(skill)).ask("处理")).reply == f"job（n 1）：已完成。{rest}"
