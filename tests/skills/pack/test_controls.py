"""Approvals, jobs, internal skills, restrictions, files and bytes are checked at load."""

import json

import pytest

from skillyard_skills.pack import PackError, load_pack, revised
from skillyard_skills.pack.template_limits import limit_violations
from skillyard_skills.pack.validation import problems_with
from tests.skills import desk, line

LOOK = "[{skill: look, arguments: {pump: pump}}]"
PRESENT = "present: {speed: {skill: look, field: speed}}"
BOSS = "approval: {role: boss}"
FAULTS = [
    ({"set": "approval: {role: boss, when: sped > 5}"}, "approval.when: 'sped' is not one of"),
    ({"set": "approval: {role: boss, when: speed >}"}, "approval.when: not an expression"),
    ({"set": "approval: {role: boss, when: false}"}, "it never holds"),
    ({"set": "approval: {role: boss, when: ''}"}, "approval.when: it is blank"),
    ({"set": "approval: {role: boss, wen: speed > 5}"}, "approval.wen: Extra"),
    ({"set": "approval: {role: null}"}, "approval.role: it is blank"),
    ({"set": "approval: {}"}, "approval.role: Field required"),
    ({"set": "approval:"}, "approval: it is blank"),
    ({"set": "approval: ~"}, "approval: it is blank"),
    ({"set": "aproval: {role: boss}"}, "aproval: Extra"),
    ({"set": "restrict: {pump: }"}, "restrict.pump: it is blank"),
    ({"set": "restrict: {pump: null}"}, "restrict.pump: it is blank"),
    ({"set": "restrict:"}, "restrict: it is blank"),
    ({"set": "restrict: {pumps: hall}"}, "restrict.pumps: the request has no such field"),
    ({"set": "internal:"}, "internal: it is blank"),
    ({"set": "timeout: 3601"}, "needs `job: true`"),
    ({"set": "job: true\ntimeout: 86401"}, "timeout"),
    ({"set": "job: true\nretries: 1"}, "a job is never repeated"),
    ({"look": "fallback: recall", "recall": "job: true"}, "only for a job"),
    ({"set": "fallback: force", "force": BOSS}, "force needs approval"),
    ({"look": "internal: true", "plan": f"plan: {LOOK}"}, "plan.0.skill: look is internal"),
    ({"look": "internal: true", "set": f"suggests: {LOOK}"}, "suggests.0.skill: look is internal"),
    ({"look": "internal: true", "set": PRESENT}, "present.speed: look is internal"),
    ({"look": "job: true", "set": PRESENT}, "present.speed: look is a job"),
    ({"look": BOSS, "set": PRESENT}, "present.speed: look needs approval"),
    ({"plan": f"plan: {LOOK}\njob: true"}, "cannot have `job`"),
    ({"help": f"meta: capabilities\n{BOSS}"}, "cannot have `approval`"),
]


@pytest.mark.parametrize(("cards", "message"), FAULTS)
def test_a_faulty_card_is_refused(tmp_path, cards, message):
    with pytest.raises(PackError) as raised:
        load_pack(line.write(tmp_path, **cards))
    assert message in str(raised.value)
    assert any(f"{skill}.yaml" in str(raised.value) for skill in cards)


def test_jobs_and_the_callers_names(tmp_path):
    own = "{skill: look, arguments: {pump: caller_attributes.pump}}"
    cards = dict(
        look="job: true\ninternal: true",
        recall="job: true\ntimeout: 86400\nfallback: look",
        set="approval: {role: boss, when: \"speed > 5 and 'boss' not in caller_roles\"}\n"
        "suggests: [{when: caller == 'li', skill: count, arguments: {pump: caller}}]",
        flow=f"steps: [{own}]\nresult: {{number: caller_roles | length}}",
        outer="steps: [{skill: flow, arguments: {pump: pump}}]",
        plan="plan: [{skill: count, arguments: {pump: caller}}]",
    )
    pack = load_pack(line.write(tmp_path, **cards))
    assert {skill.id for skill in pack.skills if skill.job} == {"look", "recall", "flow", "outer"}
    policies = (pack.entries[skill].policy for skill in ("look", "recall", "count"))
    assert [(p.timeout, p.retries) for p in policies] == [(3600, 0), (86400, 0), (10, 2)]
    assert pack.entries.keys() - pack.routed.keys() == {"look"}
    assert not any(limit_violations(pack, entry) for entry in pack.entries.values())


@pytest.mark.parametrize("keys", ["internal: true", "job: true", BOSS, "restrict: {region: area}"])
def test_a_refresh_needs_a_plain_read(tmp_path, keys):
    manifest = desk.write(tmp_path) / "pack.yaml"
    text = manifest.read_text().replace("regions.csv", "{refresh: {skill: sales}}")
    manifest.write_text(text)
    pack, card = load_pack(tmp_path), "cards/sales.yaml"
    with pytest.raises(PackError, match=r"entities\.region\.refresh"):
        revised(pack, {**pack.files, card: pack.files[card] + keys})
    (tmp_path / card).write_text(pack.files[card] + keys)
    with pytest.raises(PackError, match=r"entities\.region\.refresh"):
        load_pack(tmp_path)


def tool(tmp_path, **keys):
    schema = {"properties": {"force": {"type": "integer"}, "region": {"type": "string"}}}
    path = tmp_path / "tools.json"
    path.write_text(json.dumps([{"name": "press", "parameters": schema, **keys}, {"name": "b"}]))
    return load_pack(path)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"approval": None}, "approval: it is blank"),
        ({"function": {"approval": None}, "approval": {"role": "a"}}, "approval: it is blank"),
        ({"approval": {"role": None}}, "approval.role: it is blank"),
        ({"approval": {"role": "a", "when": ""}}, "approval.when: it is blank"),
        ({"approval": {"role": "a", "if": "force > 5"}}, "approval.if: Extra"),
        ({"approval": {"role": "a", "when": "froce > 5"}}, "'froce' is not one of"),
        ({"aproval": {"role": "a"}}, "did you mean `approval`"),
        ({"requires_approval": True}, "did you mean `approval`"),
        ({"restrictions": {"region": "area"}}, "did you mean `restrict`"),
        ({"restrict": {"region": None}}, "restrict.region: it is blank"),
        ({"restrict": {"area": "area"}}, "restrict.area"),
        ({"timeout": 4000}, "needs `job: true`"),
        ({"job": True, "retries": 2}, "a job is never repeated"),
    ],
)
def test_a_faulty_tool_refuses_its_file(tmp_path, keys, message):
    with pytest.raises(PackError, match="press") as raised:
        tool(tmp_path, **keys)
    assert message in str(raised.value)


def test_a_tool_takes_the_keys_and_strict_is_no_typo(tmp_path):
    keys = dict(approval={"role": "a", "when": "force > 5"}, restrict={"region": "area"})
    pack = tool(tmp_path, job=True, strict=True, **keys)
    entry = pack.entries["press"]
    assert (entry.policy.timeout, entry.policy.retries, pack.warnings) == (3600, 0, [])
    assert entry.skill.approval.when == "force > 5"
    assert entry.skill.restrictions["region"].attribute == "area"


def test_a_pack_needs_a_skill_that_is_not_internal(tmp_path):
    (path := tmp_path / "tools.json").write_text('[{"name": "a", "internal": true}]')
    with pytest.raises(PackError, match="every skill is internal"):
        load_pack(path)


TABLE = '[(skillyard.v1.field) = {format: "table"}]'


@pytest.mark.parametrize(
    ("part", "field", "message"),
    [
        ("request", "Report report = 1;", "top-level"),
        ("response", "map<string, skillyard.v1.File> files = 1;", "top-level"),
        ("request", f"repeated Query rows = 1 {TABLE};", "can be a table"),
        ("response", f"Row row = 1 {TABLE};", "can be a table"),
        ("response", f"repeated string rows = 1 {TABLE};", "can be a table"),
        ("response", 'string a = 1 [(skillyard.v1.field) = {format: "file"}];', "the format"),
    ],
)
def test_files_and_tables_have_their_places(tmp_path, part, field, message):
    with pytest.raises(PackError, match=message):
        desk.load(tmp_path, **{part: field})


def test_the_values_of_files_and_bytes(tmp_path):
    pack = desk.load(tmp_path, response=f"repeated Row rows = 1 {TABLE};")
    inputs = pack.entries["send"].skill.inputs
    assert [p.rules.format for p in inputs] == ["file", "bytes", "file", ""]
    assert pack.entries["odd"].skill.outputs[0].rules.format == "table"
    kept = {"id": "f1", "name": "a.txt", "media_type": "text/plain", "size": 2.0}
    for good in ({"file": {"id": "f1"}}, {"more": [kept, {"name": "a", "content": "aGk="}]}):
        assert problems_with(inputs, good | {"seal": "-_8"}) == []
    files = ["a.txt", {}, {"name": "a"}, {"id": 1}, {"id": "f", "path": "/"}, kept | {"size": -1}]
    files += [{"name": "a", "content": content} for content in ("你好", b"hi", "a")]
    for bad in [{"seal": "not base64!"}, *({"file": file} for file in files)]:
        assert [problem.field for problem in problems_with(inputs, bad)] == [*bad], bad


@pytest.mark.parametrize(
    ("passed", "message"),
    [
        ("file: export.file", None),
        ("note: export.file.name", None),
        ("file: export.title", "expected file, got string"),
        ("note: export.file", "expected string, got file"),
        ("more: export.file", "expected list of file, got file"),
    ],
)
def test_a_file_between_steps(tmp_path, passed, message):
    mail = f"steps: [{{skill: export}}, {{skill: send, arguments: {{{passed}}}}}]"
    if message:
        with pytest.raises(PackError, match=message):
            desk.load(tmp_path, mail=mail)
    else:
        assert desk.load(tmp_path, mail=mail).entries["mail"].skill.steps == ["export", "send"]
