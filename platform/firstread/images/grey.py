"""Samples of any depth or colour, as 8-bit grey."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from firstread.core.errors import RefusedImage
from firstread.images.film import FRONTAL_ONLY, Pixels

_COLOUR_LEVELS = 6.0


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


def stretch(values: NDArray[Any], black: float, white: float) -> Pixels:
    scaled = values.astype(np.float32)
    scaled -= black
    scaled *= 255 / ((white - black) or 1)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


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
