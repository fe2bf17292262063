"""A run's drafts of the validation films, scored as `evaluate` scores drafts."""

import numpy as np

from firstread.drafting import Decision
from firstread.pipeline.sweep.runs import DraftScores
from firstread.pipeline.validation import Validation
from firstread.settings.drafts import DraftSettings

_FOLDS = 5


def held_out_decisions(validation: Validation, settings: DraftSettings) -> list[Decision]:
    """Each film's, by a rule fitted to other patients. On its own patients, the rule that overfits most would win."""
    folds = np.unique(validation.patients, return_inverse=True)[1] % _FOLDS
    probabilities, fine_probabilities = validation.scores["probabilities"], validation.scores["fine_probabilities"]
    decisions = {}
    for fold in np.unique(folds):
        rule = validation.rule(settings, np.flatnonzero(folds != fold))
        sides = rule.side_rule.sides(probabilities, validation.maps()) if rule.side_rule else [None] * len(folds)
        for row in np.flatnonzero(folds == fold).tolist():
            decisions[row] = rule.decide(probabilities[row], fine_probabilities[row], sides[row])
    return [decisions[row] for row in range(len(folds))]


def draft_scores(validation: Validation, settings: DraftSettings) -> DraftScores:
    from firstread.evaluation.drafts import score_decisions

    scores = score_decisions(held_out_decisions(validation, settings), validation.reports, validation.vocabulary)
    return DraftScores(
        edits=scores["edit_ratio"],
        precision=scores["core_precision"],
        f1=scores["core_f1"],
        detail_f1=scores["fine_f1"],
        ruled_out=scores["ruled_out"],
        false_denials=scores["false_denial_rate"],
    )
