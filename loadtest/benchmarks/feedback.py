"""A set's calibration rows as feedback and `learn`, beside `route --learn` on the same rows."""

import json
import subprocess
import sys
import time
from pathlib import Path

from loadtest.reporting import parser_for, report
from loadtest.servers import PROGRAM, skillyard_up


def _run(*arguments: str | Path) -> str:
    run = subprocess.run([PROGRAM, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        sys.exit(f"skillyard {arguments[0]} failed:\n{run.stdout}")
    return run.stdout


def main() -> None:
    parser = parser_for("feedback", __doc__)
    parser.add_argument("data", type=Path, help="with tools.json, calibration.jsonl and test.jsonl")
    options = parser.parse_args()
    skills, rows = f"--skills={options.data / 'tools.json'}", options.data / "calibration.jsonl"

    def top1(*flags: str | Path) -> dict[str, float]:
        found = json.loads(_run("eval", options.data / "test.jsonl", "--json", *flags))
        return {
            "Top-1, %": 100 * found["top1"]["share"],
            "Coverage, %": 100 * found["coverage"]["share"],
        }

    with skillyard_up(skills) as server:
        target = f"--target={server.address}"
        table = {"Cards alone": top1(target)}
        _run("feedback", "add", rows, target)
        began = time.perf_counter()
        _run("learn", target)
        seconds = time.perf_counter() - began
        table["Feedback, then learn"] = fed = top1(target)
    table["--learn"] = direct = top1(skills, "--learn", rows)
    report(options, table, learn_seconds=seconds, ratio=fed["Top-1, %"] / direct["Top-1, %"])


if __name__ == "__main__":
    main()
