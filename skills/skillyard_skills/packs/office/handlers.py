"""The office's skills. The executor has held `regions` to the caller's own before they run."""

import io
import json
import sqlite3
import time
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from skillyard_skills import Call, File, SkillError

from .database import ORDERS, REGIONS, office

Fields = dict[str, Any]

_SECONDS_A_REGION = 3  # A real report's queries would take minutes.


def query_sales(call: Call, regions: Sequence[str] = (), period: str = "") -> Fields:
    today, regions = call.now.date(), list(regions or REGIONS)
    first, last = _days(period) if period else (today.replace(day=1), today)
    orders = _orders(call, regions, first, last)
    total = round(sum(order["amount"] - order["refunded"] for order in orders), 2)
    return {"regions": regions, "span": f"{first} – {last}", "total": total, "orders": orders}


def query_order(call: Call, order: str) -> Fields:
    with office(call) as db:
        return _own_order(call, db, order)


def monthly_report(call: Call, regions: Sequence[str] = (), period: str = "") -> Fields:
    from openpyxl import Workbook  # Slow to import.

    end = call.now.date().replace(day=1) - timedelta(1)
    first, last = _days(period) if period else (end.replace(day=1), end)
    book, regions = Workbook(write_only=True), regions or list(REGIONS)
    for done, region in enumerate(regions):
        call.progress(done / len(regions), REGIONS[region])  # It raises once the job is cancelled.
        time.sleep(_SECONDS_A_REGION)
        sheet = book.create_sheet(REGIONS[region])
        sheet.append(["订单", "日期", "客户编号", "金额（元）", "已退（元）"])
        for order in _orders(call, [region], first, last):
            sheet.append(list(order.values()))
    book.save(content := io.BytesIO())
    report = File(f"销售月报-{first:%Y-%m}.xlsx", content.getvalue())
    return {"span": f"{first} – {last}", "report": report}


def refund(call: Call, order: str, amount: float) -> Fields:
    with office(call) as db:
        found, fen = _own_order(call, db, order), round(amount * 100)
        if fen > round((found["amount"] - found["refunded"]) * 100):
            raise SkillError("too_much")
        row = (order, fen, call.caller, call.now.isoformat())
        number = db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    customer = found["customer"]
    return {"refund": f"RF{number:04}", "order": order, "customer": customer, "amount": fen / 100}


def send_file(call: Call, file: File, department: str) -> Fields:
    with office(call) as db:
        row = (department, file.name, file.content, call.caller, call.now.isoformat())
        db.execute("INSERT INTO outbox VALUES (?, ?, ?, ?, ?)", row)
    return {"name": file.name, "department": department}


def _days(period: str) -> tuple[date, date]:
    """Its first and its last."""
    start, end = map(datetime.fromisoformat, period.split("/"))
    return start.date(), (end - timedelta(seconds=1)).date()


def _orders(call: Call, regions: Sequence[str], first: date, last: date) -> list[Fields]:
    within = (json.dumps(list(regions)), first.isoformat(), last.isoformat())
    with office(call) as db:
        return [*map(dict, db.execute(f"{ORDERS} AND day BETWEEN ? AND ? ORDER BY id", within))]


def _own_order(call: Call, db: sqlite3.Connection, order: str) -> Fields:
    """Only the database knows an order's region, so this limit is the handler's to keep."""
    own = call.attributes.get("区域", "").split("|")
    regions = [id for id, name in REGIONS.items() if name in own or "director" in call.roles]
    if not (row := db.execute(f"{ORDERS} AND id = ?", (json.dumps(regions), order)).fetchone()):
        raise SkillError("no_order")
    return dict(row)
