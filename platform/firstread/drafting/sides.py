"""From a finding's heat map to the probability of each side and zone.

One small model serves all findings, so that what effusions show about the maps also validates a nodule's side.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from firstread.datasets.places import LUNGS, SIDES, ZONES, Places, has_place, zone_shares
from firstread.lexicon import Lexicon
from firstread.settings.drafts import DraftSettings

MIN_CASES = 20
"""With fewer validation cases of known side, none is given."""
PLACES = (*LUNGS, *(f"{lung}_{zone}" for lung in LUNGS for zone in ZONES))
_PRIOR_CASES = 6
"""A finding's own share of bilateral cases is mixed with this many at the share of all findings."""


class MapSummary(NamedTuple):
    """All that sides need of heat maps (..., G, G)."""

    zone_shares: np.ndarray
    """(..., 2, 3)."""
    peak_lungs: np.ndarray
    """(...): the position in LUNGS of the lung that holds the maximum."""

    @classmethod
    def of(cls, heat_maps: np.ndarray) -> "MapSummary":
        columns = heat_maps.max(-2).argmax(-1)
        return cls(np.ascontiguousarray(zone_shares(heat_maps)), (2 * columns >= heat_maps.shape[-1]).astype(np.int8))


def _logit(shares: np.ndarray) -> np.ndarray:
    shares = shares.clip(0.005, 0.995)
    return np.log(shares / (1 - shares))


def _side_probabilities(
    weights: Sequence[float], shares: np.ndarray, probabilities: np.ndarray, bilateral: np.ndarray
) -> np.ndarray:
    """The map of a finding that the model hardly sees says less, so the slope grows with its probability."""
    slope, growth, offset = weights
    lean = (slope + growth * np.sqrt(probabilities)) * _logit(shares[..., 0, :].sum(-1))
    odds = np.exp(np.stack([lean, -lean, np.broadcast_to(bilateral + offset, lean.shape)], -1))
    return odds / odds.sum(-1, keepdims=True)


def _zone_logits(shares: np.ndarray) -> np.ndarray:
    return _logit(shares / (shares.sum(-1, keepdims=True) + 1e-9))


class SideRule(msgspec.Struct):
    bilateral: list[float | None]
    """For each finding, the log-odds of being on both sides. None for one that has no side."""
    side_weights: list[float]
    zone_weights: tuple[float, float] | None
    """None where validation had too few cases of known zone."""
    cases: int
    state_from: float = 1.0
    """A side must be more probable than this to stand in a draft."""
    suggest_from: float = 1.0
    """The same, for a suggestion."""

    @classmethod
    def fit(
        cls,
        *,
        lexicon: Lexicon,
        findings: Sequence[str],
        probabilities: np.ndarray,
        maps: MapSummary,
        truth: Places,
        patients: np.ndarray,
        sites: np.ndarray,
        settings: DraftSettings,
    ) -> "SideRule | None":
        """On the model's own site where that has enough cases, with one film for each patient and finding."""
        from scipy.optimize import minimize

        rows, columns = np.nonzero(truth.sides >= 0)
        first = np.unique(np.stack([patients[rows], columns]), axis=1, return_index=True)[1]
        own = first[sites[rows[first]] == 0]
        kept = own if len(own) >= 2 * MIN_CASES else first
        if len(kept) < MIN_CASES:
            return None
        cells, columns = (rows[kept], columns[kept]), columns[kept]
        sides, shares = truth.sides[cells], maps.zone_shares[cells]
        both, each = (np.bincount(columns, counted, len(findings)) for counted in (sides == 2, None))
        bilateral = _logit((both + _PRIOR_CASES * (both.sum() + 1) / (each.sum() + 2)) / (each + _PRIOR_CASES))

        def loss(weights: np.ndarray) -> float:
            given = _side_probabilities(weights.tolist(), shares, probabilities[cells], bilateral[columns])
            return float(-np.log(given[np.arange(len(sides)), sides]).sum() + weights @ weights / 2)

        rule = cls(
            [
                value if has_place(name, lexicon) else None
                for name, value in zip(findings, bilateral.tolist(), strict=True)
            ],
            minimize(loss, np.array([0.5, 0.5, 0]), bounds=[(0, 10), (0, 10), (-10, 10)]).x.tolist(),
            _fit_zones(shares, truth.lungs[cells], truth.zones[cells]),
            cases=len(sides),
        )
        given = rule.sides(probabilities, maps)[cells]
        confidence, right = given.max(-1), given.argmax(-1) == sides
        rule.state_from = _least_confidence(confidence, right, settings.side_accuracy)
        rule.suggest_from = min(rule.state_from, _least_confidence(confidence, right, settings.suggested_side_accuracy))
        return rule

    def _probabilities(self, probabilities: np.ndarray, shares: np.ndarray) -> np.ndarray:
        count = len(self.bilateral)
        bilateral = np.array(self.bilateral, dtype=np.float32)
        return np.nan_to_num(
            _side_probabilities(self.side_weights, shares[:, :count], probabilities[:, :count], bilateral)
        )

    def sides(self, probabilities: np.ndarray, maps: MapSummary) -> np.ndarray:
        """(N, C, 3): the probability of each of SIDES if the finding is there, or 0 if the peak contradicts it."""
        given = self._probabilities(probabilities, maps.zone_shares)
        given[..., :2] *= maps.peak_lungs[:, : given.shape[1], None] == np.arange(2)
        return given

    def places(self, probabilities: np.ndarray, maps: MapSummary) -> np.ndarray:
        """(N, C, P): the probability that each finding is in each of PLACES, or in each lung alone."""
        given = self._probabilities(probabilities, maps.zone_shares)
        lungs = (given[..., :2] + given[..., 2:]) * probabilities[:, : given.shape[1], None]
        if not self.zone_weights:
            return lungs
        slope, intercept = self.zone_weights
        zones = lungs[..., None] / (
            1 + np.exp(-slope * _zone_logits(maps.zone_shares[:, : given.shape[1]]) - intercept)
        )
        return np.concatenate([lungs, zones.reshape(*lungs.shape[:2], -1)], -1)

    def choose(self, given: np.ndarray, *, stated: bool) -> str | None:
        """From one finding's row of `sides`."""
        return SIDES[given.argmax()] if given.max() > (self.state_from if stated else self.suggest_from) else None


def _fit_zones(shares: np.ndarray, lungs: np.ndarray, zones: np.ndarray) -> tuple[float, float] | None:
    from sklearn.linear_model import LogisticRegression

    known = (lungs == 1) & (zones[..., 0] >= 0)
    if known.sum() < MIN_CASES or zones[known].all():
        return None
    fitted = LogisticRegression().fit(_zone_logits(shares)[known].reshape(-1, 1), zones[known].ravel())
    return fitted.coef_.item(), fitted.intercept_.item()


def _least_confidence(confidence: np.ndarray, right: np.ndarray, accuracy: float) -> float:
    """The lowest level above which validation bears this accuracy out. A lucky few do not."""
    # Confidences that spread evenly from the first level up to 1 have `accuracy` as their mean.
    for level in np.linspace(2 * accuracy - 1, 1, 10, endpoint=False).tolist():
        if (right[confidence > level].sum() + 1) / ((confidence > level).sum() + 2) >= accuracy:
            return level
    return 1.0
