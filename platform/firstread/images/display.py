"""A DICOM file's stored values as grey levels: the modality transform, then the first VOI table or window that fits.

pydicom's own transforms will not do: they fail on empty tags, invert a window under a negative slope, and wrap
around in a table of 8 bits.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels import apply_color_lut

from firstread.images.film import Pixels
from firstread.images.grey import display_range, in_bands, is_dim, middle, sampled, stretch, to_grey
from firstread.images.tags import numbers, term, values

Values = NDArray[Any]
Transform = Callable[[Values], Values]
# Of the middle of a film: the share that a window may turn black or white, and by how much the two may differ.
_MOST_CLIPPED, _MOST_LOPSIDED = 1 / 3, 0.1


def displayed(dataset: Dataset, stored: Values) -> Pixels:
    photometric = term(dataset, "PhotometricInterpretation")
    if photometric == "PALETTE COLOR":
        return to_grey(apply_color_lut(stored, dataset))
    if stored.ndim == 3:
        return to_grey(stored)
    is_padding = _padding(dataset, stored)
    modality = _modality_transform(dataset)
    voi = _fitting_voi(dataset, stored, modality, is_padding) or _own_range(stored, modality, is_padding)
    # The two tags state the same inversion, so together they invert once.
    inverted = photometric == "MONOCHROME1" or term(dataset, "PresentationLUTShape") == "INVERSE"

    def levels_of(some: Values) -> Pixels:
        levels = voi(modality(some))
        return np.where(is_padding(some), 0, 255 - levels if inverted else levels)

    if stored.itemsize > 2:
        return in_bands(levels_of, stored)
    # Transforming each possible value once is many times quicker than transforming each pixel.
    codes = np.dtype(f"u{stored.itemsize}")
    every_value = np.arange(256**stored.itemsize, dtype=codes).view(stored.dtype)
    table = levels_of(every_value)
    return stored if np.array_equal(table, every_value) else in_bands(table.take, stored.view(codes))


def survives_averaging(dataset: Dataset, averaged: Values) -> bool:
    """Whether averaged values show as the full image would. That fails where exact or extreme values decide."""
    is_padding = _padding(dataset, averaged)
    if not term(dataset, "PhotometricInterpretation").startswith("MONOCHROME") or is_padding(sampled(averaged)).any():
        return False
    if averaged.dtype == np.uint8 or _fitting_voi(dataset, averaged, _modality_transform(dataset), is_padding):
        return True
    return bool(display_range(averaged) == (0, 2**dataset.BitsStored - 1))


def _padding(dataset: Dataset, stored: Values) -> Transform:
    """Tells which values only fill the corners. One that also occurs in the middle of the film is anatomy."""
    given = [*values(dataset, "PixelPaddingValue"), *values(dataset, "PixelPaddingRangeLimit")]
    # Writers confuse the signed and unsigned forms of these tags.
    ends = np.array([end for end in given if isinstance(end, int)], np.int64).astype(stored.dtype)

    def within(some: Values) -> Values:
        return (some >= ends.min()) & (some <= ends.max())

    return (
        within if len(ends) and not within(middle(sampled(stored), 0.2)).any() else partial(np.zeros_like, dtype=bool)
    )


def _modality_transform(dataset: Dataset) -> Transform:
    for item in values(dataset, "ModalityLUTSequence"):
        if table := _table(dataset, item):
            return partial(_looked_up, *table)
    slope, intercept = (sum(numbers(dataset, f"Rescale{name}")[:1]) for name in ("Slope", "Intercept"))
    return lambda stored: stored.astype(np.float64) * (slope or 1) + intercept


def _fitting_voi(dataset: Dataset, stored: Values, modality: Transform, is_padding: Transform) -> Transform | None:
    """Tags often outlive a change to the pixels, so there may be none."""
    sample = sampled(stored)
    whole, anatomy = (modality(part[~is_padding(part)]) for part in (sample, middle(sample, 0.6)))
    return next((voi for voi in _stated_vois(dataset) if not is_dim(voi(whole)) and not _clips(voi, anatomy)), None)


def _own_range(stored: Values, modality: Transform, is_padding: Transform) -> Transform:
    ends = (0, 255) if stored.dtype == np.uint8 else display_range(stored, is_padding(sampled(stored)))
    black, white = np.sort(modality(np.array(ends))).tolist()
    return partial(stretch, black=black, white=white)


def _clips(voi: Transform, anatomy: Values) -> bool:
    """Values that were at an extreme already do not count."""
    levels, lost = voi(anatomy), (anatomy > anatomy.min()) & (anatomy < anatomy.max())
    black, white = np.mean(lost & (levels <= 1)), np.mean(lost & (levels >= 254))
    return bool(max(black, white) > _MOST_CLIPPED or abs(black - white) > _MOST_LOPSIDED)


def _stated_vois(dataset: Dataset) -> Iterator[Transform]:
    for item in values(dataset, "VOILUTSequence"):
        if table := _table(dataset, item):
            first, entries = table
            yield partial(_looked_up, first, stretch(entries, float(entries.min()), float(entries.max())))
    function = term(dataset, "VOILUTFunction")
    for centre, width in zip(numbers(dataset, "WindowCenter"), numbers(dataset, "WindowWidth"), strict=False):
        if function not in ("SIGMOID", "LINEAR_EXACT"):
            centre, width = centre - 0.5, width - 1
        if width > 0:
            yield partial(_sigmoid if function == "SIGMOID" else _linear, centre, width)


def _linear(centre: float, width: float, rescaled: Values) -> Pixels:
    return stretch(rescaled, centre - width / 2, centre + width / 2)


def _sigmoid(centre: float, width: float, rescaled: Values) -> Pixels:
    return stretch(np.tanh(2 * (rescaled - centre) / width), -1, 1)


def _table(dataset: Dataset, item: Dataset) -> tuple[int, Values] | None:
    """The first value that a lookup table maps, and its entries. None where it is empty or malformed."""
    with suppress(ValueError, IndexError, TypeError):
        (count, first, _), data = values(item, "LUTDescriptor"), values(item, "LUTData")
        count, order = count % 2**16 or 2**16, "<" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">"
        words = np.frombuffer(data[0], f"{order}u2") if isinstance(data[0], bytes) else np.array(data)
        # Entries of 8 bits lie one or two to a word.
        entries = words.astype("<u2") if len(words) >= count else words.astype("<u2").view(np.uint8)
        signed = dataset.PixelRepresentation == 1 or min(numbers(dataset, "RescaleIntercept"), default=0) < 0
        if len(entries) >= count:
            return first - 2**16 if signed and first >= 2**15 else first, entries[:count]
    return None


def _looked_up(first: int, entries: Values, some: Values) -> Values:
    return entries[(np.rint(some.astype(np.float64)) - first).clip(0, len(entries) - 1).astype(np.intp)]
