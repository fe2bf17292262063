"""Prepared studies: pixels in Parquet parts, and for each split a Parquet index of rows, labels and regions.

shards.json          format, digests and summary; written last, so a folder without it is not whole
train.parquet, val.parquet, test.parquet
other_views.parquet  the rows of the used studies' laterals, without pixels
parts/*.parquet      row, pixels
left_out.csv, lexicon.json, splits.json, view_check.safetensors
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.core.digests import digest_folder, verify_folder
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.records import Record
from firstread.core.storage import Location
from firstread.datasets.annotations import Annotations, Targets
from firstread.datasets.parts import REMAKE, StoredPixels
from firstread.datasets.splits import SPLITS, SplitRule
from firstread.images import view_check
from firstread.images.view_check import ViewCheck
from firstread.lexicon import Lexicon
from firstread.reports import LabelledReport

FORMAT = 2
MANIFEST, LEXICON, LEFT_OUT, PARTS = "shards.json", "lexicon.json", "left_out.csv", "parts"
OTHER_VIEWS, UNFINISHED = "other_views", "unfinished"
_ADDED_IN_FORMAT_2 = {"_targets": "{}", "_site": 0, "_tables": [0], "_child": False}

T = TypeVar("T")


class Summary(Record):
    """What was used and left out. It holds counts only, so it may travel with a model."""

    rows: int
    images: dict[str, int]
    patients: dict[str, int]
    """By split."""
    left_out: dict[str, int]
    """By reason."""
    cases: dict[str, dict[str, int]]
    """Images that have the finding, by finding and split."""
    synthetic: bool
    patient_set: str
    """One digest of the first table's patient ids."""
    notes: list[str]
    other_patient_sets: list[str] = []  # noqa: RUF012 (msgspec copies it)
    """The same for each further table."""
    split_rule: SplitRule | None = None
    kinds: list[str] = msgspec.field(default_factory=lambda: ["reports"])
    """Which of reports, labels, boxes and masks the tables hold."""
    overrides: list[str] = []  # noqa: RUF012
    """What took the labeller's place for some reports, in words."""
    sites: dict[str, dict[str, int]] = {}  # noqa: RUF012
    """Images by site and split, the model's own site first. Empty where there is only one."""
    validation_children: int = 0
    """Validation patients who are known to be under 16."""


class _ShardManifest(msgspec.Struct):
    image_size: int
    fingerprint: str
    summary: Summary
    inputs: str | None = None
    content: str | None = None
    labeller: str | None = None
    digests: dict[str, str] = {}


@dataclass(frozen=True)
class Shards:
    """Each split's rows, reports and pixels come in the same fixed order, that of the tables."""

    folder: str
    image_size: int
    fingerprint: str
    """Of their inputs, and of the code that made them."""
    inputs: str | None
    content: str
    """A digest of what training reads: the pixels, labels, splits and lexicon."""
    summary: Summary
    labeller: str | None = None
    """The fingerprint of the rules that read the reports."""
    format: int = field(default=FORMAT, compare=False)

    @classmethod
    def open(cls, folder: Location) -> "Shards":
        folder = storage.absolute(folder)
        if not storage.exists(file := storage.join(folder, MANIFEST)):
            raise FirstreadError(f"{folder} holds no finished shards. Run `firstread prepare` first.")
        try:
            stored = msgspec.json.decode(storage.read_bytes(file), type=dict[str, Any])
            if stored.get("format") not in range(1, FORMAT + 1):
                raise FirstreadError(
                    f"{folder} holds shards of format {stored.get('format')}; this firstread reads formats up to "
                    f"{FORMAT}. Upgrade firstread."
                )
            read = msgspec.convert(stored, _ShardManifest)
        except msgspec.DecodeError:
            raise DamagedFile(file, REMAKE) from None
        verify_folder(folder, read.digests, REMAKE)
        if stored["format"] == 1:
            credits = {"RadGraph": "RadGraph's annotations", "Corrections": "your corrections"}
            read.summary.overrides = [credits[word] for word in credits if word in " ".join(read.summary.notes)]
        # The earliest shards of format 1 have no digest of their content, and their stages go by the fingerprint.
        content = read.content or read.fingerprint
        return cls(
            folder,
            read.image_size,
            read.fingerprint,
            read.inputs,
            content,
            read.summary,
            read.labeller,
            stored["format"],
        )

    def write_manifest(self) -> None:
        digests = digest_folder(self.folder, [LEXICON, view_check.FILE, *(f"{split}.parquet" for split in SPLITS)])
        described = _ShardManifest(
            self.image_size, self.fingerprint, self.summary, self.inputs, self.content, self.labeller, digests
        )
        storage.write_json(storage.join(self.folder, MANIFEST), {"format": FORMAT, **msgspec.to_builtins(described)})

    def count(self, split: str) -> int:
        return self.summary.images[split]

    def rows(self, split: str) -> pa.Table:
        """row, image, study_id, patient_id, view, split, report, the tables' other columns, width and height.

        `report` is null where no table has one for the image. OTHER_VIEWS gives the laterals' rows.
        """
        with storage.open_binary(location := self._index_file(split)) as stream:
            file = _parquet(stream, location)
            return file.read([name for name in file.schema_arrow.names if not name.startswith("_")])

    def reports(self, split: str) -> list[LabelledReport]:
        """Images with equal labels share one record."""
        return _decoded(self.column(split, "_labels"), LabelledReport)

    def annotations(self, split: str) -> Annotations:
        targets, sites = _decoded(self.column(split, "_targets"), Targets), self.column(split, "_site")
        return Annotations(self.reports(split), targets, self.lexicon(), sites.to_numpy().astype(np.int64))

    def pixels(self, split: str) -> StoredPixels:
        parts, offsets = self.column(split, "_part").combine_chunks().dictionary_encode(), self.column(split, "_offset")
        locations = [storage.join(self.folder, PARTS, name) for name in parts.dictionary.to_pylist()]
        checksums = self.column(split, "_checksum").to_numpy() if self.format > 1 else None
        return StoredPixels(locations, parts.indices.to_numpy(), offsets.to_numpy(), self.image_size, checksums)

    def view_check(self) -> ViewCheck:
        return ViewCheck.load(self.folder)

    def lexicon(self) -> Lexicon:
        return self._lexicon

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_dict(storage.read_json(storage.join(self.folder, LEXICON)))

    def column(self, split: str, name: str) -> pa.ChunkedArray:
        """One column of a split's index, which may be one of those that `rows` hides."""
        with storage.open_binary(location := self._index_file(split)) as stream:
            file = _parquet(stream, location)
            if name not in file.schema_arrow.names:
                return pa.chunked_array([[_ADDED_IN_FORMAT_2[name]] * file.metadata.num_rows])
            return file.read([name])[name]

    def replace_column(self, split: str, name: str, values: Iterable[Any]) -> None:
        """The manifest must be written afterwards."""
        with storage.open_binary(location := self._index_file(split)) as stream:
            index = _parquet(stream, location).read()
        others = index.select([other for other in index.column_names if other != name])
        with storage.new_file(location) as path:
            pq.write_table(others.append_column(name, pa.array(values)), path, write_statistics=False)

    def _index_file(self, split: str) -> str:
        return storage.join(self.folder, f"{split}.parquet")


def _parquet(stream: Any, location: str) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(stream)
    except pa.ArrowInvalid:
        raise DamagedFile(location, REMAKE) from None


def _decoded(column: pa.ChunkedArray, kind: type[T]) -> list[T]:
    stored = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    decoded = [msgspec.json.decode(text, type=kind) for text in stored.dictionary.to_pylist()]
    return [decoded[place] for place in stored.indices.to_pylist()]


def count_cases(shards: Shards) -> dict[str, dict[str, int]]:
    """The images that have each finding in each split, the commonest finding first."""
    findings = list(shards.lexicon().findings)
    counts = np.stack([(shards.annotations(split).stated(findings, "skip") == 1).sum(0) for split in SPLITS], 1)
    ranked = sorted(zip(findings, counts.tolist(), strict=True), key=lambda item: (-sum(item[1]), item[0]))
    return {finding: dict(zip(SPLITS, by_split, strict=True)) for finding, by_split in ranked if any(by_split)}
