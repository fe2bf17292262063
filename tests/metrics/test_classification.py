import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from firstread.metrics.classification import (
    Confusion,
    WeightedAuc,
    auc,
    best_f1,
    case_counts,
    mean_auc,
)


def random_cases(seed, size=60):
    """Truth with unknowns, and scores with many ties."""
    random = np.random.default_rng(seed)
    truth = random.integers(-1, 2, size)
    return truth, (random.random(size) + 0.3 * truth).round(1), random


def test_auc_worked_by_hand():
    # Of four pairs, three are in order and one is tied. The unknown case is skipped.
    assert auc([1, 1, 0, 0, -1], [0.9, 0.4, 0.4, 0.1, 1.0]) == 3.5 / 4


@pytest.mark.parametrize("truth", [[], [1, 1], [0, 0], [1, -1]])
def test_auc_is_undefined_without_both_classes(truth):
    assert auc(truth, [0.2, 0.7][: len(truth)]) is None


def test_a_diverged_model_has_no_auc():
    assert auc([1, 0], [np.nan, 0.1]) is None
    assert mean_auc([[1, 1], [0, 0]], [[np.nan, 0.9], [0.1, 0.1]]) is None


@pytest.mark.parametrize("seed", range(10))
def test_weighted_figures_equal_scikit_learns(seed):
    truth, scores, random = random_cases(seed)
    weights, known = random.integers(0, 4, (len(truth), 3)).astype(float), truth >= 0
    aucs = WeightedAuc(truth, scores)(weights)
    f1s = Confusion.count(truth[:, None], scores[:, None] >= 0.5, weights).f1()[0]
    for index, weight in enumerate(weights[known].T):
        assert aucs[index] == pytest.approx(roc_auc_score(truth[known], scores[known], sample_weight=weight))
        assert f1s[index] == pytest.approx(f1_score(truth[known], scores[known] >= 0.5, sample_weight=weight))


def test_the_mean_leaves_out_findings_with_few_cases_unless_all_have_few():
    truth = np.zeros((30, 3), int)
    truth[:10, 0], truth[:2, 1] = 1, 1
    scores = np.column_stack([truth[:, 0], 1 - truth[:, 1], truth[:, 2]])
    assert mean_auc(truth, scores) == 1
    assert mean_auc(truth[1:], scores[1:]) == 0.5
    assert mean_auc(truth[:, 2:], scores[:, 2:]) is None


def test_cases_are_counted_in_patients():
    truth = np.array([[1], [1], [1], [0], [0]])
    assert case_counts(truth).tolist() == [2]
    assert case_counts(truth, np.array(list("aaabc"))).tolist() == [1]


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_best_f1(seed):
    truth, scores, _ = random_cases(seed)
    known, best = truth >= 0, best_f1(truth, scores)
    by_threshold = {level: f1_score(truth[known], scores[known] >= level) for level in np.unique(scores)}
    assert best.f1 == pytest.approx(max(by_threshold.values())) == by_threshold[best.threshold]
    assert best.accuracy == np.mean((scores[known] >= best.threshold) == truth[known])
