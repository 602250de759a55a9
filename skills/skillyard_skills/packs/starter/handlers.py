"""Each function gets checked arguments, and returns the fields of its response."""

from skillyard_skills import Call, SkillError


def query_target(call: Call, oven: str) -> dict[str, object]:
    stored = call.data_dir / f"{oven}.txt"
    if not stored.exists():
        raise SkillError("not_set")  # A key of the card's `failures`.
    return {"oven": oven, "target": float(stored.read_text())}


def set_target(call: Call, oven: str, target: float) -> dict[str, object]:
    (call.data_dir / f"{oven}.txt").write_text(str(target))
    return {"oven": oven, "target": target}
