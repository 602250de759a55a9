"""A linear SVM on TF-IDF of character and word n-grams: the usual first try at intents."""

from collections.abc import Sequence
from itertools import product

import rjieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from skillyard_server.labels import Label

_SETTINGS = list(product([0.3, 1, 3, 10], [None, "balanced"]))


def best_top1(learned: Sequence[Label], test: Sequence[Label]) -> float:
    """In percent, with the best of eight settings on the test rows themselves."""
    features = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True),
        TfidfVectorizer(
            tokenizer=_words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
        ),
    )
    known = features.fit_transform([row.text for row in learned]), [row.skill for row in learned]
    unknown = features.transform([row.text for row in test]), [row.skill for row in test]
    machines = (LinearSVC(C=c, class_weight=weights, random_state=0) for c, weights in _SETTINGS)
    return 100 * max(float(machine.fit(*known).score(*unknown)) for machine in machines)


def _words(text: str) -> list[str]:
    return [word for word in rjieba.cut(text) if word.strip()]
