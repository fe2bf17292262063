"""Augmentation of whole batches on the device. Each image is resampled once, through one affine map."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from firstread.models.pixels import resize
from firstread.settings.training import Recipe

_TONES = ("gain", "gamma", "auto_contrast", "equalise", "sharpness", "radius", "noise")
_NEUTRAL_TONE = (1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0)
_BLUR_REACH = 4


class Views(NamedTuple):
    """How each image of a batch is to be seen."""

    affine: Tensor
    """(B, 2, 3): from a point of the view to the point of the image that it shows, both in [-1, 1]."""
    tone: Tensor
    """(B, 7), in the order of _TONES."""


def is_mirrored(affine: Tensor) -> Tensor:
    return affine[:, 0, 0] * affine[:, 1, 1] < affine[:, 0, 1] * affine[:, 1, 0]


def _map(x: float = 1, y: float = 1, shift: tuple[float, float] = (0, 0), degrees: float = 0) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[x * cos, -y * sin, shift[0]], [x * sin, y * cos, shift[1]], [0, 0, 1]])


def _crop_and_flip(random: np.random.Generator) -> np.ndarray:
    area, ratio = random.uniform(0.2, 1), math.exp(random.uniform(math.log(3 / 4), math.log(4 / 3)))
    x, y = min(1, math.sqrt(area * ratio)), min(1, math.sqrt(area / ratio))
    return _map(x * random.choice([-1, 1]), y, (random.uniform(x - 1, 1 - x), random.uniform(y - 1, 1 - y)))


def _mavl_view(random: np.random.Generator, tone: dict[str, float]) -> np.ndarray:
    """A crop and a flip, then two draws from the paper's ten operations, each applied half of the time."""
    affine = _crop_and_flip(random)
    tones = {"gain": 1.36, "auto_contrast": 1.0, "equalise": 1.0, "sharpness": 1.36}
    for operation in random.choice([*tones, "same", "shear_x", "shear_y", "shift_x", "shift_y", "rotate"], 2):
        sign, step = random.choice([-1, 1]), np.eye(3)
        if random.random() < 0.5:
            continue
        if operation in tones:
            tone[operation] = (tone[operation] or 1.0) * tones[operation]
        elif operation.startswith("shear"):
            step[(0, 1) if operation == "shear_x" else (1, 0)] = 0.21 * sign
        elif operation.startswith("shift"):
            step[0 if operation == "shift_x" else 1, 2] = sign * 7 / 112
        elif operation == "rotate":
            step = _map(degrees=21 * sign)
        affine = affine @ step
    return affine


def _exported(random: np.random.Generator, tone: dict[str, float]) -> None:
    """Each scanner and export has its own sharpness and noise, which must say nothing of the patient."""
    look = random.choice(["same", "soft", "sharp"], p=(0.4, 0.3, 0.3))
    if look == "soft":
        tone.update(sharpness=0.0, radius=random.uniform(0.4, 1.3))
    elif look == "sharp":
        tone.update(sharpness=random.uniform(1.3, 3.2), radius=random.uniform(0.8, 2.2))
    if random.random() < 0.4:
        tone["noise"] = random.uniform(0.005, 0.05)


def _view(recipe: Recipe, random: np.random.Generator, tone: dict[str, float]) -> np.ndarray:
    if recipe in ("gentle", "varied"):
        widest, tilt = (1.05, 6) if recipe == "gentle" else (1.1, 11)
        # Never so close that an apex or a costophrenic angle leaves the picture.
        x, y = random.uniform(0.88, widest) * random.uniform(0.97, 1.03, 2)
        tone.update(gain=random.uniform(0.85, 1.15), gamma=math.exp(random.uniform(-0.35, 0.35)))
        if recipe == "varied":
            _exported(random, tone)
        return _map(x * random.choice([-1, 1]), y, tuple(random.uniform(-0.06, 0.06, 2)), random.uniform(-tilt, tilt))
    if recipe == "mavl":
        return _mavl_view(random, tone)
    if recipe == "crop":
        return _crop_and_flip(random)
    if recipe == "ffl" and random.random() < 0.8:
        return _map(shift=tuple(random.uniform(-0.2, 0.2, 2)), degrees=random.uniform(-10, 10))
    return np.eye(3)


def draw_views(recipe: Recipe, count: int, random: np.random.Generator) -> Views:
    tones = [dict(zip(_TONES, _NEUTRAL_TONE, strict=True)) for _ in range(count)]
    affines = np.stack([_view(recipe, random, tone)[:2] for tone in tones])
    values = [list(tone.values()) for tone in tones]
    return Views(torch.tensor(affines, dtype=torch.float32), torch.tensor(values, dtype=torch.float32))


def warp(images: Tensor, affine: Tensor, size: int, fill: float = 0.0) -> Tensor:
    """Resample (B, 1, S, S) images or masks through `Views.affine`."""
    with torch.autocast(images.device.type, enabled=False):
        grid = functional.affine_grid(affine, [len(images), 1, size, size], align_corners=False)
        return functional.grid_sample(images - fill, grid, align_corners=False) + fill


def _equalise(images: Tensor) -> Tensor:
    levels = (images.flatten(1) * 255).round().long()
    counts = images.new_zeros(len(images), 256).scatter_add_(1, levels, torch.ones_like(levels, dtype=images.dtype))
    return (counts.cumsum(1) / levels.shape[1]).gather(1, levels).view_as(images)


def _retouch(images: Tensor, auto_contrast: Tensor, equalise: Tensor, sharpness: Tensor) -> Tensor:
    low, high = images.amin((2, 3), keepdim=True), images.amax((2, 3), keepdim=True)
    images = images.lerp((images - low) / (high - low).clamp(min=1e-3), auto_contrast)
    images = images.lerp(_equalise(images), equalise)
    return functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False).lerp(images, sharpness).clamp(0, 1)


def _refocus(images: Tensor, sharpness: Tensor, radius: Tensor) -> Tensor:
    """An unsharp mask with each image's own radius. A sharpness of 0 gives the blurred image, and 1 the image."""
    offsets = torch.arange(-_BLUR_REACH, _BLUR_REACH + 1, device=images.device)
    across = (-((offsets / radius) ** 2) / 2).softmax(-1)
    with torch.autocast(images.device.type, enabled=False):
        blurred = functional.pad(images.transpose(0, 1), [_BLUR_REACH] * 4, mode="replicate")
        for kernel in (across, across.mT):
            blurred = functional.conv2d(blurred, kernel, groups=len(images))
    return blurred.transpose(0, 1).lerp(images, sharpness)


def augment(pixels: Tensor, views: Views, size: int, recipe: Recipe) -> Tensor:
    """Stored images, uint8 (B, S, S), as (B, 1, size, size) in [0, 1]."""
    if recipe == "none":
        return resize(pixels, size)
    gain, gamma, auto_contrast, equalise, sharpness, radius, noise = views.tone.T[:, :, None, None, None]
    images = warp(pixels[:, None].float() / 255, views.affine, size, fill=0.5 if recipe == "mavl" else 0.0)
    images = (images.clamp(min=0) ** gamma * gain).clamp(0, 1)
    if recipe == "varied":
        return (_refocus(images, sharpness, radius) + noise * torch.randn_like(images)).clamp(0, 1)
    return _retouch(images, auto_contrast, equalise, sharpness) if recipe == "mavl" else images
