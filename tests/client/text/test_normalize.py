import random
import re

import pytest

from skillyard import AsyncClient, InvalidRequestError
from skillyard.text.normalize import Normalizer

PIECES = [
    *"0159０８.,，。；;-−—~%％²①½㉑ \u3000\t\n\u200b\ufeff\ufe0f\u0301´’…ＡaİßΣ℃㎡😀{}?!",
    *"號機溫度兩萬乾著後十點半啥甭几把了不没别",
    *("咋样", "几度", "瞅瞅", "pls", "dont", "报警", "维修单", "然后", "一下", "不是", "能帮我"),
]
normalize = Normalizer({"报警": "告警", "维修单": "维修工单"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("３號機 溫度咋樣？", "3号机温度怎么样?", id="width, script and dialect"),
        pytest.param("Pls stop  Ｍ－０３", "please stop m-03", id="latin"),
        pytest.param("pulse plsa", "pulse plsa", id="a synonym inside a word"),
        pytest.param("开维修单，维修工单", "开维修工单,维修工单", id="a pack's synonyms"),
        pytest.param("调到80。5号机", "调到80;5号机", id="a full stop is no decimal point"),
        pytest.param("调到80\r\n5号机", "调到80;5号机", id="a line break parts numbers"),
        pytest.param("调到八十 五号机", "调到八十 五号机", id="a space parts numbers"),
        pytest.param("10² 1① 1½ 1㉑", "10² 1① 1½ 1㉑", id="numbers that are no digits"),
        pytest.param("改成−5度", "改成-5度", id="a minus sign"),
        pytest.param("改成——80度", "改成80度", id="a dash is no minus sign"),
    ],
)
def test_spellings(text, expected):
    assert normalize(text) == expected


@pytest.mark.parametrize(
    ("synonyms", "expected"),
    [
        ({"警报": "报警", "报警": "告警"}, "告警,告警"),
        ({"报警": "告警", "警报": "报警"}, "告警,告警"),
        ({"警报": "报警", "报警": "警报"}, "报警,报警"),
    ],
)
def test_chains_of_synonyms_end_in_one_wording(synonyms, expected):
    assert Normalizer(synonyms)("警报,报警") == expected


def test_normalizing_twice_changes_nothing():
    rng = random.Random(1)
    for _ in range(5000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 10)))
        assert normalize(normalize(text)) == normalize(text), ascii(text)


def test_numbers_keep_their_values():
    rng = random.Random(2)
    wide = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
    gaps = [
        " ",
        "\u3000",
        "\n",
        "。",
        "、",
        "；",
        "號 ",
        " 度",
        "²",
        "①",
        "㉑",
        "——",
        "啥",
        " pls ",
    ]
    for _ in range(3000):
        numbers = [f"{rng.uniform(-999, 9999):.{rng.randint(0, 2)}f}" for _ in range(3)]
        text = "".join(rng.choice(gaps) + rng.choice([n, n.translate(wide)]) for n in numbers)
        assert re.findall(r"-?[0-9]+(?:\.[0-9]+)?", normalize(text)) == numbers, text


@pytest.mark.parametrize("seed", range(40))
async def test_two_thousand_odd_characters_get_an_answer(scored, seed):
    rng = random.Random(seed)
    markers = ["等", "当", "超过", "好的", "我", "是", "can you ", "not ", "y ", "ed ", "吗"]
    few = rng.sample(PIECES + markers * 5, rng.choice([1, 2, 3, 30]))
    text = ("能" + "".join(rng.choices(few, k=2000)))[:2000]
    client = AsyncClient(scored({"irreversible": 1.0}), timeout=600)
    try:
        result = await client.answer(await client.ask("停机"), text)
    except InvalidRequestError as error:
        assert "commands; the limit is 8" in str(error)
    else:
        assert (result.outcome, bool(result.reply)) == (None, True)
