"""What a draft says of one film: its calls, a fine label for each present finding, its hedges and its suggestions."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from firstread.core.records import Call
from firstread.drafting.calls import CallRule, patient_numbers
from firstread.drafting.cut_off import missing_parts, without_blind_denials
from firstread.drafting.details import Detail, validated_details
from firstread.drafting.labels import SIDE, bare_label, is_critical, with_modifiers
from firstread.drafting.phrasing import Phraser
from firstread.drafting.sides import SideRule
from firstread.drafting.vocabulary import Vocabulary, mirror
from firstread.images.film import Edge
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel
from firstread.settings.drafts import DraftSettings


class Decision(NamedTuple):
    calls: dict[str, Call]
    labels: list[str]
    """One label for each present finding, but for parents of present findings, which those imply."""
    hedged: tuple[str, ...] = ()
    """The critical findings that are indeterminate, and likely enough to be named in the text."""
    suggested: tuple[tuple[str, str], ...] = ()
    """Each indeterminate finding that is worth a look, with its label, likeliest first."""
    missing: str = ""
    """The parts of the lungs that the film cuts off, in words."""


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


def why_not_drafted(finding: str, vocabulary: Vocabulary, phraser: Phraser) -> str | None:
    if finding not in vocabulary.lexicon.findings:
        return "it is not in the lexicon, so a draft has no words for it"
    if _is_umbrella(finding, vocabulary):
        return "it is a broad finding, called only through its subtypes"
    return None if phraser.can_word(finding) else "its phrase in the lexicon does not read back as this finding"


class DecisionRule:
    """The call rule, with the sides and other modifiers that may be stated."""

    def __init__(
        self,
        call_rule: CallRule,
        vocabulary: Vocabulary,
        details: list[Detail],
        fine_thresholds: dict[str, float],
        side_rule: SideRule | None = None,
    ) -> None:
        """With a `side_rule`, sides come from the heat maps. Without one they are details like any other."""
        self.side_rule, self._phraser = side_rule, Phraser(vocabulary.lexicon)
        self.call_rule, self.vocabulary, self.details = call_rule, vocabulary, details
        self._fine_thresholds = fine_thresholds

    @classmethod
    def fit(
        cls,
        *,
        lexicon: Lexicon,
        findings: Sequence[str],
        probabilities: np.ndarray,
        targets: np.ndarray,
        vocabulary: Vocabulary,
        training_cases: Mapping[str, int],
        settings: DraftSettings,
        fine_probabilities: np.ndarray | None = None,
        fine_targets: np.ndarray | None = None,
        patient_ids: Sequence[str] | np.ndarray | None = None,
        sites: Sequence[int] | np.ndarray | None = None,
        side_rule: SideRule | None = None,
    ) -> "DecisionRule":
        """As `CallRule.fit`. Modifiers are validated on the first rows, as far as there are fine targets."""
        from firstread.metrics.thresholds import per_image_f1_thresholds

        phraser, patients = Phraser(lexicon), patient_numbers(patient_ids, len(targets))
        call_rule = CallRule.fit(
            lexicon=lexicon,
            findings=findings,
            probabilities=probabilities,
            targets=targets,
            training_cases=training_cases,
            settings=settings,
            patient_ids=patients,
            sites=sites,
            excluded={name: reason for name in findings if (reason := why_not_drafted(name, vocabulary, phraser))},
        )
        if fine_probabilities is None or fine_targets is None:
            return cls(call_rule, vocabulary, [], {}, side_rule)
        patients = patients[: len(fine_targets)]
        details = [
            detail
            for finding in call_rule.thresholds
            if finding in vocabulary.columns
            for detail in validated_details(vocabulary, finding, fine_probabilities, fine_targets, patients, settings)
            if not side_rule or detail.kind != SIDE
        ]
        as_paper = settings.threshold_rule == "paper"
        cuts = (
            per_image_f1_thresholds(fine_targets, fine_probabilities) if as_paper else np.zeros(fine_targets.shape[1])
        )
        validated = {(detail.finding, value) for detail in details for value in detail.values}
        fine_thresholds = {
            str(label): cut
            for label, cut in zip(vocabulary.fine_labels, cuts.tolist(), strict=True)
            if label.modifiers
            and all((label.finding, value) in validated for value in label.modifiers)
            and phraser.reads_back(str(label))
        }
        return cls(call_rule, vocabulary, details, fine_thresholds, side_rule)

    def decide(
        self,
        probabilities: np.ndarray,
        fine_probabilities: np.ndarray,
        side_probabilities: np.ndarray | None = None,
        sides: bool = True,
        cut_off: Collection[Edge] = (),
    ) -> Decision:
        """For one film, with its row of `SideRule.sides`. `sides` is False where left and right may be swapped."""
        rule, fine_scores = self.call_rule, fine_probabilities.tolist()
        scores = dict(zip(rule.findings, probabilities.tolist(), strict=True))
        calls = dict(zip(rule.findings, rule.calls(probabilities[None])[0], strict=True))
        present = rule.most_specific([name for name, call in calls.items() if call is Call.PRESENT])
        likely = rule.worth_a_look(calls, scores)
        hedged = [name for name in rule.critical if name in likely and scores[name] >= rule.hedge_from]

        def label(finding: str, *, stated: bool) -> str:
            fullest = self._label(finding, fine_scores, sides)
            if not sides or not self.side_rule or side_probabilities is None:
                return str(fullest)
            side = self.side_rule.choose(side_probabilities[rule.findings.index(finding)], stated=stated)
            return self._with_side(fullest, side) if side else str(fullest)

        return Decision(
            without_blind_denials(calls, cut_off, self.vocabulary.lexicon),
            labels=sorted(label(name, stated=True) for name in present),
            hedged=tuple(rule.most_specific(hedged)),
            suggested=tuple((name, label(name, stated=False)) for name in likely),
            missing=missing_parts(cut_off),
        )

    def _with_side(self, label: FineLabel, side: str) -> str:
        """Other details give way where no sentence says them with the side, as for a left middle lobe."""
        sided = (str(with_modifiers(label, (side, *others))) for others in (label.modifiers, ()))
        return next(filter(self._phraser.reads_back, sided), str(label))

    def _label(self, finding: str, scores: list[float], sides: bool) -> FineLabel:
        """The fullest label of a finding whose every modifier is both chosen and validated."""
        vocabulary = self.vocabulary
        chosen = {detail.choose(scores) for detail in self.details if detail.finding == finding}
        fitting = [
            label
            for column in vocabulary.columns.get(finding, ())
            if scores[column] >= self._fine_thresholds.get(vocabulary.labels[column], np.inf)
            and chosen.issuperset((label := vocabulary.fine_labels[column]).modifiers)
            and (sides or mirror(label) == label)
        ]
        return max(fitting, key=vocabulary.detail) if fitting else bare_label(finding, vocabulary.lexicon)

    def to_dict(self) -> dict[str, Any]:
        return self.call_rule.to_dict() | {
            "details": msgspec.to_builtins(self.details),
            "fine_thresholds": self._fine_thresholds,
            "sides": msgspec.to_builtins(self.side_rule),
            "vocabulary": self.vocabulary.to_dict(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any], lexicon: Lexicon, as_paper: bool = False) -> "DecisionRule":
        return cls(
            CallRule.from_dict(stored, stored["findings"], lexicon, as_paper),
            Vocabulary.from_dict(stored["vocabulary"], lexicon),
            msgspec.convert(stored["details"], list[Detail]),
            msgspec.convert(stored["fine_thresholds"], dict[str, float]),
            msgspec.convert(stored.get("sides"), SideRule | None),
        )
