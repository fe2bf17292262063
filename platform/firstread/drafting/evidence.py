"""What validation data must show before a finding is called, and before it is denied."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from firstread.metrics.classification import auc
from firstread.metrics.thresholds import auc_error, rule_out_threshold
from firstread.settings.drafts import DraftSettings

_SIGNIFICANCE = {False: 0.01, True: 0.0005}
"""By whether the test is strict. Among many findings a weak one passes the other by luck, and would then miss more
cases than its rule-out threshold promises."""
_SITES_DIFFER = 0.05
_HIGHEST_RULE_OUT = 0.1  # Even where validation cases all score far higher, a one-in-ten chance is not denied.
_GOOD_AUC, _HOPELESS_AUC = 0.85, 0.55


class Evidence(NamedTuple):
    """One finding's truth, calibrated probability, patient and site, for each validation image."""

    truth: np.ndarray
    scores: np.ndarray
    patients: np.ndarray
    sites: np.ndarray | None = None

    def at(self, *sites: int) -> "Evidence":
        rows = np.isin(self._sites(), sites)
        return Evidence(self.truth[rows], self.scores[rows], self.patients[rows], self._sites()[rows])

    def _sites(self) -> np.ndarray:
        return np.zeros(len(self.truth), dtype=int) if self.sites is None else self.sites

    def patients_with(self, truth: int) -> int:
        return len(np.unique(self.patients[self.truth == truth]))

    def sites_with_both_classes(self) -> list[int]:
        sites: list[int] = np.intersect1d(*(self._sites()[self.truth == value] for value in (0, 1))).tolist()
        return sites

    def auc_and_error(self) -> tuple[float, float]:
        """The AUC within sites, and its standard error under chance (van Elteren's test).

        Over a pool of sites, a model would score well by telling the hospitals apart.
        """
        strata = [self.at(site) for site in self.sites_with_both_classes()]
        if not strata:
            return 0.5, np.inf
        weights = [auc_error(each.patients_with(1), each.patients_with(0)) ** -2 for each in strata]
        areas = np.array([auc(each.truth, each.scores) for each in strata], dtype=float)
        return float(np.average(areas, weights=weights)), sum(weights) ** -0.5

    def shortfall(self, training_cases: int, strict: bool, settings: DraftSettings) -> str | None:
        """Why the finding cannot be assessed, or None if it can."""
        if reason := _too_few(training_cases, self.patients_with(1), self.patients_with(0), settings):
            return reason
        return None if _beats_chance(*self.auc_and_error(), strict) else "not shown to beat chance on validation data"

    def more_cases_needed(self, settings: DraftSettings) -> int | None:
        """How many more patients with the finding would validate it, if they score as these do and bring their share
        of patients without it. Too few to measure are taken to score well. None where the AUC is too near chance.
        """
        cases, controls = self.patients_with(1), max(self.patients_with(0), settings.min_validation_cases)
        area = self.auc_and_error()[0] if cases >= settings.min_validation_cases else _GOOD_AUC
        if area < _HOPELESS_AUC:
            return None
        needed = max(cases + 1, settings.min_validation_cases)
        while not _beats_chance(area, auc_error(needed, controls * needed // max(cases, 1))):
            needed += 1
        return needed - cases

    def rule_out(self, critical: bool, settings: DraftSettings) -> float:
        """The probability below which the finding is absent. A critical one is denied only on the strict test."""
        if critical and not _beats_chance(*self.auc_and_error(), strict=True):
            return 0.0
        sensitivity = settings.rule_out_sensitivity if critical else settings.other_rule_out_sensitivity
        scales = self.scores, self._on_own_scale()
        return min(
            *(rule_out_threshold(self.truth, each, sensitivity, self.patients) for each in scales), _HIGHEST_RULE_OUT
        )

    def _on_own_scale(self) -> np.ndarray:
        """Each other site's scores, moved so that its films without the finding rank as site 0's do.

        Where all of a site's films score higher, so do its cases, and they would deny too many of site 0's.
        """
        scores, own = self.scores.copy(), self.at(0)
        controls = own.scores[own.truth == 0] if own.patients_with(0) else own.scores
        for site in self.sites_with_both_classes():
            if site and len(controls):
                there = self.at(site)
                others = np.sort(there.scores[there.truth == 0])
                scores[self.sites == site] = np.quantile(controls, np.searchsorted(others, there.scores) / len(others))
        return scores

    def sites_to_borrow(self, critical: bool, settings: DraftSettings) -> list[int]:
        """Empty where site 0 validates the finding alone, or shows that the model does worse there than elsewhere."""
        own, others = self.at(0), [site for site in self.sites_with_both_classes() if site]
        if not others or not own.shortfall(settings.min_training_cases, critical, settings):
            return []
        (area, error), (elsewhere, other_error) = own.auc_and_error(), self.at(*others).auc_and_error()
        does_worse = elsewhere - area > ndtri(1 - _SITES_DIFFER) * np.hypot(error, other_error)
        return [] if does_worse and own.patients_with(1) >= settings.min_validation_cases else others


def _beats_chance(area: float, error: float, strict: bool = False) -> bool:
    return bool(area - 0.5 > ndtri(1 - _SIGNIFICANCE[strict]) * error)


def expected_not_assessed(
    training_cases: Mapping[str, int],
    validation_patients: Mapping[str, tuple[int, int]],
    settings: DraftSettings,
) -> dict[str, str]:
    """Before any training: the reason, for each finding that even a good model would not assess on so few cases.

    `validation_patients` gives each finding's patients with it and without it.
    """
    reasons = {}
    for finding, (cases, controls) in validation_patients.items():
        if reason := _too_few(training_cases.get(finding, 0), cases, controls, settings):
            reasons[finding] = reason
        elif not _beats_chance(_GOOD_AUC, auc_error(cases, controls)):
            reasons[finding] = "too few validation cases to show that it beats chance"
    return reasons


def _too_few(training_cases: int, cases: int, controls: int, settings: DraftSettings) -> str | None:
    if training_cases < settings.min_training_cases:
        return "too few training cases"
    return "too few validation cases" if min(cases, controls) < settings.min_validation_cases else None
