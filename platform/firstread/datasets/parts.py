"""Pixels in Parquet parts, from which single images are read."""

import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike, NDArray

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.images.film import Pixels

REMAKE = "`firstread run` makes the shards again."
_REMOTE_READERS = 32


def checksum(image: Pixels) -> int:
    return zlib.crc32(np.ascontiguousarray(image).data)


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
    checksums: NDArray[np.int64] | None = None
    """Each image's CRC-32. Shards of format 1 have none."""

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
        checksums = [None] * len(images) if self.checksums is None else self.checksums[chosen].ravel().tolist()
        for part, image, expected in zip(work[0], images, checksums, strict=True):
            if not (image.any() if expected is None else checksum(image) == expected):
                raise DamagedFile(part, REMAKE)
        return images.reshape(*offsets.shape, self.size, self.size)


def _read_image(part: str, offset: int, image: Pixels) -> None:
    try:
        if storage.is_remote(part):
            content = _remote_part(part, os.getpid()).read_at(image.size, offset)
        else:
            with storage.open_binary(part) as stream:
                content = os.pread(stream.fileno(), image.size, offset)
    except FirstreadError:
        content = b""
    if len(content) != image.size:
        # An open part remembers its length, and this one is about to be made again.
        _remote_part.cache_clear()
        raise DamagedFile(part, REMAKE)
    image[:] = np.frombuffer(content, np.uint8).reshape(image.shape)


@lru_cache(maxsize=8192)
def _remote_part(part: str, process: int) -> Any:
    """Opening costs a request. A part never changes under its name, and a forked process opens its own."""
    return storage.open_binary(part)
