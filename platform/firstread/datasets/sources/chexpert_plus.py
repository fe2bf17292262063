"""CheXpert Plus: CheXpert's images, as PNG or DICOM, with their reports."""

from collections.abc import Iterator
from dataclasses import replace

from firstread.core.tables import Row
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.chexpert import film_cells
from firstread.datasets.sources.layout import Source, SourceLayout


def _rows(source: Source) -> Iterator[Row]:
    table, files = source.table("report"), ImageFolder(source.image_folder, depth=3)
    for row in table:
        cells = {name: row[name] for name in ("report", "split", "race")} | film_cells(row, row["path_to_image"], files)
        yield replace(row, cells=cells | {"patient_id": row["deid_patient_id"]})


LAYOUT = SourceLayout(_rows, ("path_to_image", "deid_patient_id"), ("df_chexpert_plus_240401.csv",))
