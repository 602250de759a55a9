"""Every kind of argument and of sentence, on a pack that the rules were not written for."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

import cn2an
import pytest
import yaml

from skillyard_protos.v1.skill_pb2 import ProblemCode
from skillyard_protos.values import from_struct
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import load_pack
from skillyard_skills.pack.validation import check
from tests.processes import routed

DATA = yaml.safe_load(Path(__file__).with_name("greenhouse.yaml").read_bytes())
NOW = datetime.fromisoformat("2027-01-08T15:30:00+08:00")
ACTING = {"execute", "execute_logged", "confirm"}


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    path = tmp_path_factory.mktemp("greenhouse") / "tools.json"
    path.write_text(json.dumps(DATA["tools"]))
    return path


@pytest.fixture(scope="module")
def pack(tools):
    return load_pack(tools)


@pytest.fixture(scope="module")
def read(pack):
    preprocessor = Preprocessor(pack)

    def read(skill, text, now=NOW):
        skill = pack.entries[skill].skill
        return preprocessor.extractor.extract(skill, text, now)

    return read


@pytest.mark.parametrize(("skill", "text", "expected"), DATA["arguments"])
def test_arguments(read, skill, text, expected):
    found = read(skill, text)
    codes = [ProblemCode.Name(p.code).removeprefix("PROBLEM_CODE_") for p in found.problems]
    if isinstance(expected, str):
        assert codes[:1] == [expected]
        return
    values = from_struct(found.arguments)
    if "period" in values:
        values["period"] = values["period"].replace(":00+08:00", "")
    assert ({name: values.get(name) for name in expected}, codes) == (expected, [])
    assert all(found.sources[name].spans for name in expected)


def test_any_full_date_in_any_spelling_comes_back(read):
    chance = random.Random(0)
    for _ in range(300):
        day = (NOW + timedelta(days=chance.randrange(1, 3000))).date()
        month, number = cn2an.an2cn(day.month), cn2an.an2cn(day.day)
        said = chance.choice(
            [
                day.isoformat(),
                f"{day.year}/{day.month}/{day.day}",
                f"{day.year}年{day.month}月{day.day}号",
                f"{day.year}年{month}月{number}日",
                f"{day:%B} {day.day}, {day.year}",
                f"{day.day} {day:%b} {day.year}",
            ]
        )
        found = read("book_spraying", f"番茄棚打药 {said}")
        assert from_struct(found.arguments) == {"house": "G-2", "day": day.isoformat()}, said


def test_last_week_is_monday_to_monday_at_any_time_in_any_zone(read):
    chance = random.Random(1)
    for _ in range(200):
        zone = datetime.strptime(chance.choice(["+0800", "-1100", "+0545"]), "%z").tzinfo
        now = (NOW + timedelta(minutes=chance.randrange(10**6))).astimezone(zone)
        period = read("harvest_history", "上周的收成", now).arguments["period"]
        start, end = map(datetime.fromisoformat, period.split("/"))
        assert (f"{start:%u %T}", start.tzinfo, (end - start).days) == ("1 00:00:00", zone, 7)
        assert 0 <= (now - end).days < 7


def test_noise_never_raises_and_never_yields_an_invalid_value(read, pack):
    chance = random.Random(2)
    pieces = [*"0139十两半年月日号点周到前后上下/-:, ", "明天", "小时", "9999", "兆", "留言"]
    pieces += [" next ", " may ", " of the ", " week ", " to ", "pm", " end of ", " and a half "]
    for _ in range(2000):
        skill = chance.choice(pack.skills)
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 10))) + "吧"
        values = from_struct(read(skill.id, text).arguments)
        assert not [p for f in skill.inputs if f.name in values for p in check(f, values[f.name])]


def test_sentences(tools, tmp_path):
    rows = routed(tmp_path, [{"text": text} for text, _ in DATA["routed"]], "--skills", tools)
    got = []
    for row, (text, expected) in zip(rows, DATA["routed"], strict=True):
        row["acts"] = [s["skill"] for s in row.get("steps", [row]) if s["decision"] in ACTING]
        got.append([text, {key: row[key] for key in expected}])
    assert got == DATA["routed"]
