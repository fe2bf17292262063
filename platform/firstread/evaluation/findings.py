"""How well each finding is recognised: ranking, calls at a threshold fixed beforehand, and calibration."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firstread.lexicon import Lexicon
from firstread.metrics.bootstrap import DIGITS, Estimates, bootstrap, plain
from firstread.metrics.classification import (
    MIN_CASES,
    Confusion,
    WeightedAuc,
    best_f1,
    calibration_points,
    case_counts,
    cases_needed,
    mean_of_defined,
    ratio,
    roc_points,
)

AT_THRESHOLD = ("f1", "accuracy", "precision", "sensitivity", "specificity")


class Threshold(NamedTuple):
    value: float
    source: str


@dataclass(frozen=True)
class Outcomes:
    """The truth and the model's probabilities, both (N, C), for the findings that both know."""

    findings: list[str]
    truth: np.ndarray
    probabilities: np.ndarray
    patients: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Outcomes":
        return Outcomes(self.findings, self.truth[chosen], self.probabilities[chosen], self.patients[chosen])

    def only(self, findings: list[str]) -> "Outcomes":
        columns = [self.findings.index(name) for name in findings]
        return Outcomes(findings, self.truth[:, columns], self.probabilities[:, columns], self.patients)

    def counts(self) -> dict[str, int]:
        return {"images": len(self.patients), "patients": len(np.unique(self.patients))}


def thresholds_from(validation: Outcomes) -> dict[str, Threshold]:
    """The threshold with the best F1, for each finding that has enough validation cases to choose one."""
    enough = np.flatnonzero(case_counts(validation.truth, validation.patients) >= MIN_CASES)
    points = {validation.findings[c]: best_f1(validation.truth[:, c], validation.probabilities[:, c]) for c in enough}
    return {name: Threshold(point.threshold, "val rows") for name, point in points.items() if point}


def estimate(outcomes: Outcomes, thresholds: Mapping[str, Threshold], in_mean: Collection[str]) -> Estimates:
    """Every figure that has an interval: one row for each finding, or one figure over the findings `in_mean`."""
    truth, probabilities = outcomes.truth, outcomes.probabilities
    aucs = [WeightedAuc(*columns) for columns in zip(truth.T, probabilities.T, strict=True)]
    cuts = np.array([thresholds[name].value if name in thresholds else np.inf for name in outcomes.findings])
    # In the probabilities' own precision, so that a threshold taken from one of them calls that one.
    called = probabilities >= cuts.astype(probabilities.dtype)
    expected = np.where(truth >= 0, probabilities, 0).T
    averaged = np.array([name in in_mean for name in outcomes.findings], dtype=bool)
    has_negatives = (truth == 0).any(axis=0)

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        counts = Confusion.count(truth, called, weights)
        cases = counts.hits + counts.misses
        figures = {name: np.where(np.isfinite(cuts)[:, None], getattr(counts, name)(), np.nan) for name in AT_THRESHOLD}
        figures["auc"] = np.array([auc(weights) for auc in aucs]).reshape(cases.shape)
        figures["expected_over_observed"] = ratio(expected @ weights, cases)
        figures["f1"][cases == 0] = np.nan
        # A table of boxes lists only cases, and figures that depend on false alarms would be perfect by default.
        for name in ("f1", "accuracy", "precision", "expected_over_observed"):
            figures[name][~has_negatives] = np.nan
        means = {f"mean_{name}": mean_of_defined(figures[name][averaged]) for name in ("auc", "f1", "accuracy")}
        return {**figures, **means, "micro_f1": counts.pooled(has_negatives).f1()}

    return bootstrap(statistics, outcomes.patients)


def finding_entry(outcomes: Outcomes, estimates: Estimates, column: int) -> dict[str, Any]:
    truth, probabilities = outcomes.truth[:, column], outcomes.probabilities[:, column]
    return {
        "images": int((truth >= 0).sum()),
        "cases": int((truth == 1).sum()),
        "case_patients": len(np.unique(outcomes.patients[truth == 1])),
        "expected_cases": round(float(probabilities[truth >= 0].sum(dtype=float)), 1),
        **estimates.entries("auc", *AT_THRESHOLD, "expected_over_observed", at=column),
    }


def _curves(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    return {
        "roc": roc_points(truth, probabilities).round(3).tolist(),
        "calibration": calibration_points(truth, probabilities).round(DIGITS).tolist(),
    }


def repeated_parents(outcomes: Outcomes, lexicon: Lexicon) -> dict[str, str]:
    """Each parent whose cases are exactly one descendant's, and that descendant. A mean would count them twice."""
    cases = {name: truth == 1 for name, truth in zip(outcomes.findings, outcomes.truth.T, strict=True)}
    return {
        parent: name
        for name in outcomes.findings
        if name in lexicon.findings and cases[name].any()
        for parent in lexicon.ancestors(name)
        if parent in cases and np.array_equal(cases[parent], cases[name])
    }


def score_findings(
    outcomes: Outcomes, thresholds: Mapping[str, Threshold], repeats: Mapping[str, str] | None = None
) -> dict[str, Any]:
    counts = case_counts(outcomes.truth, outcomes.patients)
    needed = cases_needed(counts)
    enough = [name for name, count in zip(outcomes.findings, counts, strict=True) if count >= needed]
    repeats = {parent: name for parent, name in (repeats or {}).items() if parent in enough and name in enough}
    in_mean = [name for name in enough if name not in repeats]
    estimates = estimate(outcomes, thresholds, in_mean)

    findings = {}
    for column, name in enumerate(outcomes.findings):
        truth, probabilities = outcomes.truth[:, column], outcomes.probabilities[:, column]
        threshold = thresholds.get(name)
        best = best_f1(truth, probabilities) if counts[column] else None
        findings[name] = {
            **finding_entry(outcomes, estimates, column),
            "threshold": threshold and plain(threshold.value),
            "threshold_from": threshold and threshold.source,
            "best_on_test": best and {"f1": plain(best.f1), "accuracy": plain(best.accuracy)},
            **(_curves(truth, probabilities) if name in in_mean else {}),
        }
    best_on_test = {
        f"mean_{figure}": plain(mean_of_defined(np.array([findings[name]["best_on_test"][figure] for name in in_mean])))
        for figure in ("f1", "accuracy")
    }
    return {
        **estimates.entries("mean_auc", "mean_f1", "mean_accuracy", "micro_f1"),
        "best_on_test": best_on_test,
        "min_cases": needed,
        "in_mean": in_mean,
        "too_few_cases": [name for name in outcomes.findings if name not in enough],
        "same_cases_as": repeats,
        "findings": findings,
    }
