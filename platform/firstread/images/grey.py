"""Samples of any depth or colour, as 8-bit grey."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from firstread.core.errors import RefusedImage
from firstread.images.film import FRONTAL_ONLY, Pixels

# In grey levels spanned. About one real film in a hundred is dim, and one in a thousand is washed out.
_DIM, WASHED_OUT, _FEWEST_LEVELS = 128, 90, 32
DARK_SHARE, SPARE_SHARE = 0.02, 1 / 12
"""Of the pixels, those left out at each end of a span. Of a span, the room left at each end when it is stretched."""
_FEWEST_SHADES = 32
_SAMPLES = 128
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


def sampled(values: NDArray[Any]) -> NDArray[Any]:
    return values[:: max(1, values.shape[0] // _SAMPLES), :: max(1, values.shape[1] // _SAMPLES)]


def middle(values: NDArray[Any], share: float) -> NDArray[Any]:
    """The central `share` of each side."""
    top, left = (int(side * (1 - share) / 2) for side in values.shape)
    return values[top : values.shape[0] - top, left : values.shape[1] - left]


def _span(levels: Pixels) -> tuple[int, int]:
    """The 2nd and the 98th percentile."""
    ranks = DARK_SHARE * levels.size, (1 - DARK_SHARE) * levels.size
    dark, bright = np.searchsorted(np.bincount(levels.ravel()).cumsum(), ranks)
    return int(dark), int(bright)


def is_dim(levels: Pixels) -> bool:
    dark, bright = _span(levels)
    return bright - dark < _DIM


def display_range(values: NDArray[Any], padding: NDArray[np.bool_] | None = None) -> tuple[float, float]:
    """The values to show as black and white, where the file does not say. `padding` marks some of `sampled(values)`.

    An image that fills much of some bit depth keeps that scale, so that it matches its 8-bit copy.
    """
    sample, low, high = sampled(values), float(values.min()), float(values.max())
    if padding is not None and padding.any():
        sample = sample[~padding]
        low, high = float(sample.min()), float(sample.max())
    # A marker or a bar at 65535, or padding that no tag declares, must not leave 12-bit anatomy near black.
    if (inner := sample[(sample > low) & (sample < high)]).size:
        dark, bright = np.percentile(inner, (2, 98))
        if (spread := bright - dark) > 0:
            if high > bright + 3 * spread:
                high = float(inner[inner <= bright + 3 * spread].max())
            if low < dark - 3 * spread or low < min(0, inner.min() - spread / 4):
                low = float(inner[inner >= dark - 3 * spread].min())
    full = 1.0 if high <= 1 else 2.0 ** int(high).bit_length() - 1
    return (0.0, full) if low >= 0 and high - low > 0.45 * full else (low, high)


def check_shades(picture: Image.Image) -> None:
    """Before squashing, which fills the gaps between them. Stretching makes a few stored values span every level."""
    sample = picture.resize((_SAMPLES, _SAMPLES), Image.Resampling.NEAREST)
    if (shades := np.count_nonzero(sample.histogram())) < _FEWEST_SHADES:
        raise RefusedImage(
            f"The image is blank, or has almost no contrast: it has {shades} shades of grey, "
            f"and {_FEWEST_SHADES} are needed."
        )


def with_contrast(pixels: Pixels) -> Pixels:
    """A dim film is stretched, since a model misses much in it. One with too few levels left is refused."""
    dark, bright = _span(pixels[::2, ::2])
    if bright - dark < _FEWEST_LEVELS:
        raise RefusedImage(
            f"The image is blank, or has almost no contrast: it spans {bright - dark} of 255 grey levels, "
            f"and {_FEWEST_LEVELS} are needed."
        )
    # Most were saved with a bit or two too few.
    gain = 2 ** int(np.log2(255 / bright))
    if gain * (bright - dark) >= WASHED_OUT:
        return pixels if gain == 1 else stretch(pixels, 0, 255 / gain)
    spare = (bright - dark) * SPARE_SHARE
    return stretch(pixels, dark - spare, bright + spare)


def _refuse_colour(rgb: Pixels) -> None:
    """A tinted or annotated radiograph passes: over most of it, colour follows from brightness."""
    step = max(1, min(rgb.shape[:2]) // 48)
    sample = rgb[::step, ::step].reshape(-1, 3).astype(np.float64)
    brightness = sample.mean(axis=1, keepdims=True)
    tint = np.vander(brightness[:, 0] / 255, 4)
    unexplained = sample - tint @ np.linalg.lstsq(tint, sample, rcond=None)[0]
    if np.median(np.abs(unexplained).max(axis=1)) > _COLOUR_LEVELS:
        raise RefusedImage(f"This is a colour picture; {FRONTAL_ONLY}")
