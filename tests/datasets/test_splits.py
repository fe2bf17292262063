from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.core.errors import FirstreadError
from firstread.datasets.splits import SPLITS, assign_splits, draw_splits
from firstread.settings.data import DataSettings

PATIENTS = [str(number) for number in range(100)]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=3), min_size=3, unique=True), st.integers(0, 9))
def test_no_split_is_empty_and_order_and_repeats_change_nothing(patients, seed):
    splits = draw_splits(patients, DataSettings(seed=seed))
    assert set(splits.values()) == set(SPLITS)
    assert splits == draw_splits([*patients[::-1], patients[0]], DataSettings(seed=seed))


def test_the_shares_are_exact_and_the_seed_counts():
    splits = draw_splits(PATIENTS, DataSettings())
    assert Counter(splits.values()) == {"train": 70, "val": 10, "test": 20}
    assert splits != draw_splits(PATIENTS, DataSettings(seed=1))


def test_a_split_that_the_table_lacks_comes_out_of_training():
    rows = [(number, name, "test" if number < 20 else "train") for number, name in enumerate(PATIENTS)]
    splits = assign_splits([*rows, (100, "0", ""), (101, "new", "")], DataSettings())
    assert {name for name, split in splits.items() if split == "test"} == set(PATIENTS[:20])
    assert Counter(splits.values()) == {"train": 73, "val": 8, "test": 20}


def test_a_patient_in_two_splits_is_an_error_that_names_rows_only():
    with pytest.raises(FirstreadError, match=r"patient is in two splits: row 2 \(train\) and row 9 \(test\)") as error:
        assign_splits([(2, "MRN4512", "train"), (9, "MRN4512", "test")], DataSettings())
    assert "4512" not in str(error.value)
