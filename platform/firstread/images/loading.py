"""The one decoder, for training and inference alike. A file's content decides how it is read, never its name."""

import io
import math
import sys
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard, Union

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from firstread.core import storage
from firstread.core.errors import ChildImage, FirstreadError, OversizedImage, RefusedImage
from firstread.core.storage import Location
from firstread.images.bars import within_bars
from firstread.images.film import (
    ADULT_AGE,
    FRONTAL_ONLY,
    MAX_BYTES,
    MAX_PIXELS,
    REDUCING_GAP,
    Box,
    Crop,
    Film,
    Pixels,
    View,
    check_legible,
    check_size,
    check_tiles,
    is_dicom,
    squash,
)
from firstread.images.grey import check_shades, to_grey, with_contrast
from firstread.images.tags import Tags

if TYPE_CHECKING:
    from pydicom import Dataset

ImageSource = Union[Location, bytes, Image.Image, NDArray[Any], "Dataset"]

TAGGED_LATERAL = f"This is a lateral view, by its tags; {FRONTAL_ONLY}"
_TAGGED_OBLIQUE = f"This is an oblique or decubitus view, by its tags; {FRONTAL_ONLY}"
_FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "BMP", "WEBP", "GIF", "PPM")
_TIFF_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0
_LEAST_GAP = 1.5
"""Within wide bars, a reduction may keep too little of the film: under this many times the size wanted."""


class _Shown(NamedTuple):
    """Grey and upright. It stays a Pillow image, since copying a full-size one costs a tenth of decoding it."""

    picture: Image.Image
    tags: Tags = Tags()
    full_size: tuple[int, int] | None = None
    box: Box | None = None
    """Where `picture` is a reduction: the image's own size, and how much of the picture it fills."""

    def without_bars(self) -> Box | None:
        """In `picture`. A reduction blends a bar into the film's first two lines, so those go too."""
        inside = within_bars(self.picture)
        if not inside or not self.box or self.full_size == self.picture.size:
            return inside
        trimmed = np.not_equal(inside, (0, 0, *self.picture.size))
        left, top, right, bottom = np.where(trimmed, np.add(inside, (2, 2, -2, -2)), self.box).tolist()
        return left, top, right, bottom

    def at_full_size(self, part: Box) -> Crop:
        size = self.full_size or self.picture.size
        first, last = np.reshape(self.box or (0, 0, *size), (2, 2))
        corners = np.rint((np.reshape(part, (2, 2)) - first) * size / (last - first)).clip(0, size)
        left, top, right, bottom = corners.astype(int).ravel().tolist()
        return left, top, right, bottom


def load_film(source: ImageSource, size: int, *, any_view: bool = False, children: bool = False) -> Film:
    """The image without its bars, squashed to (size, size).

    Raises RefusedImage; with `any_view` not for a lateral's tag, and with `children` not for a child's.
    """
    shown = _shown(source, REDUCING_GAP * size)
    if shown.tags.view in (View.LATERAL, View.OTHER) and not any_view:
        raise RefusedImage(TAGGED_LATERAL if shown.tags.view is View.LATERAL else _TAGGED_OBLIQUE)
    if shown.tags.age is not None and shown.tags.age < ADULT_AGE and not children:
        raise ChildImage(
            f"This is the film of a child under {ADULT_AGE}, by its tags, and the model was not validated on children."
        )
    inside = shown.without_bars()
    if inside and shown.box and min(inside[2] - inside[0], inside[3] - inside[1]) < _LEAST_GAP * size:
        shown = _shown(source, None)
        inside = shown.without_bars()
    crop = inside and shown.at_full_size(inside)
    check_legible(shown.full_size or shown.picture.size, crop, size)
    check_shades(shown.picture)
    pixels = _squashed(shown.picture, size, inside or shown.box)
    return _film(with_contrast(pixels), shown, crop)


def _squashed(picture: Image.Image, size: int, part: Box | None) -> Pixels:
    """Resizing a part of a picture draws on what lies around it, so that is cut away first."""
    if not part:
        return squash(picture, size)
    left, top = int(part[0]), int(part[1])
    cut = picture.crop((left, top, math.ceil(part[2]), math.ceil(part[3])))
    return squash(cut, size, (part[0] - left, part[1] - top, part[2] - left, part[3] - top))


def decode(source: ImageSource) -> Film:
    """The image at full size, as a viewer shows it. Raises RefusedImage."""
    shown = _shown(source, None)
    return _film(np.asarray(shown.picture), shown)


def picture_of(source: ImageSource, longest: int) -> Image.Image:
    """As `decode` shows it, but shrunk until no side is over `longest`. Only as much as that needs is decoded."""
    # A tenth too few pixels cannot be seen, and often saves three quarters of the decoding.
    shown = _shown(source, longest * 9 // 10)
    width, height = shown.full_size or shown.picture.size
    scale = min(1, longest / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return shown.picture.resize(size, Image.Resampling.BICUBIC, shown.box, reducing_gap=REDUCING_GAP)


def _film(pixels: Pixels, shown: _Shown, crop: Crop | None = None) -> Film:
    tags, (width, height) = shown.tags, shown.full_size or shown.picture.size
    known = tags.view, tags.age, tags.sex, tags.mirrored, tags.ids
    return Film(pixels, width, height, *known, crop=crop, date=tags.iso_date, device=tags.device)


def is_dataset(source: object) -> TypeGuard["Dataset"]:
    """Only a caller that has imported pydicom can hold one, and others need not pay for that import."""
    return isinstance(source, getattr(sys.modules.get("pydicom"), "Dataset", ()))


def _shown(source: ImageSource, side_needed: int | None) -> _Shown:
    if isinstance(source, np.ndarray):
        return _Shown(Image.fromarray(_from_array(source)))
    content = source if isinstance(source, bytes | Image.Image) else _content(source)
    if isinstance(content, bytes):
        _check_length(len(content))
        if is_dicom(content):
            from firstread.images.dicom import decode_dicom

            pixels, tags, full_size, box = decode_dicom(content, side_needed)
            return _Shown(Image.fromarray(pixels), tags, full_size, box)
    return _from_picture(content, side_needed)


def _content(source: Any) -> bytes:
    if not is_dataset(source):
        return _read(source)
    from firstread.images.dicom import file_of

    return file_of(source)


def _read(location: Location) -> bytes:
    try:
        stream = storage.open_binary(location)
    except FirstreadError:
        raise RefusedImage("There is no such file.") from None
    except (PermissionError, NotADirectoryError, ValueError):
        raise RefusedImage("The file cannot be opened: check its path and permissions.") from None
    with stream:
        length = stream.seek(0, io.SEEK_END)
        _check_length(length)
        stream.seek(0)
        return stream.read(length)


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise OversizedImage(f"The file has {length:,} bytes; the limit is {MAX_BYTES:,}.")
    if not length:
        raise RefusedImage("The file is empty.")


def _from_array(array: NDArray[Any]) -> Pixels:
    if array.ndim == 3 and array.shape[0] <= 4 < array.shape[2]:
        array = np.moveaxis(array, 0, 2)
    if array.dtype.kind not in "uif" or not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)):
        raise RefusedImage(f"An array of {array.dtype} with shape {array.shape} is not one image.")
    check_size(array.shape[1], array.shape[0])
    return to_grey(array)


def _from_picture(source: bytes | Image.Image, side_needed: int | None) -> _Shown:
    try:
        picture = _open(source) if isinstance(source, bytes) else source
        check_size(*(size := picture.size))
        deep = picture.mode.startswith(("I", "F"))
        # Pillow itself inverts only 8-bit files of this kind.
        inverted = deep and getattr(picture, "tag_v2", {}).get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO
        # A caller's own image must stay as it was.
        picture = picture.copy() if picture is source else picture
        # A JPEG can be decoded straight to a half, a quarter or an eighth of its size.
        upright = picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
        draft = picture.draft(None, (side_needed, side_needed)) if side_needed and upright else None
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode != "L":
            grey = to_grey(np.asarray(picture if deep or picture.mode in ("LA", "RGB") else picture.convert("RGBA")))
            picture = Image.fromarray(255 - grey if inverted else grey)
    except RefusedImage:
        raise
    except Image.DecompressionBombError:
        raise OversizedImage(f"The image has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except UnidentifiedImageError:
        raise RefusedImage("The file is not an image in a known format (DICOM, PNG, JPEG, TIFF).") from None
    except Exception:
        # Decoders fail on damaged files in many ways, and their messages may quote the file.
        raise RefusedImage("The image is truncated or damaged.") from None
    return _Shown(picture, full_size=size, box=draft[1]) if draft else _Shown(picture)


def _open(content: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(content), formats=_FORMATS)
    check_size(*picture.size)
    if picture.format == "JPEG2000":
        check_tiles(content)
    if picture.format != "MPO" and getattr(picture, "is_animated", False):
        raise RefusedImage("The file holds several images; give one at a time.")
    if not (";16" in str(picture.tile[:1]) and (picture.format == "PNG" or picture.mode.startswith("RGB"))):
        return picture
    # Pillow keeps only the top byte of 16-bit colour, and holds three copies of 16-bit grey to give one array.
    import imagecodecs

    codec: Any = imagecodecs.png_decode if picture.format == "PNG" else imagecodecs.tiff_decode
    grey = Image.fromarray(_from_array(codec(content)))
    # Pillow would decode a whole PNG to look for that chunk.
    if picture.format != "PNG" or b"eXIf" in content:
        grey.getexif().update(picture.getexif())
    return grey
