from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.core.errors import FirstreadError
from firstread.datasets.splits import SPLITS, Listing, SplitRule, Splitter
from firstread.settings.data import DataSettings

PATIENTS = [str(number) for number in range(100)]


def split(rows, kept=None, **changes):
    """Rows are ids, or (id, stated split), or those with their table."""
    rows = [(row, "") if isinstance(row, str) else row for row in rows]
    splitter = Splitter([Listing("".join(row[2:]), number, *row[:2]) for number, row in enumerate(rows, 2)])
    splits = splitter.splits(splitter.rule(DataSettings(**changes), kept))
    return {name: drawn for (_, name), drawn in splits.items()}


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=3), min_size=3, unique=True), st.integers(0, 9))
def test_no_split_is_empty_and_order_and_repeats_change_nothing(patients, seed):
    splits = split(patients, seed=seed)
    assert set(splits.values()) == set(SPLITS)
    assert splits == split([*patients[::-1], patients[0]], seed=seed)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=4, max_size=6)), st.integers(0, 9), st.sampled_from(["", "another table"]))
def test_adding_patients_moves_nobody(added, seed, table):
    grown = split([*PATIENTS, *((name, "", table) for name in added)], seed=seed)
    assert split(PATIENTS, seed=seed).items() <= grown.items()


def test_the_shares_hold_and_the_seed_counts():
    counts = Counter(split(map(str, range(10_000))).values())
    assert [counts[name] for name in SPLITS] == pytest.approx([7000, 1000, 2000], abs=100)
    assert split(PATIENTS) != split(PATIENTS, seed=1)


def test_a_split_that_the_table_lacks_comes_out_of_training():
    rows = [(name, "test" if number < 20 else "train") for number, name in enumerate(PATIENTS)]
    splits = split([*rows, "0", "new"])
    assert {name for name in splits if splits[name] == "test"} == set(PATIENTS[:20])
    assert 3 < Counter(splits.values())["val"] < 15


def test_a_split_that_one_table_states_holds_in_the_others():
    stated = [(name, SPLITS[number % 3], "a") for number, name in enumerate(PATIENTS[:30])]
    splits = split([*((name, "", "b") for name in PATIENTS), *stated])
    assert splits == split(PATIENTS) | {name: its for name, its, _ in stated}


@pytest.mark.parametrize("stated_test", [0, 20])
def test_the_exact_shares_of_an_earlier_release_become_a_rule_that_keeps_them(stated_test):
    rows = [
        (name, "test" if number < stated_test else "train" * bool(stated_test)) for number, name in enumerate(PATIENTS)
    ]
    exact = Splitter([Listing("", 0, *row) for row in rows]).by_count(DataSettings())
    before = split(rows, exact)
    assert Counter(before.values())["val"] == (8 if stated_test else 10)
    ids = {its: [name for name in before if before[name] == its] for its in SPLITS}
    recovered = SplitRule.recovered(ids, DataSettings())
    assert before.items() <= split([*rows, *map(str, range(100, 200))], recovered).items()
    assert SplitRule.recovered(ids, DataSettings(seed=1)) is None


def test_a_patient_in_two_splits_is_an_error_that_names_rows_only():
    with pytest.raises(FirstreadError, match=r"patient is in two splits: row 2 \(train\) and row 3 \(test\)") as error:
        split([("MRN4512", "train"), ("MRN4512", "test")])
    assert "4512" not in str(error.value)
