import csv
import subprocess

import pytest

from tests.checkpoints import ROOT


@pytest.mark.full
def test_a_shape_ends_by_itself_with_a_plot_and_every_user_is_answered(plant_server, tmp_path):
    command = [ROOT / "scripts/load", "steady", "--users=10", "--seconds=6", f"--out={tmp_path}"]
    run = subprocess.run([*command, f"--target={plant_server.target}"], capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert (tmp_path / "steady.png").read_bytes().startswith(b"\x89PNG")
    *_, total = csv.DictReader((tmp_path / "steady_stats.csv").read_text().splitlines())
    assert (int(total["Request Count"]) >= 10, total["Failure Count"]) == (True, "0")
