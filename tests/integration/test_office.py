"""Follows the office pack's guide against a real server."""

import contextlib
import io
import json
import os
import re
import sqlite3
from pathlib import Path

import openpyxl
import pytest

from skillyard import Client, NotFoundError
from skillyard_skills.pack import PLANT
from tests.processes import skillyard, up

pytestmark = pytest.mark.full

OFFICE = PLANT.with_name("office")
GUIDE = (Path(__file__).parents[2] / "docs" / "office.md").read_text()


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with up(tmp_path_factory.mktemp("office"), "--skills", OFFICE) as running:
        yield running


@pytest.fixture(scope="module")
def tokens(office):
    made = {}
    for name, flags in re.findall(r"(?m)^(\w+)=\$\(skillyard (token create .*)\)$", GUIDE):
        made[name] = skillyard(*flags.split(), "--target", office.target).stdout.strip()
    return made


@pytest.fixture
def people(office, tokens):
    with contextlib.ExitStack() as stack:
        yield {n: stack.enter_context(Client(office.target, token=t)) for n, t in tokens.items()}


def rows(office, query):
    (path,) = office.log.parent.rglob("office.db")
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def test_the_guides_dialogue(office, people):
    told, wang = [], people["wang"]
    for name, sentence in re.findall(r"(?m)^\| (wang|li) \| (\S+) \|", GUIDE):
        if told and told[-1].outcome == "running":
            wang.wait(told[-1].job_id)
        told.append(people[name].ask(sentence, session_id="guide"))
    sales, foreign, _, report, sending, _, _, waiting, listed, shown, _, learned = told

    assert sales.output["regions"] == ["EAST"]
    sheet = openpyxl.load_workbook(io.BytesIO(wang.download(sales.files[0]))).active
    assert sum(row[3] for row in [*sheet.values][1:]) == sales.output["total"]
    assert (foreign.outcome, foreign.decision) == (None, "reject")

    (file,) = report.files
    assert openpyxl.load_workbook(io.BytesIO(content := wang.download(file))).sheetnames == ["华东"]
    with pytest.raises(NotFoundError):
        people["li"].download(file)
    assert file.name in sending.reply
    assert rows(office, "SELECT department, content FROM outbox") == [("FINANCE", content)]

    assert waiting.outcome == "needs_approval"
    assert waiting.approval_id in listed.reply
    assert all(word in shown.reply for word in ("wang", "SO10001", "800"))
    assert "RF0001" in learned.reply
    assert rows(office, "SELECT order_id, amount, caller FROM refunds") == [
        ("SO10001", 80000, "wang")
    ]
    for entity in re.findall(r"audit search --entity (\S+)", GUIDE):
        run = skillyard("audit", "search", "--entity", entity, "--json", "--target", office.target)
        assert [(r["caller"], r["approver"]) for r in json.loads(run.stdout)] == [("wang", "li")]


def test_no_request_widens_the_region(people):
    wang = people["wang"]
    assert wang.ask("上个月销售额多少", scope={"区域": "华南"}).output["regions"] == ["EAST"]
    both = wang.call("query_sales", {"regions": ["EAST", "SOUTH"]})
    assert (both.reason, both.outcome) == ("not_allowed", None)
    assert wang.ask("查一下订单SO10002").outcome == "failed"


def test_a_supervisor_refuses_by_command_and_the_asker_learns_why(office, tokens, people):
    wang = people["wang"]
    id = wang.confirm(wang.call("refund", {"order": "SO10004", "amount": 900})).approval_id

    def decide(name, *arguments):
        env = os.environ | {"SKILLYARD_TOKEN": tokens[name]}
        return skillyard("approvals", *arguments, "--target", office.target, env=env).returncode

    assert decide("wang", "approve", id)
    assert decide("li", "refuse", id, "--reason", "金额不对") == 0
    assert decide("li", "approve", id)
    assert "金额不对" in wang.ask(f"{id}批了吗").reply
    assert not rows(office, "SELECT * FROM refunds WHERE order_id = 'SO10004'")


def test_its_cards_pass_their_own_tests():
    run = skillyard("lint", "--skills", OFFICE)
    assert run.returncode == 0, run.stdout
    exact = json.loads(skillyard("eval", "--skills", OFFICE, "--json").stdout)["calls"]["exact"]
    assert exact["count"] == exact["of"] > 0
