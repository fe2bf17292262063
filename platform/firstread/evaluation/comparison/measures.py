"""What two models are compared by, and how much of each matters."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from firstread.evaluation.outcomes import ABSENT, PRESENT, SUGGESTED, Outcomes
from firstread.metrics.classification import case_counts, cases_needed
from firstread.metrics.paired import Paired, paired_auc, paired_ratio
from firstread.settings.drafts import DraftSettings

GROUP_CASES = 5
"""A finding joins a subgroup's mean with this many patients who have it there, and as many who do not."""


class Criterion(NamedTuple):
    title: str
    higher_is_better: bool
    margin: float
    """A smaller difference does not matter, however certain it is."""
    allowance: float = -np.inf
    """Errors up to this level are the intended price of making calls. A model that never calls has none of them, and
    must not win by that."""
    is_share: bool = False


MEASURES = {
    "mean_auc": Criterion("mean AUC", True, 0.005),
    "calibration": Criterion("calibration error", False, 0.01),
    "false_denials": Criterion("false denials", False, 0.02, 1 - DraftSettings.other_rule_out_sensitivity, True),
    "normals_flagged": Criterion("normal films flagged or hedged", False, 0.05, 0.2, True),
    "edits": Criterion("edits to drafts", False, 0.05),
    "wrong_calls": Criterion("wrong calls for each case", False, 0.05),
    "pointing_game": Criterion("pointing game", True, 0.02),
}
FINDING_AUC = Criterion("AUC", True, 0.02)
FINDING_DENIALS = Criterion("false denials", False, 0.02, 1 - DraftSettings.rule_out_sensitivity, True)


class Side(NamedTuple):
    """One model's answers, and what it can do."""

    outcomes: Outcomes
    assessed: Collection[str]
    calibrated: Collection[str]
    hedge_from: float = DraftSettings.hedge_from


@dataclass(frozen=True)
class Pairing:
    """Both sides have the same images, findings and truth."""

    old: Side
    new: Side
    critical: Collection[str] = ()
    repeats: Collection[str] = ()
    """Parents whose cases are all one child's. A mean would count them twice."""
    groups: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict)
    """By column and value, which images are in each subgroup."""
    further: Mapping[str, Paired] = field(default_factory=dict)
    """The measures that need more than calls: `edits` and `pointing_game`."""

    @property
    def known(self) -> Outcomes:
        return self.new.outcomes

    def in_mean(self) -> list[str]:
        """As `evaluate` chooses them."""
        counts = case_counts(self.known.truth, self.known.patients)
        enough = zip(self.known.findings, counts >= cases_needed(counts), strict=True)
        return [name for name, has_enough in enough if has_enough and name not in self.repeats]

    def _both(self, findings: list[str]) -> tuple[Outcomes, Outcomes]:
        return self.old.outcomes.only(findings), self.new.outcomes.only(findings)

    def auc(self, findings: list[str], rows: np.ndarray | None = None) -> Paired:
        old, new = self._both(findings)
        truth = new.truth if rows is None else np.where(rows[:, None], new.truth, -1)
        return paired_auc(truth, old.probabilities, new.probabilities)

    def denials(self, findings: list[str], rows: np.ndarray | None = None) -> Paired:
        old, new = self._both(findings)
        cases = (new.truth == 1) & (True if rows is None else rows[:, None])
        denied = [(cases & (side.calls == ABSENT)).sum(axis=1) for side in (old, new)]
        return paired_ratio(denied[0], denied[1], cases.sum(axis=1))

    def assessed(self) -> list[str]:
        """By either model."""
        return [name for name in self.known.findings if name in self.old.assessed or name in self.new.assessed]

    def _calibration(self, findings: list[str]) -> Paired:
        """Brier's score, over that of a model that gives every image each finding's prevalence."""
        old, new = self._both(findings)
        known, has = new.truth >= 0, new.truth == 1
        guesses = old.probabilities, new.probabilities, has.sum(axis=0) / known.sum(axis=0)
        return paired_ratio(*(((guess - has) ** 2 * known).sum(axis=1) for guess in guesses))

    def _flagged(self, side: Side) -> np.ndarray:
        calls, likely = side.outcomes.calls, side.outcomes.probabilities >= side.hedge_from
        hedged = (calls == SUGGESTED) & likely & np.isin(side.outcomes.findings, list(self.critical))
        flagged: np.ndarray = ((calls == PRESENT) | hedged).any(axis=1)
        return flagged

    def _wrong_calls(self, findings: list[str]) -> Paired:
        """What `edits` counts, for a table without reports: cases not stated, and statements that are wrong."""
        old, new = self._both(findings)
        wrong = [(new.truth == (side.calls != PRESENT)).sum(axis=1) for side in (old, new)]
        return paired_ratio(wrong[0], wrong[1], (new.truth == 1).sum(axis=1))

    def headline(self) -> dict[str, Paired]:
        """Those of `MEASURES` that this data allows, in their order."""
        in_mean, assessed, normal = self.in_mean(), self.assessed(), (self.known.truth == 0).all(axis=1)
        calibrated = [name for name in in_mean if name in self.old.calibrated or name in self.new.calibrated]
        pairs = dict(self.further)
        if in_mean:
            pairs["mean_auc"] = self.auc(in_mean)
        if calibrated:
            pairs["calibration"] = self._calibration(calibrated)
        if (self.known.only(assessed).truth == 1).any():
            pairs["false_denials"] = self.denials(assessed)
            # A table of boxes lists only cases, and there a model that states everything would be faultless.
            if "edits" not in pairs and (self.known.only(assessed).truth == 0).any():
                pairs["wrong_calls"] = self._wrong_calls(assessed)
        if assessed and normal.any():
            flagged = [self._flagged(side) & normal for side in (self.old, self.new)]
            pairs["normals_flagged"] = paired_ratio(flagged[0], flagged[1], normal)
        return {name: pairs[name] for name in MEASURES if name in pairs}

    def in_group_mean(self, rows: np.ndarray) -> list[str]:
        group = self.known.only(self.in_mean()).rows(rows)
        counts = case_counts(group.truth, group.patients)
        return [name for name, count in zip(group.findings, counts, strict=True) if count >= GROUP_CASES]
