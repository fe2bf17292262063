import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from firstread.metrics.thresholds import (
    auc_error,
    per_image_f1_thresholds,
    pooled_f1_thresholds,
    rule_out_threshold,
)


def calibrated_cases(seed, images, findings=6):
    random = np.random.default_rng(seed)
    probabilities = expit(random.normal(-3, 1.5, (images, findings)))
    return (random.random(probabilities.shape) < probabilities).astype(np.int8), probabilities


def mean_image_f1(truth, scores, thresholds):
    called, has = (scores >= thresholds) & (truth >= 0), truth == 1
    sizes = called.sum(axis=1) + has.sum(axis=1)
    return np.where(sizes, 2 * (called & has).sum(axis=1) / np.maximum(sizes, 1), 1).mean()


def micro_f1(truth, scores, thresholds):
    called = scores >= thresholds
    return 2 * (called & (truth == 1)).sum() / (called.sum() + truth.sum())


@pytest.mark.parametrize("seed", range(3))
def test_no_single_threshold_improves_on_equation_2(seed):
    truth, scores = calibrated_cases(seed, 60, 4)
    truth[::7, 1] = -1
    thresholds = per_image_f1_thresholds(truth, scores)
    best = mean_image_f1(truth, scores, thresholds)
    for column in range(4):
        for other in [*scores[:, column], 2]:
            changed = np.where(np.arange(4) == column, other, thresholds)
            assert mean_image_f1(truth, scores, changed) <= best + 1e-12


def test_pooled_thresholds_from_few_cases_are_nearly_the_best_possible():
    truth, probabilities = calibrated_cases(0, 20_000)
    best = max(micro_f1(truth, probabilities, cut) for cut in np.linspace(0.05, 0.6, 23))
    reached = [micro_f1(truth, probabilities, pooled_f1_thresholds(*calibrated_cases(s, 200))) for s in range(1, 11)]
    assert np.mean(reached) > best - 0.015


def test_a_finding_with_many_cases_gets_a_threshold_of_its_own():
    truth, probabilities = calibrated_cases(0, 20_000)
    probabilities[:, 0] /= 4
    thresholds = pooled_f1_thresholds(truth, probabilities)
    assert thresholds[0] < thresholds[1:].min() / 2


def rule_out(cases, others):
    truth = np.repeat([1, 0], [len(cases), len(others)])
    return rule_out_threshold(truth, np.concatenate([cases, others]), 0.95, np.arange(len(truth)))


@pytest.mark.parametrize("separation", [2, 12])
@pytest.mark.parametrize("cases", [3, 5, 10, 18, 19, 50, 200])
def test_rule_out_thresholds_reach_their_sensitivity_on_new_cases(cases, separation):
    random = np.random.default_rng(cases)
    new = np.sort(expit(random.normal(-1, 1.5, 20_000)))
    missed = []
    for known in expit(random.normal(-1, 1.5, (1000, cases))):
        threshold = rule_out(known, expit(random.normal(-1 - separation, 1, 300)))
        assert (known >= threshold).mean() >= 0.95
        missed.append(np.searchsorted(new, threshold) / len(new))
    assert 0.015 < np.mean(missed) < 0.05
    assert np.mean(np.array(missed) <= 0.05) > 0.65


def test_a_few_cases_rule_out_as_many_films_where_scores_bunch_at_a_floor():
    random = np.random.default_rng(0)
    cases, others = random.normal(1.7, 1, 14), random.normal(0, 1, 300)
    scales = (lambda x: expit(x - 4), lambda x: expit(np.logaddexp(-5, 3 * x - 7)))
    plain, bunched = ((scale(others) < rule_out(scale(cases), scale(others))).mean() for scale in scales)
    assert min(plain, bunched) > 0.1


def test_the_error_of_an_auc_is_its_spread_under_chance():
    random, truth = np.random.default_rng(0), np.arange(50) < 8
    areas = [roc_auc_score(truth, random.random(50)) for _ in range(300)]
    assert auc_error(8, 42) == pytest.approx(np.std(areas), rel=0.1)
