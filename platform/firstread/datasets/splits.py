"""Splits by patient, so that nobody's films are in two of them, and so that adding data moves nobody."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row
from firstread.settings.data import DataSettings

SPLITS = ("train", "val", "test")
NO_PATIENT_IDS = (
    "has no patient ids, so one patient could be in both training and test data. Add a patient_id column, "
    "name yours with --column patient_id=THEIRS, or pass --one-study-per-patient if no patient appears twice."
)
_HELD_OUT = ("test", "val")
_SPELLINGS = {"training": "train", "testing": "test"} | dict.fromkeys(("valid", "validate", "validation", "dev"), "val")


class Listing(NamedTuple):
    """A row's patient, and the split that it states, if any."""

    table: str
    """Its name, or nothing where there is only one."""
    row: int
    patient_id: str
    split: str = ""
    site: str = ""
    """Set only where it tells this patient from another table's patient with the same id."""

    @property
    def patient(self) -> tuple[str, str]:
        return self.site, self.patient_id


class SplitRule(msgspec.Struct, frozen=True):
    """A patient's id and the seed give a number from 0 to 1, and each held-out split takes a range of those numbers."""

    seed: int
    ranges: dict[str, tuple[float, float]]

    @classmethod
    def by_share(cls, settings: DataSettings) -> "SplitRule":
        test, held_out = settings.test_fraction, settings.test_fraction + settings.val_fraction
        return cls(settings.seed, {"test": (0.0, test), "val": (test, held_out)})

    @classmethod
    def by_count(cls, ids: Iterable[str], settings: DataSettings, splits: Collection[str] = _HELD_OUT) -> "SplitRule":
        """Ranges that give these very patients their exact shares, and each split at least one of them."""
        numbers = sorted(_number(name, settings.seed) for name in set(ids))
        edges = [0.0, *((low + high) / 2 for low, high in pairwise(numbers)), 1.0]
        ranges, start = {}, 0
        for split, share in zip(_HELD_OUT, (settings.test_fraction, settings.val_fraction), strict=True):
            if split in splits:
                end = min(start + max(1, round(share * len(numbers))), len(numbers))
                ranges[split], start = (edges[start], edges[end]), end
        return cls(settings.seed, ranges)

    @classmethod
    def recovered(cls, ids: Mapping[str, Collection[str]], settings: DataSettings) -> "SplitRule | None":
        """The rule that drew these patients of each split, or None if these settings cannot have drawn them."""
        test, val, train = (sorted(_number(name, settings.seed) for name in ids[split]) for split in SPLITS[::-1])
        if val[-1] > train[0]:
            return None
        end = (val[-1] + train[0]) / 2
        if test[-1] > val[0]:
            # The table stated the test split. Tables that are added later may still need one drawn.
            return cls(settings.seed, {"val": (0.0, end), "test": (end, end + settings.test_fraction)})
        total, middle = len(test) + len(val) + len(train), (test[-1] + val[0]) / 2
        shares = (len(test) / total, settings.test_fraction), (len(val) / total, settings.val_fraction)
        # Patients whose rows were all left out took part in the draw.
        if any(abs(found - asked) > 0.015 + 2 / total for found, asked in shares):
            return None
        return cls(settings.seed, {"test": (0.0, middle), "val": (middle, end)})

    def draw(self, patient_id: str) -> str:
        number = _number(patient_id, self.seed)
        return next((split for split, (low, high) in self.ranges.items() if low <= number < high), "train")


AS_STATED = SplitRule(0, {})
"""Draws nobody: a patient whose tables state no split is train."""


def _number(patient_id: str, seed: int) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed}:{patient_id}".encode()).digest()[:6]) / 2**48


def stated_split(row: Row) -> str:
    """The split that a row names, or nothing."""
    split = _SPELLINGS.get(row["split"].lower(), row["split"].lower())
    if split and split not in SPLITS:
        raise row.error("'split' should be train, val or test.")
    return split


def patient_set(patients: Iterable[str]) -> str:
    """One digest of all of a table's patients, which tells the same archive again and names nobody."""
    return storage.fingerprint(sorted(set(patients) - {""}))


class Splitter:
    """Stated splits are obeyed. A split that none of a patient's tables states for anyone is drawn from training."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        first: dict[tuple[str, str], Listing] = {}
        stated_by: dict[str, set[str]] = defaultdict(set)
        for listing in listings:
            if listing.split:
                stated_by[listing.table].add(listing.split)
                if (earlier := first.setdefault(listing.patient, listing)).split != listing.split:
                    raise leak("patient", earlier, listing)
        self._stated = {patient: listing.split for patient, listing in first.items()}
        lacking = {table: frozenset(_HELD_OUT) - stated_by[table] for table in {each.table for each in listings}}
        self._open: dict[tuple[str, str], frozenset[str]] = {}
        """The splits that each patient may be drawn into."""
        for listing in listings:
            fixed = self._stated.get(listing.patient, "train") != "train"
            earlier_open = self._open.get(listing.patient, frozenset(() if fixed else _HELD_OUT))
            self._open[listing.patient] = earlier_open & lacking[listing.table]

    def splits(self, rule: SplitRule) -> dict[tuple[str, str], str]:
        drawn = {patient: rule.draw(patient[1]) for patient, allowed in self._open.items() if allowed}
        return {
            patient: drawn[patient] if drawn.get(patient) in allowed else self._stated.get(patient, "train")
            for patient, allowed in self._open.items()
        }

    def by_count(self, settings: DataSettings) -> SplitRule:
        ids = (name for (_, name), allowed in self._open.items() if allowed)
        return SplitRule.by_count(ids, settings, frozenset().union(*self._open.values()))

    def rule(self, settings: DataSettings, kept: SplitRule | None = None) -> SplitRule:
        """The kept rule, or else the settings' shares. Only so few patients that a split stays empty are counted."""
        rule = kept or SplitRule.by_share(settings)
        return rule if set(self.splits(rule).values()) == set(SPLITS) else self.by_count(settings)


def row_name(table: str, row: int) -> str:
    return f"row {row} of {table}" if table else f"row {row}"


def leak(what: str, first: Listing, second: Listing) -> FirstreadError:
    places = " and ".join(f"{row_name(each.table, each.row)} ({each.split})" for each in (first, second))
    across_tables = what == "patient" and first.table != second.table
    other_sites = " If these are two hospitals' patients, give both tables a site column." if across_tables else ""
    return FirstreadError(
        f"The same {what} is in two splits: {places}. Scores would be too high. Correct the table, or remove its split "
        f"column to have the splits drawn by patient.{other_sites}"
    )
