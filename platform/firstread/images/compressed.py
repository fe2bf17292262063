"""The JPEG family inside DICOM.

pydicom's own plugins will not do: GDCM ends the process on some damaged files, and none bounds its memory.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.encaps import generate_frames

from firstread.images.film import check_tiles
from firstread.images.reduction import Reduction, reduced_jpeg, reduced_jpeg2000

SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes)
_END_OF_IMAGE = b"\xff\xd9"


def _frame(dataset: Dataset) -> bytes:
    frame = next(generate_frames(dataset.PixelData, number_of_frames=1))
    # Given half an image, codecs fill in the rest.
    if _END_OF_IMAGE not in frame.rstrip(b"\0")[-16:]:
        raise ValueError("The frame is truncated.")
    if dataset.file_meta.TransferSyntaxUID in uid.JPEG2000TransferSyntaxes:
        check_tiles(frame)
    return frame


def reduced(dataset: Dataset, side_needed: int) -> Reduction | None:
    """The stored values at a smaller size, where the format allows it and they are numbers that can be averaged."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in (uid.JPEGBaseline8Bit, *uid.JPEG2000TransferSyntaxes):
        return None
    codec = reduced_jpeg if syntax == uid.JPEGBaseline8Bit else reduced_jpeg2000
    found = codec(_frame(dataset), (dataset.Columns, dataset.Rows), side_needed)
    if found is None or (found.values.dtype.kind == "i") != (dataset.PixelRepresentation == 1):
        return None
    # Bits above Bits Stored may hold an overlay.
    return found if found.bits <= dataset.BitsStored or found.values.max() < 2**dataset.BitsStored else None


def decompress(dataset: Dataset) -> NDArray[Any]:
    """The stored values of the first frame, or RGB. Raises ValueError or a codec's error where it is damaged."""
    frame, syntax = _frame(dataset), dataset.file_meta.TransferSyntaxUID
    codec: Any = imagecodecs.jpegls_decode if syntax in uid.JPEGLSTransferSyntaxes else imagecodecs.jpeg2k_decode
    if syntax in uid.JPEGTransferSyntaxes:
        untransformed = dataset.PhotometricInterpretation == "RGB" and b"JFIF" not in frame[:32]
        codec = partial(imagecodecs.jpeg8_decode, colorspace="RGB" if untransformed else None)
    shape = (dataset.Rows, dataset.Columns) if dataset.SamplesPerPixel == 1 else (dataset.Rows, dataset.Columns, 3)
    # A codec refuses an output that does not match its stream, so a stream larger than the tags say costs nothing.
    for dtype in (np.uint16, np.uint8, np.int16, np.int8):
        with suppress(ValueError):
            return codec(frame, out=np.empty(shape, dtype)).reshape(shape)
    raise ValueError("The frame is not of the size that the tags give.")
