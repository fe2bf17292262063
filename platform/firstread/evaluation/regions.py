"""How well findings are located: the pointing game, Dice and IoU against boxes or masks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from firstread.metrics.bootstrap import bootstrap, plain
from firstread.metrics.classification import MIN_CASES, mean_of_defined, patients_in, ratio
from firstread.metrics.grounding import Areas, dice, enlarge, iou, points_inside
from firstread.metrics.small_samples import mean_score_limits, share_limits

SIDE = 256
"""Regions are compared at this size whatever the model reads, so that models can be compared."""
FIGURES = ("pointing_game", "dice", "iou")


class Scale(NamedTuple):
    """The levels at which a kind of map may be cut, and the one used when validation data does not choose."""

    unit: str
    levels: np.ndarray
    usual: float
    usual_source: str


HEAT = Scale("times a flat map", 2.0 ** (np.arange(-32, 57) / 8), 2.0, "fixed")
PIXEL_PROBABILITY = Scale("probability", np.arange(1, 50) / 50, 0.5, "model")


class Located(NamedTuple):
    """One finding in one image, against its true region. That region may be empty."""

    finding: str
    patient: str
    drawn: bool
    """Whether the map counts as drawn. A heat map always marks something, so it depends on the call."""
    pointed: bool
    areas: Areas

    @classmethod
    def measure(
        cls,
        finding: str,
        patient: str,
        drawn: bool,
        *,
        grid: np.ndarray,
        peak: np.ndarray,
        mask: np.ndarray,
        scale: Scale,
    ) -> "Located":
        values = enlarge(grid * grid.size if scale is HEAT else grid, SIDE, SIDE)
        return cls(finding, patient, drawn, points_inside(peak, mask), Areas.sweep(values, mask, scale.levels))


def _best_level(cases: Sequence[Located]) -> tuple[int, float]:
    """The level with the best mean Dice on these very cases, and that Dice."""
    means = mean_of_defined(np.array([dice(*case.areas) for case in cases]))
    return int(np.argmax(means)), float(means.max())


def _with_region(cases: Sequence[Located], finding: str | None = None) -> list[Located]:
    return [case for case in cases if case.areas.true[0] and finding in (None, case.finding)]


def _choose_level(finding: str, validation: Sequence[Located], scale: Scale) -> tuple[int, str]:
    if scale is HEAT:
        for cases, source in (
            (_with_region(validation, finding), "val rows"),
            (_with_region(validation), "all val rows"),
        ):
            if len(cases) >= MIN_CASES:
                return _best_level(cases)[0], source
    return int(np.searchsorted(scale.levels, scale.usual)), scale.usual_source


def score_regions(test: Sequence[Located], validation: Sequence[Located], scale: Scale) -> dict[str, Any]:
    """Dice and IoU are means over the regions that are not empty. `pooled_dice` also pays for false alarms."""
    findings = sorted({case.finding for case in test})
    levels = {finding: _choose_level(finding, validation, scale) for finding in findings}
    overlap = np.array([case.areas.overlap[levels[case.finding][0]] for case in test])
    predicted = np.array([case.areas.predicted[levels[case.finding][0]] for case in test])
    true = np.array([case.areas.true[0] for case in test])
    drawn = (predicted > 0) & np.array([case.drawn for case in test])
    filled = true > 0
    fractions = {
        "pointing_game": (np.array([case.pointed for case in test]), filled),
        "dice": (np.nan_to_num(dice(overlap, predicted, true)), filled),
        "iou": (np.nan_to_num(iou(overlap, predicted, true)), filled),
        "pooled_dice": (2 * overlap * drawn, predicted * drawn + true),
        "false_alarm_rate": (drawn & ~filled, ~filled),
    }
    member = np.array([[case.finding == name for case in test] for name in findings] + [[True] * len(test)])

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        figures = {
            name: ratio((member * above) @ weights, (member * below) @ weights)
            for name, (above, below) in fractions.items()
        }
        return figures | {f"mean_{name}": mean_of_defined(figures[name][:-1]) for name in FIGURES}

    patients = np.array([case.patient for case in test])
    estimates = bootstrap(statistics, patients)
    for name, (_, below) in fractions.items():
        limits = share_limits if name in ("pointing_game", "false_alarm_rate") else mean_score_limits
        estimates.limits[name] = limits(estimates.values[name], patients_in((member & (below > 0)).T, patients))
    for name in FIGURES:
        estimates.widen_mean(f"mean_{name}", name, range(len(findings)))
    best = {name: _best_level(cases)[1] for name in findings if (cases := _with_region(test, name))}
    counts = (member & filled).sum(axis=1)

    def entry(row: int, best_dice: Any) -> dict[str, Any]:
        return {
            "regions": int(counts[row]),
            "empty_regions": int((member[row] & ~filled).sum()),
            **estimates.entries(*fractions, at=row),
            "best_on_test": {"dice": plain(best_dice)},
        }

    best_overall = ratio(np.dot([best.get(name, 0) for name in findings], counts[:-1]), counts[-1])
    return {
        **entry(-1, best_overall),
        **estimates.entries(*(f"mean_{name}" for name in FIGURES)),
        "threshold_unit": scale.unit,
        "findings": {
            name: {
                **entry(row, best.get(name)),
                "threshold": plain(scale.levels[levels[name][0]]),
                "threshold_from": levels[name][1],
            }
            for row, name in enumerate(findings)
        },
    }
