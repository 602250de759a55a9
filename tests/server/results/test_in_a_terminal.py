import shlex
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard_server.cli.output import inert
from skillyard_server.cli.saving import free_path
from tests.desk import Desk, id_in
from tests.desk_pack.handlers import MANUAL
from tests.processes import eventually, skillyard


@given(st.lists(st.sampled_from([*"./\\- \0\n\x1b表a", "..", ".xlsx", "长" * 90])).map("".join))
def test_no_name_leads_out_of_the_folder(name):
    folder = Path(__file__).parent / "absent"
    path = free_path(folder, name)
    assert path.parent == folder and path.name[0] not in ".-"
    assert path.name.isprintable() and len(path.name.encode()) <= 255


def test_control_codes_are_spelt_out():
    assert inert("甲\x1b[2J\x9b\r乙\r\n\t丙") == "甲\\u001b[2J\\u009b\\u000d乙\n\t丙"


@pytest.mark.full
def test_an_approval_from_the_asking_to_the_audit(desk, tmp_path):
    (name, asker), (boss, approver) = desk.person("supervisor"), desk.person("supervisor")
    first, second = (
        desk.json("ask", f"退款{amount}", "-y", token=asker, status=3)["commands"][0]["execution"]
        for amount in (300, 800)
    )
    assert first["outcome"] == "OUTCOME_NEEDS_APPROVAL"
    yes, no = first["approval_id"], second["approval_id"]
    assert "金额 300" in desk.cli("approvals", "list", token=approver).stdout
    assert "--limit" in desk.cli("approvals", "list", "--limit=1", token=asker).stderr
    desk.cli("approvals", "approve", yes, token=asker, status=1)
    assert desk.ledger(name) == []

    assert (
        desk.json("approvals", "approve", yes, "--reason==1+1", token=approver)["approver"] == boss
    )
    assert "nothing ran now" in desk.cli("approvals", "approve", yes, token=approver).stdout
    desk.cli("approvals", "refuse", no, "--reason=太多", "--caller=li", "--role=supervisor")
    desk.cli("approvals", "approve", no, token=approver, status=1)
    assert desk.ledger(name) == ["refund 300"]
    assert "refused by li (太多)" in desk.cli("approvals", "show", no, token=asker, status=1).stdout
    states = {a["id"]: a["state"] for a in desk.json("approvals", "list", "--all", token=asker)}
    assert (states[yes], states[no]) == ("APPROVAL_STATE_APPROVED", "APPROVAL_STATE_REFUSED")

    search = ("audit", "search", "--entity=S-1", f"--caller={name}")
    (record,) = desk.json(*search)
    assert (record["approver"], record["arguments"]["amount"]) == (boss, 300)
    assert desk.json(*search, "--until=2020-01-01") == []
    desk.cli(*search, token=asker, status=1)
    desk.cli(*search, "--xlsx", book := tmp_path / "audit.xlsx")
    desk.cli(*search, "--xlsx", book, status=1)
    headings, cells = openpyxl.load_workbook(book).active.rows
    reason = cells[[each.value for each in headings].index("Approver's reason")]
    assert (reason.value, reason.data_type, book.stat().st_mode & 0o77) == ("=1+1", "s", 0)


@pytest.mark.full
def test_a_job_is_followed_and_cancelled(desk):
    name, token = desk.person()
    with desk.holding_jobs(name):
        stopped = id_in(desk.cli("ask", "生成月报", token=token, status=3).stdout)
        assert "50% 汇总中" in desk.cli("jobs", "show", stopped, token=token, status=3).stdout
        desk.cli("jobs", "cancel", stopped, token=desk.person()[1], status=1)
        desk.cli("jobs", "cancel", stopped, token=token)
        left = desk.cli("chat", stdin="生成月报\n", token=token)
        job = id_in(left.stdout)
        assert f"Job {job} has not ended" in left.stderr
    assert eventually(lambda: "running" not in desk.cli("jobs", "list", token=token).stdout)
    assert "月报.csv" in desk.cli("jobs", "show", job, token=token).stdout
    desk.cli("jobs", "cancel", job, token=token, status=1)


@pytest.mark.full
def test_a_table_cannot_steer_the_terminal_and_a_download_never_overwrites(desk, tmp_path):
    _, token = desk.person()
    shown = desk.cli("ask", "列出所有订单", token=token).stdout
    assert "\x1b" not in shown and "a|b" in shown
    (file,) = desk.json("ask", "给我员工手册", token=token)["commands"][0]["execution"][
        "attachments"
    ]
    download = ("download", file["file"]["id"], "--to")
    paths = [Path(desk.json(*download, tmp_path, token=token)["path"]) for _ in range(2)]
    assert paths[0] != paths[1] and [path.read_bytes() for path in paths] == [MANUAL] * 2
    desk.cli(*download, paths[0], token=token, status=1)
    desk.cli(*download, tmp_path, token=desk.person()[1], status=1)
    assert sorted(tmp_path.iterdir()) == sorted(paths)


@pytest.mark.full
def test_all_of_it_works_with_no_server(tmp_path):
    desk = Desk(tmp_path / "data")
    asked = desk.cli("ask", "生成月报")
    assert "月报.csv" in asked.stdout
    _, *saving = shlex.split(asked.stderr.splitlines()[-1].partition(": ")[2])
    assert Path(skillyard(*saving, "--to", tmp_path).stdout.strip()).read_text() == "month,total\n"

    approval = id_in(desk.cli("ask", "退款300", "-y", "--caller=wang", status=3).stdout)
    desk.cli("approvals", "approve", approval, "--caller=li", "--role=supervisor")
    assert desk.ledger("wang") == ["refund 300"]
    assert [record["approver"] for record in desk.json("audit", "search")] == ["li"]

    withdrawn = id_in(desk.cli("ask", "退款800", "-y", "--caller=wang", status=3).stdout)
    assert "已撤回" in desk.cli("ask", f"撤回{withdrawn}", "-y", "--caller=wang").stdout
    with desk.holding_jobs("wang"):
        assert "is cut off" in desk.cli("chat", "--caller=wang", stdin="生成月报\n").stderr
