"""Readings and labels as Arrow tables, for archives too large for lines of JSON. The fields are the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from firstread.core.errors import FirstreadError
from firstread.drafting import NormalTemplate
from firstread.images.statistics import STATISTICS
from firstread.lexicon.descriptions import Description
from firstread.reports import Labeller
from firstread.reports.schemes import COLUMNS, NO_FINDING, Scheme, scheme_labels

READING_FORMAT = 3
"""Rises when the columns or the meaning of the calls change, so that older parts are made again."""
_TEXT, _TEXTS, _PAIR = pa.string(), pa.list_(pa.string()), pa.list_(pa.int32())
_SCORE = pa.struct(
    {"probability": pa.float64(), "call": _TEXT, "calibrated": pa.bool_(), "seen": pa.bool_(), "peak": _PAIR}
)
_SUGGESTION = pa.struct({"finding": _TEXT, "probability": pa.float64(), "sentence": _TEXT})
_ACQUISITION = pa.struct(
    {"statistics": pa.struct(dict.fromkeys(STATISTICS, pa.float64())), "date": _TEXT, "device": _TEXT}
)
_MENTION = pa.struct(
    {
        **dict.fromkeys(("finding", "type", "status", "ffl", "site", "hedge"), _TEXT),
        "parents": _TEXTS,
        "modifiers": pa.map_(_TEXT, _TEXT),
        "span": _PAIR,
    }
)


def _beside(keys: pa.Table, records: list[dict[str, Any]], fields: Mapping[str, pa.DataType]) -> pa.Table:
    """Every part has the same schema, whatever its records leave out."""
    results = pa.Table.from_pylist(records, pa.schema(fields))
    return pa.Table.from_arrays([*keys.columns, *results.columns], [*keys.column_names, *results.column_names])


@dataclass
class ReadImages:
    """Takes the columns `image` and `stamp`, and any keys. The model is loaded on first use, in the worker."""

    model: str
    model_id: str
    describe: dict[str, Description] = field(default_factory=dict)
    template: NormalTemplate | None = None
    allow_children: bool = False

    @cached_property
    def _reader(self) -> Any:
        from firstread.inference.models import load_model

        reader = load_model(self.model, template=self.template, allow_children=self.allow_children)
        if reader.manifest.id != self.model_id:
            raise FirstreadError(f"The model at {self.model} was replaced while the archive was being read.")
        return reader

    def __call__(self, rows: pa.Table) -> pa.Table:
        options = {"describe": self.describe} if self.describe else {}
        readings = self._reader.read(rows["image"].to_pylist(), **options)
        fields = {
            "status": _TEXT,
            "reason": _TEXT,
            "size": _PAIR,
            "findings": pa.struct(dict.fromkeys([*self._reader.findings, *self.describe], _SCORE)),
            "labels": _TEXTS,
            "report": _TEXT,
            "suggestions": pa.list_(_SUGGESTION),
            "not_assessed": _TEXTS,
            "warnings": _TEXTS,
            "unchecked": _TEXTS,
            "model": _TEXT,
            "synthetic": pa.bool_(),
            "notice": _TEXT,
            "acquisition": _ACQUISITION,
        }
        records = [{"synthetic": False} | reading.to_dict() for reading in readings]
        return _beside(rows.drop_columns("stamp"), records, fields)


@dataclass(frozen=True)
class LabelReports:
    """Takes the column `report`, and any keys."""

    labeller: Labeller
    scheme: Scheme | None = None

    def __call__(self, rows: pa.Table) -> pa.Table:
        records = []
        for text in rows["report"].to_pylist():
            labelled = self.labeller.label(text)
            labels = scheme_labels(labelled, self.scheme) if self.scheme else labelled.labels
            records.append({"normal": False, "unmatched": []} | labelled.to_dict() | {"labels": labels})
        names = [NO_FINDING, *COLUMNS[self.scheme]] if self.scheme else self.labeller.lexicon.findings
        fields = {
            "status": _TEXT,
            "reason": _TEXT,
            "complete": pa.bool_(),
            "normal": pa.bool_(),
            "labels": pa.struct(dict.fromkeys(names, _TEXT)),
            "findings": pa.list_(_MENTION),
            "unmatched": pa.list_(pa.struct({"text": _TEXT, "span": _PAIR})),
        }
        return _beside(rows.drop_columns("report"), records, fields)
