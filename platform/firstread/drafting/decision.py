"""From probabilities to one consistent pattern: a call for every finding, and a fine label for each that is present."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from firstread.core.records import Call
from firstread.drafting.details import Detail, validated_details
from firstread.drafting.labels import bare_label, is_critical
from firstread.drafting.phrasing import Phraser
from firstread.drafting.vocabulary import Vocabulary
from firstread.lexicon import Lexicon
from firstread.reports.targets import binary_truth
from firstread.settings.drafts import DraftSettings

_OPPOSITES = (("hyperinflation", "low_lung_volumes"),)


class Decision(NamedTuple):
    calls: dict[str, Call]
    labels: list[str]
    """One label for each present finding, but for parents of present findings, which those imply."""
    unsuspected: tuple[str, ...] = ()
    """The indeterminate findings that are no more likely in this film than in any other."""


class _Fitted(msgspec.Struct):
    findings: list[str]
    thresholds: dict[str, float]
    rule_outs: dict[str, float]
    not_assessed: dict[str, str]
    validation_cases: dict[str, int]
    details: list[Detail]
    fine_thresholds: dict[str, float]
    suspected_from: dict[str, float] = {}


def roll_up(calls: dict[str, Call], lexicon: Lexicon) -> list[str]:
    """Raise each parent's call to its children's, in place, and return the present findings with no present child."""
    present = [finding for finding, call in calls.items() if call is Call.PRESENT]
    doubted = [finding for finding, call in calls.items() if call is Call.INDETERMINATE]
    implied = {parent for finding in present for parent in lexicon.ancestors(finding)}
    for finding in doubted:
        calls.update({name: Call.INDETERMINATE for name in lexicon.ancestors(finding) if name not in present})
    calls.update(dict.fromkeys(implied, Call.PRESENT))
    return [finding for finding in present if finding not in implied]


def _is_umbrella(finding: str, vocabulary: Vocabulary) -> bool:
    """Whether it is mostly a heading for others. "There is a pleural abnormality" tells a reader nothing."""
    lexicon = vocabulary.lexicon
    if not lexicon.descendants(finding) or lexicon.findings[finding].is_equipment or is_critical(finding, lexicon):
        return False
    own, *kinds = (
        vocabulary.support.get(str(bare_label(name, lexicon)), 0) for name in (finding, *lexicon.descendants(finding))
    )
    return own < sum(kinds)


class DecisionRule:
    def __init__(self, fitted: _Fitted, vocabulary: Vocabulary) -> None:
        self._fitted, self._vocabulary = fitted, vocabulary
        self.findings = fitted.findings
        self.thresholds = fitted.thresholds
        """For each assessed finding, the probability from which it is present."""
        self.rule_outs = fitted.rule_outs
        """For each assessed critical finding, the probability below which it is absent."""
        self.not_assessed = fitted.not_assessed
        """The reason, for each finding that is not assessed."""
        self.validation_cases = fitted.validation_cases
        self.details = fitted.details
        self._cuts = [
            (finding, column, self.rule_outs.get(finding, self.thresholds[finding]), self.thresholds[finding])
            for column, finding in enumerate(self.findings)
            if finding in self.thresholds
        ]

    @classmethod
    def fit(
        cls,
        *,
        lexicon: Lexicon,
        findings: Sequence[str],
        probabilities: np.ndarray,
        targets: np.ndarray,
        vocabulary: Vocabulary,
        fine_probabilities: np.ndarray,
        fine_targets: np.ndarray,
        training_cases: Mapping[str, int],
        settings: DraftSettings,
        patient_ids: Sequence[str] | None = None,
    ) -> "DecisionRule":
        """From validation data, with `probabilities` calibrated to `targets`. Without ids, each row is a patient."""
        # SciPy takes longer to import than a model takes to load.
        from firstread.drafting.evidence import Evidence
        from firstread.metrics import thresholds as choose

        patients = np.arange(len(targets)) if patient_ids is None else np.unique(patient_ids, return_inverse=True)[1]
        truth, phraser = binary_truth(targets), Phraser(lexicon)
        fitted = _Fitted(list(findings), {}, {}, {}, {}, [], {})
        evidence = [Evidence(*columns, patients) for columns in zip(truth.T, probabilities.T, strict=True)]
        for finding, shown in zip(findings, evidence, strict=True):
            fitted.validation_cases[finding] = shown.patients_with(1)
            if reason := shown.shortfall(training_cases.get(finding, 0), is_critical(finding, lexicon), settings):
                fitted.not_assessed[finding] = reason
            elif _is_umbrella(finding, vocabulary):
                fitted.not_assessed[finding] = "reports name its kinds, so it follows their calls"
            elif not phraser.can_word(finding):
                fitted.not_assessed[finding] = "its phrase in the lexicon does not read back as this finding"

        assessed = np.array([finding not in fitted.not_assessed for finding in findings], dtype=bool)
        as_paper = settings.threshold_rule == "paper"
        rule = choose.per_image_f1_thresholds if as_paper else choose.pooled_f1_thresholds
        # The cases of what is not assessed are misses.
        cuts = rule(truth, probabilities * assessed).tolist()
        for position in np.flatnonzero(assessed).tolist():
            finding = findings[position]
            fitted.thresholds[finding] = cuts[position]
            if is_critical(finding, lexicon):
                fitted.rule_outs[finding] = evidence[position].rule_out(cuts[position], settings)
                fitted.suspected_from[finding] = evidence[position].suspected_from()
            if finding in vocabulary.columns:
                fitted.details += validated_details(
                    vocabulary, finding, fine_probabilities, fine_targets, patients, settings
                )

        fine_cuts = rule(fine_targets, fine_probabilities) if as_paper else np.zeros(len(vocabulary.labels))
        validated = {(detail.finding, value) for detail in fitted.details for value in detail.values}
        for label, cut in zip(vocabulary.fine_labels, fine_cuts.tolist(), strict=True):
            supported = label.modifiers and all((label.finding, value) in validated for value in label.modifiers)
            if supported and phraser.reads_back(str(label)):
                fitted.fine_thresholds[str(label)] = cut
        return cls(fitted, vocabulary)

    def decide(self, probabilities: np.ndarray, fine_probabilities: np.ndarray) -> Decision:
        scores, fine_scores = probabilities.tolist(), fine_probabilities.tolist()
        calls = dict.fromkeys(self.findings, Call.NOT_ASSESSED)
        for finding, column, absent_below, present_from in self._cuts:
            if scores[column] >= present_from:
                calls[finding] = Call.PRESENT
            else:
                calls[finding] = Call.ABSENT if scores[column] < absent_below else Call.INDETERMINATE
        for pair in _OPPOSITES:
            if all(calls.get(finding) is Call.PRESENT for finding in pair):
                calls[min(pair, key=lambda finding: scores[self.findings.index(finding)])] = Call.ABSENT
        present = roll_up(calls, self._vocabulary.lexicon)
        unsuspected = tuple(
            finding
            for finding, column, _, _ in self._cuts
            if calls[finding] is Call.INDETERMINATE and scores[column] < self._fitted.suspected_from.get(finding, 0)
        )
        return Decision(calls, sorted(self._label(finding, fine_scores) for finding in present), unsuspected)

    def _label(self, finding: str, scores: list[float]) -> str:
        """The fullest label of a present finding whose every modifier is both chosen and validated."""
        vocabulary, cuts = self._vocabulary, self._fitted.fine_thresholds
        chosen = {detail.choose(scores) for detail in self.details if detail.finding == finding}
        fitting = [
            vocabulary.fine_labels[column]
            for column in vocabulary.columns.get(finding, ())
            if scores[column] >= cuts.get(vocabulary.labels[column], np.inf)
            and chosen.issuperset(vocabulary.fine_labels[column].modifiers)
        ]
        return str(max(fitting, key=vocabulary.detail) if fitting else bare_label(finding, vocabulary.lexicon))

    def to_dict(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self._fitted), "vocabulary": self._vocabulary.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], lexicon: Lexicon) -> "DecisionRule":
        return cls(msgspec.convert(stored, _Fitted), Vocabulary.from_dict(stored["vocabulary"], lexicon))
