import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import binomtest

from firstread.metrics.small_samples import auc_limits, per_case_limits, share_limits


@pytest.mark.parametrize(("yes", "patients"), [(0, 25), (1, 1), (3, 7), (498, 500)])
def test_a_proportion_with_few_on_one_side_gets_exact_limits(yes, patients):
    limits = share_limits(np.array(yes / patients), np.array(patients))
    assert limits == pytest.approx(tuple(binomtest(yes, patients).proportion_ci()))


def test_with_enough_patients_the_bootstrap_stands_alone():
    assert np.isnan(share_limits(np.array(0.5), np.array(20))).all()
    assert np.isnan(auc_limits(np.array(0.9), np.array(30), np.array(30))).all()
    assert np.isnan(per_case_limits(np.array(1.0), np.array(10))).all()


@pytest.mark.parametrize("cases", [1, 2, 5, 15])
@pytest.mark.parametrize("true", [0.5, 0.75, 0.95])
def test_an_aucs_limits_hold_the_true_one_about_19_times_in_20(cases, true):
    random, trials, controls = np.random.default_rng(0), 2000, 100
    ill = random.normal(np.sqrt(2) * ndtri(true), size=(trials, cases, 1))
    aucs = (ill > random.normal(size=(trials, 1, controls))).mean(axis=(1, 2))
    lower, upper = auc_limits(aucs, np.array(cases), np.array(controls)).T
    assert np.mean((lower <= true) & (true <= upper)) > 0.93
