import random

import pytest
from tokenizers import Tokenizer

from loadtest.random_model import write_tokenizer
from skillyard_server.models.hub import model_folder
from skillyard_server.models.maxsim import background
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.models.unigram import Unigram, unigram_arrays

ODD = " \n\t\0\u200b\u0301▁ﬁ㎏①ＡßİЖก한😀\U00020000\U0010ffff\ue000.,-_3x"


def parts(encoding):
    return [(each.ids, each.offsets) for each in (encoding, *encoding.overflowing)]


def test_it_splits_as_the_library_does():
    file = model_folder(CPU_ENCODER, encoder=True) / "tokenizer.json"
    ours, theirs = Unigram(unigram_arrays(file)), Tokenizer.from_file(str(file))
    for each in (ours.frame, theirs):
        each.no_padding()
        each.enable_truncation(24)
    chance, prose = random.Random(0), " ".join(background())
    texts = ["", " ", prose, *background()]
    for _ in range(2000):
        start = chance.randrange(len(prose))
        text = list(prose[start : start + chance.randrange(40)])
        for _ in range(chance.randrange(6)):
            odd = chance.choice([chance.choice(ODD), chr(chance.randrange(0x20, 0xD800))])
            text.insert(chance.randint(0, len(text)), odd * chance.randint(1, 3))
        texts.append("".join(text))
    for text in texts:
        assert parts(ours.encode(text)) == parts(theirs.encode(text)), ascii(text)


@pytest.mark.parametrize("kind", ["Unigram", "BPE"])
def test_byte_fallback_and_other_models_are_left_to_the_library(tmp_path, kind):
    write_tokenizer(tmp_path)
    file = tmp_path / "tokenizer.json"
    file.write_text(file.read_text().replace('"Unigram"', f'"{kind}"'))
    assert not unigram_arrays(file)
