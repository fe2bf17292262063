"""95% intervals from resampling patients, since one patient's films are not independent cases."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

RESAMPLES = 1000
DIGITS = 4
_WEIGHTS_AT_ONCE = 4_000_000

Row = int | tuple[()]
Statistics = Callable[[np.ndarray], dict[str, np.ndarray]]
"""From a weight for each case and resample (N, R) to named figures (..., R), with NaN for the undefined."""


def plain(value: Any) -> float | None:
    """A figure as JSON holds it."""
    return round(float(value), DIGITS) if value is not None and np.isfinite(value) else None


@dataclass
class Estimates:
    values: dict[str, np.ndarray]
    resampled: dict[str, np.ndarray]
    limits: dict[str, np.ndarray] = field(default_factory=dict)
    """Ends (..., 2) that a figure's interval must reach, from `small_samples`. NaN asks for nothing."""

    def _percentiles(self, name: str, at: Row) -> np.ndarray:
        draws = self.resampled[name][at]
        draws = draws[np.isfinite(draws)]
        return np.quantile(draws, [0.025, 0.975]) if len(draws) else np.full(2, np.nan)

    def _interval(self, name: str, at: Row) -> np.ndarray:
        ends = self._percentiles(name, at)
        limits = self.limits[name][at] if name in self.limits else ends
        return np.array([np.fmin(ends[0], limits[0]), np.fmax(ends[1], limits[1])])

    def widen_mean(self, mean: str, name: str, rows: Iterable[int]) -> None:
        """Add to the mean of some rows of a figure in [0, 1] the variance that those rows' limits added to theirs."""
        values = self.values[name]
        defined = [row for row in rows if np.isfinite(values[row])]
        added = [
            (self._interval(name, row) - values[row]) ** 2 - (self._percentiles(name, row) - values[row]) ** 2
            for row in defined
            if np.isfinite(self.limits[name][row]).all()
        ]
        if added:
            own = (self._percentiles(mean, ()) - self.values[mean]) ** 2
            reach = np.sqrt(own + np.maximum(added, 0).sum(axis=0) / len(defined) ** 2)
            self.limits[mean] = np.clip(self.values[mean] + reach * [-1, 1], 0, 1)

    def entries(self, *names: str, at: Row = ()) -> dict[str, Any]:
        """`name` and `name_interval` for each name; `at` picks one row of figures that have several."""
        entries: dict[str, Any] = {}
        for name in names:
            ends = [*map(plain, self._interval(name, at))]
            entries[name] = plain(self.values[name][at])
            entries[f"{name}_interval"] = None if None in (entries[name], *ends) else ends
        return entries


def bootstrap(statistics: Statistics, patients: Sequence[Any] | np.ndarray, resamples: int = RESAMPLES) -> Estimates:
    """The figures on all cases, and on seeded resamples of their patients. The order of the cases does not matter."""
    distinct, owner = np.unique(np.asarray(patients), return_inverse=True)
    count = len(distinct)
    values = {name: figure[..., 0] for name, figure in statistics(np.ones((len(owner), 1))).items()}
    resampled = {name: np.full((*np.shape(value), resamples), np.nan) for name, value in values.items()}
    if count < 2:
        return Estimates(values, resampled)
    random = np.random.default_rng(0)
    step = max(1, _WEIGHTS_AT_ONCE // len(owner))
    for start in range(0, resamples, step):
        width = min(step, resamples - start)
        drawn = random.integers(count, size=(width, count)) * width + np.arange(width)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=count * width).reshape(count, width)
        for name, figure in statistics(times_drawn.astype(float)[owner]).items():
            resampled[name][..., start : start + width] = figure
    return Estimates(values, resampled)
