"""The SIIM-ACR pneumothorax challenge: a row for each region, or one with -1. Each ImageId is one patient."""

from collections.abc import Iterator
from dataclasses import replace

from firstread.core.tables import Row
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout
from firstread.datasets.targets import RUN_LENGTHS


def _rows(source: Source) -> Iterator[Row]:
    files = ImageFolder(source.image_folder)
    for row in source.table():
        runs = "" if row[RUN_LENGTHS] == "-1" else row[RUN_LENGTHS]
        cells = {"image": files.find(row["image_id"]), "patient_id": row["image_id"], "finding": "pneumothorax"}
        label = str(int(bool(runs))) if row[RUN_LENGTHS] else ""
        yield replace(row, cells=cells | {RUN_LENGTHS: runs, "pneumothorax": label})


LAYOUT = SourceLayout(_rows, ("image_id", RUN_LENGTHS), ("train-rle.csv",))
