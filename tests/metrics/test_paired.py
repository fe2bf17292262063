import numpy as np
import pytest

from firstread.metrics.classification import mean_auc
from firstread.metrics.paired import adjusted_chances, paired_auc, paired_entries, paired_ratio


@pytest.mark.parametrize("seed", range(5))
def test_the_contributions_sum_to_the_difference_with_ties_and_unknown_truth(seed):
    random = np.random.default_rng(seed)
    truth, (old, new) = random.integers(-1, 2, (80, 3)), random.integers(6, size=(2, 80, 3)) / 5
    pair = paired_auc(truth, old, new)
    assert pair.values() == pytest.approx([mean_auc(truth, scores, 1) for scores in (old, new)])
    for each in (pair, paired_ratio(old[:, 0], new[:, 0], truth[:, 0] == 1)):
        assert each.contributions.sum() == pytest.approx(np.diff(each.values())[0])


def test_the_chance_is_that_of_a_sign_test_and_counts_patients_not_films():
    five_of_five = np.repeat([1.0, 0.0], [5, 45])
    assert adjusted_chances([five_of_five], np.arange(50), either_way=False) == pytest.approx([1 / 32], abs=0.01)
    assert adjusted_chances([five_of_five], np.arange(50), either_way=True) == pytest.approx([1 / 16], abs=0.015)
    assert adjusted_chances([five_of_five], np.arange(50) // 5, either_way=False) == pytest.approx([1 / 2], abs=0.03)
    assert adjusted_chances([-five_of_five], np.arange(50), either_way=False) == [1]


def test_another_test_raises_the_chance_unless_it_is_the_same_one():
    first, second = np.repeat(np.eye(2), 5, axis=1)
    families = [first], [first, first], [first, second]
    alone, twice, two = (adjusted_chances(family, np.arange(10), either_way=False)[0] for family in families)
    assert alone == twice == pytest.approx(two / 2, abs=0.01)


def test_the_interval_of_a_difference_covers_the_truth():
    covered, patients = 0, np.arange(300) // 3
    for seed in range(100):
        old, new = np.random.default_rng(seed).random((2, 100))[:, patients] < [[0.3], [0.4]]
        low, high = paired_entries({0: paired_ratio(old, new, np.ones(300))}, patients)[0]["difference_interval"]
        covered += low <= 0.1 <= high
    assert 90 <= covered <= 99
