"""What `abnormal` and `urgency` buy: normal films set aside, and critical cases reached sooner."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from firstread.drafting.triage import ABNORMAL, SET_ASIDE_SENSITIVITY, URGENCY, any_of, labelled_for
from firstread.evaluation.findings import estimate
from firstread.evaluation.outcomes import NOT_ASSESSED, Outcomes
from firstread.lexicon import Lexicon
from firstread.metrics.bootstrap import bootstrap, plain
from firstread.metrics.classification import ratio
from firstread.metrics.small_samples import mean_score_limits, share_limits
from firstread.metrics.worklists import set_aside_limits, share_read_first, share_set_aside


def _as_finding(name: str, truth: np.ndarray, scores: np.ndarray, patients: np.ndarray) -> dict[str, Any]:
    alone = Outcomes([name], truth[:, None], scores[:, None], np.full((len(truth), 1), NOT_ASSESSED), patients)
    return {
        "images": int((truth >= 0).sum()),
        "cases": int((truth == 1).sum()),
        "expected_cases": round(float(scores[truth >= 0].sum()), 1),
        **estimate(alone, ()).entries("auc", "expected_over_observed", at=0),
    }


def _set_aside(
    scores: np.ndarray, critical: np.ndarray, normal: np.ndarray, patients: np.ndarray, threshold: float | None
) -> dict[str, Any]:
    """At the best threshold for these very images, and at the one that the model brings from its validation."""
    below = scores < (threshold or 0)

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "share": share_set_aside(scores, critical, normal, SET_ASIDE_SENSITIVITY, weights),
            "normals": ratio((normal & below) @ weights, normal @ weights),
            "sensitivity": ratio((critical & ~below) @ weights, critical @ weights),
        }

    cases, controls = (len(np.unique(patients[rows])) for rows in (critical, normal))
    estimates = bootstrap(statistics, patients)
    estimates.limits = {
        "share": set_aside_limits(scores[critical], cases, scores[normal], SET_ASIDE_SENSITIVITY),
        "normals": share_limits(estimates.values["normals"], np.array(controls)),
        "sensitivity": share_limits(estimates.values["sensitivity"], np.array(cases)),
    }
    at_threshold = {
        "threshold": plain(threshold),
        "missed": int((critical & below).sum()),
        **estimates.entries("normals", "sensitivity"),
    }
    return {
        "sensitivity": SET_ASIDE_SENSITIVITY,
        "critical_cases": int(critical.sum()),
        "normal_films": int(normal.sum()),
        **estimates.entries("share"),
        "at_model_threshold": None if threshold is None else at_threshold,
    }


def _worklist(scores: np.ndarray, critical: np.ndarray, patients: np.ndarray) -> dict[str, Any]:
    estimates = bootstrap(lambda weights: {"place": share_read_first(scores, critical, weights)}, patients)
    estimates.limits = {
        "place": mean_score_limits(estimates.values["place"], np.array(len(np.unique(patients[critical]))))
    }
    return {
        "critical_cases": int(critical.sum()),
        "images": len(scores),
        **estimates.entries("place"),
        "place_unsorted": 0.5,
        # With every critical case at the top.
        "place_at_best": plain(critical.mean() / 2),
    }


def score_triage(
    outcomes: Outcomes, scores: Mapping[str, np.ndarray], threshold: float | None, lexicon: Lexicon
) -> dict[str, Any]:
    """Every critical finding that the truth gives counts, whether or not the model can assess it."""
    findings, patients, scored = outcomes.findings, outcomes.patients, dict[str, Any]()
    labelled = {name: labelled_for(name, findings, outcomes.truth, lexicon) for name in (ABNORMAL, URGENCY)}
    truths = {name: any_of(chosen, findings, outcomes.truth) for name, chosen in labelled.items() if chosen}
    for name in (name for name in truths if name in scores):
        scored[name] = _as_finding(name, truths[name], scores[name], patients) | {"labelled": labelled[name]}
    if URGENCY in truths and (critical := truths[URGENCY] == 1).any():
        if ABNORMAL in scored and (normal := truths[ABNORMAL] == 0).any():
            scored["set_aside"] = _set_aside(scores[ABNORMAL], critical, normal, patients, threshold)
        if URGENCY in scored:
            scored["worklist"] = _worklist(scores[URGENCY], critical, patients)
    return scored
