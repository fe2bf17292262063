"""Tables whose rows name their own cells: Parquet, JSON Lines, and JSON as programs write it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables.text import open_text

Record = dict[str, Any]

_SPLITS = ("train", "val", "valid", "validate", "validation", "dev", "test")


@contextmanager
def open_parquet(location: str) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with storage.open_binary(location) as stream:
        try:
            yield pq.ParquetFile(stream)
        except pa.ArrowInvalid:
            raise FirstreadError(f"{location} is not a complete Parquet file.") from None


def parquet_records(location: str) -> Iterator[tuple[int, Record]]:
    with open_parquet(location) as file:
        yield from enumerate((row for batch in file.iter_batches(1024) for row in batch.to_pylist()), 1)


def json_records(location: str, encoding: str, is_column: Callable[[str], bool]) -> Iterator[tuple[int, Record]]:
    """JSON Lines are streamed, and numbered by line. A file that is one value is read whole."""
    with open_text(location, encoding) as text:
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        if (first := next(lines, None)) is None:
            return
        value, second = _parsed(first[1]), next(lines, None)
        if second and isinstance(value, dict):
            yield first[0], value
            yield _line_record(location, *second)
            yield from (_line_record(location, *line) for line in lines)
            return
    if second or value is None:
        with open_text(location, encoding) as text:
            try:
                value = json.load(text)
            except (json.JSONDecodeError, RecursionError) as error:
                raise FirstreadError(f"{location}, line {getattr(error, 'lineno', 1)}: it is not valid JSON.") from None
    for number, record in enumerate(_as_rows(location, value, is_column), 1):
        if not isinstance(record, dict):
            raise FirstreadError(f'{location}, item {number}: expected an object, such as {{"report": "..."}}.')
        yield number, record


def _parsed(line: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def _line_record(location: str, number: int, line: str) -> tuple[int, Record]:
    if not isinstance(record := _parsed(line), dict):
        raise FirstreadError(f"{location}, line {number}: expected one JSON object a line.")
    return number, record


def _as_rows(location: str, value: Any, is_column: Callable[[str], bool]) -> list[Any]:
    """An array; arrays by split, as in R2Gen's annotation.json; one array in a wrapper; or pandas' forms."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    columns = [item for key, item in value.items() if is_column(key)]
    arrays = {key: item for key, item in value.items() if isinstance(item, list) and item and isinstance(item[0], dict)}
    if arrays and all(key.lower() in _SPLITS for key in arrays):
        return [{"split": key} | row if isinstance(row, dict) else row for key, rows in arrays.items() for row in rows]
    if arrays and not columns:
        if len(arrays) > 1:
            raise FirstreadError(f"{location} holds {len(arrays)} arrays of objects. Save the one to read by itself.")
        return arrays.popitem()[1]
    if value and all(isinstance(item, dict) for item in value.values()):
        if not columns:
            return [{"key": key} | row for key, row in value.items()]
        indexes = dict.fromkeys(index for column in value.values() for index in column)
        if not any(map(is_column, indexes)):
            return [{key: column.get(index) for key, column in value.items()} for index in indexes]
    if columns and all(isinstance(item, list) and len(item) == len(columns[0]) for item in value.values()):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*value.values(), strict=True)]
    return [value]
