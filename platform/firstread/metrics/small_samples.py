"""95% limits for figures that rest on few patients.

Resampling can only repeat the patients that there are, so one case, or a perfect score, would look certain. Each
function gives lower and upper limits, (..., 2), or NaN where there are enough patients for the bootstrap alone.
"""

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtri

FEW = 10
FEW_FOR_AUC = 30
_TAIL = 0.025


def _where(needed: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return np.where(needed[..., None], np.stack([lower, upper], axis=-1), np.nan)


def _clopper_pearson(share: np.ndarray, patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    yes, no = share * patients, (1 - share) * patients
    return np.where(yes == 0, 0, betaincinv(yes, no + 1, _TAIL)), np.where(
        no == 0, 1, betaincinv(yes + 1, no, 1 - _TAIL)
    )


def share_limits(share: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's exact limits, where few of the patients are on one side of a proportion."""
    return _where(np.minimum(share, 1 - share) * patients < FEW, *_clopper_pearson(share, patients))


def mean_score_limits(mean: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For a mean of few scores in [0, 1], such as Dice. These vary no more than a proportion does."""
    return _where(patients < FEW, *_clopper_pearson(mean, patients))


def f1_limits(f1: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """F1 is 2J / (1 + J), where J is the proportion of hits among the `patients` who are cases or are called so."""
    limits = share_limits(f1 / (2 - f1), patients)
    return 2 * limits / (1 + limits)


def per_case_limits(figure: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """For a figure that is divided by a small count of cases, from that count's exact Poisson limits."""
    lower, upper = (figure * cases / gammaincinv(*count) for count in ((cases + 1, 1 - _TAIL), (cases, _TAIL)))
    return _where(cases < FEW, lower, upper)


def auc_limits(auc: np.ndarray, cases: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """A score interval on Hanley and McNeil's variance: the true AUCs from which this one is no surprise."""

    def is_far(true: np.ndarray) -> np.ndarray:
        shared = ((cases + controls) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (auc - true) ** 2 * cases * controls > ndtri(_TAIL) ** 2 * true * (1 - true) * (1 + shared)

    inside, outside = np.stack([auc, auc]), np.stack([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(20):
        middle = (inside + outside) / 2
        far = is_far(middle)
        inside, outside = np.where(far, inside, middle), np.where(far, middle, outside)
    return _where((np.minimum(cases, controls) < FEW_FOR_AUC) | (auc == 0) | (auc == 1), *inside)
