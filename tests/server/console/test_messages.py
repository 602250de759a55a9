"""The server's messages, as the Chinese console gives them."""

import random
import re

import pytest
from playwright.sync_api import expect

from skillyard import InvalidRequestError
from skillyard_protos.status import Cause
from skillyard_protos.v1.registry_pb2 import PublishRequest, Terms
from tests.server.console import messages

ENGLISH = re.compile(r"\b[a-z]{2,} [a-z]{2,} [a-z]{2,}", re.IGNORECASE)
SOURCE, OTHERS = messages.catalogue("source"), messages.catalogue("others")
ENTRIES = {english: zh for english, zh in (SOURCE | OTHERS["clauses"]).items() if zh}
FAULTS = [
    "name: [a",
    "name: {a: b",
    "name: 'a",
    "name: a: b",
    "name：a\nb: c",
    "name: 'a' b",
    "\tname: a",
    'name: "\\d"',
    "name: - a",
    "name: *a",
    "name: &\n",
    "name: |x",
    "id: again",
    "---\nid: a",
    "colour: red",
    "exclusion: [a]",
    "timeout: soon",
    "timeout: -1",
    "retries: 1.5",
    "retries: 999",
    "job: maybe",
    "status: off",
    "triggers: a",
    "approval: boss",
    "approval: {when: x}",
    "approval: {role: a b}",
    "approval: {role: boss, when: 'oven >'}",
    "approval: {role: boss, when: weight > 1}",
    "restrict: {nothing: 区域}",
    "fallback: nobody",
    "steps: [{skill: query_humidity}]",
    *(
        f"replies: {{zh: {{done: '{template}'}}}}"
        for template in (
            "{{ value",
            "{{ }}",
            "{{ value value }}",
            "{{ value ) }}",
            "{{ value ？ }}",
            "{{ weight }}",
            "{{ value | shiny }}",
            "{% if value %}",
            "{% for v in value %}{% endif %}",
            "{% when %}",
        )
    ),
]


@pytest.fixture
def told(browse):
    page = browse("zh-CN", "doctor")
    script = "([texts, why]) => import('./words.js').then((w) => texts.map((t) => w.told(t, why)))"
    return lambda *texts, reason="": page.evaluate(script, [texts, reason])


def test_the_catalogue_has_each_clause_of_the_source_and_no_other():
    assert messages.differences() == []
    assert OTHERS["reasons"].keys() == {cause.name for cause in Cause}


def test_each_entry_names_only_values_that_its_clause_has():
    for english, zh in (ENTRIES | OTHERS["terms"]).items():
        named = set(map(int, re.findall(r"\{#?(\d)\}", zh)))
        assert named <= set(range(1, english.count("{}") + 1)), english


@pytest.mark.full
def test_each_entry_is_the_one_that_its_clause_finds(told):
    def filled(english):
        first, *rest = english.split("{}")
        return first + "".join(f"<{number}>{part}" for number, part in enumerate(rest, 1))

    distinct = {english: zh for english, zh in ENTRIES.items() if "{}{}" not in english}
    wanted = [re.sub(r"\{#?(\d)\}", r"<\1>", zh) for zh in distinct.values()]
    assert told(*map(filled, distinct)) == wanted


@pytest.mark.full
def test_places_and_nested_messages_are_translated_and_a_users_words_are_not(told):
    cases = {
        "cards/a.yaml: line 3: name is given twice; name: Field required": (
            "cards/a.yaml：第 3 行：name 写了两次；name：这一项必须填写"
        ),
        '"no examples; a list: $& {2}" is also an example': (
            "“no examples; a list: $& {2}”同时也是示例"
        ),
        "speed: expected a whole number, <= 100, in rpm, got 'a list'": (
            "speed：应为整数，<= 100，单位为 rpm，实际是 'a list'"
        ),
        "an override needs the role admin": "强制发布需要角色 admin",
        "the pump is dry or the valve is shut": "the pump is dry or the valve is shut",
        "泵已停机: 请联系值班": "泵已停机: 请联系值班",
    }
    assert told(*cases) == list(cases.values())
    assert told("the pump is dry; nothing ran", "there is no canary", reason="SKILL_FAILED") == [
        "技能执行失败。\nthe pump is dry；没有执行任何操作",
        "当前没有灰度版本",
    ]


@pytest.mark.full
def test_any_text_is_answered(told):
    chance = random.Random(20)
    pieces = [*"\"'`()", *(part for english in ENTRIES for part in english.split("{}") if part)]
    texts = ["".join(chance.choices(pieces, k=chance.choice([3, 300]))) for _ in range(100)]
    texts += [piece * n for piece in ("a or ", ", ", "(", " '", ": ", "a") for n in (3000, 10**5)]
    assert all(told(*texts))


@pytest.mark.full
def test_what_the_libraries_say_of_a_broken_card_is_translated(kiln, told):
    said, card = [], "id: query_power\nrpc: QueryPower\neffect: read\n"
    for fault in FAULTS:
        change = kiln.change("query_power", "", "")
        change.text = card + "name: 用电\n" * ("name" not in fault) + f"description: 查\n{fault}\n"
        with pytest.raises(InvalidRequestError) as refused:
            kiln.call(PublishRequest(changes=[change], terms=Terms(validate_only=True)))
        said.append(str(refused.value))
    assert len(set(said)) == len(FAULTS)
    assert [text for text in told(*said) if ENGLISH.search(text)] == []


@pytest.mark.full
def test_advice_a_broken_card_and_an_error_are_chinese_only_in_the_chinese_console(kiln, browse):
    served = kiln.change("query_power", "", "").text
    page = browse("zh-CN", "skills/query_power")
    source = page.locator("[name=source]")
    expect(source).to_have_value(served)
    source.fill(served.replace("examples: [", "examples: [2号烘箱耗电多少, "))
    page.get_by_role("button", name="检查", exact=True).click()
    advice = page.locator("tr", has_text="“2号烘箱耗电多少”同时也是示例")
    expect(advice).to_contain_text("请给测试句换个说法")
    assert not ENGLISH.search(advice.locator("..").inner_text())

    source.fill(served + "timeout: 三秒\n")
    page.get_by_role("button", name="检查", exact=True).click()
    expect(page.locator(".notice.bad:visible").first).to_contain_text("等待应答的秒数：应为数字")

    for locale, error in (
        ("zh-CN", "没有追踪 abcdef12；它可能已过期"),
        ("en-US", "there is no trace"),
    ):
        expect(browse(locale, "traces/abcdef12").locator("main")).to_contain_text(error)
