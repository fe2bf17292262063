"""The RSNA pneumonia challenge: a row for each box, or one with Target 0. Each patientId is one image."""

from collections.abc import Iterator
from dataclasses import replace

from firstread.core.tables import Row
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout
from firstread.datasets.targets import BOX


def _rows(source: Source) -> Iterator[Row]:
    files = ImageFolder(source.image_folder)
    for row in source.table():
        cells = {name: row[name] for name in ("patient_id", *BOX)}
        found = {"image": files.find(row["patient_id"]), "finding": "pneumonia", "pneumonia": row["target"]}
        yield replace(row, cells=cells | found)


LAYOUT = SourceLayout(_rows, ("patient_id", *BOX, "target"), ("stage_2_train_labels.csv",))
