"""A few numbers that tell how a film was processed, more than whom it shows. `monitor` watches them for drift."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstread.images.film import Pixels

STATISTICS = ("brightness", "contrast", "sharpness", "local_contrast", "black_level", "white_level")
_AT_ONCE = 256


def image_statistics(pixels: Pixels) -> dict[str, float]:
    """Of a film as the model gets it. Grey levels count from 0 to 1."""
    # The margins hold the collimator's edges and the burnt-in letters.
    margin = len(pixels) // 8
    chest = pixels[margin:-margin, margin:-margin].astype(np.float32) / 255
    fine, _, coarse = _bands(chest, 3)
    spread = float(chest.std()) + 1e-6
    black, white = np.quantile(pixels[::2, ::2], [0.02, 0.98]) / 255
    values = chest.mean(), spread, fine / coarse, coarse / spread, black, white
    return {name: round(float(value), 4) for name, value in zip(STATISTICS, values, strict=True)}


def stored_statistics(pixels: Any, rows: NDArray[np.int64]) -> Iterator[dict[str, float]]:
    """Of some rows of an array or store of films, a few at a time."""
    for start in range(0, len(rows), _AT_ONCE):
        yield from map(image_statistics, pixels[rows[start : start + _AT_ONCE]])


def _bands(image: NDArray[np.floating], levels: int) -> list[float]:
    """The mean strength of each level of a Laplacian pyramid, the finest first."""
    strengths = []
    for _ in range(levels):
        across = (image[:, :-2] + 2 * image[:, 1:-1] + image[:, 2:]) / 4
        blurred = (across[:-2] + 2 * across[1:-1] + across[2:]) / 4
        strengths.append(float(np.abs(image[1:-1, 1:-1] - blurred).mean()) + 1e-6)
        image = blurred[::2, ::2]
    return strengths
