"""Which differences are shown, and what they come to: better, worse, or not shown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from firstread.evaluation.comparison.measures import FINDING_AUC, FINDING_DENIALS, MEASURES, Criterion, Pairing
from firstread.metrics.classification import case_counts
from firstread.metrics.paired import Paired, adjusted_chances

BETTER, WORSE, NOT_SHOWN = "better", "worse", "not shown"
LEVELS = {"measures": 0.03, "critical": 0.015, "subgroups": 0.005}
"""How often each family of tests may call equally good models different. They add up to 5%."""

_STANDARD_ERRORS = 1.645

Key = tuple[str, ...]
"""The family, and then the names within it."""


class Question(NamedTuple):
    measure: Criterion
    pair: Paired


class Result(NamedTuple):
    verdict: str
    chance: float
    """How often luck alone gives so clear a difference anywhere in its family."""


def questions_of(pairing: Pairing) -> dict[Key, Question]:
    tests: dict[Key, Question] = {
        ("measures", name): Question(MEASURES[name], pair) for name, pair in pairing.headline().items()
    }
    known, assessed = pairing.known, pairing.assessed()
    for name, truth, smaller_class in zip(known.findings, known.truth.T, case_counts(known.truth), strict=True):
        if name in pairing.critical and name in assessed and (truth == 1).any():
            tests["critical", name, "false_denials"] = Question(FINDING_DENIALS, pairing.denials([name]))
            if smaller_class:
                tests["critical", name, "auc"] = Question(FINDING_AUC, pairing.auc([name]))
    for column, groups in pairing.groups.items():
        for group, rows in groups.items():
            if findings := pairing.in_group_mean(rows):
                tests["subgroups", column, group] = Question(FINDING_AUC, pairing.auc(findings, rows))
    return tests


def direction(measure: Criterion, old: float, new: float, doubt: float = 0) -> str:
    """Which way a difference would point, if it were certain. The allowance must be passed by more than `doubt`."""
    if not abs(new - old) >= measure.margin or max(old, new) <= measure.allowance + doubt:
        return NOT_SHOWN
    return BETTER if (new > old) == measure.higher_is_better else WORSE


def results_of(tests: Mapping[Key, Question], patients: np.ndarray, sites: int = 1) -> dict[Key, Result]:
    """A critical finding or a subgroup is tested only for harm: a gain in one does not make a model better."""
    results = {}
    for family, level in LEVELS.items():
        own, either_way = {key: test for key, test in tests.items() if key[0] == family}, family == "measures"
        harms = [pair.contributions * (-1 if measure.higher_is_better else 1) for measure, pair in own.values()]
        chances = adjusted_chances(harms, patients, either_way=either_way).tolist() if own else []
        for (key, test), chance in zip(own.items(), chances, strict=True):
            # A model that keeps to its allowance still passes it by luck in half of all tables.
            doubt = _STANDARD_ERRORS * float(np.linalg.norm(test.pair.contributions))
            shown = direction(test.measure, *test.pair.values(), doubt) if chance <= level / sites else NOT_SHOWN
            results[key] = Result(shown, chance)
    return results


def verdict_of(results: Mapping[Key, Result], loses_critical: bool = False) -> str:
    """Gains beside harms are a trade-off for people to weigh, unless the new model ranks worse."""
    ranks_worse = any(
        result.verdict == WORSE for key, result in results.items() if key[-2:] == ("measures", "mean_auc")
    )
    shown = {result.verdict for result in results.values()} - {NOT_SHOWN}
    if ranks_worse or shown == {WORSE}:
        return WORSE
    return BETTER if shown == {BETTER} and not loses_critical else NOT_SHOWN


def leans_worse(measure: Criterion, entry: Mapping[str, Any]) -> bool:
    """Whether a difference that the tests do not show would be a harm by its own interval."""
    ends = entry["difference_interval"]
    return bool(ends) and ends[0] * ends[1] > 0 and direction(measure, entry["old"], entry["new"]) == WORSE
