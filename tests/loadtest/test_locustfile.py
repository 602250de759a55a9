import json
import subprocess
import sys

from tests.checkpoints import ROOT


def test_the_locust_user_is_answered(plant_server):
    command = [sys.executable, "-m", "locust", "-f", ROOT / "loadtest/locustfile.py", "--headless"]
    command += ["--host", plant_server.target, "-u4", "-r4", "-t4s", "--stop-timeout=10", "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    stats = json.loads(run.stdout)
    assert sum(row["num_requests"] for row in stats) >= 4
    assert not any(row["num_failures"] for row in stats)
