"""The work of `batch`: rows of images or reports in, rows of records out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from http import HTTPStatus
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from firstread.core.dicomweb import DicomWeb, RequestRefused
from firstread.core.errors import FirstreadError, RefusedImage, StorageUnavailable
from firstread.core.outages import retry_during_outage
from firstread.core.records import Reading
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.drafting import NormalTemplate
from firstread.export.parquet import labels_table, readings_table
from firstread.images import MAX_BYTES
from firstread.inference.studies import LISTED_LATERAL, study_reading
from firstread.lexicon.descriptions import Description
from firstread.reports import Labeller
from firstread.reports.schemes import COLUMNS, NO_FINDING, Scheme, scheme_labels

_SERVER_WAIT_S = 120


@dataclass
class ReadImages:
    """Takes the rows of `archive_rows`. The model is loaded on first use, in the worker."""

    model: str
    model_id: str
    describe: dict[str, Description] = field(default_factory=dict)
    template: NormalTemplate | None = None
    allow_children: bool = False
    server: DicomWeb | None = None
    """Where the images are, if they are not files."""
    embeddings: bool = False

    @cached_property
    def _reader(self) -> Any:
        from firstread.inference.models import load_model

        reader = load_model(self.model, template=self.template, allow_children=self.allow_children)
        if reader.manifest.id != self.model_id:
            raise FirstreadError(f"The model at {self.model} was replaced while the archive was being read.")
        return reader

    def __call__(self, rows: pa.Table) -> pa.Table:
        by_study, findings = "images" in rows.column_names, [*self._reader.findings, *self.describe]
        table = partial(readings_table, findings=findings, by_study=by_study, embeddings=self.embeddings)
        if not by_study:
            images = rows["image"].to_pylist()
            return table(rows.drop_columns("stamp"), self._read(images, [False] * len(images)))
        studies = rows["images"].to_pylist()
        each = iter(self._read(list(chain(*studies)), chain(*rows["laterals"].to_pylist())))
        readings = [study_reading(list(islice(each, len(study)))) for study in studies]
        return table(rows.drop_columns(["images", "laterals", "stamp"]), readings)

    def _read(self, images: list[str], laterals: Iterable[bool]) -> list[Reading]:
        asked = {"describe": self.describe, "embeddings": self.embeddings}
        options = {name: value for name, value in asked.items() if value}
        sources = mapped_ahead(lambda each: self._source(*each), zip(images, laterals, strict=True), loading_threads())
        readings: list[Reading] = self._reader.read(sources, names=images, **options)
        return readings

    def _source(self, image: str, lateral: bool) -> str | bytes | RefusedImage:
        if lateral:
            return RefusedImage(LISTED_LATERAL)
        return _fetched(self.server, image) if self.server else image


def _fetched(server: DicomWeb, url: str) -> bytes | RefusedImage:
    """Only what is wrong with the image itself becomes its record. Any other failure stops the batch."""
    try:
        return retry_during_outage(lambda: server.fetch(url, MAX_BYTES), _SERVER_WAIT_S)
    except RefusedImage as refusal:
        return refusal
    except RequestRefused as refusal:
        if refusal.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            return RefusedImage("The server no longer has the image.")
        raise
    except StorageUnavailable as error:
        raise FirstreadError(f"{error} Run the same command again to go on.") from None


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
            records.append(labelled.to_dict() | {"labels": labels})
        names = [NO_FINDING, *COLUMNS[self.scheme]] if self.scheme else self.labeller.lexicon.findings
        return labels_table(rows.drop_columns("report"), records, names)
