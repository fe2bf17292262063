"""What exports, scanners and careless collimation do to a film. A model should read it alike after each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from firstread.images.film import Pixels


def sharpened(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.UnsharpMask(len(pixels) / 128, 150, 0)))


def framed(pixels: Pixels, shade: int = 0) -> Pixels:
    return np.pad(pixels, len(pixels) // 10, constant_values=shade)


def noisy(pixels: Pixels, levels: float = 8) -> Pixels:
    """The same film always gets the same noise."""
    noise = np.random.default_rng(int(pixels.sum())).normal(0, levels, pixels.shape)
    return np.rint(pixels + noise).clip(0, 255).astype(np.uint8)


def shrunk(pixels: Pixels, side: int = 128) -> Pixels:
    return np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.LANCZOS))


def softened(pixels: Pixels) -> Pixels:
    """At half the resolution, and enlarged again."""
    return np.asarray(Image.fromarray(pixels).reduce(2).resize(pixels.shape[::-1], Image.Resampling.BILINEAR))


def tilted(pixels: Pixels, degrees: float = 7) -> Pixels:
    return np.asarray(Image.fromarray(pixels).rotate(degrees, Image.Resampling.BICUBIC))


def without_bases(pixels: Pixels, kept: float = 0.6) -> Pixels:
    return pixels[: round(kept * len(pixels))]


class Change(NamedTuple):
    title: str
    apply: Callable[[Pixels], Pixels]
    """From a square film to the image that would be given, whose size may differ."""


CHANGES = {
    "sharpening": Change("Sharpening", sharpened),
    "black_frame": Change("A black frame", framed),
    "noise": Change("Noise", noisy),
    "128_px": Change("128 pixels a side", shrunk),
    "half_resolution": Change("Half the resolution", softened),
    "tilt": Change("A tilt of 7 degrees", tilted),
    "bases_cut_off": Change("The lung bases cut off", without_bases),
}
