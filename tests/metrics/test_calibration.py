import numpy as np
import pytest

from firstread.metrics.calibration import Calibration, sigmoid


def test_overconfident_and_shifted_scores_get_their_true_probabilities_back():
    random = np.random.default_rng(0)
    true_logits = random.normal([-2, -3], 1.5, (20_000, 2))
    truth = (random.random(true_logits.shape) < sigmoid(true_logits)).astype(np.int8)
    given = 3 * true_logits + 4
    calibration = Calibration.fit(given[:4000], truth[:4000], truth[4000:], [True, True])
    assert np.abs(calibration.probabilities(given) - sigmoid(true_logits)).mean() < 0.01


def test_a_finding_that_cannot_be_checked_is_not_called_calibrated():
    logits = np.random.default_rng(0).normal(size=(50, 3))
    truth, train = np.zeros((50, 3), np.int8), np.zeros((950, 3), np.int8)
    truth[:, 0], train[:10, 1] = logits[:, 0] > 0, 1
    calibration = Calibration.fit(logits, truth, train, [True, True, False])
    probabilities = calibration.probabilities(logits)
    assert calibration.calibrated == [True, False, False]
    assert probabilities[:, 1].mean() == pytest.approx(0.01, rel=0.01)
    assert probabilities[:, 2] == pytest.approx(sigmoid(logits[:, 2]))


@pytest.mark.parametrize("training_cases", [100, 300])
def test_a_sure_model_stays_sure_when_validation_has_another_prevalence(training_cases):
    truth, train = (np.arange(100) < 20).astype(np.int8)[:, None], (np.arange(1000) < training_cases)[:, None]
    logits = np.random.default_rng(0).normal(12.0 * truth - 6)
    probabilities = Calibration.fit(logits, truth, train.astype(np.int8), [True]).probabilities(logits)
    assert np.abs(probabilities - truth).max() < 0.05
