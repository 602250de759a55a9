"""A card's tests of arguments and replies, and internal skills, with no system running."""

import json
import shutil

import pytest

from skillyard_server.evaluation.lint.replies import reply_findings
from skillyard_server.evaluation.lint.wording import unused_findings, wording_findings
from skillyard_server.labels import RowsError, read_labels
from skillyard_skills.pack import PLANT, PackError, load_pack
from tests.processes import skillyard, write_rows
from tests.skills import desk

LOOP = "{% for r in rows %}{{ r.region }} {{ r.amount + 1 }} {{ r.code }}。{% endfor %}"
ROWS = {"rows": [{"region": "R-E", "amount": 5, "code": "007"}]}


def card(done=LOOP, empty="", tests=()):
    replies = {language: {"done": done, "empty": empty} for language in ("zh", "en")}
    parts = {"replies": replies, "tests": {"replies": list(tests)}}
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in parts.items())


def found(tmp_path, **cards):
    pack = desk.load(tmp_path, **cards)
    return [f"{each.rule} {each.problem}" for each in reply_findings(pack, pack.entries)]


def test_a_reply_is_rendered_in_its_language_with_the_tables_names(tmp_path):
    tests = [{"result": ROWS, "reply": reply} for reply in ("华东 6 007。", "East 6 007。")]
    tests.append({"result": {"rows": []}, "reply": "-", "language": "en"})
    file = {"result": {"file": {"name": "a.xlsx", "size": 3}}, "reply": "a.xlsx 4"}
    export = card("{{ file.name }} {{ file.size + 1 }}", tests=[file])
    assert found(tmp_path, sales=card(empty="-", tests=tests), export=export) == []


@pytest.mark.parametrize(
    ("test", "problem"),
    [
        ({"result": ROWS}, "expected '华东', got '华东 6 007。'"),
        ({"result": {}}, "result: no value for rows"),
        ({"result": {"rows": [{"amount": "many"}]}}, "result: rows[0].amount: expected a whole"),
        ({"result": ROWS | {"sum": 1}}, "result: sum: expected no such field"),
        ({"result": ROWS, "arguments": {"area": 1}}, "arguments: area: expected no such field"),
    ],
)
def test_a_failing_reply_test(tmp_path, test, problem):
    (finding,) = found(tmp_path, sales=card(tests=[test | {"reply": "华东"}]))
    assert finding.startswith(f"reply-test tests.replies.0: {problem}")


def test_empty_results_alone_do_not_pass_for_a_test_of_done(tmp_path):
    tests = [{"result": {"rows": []}, "reply": "没有。"}]
    (finding,) = found(tmp_path, sales=card(empty="没有。", tests=tests))
    assert finding.startswith("untested-done") and "replies.zh.done" in finding


@pytest.mark.parametrize(
    ("done", "problem"),
    [
        ("{% for r in rows %}{{ r.amout }}{% endfor %}", "rows has no field 'amout'"),
        ("{% for r in rows[:5] if r.amount < 0 %}{{ r['x'] }}{% endfor %}", "no field 'x'"),
        ("{% set top = rows | max(attribute='amount') %}{{ top.name }}", "no field 'name'"),
        ("{{ rows | sum(attribute='total') }}", "no field 'total'"),
        ("{{ rows | selectattr('late') | length }}", "no field 'late'"),
        ("{{ rows.amount }}", "rows is a list"),
        ("{% for r in rows %}{{ r.code + r.amount }}{% endfor %}", "it fails"),
        ("{% for r in rows %}{{ r.code.text }}{% endfor %}", "it fails"),
        ("{% for r in rows %}{{ {'R-E': 1}[r.region] }}{{ loop.index }}{% endfor %}", None),
        ("{% for r in rows %}{{ r.get('code') }}{{ r.code.split('-')[1] }}{% endfor %}", None),
        ("{% for r in rows %}{% for r in [{'a': 1}] %}{{ r.a }}{% endfor %}{% endfor %}", None),
        ("{% for r in rows %}{% with r = {'a': 1} %}{{ r.a }}{% endwith %}{% endfor %}", None),
        ("{% for g in rows | groupby('region') %}{{ g.grouper }}{% endfor %}", None),
        ("{{ rows[0].amount }}", None),  # A read with no rows is not told with `done`.
    ],
)
def test_a_template_is_checked_for_rows_that_no_test_has(tmp_path, done, problem):
    findings = found(tmp_path, sales=card(done))
    assert len(findings) == (2 if problem else 0)
    assert all(each.startswith("template") and problem in each for each in findings)


def test_a_template_is_checked_for_the_empty_lists_that_it_gets(tmp_path):
    first = "{{ rows[0].amount }}"
    assert "done: it fails when rows is empty" in found(tmp_path, tidy=card(first))[0]
    assert "empty: it fails" in found(tmp_path, tidy=card(empty=first))[0]
    assert found(tmp_path, tidy=card(first, empty="-")) == []


def test_the_plants_templates_are_sound():
    pack = load_pack(PLANT)
    assert reply_findings(pack, pack.entries) == []


def test_a_time_is_checked_at_load(tmp_path):
    with pytest.raises(PackError, match=r"tests\.now.*ISO 8601"):
        desk.load(tmp_path, sales="tests: {now: yesterday}")
    twice = "[{text: 查, now: 2026-01-01}, {text: 查, now: 2026-02-01}]"
    with pytest.raises(PackError, match="a different now"):
        desk.load(tmp_path, sales=f"tests: {{positive: {twice}}}")


INTERNAL = dict(
    export="internal: true",
    odd="internal: true\ntests: {positive: [下雪吗]}",
    mail="steps: [{skill: export}]\nexamples: [把月度汇总寄给老板]",
)


def test_internal_skills_need_a_user_and_no_wording(tmp_path):
    pack = desk.load(tmp_path, **INTERNAL)
    assert [each.skill for each in unused_findings(pack)] == ["odd"]
    rules = [[each.rule for each in wording_findings(pack.entries[s])] for s in ("export", "odd")]
    assert rules == [[], ["internal-test"]]
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": "导出", "skill": "export"}])
    with pytest.raises(RowsError, match="line 1: export is internal"):
        read_labels(rows, pack.skills, 100)


def last_month(year):
    period = f"{year}-02-01T00:00:00+08:00/{year}-03-01T00:00:00+08:00"
    return f"arguments: {{period: '{period}', region: R-E}}"


SALES = f"""restrict: {{region: area}}
roles: [seller]
job: true
approval: {{role: boss}}
replies: {{zh: {{done: "{LOOP}"}}}}
tests:
  now: 2020-03-18T10:00:00+08:00
  positive:
    - {{text: 华东上个月的销售额, {last_month(2020)}}}
    - {{text: 上个月华东销售额是多少, now: "2021-03-01T00:30:00+08:00", {last_month(2021)}}}
  replies:
    - {{result: {{rows: [{{region: R-E, amount: 5, code: 007}}]}}, reply: 华东 6 007。}}
"""


@pytest.mark.full
def test_lint_and_regress_run_the_tests_unrestricted(tmp_path):
    served = desk.write(tmp_path / "served", sales=SALES, **INTERNAL)
    run = skillyard("lint", "--skills", served)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "odd: it is internal, and nothing uses it" in run.stdout
    wrong = SALES.replace("now: 2020", "now: 2019").replace("amount: 5", "amount: 6")
    draft = desk.write(tmp_path / "draft", sales=wrong, **INTERNAL)
    run = skillyard("lint", "--skills", draft)
    assert run.returncode == 1
    assert 'expected sales {"period": "2020-02' in run.stdout
    assert 'got sales {"period": "2019-02' in run.stdout
    assert "expected '华东 6 007。', got '华东 7 007。'" in run.stdout
    run = skillyard("regress", "--skills", served, "--draft", draft)
    assert (run.returncode, "sales: lint finds 2 new errors" in run.stdout) == (1, True)

    renamed = shutil.copytree(served, tmp_path / "renamed")
    (renamed / "regions.csv").write_text("id,name,aliases\nR-E,东区,华东\n")
    run = skillyard("regress", "--skills", served, "--draft", renamed)
    assert (run.returncode, "got '东区 6 007。'" in run.stdout) == (1, True)


@pytest.mark.full
def test_eval_measures_restricted_calls_and_no_sentence_reaches_an_internal_skill(tmp_path):
    pack = desk.write(tmp_path / "pack", sales=SALES, **INTERNAL)
    run = skillyard("eval", "--skills", pack, "--role", "seller", "--json")
    assert json.loads(run.stdout)["calls"]["exact"] == {"count": 2, "of": 2, "share": 1.0}
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": "导出考勤表"}])
    run = skillyard("route", rows, "--skills", pack)
    assert run.returncode == 0 and '"export"' not in run.stdout, run.stderr
    run = skillyard("route", rows, "--skills", pack, "--skill", "export")
    assert "no skill 'export'" in run.stdout + run.stderr
