"""Tables as text: opening them, splitting their lines, and writing CSV that a spreadsheet will not run."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location

MAX_CELL_CHARACTERS = 10_000_000
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


@contextmanager
def open_text(location: str, encoding: str) -> Iterator[IO[str]]:
    """A text file, which may be gzipped or alone in a zip file."""
    packing = location.lower().rpartition(".")[2]
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context((storage.open_binary if packing == "zip" else _open_buffered)(location))
            if packing == "gz":
                stream = stack.enter_context(gzip.open(stream))
            elif packing == "zip":
                stream = stack.enter_context(_only_member(stream, location))
            try:
                text = io.TextIOWrapper(stream, encoding)
            except LookupError:
                raise FirstreadError(f"'{encoding}' is not an encoding. Try cp1252 or utf-16.") from None
            yield text
    except UnicodeError:
        raise FirstreadError(
            f"{location} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
            "or name its encoding with --encoding (Excel on Windows writes cp1252 or utf-16)."
        ) from None
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        raise FirstreadError(f"{location} is not a complete {'zip' if packing == 'zip' else 'gzip'} file.") from None


def _only_member(stream: IO[bytes], location: str) -> IO[bytes]:
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
    if len(names) != 1:
        raise FirstreadError(f"{location} holds {len(names)} files. Unpack it, and give the table.")
    try:
        return archive.open(names[0])
    except RuntimeError:
        raise FirstreadError(f"{location} has a password or an unusual compression. Unpack it first.") from None


def _open_buffered(location: Location) -> IO[bytes]:
    """A file to read from its start in small steps, each of which would otherwise be a request to S3."""
    stream = storage.open_binary(location)
    return io.BufferedReader(stream, 2**20) if isinstance(stream, io.RawIOBase) else stream


def csv_reader(text: IO[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    return csv.reader(text, delimiter=separator, strict=strict, skipinitialspace=True)


def unescaped(cell: str) -> str:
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
