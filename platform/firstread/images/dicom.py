"""DICOM files: what their tags rule out, and their pixels as a viewer shows them."""

import io
import re
from typing import Any, BinaryIO

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi, apply_windowing, pixel_array

from firstread.core.errors import RefusedImage
from firstread.images.film import FRONTAL_ONLY, Film, Pixels, View, check_size
from firstread.images.grey import display_range, stretch, to_grey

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


def read_dataset(stream: BinaryIO, *, tags_only: bool = False) -> pydicom.Dataset:
    dataset = pydicom.dcmread(stream, force=True, stop_before_pixels=tags_only)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, _ = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    return dataset


def decode_dicom(content: bytes) -> Film:
    try:
        dataset = read_dataset(io.BytesIO(content.removeprefix(b"DICM") if content[128:132] != b"DICM" else content))
        _refuse_by_tags(dataset)
        pixels = _displayed(dataset, pixel_array(dataset))
        return Film(pixels, width=pixels.shape[1], height=pixels.shape[0], view=_view(dataset))
    except RefusedImage:
        raise
    except Exception:
        # pydicom and its codecs fail on damaged files in many ways, and their messages may quote identifiers.
        raise RefusedImage("The DICOM file is truncated or damaged.") from None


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
        shown = _grey_levels(dataset, every_value, stored)[stored.view(codes)]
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
