"""A whole data folder of version 0.1.0 opens, and loses nothing.

That version wrote format1/*.tar.xz. It calibrated the pack, served two turns and a confirmed call,
published an edit, took a row of feedback and disabled a skill; for the second archive it then
issued two tokens and revoked one. facts.json holds the ids and tokens that it gave out.
"""

import contextlib
import json
import os
import tarfile
from pathlib import Path

import grpc
import pytest

from loadtest.servers import Caller
from skillyard import AccessError
from skillyard_protos.v1.executor_pb2 import ExecuteRequest
from skillyard_protos.v1.feedback_pb2 import ListFeedbackRequest
from skillyard_protos.v1.registry_pb2 import (
    PUBLICATION_STATE_PUBLISHED,
    DiffReleasesRequest,
    GetCardRequest,
    GetPackRequest,
    ListReleasesRequest,
    RollbackRequest,
)
from skillyard_protos.v1.trace_pb2 import GetTraceRequest, SearchTracesRequest
from skillyard_protos.values import to_struct
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from tests.kiln import kiln_up

pytestmark = pytest.mark.full

FORMAT1 = Path(__file__).with_name("format1")
PIN = 86420975


@pytest.mark.parametrize("name", ["without_tokens", "with_tokens"])
def test_it_opens_whole(tmp_path, name):
    with tarfile.open(FORMAT1 / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")
    facts, journal = json.loads((tmp_path / "facts.json").read_text()), tmp_path / "journal.db"
    assert str(PIN).encode() in journal.read_bytes()

    with kiln_up(tmp_path, env=os.environ | {"SKILLYARD_TRACE_DAYS": "36500"}) as kiln:
        actions = [release.action for release in kiln.releases().releases]
        assert actions[-3:] == ["disable", "publish", "import"]
        assert "走了几个字" in kiln.call(GetCardRequest(skill="query_power")).text
        trace = kiln.call(GetTraceRequest(id=facts["trace"])).trace
        assert (trace.request.caller, trace.request.text) == ("wang", "把1号烘箱调到120度")
        found = kiln.call(SearchTracesRequest(skill="set_target", outcome="done")).traces
        assert trace.id in [each.id for each in found]
        assert "set_target" in kiln.cli("traces", "replay", facts["trace"], "--release", 1)
        (row,) = kiln.call(ListFeedbackRequest(state="accepted")).feedback
        assert (row.text, row.skill) == ("2号烘箱费不费电", "query_power")

        unlock = dict(skill="unlock_panel", arguments=to_struct({"pin": PIN}), caller="wang")
        again = kiln.call(ExecuteRequest(**unlock, confirmation_token=facts["confirmation"]))
        assert (again.replayed, again.result["ticket"]) == (True, f"ticket-{PIN}")
        with kiln.client() as client:
            assert client.ask("把2号烘箱调到80度").outcome == "done"
            assert client.ask("看看1号烘箱湿度").skill != "query_humidity"
            assert client.ask("修改2号烘箱的目标温度", session_id="s").question == "argument"
            assert client.ask("取消", session_id="s").reason == "cancelled"
        assert kiln.writes == ["O-1 120.0", "O-2 80.0"]

        target = kiln.running.target
        with grpc.insecure_channel(target) as channel, pytest.raises(grpc.RpcError, match="UNAUTH"):
            channel.unary_unary("/skillyard.v1.RegistryService/ListReleases")(b"")
        if name == "with_tokens":
            with (
                Caller(target, token=facts["li"]) as li,
                Caller(target, token=facts["zhao"]) as zhao,
            ):
                assert li(ListReleasesRequest()) == kiln.releases()
                with pytest.raises(AccessError, match="revoked"):
                    zhao(ListReleasesRequest())

        kiln.call(RollbackRequest(release=1))
        assert "走了几个字" not in kiln.call(GetCardRequest(skill="query_power")).text

    with contextlib.closing(Site(Settings(data_dir=tmp_path), "kiln")) as site:
        assert (
            len(
                Registry(site.registry_db)
                .snapshot(Registry(site.registry_db).state().stable)
                .calibration.rows
            )
            == 30
        )
    assert str(PIN).encode() not in journal.read_bytes()
    for each in ("journal.db", "sites", "packs", "calibrations"):
        assert (tmp_path / each).stat().st_mode & 0o077 == 0


def test_cards_that_it_took_without_limits_are_served(tmp_path):
    """Its pack has `block`, `include`, `lipsum`, endless loops, and aliases that make pack.yaml 30
    times as long. Release 2 adds a template of 16,000 characters, and a write whose reply and chain
    run away. Release 3 adds a null description and a null role."""
    with tarfile.open(FORMAT1 / "unlimited.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")

    with kiln_up(tmp_path) as kiln, kiln.client() as client:
        assert [release.number for release in kiln.releases().releases] == [3, 2, 1]
        assert client.ask("1号烘箱用了多少电").reply == "耗电2，3"
        assert client.ask("1号烘箱湿度多少").reply == "湿度正常"
        write = client.ask("把2号烘箱调到70度")
        assert (write.outcome, kiln.writes[-1]) == ("done", "O-2 70.0")
        assert write.reply.startswith("设定目标温度：value 70")
        for number in (1, 2, 3):
            files = kiln.call(GetPackRequest(release=number)).files
            assert "range(99999)" in files["cards/open_door.yaml"]
            assert "+++ b/cards/" in kiln.call(DiffReleasesRequest(after=number)).diff
            kiln.call(RollbackRequest(release=number))
            assert kiln.call(GetPackRequest()).files == files
        edit = kiln.change("set_target", "修改一台", "更改一台")
        assert kiln.publish(edit).state == PUBLICATION_STATE_PUBLISHED
