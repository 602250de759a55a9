"""A second `ask` beside an import of transformers; a server's first requests beside later ones."""

import compileall
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from loadtest.closed_load import handle_at, timed
from loadtest.open_load import milliseconds
from loadtest.reporting import parser_for, report
from loadtest.sentences import distinct_sentences
from loadtest.servers import PROGRAM, skillyard_up

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = "from transformers import BertModel"
_FIRST, _UNTIL_WARM = 200, 1000
_SECONDS, _MEMORY = "Seconds", "Peak memory, MB"


def _measured(*command: str | Path, env: dict[str, str]) -> dict[str, float]:
    """The memory is that of the process and its children together, looked at every 50 ms."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                process.wait(0.05)
    if process.returncode:
        sys.exit(f"{command} failed")
    return {_SECONDS: time.perf_counter() - began, _MEMORY: peak / 1e6}


def _first_requests(env: dict[str, str]) -> tuple[float, float, float]:
    """A server's seconds to start; and the p95 of its first requests, and of a warm server's.

    The two get the same sentences, one at a time and in turns.
    """
    sentences = distinct_sentences(_FIRST + _UNTIL_WARM)
    with skillyard_up("--profile=cpu", env=env) as warm:
        timed(handle_at(warm.address), sentences[_FIRST:], 8)
        with skillyard_up("--profile=cpu", env=env) as new:
            calls = handle_at(new.address), handle_at(warm.address)
            turns = [
                [timed(call, [text], 1)[1][0] for call in calls] for text in sentences[:_FIRST]
            ]
    first, later = (milliseconds(own, 0.95) for own in zip(*turns, strict=True))
    return new.start_seconds, first, later


def main() -> None:
    parser = parser_for("start", __doc__)
    parser.add_argument("--turns", type=int, default=5, help="each figure is their median")
    options = parser.parse_args()
    for package in ("protos", "batching", "client", "skills", "server"):
        compileall.compile_dir(_ROOT / package, quiet=1)  # As any installation has.
    hub = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"HF_HOME": hub, "XDG_CACHE_HOME": f"{scratch}/cache"}
        ask = (PROGRAM, "ask", "3号机现在温度多少", "--profile=cpu", f"--data-dir={scratch}/data")
        table = {"The first ask": _measured(*ask, env=env)}
        commands = {"A later ask": ask, _IMPORT: (sys.executable, "-c", _IMPORT)}
        turns = [[_measured(*c, env=env) for c in commands.values()] for _ in range(options.turns)]
        for name, runs in zip(commands, zip(*turns, strict=True), strict=True):
            table[name] = {column: median(run[column] for run in runs) for column in runs[0]}
        up_seconds, first, warm = _first_requests(env)
    report(
        options,
        table,
        ratio=table["A later ask"][_SECONDS] / table[_IMPORT][_SECONDS],
        up_seconds=up_seconds,
        first_p95_ms=first,
        warm_p95_ms=warm,
        first_requests_ratio=first / warm,
    )


if __name__ == "__main__":
    main()
