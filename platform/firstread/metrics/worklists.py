"""What a score buys a reading list. As in `classification`, weights (N, R) give a figure for each resample."""

import numpy as np
from scipy.special import bdtr

from firstread.metrics.classification import ratio

_TAIL = 0.025


def share_set_aside(
    scores: np.ndarray, cases: np.ndarray, normals: np.ndarray, sensitivity: float, weights: np.ndarray
) -> np.ndarray:
    """The share of the normal films below the highest threshold that this share of the cases reach."""
    ordered = np.flatnonzero(cases)[np.argsort(scores[cases])]
    so_far = np.cumsum(weights[ordered], axis=0)
    missed = (so_far <= (1 - sensitivity) * so_far[-1] + 1e-9).sum(axis=0)
    thresholds = np.append(scores[ordered], np.nan)[missed]
    below = (weights[normals] * (scores[normals, None] < thresholds)).sum(axis=0)
    return np.where(np.isnan(thresholds), np.nan, ratio(below, weights[normals].sum(axis=0)))


def set_aside_limits(
    case_scores: np.ndarray, patients: int, normal_scores: np.ndarray, sensitivity: float
) -> np.ndarray:
    """The shares at the exact 95% limits of the threshold, which are two of the ordered cases.

    Resampling never draws a case lower than the lowest, so alone it would promise too much. At 99%, fewer than 368
    patients cannot bound the threshold from below, and the lower limit is 0.
    """
    at_most = bdtr(np.arange(patients + 1), patients, 1 - sensitivity)
    ranks = np.array([(at_most <= _TAIL).sum(), (at_most < 1 - _TAIL).sum() + 1])
    edges = np.concatenate([[-np.inf], np.sort(case_scores), [np.inf]])
    thresholds = edges[np.minimum(np.ceil(ranks * len(case_scores) / patients).astype(int), len(edges) - 1)]
    shares: np.ndarray = (normal_scores < thresholds[:, None]).mean(axis=1)
    return shares


def share_read_first(scores: np.ndarray, cases: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far down a list sorted by falling score the average case lies, from 0 to 1. In any order it is a half."""
    levels, level = np.unique(-scores, return_inverse=True)
    at_level = np.zeros((len(levels), weights.shape[1]))
    np.add.at(at_level, level, weights)
    places = (np.cumsum(at_level, axis=0) - at_level / 2) / at_level.sum(axis=0)
    return ratio((weights[cases] * places[level[cases]]).sum(axis=0), weights[cases].sum(axis=0))
