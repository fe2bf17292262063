"""95% intervals from resampling patients, since one patient's films are not independent cases."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

RESAMPLES = 1000
DIGITS = 4
_WEIGHTS_AT_ONCE = 4_000_000

Statistics = Callable[[np.ndarray], dict[str, np.ndarray]]
"""From a weight for each case and resample (N, R) to named figures (..., R), with NaN for the undefined."""


def plain(value: Any) -> float | None:
    """A figure as JSON holds it."""
    return round(float(value), DIGITS) if value is not None and np.isfinite(value) else None


class Estimates(NamedTuple):
    values: dict[str, np.ndarray]
    resampled: dict[str, np.ndarray]

    def entries(self, *names: str, at: int | tuple[()] = ()) -> dict[str, Any]:
        """`name` and `name_interval` for each name; `at` picks one row of figures that have several."""
        entries: dict[str, Any] = {}
        for name in names:
            draws = self.resampled[name][at]
            draws = draws[np.isfinite(draws)]
            entries[name] = plain(self.values[name][at])
            entries[f"{name}_interval"] = [*map(plain, np.quantile(draws, [0.025, 0.975]))] if len(draws) else None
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
