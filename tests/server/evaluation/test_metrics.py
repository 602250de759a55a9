import pytest

from skillyard_server.evaluation.metrics import (
    Bin,
    calibration_error,
    coverage,
    reliability,
    reliability_table,
)


def test_a_bin_holds_its_lower_edge_and_the_last_holds_one():
    bins = reliability([0.0, 0.5, 0.9, 1.0], [False, True, False, True])
    assert [each.count for each in bins] == [1, 0, 0, 0, 0, 1, 0, 0, 0, 2]
    assert bins[9] == Bin(0.9, 1.0, 2, pytest.approx(0.95), 0.5)


@pytest.mark.parametrize(
    ("confidences", "right", "error"),
    [
        pytest.param([0.75] * 4, [True, True, True, False], 0, id="honest"),
        pytest.param([1.0, 1.0], [False, False], 1, id="sure and wrong"),
        pytest.param([0.9, 0.9, 0.9, 0.1], [True] * 4, 0.3, id="bins weigh by size"),
        pytest.param([0.9, 0.1], [False, True], 0.9, id="bins do not cancel"),
        pytest.param([], [], 0, id="no rows"),
    ],
)
def test_calibration_error(confidences, right, error):
    assert calibration_error(confidences, right) == pytest.approx(error)


@pytest.mark.parametrize(
    ("confidences", "right", "in_scope", "share"),
    [
        pytest.param([0.9, 0.8, 0.1], [True, True, False], 4, 0.5, id="stops at the error"),
        pytest.param([0.9, 0.9], [True, False], 2, 0, id="ties enter together"),
        pytest.param([1.0] + [0.5] * 19, [False] + [True] * 19, 20, 0.95, id="early error"),
        pytest.param([0.3], [False], 0, 0, id="nothing in scope"),
    ],
)
def test_coverage(confidences, right, in_scope, share):
    assert coverage(confidences, right, in_scope) == share


def test_the_table_shows_no_figures_for_an_empty_bin():
    lines = reliability_table(reliability([0.92, 0.98], [True, False])).splitlines()
    assert lines[1].split() == ["0.0", "to", "0.1", "0", "-", "-"]
    assert lines[10].split() == ["0.9", "to", "1.0", "2", "0.95", "0.50", "#" * 10]
