"""One editor, who edits what the server was started on, and publishes or restarts in any order."""

import contextlib
import re
import shlex

import pytest

from loadtest.servers import Caller
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_server.app.startup import store_first_release
from skillyard_server.evaluation.regress.breaking_changes import breaking_changes
from skillyard_server.registry.edits import names_of, with_status
from skillyard_server.registry.folder import merge_folder
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.pack import PackError, load_pack
from tests.kiln import THEFT, Kiln, edit, kiln_up
from tests.processes import skillyard, up
from tests.server.agents.mes import NUMBER, Mes, body, described, record
from tests.skills.depot import web_server

OPERATIONS = {
    "ack": ("put", "确认报警"),
    "alarms": ("post", "分页查询报警"),
    "orders": ("get", "查询工单列表"),
    "report": ("post", "生产报工"),
    "stop": ("post", "停止设备"),
}
EXAMPLES = {
    "ack": ["确认报警", "这条报警我知道了"],
    "alarms": ["现在有哪些报警", "严重的报警有哪些"],
    "orders": ["有哪些工单", "已完工的工单"],
    "report": ["给工单报工", "工单做完了要报工"],
    "stop": ["停机", "把设备关掉"],
}


def description(*required, **more):
    """`required` are fields that `report` has gained."""
    paths = {
        f"/{name}": {method: {"operationId": name, "summary": summary}}
        for name, (method, summary) in (OPERATIONS | more).items()
    }
    fields = dict.fromkeys(["good", *required], NUMBER)
    paths["/report"]["post"] |= body(record(*required, **fields))
    return described(paths)


@pytest.fixture
async def mes(tmp_path):
    system = Mes(tmp_path)
    with web_server(system.answer) as system.url:
        await system.mount(description())
        yield system


@pytest.fixture
def registry(mes):
    with contextlib.closing(Site(Settings(data_dir=mes.folder), "tools")) as site:
        store_first_release(registry := Registry(site.registry_db), load_pack(mes.path), "li")
        yield registry


@contextlib.contextmanager
def serving(mes):
    with up(mes.folder, "--skills", mes.path) as running, Caller(running.target) as call:
        yield Kiln(mes.folder, running, call)


@pytest.mark.parametrize(
    ("tool", "served", "draft", "blocked"),
    [
        ("alarms", {}, "read", False),
        ("ack", {}, "write", False),
        ("ack", {}, "read", True),
        ("alarms", {"effect": "irreversible"}, "read", True),
        ("alarms", {"annotations": {"destructiveHint": True}}, "read", True),
    ],
)
def test_an_assumed_effect_may_be_stated(mes, tool, served, draft, blocked):
    mes.edit(tool, **served)
    before = load_pack(mes.path)
    mes.edit(tool, effect=draft)
    assert bool(breaking_changes(before, load_pack(mes.path))) == blocked


@pytest.mark.full
def test_first_examples_pass_and_a_theft_does_not(mes):
    with serving(mes) as server:
        with server.client() as client:
            for text in ("查询工单列表", "工单做完了一批", "现在有哪些报警"):
                client.ask(text)
        for tool, examples in EXAMPLES.items():
            mes.edit(tool, examples=examples)
        mes.edit("alarms", effect="read")
        assert "broken" not in server.cli("publish", mes.path)
        mes.edit("stop", examples=[*EXAMPLES["stop"], "已完工的工单"])
        mes.edit("orders", examples=["有哪些工单"])
        assert "stop: this write takes" in server.cli("publish", mes.path, status=1)


@pytest.mark.full
def test_after_a_refusal_a_start_gives_a_command_that_works(mes):
    with serving(mes) as server:
        for tool, examples in EXAMPLES.items():
            mes.edit(tool, examples=examples)
        mes.edit("ack", effect="read")
        mes.edit("orders", roles=["planner"])  # A start takes this though the edit waits.
        server.cli("publish", mes.path, status=1)
    for _ in range(2):
        with serving(mes) as server:
            log = server.running.log.read_text()
    assert f"of ack, alarms, orders and 2 more stays in service: the edits in {mes.path}" in log
    command = shlex.split(re.search("`skillyard (.*?)`", log)[1])
    assert "--force" not in command
    mes.edit("ack", effect="write")
    assert "is now served" in skillyard(*command).stdout


@pytest.mark.full
def test_what_a_start_or_a_reload_takes_in_is_no_conflict(tmp_path):
    card = tmp_path / "pack/cards/query_power.yaml"

    def publishes(kiln, old, new):
        edit(card, old, new)
        return "is now served" in kiln.cli("publish", kiln.pack)

    with kiln_up(tmp_path) as kiln:
        assert publishes(kiln, "今天", "本日")
    edit(card, "本日", "今日")
    with kiln_up(tmp_path) as kiln:
        assert publishes(kiln, "今日", "当天")
        edit(card, "当天", "当日")
        kiln.cli("publish", "--reload")
        assert publishes(kiln, "当日", "这一天")
    edit(card, *THEFT)
    edit(card, "effect:", "hours: [00:00-23:59]\neffect:")
    with kiln_up(tmp_path) as kiln:
        assert "fail the regression gate" in kiln.running.log.read_text()
        assert kiln.releases().releases[0].action == "import"
        assert publishes(kiln, *reversed(THEFT))


@pytest.mark.full
async def test_a_changed_api_is_taken_in_by_a_start_or_a_reload(mes):
    with serving(mes) as server:
        mes.edit("report", examples=EXAMPLES["report"])
        server.cli("publish", mes.path)
    await mes.mount(description("shift"))
    assert "Start `skillyard up`" in server.cli("rollback", status=1)
    with serving(mes) as server:
        assert "shift" in server.call(pb.GetCardRequest(skill="report")).text
        refusal = server.cli("rollback", status=1)
        assert "nothing was rolled back: release 2 does not fit" in refusal
        assert "In release 2, report: the operation needs shift" in refusal
        mes.edit("report", title="报工")
        assert "is now served" in server.cli("publish", mes.path)

        await mes.mount(description("shift", "team", stock=("get", "查询库存")))
        mes.edit("stock", examples=["查一下库存", "还有多少库存"])
        assert "what report, stock now calls" in server.cli("publish", mes.path, status=1)
        server.cli("publish", "--reload")
        with server.client() as client:
            assert client.ask("查一下库存").outcome == "done"
        assert mes.requests[-1].path == "/stock"
        assert "team" in server.call(pb.GetCardRequest(skill="report")).text


async def test_only_the_tool_that_no_longer_fits_skips_the_gate(mes, registry):
    await mes.mount(description("shift"))
    mes.edit("ack", effect="read")
    merge = merge_folder(registry, load_pack(mes.path))
    assert merge.keeping(merge.published()).blocked == ["tools/ack.json"]


async def test_a_disabled_tool_that_no_longer_fits_stays_disabled(mes, registry):
    pack = load_pack(mes.path)
    off = {"tools/report.json": with_status(pack, "report", disabled=True)}
    with registry.changing("li") as change:
        change.add_release(pb.Release(), Snapshot({**pack.files, **off}, {}), pack)
    await mes.mount(description("shift"))
    with pytest.raises(PackError, match="--override"):
        merge_folder(registry, load_pack(mes.path))
    assert merge_folder(registry, load_pack(mes.path), folder_wins=True).pack.disabled == {"report"}


def test_files_are_named_as_their_editor_knows_them():
    assert names_of(["tools/a%2Fb.json", "calendar.json"]) == "a/b, the calendar"
    assert names_of(f"cards/{n}.yaml" for n in "abcde").endswith("cards/c.yaml and 2 more")
