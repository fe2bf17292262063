import numpy as np
import pytest

from firstread.metrics.classification import auc
from firstread.metrics.curves import calibration_points, roc_points


@pytest.mark.parametrize("seed", range(5))
def test_the_thinned_roc_curve_keeps_its_ends_and_its_area(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(-1, 2, 5000)
    scores = random.normal(truth)
    points = roc_points(truth, scores)
    assert len(points) <= 100
    assert points[[0, -1]].tolist() == [[0, 0], [1, 1]]
    assert np.trapezoid(points[:, 1], points[:, 0]) == pytest.approx(auc(truth, scores), abs=0.002)


def test_calibration_bins_hold_the_mean_probability_and_the_observed_share():
    truth = np.array([1] * 2 + [0] * 18 + [1] * 10 + [0] * 10 + [-1])
    probabilities = np.array([0.1] * 20 + [0.9] * 21)
    np.testing.assert_allclose(calibration_points(truth, probabilities), [[0.1, 0.1], [0.9, 0.5]])
