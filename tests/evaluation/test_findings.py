import json

import numpy as np
import pytest

from firstread.evaluation.findings import refitted_thresholds, repeated_parents, score_findings, score_refitted
from firstread.evaluation.outcomes import ABSENT, NOT_ASSESSED, PRESENT, SUGGESTED, Outcomes
from firstread.lexicon import Lexicon


def outcomes(**columns):
    """Each finding as (truth, probabilities); every image is its own patient's, and `rare` is not assessed."""
    truth, probabilities = (np.array(part).T for part in zip(*columns.values(), strict=True))
    calls = np.select([probabilities >= 0.5, probabilities < 0.2], [PRESENT, ABSENT], SUGGESTED)
    calls[:, [name == "rare" for name in columns]] = NOT_ASSESSED
    return Outcomes(
        list(columns), truth.astype(np.int8), probabilities.astype(np.float32), calls, np.arange(len(truth))
    )


COMMON = [1] * 10 + [0] * 20 + [-1], [0.9] * 6 + [0.3] * 4 + [0.6] * 2 + [0.1] * 18 + [0.99]
RARE = [1] + [0] * 30, [0.0] + [0.1] * 30


def test_figures_worked_by_hand():
    scores = score_findings(outcomes(common=COMMON, rare=RARE))
    common = scores["findings"]["common"]
    assert (common["images"], common["cases"], common["expected_cases"]) == (30, 10, 9.6)
    assert common["auc"] == scores["mean_auc"] == 1 - 8 / 200
    assert (common["sensitivity"], common["specificity"], common["precision"]) == (0.6, 0.9, 0.75)
    assert (common["f1"], common["accuracy"], common["expected_over_observed"]) == (0.6667, 0.8, 0.96)
    assert common["best_on_test"] == {"f1": 0.9091, "accuracy": 0.9333}
    assert common["auc_interval"][0] < common["auc"] < common["auc_interval"][1]
    assert (scores["in_mean"], scores["too_few_cases"]) == (["common"], ["rare"])


def test_the_safety_table_counts_each_call_and_npv_rests_on_absent_alone():
    truth, probabilities = COMMON
    findings = score_findings(outcomes(common=(truth, [0.1, *probabilities[1:]]), rare=RARE))["findings"]
    safety = findings["common"]["safety"]
    assert safety["cases"] == {"present": 5, "indeterminate": 4, "absent": 1, "not_assessed": 0}
    assert safety["non_cases"] == {"present": 2, "indeterminate": 0, "absent": 18, "not_assessed": 0}
    assert safety["suggested"] == {"cases": 4, "non_cases": 0}
    assert (safety["ppv"], safety["npv"]) == (round(5 / 7, 4), round(18 / 19, 4))
    rare = findings["rare"]["safety"]
    assert (rare["cases"]["not_assessed"], rare["ppv"], rare["npv"], rare["npv_interval"]) == (1, None, None, None)


def test_one_case_gives_a_wide_interval_and_so_does_a_mean_of_it():
    scores = score_findings(outcomes(lone=([1] + [0] * 500, [0.985, *np.linspace(0, 1, 500)])))
    lone = scores["findings"]["lone"]
    assert lone["auc"] == 0.984 and lone["auc_interval"][0] < 0.5
    assert scores["mean_auc_interval"] == pytest.approx(lone["auc_interval"], abs=0.001)
    assert lone["sensitivity_interval"] == [0.025, 1]
    assert lone["expected_over_observed_interval"][0] < lone["expected_over_observed"] / 5


def test_no_hit_in_25_cases_leaves_room_for_some():
    entry = score_findings(outcomes(missed=([1] * 25 + [0] * 25, [0.1] * 50)))["findings"]["missed"]
    assert entry["sensitivity_interval"] == [0, round(1 - 0.025 ** (1 / 25), 4)]
    assert entry["f1_interval"][1] > 0.2


def test_a_parent_with_only_one_childs_cases_does_not_count_twice():
    wider = [1] * 12 + [0] * 19, COMMON[1]
    scored = outcomes(opacity=COMMON, consolidation=COMMON, pleural_abnormality=wider, pneumothorax=COMMON)
    scores = score_findings(scored, repeated_parents(scored, Lexicon.load()))
    assert scores["in_mean"] == ["consolidation", "pleural_abnormality", "pneumothorax"]
    assert (scores["same_cases_as"], scores["too_few_cases"]) == ({"opacity": "consolidation"}, [])


def test_a_finding_that_is_never_called_has_no_f1_and_its_cases_count_as_missed():
    scores = score_findings(outcomes(common=COMMON, rare=RARE))
    assert scores["findings"]["rare"]["f1"] is None
    assert scores["micro_f1"] == round(12 / (12 + 2 + 4 + 1), 4)


def test_cases_alone_give_a_sensitivity_and_nothing_that_needs_negatives():
    scores = score_findings(outcomes(boxed=([1, 1], [0.9, 0.2])))
    entry = scores["findings"]["boxed"]
    assert entry["sensitivity"] == 0.5
    assert [entry[name] for name in ("auc", "f1", "precision", "accuracy", "best_on_test")] == [None] * 5
    assert scores["mean_auc"] is scores["micro_f1"] is None


def test_validation_chooses_a_threshold_only_with_enough_cases_and_it_calls_its_own_case():
    validation = outcomes(common=COMMON, rare=RARE)
    thresholds = refitted_thresholds(validation)
    assert thresholds == {"common": pytest.approx(0.3)}
    assert score_refitted(validation, thresholds)["common"]["sensitivity"] == 1


@pytest.mark.parametrize("seed", range(12))
def test_tiny_sets_give_plain_json(seed):
    random = np.random.default_rng(seed)
    size, names = seed % 4 + 1, list("abc")[: seed // 3]
    truth, probabilities = random.integers(-1, 2, (size, len(names))), random.random((size, len(names)))
    tiny = Outcomes(names, truth, probabilities, random.integers(4, size=truth.shape), random.integers(2, size=size))
    scores = score_findings(tiny)
    assert json.loads(json.dumps(scores, allow_nan=False)) == scores
    assert sorted(scores["in_mean"] + scores["too_few_cases"]) == names
