"""Two servers, each with its executor, on one PostgreSQL and two replicas of tiny random models."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from loadtest.random_encoder import write_random_encoder
from loadtest.random_model import write_random_checkpoint
from loadtest.services import postgresql, ray_cluster, replicas
from skillyard import UnavailableError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.executor_pb2 import ExecuteRequest, PrepareRequest
from skillyard_protos.v1.feedback_pb2 import AddFeedbackRequest, ListFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest
from skillyard_protos.v1.trace_pb2 import GetTraceRequest, SearchTracesRequest
from skillyard_protos.values import to_struct
from tests.kiln import KILN, kiln_up
from tests.processes import eventually, skillyard

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    write_random_encoder(folder / "encoder", "tiny")
    write_random_checkpoint(folder / "model", "tiny")
    flags = ("--encoder", folder / "encoder", "--model", folder / "model", "--replicas=2")
    with (
        postgresql() as (url, control),
        ray_cluster() as (env, head),
        contextlib.ExitStack() as stack,
    ):
        env |= {"SKILLYARD_DATABASE": url, "SKILLYARD_FILL_ARGUMENTS": "none"}
        env |= {"SKILLYARD_RERANK": "pointwise"}  # A cascade would leave a random model out.
        env["SKILLYARD_JOURNAL_KEY"] = "k" * 32
        servers = []
        for name in ("a", "b"):
            (folder / name).mkdir()
            (folder / name / "pack").symlink_to(KILN)
            servers.append(stack.enter_context(kiln_up(folder / name, *flags, env=env)))
        yield *servers, head, control, env


def likelihoods(server, count):
    """From the language model, which a replica runs on the card that it was sent."""
    request = HandleRequest(text="1号烘箱用了多少电", route_only=True)
    with ThreadPoolExecutor(8) as threads:
        responses = list(threads.map(server.call, [request] * count))
    candidates = (each for response in responses for each in response.commands[0].candidates)
    return [each.signals["likelihood"] for each in candidates if each.skill == "query_power"]


def test_a_publish_reaches_every_server_and_replica(cluster):
    first, second, head, *_ = cluster
    assert len(replicas(head)) == 2
    old = likelihoods(first, 1)[0]
    change = first.change("query_power", "今天用了多少电", "的电量、电费和电表读数")
    assert first.publish(change, override_reason="random models").release.number == 2
    before = [sum(process.cpu_times()[:2]) for process in replicas(head)]
    new = likelihoods(second, 30) + likelihoods(first, 30)
    assert new == pytest.approx([new[0]] * 60, abs=1e-4)
    assert abs(new[0] - old) > 1e-3
    assert all(
        sum(p.cpu_times()[:2]) > was + 0.1 for p, was in zip(replicas(head), before, strict=True)
    )


def test_two_executors_never_run_one_confirmation_twice(cluster):
    first, second, *_ = cluster
    with ThreadPoolExecutor(4) as threads:
        for target in range(30):
            call = dict(skill="set_target", arguments=to_struct({"oven": "O-1", "target": target}))
            token = first.call(PrepareRequest(**call)).confirmation_token
            request = ExecuteRequest(**call, confirmation_token=token)
            answers = [threads.submit(server.call, request) for server in (first, second) * 2]
            assert sorted(answer.result().replayed for answer in answers) == [
                False,
                True,
                True,
                True,
            ]
    assert sorted(float(line.split()[1]) for line in first.writes + second.writes) == list(
        range(30)
    )


def test_a_message_resent_to_both_servers_has_one_answer(cluster):
    first, second, *_ = cluster
    before = len(first.writes + second.writes)
    request = HandleRequest(text="把1号烘箱调到120度", skill="set_target", request_id="m1")
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda server: server.call(request), (first, second) * 2))
    assert answers == answers[:1] * 4
    assert len(first.writes + second.writes) == before + 1


def test_traces_feedback_and_backups_are_shared(cluster, tmp_path):
    first, second, *_, env = cluster
    trace = first.call(HandleRequest(text="1号烘箱\0湿度 9%", route_only=True)).trace_id
    first.call(GetTraceRequest(id=trace[:8]))
    assert [each.id for each in second.call(SearchTracesRequest(text="9%")).traces] == [trace]
    first.call(AddFeedbackRequest(rows=[{"text": "你好"}]))
    assert second.call(ListFeedbackRequest()).counts["accepted"] == 1

    # Into another database of the same server, as when moving from one to the other.
    (tmp_path / "backup.db").write_bytes(second.call(pb.BackupRequest()).content)
    other = env | {
        "SKILLYARD_DATABASE": env["SKILLYARD_DATABASE"].removesuffix("postgres") + "template1"
    }
    flags = ("--skills", KILN, "--data-dir", tmp_path)
    assert skillyard("restore", tmp_path / "backup.db", *flags, env=other).returncode == 0
    assert skillyard("token", "create", "someone", *flags, env=other).returncode == 0
    assert "publish" in skillyard("history", *flags, env=other).stdout


def test_a_replica_killed_under_load_loses_no_request(cluster):
    first, second, head, *_ = cluster
    answered, stop = [], threading.Event()

    def load(server):
        while not stop.is_set():
            text = f"1号烘箱湿度多少{len(answered)}"
            assert (
                server.call(HandleRequest(text=text, route_only=True), 60).commands[0].said == text
            )
            answered.append(text)

    with ThreadPoolExecutor(12) as threads:
        callers = [threads.submit(load, server) for server in (first, second) * 6]
        try:
            assert eventually(lambda: len(answered) > 30)
            replicas(head)[0].kill()
            then = len(answered)
            assert eventually(lambda: len(answered) > then + 60)
        finally:
            stop.set()
    assert [each.exception() for each in callers] == [None] * 12


def test_routing_outlasts_the_database(cluster):
    first, _, _, control, _ = cluster
    control("stop", "-m", "fast")
    try:
        assert (
            first.call(HandleRequest(text="1号烘箱", skill="query_power"))
            .commands[0]
            .execution.outcome
            == 1
        )
        with pytest.raises(UnavailableError, match="the registry cannot be read"):
            first.releases()
    finally:
        control("restart")
    assert first.releases().stable
