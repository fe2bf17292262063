"""The output of `batch predict` as logs, column by column."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.progress import say
from firstread.core.records import Call
from firstread.core.storage import Location
from firstread.evaluation.outcomes import NOT_ASSESSED, SUGGESTED
from firstread.images.statistics import STATISTICS
from firstread.monitoring.log import CODES, Fate, Log, day_of


def batch_logs(folder: Location) -> Iterator[tuple[str, Log]]:
    """Each part, with the id of the model that read it."""
    unreadable = 0
    for name, (_, written) in sorted(storage.stamps_below(folder).items()):
        if not re.fullmatch(r"part-[^/]*\.parquet", name):
            continue
        try:
            content = pa.BufferReader(storage.read_bytes(storage.join(folder, name)))
            part = pq.read_table(content, page_checksum_verification=True).combine_chunks()
        except (pa.ArrowException, OSError):
            raise DamagedFile(storage.join(folder, name), "Repeat `batch predict`, which makes it again.") from None
        if "model" not in part.column_names:
            raise FirstreadError(f"{folder} holds labels of reports. Give the output of `batch predict`.")
        stated = _texts(part, "date")
        dates = [*map(_iso, stated)]
        unreadable += sum(bool(text) and not day for text, day in zip(stated, dates, strict=True))
        yield part["model"][0].as_py(), _log(part, dates, datetime.fromtimestamp(written / 1e9, UTC).date())
    if unreadable:
        say(f"{unreadable:,} cells of the table's `date` column are not dates such as 2026-03-31, and are ignored.")


def _iso(text: str) -> str:
    """Only with the year first: 03/04/2026 means two different days."""
    if found := re.match(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text) or re.match(r"(\d{4})(\d\d)(\d\d)", text):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return ""


def _field(part: pa.Table, column: str, *within: str) -> pa.ChunkedArray:
    """All null in the parts of an earlier release, which lack some columns."""
    if column not in part.column_names:
        return pa.chunked_array([pa.nulls(len(part))])
    return pc.struct_field(part[column], list(within)) if within else part[column]


def _texts(part: pa.Table, *path: str) -> list[str]:
    return [text or "" for text in _field(part, *path).to_pylist()]


def _numbers(part: pa.Table, *path: str) -> np.ndarray:
    numbers: np.ndarray = _field(part, *path).cast(pa.float64()).to_numpy()
    return numbers


def _either(stated: list[str], tagged: list[str]) -> np.ndarray:
    """The user's table outranks the tags."""
    return np.array([first or second for first, second in zip(stated, tagged, strict=True)], object)


def _calls(part: pa.Table) -> dict[str, np.ndarray]:
    names, codes, calls = pa.array([call.value for call in CODES]), np.array([*CODES.values()], np.int8), {}
    for finding in part["findings"].type.names:
        made = _field(part, "findings", finding, "call").fill_null(Call.NOT_ASSESSED.value)
        if ((column := codes[pc.index_in(made, names).to_numpy()]) != NOT_ASSESSED).any():
            calls[finding] = column
    for row, suggestions in enumerate(_field(part, "suggestions").to_pylist()):
        for suggestion in suggestions or ():
            calls[suggestion["finding"]][row] = SUGGESTED
    return calls


def _log(part: pa.Table, dates: list[str], read_on: date) -> Log:
    calls = _calls(part)
    probabilities = [_numbers(part, "findings", name, "probability") for name in calls]
    days = [day_of(day, read_on) for day in _either(dates, _texts(part, "acquisition", "date"))]
    return Log(
        list(calls),
        np.array(probabilities).reshape(-1, len(part)).T,
        np.array([*calls.values()], np.int8).reshape(-1, len(part)).T,
        np.stack([_numbers(part, "acquisition", "statistics", name) for name in STATISTICS], axis=1),
        fates=np.array([*map(Fate.of, _texts(part, "reason"))], np.int8),
        days=np.array(days, "M8[D]"),
        devices=_either(_texts(part, "device"), _texts(part, "acquisition", "device")),
        accessions=_either(_texts(part, "accession_number"), _texts(part, "ids", "accession_number")),
        studies=np.array(_texts(part, "study_id"), object),
        images=np.array(_texts(part, "image"), object),
    )
