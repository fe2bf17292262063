import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from firstread.metrics.classification import auc
from firstread.metrics.worklists import set_aside_limits, share_read_first, share_set_aside


def test_the_share_set_aside_by_hand():
    scores, cases = np.array([0.1, 0.2, 0.3, 0.3, 0.5, 0.6, 0.7, 0.8]), np.array([0, 0, 1, 0, 0, 1, 1, 1], bool)
    weights = np.array([np.ones(8), [1, 1, 0, 1, 1, 1, 1, 1], ~cases]).T
    # A normal film that ties with the lowest case stays in the list.
    assert share_set_aside(scores, cases, ~cases, 0.99, weights) == pytest.approx([0.5, 1, np.nan], nan_ok=True)
    assert share_set_aside(scores, cases, ~cases, 0.75, weights)[0] == 1


@pytest.mark.parametrize("cases", [30, 600])
def test_the_limits_hold_the_true_share(cases):
    random, true = np.random.default_rng(0), ndtr(2 + ndtri(0.01))
    normals = ndtri((np.arange(2000) + 0.5) / 2000)
    limits = np.array([set_aside_limits(random.normal(2, size=cases), cases, normals, 0.99) for _ in range(400)])
    assert np.mean((limits[:, 0] <= true) & (true <= limits[:, 1])) >= 0.94
    assert (limits[:, 0] > 0).all() == (cases >= 368)


@pytest.mark.parametrize("seed", range(5))
def test_the_place_of_cases_in_a_sorted_list_follows_from_the_auc(seed):
    random = np.random.default_rng(seed)
    cases = random.random(200) < 0.2
    scores, share = (random.normal(size=200) + cases).round(1), cases.mean()
    expected = share / 2 + (1 - share) * (1 - auc(cases.astype(int), scores))
    assert share_read_first(scores, cases, np.ones((200, 1))) == pytest.approx([expected])
