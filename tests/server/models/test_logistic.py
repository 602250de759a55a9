"""The one fit behind a route's confidence and a tagged value's."""

import numpy as np
import pytest
from scipy.special import logit

from skillyard_server.models.logistic import fit_logistic

ONES, RIGHT, PRIOR = np.ones((10, 1)), [True] * 8 + [False] * 2, np.array([-1.0])


@pytest.mark.parametrize(
    ("terms", "weight"),
    [
        (dict(precision=0.0), logit(0.8)),
        (dict(precision=0.0, offset=2.0), logit(0.8) - 2),
        (dict(precision=0.0, bounds=[(None, 0.5)]), 0.5),
        (dict(precision=1e6), -1),
        (dict(row_weight=0.0), -1),
    ],
)
def test_the_fit_lies_where_the_rows_and_the_prior_put_it(terms, weight):
    assert fit_logistic(ONES, RIGHT, PRIOR, **terms) == pytest.approx([weight], abs=1e-3)
