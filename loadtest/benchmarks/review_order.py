"""What a reviewer's first rows teach, in the queue's order and newest first.

A set's calibration rows are the traffic. Nobody rates any, and the reviewer gives the true skill.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from loadtest.reporting import parser_for, report
from loadtest.servers import PROGRAM, Caller, skillyard_up
from skillyard_protos.v1.feedback_pb2 import QueueFeedbackRequest
from skillyard_protos.v1.router_pb2 import HandleRequest

_REVIEWED = (50, 100)


def _orders(skills: str, traffic: list[str]) -> dict[str, list[str]]:
    with skillyard_up(skills) as server, Caller(server.address) as call:
        for text in traffic:
            call(HandleRequest(text=text, route_only=True))
        queue = call(QueueFeedbackRequest(page_size=len(traffic))).queue
    offered = [each.feedback.text for each in queue if each.feedback.text in traffic]
    newest = list(dict.fromkeys(reversed(traffic)))
    return {
        "Newest first": newest,
        "Newest of the doubtful": [text for text in newest if text in offered],
        "The queue": offered,
    }


def _top1(*arguments: str | Path) -> float:
    printed = subprocess.check_output([PROGRAM, "eval", "--json", *arguments])
    return float(100 * json.loads(printed)["top1"]["share"])


def main() -> None:
    parser = parser_for("review-order", __doc__)
    parser.add_argument("data", type=Path, help="with tools.json, calibration.jsonl and test.jsonl")
    options = parser.parse_args()
    skills, test = f"--skills={options.data / 'tools.json'}", options.data / "test.jsonl"
    rows = map(json.loads, (options.data / "calibration.jsonl").read_bytes().splitlines())
    truth = {row["text"]: row["skill"] for row in rows}

    def after_learning(texts: list[str]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            lines = (json.dumps(dict(text=text, skill=truth[text])) for text in texts)
            (file := Path(folder, "rows.jsonl")).write_text("\n".join(lines))
            return _top1(test, skills, "--learn", file)

    table = {
        name: {f"Top-1 after {count}, %": after_learning(texts[:count]) for count in _REVIEWED}
        for name, texts in _orders(skills, list(truth)).items()
    }
    report(options, table, cards_alone=_top1(test, skills))


if __name__ == "__main__":
    main()
