"""What validation data must show before a finding is called, and before a critical one is denied."""

from typing import NamedTuple

import numpy as np

from firstread.metrics.thresholds import beats_chance, rule_out_threshold
from firstread.settings.drafts import DraftSettings

# Among many findings a weak one passes by luck, and would then miss more cases than its rule-out threshold promises.
_SIGNIFICANCE, _CRITICAL_SIGNIFICANCE = 0.01, 0.0005
_HIGHEST_RULE_OUT = 0.1  # Even where validation cases all score far higher, a one-in-ten chance is not denied.


class Evidence(NamedTuple):
    """One finding's truth, calibrated probability and patient, for each validation image."""

    truth: np.ndarray
    scores: np.ndarray
    patients: np.ndarray

    def patients_with(self, truth: int) -> int:
        return len(np.unique(self.patients[self.truth == truth]))

    def shortfall(self, training_cases: int, critical: bool, settings: DraftSettings) -> str | None:
        """Why the finding cannot be assessed, or None if it can."""
        cases, controls = self.patients_with(1), self.patients_with(0)
        if training_cases < settings.min_training_cases:
            return "too few training cases"
        if min(cases, controls) < settings.min_validation_cases:
            return "too few validation cases"
        level = _CRITICAL_SIGNIFICANCE if critical else _SIGNIFICANCE
        if not beats_chance(self.truth, self.scores, cases, controls, level):
            return "not shown to beat chance on validation data"
        return None

    def rule_out(self, threshold: float, settings: DraftSettings) -> float:
        """The probability below which a critical finding is absent. From `threshold` it is present."""
        has = self.truth == 1
        limit = rule_out_threshold(self.scores[has], settings.rule_out_sensitivity, self.patients[has])
        return min(threshold, limit, _HIGHEST_RULE_OUT)

    def suspected_from(self) -> float:
        """Below its prevalence, a finding is no more likely in this film than in any other."""
        return min(float((self.truth == 1).sum() / (self.truth >= 0).sum()), _HIGHEST_RULE_OUT)
