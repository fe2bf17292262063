"""Fits a model to one site's films by `run`'s own rules. What they cannot check stays as it was, and is marked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firstread.core.errors import FirstreadError
from firstread.core.records import Call
from firstread.datasets.shards import Shards
from firstread.drafting import CallRule, DecisionRule
from firstread.drafting.calls import patient_numbers
from firstread.drafting.evidence import Evidence
from firstread.drafting.labels import SIDE
from firstread.drafting.triage import Triage, any_of, log_odds_of_any
from firstread.evaluation.observer import Observer
from firstread.images import ADULT_AGE
from firstread.images.tags import is_child
from firstread.metrics.calibration import Calibration
from firstread.pipeline.calibrate.films import SPLIT
from firstread.pipeline.validation import MIN_CHILDREN, Validation, calibrate, split_annotations, with_calibration
from firstread.settings.drafts import DraftSettings

_BY_FINDING = ("thresholds", "rule_outs", "suggest_from")


@dataclass(frozen=True)
class Fit:
    validation: Validation
    calibration: Calibration
    rule: CallRule
    decision: dict[str, Any]
    """As stored: the rule, with a reader's sides and other details."""
    triage: Triage
    details_checked: bool


def _calibration(observer: Observer, shards: Shards, logits: np.ndarray, rows: np.ndarray) -> Calibration:
    """A finding with no case here keeps its scaling, and counts as not calibrated."""
    model, known = observer.model, split_annotations(shards, SPLIT, rows)
    source, seen = model.calibration, np.isin(model.findings, model.seen)
    fitted = Calibration(list(source.slopes), list(source.intercepts), [False] * len(seen))
    # The scores of findings known by description hardly vary, so they share no slope with those that were learnt.
    spreads = np.where(seen, 1, logits.std(axis=0).clip(1e-6))
    for group in (seen, ~seen):
        scaled = calibrate(logits / spreads, model.findings, None, known, group.tolist())
        for column in np.flatnonzero(scaled.calibrated).tolist():
            fitted.slopes[column] = scaled.slopes[column] / float(spreads[column])
            fitted.intercepts[column], fitted.calibrated[column] = scaled.intercepts[column], True
    return fitted


def _with_unchecked(decision: dict[str, Any], source: CallRule, validation: Validation) -> dict[str, Any]:
    covered = {name: truth.max() >= 0 for name, truth in zip(source.findings, validation.targets.T, strict=True)}
    unchecked = [name for name in source.thresholds if not covered[name]]
    for field in _BY_FINDING:
        values = decision[field] | {name: cut for name, cut in getattr(source, field).items() if name in unchecked}
        decision = decision | {field: {name: values[name] for name in source.findings if name in values}}
    reasons = {name: reason for name, reason in decision["not_assessed"].items() if name not in unchecked}
    return decision | {"unchecked": unchecked, "not_assessed": reasons}


def _with_details_of(decision: dict[str, Any], source: DecisionRule) -> dict[str, Any]:
    """Only reports can check sizes and the like. Boxes and masks may have checked the sides."""
    earlier = source.to_dict()
    details = [
        detail
        for detail in earlier["details"]
        if detail["finding"] in decision["thresholds"] and not (decision["sides"] and detail["kind"] == SIDE)
    ]
    sides = decision["sides"] or earlier["sides"]
    return decision | {"details": details, "fine_thresholds": earlier["fine_thresholds"], "sides": sides}


def fit_to(
    observer: Observer, shards: Shards, raw: dict[str, np.ndarray], rows: np.ndarray, settings: DraftSettings
) -> Fit:
    model, reader, raw = observer.model, observer.reader, {name: each[rows] for name, each in raw.items()}
    calibration = _calibration(observer, shards, raw["logits"], rows)
    seen = np.isin(model.findings, model.seen)
    scores = with_calibration(raw, calibration, seen.astype(int), reader.predictor if reader else None)
    validation = Validation(shards, model.findings, scores, reader.vocabulary if reader else None, SPLIT, rows)
    # The evidence of this site's cases takes the place of a count of training cases.
    settings = replace(settings, min_training_cases=0)
    fitted = validation.rule(settings) if reader else validation.call_rule(settings)
    decision = _with_unchecked(fitted.to_dict(), model.rule, validation)
    details_checked = not reader or any(report.status == "ok" for report in validation.reports)
    if reader and not details_checked:
        decision = _with_details_of(decision, reader.decision_rule)
    rule = CallRule.from_dict(decision, model.findings, observer.lexicon)
    return Fit(
        validation, calibration, rule, decision, validation.triage(rule, settings, model.triage), details_checked
    )


def _why_not_children(fit: Fit, children: np.ndarray, settings: DraftSettings) -> str | None:
    """Among this site's children alone, the model must beat chance and deny no more cases than its rule allows."""
    validation, rule = fit.validation, fit.rule
    if not (checked := [name for name in rule.thresholds if name not in rule.unchecked]):
        return "no finding passes validation with their films among the others"
    columns = np.isin(rule.findings, checked)
    truth, probabilities = validation.targets[children], validation.scores["probabilities"][children]
    patients = patient_numbers(validation.patients[children], 0)
    evidence = Evidence(any_of(checked, rule.findings, truth), log_odds_of_any(probabilities[:, columns]), patients)
    if reason := evidence.shortfall(settings.min_training_cases, False, settings):
        return f"among the children, the assessed findings together fail validation: {reason}"
    calls = rule.calls(probabilities)[(truth == 1) & columns]
    if (denied := int((calls == Call.ABSENT).sum())) > (1 - settings.other_rule_out_sensitivity) * len(calls):
        return f"it would call {denied:,} of the children's {len(calls):,} cases absent"
    return None


def fit_site(
    observer: Observer, shards: Shards, raw: dict[str, np.ndarray], settings: DraftSettings
) -> tuple[Fit, str | None]:
    """The fit, and why it does not admit children, if it does not. Their films are then no part of it."""
    rows, own = shards.rows(SPLIT), shards.column(SPLIT, "_site").to_numpy() == 0
    children = shards.column(SPLIT, "_child").to_numpy() | [*map(is_child, rows["age"].to_pylist())]
    count = len(set(rows["patient_id"].filter(children & own).to_pylist()))
    refusal: str | None = (
        f"this site has {count:,} patients known to be under {ADULT_AGE}, and {MIN_CHILDREN} are needed"
    )
    if count >= MIN_CHILDREN:
        fit = fit_to(observer, shards, raw, np.arange(len(own)), settings)
        if not (refusal := _why_not_children(fit, children & own, settings)):
            return fit, None
    if not (own & ~children).any():
        raise FirstreadError(f"All these films are of children, and the model cannot be validated on them: {refusal}.")
    return fit_to(observer, shards, raw, np.flatnonzero(~children), settings), refusal
