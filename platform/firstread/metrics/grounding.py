"""Scores of a map against a true region. Maps and masks span the whole image, whatever their size."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from firstread.metrics.classification import ratio


def enlarge(grid: np.ndarray, width: int, height: int) -> np.ndarray:
    """A coarse map at another size, bilinearly, with each cell's value at the centre of the area that it covers."""
    return np.asarray(Image.fromarray(grid.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR))


def points_inside(peak: np.ndarray, mask: np.ndarray) -> bool:
    """The pointing game: whether the one peak, (x, y) in 0..1, lies in the mask. A flat map gets no second guess."""
    height, width = mask.shape
    return bool(mask[min(int(peak[1] * height), height - 1), min(int(peak[0] * width), width - 1)])


class Areas(NamedTuple):
    """Counts of pixels, as arrays that broadcast together."""

    overlap: np.ndarray
    predicted: np.ndarray
    true: np.ndarray

    @classmethod
    def sweep(cls, values: np.ndarray, mask: np.ndarray, levels: np.ndarray) -> "Areas":
        """The areas from cutting a map at or above each of the rising `levels`."""
        overlap, predicted = (
            (part.size - np.searchsorted(np.sort(part, axis=None), levels)).astype(np.int32)
            for part in (values[mask], values)
        )
        return cls(overlap, predicted, np.array([mask.sum()]))


def dice(overlap: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """NaN where the true mask is empty: counting those as 1 would reward a model that predicts nothing."""
    return ratio(2 * overlap, (predicted + true) * (true > 0))


def iou(overlap: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """NaN where the true mask is empty."""
    return ratio(overlap, (predicted + true - overlap) * (true > 0))
