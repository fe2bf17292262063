"""How well each finding is recognised: its ranking, the model's own calls, and its calibration."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from firstread.core.records import Call
from firstread.evaluation.outcomes import ABSENT, CALLS, NOT_ASSESSED, PRESENT, SUGGESTED, Outcomes
from firstread.lexicon import Lexicon
from firstread.metrics.bootstrap import DIGITS, Estimates, bootstrap, plain
from firstread.metrics.classification import (
    MIN_CASES,
    Confusion,
    WeightedAuc,
    best_f1,
    case_counts,
    cases_needed,
    mean_of_defined,
    patients_in,
    ratio,
)
from firstread.metrics.curves import calibration_points, roc_points
from firstread.metrics.small_samples import auc_limits, f1_limits, per_case_limits, share_limits

AT_THRESHOLD = ("f1", "accuracy", "precision", "sensitivity", "specificity")
"""These count `present` as a yes, and every other call as a no."""
_AVERAGED = ("auc", "f1", "accuracy")


def _small_sample_limits(outcomes: Outcomes, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    has, lacks, known = outcomes.truth == 1, outcomes.truth == 0, outcomes.truth >= 0
    called, denied = known & (outcomes.calls == PRESENT), known & (outcomes.calls == ABSENT)
    among = {"sensitivity": has, "specificity": lacks, "accuracy": known, "precision": called, "npv": denied}
    patients = {name: patients_in(images, outcomes.patients) for name, images in among.items()}
    cases, controls = patients["sensitivity"], patients["specificity"]
    return {name: share_limits(values[name], count) for name, count in patients.items()} | {
        "auc": auc_limits(values["auc"], cases, controls),
        "f1": f1_limits(values["f1"], patients_in(has | called, outcomes.patients)),
        "expected_over_observed": per_case_limits(values["expected_over_observed"], cases),
    }


def estimate(outcomes: Outcomes, in_mean: Collection[str]) -> Estimates:
    """Every figure that has an interval: one row for each finding, or one figure over the findings `in_mean`."""
    truth, probabilities = outcomes.truth, outcomes.probabilities
    aucs = [WeightedAuc(*columns) for columns in zip(truth.T, probabilities.T, strict=True)]
    expected = np.where(truth >= 0, probabilities, 0).T
    averaged = np.array([name in in_mean for name in outcomes.findings], dtype=bool)
    assessed = (outcomes.calls != NOT_ASSESSED).any(axis=0)
    called, denied = outcomes.calls == PRESENT, (outcomes.calls == ABSENT) & (truth >= 0)
    denied_cases = csr_array((denied & (truth == 1)).T, dtype=float)
    has_negatives = (truth == 0).any(axis=0)

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        counts = Confusion.count(truth, called, weights)
        cases = counts.hits + counts.misses
        figures = {name: np.where(assessed[:, None], getattr(counts, name)(), np.nan) for name in AT_THRESHOLD}
        figures["npv"] = 1 - ratio(denied_cases @ weights, denied.T @ weights)
        figures["auc"] = np.array([auc(weights) for auc in aucs]).reshape(cases.shape)
        figures["expected_over_observed"] = ratio(expected @ weights, cases)
        figures["f1"][cases == 0] = np.nan
        # A table of boxes lists only cases, and figures that depend on false alarms would be perfect by default.
        for name in ("f1", "accuracy", "precision", "npv", "expected_over_observed"):
            figures[name][~has_negatives] = np.nan
        means = {f"mean_{name}": mean_of_defined(figures[name][averaged]) for name in _AVERAGED}
        return {**figures, **means, "micro_f1": counts.pooled(has_negatives).f1()}

    estimates = bootstrap(statistics, outcomes.patients)
    estimates.limits = _small_sample_limits(outcomes, estimates.values)
    for name in _AVERAGED:
        estimates.widen_mean(f"mean_{name}", name, np.flatnonzero(averaged).tolist())
    return estimates


def _by_call(calls: np.ndarray) -> dict[str, int]:
    counts = np.bincount(calls, minlength=len(CALLS))
    return {call.value: int(counts[[each is call for each in CALLS]].sum()) for call in Call}


def finding_entry(outcomes: Outcomes, estimates: Estimates, column: int) -> dict[str, Any]:
    truth, probabilities, calls = (
        outcomes.truth[:, column],
        outcomes.probabilities[:, column],
        outcomes.calls[:, column],
    )
    figures = estimates.entries("auc", *AT_THRESHOLD, "expected_over_observed", at=column)
    return {
        "images": int((truth >= 0).sum()),
        "cases": int((truth == 1).sum()),
        "case_patients": len(np.unique(outcomes.patients[truth == 1])),
        "expected_cases": round(float(probabilities[truth >= 0].sum(dtype=float)), 1),
        **figures,
        "safety": {
            "cases": _by_call(calls[truth == 1]),
            "non_cases": _by_call(calls[truth == 0]),
            "suggested": {
                "cases": int((calls[truth == 1] == SUGGESTED).sum()),
                "non_cases": int((calls[truth == 0] == SUGGESTED).sum()),
            },
            "ppv": figures["precision"],
            "ppv_interval": figures["precision_interval"],
            **estimates.entries("npv", at=column),
        },
    }


def refitted_thresholds(validation: Outcomes) -> dict[str, float]:
    """The threshold with the best F1, for each finding that has enough validation cases to choose one."""
    enough = np.flatnonzero(case_counts(validation.truth, validation.patients) >= MIN_CASES)
    points = {validation.findings[c]: best_f1(validation.truth[:, c], validation.probabilities[:, c]) for c in enough}
    return {name: point.threshold for name, point in points.items() if point}


def score_refitted(outcomes: Outcomes, thresholds: Mapping[str, float]) -> dict[str, dict[str, Any]]:
    """What other thresholds than the model's would give."""
    outcomes = outcomes.only([name for name in outcomes.findings if name in thresholds])
    if not outcomes.findings:
        return {}
    # In the probabilities' own precision, so that a threshold taken from one of them calls that one.
    cuts = np.array([thresholds[name] for name in outcomes.findings], outcomes.probabilities.dtype)
    estimates = estimate(replace(outcomes, calls=np.where(outcomes.probabilities >= cuts, PRESENT, ABSENT)), ())
    return {
        name: {"threshold": plain(cuts[column]), "threshold_from": "val rows"}
        | estimates.entries(*AT_THRESHOLD, at=column)
        for column, name in enumerate(outcomes.findings)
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


def score_findings(outcomes: Outcomes, repeats: Mapping[str, str] | None = None) -> dict[str, Any]:
    counts = case_counts(outcomes.truth, outcomes.patients)
    needed = cases_needed(counts)
    enough = [name for name, count in zip(outcomes.findings, counts, strict=True) if count >= needed]
    repeats = {parent: name for parent, name in (repeats or {}).items() if parent in enough and name in enough}
    in_mean = [name for name in enough if name not in repeats]
    estimates = estimate(outcomes, in_mean)

    findings = {}
    for column, name in enumerate(outcomes.findings):
        truth, probabilities = outcomes.truth[:, column], outcomes.probabilities[:, column]
        best = best_f1(truth, probabilities) if counts[column] else None
        findings[name] = {
            **finding_entry(outcomes, estimates, column),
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
