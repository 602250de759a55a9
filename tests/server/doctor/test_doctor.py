import contextlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from string import Formatter

import pytest
import yaml

from skillyard import TemporaryError
from skillyard_protos.v1.doctor_pb2 import DiagnoseRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from tests.kiln import THEFT, copy_of_kiln
from tests.processes import skillyard


def found(kiln, language="en"):
    return {each.code: each for each in kiln.call(DiagnoseRequest(language=language)).diagnoses}


@pytest.mark.full
def test_an_edit_that_starves_a_skill_is_traced_to_its_release(kiln):
    assert not found(kiln).keys() & {"accuracy_fell", "never_chosen", "confident_mistakes"}
    before = kiln.releases().stable
    theft = kiln.change("query_power", *THEFT)
    theft.text += "triggers: [{any: [湿度], weight: 1}]\n"
    bad = kiln.publish(theft, override_reason="in a hurry").release.number
    kiln.publish(kiln.change("open_door", "一台", "某台"))
    faults = found(kiln)
    assert f"release {bad}" in faults["accuracy_fell"].problem
    assert f"skillyard rollback {before}" in faults["accuracy_fell"].remedy
    assert "query_humidity" in faults["never_chosen"].problem
    assert "query_power takes what asks for query_humidity" in faults["confident_mistakes"].cause
    assert "从来选不中" in kiln.cli("doctor", "--language=zh", status=1)


def test_many_choices_name_the_pair(kiln):
    kiln.publish(kiln.change("open_door", "一台", "某台"))  # A release with no traces yet.
    for _ in range(25):
        kiln.call(HandleRequest(text="查一下1号烘箱"))
    assert "query_humidity and query_target" in found(kiln)["close_skills"].cause


def test_requests_that_ran_out_of_time_point_to_the_queue(kiln):
    def hurried(number):
        with contextlib.suppress(TemporaryError):
            kiln.call(
                HandleRequest(text=f"第{number}批" + "的料还没有到" * 60, route_only=True), 0.15
            )

    with ThreadPoolExecutor(32) as threads:
        list(threads.map(hurried, range(64)))
    assert "encoder" in found(kiln)["queue"].cause


@pytest.mark.full
@pytest.mark.parametrize("code", ["executor", "model", "broken_folder"])
def test_what_stops_a_start_is_a_finding(tmp_path, code):
    pack = copy_of_kiln(tmp_path / "pack")
    broken = {"executor": "handlers.py", "broken_folder": "kiln.proto"}.get(code)
    if broken:
        (pack / broken).write_text("not what it should be")
    env = os.environ | {"SKILLYARD_ENCODER": str(tmp_path / "pack")}
    run = skillyard("doctor", "--json", "--skills", pack, "--data-dir", tmp_path, env=env)
    assert (run.returncode, [each["code"] for each in json.loads(run.stdout)["diagnoses"]]) == (
        1,
        [code],
    )


def test_both_languages_use_the_same_facts():
    def facts(language):
        words = yaml.safe_load(
            (files("skillyard_server.doctor") / "languages" / language).read_bytes()
        )
        names = {
            code: {part[1] for part in Formatter().parse(" ".join(lines))} - {None}
            for code, lines in words["faults"].items()
        }
        return names, words["checks"].keys()

    assert facts("zh.yaml") == facts("en.yaml")
