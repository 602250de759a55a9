"""A help desk's tools, and model-written rows with their true arguments."""

import json
from itertools import cycle

from skillyard_server.labels import Label


def _tool(name, description, examples, effect, **properties):
    parameters = {"type": "object", "properties": properties}
    return dict(
        name=name, description=description, examples=examples, effect=effect, parameters=parameters
    )


TEXT = {"type": "string"}
TOOLS = [
    _tool(
        "find_clinic",
        "按症状找科室",
        ["头晕挂什么科", "咳嗽去哪个科"],
        "read",
        symptom=TEXT,
        city=TEXT,
    ),
    _tool(
        "switch_off",
        "关掉某处的设备",
        ["把大厅的灯关了", "关掉药房的空调"],
        "write",
        area=TEXT,
        kind=TEXT,
    ),
    _tool(
        "order_meals",
        "订餐",
        ["订3份盒饭", "帮我订两份面条"],
        "write",
        dish=TEXT,
        count={"type": "integer"},
    ),
]

SYMPTOMS = ["牙疼", "胃胀", "失眠", "耳鸣", "腰酸背痛", "眼睛干涩", "皮肤过敏", "手指发麻", "心慌"]
CITIES = ["苏州", "长沙", "乌鲁木齐", "青岛"]
AREAS = ["二楼", "门诊部", "三号病区", "食堂", "值班室", "走廊", "化验室"]
KINDS = {"灯": "light", "空调": "cooler", "风扇": "fan"}
DISHES = ["饺子", "牛肉面", "蛋炒饭", "小米粥", "包子"]


def rows():
    found = []
    asks = cycle(["{}挂什么科", "{}应该去哪个科", "请问{}看哪个科室", "我{}要挂哪个科"])
    for symptom, city in zip(SYMPTOMS, cycle(CITIES)):
        found += [
            Label(next(asks).format(symptom), "find_clinic", {"symptom": symptom}),
            Label(
                f"在{city}{next(asks).format(symptom)}",
                "find_clinic",
                {"symptom": symptom, "city": city},
            ),
        ]
        next(asks)
    orders = cycle(["把{}的{}关了", "关掉{}的{}", "{}的{}都关一下", "关闭{}的{}"])
    for area in AREAS:
        for word, kind in KINDS.items():
            arguments = {"area": area, "kind": kind}
            found.append(Label(next(orders).format(area, word), "switch_off", arguments))
    for count, dish in enumerate(DISHES, 2):
        for text in (f"订{count}份{dish}", f"帮我订{dish}，要{count}份"):
            found.append(Label(text, "order_meals", {"dish": dish, "count": count}))
    return found


def written(path, tools=TOOLS):
    path.write_text(json.dumps(tools, ensure_ascii=False), "utf-8")
    return path
