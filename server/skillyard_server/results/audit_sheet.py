"""The audit as rows, and as a spreadsheet."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, tzinfo

from skillyard_protos.v1.audit_pb2 import AuditRecord
from skillyard_protos.v1.executor_pb2 import Outcome
from skillyard_protos.v1.view_pb2 import CallView
from skillyard_protos.values import enum_name, from_struct
from skillyard_skills.executor.spreadsheets import spreadsheet

HEADINGS = {
    "en": (
        *("Time", "Caller", "Skill", "Arguments", "Outcome", "Approver", "Failure"),
        *("Result", "Before", "Entities", "Approval", "Approver's reason", "Job", "Step of"),
        *("Trace", "Record"),
    ),
    "zh": (
        *("时间", "调用方", "技能", "参数", "结果", "审批人", "失败原因"),
        *("返回", "原值", "实体", "审批单", "审批意见", "任务", "所属技能"),
        *("追踪", "记录"),
    ),
}
_WORDED = {"en": ("Action", "Values"), "zh": ("操作", "内容")}


def audit_sheet(records: Sequence[AuditRecord]) -> bytes:
    return spreadsheet(HEADINGS["en"], map(audit_row, records))


def worded_audit_sheet(views: Sequence[CallView], language: str, zone: tzinfo | None) -> bytes:
    """The same, after two columns that give each call in labels and names."""

    def row(view: CallView) -> tuple[str, ...]:
        values = (f"{each.label} {'***' if each.hidden else each.text}" for each in view.values)
        return view.name, "; ".join(values), *audit_row(view.record, zone)

    return spreadsheet([*_WORDED[language], *HEADINGS[language]], map(row, views))


def audit_row(record: AuditRecord, zone: tzinfo | None = None) -> tuple[str, ...]:
    """By default in this machine's time zone."""
    return (
        f"{record.time.ToDatetime(UTC).astimezone(zone):%Y-%m-%d %H:%M:%S}",
        record.caller,
        record.skill,
        _json(from_struct(record.arguments)),
        enum_name(Outcome, record.outcome),
        record.approver,
        record.failure,
        _json(from_struct(record.result)),
        _json(dict(record.present)),
        ", ".join(record.entities),
        record.approval_id,
        record.approval_reason,
        record.job_id,
        record.called,
        record.trace_id,
        record.id,
    )


def _json(values: Mapping[str, object]) -> str:
    return json.dumps(values, ensure_ascii=False) if values else ""
