"""From calibrated probabilities to calls. Readers and fine-tuned models follow the same rule."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from firstread.core.records import Call
from firstread.drafting.labels import is_critical
from firstread.lexicon import Lexicon
from firstread.settings.drafts import DraftSettings

MORE_LIKELY_THAN_NOT = 0.5
_OPPOSITES = (("hyperinflation", "low_lung_volumes"),)
# A parent takes the later, in this order, of its own call and each child's that is not absent.
_CALLS = np.array([Call.NOT_ASSESSED, Call.ABSENT, Call.INDETERMINATE, Call.PRESENT], dtype=object)
_ABSENT, _INDETERMINATE, _PRESENT = 1, 2, 3


class CallRule(msgspec.Struct, dict=True, kw_only=True):
    findings: list[str]
    thresholds: dict[str, float] = {}
    """For each assessed finding, the probability from which it is present."""
    rule_outs: dict[str, float] = {}
    """The probability below which a finding is absent. One with none, or with 0, is never absent."""
    suggest_from: dict[str, float] = {}
    """For each assessed finding, the probability from which it is worth a look."""
    hedge_from: float = DraftSettings.hedge_from
    not_assessed: dict[str, str] = {}
    """The reason, for each finding that is not assessed."""
    validation_cases: dict[str, int] = {}
    """The validation patients with each finding, at the sites that it was judged on."""
    borrowed: dict[str, list[int]] = {}
    """The other sites whose cases were needed, for each finding that the model's own site could not validate."""
    unchecked: list[str] = []
    """The assessed findings that the site which the model was last calibrated for had no labels for."""
    seen: list[str] = []
    """The findings that training had cases of."""
    critical: list[str] = []
    ancestors: dict[str, list[str]] = {}

    @classmethod
    def fit(
        cls,
        *,
        lexicon: Lexicon,
        findings: Sequence[str],
        probabilities: np.ndarray,
        targets: np.ndarray,
        training_cases: Mapping[str, int],
        settings: DraftSettings,
        patient_ids: Sequence[str] | np.ndarray | None = None,
        sites: Sequence[int] | np.ndarray | None = None,
        excluded: Mapping[str, str] | None = None,
    ) -> "CallRule":
        """From validation data: calibrated `probabilities` and `targets` of 1, 0 or -1 (unknown), both (N, C).

        Without ids, each row is a patient. Site 0 is the model's own. `excluded` findings are not assessed whatever
        the data shows, each for the reason given. A finding outside the lexicon has no parent and is not critical.
        """
        # SciPy takes longer to import than a model takes to load.
        from firstread.drafting.evidence import Evidence
        from firstread.metrics.thresholds import per_image_f1_thresholds, pooled_f1_thresholds

        patients = patient_numbers(patient_ids, len(targets))
        sites = np.zeros(len(targets), dtype=int) if sites is None else np.asarray(sites)
        rule = cls(findings=list(findings), hedge_from=settings.hedge_from, **_from_lexicon(findings, lexicon))
        rule.seen = [name for name in findings if training_cases.get(name, 0)]
        judged, limits = np.array(targets), {}
        for column, finding in enumerate(findings):
            evidence = Evidence(targets[:, column], probabilities[:, column], patients, sites)
            critical = finding in rule.critical
            others = evidence.sites_to_borrow(critical, settings)
            shown, judged[~np.isin(sites, [0, *others]), column] = evidence.at(0, *others), -1
            rule.validation_cases[finding] = shown.patients_with(1)
            reason = shown.shortfall(training_cases.get(finding, 0), False, settings)
            if len(targets) and (evidence.truth < 0).all():
                reason = "the data has no labels for it"
            if reason := reason or (excluded or {}).get(finding):
                rule.not_assessed[finding] = reason
                continue
            limits[finding] = shown.rule_out(critical, settings)
            if others:
                rule.borrowed[finding] = others

        # The cases of what is not assessed are misses.
        scores = probabilities * np.isin(findings, list(limits))
        best_f1 = pooled_f1_thresholds(judged, scores).tolist()
        as_paper = settings.threshold_rule == "paper"
        cuts = per_image_f1_thresholds(judged, scores).tolist() if as_paper else [MORE_LIKELY_THAN_NOT] * len(findings)
        for finding, threshold, suggest_from in zip(findings, cuts, best_f1, strict=True):
            if finding in limits:
                rule.thresholds[finding], rule.rule_outs[finding] = threshold, min(threshold, limits[finding])
                rule.suggest_from[finding] = suggest_from
        return rule

    def calls(self, probabilities: np.ndarray) -> np.ndarray:
        """A `Call` for each of (N, C) probabilities. Further columns, of described findings, are not assessed."""
        scores, (absent_below, present_from) = probabilities[:, : len(self.findings)], self._limits
        codes = np.where(scores >= present_from, _PRESENT, np.where(scores < absent_below, _ABSENT, _INDETERMINATE))
        codes *= np.isfinite(present_from)
        for first, second in self._opposites:
            rows = np.flatnonzero((codes[:, first] == _PRESENT) & (codes[:, second] == _PRESENT))
            codes[rows, np.where(scores[rows, first] < scores[rows, second], first, second)] = _INDETERMINATE
        for parent, kinds in self._kinds.items():
            highest = codes[:, kinds].max(axis=1)
            codes[:, parent] = np.maximum(codes[:, parent], highest * (highest > _ABSENT))
        calls: np.ndarray = _CALLS[np.pad(codes, ((0, 0), (0, probabilities.shape[1] - len(self.findings))))]
        return calls

    def worth_a_look(self, calls: Mapping[str, Call], probabilities: Mapping[str, float]) -> list[str]:
        """The indeterminate findings of one film that become suggestions, likeliest first."""
        contradicted = {name for pair in _OPPOSITES if Call.PRESENT in map(calls.get, pair) for name in pair}
        likely = [
            name
            for name, suggest_from in self.suggest_from.items()
            if calls[name] is Call.INDETERMINATE
            and probabilities[name] >= min(suggest_from, self.hedge_from)
            and name not in contradicted
        ]
        # A child that accounts for most of its parent's probability stands for both.
        explained = {
            parent
            for name in likely
            for parent in self.ancestors.get(name, ())
            if probabilities[name] >= probabilities[parent] / 2
        }
        return sorted((name for name in likely if name not in explained), key=lambda name: -probabilities[name])

    def most_specific(self, findings: Collection[str]) -> list[str]:
        """Without the parents that the others imply."""
        implied = {parent for name in findings for parent in self.ancestors.get(name, ())}
        return [name for name in findings if name not in implied]

    def critical_not_assessed(self, calls: Mapping[str, Call]) -> list[str]:
        return [name for name in self.critical if calls[name] is Call.NOT_ASSESSED]

    @cached_property
    def _limits(self) -> np.ndarray:
        return np.array(
            [
                [self.rule_outs.get(name, -np.inf) for name in self.findings],
                [self.thresholds.get(name, np.inf) for name in self.findings],
            ]
        )

    @cached_property
    def _opposites(self) -> list[list[int]]:
        return [[*map(self.findings.index, pair)] for pair in _OPPOSITES if set(pair) <= self.thresholds.keys()]

    @cached_property
    def _kinds(self) -> dict[int, list[int]]:
        """The columns of each parent's assessed descendants."""
        kinds: dict[int, list[int]] = {}
        for name in self.thresholds:
            for parent in self.ancestors.get(name, ()):
                kinds.setdefault(self.findings.index(parent), []).append(self.findings.index(name))
        return kinds

    def to_dict(self) -> dict[str, Any]:
        builtins: dict[str, Any] = msgspec.to_builtins(self)
        return builtins

    @classmethod
    def from_dict(
        cls, stored: dict[str, Any], findings: Sequence[str], lexicon: Lexicon, as_paper: bool = False
    ) -> "CallRule":
        """The other arguments say what a rule stored by release 0.2.0 leaves out.

        Its thresholds gave the best F1, so they become those of suggestions. It has rule-out thresholds for critical
        findings alone, so it calls no other finding absent.
        """
        if "suggest_from" not in stored:
            best_f1 = stored.get("thresholds", {})
            thresholds = best_f1 if as_paper else dict.fromkeys(best_f1, MORE_LIKELY_THAN_NOT)
            known = _from_lexicon(findings, lexicon)
            stored = stored | known | {"findings": list(findings), "thresholds": thresholds, "suggest_from": best_f1}
        return msgspec.convert(stored, cls)


def patient_numbers(patient_ids: Sequence[str] | np.ndarray | None, rows: int) -> np.ndarray:
    return np.arange(rows) if patient_ids is None else np.unique(patient_ids, return_inverse=True)[1]


def _from_lexicon(findings: Sequence[str], lexicon: Lexicon) -> dict[str, Any]:
    known = [name for name in findings if name in lexicon.findings]
    critical = [name for name in known if is_critical(name, lexicon)]
    ancestors = {name: [parent for parent in lexicon.ancestors(name) if parent in known] for name in known}
    return {
        "critical": sorted(critical, key=lambda name: -lexicon.findings[name].criticality),
        "ancestors": {name: parents for name, parents in ancestors.items() if parents},
    }
