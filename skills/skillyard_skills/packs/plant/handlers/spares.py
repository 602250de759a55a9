"""Spare parts, in the plant's store and in the regional warehouses."""

from skillyard_skills import Call

from .simulation import Fields, listed, one, plant

_STORE = "SITE"
_REGIONS = ("EAST_CN", "NORTH_CN", "SOUTH_CN")


def query_stock(call: Call, part: str, region: str | None = None) -> Fields:
    with plant(call) as db:
        stock = one(db, "no_such_part", "SELECT * FROM stock WHERE part = ?", part)
    return {
        "part": part,
        "region": region,
        "count": stock[region or _STORE],
        "shortfall": 0 if region else max(stock["minimum"] - stock[_STORE], 0),
        "source": max(_REGIONS, key=stock.__getitem__),
    }


def list_low_stock(call: Call) -> Fields:
    select = f"SELECT part, {_STORE} AS count, minimum FROM stock WHERE {_STORE} < minimum"
    return {"shortages": listed(call, select)}


def issue_parts(call: Call, part: str, count: int) -> Fields:
    return {"count": count} | _move(call, part, {_STORE: -count})


def receive_parts(call: Call, part: str, count: int) -> Fields:
    return {"count": count} | _move(call, part, {_STORE: count})


def transfer_parts(call: Call, part: str, count: int, region: str) -> Fields:
    return {"count": count, "region": region} | _move(call, part, {region: -count, _STORE: count})


def _move(call: Call, part: str, changes: dict[str, int]) -> Fields:
    """The places are columns; the contract's enum keeps a region to their names."""
    with plant(call) as db:
        for place, change in changes.items():
            update = f"""
                UPDATE stock SET {place} = {place} + ? WHERE part = ? AND {place} + ? >= 0
                RETURNING part, {_STORE} AS stock
            """
            left = one(db, "not_enough", update, change, part, change)
    return left
