"""The Triton kernels, without a GPU. Triton reads its mode as it is imported, hence processes."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.selfcheck import accelerate
from tests.checkpoints import ROOT, write_tiny_gptq_model


@pytest.mark.full
@pytest.mark.skipif(platform.system() != "Linux", reason="Triton is built for Linux only")
@pytest.mark.parametrize(
    ("file", "interpret"), [("kernel_cases.py", "1"), ("kernel_builds.py", "0")]
)
def test_with_triton(file, interpret, tmp_path):
    setup = ["bash", "-c", "source scripts/env.sh && overlay triton"]
    overlay = subprocess.check_output(setup, cwd=ROOT, text=True).strip()
    env = {"PYTHONPATH": overlay, "TRITON_INTERPRET": interpret, "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-Wdefault", Path(__file__).with_name(file)]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_kernels_that_cannot_run_leave_the_plain_path(tmp_path, caplog):
    write_tiny_gptq_model(tmp_path)
    model = LanguageModel.load(str(tmp_path), torch.device("cpu"))
    before = model.keys_values([[1, 2, 3]])
    assert all(accelerate(model).values())
    assert caplog.text.count("the plain path is used") == 5
    torch.testing.assert_close(model.keys_values([[1, 2, 3]]), before)
