"""Splits words as a Unigram tokenizer does, from a vocabulary that is quick to load.

For the default encoder's 250,000 pieces, the `tokenizers` library builds a trie that takes 285 MB
and most of a second. Normalizing, offsets, windows and special tokens are still the library's.
"""

import json
import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import PreTokenizedString, Token, Tokenizer

from skillyard_server.storage.cache import Arrays

_BETWEEN = "\0"
_UNKNOWN_PENALTY = 10.0  # Below the rarest piece, as in SentencePiece.


def unigram_arrays(file: Path) -> Arrays:
    """What `Unigram` takes, from a tokenizer.json. It is empty for another kind of tokenizer."""
    whole = json.loads(file.read_bytes())
    model = whole["model"]
    if model.get("type") != "Unigram" or model.get("byte_fallback") or model["unk_id"] is None:
        return {}
    vocabulary = model["vocab"]
    ids = {piece: number for number, (piece, _) in enumerate(vocabulary)}
    model["vocab"] = vocabulary[: model["unk_id"] + 1]
    if any(_BETWEEN in piece for piece in ids):
        return {}
    pieces = sorted(ids)
    return {
        "text": np.frombuffer(_BETWEEN.join([json.dumps(whole), *pieces]).encode(), np.uint8),
        "ids": np.array([ids[piece] for piece in pieces], np.int32),
        "scores": np.array([score for _, score in vocabulary], np.float64),
        "unknown": np.array([model["unk_id"]]),
    }


class Unigram:
    def __init__(self, arrays: Arrays) -> None:
        frame, *self._pieces = arrays["text"].tobytes().decode().split(_BETWEEN)
        self.frame = Tokenizer.from_str(frame)
        """The tokenizer without its vocabulary."""
        self._ids, self._scores = arrays["ids"].data, arrays["scores"].data
        self._unknown = int(arrays["unknown"][0])
        self._unknown_score = float(arrays["scores"].min()) - _UNKNOWN_PENALTY

    def encode(self, text: str) -> Any:
        """As `Tokenizer.encode`, for a text that holds no added token."""
        words = PreTokenizedString(text)
        if normalizer := self.frame.normalizer:
            words.normalize(normalizer.normalize)
        if splitter := self.frame.pre_tokenizer:
            splitter.pre_tokenize(words)
        words.tokenize(self._tokens)
        return self.frame.post_process(words.to_encoding())

    def _tokens(self, word: str) -> list[Token]:
        """The likeliest pieces, by Viterbi's algorithm. Unknown characters that adjoin are one."""
        best = [(0.0, 0, 0)] + [(-math.inf, 0, 0)] * len(word)  # For each end: score, start and id.
        for start in range(len(word)):
            for end, number, own in self._pieces_at(word, start):
                if (score := best[start][0] + own) > best[end][0]:
                    best[end] = score, start, number
        places = [0, *accumulate(len(character.encode()) for character in word)]
        tokens, end = [], len(word)
        while end:
            _, start, number = best[end]
            while start and number == self._unknown == best[start][2]:
                start = best[start][1]
            tokens.append(Token(number, word[start:end], (places[start], places[end])))
            end = start
        return tokens[::-1]

    def _pieces_at(self, word: str, start: int) -> Iterator[tuple[int, int, float]]:
        """The end, the id and the score of each."""
        pieces, at, last = self._pieces, 0, len(self._pieces) - 1
        for end in range(start + 1, len(word) + 1):
            at = bisect_left(pieces, prefix := word[start:end], at, last)
            if pieces[at] == prefix:
                yield end, self._ids[at], self._scores[self._ids[at]]
                continue
            if end == start + 1:
                yield end, self._unknown, self._unknown_score
            if not pieces[at].startswith(prefix):
                return
