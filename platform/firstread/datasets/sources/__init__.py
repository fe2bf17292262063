"""Every kind of table or archive, read as rows of our own table. A new kind is a file here and a line in LAYOUTS."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import Row, Table, mapped_headers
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
    r2gen,
    rsna,
    siim,
)
from firstread.datasets.sources.layout import Source, SourceLayout, first_file

LAYOUTS = (
    own.LAYOUT,
    mimic.REPORTS,
    chexpert_plus.LAYOUT,
    *dicom_export.LAYOUTS,
    openi.LAYOUT,
    r2gen.LAYOUT,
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
    layout, table = _in_folder(source.location) if storage.is_folder(source.location) else (own.LAYOUT, source.location)
    if table:
        source = replace(source, location=table)
        layout = _of_table(source)
    rows = layout.rows(replace(source, known=(*own.COLUMNS, *layout.columns)))
    if (first := next(rows, None)) is None:
        raise FirstreadError(f"{location} has no rows.")
    return chain([first], rows)


def columns_in(location: Location, columns: Mapping[str, str], encoding: str = "utf-8") -> dict[str, str]:
    """The part of a mapping whose headers this source has, so that one mapping can serve several tables."""
    location = storage.absolute(location)
    file = columns and (_in_folder(location)[1] if storage.is_folder(location) else location)
    if not file:
        return {}
    headers = [header for ours, theirs in columns.items() for header in (theirs, *mapped_headers(ours, theirs))]
    has = Table(str(file), optional=[*_KNOWN_COLUMNS, *headers], encoding=encoding).has
    return {
        ours: theirs for ours, theirs in columns.items() if has(theirs) or all(map(has, mapped_headers(ours, theirs)))
    }


def _of_table(source: Source) -> SourceLayout:
    """A table of no known layout is ours, whose reader says what it lacks."""
    present = set(source.table().columns)
    return next((layout for layout in LAYOUTS if layout.columns and present.issuperset(layout.columns)), own.LAYOUT)


def _in_folder(folder: str) -> tuple[SourceLayout, str | None]:
    """The folder's layout, and its table if it has one."""
    for layout in LAYOUTS:
        if (table := first_file(folder, *layout.file_names)) or (layout.holds and layout.holds(folder)):
            return layout, table
    raise FirstreadError(
        f"{folder} holds no pairs.csv, and no public archive as it is distributed. "
        "Give the table itself as the dataset."
    )
