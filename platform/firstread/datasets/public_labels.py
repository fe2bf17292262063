"""Public label, box and mask tables as they are distributed. Each adapter yields rows of our own tables."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from firstread.core import storage
from firstread.core.tables import Row, Table, column_name
from firstread.datasets.archives import chexpert_study, chexpert_view
from firstread.datasets.files import ImageFolder, locate
from firstread.reports.schemes import COLUMNS, Scheme

LISTED = "finding_labels"
"""A column that lists an image's findings with | between. Those that only other rows list are absent."""
RUN_LENGTHS = "encoded_pixels"

Adapter = Callable[[Table, str], Iterator[Row]]


def _nih_ids(name: str, files: ImageFolder, tested: set[str]) -> dict[str, str]:
    split = {"split": "test" if name in tested else "train"} if tested else {}
    return {"image": files.find(name), "patient_id": name.partition("_")[0].lstrip("0")} | split


def _nih_test_list(table: Table) -> set[str]:
    listing = storage.join(storage.parent(table.location), "test_list.txt")
    return set(storage.read_bytes(listing).decode("utf-8-sig").split()) if storage.exists(listing) else set()


def _nih_labels(table: Table, images: str) -> Iterator[Row]:
    files, tested = ImageFolder(images), _nih_test_list(table)
    for row in table:
        listed = {column_name(name) for name in row[LISTED].split("|")}
        columns = map(column_name, COLUMNS[Scheme.NIH])
        cells = {name: str(int(name in listed)) if row[LISTED] else "" for name in columns}
        cells |= {"view": row["view_position"], "age": row["patient_age"]}
        cells |= {"sex": row["patient_gender"] or row["patient_sex"]}
        yield replace(row, cells=cells | _nih_ids(row["image_index"], files, tested))


def _nih_boxes(table: Table, images: str) -> Iterator[Row]:
    """Its header, Bbox [x,y,w,h], splits at the commas into four."""
    files, tested = ImageFolder(images), _nih_test_list(table)
    for row in table:
        box = {
            "finding": row["finding_label"],
            "x": row["bbox_x"],
            "y": row["y"],
            "width": row["w"],
            "height": row["h"],
        }
        yield replace(row, cells=box | _nih_ids(row["image_index"], files, tested))


def _chexpert(table: Table, images: str) -> Iterator[Row]:
    """A blank is a finding that the report does not mention, which the set's own benchmark counts as absent."""
    files = ImageFolder(images, depth=3)
    for row in table:
        cells = {name: row[name] or "0" for name in map(column_name, COLUMNS[Scheme.CHEXPERT]) if name in row.cells}
        cells |= {"image": files.find(row["path"]), "view": chexpert_view(row), "age": row["age"], "sex": row["sex"]}
        yield replace(row, cells=cells | chexpert_study(row["path"]))


def _padchest(table: Table, images: str) -> Iterator[Row]:
    """Labels is a Python list as text, and COSTAL, EXCLUDE and UNK mark films that are no frontal chest view."""
    files = ImageFolder(images)
    for row in table:
        names = [name.strip() for name in re.findall("'([^']*)'", row["labels"]) if name.strip()]
        # These say nothing of what the film shows.
        uninformative = {"unchanged", "exclude", "suboptimal study"}
        cells = {
            "image": files.find(row["image_id"]),
            "patient_id": row["patient_id"],
            "study_id": row["study_id"],
            "view": "oblique" if row["projection"] in ("COSTAL", "EXCLUDE", "UNK") else row["projection"],
            "sex": row["patientsex_dicom"],
            "method_label": row["methodlabel"],
            LISTED: "|".join(name for name in names if name not in uninformative),
        }
        yield replace(row, cells=cells)


def _rsna(table: Table, images: str) -> Iterator[Row]:
    """A row a box, or one row with Target 0. Each patientId is one image."""
    files = ImageFolder(images)
    for row in table:
        cells = {name: row[name] for name in ("patient_id", "x", "y", "width", "height")}
        found = {"image": files.find(row["patient_id"]), "finding": "pneumonia", "pneumonia": row["target"]}
        yield replace(row, cells=cells | found)


def _siim(table: Table, images: str) -> Iterator[Row]:
    """A row a region, or one row with -1. Each ImageId is one patient."""
    files = ImageFolder(images)
    for row in table:
        runs = "" if row[RUN_LENGTHS] == "-1" else row[RUN_LENGTHS]
        cells = {"image": files.find(row["image_id"]), "patient_id": row["image_id"], "finding": "pneumothorax"}
        label = str(int(bool(runs))) if row[RUN_LENGTHS] else ""
        yield replace(row, cells=cells | {RUN_LENGTHS: runs, "pneumothorax": label})


def _by_study(table: Table, images: str, encoding: str) -> Iterator[Row]:
    """Labels for whole studies, whose images the pairs.csv beside them names."""
    studies = defaultdict(list)
    pairs = storage.join(storage.parent(table.location), "pairs.csv")
    for pair in Table(pairs, ["image", "study_id"], encoding=encoding):
        studies[pair["study_id"]].append({name: pair[name] for name in ("image", "patient_id", "view", "split")})
    for row in table:
        for film in studies[row["study_id"]] or [{"image": ""}]:
            yield replace(row, cells=film | row.cells | {"image": locate(images, film["image"])})


LAYOUTS: dict[tuple[str, ...], Adapter] = {
    ("image_index", LISTED): _nih_labels,
    ("image_index", "finding_label", "bbox_x"): _nih_boxes,
    ("path", "no_finding"): _chexpert,
    ("image_id", "projection", "labels"): _padchest,
    ("patient_id", "x", "y", "width", "height", "target"): _rsna,
    ("image_id", RUN_LENGTHS): _siim,
}
"""Each layout, by the columns that tell it."""


def labelled_rows(location: str, images: str | None, columns: dict[str, str], encoding: str) -> Iterator[Row]:
    """Rows whose `image` and `mask` are absolute."""
    known = ["image", "study_id", "mask", "report", *(name for telling in LAYOUTS for name in telling)]
    table = Table(location, optional=known, columns=columns, encoding=encoding)
    folder = storage.parent(location)
    images = storage.absolute(images) if images else folder
    if "image" not in table.columns:
        for telling, adapter in LAYOUTS.items():
            if set(telling) <= set(table.columns):
                return adapter(table, images)
        if "study_id" in table.columns and storage.exists(storage.join(folder, "pairs.csv")):
            return _by_study(table, images, encoding)
    paths = {"image": images} | ({"mask": folder} if "mask" in table.columns else {})
    return (
        replace(row, cells=row.cells | {name: locate(base, row[name]) for name, base in paths.items()})
        for row in Table(location, ["image"], optional=known, columns=columns, encoding=encoding)
    )
