"""Small packs, written to a test's folder."""

from pathlib import Path

_OVEN = Path(__file__).with_name("oven")

_BENCH_PROTO = """
syntax = "proto3";
package bench.v1;
import "skillyard_protos/v1/options.proto";

service Bench {
  rpc Read(Request) returns (Response);
  rpc Write(Request) returns (Response);
  rpc Irreversible(Request) returns (Response);
  rpc Unstated(Request) returns (Response);
  rpc Hasty(Request) returns (Response);
  rpc Unbound(Request) returns (Response);
}
message Request {
  string act = 1 [(skillyard.v1.field) = {required: true}];
  optional int32 level = 2 [(skillyard.v1.field) = {
    minimum: 0, maximum: 10, default_value: {number_value: 5}
  }];
  oneof target {
    string valve = 3 [(skillyard.v1.field) = {entity: "valve"}];
    string pump = 4;
  }
}
message Row { double reading = 1; }
message Response {
  int32 level = 1 [(skillyard.v1.field) = {maximum: 10}];
  repeated Row rows = 2;
  optional double extra = 3;
}
"""
_BENCH_HANDLERS = """
import decimal, os, signal, sys, threading, time
from skillyard_skills import SkillError

RESPONSES = {
    "nothing": None,
    "no number": {"rows": []},
    "no list": {"level": 1},
    "no nested number": {"level": 1, "rows": [{"reading": None}]},
    "out of range": {"level": 11, "rows": []},
    "nan": {"level": 1, "rows": [], "extra": float("nan")},
    "decimal": {"level": decimal.Decimal(1), "rows": []},
    "stranger": {"level": 1, "rows": [], "colour": "red"},
    "a list": [1],
}

def act(call, act, level, valve=None, pump=None):
    print("noise from a handler")
    with open(call.data_dir / "runs", "a") as runs:
        runs.write(act + "\\n")
    while act == "wait" and not (call.data_dir / "go").exists():
        time.sleep(0.01)
    if act == "fail":
        raise SkillError("jammed")
    if act == "crash":
        raise OSError("bus error")
    if act == "exit":
        sys.exit(3)
    if act == "hang":
        threading.Event().wait()
    if act == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return RESPONSES.get(act, {"level": level, "rows": []})
"""
_BENCH_CARDS = {
    "read": "effect: read\ntimeout: 300",
    "write": "effect: write\ntimeout: 300",
    "irreversible": "effect: irreversible\ntimeout: 300",
    "unstated": "timeout: 300",
    "hasty": "effect: write\ntimeout: 0.05",
    "unbound": "effect: read",
}


def oven():
    """The files of a pack of one skill."""
    names = ["pack.yaml", "oven.proto", "handlers.py", "cards/set_target.yaml"]
    return {name: (_OVEN / name).read_text("utf-8") for name in names}


def bench():
    """One skill for each effect. `act` tells the handler how to behave."""
    bindings = "".join(
        f"  {skill}: {{python: 'handlers:act'}}\n" for skill in _BENCH_CARDS if skill != "unbound"
    )
    return {
        "pack.yaml": f"name: bench\nentities: {{valve: {{V-1: []}}}}\nbindings:\n{bindings}",
        "bench.proto": _BENCH_PROTO,
        "handlers.py": _BENCH_HANDLERS,
    } | {
        f"cards/{skill}.yaml": card(skill, f"retries: 0\nbreaker: {{failures: 9999}}\n{rest}")
        for skill, rest in _BENCH_CARDS.items()
    }


def card(skill, rest, rpc=True):
    rpc = f"rpc: {skill.title().replace('_', '')}\n" if rpc else ""
    return f"id: {skill}\nname: n\ndescription: d\n{rpc}{rest}"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
