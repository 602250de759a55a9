import numpy as np
import pytest
from scipy.special import expit

from skillyard_server.ranking.calibration.confidence import DEFAULT_CONFIDENCE
from skillyard_server.ranking.calibration.weights import fit_weights
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS, fuse
from skillyard_server.ranking.row_weight import weight_of_rows

QUIET = {
    "trigger": 0.0,
    "exclusion": 0.0,
    "no_skill": 0.0,
    "far": 0.0,
    "stray": 0.0,
}
NOISE = {"head": 0.15, "verdict": 3.0, "likelihood": 0.5}


def trials(count, seed, **insight):
    """`insight` is how many deviations of its noise a signal adds to the right skill."""
    chance = np.random.default_rng(seed)

    def signals(right):
        noisy = {n: noise * (chance.normal() + right * insight[n]) for n, noise in NOISE.items()}
        return QUIET | noisy

    return [("c", {skill: signals(skill == "c") for skill in "abcde"}) for _ in range(count)]


def accuracy(weights, **insight):
    return np.mean(
        [fuse(each, weights).first == right for right, each in trials(600, 9, **insight)]
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("model", [0, -2], ids=["knows nothing", "misleads"])
def test_a_model_that_cannot_rank_does_no_harm(model, seed):
    insight = {"head": 2, "verdict": model, "likelihood": model}
    weights = fit_weights(trials(26, seed, **insight))
    assert accuracy(weights, **insight) >= accuracy(ENCODER_WEIGHTS, **insight) - 0.02


def test_a_model_that_ranks_well_takes_over():
    insight = {"head": 1.5, "verdict": 4, "likelihood": 0}
    weights = fit_weights(trials(64, 0, **insight))
    assert accuracy(weights, **insight) > 0.97 > 0.7 > accuracy(ENCODER_WEIGHTS, **insight)


def test_a_good_model_keeps_a_say_when_the_encoder_makes_no_mistake():
    weights = fit_weights(trials(64, 0, head=6, verdict=6, likelihood=0))
    assert weights["verdict"] * NOISE["verdict"] > 0.5 * weights["head"] * NOISE["head"]


def test_too_few_examples_leave_the_encoder_alone():
    assert fit_weights(trials(3, 0, head=0, verdict=5, likelihood=5)) == ENCODER_WEIGHTS


def evidence(count):
    chance = np.random.default_rng(0)
    rows = chance.uniform([0, -2, 0], [1, 6, 0.3], (count, 3))
    return [QUIET | dict(zip(["head", "lead", "no_skill"], row, strict=True)) for row in rows]


def test_refitting_finds_the_true_probabilities():
    rows = evidence(4000)
    truth = np.array([expit(-3 + 2 * row["head"] + 0.8 * row["lead"]) for row in rows])
    fitted = DEFAULT_CONFIDENCE.refit(rows, np.random.default_rng(1).random(len(rows)) < truth, 1)
    assert np.abs([fitted(row) for row in rows] - truth).max() < 0.06


@pytest.mark.parametrize("count", [1, 3])
def test_a_few_right_rows_do_not_make_everything_certain(count):
    fitted = DEFAULT_CONFIDENCE.refit(evidence(count), [True] * count, 1)
    assert fitted(QUIET | {"head": 0.1, "lead": -1.0, "no_skill": 0.2}) < 0.7


@pytest.mark.parametrize(("count", "most"), [(1, 0), (5, 0.001), (10, 0.001), (50, 0.1)])
def test_a_few_misses_hardly_move_the_confidence(count, most):
    row_weight = weight_of_rows([f"s{n % 20}" for n in range(count)], 20)
    fitted = DEFAULT_CONFIDENCE.refit(evidence(count), [False] * count, row_weight)
    assert max(abs(fitted(row) - DEFAULT_CONFIDENCE(row)) for row in evidence(100)) <= most + 1e-9


def test_trust_takes_many_rows_of_many_skills():
    assert weight_of_rows(["a"] * 1000, 20) == 0
    assert weight_of_rows(["a", "b"] * 500, 20) < 0.05
    assert weight_of_rows([f"s{n % 30}" for n in range(1000)], 5000) > 0.99
