"""Readings or labelled reports as one flat table, for a notebook."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from firstread.core.errors import FirstreadError
from firstread.core.records import Identifiers, Reading
from firstread.reports.records import LabelledReport

if TYPE_CHECKING:
    import pandas as pd

Records = Iterable[Reading] | Iterable[LabelledReport] | Reading | LabelledReport
_TEXT, _TEXTS, _NUMBER = pa.string(), pa.list_(pa.string()), pa.float64()


def to_arrow(records: Records) -> pa.Table:
    """Turn readings or labelled reports into an Arrow table with one row for each, in order.

    Readings get the columns `probability.FINDING` and `call.FINDING`. Labelled reports get `label.FINDING`, which is
    empty where the report does not mention the finding.
    """
    listed: list[Any] = list(records) if isinstance(records, Iterable) else [records]
    if all(isinstance(record, Reading) for record in listed):
        return pa.table(_reading_columns(listed))
    if all(isinstance(record, LabelledReport) for record in listed):
        return pa.table(_label_columns(listed))
    kinds = ", ".join(sorted({type(record).__name__ for record in listed}))
    raise FirstreadError(f"A table needs the results of either Reader.read or label, and was given: {kinds}.")


def to_pandas(records: Records) -> "pd.DataFrame":
    """Return the same table as `to_arrow`, as a pandas DataFrame."""
    return to_arrow(records).to_pandas()


def _fields(records: Sequence[object], **types: pa.DataType) -> dict[str, pa.Array]:
    return {name: pa.array([getattr(record, name, None) for record in records], kind) for name, kind in types.items()}


def _reading_columns(readings: list[Reading]) -> dict[str, pa.Array]:
    columns = _fields(readings, image=_TEXT, status=_TEXT, reason=_TEXT, report=_TEXT, labels=_TEXTS)
    suggested = [None if each.suggestions is None else [one.finding for one in each.suggestions] for each in readings]
    columns["suggested"] = pa.array(suggested, _TEXTS)
    columns |= _fields(readings, abnormal=_NUMBER, urgency=_NUMBER, not_assessed=_TEXTS, unchecked=_TEXTS)
    columns |= _fields(readings, warnings=_TEXTS, model=_TEXT)
    columns |= _fields([each.ids for each in readings], **dict.fromkeys(Identifiers.__struct_fields__, _TEXT))
    for finding in dict.fromkeys(name for each in readings for name in each.findings or ()):
        scores = _fields([(each.findings or {}).get(finding) for each in readings], probability=_NUMBER, call=_TEXT)
        columns |= {f"{field}.{finding}": values for field, values in scores.items()}
    if any(each.embedding for each in readings):
        columns |= _fields(readings, embedding=pa.list_(pa.float32()))
    return columns


def _label_columns(reports: list[LabelledReport]) -> dict[str, pa.Array]:
    columns = _fields(reports, status=_TEXT, reason=_TEXT, complete=pa.bool_(), normal=pa.bool_())
    columns["fine_labels"] = pa.array([[mention.ffl for mention in each.findings] for each in reports], _TEXTS)
    columns["unmatched"] = pa.array([[phrase.text for phrase in each.unmatched] for each in reports], _TEXTS)
    for finding in sorted({name for each in reports for name in each.labels}):
        columns[f"label.{finding}"] = pa.array([each.labels.get(finding) for each in reports], _TEXT)
    return columns
