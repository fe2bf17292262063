"""The points of one finding's ROC and calibration curves. Truth is 1, 0 or negative (skipped)."""

import numpy as np

from firstread.metrics.classification import MIN_CASES

CALIBRATION_BINS = 10


def roc_points(truth: np.ndarray, scores: np.ndarray, most: int = 100) -> np.ndarray:
    """Rows of (false positive rate, sensitivity), thinned evenly along the curve's length."""
    from sklearn.metrics import roc_curve

    points = np.column_stack(roc_curve(truth[truth >= 0], scores[truth >= 0])[:2])
    kept = np.searchsorted(points.sum(axis=1), np.linspace(0, 2, most))
    return points[np.unique(kept)]


def calibration_points(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Rows of (mean probability, share with the finding), for bins of about equal size."""
    from sklearn.calibration import calibration_curve

    known = truth >= 0
    bins = int(np.clip(known.sum() // (2 * MIN_CASES), 1, CALIBRATION_BINS))
    observed, predicted = calibration_curve(truth[known], probabilities[known], n_bins=bins, strategy="quantile")
    return np.column_stack([predicted, observed])
