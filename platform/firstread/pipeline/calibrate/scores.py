"""The calibrated model's scores on the films that it was calibrated on, for its card."""

from typing import Any

import numpy as np

from firstread.evaluation.card import CALIBRATION_ROWS, card_groups
from firstread.evaluation.examples import Facts
from firstread.evaluation.lineage import Cohort
from firstread.evaluation.observer import Observer
from firstread.evaluation.sample import Sample
from firstread.evaluation.scoring import FROM_REPORTS
from firstread.evaluation.sites import score_sample
from firstread.metrics.bootstrap import RESAMPLES
from firstread.pipeline.validation import Validation


def calibration_metrics(observer: Observer, validation: Validation, cohort: Cohort) -> dict[str, Any]:
    """In the form of metrics.json, for the model's own site."""
    own, by, model = np.flatnonzero(validation.sites == 0), card_groups(cohort), observer.model
    rows = validation.shards.rows(validation.split).select(["patient_id", "view", *by]).take(validation.rows[own])
    probabilities, kinds = validation.scores["probabilities"][own], validation.shards.summary.kinds
    sample = Sample(
        model.findings,
        facts=[Facts(0, "", row["patient_id"], row["view"], None, row) for row in rows.to_pylist()],
        truth=list(validation.targets[own]),
        probabilities=list(probabilities),
        calls=list(observer.calls_of(model.findings, probabilities, model.findings)),
        located=[[] for _ in own],
        triage={name: [*scores] for name, scores in model.triage.probabilities(model.findings, probabilities).items()},
    )
    truth = "; ".join(FROM_REPORTS if kind == "reports" else f"the site's {kind}" for kind in kinds)
    scores = score_sample(observer, sample, dict.fromkeys(model.findings, truth), by)
    return {
        "model": observer.model_entry(),
        "split": CALIBRATION_ROWS,
        CALIBRATION_ROWS: scores,
        "truth": truth,
        "left_out": {},
        "resamples": RESAMPLES,
    }
