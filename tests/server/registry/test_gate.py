"""What the gate blocks when an editor publishes, and what it makes of the folder at a start."""

import contextlib
import json
import shutil

import pytest

from skillyard import AsyncClient, ConflictError, InvalidRequestError
from skillyard_protos.v1 import comparison_pb2
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_IRREVERSIBLE
from skillyard_server.app.context import Context
from skillyard_server.app.folder_gate import FolderGate, folder_to_serve
from skillyard_server.app.startup import start_deployment, store_first_release
from skillyard_server.evaluation.regress.rendering import comparison_text
from skillyard_server.models.local import LocalModels
from skillyard_server.observability.progress import silent
from skillyard_server.registry.edits import with_status
from skillyard_server.registry.folder import merge_folder
from skillyard_server.registry.restrictions import restricted_as
from skillyard_server.registry.store import CALIBRATION, Registry, Snapshot, digests_of
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack import PackError, load_pack, revised
from tests.kiln import KILN, copy_of_kiln, edit
from tests.processes import skillyard

DOOR = "把2号烘箱的门给打开"
MISPLACED = ("examples: [", f"examples: [{DOOR}, ")


def reasons(publication):
    name = comparison_pb2.RegressionKind.Name
    found = publication.comparison.regressions
    assert (publication.state == pb.PUBLICATION_STATE_BLOCKED) == bool(found)
    return {(name(each.kind).removeprefix("REGRESSION_KIND_"), each.skill) for each in found}


def manifest_change(kiln, *replacements):
    text = (kiln.pack / "pack.yaml").read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    digest = kiln.call(pb.GetPackRequest()).digests["pack.yaml"]
    return pb.FileChange(path="pack.yaml", text=text, base_digest=digest)


def test_a_write_may_not_take_a_sentence_that_no_test_holds(kiln):
    blocked = kiln.publish(kiln.change("unlock_panel", *MISPLACED))
    assert ("MOVED_TO_WRITE", "unlock_panel") in reasons(blocked)
    assert DOOR in [each.row.text for each in blocked.comparison.changes]


def test_a_test_that_is_moved_to_a_write_is_still_judged_by_its_old_card(kiln):
    test = "开一下2号烘箱的门"
    blocked = kiln.publish(
        kiln.change("open_door", test, ""),
        kiln.change(
            "unlock_panel", "]\ntests:\n  positive: [", f", {test}]\ntests:\n  positive: [{test}, "
        ),
    )
    assert ("MOVED_TO_WRITE", "unlock_panel") in reasons(blocked)


def test_a_write_may_not_take_a_question_though_the_guard_would_hold_it_back(kiln):
    asks = "examples: [看一下1号烘箱的湿度, 看看2号烘箱湿度, "
    blocked = kiln.publish(kiln.change("set_target", "examples: [", asks))
    assert ("MOVED_TO_WRITE", "set_target") in reasons(blocked)
    assert "as query_humidity" in comparison_text(blocked.comparison)


def test_a_milder_effect_needs_an_override(kiln):
    milder = kiln.change("open_door", "effect: irreversible", "effect: write")
    assert ("MILDER_EFFECT", "open_door") in reasons(kiln.publish(milder, validate_only=True))


def test_what_a_speaker_has_confirmed_is_tried(kiln):
    greedy = manifest_change(kiln, ("bindings:", "synonyms: {门开开: 面板解锁}\nbindings:"))
    assert not reasons(kiln.publish(greedy, validate_only=True))
    with kiln.client(roles=["engineer"]) as client:
        done = client.confirm(client.ask("1号烘箱的门开开"))
        assert (done.skill, done.outcome) == ("open_door", "done")
        kiln.trace(done)
    blocked = kiln.publish(greedy, validate_only=True)
    assert ("MOVED_TO_WRITE", "unlock_panel") in reasons(blocked)
    assert [each.row.text for each in blocked.comparison.changes] == ["1号烘箱的门开开"]


def test_a_new_lint_error_blocks_and_an_old_one_does_not(kiln):
    contradiction = kiln.change("query_power", "tests:", "tests:\n  negative: [1号烘箱电表读数]")
    blocked = kiln.publish(contradiction)
    assert reasons(blocked) == {("LINT", "query_power")}
    assert "contradiction" in [each.rule for each in blocked.findings]
    kiln.publish(contradiction, override_reason="for now")
    assert not reasons(kiln.publish(kiln.change("query_power", "今天", "本日")))


def test_an_id_or_a_name_may_not_change_its_meaning(kiln):
    renamed = kiln.change("query_power", "id: query_power", "id: read_power")
    assert ("REMOVED", "query_power") in reasons(kiln.publish(renamed))
    exchanged = kiln.publish(
        kiln.change("query_power", "QueryPower", "QueryHumidity"),
        kiln.change("query_humidity", "QueryHumidity", "QueryPower"),
    )
    assert reasons(exchanged) == {("REMOVED", "query_power"), ("REMOVED", "query_humidity")}

    def naming(first, second):
        names = ("1号烘箱]", f"1号烘箱, {first}]"), ("2号烘箱]", f"2号烘箱, {second}]")
        return reasons(kiln.publish(manifest_change(kiln, *names)))

    assert (naming("东炉", "西炉"), naming("西炉", "东炉")) == (set(), {("NAMES", "")})


def test_a_dry_run_refuses_what_publishing_refuses(kiln):
    kiln.publish(kiln.change("query_power", "今天", "本日"), canary_percent=10)
    change = kiln.change("open_door", "一台", "某台")
    with pytest.raises(ConflictError, match="is a canary"):
        kiln.publish(change, validate_only=True)
    assert not reasons(kiln.publish(change, validate_only=True, canary_percent=10))
    kiln.call(pb.UpdateCanaryRequest(percent=0))

    # The handler of query_power does not take SetTarget's arguments, as only the executor knows.
    unfit = [
        kiln.change("query_power", "QueryPower", "SetTarget"),
        kiln.change("set_target", "SetTarget", "QueryPower"),
    ]
    for dry in (True, False):
        with pytest.raises(InvalidRequestError, match="bindings"):
            kiln.publish(*unfit, validate_only=dry, override_reason="all the same")


@pytest.fixture
def stored(tmp_path):
    """The settings and the site of a kiln that has one release."""
    settings = Settings(data_dir=tmp_path, skills=copy_of_kiln(tmp_path / "pack"))
    with contextlib.closing(Site(settings, "kiln")) as site:
        store_first_release(Registry(site.registry_db), load_pack(settings.skills), "li")
        yield settings, site


@pytest.mark.full
async def test_a_start_keeps_the_published_text_while_the_folder_fails(stored, caplog, monkeypatch):
    settings, site = stored
    loads, load = [], LocalModels.load
    monkeypatch.setattr(LocalModels, "load", lambda chosen: loads.append(chosen) or load(chosen))
    card, published = (
        settings.skills / "cards/unlock_panel.yaml",
        Registry(site.registry_db).snapshot(1).files,
    )

    async def start(**options):
        folder = folder_to_serve(settings)
        async with start_deployment(
            site, folder, settings, silent, author="li", **options
        ) as deployment:
            client = AsyncClient(deployment.engine, roles=["engineer"])
            return (await client.route(DOOR)).candidates[
                0
            ].skill, deployment.engine.release.pack.files

    edit(card, *MISPLACED)
    assert await start() == ("open_door", published)
    assert f"cards/unlock_panel.yaml in {settings.skills} fail the regression gate" in caplog.text
    assert "blocked" in [
        each.action for each in Registry(site.registry_db).events(pb.ListEventsRequest())[0]
    ]
    asking = Context(dict(data_dir=settings.data_dir, skills=settings.skills))
    async with asking.engine(executing=True) as engine:
        assert engine.release.pack.files == published
    assert len(loads) == 2  # Each start shares the models with its gate.

    edit(card, "examples: [", "examples: [[")
    assert await start() == ("open_door", published)
    assert "Release 2 stays in service" in caplog.text

    edit(card, "examples: [[", "examples: [")
    assert (await start(override="it belongs there"))[0] == "unlock_panel"
    assert (
        Registry(site.registry_db).about(Registry(site.registry_db).state().stable).override_reason
        == "it belongs there"
    )


@pytest.mark.full
async def test_a_calibration_stores_no_secret_and_may_not_misroute(stored, tmp_path, caplog):
    settings, site = stored
    registry, rows = Registry(site.registry_db), tmp_path / "rows.jsonl"
    doors = [
        f"{verb}{n}号烘箱的门" for verb in ("开一下", "打开", "开", "请开一下") for n in (1, 2)
    ]
    labels = [(text, "set_target") for text in doors] + [("密码86420975解锁面板", "unlock_panel")]
    rows.write_text("\n".join(json.dumps({"text": t, "skill": s}) for t, s in labels))
    run = skillyard("calibrate", rows, "--learn", "--skills", KILN, "--data-dir", tmp_path)
    assert (run.returncode, "1 rows may hold a secret" in run.stderr) == (0, True), run.stderr
    assert b"86420975" not in (site.folder / "registry.db").read_bytes()

    merge = merge_folder(registry, load_pack(settings.skills))
    gate, new = FolderGate(site, settings, silent), registry.latest_calibration()
    kept = await gate.passed(merge, new)
    assert (kept.snapshot, kept.digests) == (merge.stable, merge.state.folder)
    assert "set_target: this write takes" in caplog.text
    assert (await gate.passed(merge, new, override=True)).snapshot.calibration == new


@pytest.mark.full
async def test_the_folders_restrictions_hold_though_other_edits_fail(stored):
    settings, site = stored
    cards = settings.skills / "cards"
    edit(cards / "unlock_panel.yaml", *MISPLACED)
    edit(cards / "query_power.yaml", "id: query_power", "status: disabled\nid: query_power")
    edit(cards / "set_target.yaml", "effect: write", "effect: irreversible\nhours: [08:00-17:00]")
    edit(cards / "set_target.yaml", "examples:", "roles: [烘箱工]\nexamples:")
    merge = merge_folder(Registry(site.registry_db), folder_to_serve(settings))
    merge = await FolderGate(site, settings, silent).passed(merge, None)
    assert "cards/unlock_panel.yaml" in merge.blocked
    assert merge.pack.entries["query_power"].skill.access.disabled
    assert "query_power" not in {each.skill for each in merge.comparison.regressions}
    kept, edited = (p.entries["set_target"].skill for p in (merge.pack, load_pack(settings.skills)))
    assert kept == edited


def test_a_restriction_holds_beside_an_unreadable_card_and_in_a_conflict(stored):
    settings, site = stored
    registry, cards = Registry(site.registry_db), settings.skills / "cards"
    pack = load_pack(settings.skills)
    theirs = {"cards/open_door.yaml": pack.files["cards/open_door.yaml"].replace("一台", "某台")}
    with registry.changing("li") as change:
        change.add_release(pb.Release(), Snapshot({**pack.files, **theirs}, {}), pack)
    edit(cards / "open_door.yaml", "effect:", "status: disabled\neffect:")
    merge = merge_folder(registry, folder_to_serve(settings))
    assert merge.pack.disabled >= {"open_door"}
    assert "某台" in merge.snapshot.files["cards/open_door.yaml"]

    edit(cards / "set_target.yaml", "effect:", "roles: [chief]\neffect:")
    edit(cards / "query_power.yaml", "examples:", "exampels:")
    merge = merge_folder(registry, folder_to_serve(settings))
    assert merge.pack.disabled >= {"open_door"}
    assert merge.pack.entries["set_target"].skill.access.roles == ["chief"]
    assert merge.snapshot.pack_files == merge.pack.files


@pytest.mark.full
def test_forcing_the_folder_switches_no_skill_on(kiln, stored, tmp_path):
    kiln.cli("skills", "disable", "open_door")
    draft = copy_of_kiln(tmp_path / "draft", query_power=("今天", "本日"))
    assert "open_door stays disabled" in kiln.cli("publish", draft, "--force")
    assert "status: disabled" in kiln.call(pb.GetCardRequest(skill="open_door")).text
    kiln.cli("skills", "enable", "open_door")

    settings, site = stored
    registry, pack = Registry(site.registry_db), load_pack(settings.skills)
    off = {"cards/open_door.yaml": with_status(pack, "open_door", disabled=True)}
    with registry.changing("li") as change:
        change.add_release(pb.Release(), Snapshot({**pack.files, **off}, {}), pack)
    edit(settings.skills / "cards/open_door.yaml", "一台", "某台")
    forced = merge_folder(registry, load_pack(settings.skills), folder_wins=True).pack
    assert "open_door" in forced.disabled
    assert "某台" in forced.text_of("open_door")


def test_a_served_calibration_outlasts_a_start_with_none(stored):
    settings, site = stored
    registry, pack = Registry(site.registry_db), load_pack(settings.skills)
    files = {**pack.files, CALIBRATION: "as it was taken in"}
    with registry.changing("li") as change:
        change.add_release(pb.Release(), Snapshot(files, {}), pack)
        change.set(folder=digests_of(files))
    merge = merge_folder(registry, pack).with_calibration(None)
    assert (merge.snapshot.files, merge.digests) == (files, digests_of(files))


@pytest.mark.full
def test_a_rollback_names_the_restrictions_that_it_lifts(kiln):
    kiln.publish(kiln.change("set_target", "effect: write", "effect: irreversible"))
    assert "set_target goes back to its earlier effect" in kiln.cli("rollback")


def test_a_tool_takes_restrictions_and_no_other_edit(tmp_path):
    def pack(**tool):
        (path := tmp_path / "tools.json").write_text(json.dumps([{"name": "a", **tool}]))
        return load_pack(path)

    strict = pack(description="new", roles=["chief"], status="disabled")
    kept = restricted_as(pack(description="old", effect="read"), strict).entries["a"].skill
    assert (kept.effect, kept.access) == (EFFECT_IRREVERSIBLE, strict.entries["a"].skill.access)
    assert "old" in str(kept.card)
    assert restricted_as(strict, pack(effect="read")) is strict

    def with_pin(**marks):
        return pack(parameters={"properties": {"pin": {"type": "string", **marks}}})

    secret = with_pin(**{"x-sensitive": True})
    assert restricted_as(with_pin(), secret).entries["a"].skill == secret.entries["a"].skill
    assert restricted_as(secret, with_pin()) is secret


@pytest.mark.parametrize(
    ("name", "old", "new", "taken"),
    [
        ("roles", ["chief"], ["chief", "guest"], False),
        ("roles", ["chief"], ["guest"], False),
        ("roles", ["chief", "guest"], ["chief"], True),
        ("environments", [], ["test"], True),
        ("hours", ["20:00-08:00"], ["22:00-02:00", "03:00-04:00"], True),
        ("hours", ["20:00-08:00"], ["19:00-02:00"], False),
    ],
)
def test_a_waiting_edit_can_only_narrow_access(name, old, new, taken):
    pack, file = load_pack(KILN), "cards/set_target.yaml"
    old_pack, new_pack = (
        revised(pack, {**pack.files, file: f"{pack.files[file]}{name}: {json.dumps(limit)}\n"})
        for limit in (old, new)
    )
    access = restricted_as(old_pack, new_pack).entries["set_target"].skill.access
    assert getattr(access, name) == (new if taken else old)


def test_a_graver_effect_may_cost_turns(kiln):
    graver = [
        kiln.change(skill, "effect: read", "effect: irreversible")
        for skill in ("query_power", "query_humidity", "query_target")
    ]
    assert ("TURNS", "") not in reasons(kiln.publish(*graver, validate_only=True))


def test_a_card_goes_with_its_binding_or_its_rpc_and_other_edits_still_wait(stored):
    settings, site = stored
    cards = settings.skills / "cards"
    edit(cards / "unlock_panel.yaml", *MISPLACED)
    (cards / "query_power.yaml").rename(cards / "power.yaml")
    edit(cards / "power.yaml", "id: query_power", "id: power")
    edit(settings.skills / "pack.yaml", "  query_power:", "  power:")
    edit(settings.skills / "kiln.proto", "rpc Air", "rpc Vent")
    edit(cards / "air.yaml", "rpc: Air", "rpc: Vent")
    merge = merge_folder(Registry(site.registry_db), load_pack(settings.skills))
    kept = merge.keeping(merge.published())
    assert kept.blocked == ["cards/unlock_panel.yaml", "pack.yaml"]
    assert all(skill.bound for skill in kept.pack.skills)
    assert kept.pack.entries.keys() == merge.pack.entries.keys()


def test_an_unreadable_card_changes_nothing_and_needs_a_release(stored, tmp_path):
    settings, site = stored
    shutil.rmtree(settings.skills / "cards")
    merge = merge_folder(Registry(site.registry_db), folder_to_serve(settings), folder_wins=True)
    assert (merge.snapshot, merge.digests) == (merge.stable, merge.state.folder)
    with pytest.raises(PackError, match="holds no card"):
        folder_to_serve(Settings(data_dir=tmp_path / "new", skills=settings.skills))
