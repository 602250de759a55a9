"""A server with workers answers as one without, whatever becomes of them."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import pytest

from loadtest.sentences import distinct_sentences
from loadtest.servers import Caller
from skillyard import Client
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_protos.v1.entities_pb2 import EntityRow, PatchEntitiesRequest
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE
from tests.checkpoints import write_tiny_model
from tests.kiln import KILN, edit, kiln_up
from tests.processes import eventually, has_ended, skillyard, up

pytestmark = pytest.mark.full

FLAGS = ("--workers=2", "--metrics-port=0")
NOW = "2026-03-18T10:00:00+08:00"


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with up(tmp_path_factory.mktemp("workers"), *FLAGS) as running, Caller(running.target) as call:
        yield running, call


def answered(running):
    with build_opener(ProxyHandler({})).open(f"http://{running.metrics}/metrics") as page:
        found = re.search(r'worker_jobs_total\{ending="answered"\} (\S+)', page.read().decode())
    return float(found[1]) if found else 0


def workers_of(running):
    alive = (child for child in running.children if not has_ended(child))
    return [child for child in alive if "skillyard_server.app.worker" in child.cmdline()]


def together(call, texts, **fields):
    def handle(text):
        return call(pb.HandleRequest(text=text, now=NOW, **fields))

    with ThreadPoolExecutor(12) as threads:
        return list(threads.map(handle, texts))


def until_a_worker_helps(running, check):
    before = answered(running)

    def helped():
        check()
        return answered(running) > before

    assert eventually(helped)


def test_handle_and_the_sdk_get_what_one_process_would_say(plant, plant_server):
    (running, call), texts = plant, distinct_sentences(120)
    with Caller(plant_server.target) as single:
        expected = together(single, texts, route_only=True)

    def gist(response):
        return response.reply, [(c.skill, c.decision, c.arguments) for c in response.commands]

    assert [*map(gist, together(call, texts, route_only=True))] == [*map(gist, expected)]
    assert (by_handle := answered(running)) > 0
    with Client(running.target) as ours, Client(plant_server.target) as theirs:
        for text in texts[:30]:
            assert ours.route(text).reply == theirs.route(text).reply
    assert answered(running) > by_handle


def test_a_conversation_is_followed_and_run_by_the_server(plant):
    running, call = plant
    (first,) = together(call, ["5号机现在温度多少"])

    def check():
        for each in together(call, ["看一下它的转速"] * 12, conversation=first.conversation):
            assert each.commands[0].arguments["device"] == "M-05"
            assert each.commands[0].execution.outcome == OUTCOME_DONE

    until_a_worker_helps(running, check)


def test_a_changed_table_holds_from_the_next_request(plant):
    running, call = plant
    for name, device in [("白鲸", "M-71"), ("黑豹", "M-72")]:
        call(PatchEntitiesRequest(entity="device", rows=[EntityRow(id=device, name=name)]))

        def check(name=name, device=device):
            found = together(call, [f"{name}现在温度多少"] * 12, route_only=True)
            assert {each.commands[0].arguments["device"] for each in found} == {device}

        until_a_worker_helps(running, check)


def test_roles_a_publish_and_the_end_of_a_worker(tmp_path):
    with kiln_up(tmp_path, *FLAGS) as kiln:
        running = kiln.running
        secret = kiln.call(CreateTokenRequest(name="guest")).secret
        with Caller(running.target, token=secret) as guest:

            def check_roles():
                for each in together(guest, ["打开1号烘箱的门"] * 12):
                    assert "open_door" not in str(each.commands)

            until_a_worker_helps(running, check_roles)

        kiln.publish(kiln.change("query_power", "examples: [", "examples: [1号烘箱吃了几度, "))

        def check_release():
            found = together(kiln.call, ["1号烘箱吃了几度"] * 12)
            assert {each.commands[0].skill for each in found} == {"query_power"}

        until_a_worker_helps(running, check_release)

        (worker,) = workers_of(running)
        worker.suspend()
        with kiln.client(timeout=120) as client:
            for degrees in range(101, 113):
                client.ask(f"把1号烘箱调到{degrees}度")
        assert len(kiln.writes) == 12
        assert f"worker {worker.pid} has stopped answering" in running.log.read_text()
        until_a_worker_helps(running, check_release)

        (worker,) = workers_of(running)
        edit(kiln.pack / "pack.yaml", "name: kiln", "name: oven")
        worker.kill()
        check_release()
        assert eventually(lambda: "the pack renamed" in running.log.read_text())
        assert not (tmp_path / "sites/oven").exists()
        edit(kiln.pack / "pack.yaml", "name: oven", "name: kiln")
        until_a_worker_helps(running, check_release)

        (worker,) = workers_of(running)
        running.process.kill()
        assert eventually(lambda: has_ended(worker))


def test_a_language_model_is_not_loaded_twice(tmp_path):
    write_tiny_model(tmp_path / "model")
    flags = ("--skills", KILN, "--data-dir", tmp_path, "--model", tmp_path / "model")
    run = skillyard("up", "--port=0", "--workers=2", *flags)
    assert run.returncode == 1
    assert "no language model" in run.stderr
