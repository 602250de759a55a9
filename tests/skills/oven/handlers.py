from skillyard_skills import Call, SkillError


def set_target(call: Call, oven: str, target: float) -> dict:
    if (call.data_dir / "door_open").exists():
        raise SkillError("door_open")
    (call.data_dir / oven).write_text(str(target))
    return {"oven": oven, "target": target}
