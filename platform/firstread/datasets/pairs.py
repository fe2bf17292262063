"""An archive as one Arrow table of pairs, with splits, less the rows that can be ruled out without opening an image."""

import hashlib
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row
from firstread.datasets.archives import archive_rows
from firstread.datasets.files import LeftOut, Reason, require_images, stamps
from firstread.datasets.splits import NO_PATIENT_IDS, assign_splits, leak, patient_set, stand_in, stated_split
from firstread.images import View
from firstread.settings.data import DataSettings

_OURS = ("row", "width", "height")
_BATCH_ROWS = 2048


@dataclass(frozen=True)
class Pairs:
    table: pa.Table
    """row, image, study_id, patient_id, view, split and report, then the user's other columns, as text."""
    left_out: list[LeftOut]
    states_splits: bool
    patient_set: str
    image_bytes: int
    fingerprint: str
    """Changes with any cell, and with any image's size or time of change."""


def read_pairs(dataset: str, settings: DataSettings) -> Pairs:
    digest = hashlib.sha256()
    rows, batches = archive_rows(dataset, settings), []
    while batch := [_pair(row, dataset, settings) for row in islice(rows, _BATCH_ROWS)]:
        digest.update(storage.fingerprint(batch).encode())
        names = {name: None for pair in batch for name in pair}
        batches.append(pa.table({name: [pair.get(name, "") for pair in batch] for name in names}))
    if not batches:
        raise FirstreadError(f"{dataset} has no rows.")
    table = pa.concat_tables(batches, promote_options="default")
    numbers, images, patients, stated = (table[name].to_pylist() for name in ("row", "image", "patient_id", "split"))
    found = stamps(images)
    require_images(dataset, bool(found))
    if not any(patients):
        raise FirstreadError(NO_PATIENT_IDS)
    digest.update(storage.fingerprint([found.get(image) for image in images]).encode())

    usable = [bool(patient) and image in found for patient, image in zip(patients, images, strict=True)]
    splits = assign_splits((row for row in zip(numbers, patients, stated, strict=True) if row[1]), settings)
    left_out, states_splits = [], any(stated)
    first_with: dict[str, int] = {}
    for place, (number, image, patient) in enumerate(zip(numbers, images, patients, strict=True)):
        if not usable[place]:
            left_out.append(LeftOut(number, Reason.NO_PATIENT if image in found else Reason.MISSING_IMAGE, "", image))
        elif (first := first_with.setdefault(image, place)) != place:
            if states_splits and splits[patients[first]] != splits[patient]:
                raise leak("image", (numbers[first], splits[patients[first]]), (number, splits[patient]))
            left_out.append(LeftOut(number, Reason.DUPLICATE_ROW, f"The image of row {numbers[first]}.", image))
            usable[place] = False
    table = table.set_column(table.column_names.index("split"), "split", [[splits.get(name, "") for name in patients]])
    image_bytes = sum(size for size, _ in found.values())
    return Pairs(table.filter(usable), left_out, states_splits, patient_set(patients), image_bytes, digest.hexdigest())


def _pair(row: Row, dataset: str, settings: DataSettings) -> dict[str, str | int]:
    patient = row["patient_id"] or (stand_in(row, dataset) if settings.one_study_per_patient else "")
    pair: dict[str, str | int] = {
        "row": row.number,
        "image": row["image"],
        # Without ids, the images of a patient that share a report are one study.
        "study_id": row["study_id"] or f"{patient}:{storage.fingerprint(row['report'])[:8]}",
        "patient_id": patient,
        "view": View.parse(row["view"]).value,
        "split": stated_split(row),
        "report": row["report"],
    }
    others = {f"their_{name}" if name in _OURS else name: row.text(name) for name in row.cells}
    return pair | {name: cell for name, cell in others.items() if name not in pair}
