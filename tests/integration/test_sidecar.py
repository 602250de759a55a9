import contextlib
import os
import socket
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from skillyard import AccessError, Client, UnavailableError
from skillyard_server.settings import Settings
from tests.kiln import copy_of_kiln, edit
from tests.processes import SKILLYARD, eventually, skillyard

pytestmark = pytest.mark.full

DEPLOY = Path(__file__).parents[2] / "deploy"


@contextlib.contextmanager
def started(env):
    """As systemd starts it: once it has said so, it is ready."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(notify := f"{tempfile.gettempdir()}/notify-{uuid.uuid4()}")
        systemd.settimeout(120)
        unit = env | {"NOTIFY_SOCKET": notify}
        with subprocess.Popen([SKILLYARD, "up"], stdout=subprocess.DEVNULL, env=unit) as server:
            try:
                assert skillyard("health", "--live", "--wait=60", env=env).stdout == "alive\n"
                assert systemd.recv(100) == b"READY=1"
                assert skillyard("health", env=env).stdout == "ready\n"
                yield server
            finally:
                server.terminate()
                Path(notify).unlink()


def test_offline_on_a_socket_it_drains_and_the_sdk_comes_back(tmp_path, monkeypatch):
    slow = '(call.data_dir / "begun").touch(); __import__("time").sleep(2); return {"value": 40}'
    edit(copy_of_kiln(tmp_path / "pack") / "handlers.py", 'return {"value": 40}', slow)
    assert skillyard("fetch", tmp_path / "models").returncode == 0
    assert not any(path.is_symlink() for path in (tmp_path / "models").rglob("*"))
    with tempfile.TemporaryDirectory() as short:  # A socket's path holds about 100 bytes.
        settings = f"skills: pack\nmodels_dir: models\ndata_dir: data\nsocket: {short}/api"
        (tmp_path / "skillyard.yaml").write_text(settings)
        env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": short, "HF_HUB_CACHE": short}
        env["SKILLYARD_CONFIG"] = str(tmp_path / "skillyard.yaml")
        with Client(f"unix:{short}/api") as client, ThreadPoolExecutor(1) as thread:
            with started(env) as server:
                assert "another server does" in skillyard("up", env=env).stderr
                asking = thread.submit(client.ask, "1号烘箱湿度多少")
                assert eventually((tmp_path / "data/packs/kiln/begun").exists)
                server.terminate()
                assert (asking.result().outcome, server.wait()) == ("done", 0)
            assert skillyard("health", env=env).returncode == 1
            with pytest.raises(UnavailableError):
                client.ask("1号烘箱用了多少电")
            with started(env):
                assert client.ask("1号烘箱用了多少电").outcome == "done"
                # An application in another container has only the socket, and what it is given.
                token = skillyard("token", "create", "application", env=env).stdout.strip()
                monkeypatch.setenv("XDG_STATE_HOME", short)
                with Client(f"unix:{short}/api", token=token) as application:
                    assert application.ask("1号烘箱用了多少电").outcome == "done"
                with Client(f"unix:{short}/api") as stranger, pytest.raises(AccessError):
                    stranger.ask("1号烘箱用了多少电")


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    file = tmp_path / "settings.yaml"
    file.write_bytes(
        "\ufeffport: 1\r\nmargin: 0.1\r\nact_at: 0.8\r\ntraces: No\r\nskills: 技能\r\n".encode()
    )
    monkeypatch.setenv("SKILLYARD_PORT", "2")
    monkeypatch.setenv("SKILLYARD_MARGIN", "0.2")
    found = Settings(config=file, port=3)
    assert (found.port, found.margin, found.act_at, found.traces) == (3, 0.2, 0.8, False)
    assert found.skills == tmp_path / "技能"
    file.write_text("prot: 1")
    assert "setting prot: there is none" in skillyard("up", "--config", file).stderr


def test_the_deployment_files_name_real_settings():
    assert Settings(config=DEPLOY / "skillyard.yaml").address == "unix:/run/skillyard/api.sock"
    pod = yaml.safe_load((DEPLOY / "kubernetes.yaml").read_bytes())["spec"]["template"]["spec"]
    names = {variable["name"] for variable in pod["initContainers"][0]["env"]}
    assert names - {"TZ"} <= {f"SKILLYARD_{name.upper()}" for name in Settings.model_fields}
