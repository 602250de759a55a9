"""Format 2 of the traces: a row for each command, where format 1 knew only a turn's first."""

import zlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql
from alembic import op
from google.protobuf.message import DecodeError
from sqlalchemy import BigInteger, Column, Integer, Text

from skillyard_protos.v1.executor_pb2 import Fault
from skillyard_protos.v1.router_pb2 import Command, Decision
from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_protos.values import enum_name, outcome_name

revision, down_revision = "2", "1"

_AT_ONCE = 5000


def upgrade() -> None:
    commands = op.create_table(
        "trace_commands",
        Column("serial", BigInteger, primary_key=True, autoincrement=False),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("skill", Text),
        Column("decision", Text),
        Column("outcome", Text),
        Column("fault", Text),
        Column("kind", Text),  # See traces/commands.py. Null for a trace of format 1.
        Column("wording", BigInteger),  # A checksum, which is the same in each turn of a command.
        sqlite_with_rowid=False,
    )
    bodies, db = sql.table("trace_bodies", sql.column("serial"), sql.column("body")), op.get_bind()
    query, last = bodies.select().order_by(bodies.c.serial).limit(_AT_ONCE), 0
    while found := db.execute(query.where(bodies.c.serial > last)).all():
        db.execute(commands.insert(), [row for each in found for row in _rows(*each)])
        last = found[-1].serial
    with op.batch_alter_table("traces") as traces:
        traces.drop_column("outcome")


def _rows(serial: int, body: bytes) -> Iterator[dict[str, Any]]:
    try:
        trace = Trace.FromString(zlib.decompress(body))
    except (zlib.error, DecodeError):  # One damaged trace must not keep the server from starting.
        trace = Trace()
    for number, command in enumerate(trace.response.commands or [Command()]):
        answer = command.execution
        decision = "error" if trace.error else enum_name(Decision, command.decision)
        unrun = trace.request.route_only or decision.startswith("execute")
        yield dict(
            serial=serial,
            number=number,
            skill=command.skill.replace("\0", "\ufffd"),
            decision=decision,
            outcome=outcome_name(answer) if answer.outcome else "not_run" * unrun,
            fault=enum_name(Fault, answer.fault) if answer.fault else "",
        )
