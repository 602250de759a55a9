"""Nothing leaves the machine, but for what the configuration asks."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from loadtest.services import ray_path
from skillyard_server.models.hub import model_folder
from skillyard_server.models.names import CPU_ENCODER
from tests.integration.test_deployment_files import image
from tests.kiln import KILN
from tests.sealed import OWN_ADDRESS, destinations, new_users_environment, sealed, traced

pytestmark = pytest.mark.full


def test_the_watch_sees_a_childs_connection_and_its_question_to_a_name_server(tmp_path):
    log, env = tmp_path / "calls", new_users_environment(tmp_path / "home")
    places = [f"tcp/{OWN_ADDRESS}/80", "udp/127.0.0.1/53", "tcp/127.0.0.1/81"]
    tries = "; ".join(f"(: >/dev/{place})" for place in places)
    sealed(f"{traced(log)} bash -c '{tries}; true'", env)
    assert destinations(log) == ({("127.0.0.1", 81)}, {(OWN_ADDRESS, 80), ("127.0.0.1", 53)})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server with the image's settings, a web proxy and a collector, from start to stop."""
    model_folder(CPU_ENCODER, encoder=True)
    folder = tmp_path_factory.mktemp("sealed")
    env = new_users_environment(folder / "home") | image("Dockerfile")
    del env["SKILLYARD_MODELS_DIR"]  # Without it, only the cache keeps the server from the hub.
    env |= {"SKILLYARD_DATA_DIR": str(folder / "data")}
    env |= dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], "http://127.0.0.1:3128")
    env |= {"SKILLYARD_OTLP_ENDPOINT": "http://127.0.0.1:4317"}
    ask = f"HOME=$PWD/../other skillyard ask 1号烘箱湿度多少 --target {OWN_ADDRESS}:50051"
    script = f"""
        {traced("../calls")} sh -c 'echo $$ >../pid; exec skillyard up --skills {KILN}' >../said &
        until grep -qs ready ../said; do kill -0 $!; sleep 0.2; done
        skillyard health
        token=$(skillyard token create application --role operator)
        SKILLYARD_TOKEN=$token {ask}
        {ask} 2>&1 || true
        kill $(cat ../pid)
        wait $!
    """
    return SimpleNamespace(folder=folder, said=sealed(script, env).splitlines())


def test_a_server_calls_only_its_collector_and_not_through_the_proxy(served):
    inside, outside = destinations(served.folder / "calls")
    assert (outside, {port for _, port in inside}) == (set(), {4317})


def test_a_server_leaves_no_device_id(served):
    assert [path for path in (served.folder / "home").rglob("*") if path.is_file()] == []


def test_an_image_passes_its_probe_and_answers_from_outside_only_with_a_token(served):
    probe, *answer, refusal = served.said
    assert (probe, "40" in answer[0], "token" in refusal) == ("ready", True, True)


JOINING = """
import sys
from skillyard_server.models.cluster.node import join
from ray._common.usage.usage_lib import usage_stats_enabled
for address in sys.argv[1:]:
    try:
        join(address)
        print("joined, with statistics:", usage_stats_enabled())
    except (ConnectionError, ValueError) as error:
        print(error)
"""


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    """The docs' head, joined from where its node cannot be seen, and from beside it."""
    folder = tmp_path_factory.mktemp("ray")
    env = new_users_environment(folder / "home") | {"PYTHONPATH": ray_path()}
    env["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray takes loopback for its own address.
    page = (Path(__file__).parents[2] / "docs/cluster.md").read_text("utf-8")
    head = re.search(r"# On the head.*?(?=# On each other)", page, re.DOTALL)[0]
    (folder / "joining.py").write_text(JOINING)
    small = "--num-cpus=1 --include-dashboard=false --object-store-memory=100000000"
    script = f"""
        export TMPDIR=$(mktemp -d); trap 'rm -rf $TMPDIR || true' EXIT
        export RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex())')
        ray() {{ {traced("../head")} -DD python -m ray.scripts.scripts "$@" {small} >&2; }}
        {head}
        until grep -rqs "Usage reporting is" $TMPDIR/ray/session_latest/logs; do sleep 0.2; done
        unshare --pid --fork --mount-proc python ../joining.py 127.0.0.1:6379 local
        {traced("../joiner")} python ../joining.py 127.0.0.1:6379
    """
    return SimpleNamespace(folder=folder, said=sealed(script, env).splitlines())


def test_neither_the_documented_ray_head_nor_a_server_on_it_calls_out(joined):
    assert joined.said[-1] == "joined, with statistics: False"
    for log in ("head", "joiner"):
        inside, outside = destinations(joined.folder / log)
        assert (("127.0.0.1", 6379) in inside, outside) == (True, set())


def test_a_machine_that_is_no_ray_node_is_told_how_to_become_one_and_starts_no_head(joined):
    no_node, local, _ = joined.said
    assert "`ray start --address 127.0.0.1:6379 --num-cpus 0 --num-gpus 0`" in no_node
    assert local == "give the address of a running cluster"
