import numpy as np

from skillyard_server.ranking.calibration.bounds import choose_margin, error_bounds
from skillyard_server.ranking.calibration.fit import Outcome


def outcomes(count, seed, honesty=1.0):
    """Confidence is uniform, and a row is right with `honesty` times that probability."""
    chance = np.random.default_rng(seed)
    return [
        Outcome(c, 1.0, bool(chance.random() < honesty * c), True) for c in chance.random(count)
    ]


def lowest_within(rows, budget):
    return next((b for b in error_bounds(rows, 0.05) if b.worst_error <= budget), None)


def test_the_chosen_bound_keeps_the_budget_as_often_as_it_says():
    chosen = [lowest_within(outcomes(2000, seed), 0.12) for seed in range(60)]
    true_errors = [(1 - bound.value) / 2 for bound in chosen if bound]
    assert len(true_errors) > 50
    assert np.mean(np.array(true_errors) > 0.12) <= 0.05


def test_few_rows_support_no_small_budget_even_when_all_are_right():
    assert lowest_within([Outcome(0.99, 1.0, True, True)] * 50, 0.05) is None
    assert lowest_within([Outcome(0.99, 1.0, True, True)] * 110, 0.05).value == 0.5


def test_an_overconfident_router_supports_none():
    assert lowest_within(outcomes(5000, 0, honesty=0.9), 0.05) is None


def test_ties_are_not_counted_as_calls():
    assert error_bounds([Outcome(0.99, 0.01, False, True)], 0.05)[0].acted == 0


def test_the_margin_falls_between_the_misses_and_the_hits():
    rows = [Outcome(0.8, gap, False, True) for gap in (0.02, 0.1, 0.195)]
    rows += [Outcome(0.8, gap, True, True) for gap in (0.3, 0.6, 0.9)]
    margin = choose_margin([*rows, Outcome(0.8, 0.95, False, False)], 0.05, 1)
    assert (margin.value, margin.caught, margin.lost) == (0.2, 1, 0)
    assert choose_margin(rows[3:], 0.05, 1) is None
    assert [choose_margin(rows, 0.05, row_weight).value for row_weight in (0, 0.01, 0.4)] == [
        0.05,
        0.05,
        0.11,
    ]
