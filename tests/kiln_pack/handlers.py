from skillyard_skills import SkillError


def query_target(call, oven):
    return {"value": 120, "seen": f"{call.caller} {call.trace_id}"}


def set_target(call, oven, target):
    with (call.data_dir / "writes").open("a") as writes:
        print(oven, target, file=writes)
    return {"value": target}


def query_humidity(call, oven):
    return {"value": 40}


def query_power(call, oven):
    if oven == "O-2":
        raise SkillError("the meter is offline")
    return {"value": 7}


def open_door(call, oven):
    return {"value": 1}


def unlock_panel(call, pin):
    return {"value": 1, "ticket": f"ticket-{pin}"}
