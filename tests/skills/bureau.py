"""A pack with approvals, jobs, tables and files, whose handlers keep a ledger."""

import asyncio
import json

from skillyard_protos.v1.audit_pb2 import SearchAuditRequest
from skillyard_protos.v1.executor_pb2 import OUTCOME_RUNNING
from skillyard_skills.access.tokens import OWNER, Keyring, Principal, hashed
from skillyard_skills.executor.executor import Executor
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.copies import JournalPlace
from skillyard_skills.pack import load_pack
from tests.skills import pack_files

_PROTO = """
syntax = "proto3"; package bench.v1;
import "skillyard_protos/v1/file.proto";
import "skillyard_protos/v1/options.proto";
service Bench {
  rpc Pay(Payment) returns (Receipt);
  rpc Spare(Payment) returns (Receipt);
  rpc Note(Payment) returns (Receipt);
  rpc Quote(Payment) returns (Receipt);
  rpc Flow(Payment) returns (Receipt);
  rpc Wire(Transfer) returns (Receipt);
  rpc Relay(Relayed) returns (Receipt);
  rpc Report(Order) returns (Sheet);
  rpc Migrate(Order) returns (Sheet);
  rpc Sales(Order) returns (Sheet);
  rpc Reset(Payment) returns (Password);
  rpc Send(Parcel) returns (Receipt);
}
message Payment {
  string shop = 1 [(skillyard.v1.field) = {entity: "shop"}];
  optional int32 amount = 2;
  string memo = 3;
}
message Transfer {
  string shop = 1 [(skillyard.v1.field) = {entity: "shop"}];
  string account = 2 [(skillyard.v1.field) = {sensitive: true}];
}
message Relayed { string shop = 1 [(skillyard.v1.field) = {entity: "shop"}]; string to = 2; }
message Receipt { string number = 1; optional int32 amount = 2; }
message Password { string word = 1 [(skillyard.v1.field) = {sensitive: true}]; string note = 2; }
message Order { string act = 1; optional int32 count = 2; }
message Line {
  string shop = 1 [(skillyard.v1.field) = {entity: "shop", label: {key: "zh", value: "门店"}}];
  string memo = 2;
  double amount = 3 [(skillyard.v1.field) = {unit: "yuan"}];
}
message Sheet {
  skillyard.v1.File file = 1;
  repeated Line lines = 2 [(skillyard.v1.field) = {format: "table"}];
}
message Parcel { skillyard.v1.File file = 1; }
"""
_HANDLERS = """
import json, os, signal, time
from concurrent.futures import CancelledError
from skillyard_skills import File, SkillError, UnreachableError

def enter(call, skill, **values):
    with open(call.data_dir / "ledger", "a") as ledger:
        ledger.write(json.dumps({"skill": skill, "caller": call.caller, **values}) + "\\n")

def paying(skill):
    def handler(call, shop="", amount=0, memo=""):
        if skill == "pay" and memo == "away":
            raise UnreachableError("no route")
        if skill != "quote":
            enter(call, skill, shop=shop, amount=amount)
        if memo == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return {"number": memo if skill == "quote" else f"R-{amount}", "amount": amount * 10}
    return handler

pay, spare, note, quote = map(paying, ["pay", "spare", "note", "quote"])

def wire(call, shop="", account=""):
    if shop == "S-2":
        raise SkillError(f"{account} is closed")
    return {"number": f"to {account}"}

def report(call, act="", count=0):
    enter(call, "report")
    try:
        while act and not (call.data_dir / "go").exists():
            if act != "deaf":
                call.progress(0.25, "adding up")
            time.sleep(0.01)
    except CancelledError:
        enter(call, "stopped") if act == "tell" else None
        if act == "undo":
            raise SkillError("undone") from None
        raise
    return {"file": File("../月报.csv", b"x" * count), "lines": []}

migrate = report

def sales(call, act="", count=0):
    return {"lines": [{"shop": "S-1", "memo": act, "amount": n + 0.5} for n in range(count)]}

def reset(call, shop="", amount=0, memo=""):
    return {"word": "6222-0042", "note": "it is 6,222 0,042"}

def send(call, file=None):
    enter(call, "send", name=file.name, size=len(file.content))
    return {}
"""
_CARDS = {
    "pay": "effect: irreversible\napproval: {role: boss, when: amount > 500}\n",
    "spare": "effect: write\n",
    "note": "effect: write\n",
    "quote": "effect: read\n",
    "wire": "effect: write\n",
    "report": "effect: read\njob: true\n",
    "migrate": "effect: write\njob: true\n",
    "sales": "effect: read\n",
    "reset": "effect: write\n",
    "send": "effect: write\n",
}
ROLES = {"wang": ("clerk",), "li": ("boss",), "zhao": ("boss", "cfo"), "chat": ("boss",)}


def write(folder, **cards):
    """Each keyword replaces the rest of a card, or adds one."""
    bound = "".join(f"  {skill}: {{python: 'handlers:{skill}'}}\n" for skill in _CARDS)
    manifest = f"name: bench\nentities: {{shop: {{S-1: [一号店], S-2: []}}}}\nbindings:\n{bound}"
    files = {"pack.yaml": manifest, "handlers.py": _HANDLERS, "bench.proto": _PROTO}
    for skill, rest in (_CARDS | cards).items():
        files[f"cards/{skill}.yaml"] = pack_files.card(skill, rest)
    return pack_files.write(folder, files)


def ledger(folder):
    path = folder / "packs" / "bench" / "ledger"
    return [*map(json.loads, path.read_text().splitlines())] if path.exists() else []


def audit(folder, database=None, **conditions):
    with JournalPlace(folder / "journal.db", database).opened() as journal:
        return [*Audit(journal, "bench").search(SearchAuditRequest(**conditions)).records]


class Bureau:
    """An executor in this process. Each person's token is their name."""

    def __init__(self, folder, options=None, **cards):
        self.now, self.folder = 1e9, folder
        pack = load_pack(write(folder / "pack", **cards))
        self.executor = Executor(pack, folder, clock=lambda: self.now, **options or {})
        self.approvals, self.jobs = self.executor.approvals, self.executor.jobs
        self.issue(ROLES)

    def issue(self, roles, again=()):
        """Those that are issued `again` get another token under the same name."""
        held = {
            hashed(name + "2" * (name in again)): Principal(name, own, {"店": "S-1"})
            for name, own in roles.items()
        }
        self.executor.keyring = Keyring(held | {hashed("owner"): OWNER})

    def who(self, name, roles=()):
        token, _, caller = name.partition("/")
        return self.executor.keyring.identity(f"Bearer {token}", caller, roles)

    @property
    def ledger(self):
        return ledger(self.folder)

    def release(self):
        (self.folder / "packs" / "bench" / "go").touch()

    async def call(self, skill, by="wang", command_id="", language="", **arguments):
        token, _, caller = by.partition("/")
        call, sender = (skill, arguments, caller), {"authorization": f"Bearer {token}"}
        yes = (await self.executor.prepare(*call, **sender)).confirmation_token
        return await self.executor.execute(
            *call, yes, command_id=command_id, language=language, **sender
        )

    async def approve(self, answer, by="li", reason="", roles=()):
        return await self.executor.approve(answer.approval_id, self.who(by, roles), reason)

    async def job(self, id, until=lambda job: job.call.response.outcome != OUTCOME_RUNNING):
        async with asyncio.timeout(30):
            while not until(job := await self.jobs.get(id, None)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return job

    async def download(self, id, caller="wang"):
        content, token = b"", ""
        while True:
            part = await self.executor.files.get(id, caller, token)
            content += part.file.content
            if not (token := part.next_page_token):
                return content
