"""Platt scaling that stays sane with a handful of validation cases."""

from collections.abc import Sequence

import msgspec
import numpy as np

_SLOPE_SPREAD = 0.25
"""How far a finding's slope is expected to lie from the common one, as a standard deviation of its logarithm."""
_MAX_SLOPE = 4.0
_MAX_SAMPLE = 2000


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


class Calibration(msgspec.Struct):
    slopes: list[float]
    intercepts: list[float]
    calibrated: list[bool]

    @classmethod
    def fit(cls, logits: np.ndarray, truth: np.ndarray, train_truth: np.ndarray, seen: Sequence[bool]) -> "Calibration":
        """From validation logits and truth, (N, C). Findings not seen, or with one class there, are left as they are.

        Validation cases are weighted to the finding's prevalence over training and validation together, which is known
        far better than validation alone could tell it. Slopes are drawn toward a common one.
        """
        both = np.concatenate([truth, train_truth])
        prevalence = (both == 1).sum(0) / np.maximum((both >= 0).sum(0), 1)
        usable = np.array(seen) & (truth == 1).any(0) & (truth == 0).any(0)
        columns = {int(c): (logits[truth[:, c] >= 0, c], truth[truth[:, c] >= 0, c]) for c in np.flatnonzero(usable)}
        candidates = np.geomspace(1 / _MAX_SLOPE**2, _MAX_SLOPE, 49)
        curves = {c: _profile(*columns[c], prevalence[c], candidates) for c in columns}
        common = candidates[np.argmin(sum((losses for losses, _ in curves.values()), np.log(candidates) ** 2))]
        fitted = cls([1.0] * len(usable), [0.0] * len(usable), usable.tolist())
        for column in np.flatnonzero(seen).tolist():
            if column in curves:
                losses, intercepts = curves[column]
                best = np.argmin(losses + (np.log(candidates / common) / _SLOPE_SPREAD) ** 2 / 2)
                fitted.slopes[column], fitted.intercepts[column] = float(candidates[best]), float(intercepts[best])
            else:
                # Too rare to check, but its score should still be as small as the finding is rare.
                fitted.slopes[column] = float(common)
                fitted.intercepts[column] = float(_intercepts(common * logits[None, :, column], prevalence[column])[0])
        return fitted

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        slopes, intercepts = self.scaling(logits.shape[1])
        return sigmoid(logits * slopes + intercepts)

    def scaling(self, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Slopes and intercepts. Columns past the fitted ones belong to described findings, and stay as they are."""
        extra = (0, columns - len(self.slopes))
        return np.pad(self.slopes, extra, constant_values=1), np.pad(self.intercepts, extra)


def _intercepts(scaled: np.ndarray, prevalence: float, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row of logits, the shift that gives this weighted mean probability, by bisection."""
    low, high = -scaled.max(1) - 20, -scaled.min(1) + 20
    for _ in range(20):
        middle = (low + high) / 2
        above = np.average(sigmoid(scaled + middle[:, None]), 1, weights) > prevalence
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return (low + high) / 2


def _profile(logits: np.ndarray, truth: np.ndarray, prevalence: float, slopes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The log loss and the intercept that go with each slope, with the two classes weighted to `prevalence`."""
    # In a large validation set, evenly spaced ranks stand for each class.
    classes = [np.sort(logits[truth == value]) for value in (0, 1)]
    classes = [each[(len(each) // _MAX_SAMPLE + 1) // 2 :: len(each) // _MAX_SAMPLE + 1] for each in classes]
    sizes = [len(each) for each in classes]
    weights = np.repeat(len(truth) * np.array([1 - prevalence, prevalence]) / sizes, sizes)
    scaled = slopes[:, None] * np.concatenate(classes)
    intercepts = _intercepts(scaled, prevalence, weights)
    return np.logaddexp(0, np.repeat([1, -1], sizes) * (scaled + intercepts[:, None])) @ weights, intercepts
