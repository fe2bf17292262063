"""`abnormal` and `urgency`: the probabilities that a film has any finding, and any critical one."""

from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from firstread.drafting.calls import CallRule, patient_numbers
from firstread.drafting.labels import is_critical
from firstread.lexicon import Lexicon
from firstread.metrics.calibration import Calibration, sigmoid
from firstread.settings.drafts import DraftSettings

ABNORMAL, URGENCY = "abnormal", "urgency"
SET_ASIDE_SENSITIVITY = 0.99
_FEWEST_LABELLED = {ABNORMAL: 5, URGENCY: 3}
"""A film that lacks one or two findings is not thereby normal."""
_EDGE = 1e-6


def labelled_for(name: str, findings: Sequence[str], truth: np.ndarray, lexicon: Lexicon) -> list[str]:
    """The findings of (N, C) truth that `abnormal` or `urgency` is judged by. Empty where they are too few."""
    known = [
        finding
        for finding, column in zip(findings, truth.T, strict=True)
        if (column == 0).any() and finding in lexicon.findings and (name == ABNORMAL or is_critical(finding, lexicon))
    ]
    return known if len(known) >= _FEWEST_LABELLED[name] else []


def any_of(chosen: Collection[str], findings: Sequence[str], truth: np.ndarray) -> np.ndarray:
    """(N,): 1 where one of the chosen findings is present, 0 where all are absent, and -1 where that is not known."""
    truth = truth[:, [name in chosen for name in findings]]
    return np.select([(truth == 1).any(1), (truth == 0).all(1)], [1, 0], -1)


def log_odds_of_any(probabilities: np.ndarray) -> np.ndarray:
    """From (N, C), as if the findings were independent. They are not, which calibration then makes up for."""
    none = np.log1p(-np.clip(probabilities.astype(float), _EDGE, 1 - _EDGE)).sum(1)
    return np.log(-np.expm1(none)) - none


class AnyFinding(msgspec.Struct):
    """The probability that any of some findings is present, and the evidence that it was validated on."""

    findings: list[str]
    """Those whose probabilities it is made of."""
    labelled: list[str]
    """Those that the validation data had labels for."""
    slope: float
    intercept: float
    prevalence: float = 0.0
    cases: int = 0
    auc: float = 0.5

    def probabilities(self, findings: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
        own = probabilities[:, [findings.index(name) for name in self.findings]]
        return np.maximum(sigmoid(self.slope * log_odds_of_any(own) + self.intercept), own.max(1))


class Triage(msgspec.Struct):
    """A model of release 0.2.0 has the empty one."""

    assessed: dict[str, AnyFinding] = {}
    not_assessed: dict[str, str] = {}
    """The reason, for each of the two that is not assessed."""
    unchecked: list[str] = []
    """Those of the two that were validated at another site only."""
    set_aside_below: float | None = None
    """The value of `abnormal` that 99% of the films with a critical finding are expected to reach."""

    @classmethod
    def fit(
        cls,
        *,
        lexicon: Lexicon,
        rule: CallRule,
        calibrated: Sequence[bool],
        probabilities: np.ndarray,
        targets: np.ndarray,
        patient_ids: Sequence[str] | np.ndarray,
        settings: DraftSettings,
        earlier: "Triage | None" = None,
    ) -> "Triage":
        """From one site's validation films, (N, C) in the rule's order. Where they cannot tell, `earlier` stands."""
        # SciPy takes longer to import than a model takes to load.
        from firstread.drafting.evidence import Evidence
        from firstread.metrics.thresholds import rule_out_threshold

        findings, patients, triage = rule.findings, patient_numbers(patient_ids, len(targets)), cls()
        # A weak finding adds little but its prevalence. An assessed critical one must count, checked here or not.
        usable = {name for name, done in zip(findings, calibrated, strict=True) if done and name in lexicon.findings}
        usable |= {*rule.critical} & rule.thresholds.keys()
        truths = {}
        for name, covered in ((URGENCY, rule.critical), (ABNORMAL, findings)):
            if not (labelled := labelled_for(name, findings, targets, lexicon)):
                if earlier and name in earlier.assessed:
                    triage.assessed[name] = earlier.assessed[name]
                    triage.unchecked.append(name)
                else:
                    triage.not_assessed[name] = "the data has labels for too few findings"
                continue
            truth = truths[name] = any_of(labelled, findings, targets)
            if not (members := [finding for finding in covered if finding in usable]):
                triage.not_assessed[name] = "too few validation cases"
                continue
            odds = log_odds_of_any(probabilities[:, [findings.index(finding) for finding in members]])
            scaling = Calibration.fit(odds[:, None], truth[:, None], truth[:0, None], [True])
            prevalence = float((truth == 1).sum() / max((truth >= 0).sum(), 1))
            fitted = AnyFinding(members, labelled, scaling.slopes[0], scaling.intercepts[0], prevalence)
            evidence = Evidence(truth, fitted.probabilities(findings, probabilities), patients)
            if reason := evidence.shortfall(settings.min_training_cases, name == URGENCY, settings):
                triage.not_assessed[name] = reason
            else:
                fitted.cases, fitted.auc = evidence.patients_with(1), round(evidence.auc_and_error()[0], 4)
                triage.assessed[name] = fitted

        if ABNORMAL in triage.assessed and URGENCY in truths:
            critical, scores = truths[URGENCY] == 1, triage.probabilities(findings, probabilities)[ABNORMAL]
            if len(np.unique(patients[critical])) >= settings.min_validation_cases:
                triage.set_aside_below = rule_out_threshold(truths[URGENCY], scores, SET_ASIDE_SENSITIVITY, patients)
        return triage

    def probabilities(self, findings: Sequence[str], probabilities: np.ndarray) -> dict[str, np.ndarray]:
        """Those of the two that are assessed. Neither is below a finding of its own, nor `abnormal` below `urgency`."""
        scores = {name: each.probabilities(findings, probabilities) for name, each in self.assessed.items()}
        if len(scores) == 2:
            scores[ABNORMAL] = np.maximum(scores[ABNORMAL], scores[URGENCY])
        return scores

    def floors(self) -> dict[str, float]:
        """The least scores of a film with anatomy cut off, which must neither be set aside nor sink down the list."""
        floors = {name: each.prevalence for name, each in self.assessed.items()}
        if ABNORMAL in floors:
            floors[ABNORMAL] = max(*floors.values(), self.set_aside_below or 0)
        return floors
