"""DICOM files: what their tags rule out, and their pixels as a viewer shows them."""

import io
import re
import zlib
from typing import Any, NamedTuple

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi, apply_windowing, pixel_array

from firstread.core import storage
from firstread.core.errors import OversizedImage, RefusedImage
from firstread.images import compressed
from firstread.images.film import FRONTAL_ONLY, MAX_BYTES, Film, Pixels, View, check_size, is_dicom
from firstread.images.grey import display_range, in_bands, stretch, to_grey

# Secondary captures and scanned films carry the last few; the pixels decide for those.
_RADIOGRAPHY = {"CR", "DX", "DR", "RG", "XR", "OT", "SC", ""}
_MODALITIES = {
    "CT": "a CT image",
    "MR": "an MR image",
    "US": "an ultrasound image",
    "MG": "a mammogram",
    "PT": "a PET image",
    "NM": "a nuclear medicine image",
    "XA": "an angiogram",
    "RF": "a fluoroscopy image",
    "XC": "a photograph",
    "SR": "a structured report",
}
_CHEST = re.compile("CHEST|THORAX|TORAX|LUNG")
# Sites spell the chest in many ways and languages, so only a term known to mean something else refuses a film.
_ELSEWHERE = re.compile(
    "ABDOMEN|PELVIS|HIP|SKULL|HEAD|BRAIN|NECK|JAW|SPINE|COCCYX|SHOULDER|CLAVICLE|BREAST|EXTREMITY|"
    r"HUMERUS|ELBOW|ARM\b|WRIST|HAND|FINGER|THUMB|FEMUR|THIGH|KNEE|TIBIA|LEG\b|ANKLE|FOOT|TOE\b"
)
_FAR = 2.0**30
_META_BYTES, _HEADER_BYTES = 2**16, 2**18


class Tags(NamedTuple):
    accession_number: str = ""
    patient_id: str = ""
    view: View = View.UNKNOWN


def read_tags(location: str) -> Tags | None:
    """What joins a file to its report, from its start alone. None where it is not DICOM, and blank where damaged."""
    with storage.open_binary(location) as stream:
        start = stream.read(_HEADER_BYTES)
        if _is_deflated(start):
            start += stream.read(MAX_BYTES)
    if not is_dicom(start):
        return None
    try:
        dataset = _parse(start, tags_only=True)
        # Converting a value would validate it, and pydicom's warning would quote it.
        raw = [dataset.get_item(keyword) for keyword in ("AccessionNumber", "PatientID")]
        accession, patient = ((item.value or b"").decode("latin-1").strip(" \0") if item else "" for item in raw)
        return Tags(accession, patient, _view(dataset))
    except Exception:
        return Tags()


def _parse(content: bytes, *, tags_only: bool = False) -> pydicom.Dataset:
    content = content if content[128:132] == b"DICM" else content.removeprefix(b"DICM")
    if _is_deflated(content):
        _check_inflated_length(content)
    dataset = pydicom.dcmread(io.BytesIO(content), force=True, stop_before_pixels=tags_only)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, _ = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    return dataset


def _is_deflated(content: bytes) -> bool:
    return uid.DeflatedExplicitVRLittleEndian.encode() in content[:_META_BYTES]


def _check_inflated_length(content: bytes) -> None:
    """pydicom inflates a deflated file whole, before any tag can be checked."""
    stream = io.BytesIO(content)
    read_preamble(stream, force=True)
    read_dataset(stream, is_implicit_VR=False, is_little_endian=True, stop_when=lambda tag, *_: tag.group != 2)
    inflater, length = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while piece := stream.read(4096):
        length += len(inflater.decompress(piece))
        if length > MAX_BYTES:
            raise OversizedImage(f"The file inflates to more than the limit of {MAX_BYTES:,} bytes.")


def decode_dicom(content: bytes) -> Film:
    try:
        dataset = _parse(content)
        _refuse_by_tags(dataset)
        pixels = _displayed(dataset, _stored(dataset))
        return Film(pixels, width=pixels.shape[1], height=pixels.shape[0], view=_view(dataset))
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


def _tag(dataset: pydicom.Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").strip().upper()


def _refuse_by_tags(dataset: pydicom.Dataset) -> None:
    modality = _tag(dataset, "Modality")
    if modality not in _RADIOGRAPHY:
        raise RefusedImage(f"This is {_MODALITIES.get(modality, 'not a radiograph, by its modality')}; {FRONTAL_ONLY}")
    body_part = _tag(dataset, "BodyPartExamined")
    if (elsewhere := _ELSEWHERE.search(body_part)) and not _CHEST.search(body_part):
        raise RefusedImage(f"This shows another body part ({elsewhere[0].lower()}), by its tags; {FRONTAL_ONLY}")
    if "PixelData" not in dataset:
        raise RefusedImage("The DICOM file holds no image: it is truncated, or another kind of object.")
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        raise RefusedImage(f"The DICOM file holds several frames; {FRONTAL_ONLY}")
    check_size(dataset.Columns, dataset.Rows)


def _view(dataset: pydicom.Dataset) -> View:
    coded = [_tag(item, "CodeMeaning") for item in dataset.get("ViewCodeSequence") or ()]
    return View.parse(_tag(dataset, "ViewPosition") or " ".join(coded))


def _displayed(dataset: pydicom.Dataset, stored: NDArray[Any]) -> Pixels:
    photometric = _tag(dataset, "PhotometricInterpretation")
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
    return 255 - shown if photometric == "MONOCHROME1" or _tag(dataset, "PresentationLUTShape") == "INVERSE" else shown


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
