"""Shifts and business periods, on Wednesday 2026-03-18 at 10:00 unless a test says otherwise."""

import json
import random
from datetime import datetime, timedelta

import pytest

from skillyard.dialogue.context import carry
from skillyard.text.normalize import Normalizer
from skillyard.transport.catalog import Catalog
from skillyard_protos.v1.catalog_pb2 import GetReleaseResponse
from skillyard_protos.v1.registry_pb2 import GetPackResponse
from skillyard_protos.v1.router_pb2 import DECISION_EXECUTE, Command
from skillyard_protos.values import from_struct
from skillyard_server.cli.operate.checkout import Checkout
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import PLANT, PackError, load_pack, revised
from tests.server.arguments.test_guesses import NOW, codes, fields, of, text

SPAN, DAY = text(title="时间段", format="interval"), text(title="日期", format="date")
MOMENT = text(format="date-time")
CREW = text(title="班次", enum=["D", "N"]) | {"x-aliases": {"D": ["白班"], "N": ["夜班"]}}
TOOLS = {
    "yield": ("read", "查询织布产量", fields("span", span=SPAN)),
    "rota": ("read", "查询谁在岗", fields("span", span=SPAN)),
    "best": ("read", "销量排名", fields("span", span=SPAN, count=of("integer", title="名次"))),
    "ends": ("read", "查询用水记录", fields("start end", start=MOMENT, end=MOMENT)),
    "daily": ("read", "查询日报", fields("day", day=DAY)),
    "crew": ("read", "查询交接记录", fields("day crew", day=DAY, crew=CREW)),
    "book": ("write", "预约清洗", fields("day", day=DAY)),
    "call": ("write", "预约叫车", fields("at", at=MOMENT)),
}
TWO = {"白班": "08:00-20:00", "夜班": "20:00-08:00"}
THREE = {"早班": "07:30-15:30", "中班": "15:30-23:30", "夜班": "23:30-07:30"}
WARD = {"白班": "08:00-16:00", "小夜班": "16:00-24:00", "大夜班": "00:00-08:00"}
APRIL = {"first_month": 4, "named_for": "start"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    def site(**keys):
        tools = [
            {"name": name, "effect": effect, "description": description, "parameters": schema}
            for name, (effect, description, schema) in TOOLS.items()
        ]
        path = tmp_path_factory.mktemp("site") / "tools.json"
        path.write_text(json.dumps({**keys, "tools": tools}))
        pack = load_pack(path)
        extractor = Preprocessor(pack).extractor

        def read(skill, said, now=NOW):
            """The values in short, or else "asked"."""
            found = extractor.extract(pack.entries[skill].skill, said, now)
            read.rest, values = found.rest, from_struct(found.arguments)
            joined = "/".join(str(values.get(name)) for name in TOOLS[skill][2]["properties"])
            joined = joined.replace(":00+08:00", "").replace("T00:00", "").replace("2026-", "")
            return "asked" if codes(found) else joined

        read.pack = pack
        return read

    return site


@pytest.fixture(scope="module")
def read(site):
    return site(shifts=TWO, fiscal_year=APRIL)


LAST_NIGHT, THIS_DAY = "03-17T20:00/03-18T08:00", "03-18T08:00/03-18T20:00"
SHIFTS = {
    LAST_NIGHT: "昨天夜班;昨天的夜班;昨晚夜班;昨夜班;昨天晚班;昨天晚上那个班;上个班;上一班;"
    "上一个班次;"
    "前一个班;上个夜班;夜班;今天凌晨的夜班;周二夜班;17号夜班;3月17日夜班;yesterday's night shift;"
    "last night shift;the previous shift;last night's shift;night shift yesterday;昨天night shift",
    THIS_DAY: "本班;这个班;这班;当班;当前班次;本班次;白班;今天早班;今天日班;this shift;"
    "today's day shift;the current shift",
    "03-18T20:00/03-19T08:00": "下一班;下个班;今晚夜班;今天夜班;next shift",
    "03-17T08:00/03-17T20:00": "上上个班;上个白班;昨天白班;the shift before last",
    "03-13T20:00/03-14T08:00": "上周五夜班;上礼拜五的夜班;last friday night shift;5天前的夜班",
    "03-16T08:00/03-17T08:00": "从周一白班到周一夜班;16号白班到夜班",
    "03-17T22:00/03-18T02:00": "昨天夜班十点到两点",
    "03-18T08:00/03-18T10:00": "本班到现在;接班以来",
    "asked": "上周夜班;昨天中班;昨天白班和夜班;昨天夜班前后",
}
PERIODS = {
    "01-01/03-18T10:00": "年初至今;今年年初到现在;年初以来;今年以来;从年初到目前为止;year-to-date",
    "03-01/03-18T10:00": "本月至今;月初至今;这个月截至目前;本月初到现在",
    "2025-01-01/2025-03-18T10:00": "去年同期;上年同期;the same period last year",
    "02-01/02-18T10:00": "上月同期",
    "2025-02-01/2025-03-01": "上个月的去年同期",
    "2025-03-01/2025-04-01": "去年同月;去年这个月",
    "01-01/07-01": "上半年;今年上半年",
    "2025-07-01/2025-10-01": "三季度;第三季度;Q3;本财年第二季度;第二财季;FY25 Q2;fiscal Q2",
    "2025-04-01/2025-07-01": "二季度",
    "2025-01-01/2025-10-01": "去年前三季度",
    "2025-04-01/04-01": "本财年;这个财年;2025财年;25财年;this fiscal year;FY2025",
    "2024-04-01/2025-04-01": "上一财年;上个财年;last financial year",
    "2025-04-01/03-18T10:00": "本财年至今;财年初至今",
    "2025-04-01/2025-10-01": "上半财年;本财年上半年",
    "2025-10-01/01-01": "上个财季",
    "03-15/03-18": "3.15-3.17;3.15到3.17;3月15号至17号期间",
    "2025-10-10/2025-10-13": "10.10-10.12",
    "02-15/02-21": "上个月15号到20号;从上月15日到20日",
    "02-15/03-01": "上个月15号到月底",
    "03-17T23:00/03-18T02:00": "昨晚十一点钟到今天凌晨两点",
    "03-01/03-02": "三月的第一天;本月第一天",
    "03-17/03-18": "昨天一整天;昨天全天",
    "03-16/03-17": "16号",
    "02-16/03-01": "上个月下半月",
    "03-18T08:00/03-18T10:00": "这两个小时",
    "asked": "月底;月初;同期;明后天",
}


def rows(table):
    return [(said, value) for value, wordings in table.items() for said in wordings.split(";")]


@pytest.mark.parametrize(("said", "period"), rows(SHIFTS) + rows(PERIODS))
def test_a_period_with_all_its_words(read, said, period):
    assert read("yield", f"{said}产量") == period
    assert period == "asked" or read.rest.lstrip("\ufffc") == "产量"


@pytest.mark.parametrize(
    ("skill", "said", "values"),
    [
        ("rota", "现在谁当班", THIS_DAY), ("rota", "明天谁当班", "03-19/03-20"),
        ("rota", "明天白班谁当班", "03-19T08:00/03-19T20:00"), ("rota", "夜班有谁", "asked"),
        ("ends", "昨天夜班用水", LAST_NIGHT), ("daily", "昨天白班的日报", "asked"),
        ("daily", "早上好，看下昨天的日报", "03-17"),
        ("crew", "昨天夜班的交接", "03-17/N"), ("crew", "上个班的交接", "03-17/N"),
        ("crew", "前天晚班的交接", "03-16/N"), ("book", "约明天夜班清洗", "asked"),
        ("best", "上个月前三名", "02-01/03-01/3"), ("best", "上月销量前十", "02-01/03-01/10"),
        ("best", "last month top5", "02-01/03-01/5"), ("best", "上个月后三名", "asked"),
        ("book", "约月底清洗", "03-31"), ("book", "约下个月底清洗", "04-30"),
        ("book", "约下月初清洗", "asked"), ("book", "24号清洗", "03-24"),
        ("book", "5号洗一下", "04-05"), ("book", "清洗3号水槽", "asked"),
        ("book", "下下周一清洗", "03-30"), ("book", "周五清洗", "03-20"),
        ("book", "给周一鸣约清洗", "asked"), ("book", "book it for the end of the month", "03-31"),
        ("call", "明天下午两点半叫车", "03-19T14:30"), ("call", "今晚夜班两点叫车", "03-19T02:00"),
        ("call", "16:42:02", "03-18T16:42:02+08:00"), ("call", "6:42:02", "03-19T06:42:02+08:00"),
    ],
)  # fmt: skip
def test_other_fields(read, skill, said, values):
    assert read(skill, said) == values


@pytest.mark.parametrize(
    ("shifts", "said", "period"),
    [
        (THREE, "昨天晚班", "03-17T23:30/03-18T07:30"),
        (THREE, "yesterday's afternoon shift", "03-17T15:30/03-17T23:30"),
        (THREE | {"晚班": "18:00-22:00"}, "昨天晚班", "03-17T18:00/03-17T22:00"),
        (THREE | {"行政班": "09:00-17:00"}, "本班", "asked"),
        (WARD, "昨天小夜", "03-17T16:00/03-18"), (WARD, "昨天大夜班", "03-17/03-17T08:00"),
        (WARD, "昨晚大夜班", "03-18/03-18T08:00"), (WARD, "昨天夜班", "asked"),
        ({"A": "06:00-18:00", "B": "18:00-06:00"}, "昨天B班", "03-17T18:00/03-18T06:00"),
        ({"1班": "06:00-18:00", "2班": "18:00-06:00"}, "昨天二班", "03-17T18:00/03-18T06:00"),
        ({"Day": "06:00-18:00", "Night": "18:00-06:00"}, "昨天夜班", "03-17T18:00/03-18T06:00"),
        ({"午市": "11:00-14:00", "晚市": "17:00-21:30"}, "昨天午市", "03-17T11:00/03-17T14:00"),
        ({"午市": "11:00-14:00", "晚市": "17:00-21:30"}, "这个班", "asked"),
        ({}, "昨天夜班", "asked"), ({}, "今天这个班", "asked"), ({}, "昨天上个班", "asked"),
        ({}, "yesterday's night shift", "asked"), ({}, "本财年第一季度", "asked"),
    ],
)  # fmt: skip
def test_a_sites_own_shifts(site, shifts, said, period):
    assert site(shifts=shifts)("yield", f"{said}产量") == period


def test_a_fiscal_years_number_needs_the_sites_word(site):
    said = "2025财年产量"
    assert site(fiscal_year={"first_month": 7})("yield", said) == "asked"
    by_end = site(fiscal_year={"first_month": 7, "named_for": "end"})
    assert by_end("yield", said) == "2024-07-01/2025-07-01"


def test_shifts_follow_each_other_at_any_time(site):
    chance = random.Random(0)
    for _ in range(5):
        hours = sorted(chance.sample(range(24), chance.randint(1, 4)))
        ends = zip("甲乙丙丁", hours, hours[1:] + hours[:1], strict=False)
        pack = site(shifts={f"{name}班": f"{a}:00-{b}:00" for name, a, b in ends}).pack
        extractor, skill = Preprocessor(pack).extractor, pack.entries["yield"].skill
        for _ in range(20):
            now = NOW + timedelta(minutes=30 * chance.randrange(10**5))
            spans = (extractor.extract(skill, said, now) for said in ("上个班", "本班", "下个班"))
            last, this, coming = (
                [*map(datetime.fromisoformat, each.arguments["span"].split("/"))] for each in spans
            )
            assert last[1] == this[0] <= now < this[1] == coming[0]
            assert {last[0].hour, coming[1].hour} <= set(hours)


def test_a_follow_up_for_last_year_keeps_the_period(site):
    pack = site().pack
    extractor, skill = Preprocessor(pack).extractor, pack.entries["yield"].skill
    commands = []
    for said in ("上个月产量", "去年同期呢"):
        found = extractor.extract(skill, said, NOW)
        commands.append(Command(text=said, skill="yield", decision=DECISION_EXECUTE))
        commands[-1].MergeFrom(Command(arguments=found.arguments, sources=found.sources))
    carry(commands, None, Catalog(GetReleaseResponse(), {"yield": skill}, Normalizer()))
    assert commands[1].arguments["span"] == "2025-02-01T00:00:00+08:00/2025-03-01T00:00:00+08:00"


def test_the_calendar_is_part_of_a_packs_files(site):
    pack = site(shifts=TWO).pack
    assert revised(site().pack, pack.files).calendar == pack.calendar != site().pack.calendar
    plant = load_pack(PLANT)
    manifest = plant.files["pack.yaml"] + "fiscal_year: {first_month: 4}\n"
    fiscal = revised(plant, {**plant.files, "pack.yaml": manifest}).calendar.fiscal_year
    assert fiscal.first_month == 4


def test_an_export_keeps_the_calendar(site, tmp_path):
    pack = site(shifts=TWO, fiscal_year=APRIL).pack
    Checkout(tmp_path / "copy.json", GetPackResponse(files=pack.files)).write(force=False)
    assert load_pack(tmp_path / "copy.json").files == pack.files


def test_a_bad_shift_is_named(site):
    with pytest.raises(PackError, match=r"shifts\.夜班.*08:00-17:30"):
        site(shifts={"夜班": "8pm-8am"})


@pytest.mark.parametrize("said", ["生成本月产量", "改成本月", "完成本月的产量"])
def test_a_verbs_last_character_does_not_make_a_cost_of_this_month(read, said):
    assert read("yield", said) == read("yield", "本月产量") != "asked"
    assert read("yield", "成本月报") == "asked"
