"""Holds the audit to the called system's ledger."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from loadtest.simulation.history import History, Record
from loadtest.simulation.meaning import approval_given_by


def audited(history: History) -> Iterator[str]:
    writes, records = Counter[Record](), Counter(history.audit)
    for entry in history.writes:
        message = entry.cause.message
        approver = message.caller if approval_given_by(message) else ""
        writes[Record(entry.command, entry.caller, approver, "done")] += 1
    for write, count in writes.items():
        if count > records[write] + records[replace(write, outcome="unknown")]:
            yield f"not audited: {write}"
    for record, count in records.items():
        if record.outcome == "done" and count > writes[record]:
            yield f"falsely audited: {record}"
        if record.outcome == "unknown" and history.calm:
            yield f"audited with no end: {record}"
    for command, count in Counter(record.command for record in history.audit).items():
        if count > history.times_asked(command):
            yield f"audited twice: {command}"
