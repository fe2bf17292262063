"""A decoded radiograph, its view, and the limits on its size."""

import re
import struct
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from firstread.core.errors import OversizedImage, RefusedImage
from firstread.core.records import Identifiers

MAX_BYTES = 100_000_000
MAX_PIXELS = 50_000_000
MAX_TILES = 8192
MIN_SIDE, SHARP_SIDE = 128, 192
"""An image is refused under the first, and read with a warning under the second."""
MAX_ASPECT = 2.0
ADULT_AGE = 16
REDUCING_GAP = 2
"""An image is shrunk by plain averaging only while it stays this many times the size wanted."""
FRONTAL_ONLY = "firstread reads frontal chest radiographs."

Pixels = NDArray[np.uint8]
Box = tuple[float, float, float, float]
Crop = tuple[int, int, int, int]


class View(StrEnum):
    PA = "PA"
    AP = "AP"
    FRONTAL = "frontal"
    LATERAL = "lateral"
    OTHER = "other"
    """Oblique or decubitus."""
    UNKNOWN = "unknown"

    @classmethod
    def parse(cls, tag: str) -> "View":
        """The view that a DICOM tag or a table's cell names. One that names two, as 'PA and lateral', is unknown."""
        words = " ".join(re.findall("[a-z]+", tag.lower()))
        named = [view for view, pattern in _VIEW_WORDS.items() if re.search(rf"\b({pattern})\b", words)]
        if cls.OTHER in named:
            return cls.OTHER
        return named[0] if named and (cls.LATERAL not in named or len(named) == 1) else cls.UNKNOWN


_VIEW_WORDS = {
    View.PA: "pa|poster(o|ior) ?anterior",
    View.AP: "ap|anter(o|ior) ?posterior",
    View.FRONTAL: "frontal|front",
    View.LATERAL: "lateral|lat|ll|rl|^l$",
    View.OTHER: "oblique|obl|[lr][apl]o|[lr]ld|decubitus|decub|swimmers",
}


class Edge(StrEnum):
    """An edge of the image, in the order of a box's sides."""

    LEFT = "left"
    TOP = "top"
    RIGHT = "right"
    BOTTOM = "bottom"


@dataclass(frozen=True)
class Film:
    pixels: Pixels
    """Grey levels, bones bright."""
    width: int
    height: int
    """Of the upright image as given, whatever the size of `pixels`."""
    view: View = View.UNKNOWN
    age: float | None = None
    """In years, by the tags."""
    sex: str = ""
    """F, M or O, by the tags."""
    mirrored: bool = False
    """Whether the tags put the patient's right on the image's right. They are often wrong, so nothing is flipped."""
    ids: Identifiers = Identifiers()  # noqa: RUF009 (frozen)
    crop: Crop | None = None
    """Where bars were trimmed: the left, top, right and bottom of what `pixels` shows, in the image as given."""
    date: str = ""
    """Of the study, as YYYY-MM-DD, by the tags."""
    device: str = ""
    cut_off: tuple[Edge, ...] = ()
    """The edges that cut into the lungs, once a view check has judged it."""

    def _extent(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        left, top, right, bottom = self.crop or (0, 0, self.width, self.height)
        return np.array([left, top]), np.array([right - left, bottom - top])

    def to_image(self, shares: ArrayLike) -> NDArray[np.float64]:
        """Points (..., 2) as x and y from 0 to 1 across `pixels`, in pixels of the image as given."""
        corner, size = self._extent()
        return corner + np.asarray(shares, np.float64) * size

    def from_image(self, points: ArrayLike) -> NDArray[np.float64]:
        """The inverse of `to_image`. A point in a bar lies outside 0 to 1."""
        corner, size = self._extent()
        return (np.asarray(points, np.float64) - corner) / size

    def cropped(self, mask: NDArray[Any]) -> NDArray[Any]:
        """Of a mask (H, W) of any resolution that spans the image as given, the part that `pixels` shows."""
        scale = np.divide(mask.shape[::-1], (self.width, self.height))
        first, last = self.to_image([(0, 0), (1, 1)]) * scale
        (left, top), (right, bottom) = np.floor(first + 1e-6).astype(int), np.ceil(last - 1e-6).astype(int)
        return mask[top:bottom, left:right]

    def uncropped(self, maps: NDArray[Any]) -> NDArray[Any]:
        """Maps (..., H, W) that span `pixels`, on a grid of the same shape that spans the image as given.

        A heat map keeps its sum, a boolean mask stays one, and both are empty in the bars.
        """
        if self.crop is None:
            return maps
        (left, top), (right, bottom) = self.to_image([(0, 0), (1, 1)]) / (self.width, self.height)
        spread = _overlaps(maps.shape[-2], top, bottom) @ maps @ _overlaps(maps.shape[-1], left, right).T
        return spread * (right - left) * (bottom - top) >= 0.5 if maps.dtype == bool else spread.astype(maps.dtype)


def _overlaps(cells: int, start: float, end: float) -> NDArray[np.float32]:
    """The share of each cell of a line from `start` to `end` (columns) within each cell of one from 0 to 1 (rows)."""
    outer, inner = np.linspace(0, 1, cells + 1)[:, None], np.linspace(start, end, cells + 1)
    lengths = np.minimum(outer[1:], inner[1:]) - np.maximum(outer[:-1], inner[:-1])
    return (lengths.clip(0) * cells / (end - start)).astype(np.float32)


def is_dicom(start: bytes) -> bool:
    """Without its preamble, a DICOM file starts with its magic word or with an element of group 2 or 8."""
    return b"DICM" in (start[128:132], start[:4]) or start[:2] in (b"\x02\x00", b"\x08\x00")


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise OversizedImage(f"The image has {width} x {height} pixels; the limit is {MAX_PIXELS:,} in all.")
    if not width * height:
        raise RefusedImage("The image has no pixels.")


def check_legible(whole: tuple[int, int], crop: Crop | None, size: int) -> None:
    """Whether a model that reads `size` pixels a side can read an image of this width and height, less its bars."""
    least = min(MIN_SIDE, size * 3 // 4)
    width, height = (crop[2] - crop[0], crop[3] - crop[1]) if crop else whole
    has = f"{'Without its blank margins, the' if crop else 'The'} image has {width} x {height} pixels"
    if max(width, height) > MAX_ASPECT * min(width, height):
        raise RefusedImage(f"{has}; no whole chest film has one side over {MAX_ASPECT:g} times the other.")
    # A film that is only just large enough may have wide margins of its own.
    if max(whole) < least or max(width, height) < least * 2 // 3:
        raise RefusedImage(f"{has}; the model needs at least {least} along the longer side.")


def check_tiles(jpeg2000: bytes) -> None:
    """The decoder sets memory aside for each tile and component that a header claims, however small the image."""
    start = jpeg2000.index(b"\xff\x4f\xff\x51") + 8
    width, height, tile_width, tile_height, components = struct.unpack_from(">II8xII8xH", jpeg2000, start)
    if -(-width // tile_width) * -(-height // tile_height) * components > MAX_TILES:
        raise OversizedImage(f"The image has more than the limit of {MAX_TILES:,} JPEG 2000 tiles.")


def squash(image: Pixels | Image.Image, size: int, box: Box | None = None) -> Pixels:
    """The whole image as a square, so that a share of a side is the same place in both."""
    picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
    return np.array(picture.resize((size, size), Image.Resampling.BICUBIC, box, reducing_gap=REDUCING_GAP))
