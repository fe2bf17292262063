"""DICOM files: their tags and their stored values."""

import io
import logging
import re
import warnings
import zlib
from typing import Any, NamedTuple

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import pixel_array

from firstread.core import storage
from firstread.core.errors import OversizedImage, RefusedImage
from firstread.core.storage import Location
from firstread.images import compressed
from firstread.images.display import displayed, survives_averaging
from firstread.images.film import MAX_BYTES, Box, Pixels, is_dicom
from firstread.images.tags import Tags, refuse_by_tags, values

TRANSFER_SYNTAXES = (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *compressed.SYNTAXES)
_USUAL = {
    "NumberOfFrames": 1,
    "SamplesPerPixel": 1,
    "PlanarConfiguration": 0,
    "PixelRepresentation": 0,
    "PhotometricInterpretation": "MONOCHROME2",
}
"""What an empty or missing tag is taken to say."""
_HEADER_BYTES = 2**18
_PIXEL_DATA_TAGS = (b"\xe0\x7f\x10\x00", b"\x7f\xe0\x00\x10")
_IGNORE_PYDICOM = ("ignore", None, Warning, re.compile("pydicom"), 0)


def read_tags(source: Location | bytes) -> Tags | None:
    """What joins a file to its report, without its pixels. None where it is not DICOM, and blank where damaged."""
    header = read_header(source)
    return None if header is None else Tags.of(header)


def read_header(source: Location | bytes) -> pydicom.Dataset | None:
    """All that comes before the pixels. None where it is not DICOM, and empty where damaged."""
    with io.BytesIO(source) if isinstance(source, bytes) else storage.open_binary(source) as stream:
        start = stream.read(_HEADER_BYTES)
        if not is_dicom(start):
            return None
        header, reached_pixels = _header(start)
        if len(start) == _HEADER_BYTES and not reached_pixels:
            header, _ = _header(start + stream.read(MAX_BYTES))
    return header


def _header(content: bytes) -> tuple[pydicom.Dataset, bool]:
    try:
        stream = _as_stream(content)
        return _parse(stream, tags_only=True), stream.read(4) in _PIXEL_DATA_TAGS
    except Exception:
        return pydicom.Dataset(), False


def _as_stream(content: bytes) -> io.BytesIO:
    return io.BytesIO(content if content[128:132] == b"DICM" else content.removeprefix(b"DICM"))


def _silence_pydicom() -> None:
    """Its warnings and logs quote tags' values. `catch_warnings` will not do, since threads share the filters."""
    logging.getLogger("pydicom").disabled = True
    if warnings.filters[:1] != [_IGNORE_PYDICOM]:
        warnings.filterwarnings("ignore", module="pydicom")


def _parse(stream: io.BytesIO, *, tags_only: bool = False) -> pydicom.Dataset:
    _silence_pydicom()
    _check_inflated_length(stream)
    stream.seek(0)
    dataset = pydicom.dcmread(stream, force=True, stop_before_pixels=tags_only)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, _ = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    return dataset


def _check_inflated_length(stream: io.BytesIO) -> None:
    """pydicom inflates a deflated file whole, before any tag can be checked."""
    read_preamble(stream, force=True)
    meta = read_dataset(stream, is_implicit_VR=False, is_little_endian=True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return
    inflater, length = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while piece := stream.read(4096):
        length += len(inflater.decompress(piece))
        if length > MAX_BYTES:
            raise OversizedImage(f"The file decompresses to more than the limit of {MAX_BYTES:,} bytes.")


def file_of(dataset: pydicom.Dataset) -> bytes:
    """A dataset as a file, so that it meets the same checks and codecs as one, and is itself left as it is."""
    has_syntax = "TransferSyntaxUID" in getattr(dataset, "file_meta", ())
    try:
        pydicom.dcmwrite(file := io.BytesIO(), dataset, implicit_vr=None if has_syntax else True)
    except Exception:
        raise RefusedImage("The DICOM dataset holds a value that cannot be encoded.") from None
    return file.getvalue()


class DecodedDicom(NamedTuple):
    pixels: Pixels
    tags: Tags
    full_size: tuple[int, int]
    box: Box | None
    """Where `pixels` is a reduction, the part of it that the image fills."""


def decode_dicom(content: bytes, side_needed: int | None = None) -> DecodedDicom:
    try:
        dataset = _parse(_as_stream(content))
        refuse_by_tags(dataset)
        stored, box = _stored(dataset, side_needed)
        return DecodedDicom(displayed(dataset, stored), Tags.of(dataset), (dataset.Columns, dataset.Rows), box)
    except RefusedImage:
        raise
    except Exception:
        # pydicom and its codecs fail on damaged files in many ways, and their messages may quote identifiers.
        raise RefusedImage("The DICOM file is truncated or damaged.") from None


def _stored(dataset: pydicom.Dataset, side_needed: int | None) -> tuple[NDArray[Any], Box | None]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in TRANSFER_SYNTAXES:
        raise RefusedImage("The DICOM file is compressed in a way that firstread does not read.")
    for keyword, usual in (_USUAL | {"BitsStored": dataset.BitsAllocated}).items():
        if not values(dataset, keyword):
            dataset.pop(keyword, None)
            setattr(dataset, keyword, usual)
    if (
        side_needed
        and (small := compressed.reduced(dataset, side_needed))
        and survives_averaging(dataset, small.values)
    ):
        return small.values, small.box
    if syntax in compressed.SYNTAXES:
        return _significant(compressed.decompress(dataset), dataset), None
    return _significant(pixel_array(dataset, index=0, correct_unused_bits=False), dataset), None


def _significant(words: NDArray[Any], dataset: pydicom.Dataset) -> NDArray[Any]:
    """Bits above Bits Stored are dropped, since they may hold an overlay, unless they are plainly the picture's own."""
    words = words.astype(words.dtype.newbyteorder("="), copy=False)
    if dataset.PixelRepresentation == 1:
        # Most codecs know only unsigned numbers.
        words = words.view(f"i{words.itemsize}")
    spare = 8 * words.itemsize - dataset.BitsStored
    if spare <= 0 or words.ndim == 3:
        return words
    extremes = np.array([words.min(), words.max()])
    if np.array_equal(extremes << spare >> spare, extremes):
        return words
    # Dropping a bit of the picture's own makes steps between neighbours, and dropping any other removes some.
    rows = words[:: max(1, len(words) // 64)]
    kept, dropped = (np.abs(np.diff(each.astype(np.int64))) for each in (rows, rows << spare >> spare))
    return words if (dropped > kept).sum() > 0.1 * (dropped < kept).sum() else words << spare >> spare
