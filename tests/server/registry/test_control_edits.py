"""Edits to `approval`, `restrict`, `job` and `internal`."""

import pytest

from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.evaluation.regress.rendering import regression_text
from skillyard_server.registry.edits import for_admins
from skillyard_server.registry.restrictions import restricted_as
from skillyard_skills.pack import load_pack, revised
from tests.skills import line

ALWAYS, OVER_5 = "approval: {role: boss}", "approval: {role: boss, when: speed > 5}"
HELD, EXEMPT = "restrict: {pump: hall}", "restrict: {pump: {attribute: hall, exempt_roles: [a]}}"


@pytest.fixture(scope="module")
def pack_with(tmp_path_factory):
    pack = load_pack(line.write(tmp_path_factory.mktemp("line")))

    def pack_with(**cards):
        texts = {f"cards/{skill}.yaml": keys for skill, keys in cards.items()}
        return revised(pack, {f: text + texts.get(f, "") for f, text in pack.files.items()})

    return pack_with


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("", ALWAYS, None),
        (OVER_5, ALWAYS, None),
        (ALWAYS, "approval: {role: boss, seconds: 60}", None),
        (ALWAYS, "", "`approval` is removed"),
        (ALWAYS, OVER_5, "from boss always to boss when speed > 5"),
        (ALWAYS, "approval: {role: clerk}", "to clerk always"),
        ("", HELD, None),
        (EXEMPT, HELD, None),
        (HELD, "", "`restrict` no longer holds pump"),
        (HELD, EXEMPT, "no longer holds pump for a"),
        (HELD, "restrict: {pump: site}", "holds pump to site"),
        ("", "job: true", "`job` changes"),
        ("job: true", "", "`job` changes"),
        ("", "internal: true", "`internal` changes"),
        ("internal: true", "", "`internal` changes"),
    ],
)
def test_each_needs_an_admin_and_a_looser_one_is_a_breaking_change(pack_with, old, new, breaks):
    served, draft = pack_with(set=old), pack_with(set=new)
    assert for_admins(served, draft) == ["set"]
    assert for_admins(served, pack_with(set=f"{old}\ngroup: other")) == []
    texts = [*map(regression_text, breaking_changes(served, draft))]
    assert [breaks in text for text in texts] == ([True] if breaks else [])


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("", f"{OVER_5}\n{EXEMPT}\ninternal: true", f"{OVER_5}\n{EXEMPT}\ninternal: true"),
        (f"{OVER_5}\n{EXEMPT}", f"{ALWAYS}\n{HELD}", f"{ALWAYS}\n{HELD}"),
        (f"{ALWAYS}\n{HELD}", f"{OVER_5}\n{EXEMPT}", f"{ALWAYS}\n{HELD}"),
        (f"{ALWAYS}\n{HELD}\ninternal: true", "", f"{ALWAYS}\n{HELD}\ninternal: true"),
        (
            OVER_5,
            "approval: {role: boss, when: speed > 1}",
            "approval: {role: boss, when: (speed > 5) or (speed > 1)}",
        ),
    ],
)
def test_an_edit_that_waits_restricts_all_the_same(pack_with, old, new, kept):
    strict = restricted_as(pack_with(set=old), pack_with(set=new))
    assert strict.skills == pack_with(set=kept).skills
    assert restricted_as(strict, pack_with(set=new)).files == strict.files


def test_a_rule_that_does_not_fit_the_other_cards_switches_its_skill_off(pack_with):
    served = pack_with(set="present: {speed: {skill: look, field: speed}}")
    strict = restricted_as(served, pack_with(look=ALWAYS, force=ALWAYS))
    assert (strict.disabled, strict.entries["force"].skill.approval.role) == ({"look"}, "boss")
