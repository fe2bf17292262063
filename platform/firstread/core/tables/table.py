"""Finds a table's header, whatever its format, and gives its rows under our names."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location
from firstread.core.tables.columns import (
    MissingColumn,
    column_name,
    in_reading_order,
    is_header_word,
    is_section,
    joined_sections,
    mapped_headers,
    report_sections,
    squashed,
)
from firstread.core.tables.records import Record, json_records, open_parquet, parquet_records
from firstread.core.tables.row import Row, as_text
from firstread.core.tables.text import csv_reader, open_text, unescaped
from firstread.core.tables.workbook import WORKBOOKS, read_sheets

_HEADER_WITHIN_ROWS, _ROWS_SAMPLED = 20, 200
# The first never occurs in text: it reads a table of one column, whose cells may hold bare commas.
_SEPARATORS = "\x1f,\t;|"
_PARQUET, _JSON = ("parquet", "pq"), ("jsonl", "ndjson", "json")
_IDENTIFIER = re.compile(r"(.*_)?(u?id|accession|accession_number)")
_EXCEL_DIGITS = 15


class _Header(NamedTuple):
    cells: list[str]
    number: int = 0
    below: Sequence[list[str]] = ()
    """The next few rows."""
    separator: str = ","


class Table:
    """A table whose header has been found. Each iteration streams its rows afresh, leaving out the empty ones.

    Columns go by `column_name`. Those in `required` and `optional` also match without their underscores
    ('PatientID'), and `columns` maps our names to the table's own. Where `report` is sought and is in several
    columns, they are joined as its sections. With `header=False` the table is one column, `required[0]`.
    """

    def __init__(
        self,
        location: Location,
        required: Sequence[str] = (),
        *,
        optional: Sequence[str] = ("patient_id", "study_id"),
        columns: Mapping[str, str] | None = None,
        encoding: str = "utf-8",
        header: bool = True,
    ) -> None:
        self.location = str(location)
        self._encoding = "utf-8-sig" if column_name(encoding) in ("utf_8", "utf8") else encoding
        self._format = re.sub(r"\.(gz|zip)$", "", self.location.lower()).rpartition(".")[2]
        self._mapped = {column_name(ours): theirs for ours, theirs in (columns or {}).items()}
        self._required, self._known = [*self._mapped, *required], (*optional, *required)
        self._names = {squashed(name): name for name in self._known}
        self._names |= {squashed(name): f"their_{name}" for name in self._mapped}
        self._names |= {squashed(theirs): ours for ours, theirs in self._mapped.items()}
        parts = mapped_headers("report", self._mapped.get("report", ""))
        self._parts = {squashed(part): part for part in parts} if parts[1:] else {}
        self._names |= {name: f"report:{part}" for name, part in self._parts.items()}
        self._sheets: dict[int, tuple[_Header, list[list[Any]]]] = {}
        self._header = self._find_header(None if header else _Header([required[0]], separator=_SEPARATORS[0]))
        self._sections: list[str] = []
        self.headers = {self._name(cell): cell.strip() for cell in self._header.cells if self._name(cell)}
        """Each column's header as written, by its name."""
        self._check_twins()
        self._sections = self._find_sections()
        self._check_required()
        if self._sections:
            self.headers["report"] = " + ".join(self.headers.pop(name) for name in self._sections)

    @property
    def columns(self) -> list[str]:
        return list(self.headers)

    def has(self, header: str) -> bool:
        """Whether the file itself has this header, whatever it is mapped to or joined with."""
        return squashed(header) in map(squashed, self._header.cells)

    def __iter__(self) -> Iterator[Row]:
        if self._format in (*_PARQUET, *_JSON):
            rows = self._record_rows()
        else:
            rows = self._sheet_rows() if self._sheets else self._separated_rows()
        return map(self._with_report, rows) if self._sections else rows

    def _name(self, header: str) -> str:
        return self._names.get(squashed(header), column_name(header))

    def _is_sought(self, header: str) -> bool:
        return squashed(header) in self._names or ("report" in self._known and is_section(header))

    def _sought(self, header: _Header) -> set[str]:
        return {self._name(cell) for cell in header.cells if self._is_sought(cell)}

    def _find_header(self, given: _Header | None) -> _Header:
        if storage.is_stream(self.location):
            raise FirstreadError(f"{self.location} is a pipe, and a table is read more than once. Save it to a file.")
        if self._format in _PARQUET:
            with open_parquet(self.location) as file:
                return _Header(list(file.schema_arrow.names))
        if self._format in _JSON:
            keys = list({key: None for _, record in self._records() for key in record})
            found = _Header(keys) if keys else None
        elif self._format in WORKBOOKS:
            found = self._choose_sheets(given)
        else:
            found = given or max(self._separated_headers(), key=self._header_score, default=None)
        if found is None:
            raise FirstreadError(f"{self.location} is empty.")
        return found

    def _separated_headers(self) -> Iterator[_Header]:
        for separator in _SEPARATORS:
            rows: list[list[str]] = []
            with open_text(self.location, self._encoding) as text, suppress(csv.Error):
                rows += islice(csv_reader(text, separator, strict=False), _HEADER_WITHIN_ROWS)
            yield from _candidates(rows, separator)

    def _header_score(self, header: _Header) -> tuple[int, int, int, int]:
        """A title may stand above the header, so the header is the row that names most of the columns sought."""
        names, sought = {self._name(cell) for cell in header.cells} - {""}, self._sought(header)
        # A report has lines such as "IMPRESSION:" of its own.
        if len(names) == 1 and any(is_section(cell) and (":" in cell or header.number > 1) for cell in header.cells):
            sought = set()
        return len(sought), len(names) if sought else 0, -header.number, len(header.cells)

    def _choose_sheets(self, given: _Header | None) -> _Header | None:
        """The sheet that looks most like the table, and all that continue it. Notes and legends are passed over."""
        found = {}
        for place, rows in read_sheets(self.location).items():
            top = [[as_text(cell) for cell in row] for row in rows[:_HEADER_WITHIN_ROWS]]
            if header := max(_candidates(top, ","), key=self._header_score, default=None):
                found[place] = (given or header, rows)
        if not found:
            return None
        chosen = max(found, key=lambda place: self._header_score(found[place][0]))
        best = found[chosen][0]
        sought, names = self._sought(best), set(map(self._name, best.cells)) - {""}
        contents = {name for name in sought if name.startswith(("image", "report")) or is_section(name)} or sought
        for place, (header, rows) in found.items():
            shared = names.intersection(map(self._name, header.cells))
            is_table = len(shared) >= min(2, len(names)) or sum(map(is_header_word, header.cells)) > 1
            if place == chosen or (is_table and contents & shared):
                if self._sought(header) != sought:
                    raise FirstreadError(
                        f"{self.location} has tables with different columns in sheets {min(place, chosen)} and "
                        f"{max(place, chosen)}. Give them the same columns, or hide the sheet that is not wanted."
                    )
                self._sheets[place] = (header, rows)
        others = {self._name(cell): cell for header, _ in self._sheets.values() for cell in header.cells}
        return best._replace(cells=[*best.cells, *(cell for name, cell in others.items() if name not in names)])

    def _is_shown_to_be_header(self) -> bool:
        """A table with no header starts with a patient's details, which must stay out of every message."""
        header = self._header
        if self._format in _PARQUET:
            return True
        telling = [(at, cell) for at, cell in enumerate(header.cells) if self._is_sought(cell) or is_header_word(cell)]
        # A column that says "Report" or "Image" in every row is no header's.
        repeated = any(
            row[at : at + 1] == [cell] for at, cell in telling for row in header.below if row != header.cells
        )
        filled = sum(1 for cell in header.cells if cell.strip())
        names_ids = any(squashed(cell).endswith(("id", "mrn")) for _, cell in telling)
        return (names_ids or 2 * len(telling) > filled) and not repeated and not re.search(r"\d\d", str(header.cells))

    def _check_twins(self) -> None:
        for header in [header for header, _ in self._sheets.values()] or [self._header]:
            names = [self._name(cell) for cell in header.cells]
            for at, name in enumerate(names):
                if name and (first := names.index(name)) < at:
                    if self._is_sought(header.cells[at]) or self._is_shown_to_be_header():
                        raise FirstreadError(f"{self.location} has two columns named '{name}'. Rename or remove one.")
                    # A first row that is data has equal cells too, and lacking a header is then the cause.
                    problem = f"{self.location} has the same name over columns {first + 1} and {at + 1}."
                    if not self._sought(header):
                        raise MissingColumn(f"{problem} Its first row must name the columns.")
                    raise FirstreadError(f"{problem} Rename or remove one.")

    def _find_sections(self) -> list[str]:
        if "report" in self.headers or "report" not in (*self._known, *self._mapped):
            return []
        if "report" in self._mapped:
            return [f"report:{part}" for part in self._parts.values()]
        sections = report_sections(self.columns)
        if len(sections) == 1 and "report" not in self._required:
            # By itself, `findings` may as well be a flag or a list of names.
            cells = [row[sections[0]] for row in islice(self, _ROWS_SAMPLED)]
            prose = any(cell.endswith(".") or len(cell.split()) > 3 for cell in cells)
            return sections if prose and not any("|" in cell or cell.startswith("[") for cell in cells) else []
        return sections

    def _needed(self) -> list[str]:
        return [*(name for name in self._required if name != "report" or not self._sections), *self._sections]

    def _check_required(self) -> None:
        for needed in self._needed():
            if needed not in self.headers:
                name, _, part = needed.partition(":")
                sought = part or self._mapped.get(name, name)
                if name in self._mapped and f"their_{name}" in self.headers and column_name(sought) in self._known:
                    raise MissingColumn(
                        f"--column takes firstread's name first, and then yours: --column {sought}={name}."
                    )
                raise MissingColumn(
                    f"{self.location} has no column '{sought}'.{self._what_it_has(sought)} "
                    f"Name the one to use with --column {name}=THEIRS."
                )

    def _what_it_has(self, sought: str) -> str:
        cells = [cell.strip() for cell in self._header.cells if re.fullmatch(r"[\w #-]{1,40}", cell.strip())]
        if self._is_shown_to_be_header():
            return f"{suggestion(sought, map(column_name, cells))} Its columns: {', '.join(cells)}." if cells else ""
        safe = [cell for cell in cells if self._is_sought(cell) or is_header_word(cell)]
        if safe:
            return f"{suggestion(sought, map(column_name, safe))} Its columns include: {', '.join(safe)}."
        return " Its first row must name the columns."

    def _with_report(self, row: Row) -> Row:
        report = joined_sections([(name.removeprefix("report:"), row[name]) for name in self._sections])
        cells = {name: cell for name, cell in row.cells.items() if name not in self._sections}
        return Row(row.source, row.number, cells | {"report": report}, row.separator, row.place)

    def _separated_rows(self) -> Iterator[Row]:
        header, number = self._header, 0
        names = [self._name(cell) for cell in header.cells]
        fewest = max((names.index(name) + 1 for name in self._needed() if name in names), default=0)
        with open_text(self.location, self._encoding) as text:
            try:
                for number, cells in enumerate(csv_reader(text, header.separator, strict=True), 1):
                    # In a table of one column, "" is an empty cell and not an empty row.
                    filled = "".join(cells).strip() or (cells == [""] and len(names) == 1)
                    if number <= header.number or not filled or cells == header.cells:
                        continue
                    row = Row(self.location, number, _by_name(names, cells), header.separator)
                    if len(cells) < fewest or "".join(cells[len(names) :]).strip():
                        raise row.error(
                            f"it has {len(cells)} cells where the header has {len(names)}. "
                            "A cell that holds a separator or a line break must be in double quotes."
                        )
                    yield row
            except csv.Error as error:
                raise FirstreadError(
                    f"{self.location}, row {number + 1}: a quoted cell does not end as it should ({error}). "
                    'A double quote inside a quoted cell is written "".'
                ) from None

    def _sheet_rows(self) -> Iterator[Row]:
        blank, before = dict.fromkeys(filter(None, map(self._name, self._header.cells)), ""), 0
        for sheet, (header, rows) in self._sheets.items():
            names = [self._name(cell) for cell in header.cells]
            ids = [at for at, name in enumerate(names) if _IDENTIFIER.fullmatch(name)]
            for number, values in enumerate(rows[header.number :], header.number + 1):
                cells = [as_text(value) for value in values]
                if not "".join(cells).strip() or cells == header.cells:
                    continue
                place = f"sheet {sheet}, row {number}" if len(self._sheets) > 1 else ""
                row = Row(self.location, before + number, blank | _by_name(names, cells), place=place)
                if header.number == 0 and "".join(cells[1:]).strip():
                    raise row.error("it has several cells, where a table with no header has one.")
                for at in ids:
                    if isinstance(values[at], float) and values[at] >= 10**_EXCEL_DIGITS:
                        raise row.error(
                            f"'{names[at]}' is stored as a number, of which a spreadsheet keeps only "
                            f"{_EXCEL_DIGITS} digits. Export it again with that column as text."
                        )
                yield row
            before += len(rows)

    def _records(self) -> Iterator[tuple[int, Record]]:
        if self._format in _PARQUET:
            return parquet_records(self.location)
        return json_records(self.location, self._encoding, self._is_sought)

    def _record_rows(self) -> Iterator[Row]:
        names = {key: self._name(key) for key in self._header.cells}
        blank = dict.fromkeys(filter(None, names.values()), "")
        for number, record in self._records():
            cells = {name: _cell_text(name, value) for key, value in record.items() if (name := names.get(key))}
            yield Row(self.location, number, blank | cells)


def _candidates(rows: list[list[str]], separator: str) -> Iterator[_Header]:
    return (_Header(cells, at, rows[at:], separator) for at, cells in enumerate(rows, 1) if "".join(cells).strip())


def _by_name(names: list[str], cells: list[str]) -> dict[str, str]:
    return {name: unescaped(cell) for name, cell in zip(names, cells + [""] * len(names), strict=False) if name}


def _cell_text(name: str, value: Any) -> str:
    """A report may be an object of sections, whose indication must not be read as a finding."""
    if name == "report" and isinstance(value, dict):
        return joined_sections((key, as_text(value[key]).strip()) for key in in_reading_order(value))
    return as_text(value)
