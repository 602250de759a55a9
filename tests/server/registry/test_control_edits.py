"""Edits to `approval`, `restrict`, `job` and `internal`."""

import pytest

from skillyard import AccessError, InvalidRequestError, NotFoundError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_protos.v1.feedback_pb2 import AddFeedbackRequest
from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.evaluation.regress.rendering import regression_text
from skillyard_server.registry.edits import for_admins
from skillyard_server.registry.restrictions import restricted_as
from skillyard_skills.pack import load_pack, revised
from tests.kiln import Caller, kiln_up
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


@pytest.mark.full
def test_on_a_server_an_editor_lifts_nothing_and_an_internal_skill_is_out_of_reach(tmp_path):
    with kiln_up(tmp_path) as kiln:
        secret = kiln.call(CreateTokenRequest(name="editor", roles=["editor"])).secret
        added = kiln.publish(kiln.change("query_power", "effect:", f"{ALWAYS}\neffect:"))
        assert added.state == pb.PUBLICATION_STATE_PUBLISHED and f"+{ALWAYS}" in added.diff
        lifted = kiln.change("query_power", f"{ALWAYS}\n", "")
        with Caller(kiln.running.target, token=secret) as editor:
            for request in (pb.PublishRequest(changes=[lifted]), pb.RollbackRequest()):
                with pytest.raises(AccessError, match=r"`approval`.*needs the role admin"):
                    editor(request)
            deleted = pb.FileChange(path=lifted.path, base_digest=lifted.base_digest)
            answer = editor(pb.PublishRequest(changes=[deleted]))
            assert answer.publication.state == pb.PUBLICATION_STATE_BLOCKED
        assert [r.detail for r in kiln.publish(lifted).comparison.regressions] == [
            "`approval` is removed"
        ]

        failing = "tests:\n  replies: [{result: {value: 3}, reply: 三度}]"
        (regression,) = kiln.publish(
            kiln.change("query_power", "tests:", failing)
        ).comparison.regressions
        assert "expected '三度', got" in regression.detail

        hidden = kiln.change("query_power", "effect:", "internal: true\neffect:")
        assert kiln.publish(hidden, override_reason="a step").state == added.state
        with kiln.client() as client:
            assert "query_power" not in {skill.id for skill in client.skills()}
            assert "query_power" not in str(client.route("1号烘箱用了多少电").response.commands)
            with pytest.raises(NotFoundError):
                client.route("1号烘箱用了多少电", skill="query_power")
        with pytest.raises(InvalidRequestError, match="is internal"):
            kiln.call(AddFeedbackRequest(rows=[{"text": "耗电", "skill": "query_power"}]))
