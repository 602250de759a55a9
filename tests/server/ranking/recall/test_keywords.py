from skillyard_server.ranking.recall.keywords import Keywords

TEXTS = ["查询温度", "查询湿度", "restart a-01", "restart a-02", "转速调到900"]


def similarities(text):
    keywords = Keywords(TEXTS)
    return (keywords.vectors(TEXTS) @ keywords.vectors([text]).T).toarray()[:, 0]


def test_unspaced_chinese():
    assert similarities("看看湿度多少").argmax() == 1


def test_a_code_however_it_is_joined():
    assert similarities("a02").argmax() == similarities("a_02").argmax() == 3


def test_which_number_was_said_does_not_matter():
    assert similarities("转速调到1,250.5")[4] > 0.999


def test_unknown_words_lower_the_similarity():
    assert similarities("查询温度")[0] > 0.999 > 0.6 > similarities("查询温度的历史曲线")[0]


def test_a_text_with_no_words():
    assert not similarities("?!").any()
