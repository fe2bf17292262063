"""NIH ChestX-ray14's tables of labels and of boxes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from firstread.core import storage
from firstread.core.tables import Row, column_name
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout, first_file
from firstread.reports.schemes import COLUMNS, Scheme

_FINDINGS = [column_name(column) for column in COLUMNS[Scheme.NIH]]


def _rows(source: Source, cells_of: Callable[[Row], dict[str, str]]) -> Iterator[Row]:
    files, listing = ImageFolder(source.image_folder), first_file(source.folder, "test_list.txt")
    tested = set(storage.read_bytes(listing).decode("utf-8-sig").split()) if listing else set()
    for row in source.table():
        name = row["image_index"]
        cells = cells_of(row) | {"image": files.find(name), "patient_id": name.partition("_")[0].lstrip("0")}
        yield replace(row, cells=cells | ({"split": "test" if name in tested else "train"} if tested else {}))


def _labels(row: Row) -> dict[str, str]:
    listed = {column_name(name) for name in row["finding_labels"].split("|") if name}
    cells = {name: str(int(name in listed)) if listed else "" for name in _FINDINGS}
    sex = row["patient_gender"] or row["patient_sex"]
    return cells | {"view": row["view_position"], "age": row["patient_age"], "sex": sex}


def _box(row: Row) -> dict[str, str]:
    """Its header, Bbox [x,y,w,h], splits at the commas into four."""
    return {"finding": row["finding_label"], "x": row["bbox_x"], "y": row["y"], "width": row["w"], "height": row["h"]}


LABELS = SourceLayout(
    lambda source: _rows(source, _labels),
    ("image_index", "finding_labels"),
    ("Data_Entry_2017_v2020.csv", "Data_Entry_2017.csv"),
)
BOXES = SourceLayout(lambda source: _rows(source, _box), ("image_index", "finding_label", "bbox_x"))
