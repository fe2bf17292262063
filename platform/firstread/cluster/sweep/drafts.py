"""What a run's drafts would state and deny on validation data: the scores that later settings move."""

from collections.abc import Iterable, Sequence

import numpy as np

from firstread.cluster.sweep.runs import DraftScores
from firstread.core.records import Call
from firstread.drafting import Decision
from firstread.drafting.labels import GRADED_KINDS, is_critical, positive_labels
from firstread.lexicon import Lexicon
from firstread.pipeline.train_labels import Validation
from firstread.reports import FineLabel, LabelledReport
from firstread.reports.targets import binary_truth, finding_targets
from firstread.settings.drafts import DraftSettings

_FOLDS = 5
Statement = tuple[str, str | None]
"""A finding, alone or with one of its modifiers."""


def held_out_decisions(validation: Validation, settings: DraftSettings) -> list[Decision]:
    """Each film's, by a rule fitted to other patients. On its own patients, the rule that overfits most would win."""
    folds = np.unique(validation.patients, return_inverse=True)[1] % _FOLDS
    scores, decisions = validation.scores, {}
    for fold in np.unique(folds):
        rule = validation.rule(settings, np.flatnonzero(folds != fold))
        for row in np.flatnonzero(folds == fold).tolist():
            decisions[row] = rule.decide(scores["probabilities"][row], scores["fine_probabilities"][row])
    return [decisions[row] for row in range(len(folds))]


def draft_scores(decisions: Sequence[Decision], reports: Sequence[LabelledReport], lexicon: Lexicon) -> DraftScores:
    """The truth comes from the reports alone and not from a run's vocabulary, which a setting may change."""
    findings = list(lexicon.findings)
    truth = binary_truth(finding_targets(reports, findings))
    right: list[bool] = []
    found: list[bool] = []
    for decision, report, row in zip(decisions, reports, truth, strict=True):
        said, true = _statements(decision.labels), _statements(positive_labels(report.findings, lexicon))
        all_said, all_true = _implied(said, lexicon), _implied(true, lexicon)
        judged = [each for each in said if row[findings.index(each[0])] >= 0 and not _is_open(each, all_true, lexicon)]
        right += [each in all_true for each in judged]
        found += [each in all_said for each in true]
    precision, recall = _share(right) or 0, _share(found)
    f1 = None if recall is None else recall and 2 * precision * recall / (precision + recall)

    critical = [column for column, name in enumerate(findings) if is_critical(name, lexicon)]
    denied = np.array([[each.calls[findings[column]] is Call.ABSENT for column in critical] for each in decisions])
    return DraftScores(f1, *(_share(denied[truth[:, critical] == value]) for value in (0, 1)))


def _statements(labels: Iterable[str]) -> set[Statement]:
    return {(label.finding, value) for label in map(FineLabel.parse, labels) for value in (None, *label.modifiers)}


def _implied(statements: set[Statement], lexicon: Lexicon) -> set[Statement]:
    return {(name, value) for finding, value in statements for name in (finding, *lexicon.ancestors(finding))}


def _is_open(statement: Statement, true: set[Statement], lexicon: Lexicon) -> bool:
    """Whether it gives a side, size or the like of a finding that the report has without one."""
    finding, value = statement
    given = {lexicon.kind_of[other] for name, other in true if name == finding and other}
    return value is not None and (finding, None) in true and lexicon.kind_of[value] in GRADED_KINDS - given


def _share(flags: Sequence[bool] | np.ndarray) -> float | None:
    return float(np.mean(flags)) if len(flags) else None
