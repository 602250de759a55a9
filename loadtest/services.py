"""A PostgreSQL and a Ray for a test or a benchmark, on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).parents[1]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])


@contextlib.contextmanager
def postgresql() -> Iterator[tuple[str, Callable[..., None]]]:
    """Yields its URL, and a function that runs a pg_ctl command."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    pg_ctl, port = debian[-1] if debian else Path("pg_ctl"), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or os.geteuid())

        def control(*arguments: str) -> None:
            command = [str(pg_ctl), "-s", "-D", f"{folder}/data", "-l", f"{folder}/log", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True)

        control("initdb", "-o", "-U skillyard -A trust -E UTF8 --no-sync --no-locale")
        control("start", "-o", f"-p {port} -h 127.0.0.1 -k {folder}")
        try:
            yield f"postgresql://skillyard@127.0.0.1:{port}/postgres", control
        finally:
            control("stop", "-m", "immediate")


def ray_path() -> str:
    """A PYTHONPATH with Ray in it."""
    setup = ["bash", "-c", "source scripts/env.sh && overlay ray"]
    return subprocess.check_output(setup, cwd=ROOT, text=True).strip()


@contextlib.contextmanager
def ray_cluster() -> Iterator[tuple[dict[str, str], psutil.Process]]:
    """Yields the environment in which a server finds it, and its process."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        # Unless this file names its provider, Ray asks the clouds' metadata addresses for it.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        env = os.environ | {"PYTHONPATH": ray_path(), "RAY_USAGE_STATS_ENABLED": "0"}
        env |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "disabled"}
        env["RAY_worker_niceness"] = "0"  # At Ray's 15, replicas starve beside other work.
        hub = {"HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
        program = (
            "import ray, sys\n"
            "small = dict(num_cpus=4, include_dashboard=False, object_store_memory=10**8)\n"
            f"print(ray.init(**small, _temp_dir={home!r}).address_info['address'], flush=True)\n"
            "sys.stdin.read()"
        )
        pipes: dict[str, Any] = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        with subprocess.Popen(
            [sys.executable, "-c", program], env=env | hub | {"HOME": home}, **pipes
        ) as head:
            assert head.stdout
            yield env | {"SKILLYARD_RAY": head.stdout.readline().strip()}, psutil.Process(head.pid)


def replicas(head: psutil.Process) -> list[psutil.Process]:
    found = []
    for process in head.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [process] * ("ServeReplica" in " ".join(process.cmdline()))
    return found
