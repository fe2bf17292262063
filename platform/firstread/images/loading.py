"""The one decoder, for training and inference alike. A file's content decides how it is read, never its name."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from firstread.core import storage
from firstread.core.errors import FirstreadError, OversizedImage, RefusedImage
from firstread.core.storage import Location
from firstread.images.film import (
    FRONTAL_ONLY,
    MAX_BYTES,
    MAX_PIXELS,
    Film,
    Pixels,
    View,
    check_size,
    check_tiles,
    is_dicom,
    squash,
)
from firstread.images.grey import to_grey

ImageSource = Location | bytes | Image.Image | NDArray[Any]

_FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "BMP", "WEBP", "GIF", "PPM")
_TIFF_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0


def load_film(source: ImageSource, size: int, *, any_view: bool = False) -> Film:
    """The image, squashed to (size, size). Raises RefusedImage; with `any_view`, not for a lateral's tag."""
    film = decode(source)
    if film.view in (View.LATERAL, View.OTHER) and not any_view:
        named = "a lateral" if film.view is View.LATERAL else "an oblique or decubitus"
        raise RefusedImage(f"This is {named} view, by its tags; {FRONTAL_ONLY}")
    pixels = squash(film.pixels, size)
    if pixels.std() < 1:
        raise RefusedImage("The image is blank.")
    return replace(film, pixels=pixels)


def decode(source: ImageSource) -> Film:
    """The image at full size, as a viewer shows it. Raises RefusedImage."""
    if isinstance(source, np.ndarray):
        pixels = _from_array(source)
    else:
        content = source if isinstance(source, bytes | Image.Image) else _read(source)
        if isinstance(content, bytes):
            _check_length(len(content))
            if is_dicom(content):
                from firstread.images.dicom import decode_dicom

                return decode_dicom(content)
        pixels = _from_picture(content)
    return Film(pixels, width=pixels.shape[1], height=pixels.shape[0])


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


def _from_picture(source: bytes | Image.Image) -> Pixels:
    try:
        picture = _open(source) if isinstance(source, bytes) else source
        check_size(*picture.size)
        deep = picture.mode.startswith(("I", "F"))
        # Pillow itself inverts only 8-bit files of this kind.
        inverted = deep and getattr(picture, "tag_v2", {}).get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO
        # A caller's own image must stay as it was.
        picture = picture.copy() if picture is source else picture
        ImageOps.exif_transpose(picture, in_place=True)
        samples = np.asarray(picture if deep or picture.mode in ("L", "LA", "RGB") else picture.convert("RGBA"))
    except RefusedImage:
        raise
    except Image.DecompressionBombError:
        raise OversizedImage(f"The image has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except UnidentifiedImageError:
        raise RefusedImage("The file is not an image in a known format (DICOM, PNG, JPEG, TIFF).") from None
    except Exception:
        # Decoders fail on damaged files in many ways, and their messages may quote the file.
        raise RefusedImage("The image is truncated or damaged.") from None
    return 255 - to_grey(samples) if inverted else to_grey(samples)


def _open(content: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(content), formats=_FORMATS)
    check_size(*picture.size)
    if picture.format == "JPEG2000":
        check_tiles(content)
    if picture.format != "MPO" and getattr(picture, "is_animated", False):
        raise RefusedImage("The file holds several images; give one at a time.")
    if not (picture.mode.startswith("RGB") and ";16" in str(picture.tile[:1])):
        return picture
    # Pillow keeps only the top byte of 16-bit colour, which of 12-bit values is next to nothing.
    import imagecodecs

    codec: Any = imagecodecs.png_decode if picture.format == "PNG" else imagecodecs.tiff_decode
    grey = Image.fromarray(_from_array(codec(content)))
    grey.getexif().update(picture.getexif())
    return grey
