"""Decodes a grey JPEG 2000 or JPEG frame straight to a half, a quarter or less of its size, which is far quicker."""

import io
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from firstread.images.film import Box

_START, _CODING_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"
# The second moments of the low-pass filters of the reversible and the irreversible wavelet.
_REVERSIBLE_SPREAD, _IRREVERSIBLE_SPREAD = -0.5, 0.46


class Reduction(NamedTuple):
    values: NDArray[Any]
    box: Box
    """Where the image lies among the values, whose outermost it may cover only in part."""
    bits: int
    """That the stream gives each value."""


class _Wavelets(ImageFile.ImageFile):
    """Pillow's own plugin rounds a reduced size to the nearest where the format rounds up, and so fails on many."""

    def __init__(self, stream: bytes, size: tuple[int, int], mode: str, halvings: int) -> None:
        self._given = size, mode, ("j2k", halvings, 0, -1, len(stream))
        super().__init__(io.BytesIO(stream))

    def _open(self) -> None:
        self._size, self._mode, arguments = self._given
        self.tile = [("jpeg2k", (0, 0, *self.size), 0, arguments)]  # type: ignore[list-item]


def reduced_jpeg2000(frame: bytes, size: tuple[int, int], side_needed: int) -> Reduction | None:
    """None where the stream is not of that size, is of an unusual kind, or has too few levels of detail."""
    stream, halvings = frame[frame.index(_START) :], (min(size) // side_needed).bit_length() - 1
    width, height, left, top, components, depth, across, down = struct.unpack_from(">4I16xH3B", stream, 8)
    signed, bits, factor = depth >> 7, (depth & 0x7F) + 1, 2**halvings
    if halvings < 1 or bits > 16 or (width, height, left, top, components, across, down) != (*size, 0, 0, 1, 1, 1):
        return None
    smaller = -(-width // factor), -(-height // factor)
    try:
        words = np.asarray(_Wavelets(stream, smaller, "L" if bits <= 8 else "I;16", halvings).copy())
    except OSError:
        return None
    # Pillow makes the values fill an unsigned word.
    is_reversible = stream[stream.index(_CODING_STYLE, 45) + 13] == 1
    averages = _as_averages(words >> (8 * words.itemsize - bits), factor, is_reversible)
    values = np.rint(averages).clip(0, 2**bits - 1).astype(words.dtype)
    if signed:
        values = (values - (1 << bits - 1)).view(f"i{words.itemsize}")
    # Each value is centred on the first pixel of its block, and not on the block.
    start = (1 - 1 / factor) / 2
    return Reduction(values, (start, start, start + width / factor, start + height / factor), bits)


def _as_averages(values: NDArray[Any], factor: int, is_reversible: bool) -> NDArray[np.float32]:
    """As sharp as plain averages of the full image, since a model notices. It gains a last row and column."""
    spread = _REVERSIBLE_SPREAD if is_reversible else _IRREVERSIBLE_SPREAD
    beside = (1 - factor**-2) * (1 / 12 - spread / 3) / 2
    lines = np.pad(values, (1, 2), "edge").astype(np.float32)
    lines = (1 - 2 * beside) * lines[1:-1] + beside * (lines[:-2] + lines[2:])
    return (1 - 2 * beside) * lines[:, 1:-1] + beside * (lines[:, :-2] + lines[:, 2:])


def reduced_jpeg(frame: bytes, size: tuple[int, int], side_needed: int) -> Reduction | None:
    """None where the stream is not of that size, or is not of 8 grey bits."""
    try:
        picture = Image.open(io.BytesIO(frame), formats=["JPEG"])
        draft = picture.draft(None, (side_needed, side_needed)) if (picture.size, picture.mode) == (size, "L") else None
        return Reduction(np.asarray(picture), draft[1], 8) if draft else None
    except OSError:
        return None
