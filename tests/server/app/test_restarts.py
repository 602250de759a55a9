"""What outlasts a server, and what a server makes of its folder when it starts."""

import contextlib
import json
import resource
import sqlite3

import grpc
import psutil
import pytest

from loadtest.benchmarks.crashes import crash
from loadtest.random_encoder import write_random_encoder
from skillyard import InvalidRequestError, UnavailableError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.comparison_pb2 import LabelledRow
from skillyard_protos.v1.doctor_pb2 import DiagnoseRequest
from skillyard_protos.v1.feedback_pb2 import AddFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests.kiln import THEFT, edit, kiln_up
from tests.processes import skillyard

pytestmark = pytest.mark.full

DOOR_CARD = """\
id: query_door
name: 查询门状态
description: 查看烘箱的门是否关严
rpc: QueryDoor
effect: read
examples: [1号烘箱门关严了吗, 2号烘箱的门锁状态]
"""


def add_a_skill(pack):
    edit(pack / "kiln.proto", "  rpc Air", "  rpc QueryDoor(Oven) returns (Reading);\n  rpc Air")
    edit(pack / "pack.yaml", "bindings:\n", 'bindings:\n  query_door: {python: "door:state"}\n')
    (pack / "cards" / "query_door.yaml").write_text(DOOR_CARD, "utf-8")
    (pack / "door.py").write_text("raise ImportError('no driver')\n")


def codes(kiln):
    return {each.code for each in kiln.call(DiagnoseRequest()).diagnoses}


def test_new_code_edits_and_a_backup_across_restarts(tmp_path):
    with kiln_up(tmp_path) as kiln, kiln.client() as client:
        add_a_skill(kiln.pack)
        assert "stale_index" in codes(kiln)
        with pytest.raises(InvalidRequestError, match="no driver"):
            kiln.call(pb.PublishRequest(reload=True))
        assert kiln.releases().stable == 1
        (kiln.pack / "door.py").write_text("def state(call, oven):\n    return {'value': 5}\n")
        kiln.cli("publish", "--reload", "--canary", "50")
        kiln.cli("canary", "promote")
        assert client.ask("1号烘箱门关严了吗").output["value"] == 5
        with grpc.insecure_channel(kiln.running.executor) as channel:
            query = channel.unary_unary("/kiln.v1.Kiln/QueryDoor")
            assert query(b"\n\x03O-1", metadata=kiln.running.metadata)
        assert "stale_index" not in codes(kiln)

        # An edit in the server's own folder, published and then rolled back, must not come back.
        edit(kiln.pack / "cards" / "air.yaml", "换气", "透气")
        kiln.cli("publish", kiln.pack)
        kiln.call(pb.RollbackRequest())
        kiln.publish(
            kiln.change("query_target", "查看", "本日"), kiln.change("open_door", "一台", "某台")
        )
        # Nor must one that the gate has blocked.
        edit(kiln.pack / "cards" / "query_power.yaml", *THEFT)
        kiln.cli("publish", "--reload", status=1)
        answered = client.ask("把1号烘箱调到120度", request_id="m1").response
        kiln.cli("backup", tmp_path / "backup.db")
        saved = kiln.releases()
        assert "stop the server" in kiln.cli("restore", tmp_path / "backup.db", status=1)

    edit(kiln.pack / "cards" / "set_target.yaml", "修改", "改动")
    edit(kiln.pack / "cards" / "open_door.yaml", "一台", "那台")
    with kiln_up(tmp_path) as kiln:
        assert kiln.call(HandleRequest(text="把1号烘箱调到120度", request_id="m1")) == answered
        assert kiln.writes == ["O-1 120.0"]
        served = "".join(kiln.call(pb.GetPackRequest()).files.values())
        assert [word in served for word in ("本日", "改动", "某台", "那台", "透气")] == [
            True
        ] * 3 + [False] * 2
        log = kiln.running.log.read_text()
        assert "cards/open_door.yaml, cards/query_power.yaml stays in service" in log
        assert f"`skillyard publish {kiln.pack} --data-dir {tmp_path} --force`" in log

    write_random_encoder(tmp_path / "encoder", "tiny")
    worse = ("--skills", kiln.pack, "--encoder", tmp_path / "encoder", "--port=0")
    kiln.cli("feedback", "add", rows_file(tmp_path))
    assert "the new models fail the regression gate" in kiln.cli("up", *worse, status=1)

    registry = tmp_path / "sites" / "kiln" / "registry.db"
    with contextlib.closing(sqlite3.connect(registry)) as db, db:
        db.execute("UPDATE registry_format SET version_num = '999'")
    assert "written by a newer Skillyard" in kiln.cli("up", "--skills", kiln.pack, status=1)
    assert "nothing was restored" in kiln.cli("restore", kiln.pack / "pack.yaml", status=1)
    kiln.cli("restore", tmp_path / "backup.db")
    restored = json.loads(skillyard("releases", "--json", "--data-dir", tmp_path).stdout)
    assert [each["number"] for each in restored["releases"]] == [r.number for r in saved.releases]


def rows_file(folder):
    """In English, which only an encoder that knows both languages can match with the cards."""
    rows = ["how humid is it,query_humidity", "electricity consumption,query_power"]
    rows += ["how much electric power was used,query_power", "humidity please,query_humidity"]
    (folder / "rows.csv").write_text("\n".join(["text,skill", *rows]))
    return folder / "rows.csv"


def test_when_nothing_can_be_written_it_says_so_and_routing_goes_on(kiln):
    server, before = psutil.Process(kiln.running.process.pid), kiln.releases()
    limit = server.rlimit(resource.RLIMIT_FSIZE)
    change = kiln.change("query_power", "今天", "本日")
    server.rlimit(resource.RLIMIT_FSIZE, (4096, limit[1]))
    try:
        for request in (
            pb.PublishRequest(changes=[change]),
            AddFeedbackRequest(rows=[LabelledRow(text="你好")]),
        ):
            with pytest.raises(UnavailableError, match="the registry cannot be written: disk"):
                kiln.call(request)
        with kiln.client() as client:
            assert client.ask("1号烘箱湿度多少").output["value"] == 40
        assert "traces_lost" in codes(kiln)
        assert kiln.releases() == before
    finally:
        server.rlimit(resource.RLIMIT_FSIZE, limit)
    assert kiln.publish(change).state == pb.PUBLICATION_STATE_PUBLISHED
    with kiln.client() as client:
        assert kiln.trace(client.ask("1号烘箱湿度多少")).request.text == "1号烘箱湿度多少"


def test_killing_it_loses_nothing_that_was_acknowledged(tmp_path):
    """`scripts/bench crashes` does the same 50 times."""
    tally = crash(tmp_path, kills=2)
    assert tally["lost"] == 0
    assert min(tally["releases"], tally["rows"]) > 0
