"""DICOM files: what their tags rule out, and their pixels as a viewer shows them."""

import io
import logging
import re
import warnings
import zlib
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi, apply_windowing, pixel_array

from firstread.core import storage
from firstread.core.errors import OversizedImage, RefusedImage
from firstread.images import compressed
from firstread.images.film import MAX_BYTES, Pixels, is_dicom
from firstread.images.grey import display_range, in_bands, stretch, to_grey
from firstread.images.tags import Tags, refuse_by_tags, term

_FAR = 2.0**30
_HEADER_BYTES = 2**18
_PIXEL_DATA_TAGS = (b"\xe0\x7f\x10\x00", b"\x7f\xe0\x00\x10")
_IGNORE_PYDICOM = ("ignore", None, Warning, re.compile("pydicom"), 0)


def read_tags(location: str) -> Tags | None:
    """What joins a file to its report, without its pixels. None where it is not DICOM, and blank where damaged."""
    with storage.open_binary(location) as stream:
        start = stream.read(_HEADER_BYTES)
        if not is_dicom(start):
            return None
        tags, reached_pixels = _header(start)
        if len(start) == _HEADER_BYTES and not reached_pixels:
            tags, _ = _header(start + stream.read(MAX_BYTES))
    return tags


def _header(content: bytes) -> tuple[Tags, bool]:
    try:
        stream = _as_stream(content)
        return Tags.of(_parse(stream, tags_only=True)), stream.read(4) in _PIXEL_DATA_TAGS
    except Exception:
        return Tags(), False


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
            raise OversizedImage(f"The file inflates to more than the limit of {MAX_BYTES:,} bytes.")


def decode_dicom(content: bytes) -> tuple[Pixels, Tags]:
    try:
        dataset = _parse(_as_stream(content))
        refuse_by_tags(dataset)
        return _displayed(dataset, _stored(dataset)), Tags.of(dataset)
    except RefusedImage:
        raise
    except Exception:
        # pydicom and its codecs fail on damaged files in many ways, and their messages may quote identifiers.
        raise RefusedImage("The DICOM file is truncated or damaged.") from None


def _stored(dataset: pydicom.Dataset) -> NDArray[Any]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in compressed.SYNTAXES:
        return compressed.decompress(dataset)
    if syntax not in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        raise RefusedImage("The DICOM file is compressed in a way that firstread does not read.")
    return pixel_array(dataset, index=0)


def _displayed(dataset: pydicom.Dataset, stored: NDArray[Any]) -> Pixels:
    photometric = term(dataset, "PhotometricInterpretation")
    if photometric == "PALETTE COLOR":
        return to_grey(apply_color_lut(stored, dataset))
    if stored.ndim == 3:
        return to_grey(stored)
    if stored.itemsize > 2:
        shown = _grey_levels(dataset, stored, stored)
    else:
        # Transforming each possible value once is many times quicker than transforming each pixel.
        codes = np.dtype(f"u{stored.itemsize}")
        every_value = np.arange(256**stored.itemsize, dtype=codes).view(stored.dtype)
        shown = in_bands(_grey_levels(dataset, every_value, stored).take, stored.view(codes))
    # The two tags state the same inversion, so together they invert once.
    return 255 - shown if photometric == "MONOCHROME1" or term(dataset, "PresentationLUTShape") == "INVERSE" else shown


def _grey_levels(dataset: pydicom.Dataset, values: NDArray[Any], stored: NDArray[Any]) -> Pixels:
    """How `values` are shown: the modality transform, then the VOI table, the first window or the image's own range."""
    rescaled = apply_modality_lut(values.astype(np.int64), dataset)
    with_extremes = np.append(rescaled, [-_FAR, _FAR])
    if dataset.get("VOILUTSequence"):
        shown = apply_voi(np.rint(with_extremes).astype(np.int64), dataset)
    elif _has_window(dataset):
        with np.errstate(over="ignore"):
            shown = apply_windowing(with_extremes, dataset)
    elif stored.dtype == np.uint8 and dataset.BitsStored == 8 and np.array_equal(rescaled, values):
        return values
    else:
        ends = np.array(display_range(stored), dtype=np.int64)
        return stretch(rescaled, *np.sort(apply_modality_lut(ends, dataset)).tolist())
    return stretch(shown[:-2], float(shown.min()), float(shown.max())).reshape(values.shape)


def _has_window(dataset: pydicom.Dataset) -> bool:
    centre, width = dataset.get("WindowCenter"), dataset.get("WindowWidth")
    return centre is not None and width is not None and float(np.ravel(width)[0]) > 1
