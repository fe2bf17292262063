"""Spreadsheet workbooks, as the cells that their sheets show."""

import io
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError

WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")


def read_sheets(location: str) -> dict[int, list[list[Any]]]:
    """The rows of each sheet that is not hidden, by its place among those from 1."""
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(storage.read_bytes(location))) as book:
            shown = [sheet for sheet in book.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
            merges = not location.lower().endswith(".ods")
            return {
                place: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=merges), merges)
                for place, sheet in enumerate(shown, 1)
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            }
    except calamine.CalamineError:
        raise FirstreadError(
            f"{location} is not a complete workbook, or has a password. Open it, "
            "and save it again as xlsx or CSV UTF-8."
        ) from None


def _rows(sheet: Any, merges: bool) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # A report or a patient id that is merged down over several images is stored only in the first row.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows
