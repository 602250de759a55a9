"""Runs the locust users in one shape, and plots latency against throughput."""

import argparse
import contextlib
import csv
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure  # type: ignore[import-not-found]

from loadtest.servers import Running, skillyard_up

_HERE = Path(__file__).parent
_SECONDS = {"steady": 60, "ramp": 150, "spike": 90, "soak": 3600}
_PARTS = 10


def _plot(history: Path, title: str, path: Path) -> None:
    """Locust's figures for each second cover about the last ten."""
    with history.open() as file:
        totals = (row for row in csv.DictReader(file) if row["Name"] == "Aggregated")
        rows = [row for row in totals if row["95%"] not in ("N/A", "0")]
    answered = [float(row["Requests/s"]) - float(row["Failures/s"]) for row in rows]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for column, name in (("50%", "p50"), ("95%", "p95")):
        axes.scatter(answered, [float(row[column]) for row in rows], s=12, label=name)
    axes.set(title=title, xlabel="Answers a second", ylabel="Latency, ms", yscale="log")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def _watch(locust: subprocess.Popen[bytes], server: Running, seconds: int) -> None:
    memory = []
    while locust.poll() is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            locust.wait(seconds / _PARTS)
        memory.append(round(server.memory / 1e6))
    print("MB of the server and its children, after each tenth:", *memory[:_PARTS])


def main() -> None:
    parser = argparse.ArgumentParser("scripts/load", description=__doc__)
    parser.add_argument("shape", choices=_SECONDS)
    parser.add_argument(
        "--users", type=int, default=200, help="at the peak; each sends one a second"
    )
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--target", metavar="HOST:PORT", help="by default, a server is started")
    parser.add_argument("--out", type=Path, default=Path("build/load"), help="a folder")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    stem, seconds = options.out / options.shape, options.seconds or _SECONDS[options.shape]
    with contextlib.ExitStack() as stack:
        server = None if options.target else stack.enter_context(skillyard_up())
        target = server.address if server else options.target
        files = f"{_HERE / 'locustfile.py'},{_HERE / 'shapes.py'}"
        command = [sys.executable, "-m", "locust", "-f", files, "--headless", "--only-summary"]
        command += [f"--host={target}", f"--shape={options.shape}", f"--users={options.users}"]
        command += [f"--run-time={seconds}", "--stop-timeout=5", f"--csv={stem}"]
        command += ["--csv-full-history"]  # Or its percentiles would be those of the whole run.
        # Refusals are what a server past its capacity should give, and they are in the summary.
        with subprocess.Popen([*command, "--exit-code-on-error=0", "--loglevel=WARNING"]) as locust:
            if server:
                _watch(locust, server, seconds)
    if locust.returncode:
        sys.exit("locust failed")
    _plot(
        Path(f"{stem}_stats_history.csv"), f"{options.shape}, {seconds} s", stem.with_suffix(".png")
    )
    print(f"Wrote {stem.with_suffix('.png')}, and locust's CSV files beside it.")


if __name__ == "__main__":
    main()
