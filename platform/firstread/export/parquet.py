"""Readings and labels as Arrow tables, for archives too large for lines of JSON. The fields are the same."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from firstread.core.records import Identifiers, Reading
from firstread.images.statistics import STATISTICS

READING_FORMAT = 4
"""Rises when the columns or the meaning of the calls change, so that older parts are made again."""
_TEXT, _TEXTS, _PAIR = pa.string(), pa.list_(pa.string()), pa.list_(pa.int32())
_SCORE = pa.struct(
    {"probability": pa.float64(), "call": _TEXT, "calibrated": pa.bool_(), "seen": pa.bool_(), "peak": _PAIR}
)
_SUGGESTION = pa.struct({"finding": _TEXT, "probability": pa.float64(), "sentence": _TEXT})
_ACQUISITION = pa.struct(
    {"statistics": pa.struct(dict.fromkeys(STATISTICS, pa.float64())), "date": _TEXT, "device": _TEXT}
)
_IDS = pa.struct(dict.fromkeys(Identifiers.__struct_fields__, _TEXT))
_LISTED_IMAGE = pa.struct({"image": _TEXT, "role": _TEXT, "reason": _TEXT, "ids": _IDS})
_MENTION = pa.struct(
    {
        **dict.fromkeys(("finding", "type", "status", "ffl", "site", "hedge"), _TEXT),
        "parents": _TEXTS,
        "modifiers": pa.map_(_TEXT, _TEXT),
        "span": _PAIR,
    }
)


def write_parquet(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path, compression="zstd", write_page_checksum=True)


def _beside(keys: pa.Table, records: list[dict[str, Any]], fields: Mapping[str, pa.DataType]) -> pa.Table:
    """Every part has the same schema, whatever its records leave out."""
    results = pa.Table.from_pylist(records, pa.schema(fields))
    return pa.Table.from_arrays([*keys.columns, *results.columns], [*keys.column_names, *results.column_names])


def readings_table(
    keys: pa.Table, readings: Sequence[Reading], findings: Iterable[str], by_study: bool, embeddings: bool = False
) -> pa.Table:
    """Each row of `keys`, and then its record."""
    fields = {
        **({"image": _TEXT, "images": pa.list_(_LISTED_IMAGE)} if by_study else {}),
        "status": _TEXT,
        "reason": _TEXT,
        "size": _PAIR,
        "findings": pa.struct(dict.fromkeys(findings, _SCORE)),
        "labels": _TEXTS,
        "report": _TEXT,
        "suggestions": pa.list_(_SUGGESTION),
        "not_assessed": _TEXTS,
        "warnings": _TEXTS,
        "unchecked": _TEXTS,
        "abnormal": pa.float64(),
        "urgency": pa.float64(),
        "model": _TEXT,
        "synthetic": pa.bool_(),
        "notice": _TEXT,
        "acquisition": _ACQUISITION,
        "ids": _IDS,
        **({"embedding": pa.list_(pa.float32())} if embeddings else {}),
    }
    return _beside(keys, [{"synthetic": False} | reading.to_dict() for reading in readings], fields)


def labels_table(keys: pa.Table, records: list[dict[str, Any]], findings: Iterable[str]) -> pa.Table:
    fields = {
        "status": _TEXT,
        "reason": _TEXT,
        "complete": pa.bool_(),
        "normal": pa.bool_(),
        "labels": pa.struct(dict.fromkeys(findings, _TEXT)),
        "findings": pa.list_(_MENTION),
        "unmatched": pa.list_(pa.struct({"text": _TEXT, "span": _PAIR})),
    }
    return _beside(keys, [{"normal": False, "unmatched": []} | record for record in records], fields)
