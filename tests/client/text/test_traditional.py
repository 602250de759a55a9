import re

import opencc
import pytest

from skillyard.text.language import languages
from skillyard.text.normalize import Normalizer, fold

normalize = Normalizer()


@pytest.mark.parametrize("region", ["s2t", "s2tw", "s2hk"])
def test_every_word_of_the_patterns_comes_back_from_traditional_characters(region):
    zh = languages()["zh"]
    sources = [*zh.words.values(), *(source for kind in zh.patterns.values() for source in kind)]
    words = {word for source in sources for word in re.findall("[\u4e00-\u9fff]+", source)}
    convert = opencc.OpenCC(region).convert
    assert [word for word in {*words, *"".join(words)} if fold(convert(word)) != word] == []


def test_variants_keep_the_way_back_to_what_was_written():
    said = normalize.aligned("慢著， 妳爲甚麼啟動牠麼")
    assert said.text == "慢着,你为什么启动它么"
    assert (said.said(0, 2), said.said(7, 10)) == ("慢著", "啟動牠")
