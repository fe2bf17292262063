"""Reports as users bring them: a table, the CheXpert labeller's bare column, a text file or a folder of them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.core.tables import MissingColumn, Table
from firstread.reports import label

_LONGEST_HEADER = 4  # words
_ROWS_SAMPLED = 20

Key = dict[str, str | int]


class Report(NamedTuple):
    key: Key
    """Its study_id, or else its row."""
    text: str


def read_reports(
    location: Location, *, columns: Mapping[str, str] | None = None, encoding: str = "utf-8", header: bool = True
) -> Iterator[Report]:
    """The reports in input order. A wrong path or column raises now; the rest is streamed."""
    if storage.is_folder(location):
        names = [name for name in storage.list_files(location) if _is_text(name) and "/." not in f"/{name}"]
        if not names:
            raise FirstreadError(f"The folder {location} has no .txt files.")
        return (_text_file(storage.join(location, name), encoding) for name in names)
    if not header:
        return _rows(_bare_column(location, encoding))
    if _is_text(location) and not columns:
        with suppress(FirstreadError):
            if len((table := Table(location, ["report"], encoding=encoding)).columns) > 1:
                return _rows(table)
        return iter([_text_file(location, encoding)])
    try:
        return _rows(Table(location, ["report"], columns=columns, encoding=encoding), "report" in (columns or ()))
    except MissingColumn as error:
        if columns:
            raise
        with suppress(MissingColumn):  # as the CheXpert labeller names it
            return _rows(Table(location, ["report"], columns={"report": "reports"}, encoding=encoding))
        if _is_bare_column(location, encoding):
            return _rows(_bare_column(location, encoding))
        raise MissingColumn(f"{error} For one report a row and no header, pass --no-header.") from None


def _is_text(location: Location) -> bool:
    return str(location).lower().endswith(".txt")


def _bare_column(location: Location, encoding: str) -> Table:
    """A file with no header, whose every row is a report."""
    return Table(location, ["report"], encoding=encoding, header=False)


def _is_bare_column(location: Location, encoding: str) -> bool:
    """Whether the first row is a report, and no row has an id or another cell beside it."""
    if not str(location).lower().removesuffix(".gz").endswith((".csv", ".tsv", ".xlsx")):
        return False
    try:
        texts = [row["report"] for row in islice(_bare_column(location, encoding), _ROWS_SAMPLED)]
    except FirstreadError:
        return False
    openings = [text.partition(" ")[0] for text in texts]
    if any(mark in opening.rstrip(",;") for opening in openings for mark in ",;\t"):
        return False
    # Prose has a space after its commas.
    if all(re.search(r"[,;\t][^\s\d]|\D[,;\t]\d", text) for text in texts):
        return False
    return len(texts[0].split()) > _LONGEST_HEADER or texts[0].endswith(".") or not texts[0] or label(texts[0]).complete


def _rows(table: Table, chosen: bool = False) -> Iterator[Report]:
    if not chosen and not table.has(read := table.headers["report"]):
        say(f"Reading the columns {read} as one report. Choose others with --column report=THEIRS, once for each.")
    # R2Gen's annotation.json calls a study's id just that.
    names = ["study_id", "id"] if "image_path" in table.columns and ".json" in table.location.lower() else ["study_id"]
    key = next((name for name in names if name in table.columns), None)
    return (Report({"study_id": row[key]} if key else {"row": row.number}, row.cells["report"]) for row in table)


def _text_file(location: Location, encoding: str) -> Report:
    try:
        text = storage.read_bytes(location).decode(encoding)
    except (UnicodeError, LookupError):
        raise FirstreadError(f"{location} is not {encoding} text. Name its encoding with --encoding.") from None
    return Report({"study_id": PurePosixPath(location).stem}, text)
