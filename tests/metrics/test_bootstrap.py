import numpy as np
import pytest

from firstread.metrics import bootstrap as module
from firstread.metrics.bootstrap import bootstrap


def mean_of(values, patients):
    return bootstrap(lambda weights: {"mean": values @ weights / weights.sum(axis=0)}, patients).entries("mean")


VALUES = np.random.default_rng(1).normal(size=400)


def test_the_interval_of_a_mean_is_the_textbook_one():
    result = mean_of(VALUES, range(400))
    margin = 1.96 * VALUES.std() / 20
    assert result["mean"] == round(VALUES.mean(), 4)
    assert result["mean_interval"] == pytest.approx([VALUES.mean() - margin, VALUES.mean() + margin], abs=0.012)


def test_repeating_each_patients_film_does_not_narrow_the_interval():
    assert mean_of(np.tile(VALUES, 5), np.tile(range(400), 5)) == mean_of(VALUES, range(400))


def test_neither_row_order_nor_the_memory_limit_changes_the_interval(monkeypatch):
    expected = mean_of(VALUES, range(400))
    monkeypatch.setattr(module, "_WEIGHTS_AT_ONCE", 400 * 7)
    assert mean_of(VALUES[::-1], np.arange(400)[::-1]) == expected


def test_one_patient_gives_no_interval():
    assert mean_of(np.array([1.0, 2.0]), ["a", "a"]) == {"mean": 1.5, "mean_interval": None}
