"""A decoded radiograph, its view, and the limits on its size."""

import re
import struct
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from firstread.core.errors import OversizedImage, RefusedImage

MAX_BYTES = 100_000_000
MAX_PIXELS = 50_000_000
MAX_TILES = 8192
MIN_SIDE = 32
REDUCING_GAP = 2
"""An image is shrunk by plain averaging only while it stays this many times the size wanted."""
FRONTAL_ONLY = "firstread reads frontal chest radiographs."

Pixels = NDArray[np.uint8]
Box = tuple[float, float, float, float]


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


@dataclass(frozen=True)
class Film:
    pixels: Pixels
    """Grey levels, bones bright."""
    width: int
    height: int
    """Of the upright image as given, whatever the size of `pixels`."""
    view: View = View.UNKNOWN


def is_dicom(start: bytes) -> bool:
    """Without its preamble, a DICOM file starts with its magic word or with an element of group 2 or 8."""
    return b"DICM" in (start[128:132], start[:4]) or start[:2] in (b"\x02\x00", b"\x08\x00")


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise OversizedImage(f"The image has {width} x {height} pixels; the limit is {MAX_PIXELS:,} in all.")
    if min(width, height) < MIN_SIDE:
        raise RefusedImage(f"The image has only {width} x {height} pixels; a side needs at least {MIN_SIDE}.")


def check_tiles(jpeg2000: bytes) -> None:
    """The decoder sets memory aside for each tile and component that a header claims, however small the image."""
    start = jpeg2000.index(b"\xff\x4f\xff\x51") + 8
    width, height, tile_width, tile_height, components = struct.unpack_from(">II8xII8xH", jpeg2000, start)
    if -(-width // tile_width) * -(-height // tile_height) * components > MAX_TILES:
        raise OversizedImage(f"The image has more than the limit of {MAX_TILES:,} JPEG 2000 tiles.")


def squash(image: Pixels | Image.Image, size: int, box: Box | None = None) -> Pixels:
    """The whole image as a square. Nothing is cropped, so a share of a side is the same place in both."""
    picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
    return np.array(picture.resize((size, size), Image.Resampling.BICUBIC, box, reducing_gap=REDUCING_GAP))
