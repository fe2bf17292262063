"""The one reader of users' tables (CSV, TSV, JSON Lines, Parquet), and the one CSV writer."""

import csv
import gzip
import io
import json
import math
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location

MAX_CELL_CHARACTERS = 10_000_000
_HEADER_WITHIN_ROWS = 20
# The first never occurs in text: it reads a table of one column, whose cells may hold bare commas.
_SEPARATORS = "\x1f,\t;|"
# How R, pandas, Excel and databases write an empty cell.
_NOTHING = frozenset(("NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null", "\\N"))
_PARQUET, _JSON_LINES = ("parquet", "pq"), ("jsonl", "ndjson", "json")
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


class MissingColumn(FirstreadError):
    """A table lacks a column that the caller needs."""


def column_name(header: str) -> str:
    """A header as the product spells it: 'Patient ID' is patient_id."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).lower()).strip("_")


def parse_columns(flags: Iterable[str] | None) -> dict[str, str]:
    """The mapping that `--column NAME=THEIRS` flags spell."""
    mapping = {}
    for flag in flags or ():
        ours, _, theirs = flag.partition("=")
        if not ours.strip() or not theirs.strip():
            raise FirstreadError(f"--column takes NAME=THEIRS, such as report=Findings; it was given '{flag}'.")
        mapping[ours.strip()] = theirs.strip()
    return mapping


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    number: int
    """The row as a spreadsheet counts it; in JSON Lines the line, and in Parquet the record from 1."""
    cells: dict[str, str]
    """Text as written, by column name."""
    separator: str = ","

    def __getitem__(self, column: str) -> str:
        """A cell as `text` gives it, but empty where it says NA or NULL."""
        text = self.text(column)
        return "" if text in _NOTHING else text

    def text(self, column: str) -> str:
        """A cell without its outer spaces or NUL padding. It is empty where the table has no such column."""
        return self.cells.get(column, "").replace("\0", "").strip()

    def value(self, column: str) -> float | None:
        """A cell as a number, or None where it is empty. Decimal commas count unless commas separate the cells."""
        text = self[column].replace("\N{MINUS SIGN}", "-")
        if not text:
            return None
        if self._may_be_thousands(text):
            raise self.error(f"'{column}' is {text}, which may be thousands or decimals. Save it without a separator.")
        with suppress(ValueError):
            number = float(text if self.separator == "," else text.replace(",", "."))
            if math.isfinite(number):
                return number
        raise self.error(f"'{column}' should be a plain number, such as 12.5.")

    def _may_be_thousands(self, text: str) -> bool:
        """1,040 is a decimal only beside other decimal commas, and 1.040 only without them."""
        if not re.fullmatch(r"[1-9][.,]\d{3}", text):
            return False
        decimal_commas = any(re.fullmatch(r"(?![1-9],\d{3}$)\d+,\d+", self.text(name)) for name in self.cells)
        return decimal_commas != ("," in text)

    def with_cells(self, **cells: str) -> "Row":
        return Row(self.source, self.number, self.cells | cells, self.separator)

    def error(self, problem: str) -> FirstreadError:
        return FirstreadError(f"{self.source}, row {self.number}: {problem}")


class Table:
    """A table whose header has been found. Each iteration streams its rows afresh, leaving out the empty ones.

    Columns go by `column_name`. Those in `required` and `optional` also match without their underscores
    ('PatientID'), and `columns` maps our names to the table's own.
    """

    def __init__(
        self,
        location: Location,
        required: Sequence[str] = (),
        *,
        optional: Sequence[str] = ("patient_id", "study_id"),
        columns: Mapping[str, str] | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.location = str(location)
        self.separator = ","
        self._encoding = "utf-8-sig" if column_name(encoding) in ("utf_8", "utf8") else encoding
        self._mapped = {column_name(ours): theirs for ours, theirs in (columns or {}).items()}
        self._required, self._known = [*self._mapped, *required], (*optional, *required)
        self._names = {_squashed(name): name for name in self._known}
        self._names |= {_squashed(name): f"their_{name}" for name in self._mapped}
        self._names |= {_squashed(theirs): ours for ours, theirs in self._mapped.items()}
        self._format = self.location.lower().removesuffix(".gz").rpartition(".")[2]
        self._header_row = 0
        self._header = self._find_header()
        self._check(self._header)
        self.headers = {self._name(header): header.strip() for header in self._header if self._name(header)}
        """Each column's header as written, by its name."""

    @property
    def columns(self) -> list[str]:
        return list(self.headers)

    def __iter__(self) -> Iterator[Row]:
        if self._format not in (*_PARQUET, *_JSON_LINES):
            yield from self._separated_rows()
            return
        for number, record in self._records():
            cells = {self._name(key): _as_text(value) for key, value in record.items()}
            yield Row(self.location, number, dict.fromkeys(self.headers, "") | cells)

    def _name(self, header: str) -> str:
        return self._names.get(_squashed(header), column_name(header))

    def _find_header(self) -> list[str]:
        if storage.is_stream(self.location):
            raise FirstreadError(f"{self.location} is a pipe, and a table is read more than once. Save it to a file.")
        if self._format in ("xlsx", "xls", "ods"):
            raise FirstreadError(f"{self.location} is a spreadsheet workbook. Save it as CSV UTF-8.")
        if self._format in _PARQUET:
            with self._parquet() as file:
                return list(file.schema_arrow.names)
        if self._format in _JSON_LINES:
            if keys := {key: None for _, record in self._records() for key in record}:
                return list(keys)
            raise FirstreadError(f"{self.location} is empty.")
        candidates = []
        for separator in _SEPARATORS:
            with self._text() as text, suppress(csv.Error):
                rows = enumerate(islice(_reader(text, separator, strict=False), _HEADER_WITHIN_ROWS), 1)
                candidates += [(separator, number, cells) for number, cells in rows if "".join(cells).strip()]
        if not candidates:
            raise FirstreadError(f"{self.location} is empty.")
        self.separator, self._header_row, header = max(candidates, key=self._likeness_to_header)
        return header

    def _likeness_to_header(self, candidate: tuple[str, int, list[str]]) -> tuple[int, int, int, int]:
        """A title may stand above the header, so the header is the row that names most of the columns sought."""
        _, number, cells = candidate
        names = {self._name(cell) for cell in cells} - {""}
        known = len(names.intersection(self._names.values()))
        return known, len(names) if known else 0, -number, len(cells)

    def _check(self, header: list[str]) -> None:
        names = [name for name in map(self._name, header) if name]
        for name in self._required:
            if name not in names:
                sought = self._mapped.get(name, name)
                # A table with no header row starts with patient details, which must stay out of the message.
                shown = [cell.strip() for cell in header if re.fullmatch(r"[\w #-]{1,40}", cell.strip())]
                listed = f" Its columns: {', '.join(shown)}." if shown and not re.search(r"\d\d", str(header)) else ""
                if name in self._mapped and f"their_{name}" in names and column_name(sought) in self._known:
                    raise MissingColumn(f"--column takes our name first: --column {sought}={name}.")
                raise MissingColumn(
                    f"{self.location} has no column '{sought}'.{suggestion(sought, names)}{listed} "
                    f"Name the one to use with --column {name}=THEIRS."
                )
        for name in names:
            if names.count(name) > 1:
                raise FirstreadError(f"{self.location} has two columns named '{name}'. Rename or remove one.")

    def _separated_rows(self) -> Iterator[Row]:
        names = [self._name(header) for header in self._header]
        fewest = max((names.index(name) + 1 for name in self._required), default=0)
        number = 0
        with self._text() as text:
            try:
                for number, cells in enumerate(_reader(text, self.separator, strict=True), 1):
                    # In a table of one column, "" is an empty cell and not an empty row.
                    filled = "".join(cells).strip() or (cells == [""] and len(names) == 1)
                    if number <= self._header_row or not filled or cells == self._header:
                        continue
                    named = zip(names, cells + [""] * len(names), strict=False)
                    row = Row(
                        self.location, number, {name: _unescaped(cell) for name, cell in named if name}, self.separator
                    )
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

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if self._format in _PARQUET:
            with self._parquet() as file:
                yield from enumerate((row for batch in file.iter_batches(1024) for row in batch.to_pylist()), 1)
            return
        with self._text() as text:
            for number, line in enumerate(text, 1):
                if line.strip():
                    record = None
                    with suppress(ValueError, RecursionError):
                        record = json.loads(line)
                    if not isinstance(record, dict):
                        raise FirstreadError(f"{self.location}, line {number}: expected one JSON object a line.")
                    yield number, record

    @contextmanager
    def _parquet(self) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with storage.open_binary(self.location) as stream:
            try:
                yield pq.ParquetFile(stream)
            except pa.ArrowInvalid:
                raise FirstreadError(f"{self.location} is not a whole Parquet file.") from None

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        with _open_buffered(self.location) as stream:
            unpacked: Any = gzip.open(stream) if self.location.lower().endswith(".gz") else stream  # noqa: SIM115
            try:
                text = io.TextIOWrapper(unpacked, self._encoding)
            except LookupError:
                raise FirstreadError(f"'{self._encoding}' is not an encoding. Try cp1252 or utf-16.") from None
            try:
                yield text
            except UnicodeError:
                raise FirstreadError(
                    f"{self.location} is not {self._encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
                    "or name its encoding with --encoding (Excel on Windows writes cp1252 or utf-16)."
                ) from None
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise FirstreadError(f"{self.location} is not a whole gzip file.") from None


def _open_buffered(location: Location) -> IO[bytes]:
    """A file to read from its start in small steps, each of which would otherwise be a request to S3."""
    stream = storage.open_binary(location)
    if not storage.is_remote(location):
        return stream
    import pyarrow as pa

    return pa.BufferedInputStream(stream, 2**20)


def _reader(text: IO[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    return csv.reader(text, delimiter=separator, strict=strict, skipinitialspace=True)


def _squashed(header: str) -> str:
    return column_name(header).replace("_", "")


def _as_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    # JSON can spell half a surrogate pair, which no later step could store.
    return (value if isinstance(value, bytes) else str(value).encode(errors="replace")).decode(errors="replace")


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(location: Location, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table, whole or not at all. Text that a spreadsheet would run gets a leading ', which `Table` removes."""
    with storage.new_file(location) as path, path.open("w", encoding="utf-8", newline="") as file:
        write_csv_rows(file, header, rows)


def write_csv_rows(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As `write_csv`, to an open file such as standard output."""
    writer = csv.writer(file)
    writer.writerow(map(_escaped, header))
    writer.writerows(map(_escaped, row) for row in rows)


def _escaped(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
