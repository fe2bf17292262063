"""Splits by patient, so that nobody's films are in two of them."""

import hashlib
from collections.abc import Iterable

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import Row
from firstread.settings.data import DataSettings

SPLITS = ("train", "val", "test")
NO_PATIENT_IDS = (
    "The table has no patient ids, so one patient could be in both training and test data. Add a patient_id column, "
    "name yours with --column patient_id=THEIRS, or pass --one-study-per-patient if no patient appears twice."
)
_SPELLINGS = {"training": "train", "testing": "test"} | dict.fromkeys(("valid", "validate", "validation", "dev"), "val")


def stated_split(row: Row) -> str:
    """The split that a row names, or nothing."""
    split = _SPELLINGS.get(row["split"].lower(), row["split"].lower())
    if split and split not in SPLITS:
        raise row.error("'split' should be train, val or test.")
    return split


def stand_in(row: Row, dataset: Location) -> str:
    """What stands for the patient where each has one study and no id. A moved archive keeps it."""
    return row["study_id"] or row["image"].removeprefix(storage.parent(dataset))


def patient_set(patients: Iterable[str]) -> str:
    """One digest of all of a table's patients, which tells the same archive again and names nobody."""
    return storage.fingerprint(sorted(set(patients) - {""}))


def draw_splits(patients: Iterable[str], settings: DataSettings) -> dict[str, str]:
    """A seeded split for each patient, whatever their order. From three patients on, no split is empty."""
    shuffled = _shuffled(patients, settings.seed)
    tests, vals = (max(1, round(share * len(shuffled))) for share in (settings.test_fraction, settings.val_fraction))
    return {
        patient: "test" if place < tests else "val" if place < tests + vals else "train"
        for place, patient in enumerate(shuffled)
    }


def assign_splits(rows: Iterable[tuple[int, str, str]], settings: DataSettings) -> dict[str, str]:
    """Each patient's split, from (row number, patient, stated split or nothing).

    Stated splits are obeyed. Patients with none are drawn if no row states one, and otherwise train.
    Where the stated splits lack val or test, it is drawn from the training patients.
    """
    stated: dict[str, tuple[int, str]] = {}
    patients = set()
    for number, patient, split in rows:
        patients.add(patient)
        if split and stated.setdefault(patient, (number, split))[1] != split:
            raise leak("patient", stated[patient], (number, split))
    if not stated:
        return draw_splits(patients, settings)
    splits = dict.fromkeys(patients, "train") | {patient: split for patient, (_, split) in stated.items()}
    for missing, share in (("test", settings.test_fraction), ("val", settings.val_fraction)):
        if missing not in splits.values():
            training = _shuffled((patient for patient, split in splits.items() if split == "train"), settings.seed)
            splits |= dict.fromkeys(training[: max(1, round(share * len(training)))], missing)
    return splits


def leak(what: str, first: tuple[int, str], second: tuple[int, str]) -> FirstreadError:
    return FirstreadError(
        f"The same {what} is in two splits: row {first[0]} ({first[1]}) and row {second[0]} ({second[1]}). "
        "Scores would be too high. Correct the table, or remove its split column to have the splits drawn by patient."
    )


def _shuffled(patients: Iterable[str], seed: int) -> list[str]:
    return sorted(set(patients), key=lambda patient: hashlib.sha256(f"{seed}:{patient}".encode()).digest())
