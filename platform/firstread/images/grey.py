"""Samples of any depth or colour, as 8-bit grey."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from firstread.core.errors import RefusedImage
from firstread.images.film import FRONTAL_ONLY, Pixels

_COLOUR_LEVELS = 6.0
_BAND = 2**16


def to_grey(samples: NDArray[Any]) -> Pixels:
    """Samples shaped (height, width) or (height, width, channels). Alpha is ignored."""
    if samples.ndim == 3:
        samples = samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0]
    if samples.dtype.kind == "f" and not np.isfinite(samples).all():
        raise RefusedImage("The image holds values that are not numbers.")
    if samples.dtype != np.uint8:
        samples = stretch(samples, *display_range(samples))
    if samples.ndim == 2:
        return samples
    _refuse_colour(samples)
    return np.asarray(Image.fromarray(samples).convert("L"))


def in_bands(levels_of: Callable[[NDArray[Any]], NDArray[Any]], values: NDArray[Any]) -> Pixels:
    """Each value's grey level. The copies made on the way are small enough to stay in the processor's cache."""
    flat, levels = values.ravel(), np.empty(values.size, np.uint8)
    for start in range(0, len(flat), _BAND):
        levels[start : start + _BAND] = levels_of(flat[start : start + _BAND])
    return levels.reshape(values.shape)


def stretch(values: NDArray[Any], black: float, white: float) -> Pixels:
    gain = 255 / ((white - black) or 1)
    return in_bands(lambda band: np.rint(((band.astype(np.float32) - black) * gain).clip(0, 255)), values)


def display_range(values: NDArray[Any]) -> tuple[float, float]:
    """The values to show as black and white, where the file does not say.

    An image that fills much of some bit depth keeps that scale, so that it matches its 8-bit copy.
    """
    low, high = float(values.min()), float(values.max())
    bulk = float(np.percentile(values[::4, ::4], 98))
    if high - low > 4 * (bulk - low) > 0:
        # A marker burnt in at 65535 must not leave 12-bit anatomy near black.
        high = float(values[values <= low + 4 * (bulk - low)].max())
    full = 1.0 if high <= 1 else 2.0 ** int(high).bit_length() - 1
    return (0.0, full) if low >= 0 and high - low > 0.45 * full else (low, high)


def _refuse_colour(rgb: Pixels) -> None:
    """A tinted or annotated radiograph passes: over most of it, colour follows from brightness."""
    step = max(1, min(rgb.shape[:2]) // 48)
    sample = rgb[::step, ::step].reshape(-1, 3).astype(np.float64)
    brightness = sample.mean(axis=1, keepdims=True)
    tint = np.vander(brightness[:, 0] / 255, 4)
    unexplained = sample - tint @ np.linalg.lstsq(tint, sample, rcond=None)[0]
    if np.median(np.abs(unexplained).max(axis=1)) > _COLOUR_LEVELS:
        raise RefusedImage(f"This is a colour picture; {FRONTAL_ONLY}")
