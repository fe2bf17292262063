"""Every kind of table or archive, read as rows of our own table. A new kind is a file here and a line in LAYOUTS."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import Row
from firstread.datasets.sources import (
    by_study,
    chexpert,
    chexpert_plus,
    dicom_export,
    mimic,
    nih,
    openi,
    own,
    padchest,
    rsna,
    siim,
)
from firstread.datasets.sources.layout import Layout, Source, first_file

LAYOUTS = (
    own.LAYOUT,
    mimic.REPORTS,
    chexpert_plus.LAYOUT,
    *dicom_export.LAYOUTS,
    openi.LAYOUT,
    mimic.LABELS,
    nih.LABELS,
    nih.BOXES,
    chexpert.LAYOUT,
    padchest.LAYOUT,
    rsna.LAYOUT,
    siim.LAYOUT,
    by_study.LAYOUT,
)
"""The first that fits reads the source."""

_KNOWN_COLUMNS = (*own.COLUMNS, *(name for layout in LAYOUTS for name in layout.columns))


def source_rows(
    location: Location,
    *,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Iterator[Row]:
    """The rows of a table or of an archive's folder, under the names in `own.COLUMNS`, with absolute paths.

    The layout is told from the files and their columns. Only a source of reports has a `report` cell.
    """
    images = storage.absolute(images) if images else None
    source = Source(storage.absolute(location), images, columns or {}, encoding, _KNOWN_COLUMNS)
    layout, source = _of_folder(source) if storage.is_folder(source.location) else (_of_table(source), source)
    return layout.rows(source)


def _of_table(source: Source) -> Layout:
    """A table of no known layout is ours, whose reader says what it lacks."""
    present = set(source.table().columns)
    return next((layout for layout in LAYOUTS if layout.columns and present.issuperset(layout.columns)), own.LAYOUT)


def _of_folder(source: Source) -> tuple[Layout, Source]:
    for layout in LAYOUTS:
        if table := first_file(source.location, *layout.file_names):
            found = replace(source, location=table)
            return _of_table(found), found
        if layout.holds and layout.holds(source.location):
            return layout, source
    raise FirstreadError(
        f"{source.location} holds no pairs.csv, and no public archive as it is distributed. "
        "Give the table itself as the dataset."
    )
