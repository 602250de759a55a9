"""What the console's editor asks of the server, beside publishing."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loadtest.servers import Caller
from skillyard import AccessError, ConflictError, InvalidRequestError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_protos.v1.entities_pb2 import EntityRow
from skillyard_protos.v1.feedback_pb2 import AddFeedbackRequest
from skillyard_protos.values import from_value, to_value
from skillyard_server.registry.contracts import unused_contracts
from skillyard_server.registry.edits import for_admins
from skillyard_server.registry.entity_changes import cleared, preview_of, row_message
from skillyard_server.registry.merging import merged_card
from skillyard_server.registry.splicing import with_fields
from skillyard_server.registry.store import Registry
from skillyard_server.registry.vocabulary import terms_in, vocabulary_of
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.entities.edits import patched
from skillyard_skills.entities.table import Row, Table
from skillyard_skills.pack import PLANT, load_pack, revised
from skillyard_skills.pack.document import fields_of
from tests.kiln import copy_of_kiln, edit, kiln_up

BASE = "id: a\nname: old\nroles: [x, y]\nexamples: [one, two]\n"
CARDS = st.fixed_dictionaries(
    {"id": st.just("a"), "examples": st.lists(st.sampled_from("pqrs"), unique=True)},
    optional={"name": st.sampled_from("xyz"), "status": st.sampled_from(["enabled", "disabled"])},
)


def test_a_merge_keeps_both_editors_values_and_comments():
    mine = BASE.replace("two]", "two, mine]").replace("old", "new  # Why")
    theirs = "# Off for repairs\n" + BASE.replace("one, two", "two, theirs") + "status: disabled\n"
    assert merged_card("a.yaml", BASE, mine, theirs, {}) == (
        theirs.replace("old", "new  # Why").replace("theirs", "mine, theirs"),
        [],
    )


def test_a_merge_keeps_a_sentence_that_is_listed_twice():
    base = "examples:\n- {text: today, now: '2026-01-01'}\n- {text: today, now: '2026-03-01'}\n"
    merged, _ = merged_card("a.yaml", base, f"{base}- mine\n", f"{base}- theirs\n", {})
    assert merged == f"{base}- mine\n- theirs\n"


def test_two_changes_to_one_limit_are_left_to_the_editor():
    mine, theirs = BASE.replace("x, ", ""), BASE.replace(", y", "")
    text, (conflict,) = merged_card("a.yaml", BASE, mine, theirs, {})
    assert (text, conflict.path, from_value(conflict.theirs)) == ("", ["roles"], ["x"])
    for keep_mine, meant in ((True, mine), (False, theirs)):
        assert merged_card("a.yaml", BASE, mine, theirs, {conflict.key: keep_mine})[0] == meant


@settings(derandomize=True, max_examples=100, deadline=None)
@given(CARDS, CARDS, CARDS, st.booleans())
def test_a_merge_of_one_card_drops_no_change_unannounced(base, mine, theirs, is_tool):
    path, read = ("a.json", json.loads) if is_tool else ("a.yaml", fields_of)
    texts = [json.dumps(own) if is_tool else with_fields("", own) for own in (base, mine, theirs)]
    conflicts = merged_card(path, *texts, {})[1]
    fields = read(merged_card(path, *texts, {each.key: True for each in conflicts})[0])
    for key in ("name", "status"):
        old, my, their = (each.get(key) for each in (base, mine, theirs))
        assert ([key] in [each.path for each in conflicts]) == (len({old, my, their}) == 3)
        assert fields.get(key) == (their if my == old else my)
    old, my, their = (set(each["examples"]) for each in (base, mine, theirs))
    assert set(fields["examples"]) == (my & their) | (my | their) - old


def test_a_new_card_binds_nothing_and_a_bound_one_needs_an_admin(tmp_path):
    folder = copy_of_kiln(tmp_path / "pack")
    new_rpcs = "rpc QueryNoise(Oven) returns (Reading); rpc Watch(Oven) returns (stream Reading);"
    edit(folder / "kiln.proto", "rpc Air(", f"{new_rpcs} rpc Air(")
    own = load_pack(folder)
    served = revised(own, {p: text for p, text in own.files.items() if "query_power" not in p})
    power, noise = unused_contracts(served, own)
    assert [(each.skill.id, each.skill.bound) for each in (power, noise)] == [
        ("query_power", True),
        ("query_noise", False),
    ]
    worded = with_fields(noise.text, fields_of(noise.text) | {"name": "噪声", "description": "查"})
    new = revised(own, {**served.files, power.path: power.text, noise.path: worded})
    assert not new.entries["query_noise"].skill.bound
    assert for_admins(served, new) == ["query_power"]
    assert not [*unused_contracts(new, own)]


def test_the_vocabulary_has_inline_lists_and_no_tables():
    lists = {"/".join(each.path): each.terms for each in vocabulary_of(load_pack(PLANT)).lists}
    assert {"synonyms", "shifts", "entities/crew"} <= lists.keys()
    assert "entities/device" not in lists
    assert (lists["shifts"][0].key, from_value(lists["shifts"][0].value)) == ("白班", "08:00-20:00")


@pytest.mark.parametrize(
    ("path", "text", "meant"),
    [
        (["synonyms"], "means,word\nalarm,alert\n", {"alert": "alarm"}),
        (["shifts"], "班次,时间\n白班,8:00-20:00\n", {"白班": "8:00-20:00"}),
        (["entities", "crew"], "id,name,aliases\n01,a,b|c\n", {"01": ["a", "b", "c"]}),
        (["synonyms"], "word,means\na,b\na,c\n", "line 3"),
        (["synonyms"], "a,b\n1,2\n", 'name one column "word"'),
        (["bindings"], "id,name\na,b\n", "path is"),
    ],
)
def test_terms_are_read_from_a_file_or_it_is_refused(path, text, meant):
    if isinstance(meant, str):
        with pytest.raises(InvalidRequestError, match=meant):
            terms_in(text.encode(), path)
    else:
        assert {term.key: from_value(term.value) for term in terms_in(text.encode(), path)} == meant


def test_a_row_that_was_seen_is_given_whole_and_keeps_its_place():
    one, two = Row("1", "one", ("first",), {"line": "A"}), Row("2", "two")
    table, given = Table({"1": one, "2": two}), [Row("1", "one")]
    new = patched(cleared(table, [row_message(one)], given), given)
    assert [*new.rows.values()] == [*given, two]
    assert [(row.before.aliases, row.after.aliases) for row in preview_of(table, new).rows] == [
        (["first"], [])
    ]
    with pytest.raises(ConflictError, match="added the row '2'"):
        cleared(table, [EntityRow(id="2 ")], [Row("2", "another")])
    for stale in (EntityRow(id="2"), EntityRow(id="2", name="old"), EntityRow(id="3", name="gone")):
        with pytest.raises(ConflictError):
            cleared(table, [stale], [])


def test_a_dry_run_is_refused_if_the_registry_has_moved_on(tmp_path):
    registry = Registry((site := Site(Settings(data_dir=tmp_path), "pack")).registry_db)
    seen = registry.state()
    registry.try_changing(seen)
    assert registry.state() == seen
    with registry.changing("someone") as change:
        change.set(stable=2)
    with pytest.raises(ConflictError):
        registry.try_changing(seen)
    site.close()


@pytest.mark.full
@pytest.mark.parametrize("validate_only", [True, False])
def test_an_edit_of_a_key_adds_no_binding_and_needs_the_same_role(kiln, validate_only):
    terms = pb.Terms(validate_only=validate_only)
    binding = pb.FieldEdit(path=["bindings", "air", "python"], set=to_value("handlers:open_door"))
    with pytest.raises(InvalidRequestError, match="bindings come from"):
        kiln.call(pb.PublishRequest(edits=[binding], terms=terms))
    token = kiln.call(CreateTokenRequest(name=f"keys-{validate_only}", roles=["editor"])).secret
    milder = pb.FieldEdit(skill="set_target", path=["effect"], set=to_value("read"))
    with (
        Caller(kiln.running.target, token=token) as call,
        pytest.raises(AccessError, match="admin"),
    ):
        call(pb.PublishRequest(edits=[milder], terms=terms))


@pytest.mark.full
def test_a_key_is_edited_after_learning_and_what_was_learned_stays(tmp_path):
    with kiln_up(tmp_path) as kiln:
        kiln.call(AddFeedbackRequest(rows=[dict(text="1号烘箱走了几个字", skill="query_power")]))
        learned = kiln.call(pb.LearnRequest()).publication.release
        synonym = pb.FieldEdit(path=["synonyms", "水汽"], set=to_value("湿度"))
        edited = kiln.call(pb.PublishRequest(edits=[synonym])).publication.release
        diff = kiln.call(pb.DiffReleasesRequest(before=learned.number, after=edited.number)).diff
    assert "水汽: 湿度" in diff
    assert "learned rows differ" not in diff


@pytest.mark.full
def test_nothing_withdraws_a_canary_unannounced(kiln):
    kiln.publish(kiln.change("query_power", "今天", "本日"))
    canary = kiln.publish(kiln.change("query_power", "查看", "读取"), canary_percent=10).release
    for request in (
        pb.RollbackRequest(release=1, known_canary=0),
        pb.SetSkillStatusRequest(skill="air", status=pb.SKILL_STATUS_DISABLED, known_canary=0),
    ):
        with pytest.raises(ConflictError, match="canary"):
            kiln.call(request)
    assert f"withdraws release {canary.number}, the canary that 10%" in kiln.cli("rollback", "1")
    assert not kiln.releases().canary
    assert "more than these 2" in kiln.cli("history", "--limit=2")
