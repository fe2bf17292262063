"""A prepared archive: pixels in Parquet parts, and for each split a Parquet index of rows and labels.

shards.json          format, fingerprints and summary; written last, so a folder without it is not whole
train.parquet, val.parquet, test.parquet
parts/*.parquet      row, pixels
left_out.csv, lexicon.json, view_check.safetensors
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike, NDArray

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Record
from firstread.core.storage import Location
from firstread.images.film import Pixels
from firstread.images.view_check import ViewCheck
from firstread.lexicon import Lexicon
from firstread.reports import LabelledReport

FORMAT = 1
MANIFEST, LEXICON, LEFT_OUT, PARTS = "shards.json", "lexicon.json", "left_out.csv", "parts"
_REMOTE_READERS = 32


class Summary(Record):
    """What was used and left out. It holds counts only, so it may travel with a model."""

    rows: int
    images: dict[str, int]
    patients: dict[str, int]
    """By split."""
    left_out: dict[str, int]
    """By reason."""
    cases: dict[str, dict[str, int]]
    """Images whose report has the finding, by finding and split."""
    synthetic: bool
    patient_set: str
    """One digest of the whole archive's patient ids."""
    notes: list[str]


@dataclass(frozen=True)
class Shards:
    """Each split's rows, reports and pixels come in the same fixed order, that of the archive."""

    folder: str
    image_size: int
    fingerprint: str
    """Of their inputs, and of the code that made them."""
    inputs: str | None
    content: str
    """A digest of what training reads: the pixels, labels, splits and lexicon."""
    summary: Summary

    @classmethod
    def open(cls, folder: Location) -> "Shards":
        if not storage.exists(storage.join(folder, MANIFEST)):
            raise FirstreadError(f"{folder} holds no finished shards. Run `firstread prepare` first.")
        manifest = storage.read_json(storage.join(folder, MANIFEST))
        if manifest.get("format") != FORMAT:
            raise FirstreadError(
                f"{folder} holds shards of format {manifest.get('format')}; this firstread reads format {FORMAT}. "
                "Run `firstread prepare` again."
            )
        summary = msgspec.convert(manifest["summary"], Summary)
        # Release 0.1.0 wrote only the first, and named its stages by it.
        digests = manifest["fingerprint"], manifest.get("inputs"), manifest.get("content", manifest["fingerprint"])
        return cls(storage.absolute(folder), manifest["image_size"], *digests, summary)

    def write_manifest(self) -> None:
        described = {name: getattr(self, name) for name in ("image_size", "fingerprint", "inputs", "content")}
        manifest = {"format": FORMAT, **described, "summary": self.summary.to_dict()}
        storage.write_json(storage.join(self.folder, MANIFEST), manifest)

    def count(self, split: str) -> int:
        return self.summary.images[split]

    def rows(self, split: str) -> pa.Table:
        """row, image, study_id, patient_id, view, split, report, the user's other columns, width and height."""
        return self._index(split, None)

    def reports(self, split: str) -> list[LabelledReport]:
        """Images with equal labels share one record."""
        stored = self._index(split, ["_labels"])["_labels"].cast(pa.large_string()).combine_chunks().dictionary_encode()
        decoded = [LabelledReport.from_json(text.as_py()) for text in stored.dictionary]
        return [decoded[place] for place in stored.indices.to_pylist()]

    def pixels(self, split: str) -> "StoredPixels":
        index = self._index(split, ["_part", "_offset"])
        parts = index["_part"].combine_chunks().dictionary_encode()
        locations = [storage.join(self.folder, PARTS, name) for name in parts.dictionary.to_pylist()]
        return StoredPixels(locations, parts.indices.to_numpy(), index["_offset"].to_numpy(), self.image_size)

    def view_check(self) -> ViewCheck:
        return ViewCheck.load(self.folder)

    def lexicon(self) -> Lexicon:
        return Lexicon.from_dict(storage.read_json(storage.join(self.folder, LEXICON)))

    def _index(self, split: str, columns: list[str] | None) -> pa.Table:
        with storage.open_binary(location := storage.join(self.folder, f"{split}.parquet")) as stream:
            try:
                file = pq.ParquetFile(stream)
            except pa.ArrowInvalid:
                raise _truncated(location) from None
            return file.read(columns or [name for name in file.schema_arrow.names if not name.startswith("_")])


def _truncated(file: str) -> FirstreadError:
    return FirstreadError(f"{file} is truncated. Remove the shards' folder and prepare the data again.")


def write_part(location: str, rows: list[int], pixels: Pixels) -> NDArray[np.int64]:
    """Write (N, S, S) images as Parquet, and return the byte at which each starts.

    One plain, uncompressed page ends with its values back to back, so an image can be read without the rest.
    """
    length = pixels[0].size
    schema = pa.schema([("row", pa.int64()), pa.field("pixels", pa.binary(length), nullable=False)])
    column = pa.FixedSizeBinaryArray.from_buffers(pa.binary(length), len(pixels), [None, pa.py_buffer(pixels)])
    with storage.new_file(location) as path:
        plain: dict[str, Any] = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        pq.write_table(pa.table([rows, column], schema=schema), path, data_page_size=2 * pixels.size, **plain)
        chunk = pq.read_metadata(path).row_group(0).column(1)
        start = chunk.data_page_offset + chunk.total_compressed_size - pixels.size
        if not np.array_equal(np.fromfile(path, np.uint8, length, offset=start), pixels[0].ravel()):
            raise RuntimeError(f"pyarrow {pa.__version__} did not write the pixels as one plain page.")
    return start + length * np.arange(len(pixels), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class StoredPixels:
    """Random access to a split's images. Nothing is cached, so memory is flat and no copy stays on a node."""

    parts: list[str]
    part_of: NDArray[np.int32]
    offsets: NDArray[np.int64]
    size: int

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, indices: ArrayLike | slice) -> Pixels:
        chosen = indices if isinstance(indices, slice) else np.asarray(indices, dtype=np.int64)
        parts, offsets = self.part_of[chosen], self.offsets[chosen]
        images = np.empty((offsets.size, self.size, self.size), np.uint8)
        work = ([self.parts[part] for part in parts.ravel()], offsets.ravel().tolist(), images)
        if storage.is_remote(self.parts[0]):
            with ThreadPoolExecutor(_REMOTE_READERS) as pool:
                list(pool.map(_read_image, *work))
        else:
            list(map(_read_image, *work))
        return images.reshape(*offsets.shape, self.size, self.size)


def _read_image(part: str, offset: int, image: Pixels) -> None:
    if storage.is_remote(part):
        content = _remote_part(part, os.getpid()).read_at(image.size, offset)
    else:
        with storage.open_binary(part) as stream:
            content = os.pread(stream.fileno(), image.size, offset)
    if len(content) != image.size:
        raise _truncated(part)
    image[:] = np.frombuffer(content, np.uint8).reshape(image.shape)


@lru_cache(maxsize=8192)
def _remote_part(part: str, process: int) -> Any:
    """Opening costs a request. A part never changes under its name, and a forked process opens its own."""
    return storage.open_binary(part)
