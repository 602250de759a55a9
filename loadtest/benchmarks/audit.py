"""How long a search takes in an audit of a million writes, through a server's RPC."""

import random
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

from google.protobuf.timestamp_pb2 import Timestamp

from loadtest.reporting import parser_for, report
from loadtest.servers import Caller, skillyard_up
from skillyard_protos.v1.audit_pb2 import AuditRecord, SearchAuditRequest
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE
from skillyard_protos.values import to_struct
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.copies import JournalPlace
from skillyard_skills.journal.opening import JOURNAL_FILE

_AT_ONCE, _REPEATS = 10_000, 5
_MACHINES, _CALLERS, _SKILLS = 500, 200, 30
_YEAR, _MONTH = 365 * 86400, 30 * 86400


def _fill(journal: Path, writes: int) -> None:
    """A year of them. A fifth are on M-0, and the first and the last alone on M-rare."""
    chance, moments = random.Random(0), count(time.time() - _YEAR, _YEAR / writes)
    with JournalPlace(journal).opened() as opened:
        audit = Audit(opened, "plant", lambda: next(moments))

        def entry(number: int) -> tuple[AuditRecord, list[str]]:
            machine = 0 if chance.random() < 0.2 else chance.randrange(1, _MACHINES)
            id = f"M-{'rare' if number in (0, writes - 1) else machine}"
            values = to_struct({"device": id, "limit": (limit := chance.randrange(50, 100))})
            record = AuditRecord(
                caller=f"u{chance.randrange(_CALLERS)}",
                skill=f"s{chance.randrange(_SKILLS)}",
                arguments=values,
                result=values,
                entities=[id],
                outcome=OUTCOME_DONE,
                trace_id=chance.randbytes(16).hex(),
            )
            audit.stamp(record)
            return record, [id, f"{machine}号机", str(limit)]

        for start in range(0, writes, _AT_ONCE):
            audit.add(*map(entry, range(start, min(start + _AT_ONCE, writes))))


def main() -> None:
    parser = parser_for("audit", __doc__)
    parser.add_argument("--writes", type=int, default=1_000_000)
    options, now = parser.parse_args(), int(time.time())
    start, end = (Timestamp(seconds=now - months * _MONTH) for months in (12, 11))
    searches = {
        "an entity": SearchAuditRequest(entity="M-7"),
        "an entity, 1,000 records": SearchAuditRequest(entity="M-7", page_size=1000),
        "an entity, in an early month": SearchAuditRequest(
            entity="M-7", start_time=start, end_time=end
        ),
        "an entity with two writes": SearchAuditRequest(entity="M-rare"),
        "an entity with none": SearchAuditRequest(entity="M-none"),
        "the busiest entity": SearchAuditRequest(entity="M-0"),
        "the busiest entity, and a caller with none": SearchAuditRequest(entity="M-0", caller="x"),
        "a caller and a skill": SearchAuditRequest(caller="u7", skill="s7"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        _fill(journal := Path(scratch, JOURNAL_FILE), options.writes)
        with skillyard_up(data_dir=Path(scratch)) as server, Caller(server.address) as call:
            table = {}
            for name, request in searches.items():
                times = []
                for _ in range(_REPEATS):
                    began = time.perf_counter()
                    found = len(call(request).records)
                    times.append(1000 * (time.perf_counter() - began))
                table[name] = {"records": found, "median ms": median(times), "most ms": max(times)}
        slowest = max(row["most ms"] for row in table.values())
        report(options, table, slowest_ms=slowest, megabytes=journal.stat().st_size / 1e6)


if __name__ == "__main__":
    main()
