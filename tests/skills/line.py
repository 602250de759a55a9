"""A pack of pumps whose handlers follow a script, for the tests of flows and policies."""

import json

from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack
from tests.skills import pack_files

_MESSAGES = """
message Pump { string pump = 1 [(skillyard.v1.field) = {required: true, entity: "pump"}]; }
message Setting {
  string pump = 1 [(skillyard.v1.field) = {required: true, entity: "pump"}];
  optional int32 speed = 2 [(skillyard.v1.field) = {required: true, maximum: 100, unit: "rpm"}];
}
message Wish {
  string pump = 1 [(skillyard.v1.field) = {required: true, entity: "pump"}];
  optional int32 goal = 2 [(skillyard.v1.field) = {default_value: {number_value: 10}}];
  optional int32 wait = 3 [(skillyard.v1.field) = {unit: "minute"}];
  optional int32 spare = 4;
}
message State {
  string pump = 1; int32 speed = 2; repeated int32 items = 3; optional int32 peak = 4;
}
message Ticket { int32 number = 1; }
message Nothing {}
"""
_RPCS = {
    "Look": ("Pump", "State"),
    "Recall": ("Pump", "State"),
    "Count": ("Pump", "Ticket"),
    "Set": ("Setting", "State"),
    "Force": ("Setting", "State"),
    "Report": ("Pump", "Ticket"),
    "Loose": ("Pump", "State"),
    "Flow": ("Wish", "Ticket"),
    **dict.fromkeys(("Plan", "Outer", "Third", "Fourth"), ("Wish", "Nothing")),
}
_HANDLERS = """
import json, time
from skillyard_skills import SkillError, UnreachableError

ERRORS = {"refuse": SkillError, "away": UnreachableError, "crash": OSError, "late": TimeoutError}

def scripted(skill):
    def handler(call, pump, speed=40):
        runs, script = call.data_dir / "runs", call.data_dir / "script"
        with runs.open("a") as log:
            log.write(skill + "\\n")
        acts = json.loads(script.read_text()).get(skill, []) if script.exists() else []
        act = dict(enumerate(acts, 1)).get(runs.read_text().split().count(skill))
        while act == "hang" and not (call.data_dir / "go").exists():
            time.sleep(0.01)
        if act in ERRORS:
            raise ERRORS[act](act)
        if act == "garble":
            return {"speed": "fast"}
        if skill in ("report", "count"):
            return {"number": 7}
        return {"pump": pump, "speed": speed, "items": []}
    return handler

globals().update({name: scripted(name) for name in "look recall count set force report".split()})
"""
_EFFECTS = {
    **dict.fromkeys(["look", "recall", "count", "loose"], "read"),
    **dict.fromkeys(["set", "force"], "write"),
    "report": "irreversible",
}


def write(folder, **cards):
    """Each keyword adds lines to an atomic skill's card, or is the rest of another card."""
    rpcs = "".join(f"rpc {name}({a}) returns ({b});\n" for name, (a, b) in _RPCS.items())
    bound = "".join(f"  {s}: {{python: 'handlers:{s}'}}\n" for s in _EFFECTS if s != "loose")
    files = {
        "pack.yaml": f"name: bench\nentities: {{pump: {{P-1: [], P-2: []}}}}\nbindings:\n{bound}",
        "handlers.py": _HANDLERS,
        "bench.proto": 'syntax = "proto3"; package bench.v1;\n'
        f'import "skillyard_protos/v1/options.proto";\nservice Bench {{{rpcs}}}{_MESSAGES}',
    }
    for skill in {*_EFFECTS, *cards}:
        effect = f"effect: {_EFFECTS[skill]}\n" if skill in _EFFECTS else ""
        rest = effect + cards.get(skill, "")
        files[f"cards/{skill}.yaml"] = pack_files.card(skill, rest, rpc=skill.title() in _RPCS)
    return pack_files.write(folder, files)


class Line:
    """An executor in this process, with a clock that the test moves."""

    def __init__(self, folder, shadow=False, **cards):
        self.now = 1e9
        self.pack = load_pack(write(folder / "pack", **cards))
        self.executor = Executor(self.pack, folder, clock=lambda: self.now, shadow=shadow)
        self.folder = folder / "packs" / "bench"

    def script(self, **acts):
        """For each skill, how its first, second, ... run goes. Later runs succeed."""
        (self.folder / "script").write_text(json.dumps(acts))

    def release(self):
        (self.folder / "go").touch()

    @property
    def runs(self):
        return (self.folder / "runs").read_text().split() if (self.folder / "runs").exists() else []

    async def call(self, skill, roles=(), timeout=None, **arguments):
        """Confirmed, so that it serves for every effect."""
        call = (skill, {"pump": "P-1"} | arguments, "li")
        token = (await self.executor.prepare(*call, roles)).confirmation_token
        return await self.executor.execute(*call, token, roles, timeout)
