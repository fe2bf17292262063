"""Images made from an archive's frontal films, to teach the view check what the archive itself does not hold."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from firstread.images.edges import SIDE, Floats
from firstread.images.film import Box, Pixels, squash

Shades = NDArray[Any]
"""An image of SIDE pixels a side, whose grey levels are not yet rounded or clipped."""

_Y, _X = (np.mgrid[:SIDE, :SIDE].astype(np.float32) + 0.5) / SIDE
# In widths or heights of a lung box, outwards from its left, top, right and bottom edge.
_WHOLE_FROM = np.array([0.13, 0.17, 0.13, 0.2])
_CUT_FROM, _CUT_TO = np.array([0.0, 0.03, 0.0, 0.08]), np.array([-0.2, -0.25, -0.2, -0.4])
_CUT_SHARE = (0.1, 0.14, 0.1, 0.22)
_OUTWARDS, _FILM = np.array([-1, -1, 1, 1]), np.array([0.0, 0, 1, 1])


def _view(film: Pixels, box: NDArray[np.floating], degrees: float = 0, shade: int = 0) -> Shades:
    """The part of a film in a box given in shares of its side, which may reach beyond the film."""
    picture = Image.fromarray(film).rotate(degrees, Image.Resampling.BILINEAR, fillcolor=shade)
    corners = np.rint(box * len(film)).astype(int)
    corners[2:] = np.maximum(corners[2:], corners[:2] + 4)
    canvas = Image.new("L", tuple(corners[2:] - corners[:2]), shade)
    canvas.paste(picture, tuple(-corners[:2]))
    return squash(canvas, SIDE).astype(np.float32)


def _cloud(random: Generator, cells: int | np.integer) -> Shades:
    """Smooth noise from 0 to 1."""
    return squash(random.integers(0, 256, (cells, cells), np.uint8), SIDE).astype(np.float32) / 255


def exposed(image: Shades, random: Generator) -> Pixels:
    """As another machine might show it: with its own curve, sharpness, shading and labels."""
    if random.random() < 0.3:
        image = image * (0.6 + 0.6 * _cloud(random, random.integers(2, 4)))
    if random.random() < 0.6:
        image = (image / 255).clip(0, 1) ** np.exp(random.uniform(-0.7, 0.7)) * random.uniform(220, 300)
    if random.random() < 0.2:
        image = image + random.normal(0, random.uniform(1, 4), image.shape)
    picture = Image.fromarray(image.clip(0, 255).astype(np.uint8))
    if random.random() < 0.3:
        picture = picture.filter(ImageFilter.UnsharpMask(random.uniform(1, 6), int(random.integers(30, 150)), 0))
    for _ in range(random.poisson(0.5)):
        x, y, width, height = *random.uniform(0, SIDE, 2), *random.uniform(0.5, (12, 4))
        ImageDraw.Draw(picture).rectangle((x - width / 2, y, x + width / 2, y + height), int(random.choice([0, 255])))
    return np.asarray(picture)


def lateral(film: Pixels, random: Generator) -> Shades:
    """A lateral film framed anew, facing either way."""
    image = _view(film, _FILM - _OUTWARDS * random.uniform(-0.04, 0.14, 4), random.normal(0, 4))
    return image[:, ::-1] if random.random() < 0.5 else image


def chest(film: Pixels, lungs: Floats, random: Generator) -> tuple[Shades, NDArray[np.bool_]]:
    """The film framed anew and often made sicker, and whether its left, top, right and bottom cut into the lungs."""
    edges, span = lungs.ravel(), np.tile(lungs[1] - lungs[0], 2)
    cut = random.random(4) < _CUT_SHARE
    cut[2] &= not cut[0]
    room = (_FILM - edges) * _OUTWARDS / span
    loose = room + (random.uniform(0, (0.3, 0.3, 0.3, 0.5)) if random.random() < 0.3 else 0)
    tight = np.minimum(_WHOLE_FROM, room)
    whole = np.where(random.random(4) < random.random(), loose, tight + random.random(4) ** 2 * (loose - tight))
    depth = random.random(4) ** 1.5 / max(1, cut.sum())
    box = edges + _OUTWARDS * span * np.where(cut, _CUT_FROM + depth * (_CUT_TO - _CUT_FROM), whole)
    degrees = random.normal(0, 7) if random.random() < 0.4 else 0
    image = _view(film, box, degrees, 0 if random.random() < 0.7 else int(random.integers(256)))
    if random.random() < 0.5:
        image = _sickened(image, (lungs - box[:2]) / (box[2:] - box[:2]), random)
    return (image[:, ::-1], cut[[2, 1, 0, 3]]) if random.random() < 0.15 else (image, cut)


def _sickened(image: Shades, lungs: Floats, random: Generator) -> Shades:
    """Lungs that are partly or wholly white, as in intensive care."""
    (left, top), (right, bottom) = lungs
    body, haze = np.quantile(image[:, SIDE * 3 // 8 : SIDE * 5 // 8], 0.6), np.zeros_like(image)
    for across in (0.18, 0.82):
        x, y = left + (right - left) * across, top + (bottom - top) * random.uniform(0.3, 1)
        distance = ((_X - x) / (0.27 * (right - left))) ** 2 + (
            (_Y - y) / (random.uniform(0.3, 0.9) * (bottom - top))
        ) ** 2
        haze += np.exp(-(distance**2)) * random.uniform(0, 1)
    haze *= 1 - random.uniform(0, 0.7) * _cloud(random, random.integers(4, 20))
    return image + haze.clip(0, 0.9) * np.maximum(body - image, 0)


def _fragment(film: Pixels, lungs: Floats, random: Generator) -> Shades:
    """A shoulder, a neck, a spine, one lung or the abdomen."""
    (left, top), (right, bottom) = lungs
    x, y = 0.7 * random.uniform(0, 1, 2).min(), random.uniform(0, 0.5)
    box: Box
    match random.integers(4):
        case 0:
            box = (random.uniform(0, 0.25), min(bottom - random.uniform(0, 0.12), 0.8), random.uniform(0.75, 1), 1)
        case 1:
            box = (random.uniform(0, 0.3), 0, random.uniform(0.7, 1), top + random.uniform(0, 0.1))
        case 2:
            box = (
                random.uniform(0, 0.15),
                y * 0.4,
                (left + right) / 2 + random.uniform(-0.1, 0.05),
                random.uniform(0.5, 1),
            )
        case _:
            box = (x, y, x + random.uniform(0.15, 0.3), y + random.uniform(0.2, 0.5))
    image = _view(film, np.array(box), random.normal(0, 6))
    return image[:, ::-1] if random.random() < 0.5 else image


def _limbs(texture: Shades, random: Generator) -> Shades:
    """Bright shafts in soft tissue on a dark ground: one limb, a pair, or a fan of fingers."""
    image, heading = np.zeros((SIDE, SIDE), np.float32), random.normal(0, 0.15 if random.random() < 0.6 else 1)
    count = random.choice([1, 1, 1, 2, 3, 5])
    for place in (np.arange(count) + 0.5) / count:
        angle, radius = heading + random.normal(0, 0.15), random.uniform(0.12, 0.45) / count**0.8
        x, y = _X - place - random.normal(0, 0.06 / count), _Y - 0.5
        across, along = x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)
        width = radius * (
            1 + random.uniform(-0.9, 0.9) * along + 0.2 * np.sin(random.uniform(2, 9) * along + random.uniform(0, 6))
        )
        end = (along / random.uniform(0.35, 1.2)) ** 6
        joint = np.exp(-(((along - random.uniform(-0.4, 0.4)) / 0.12) ** 2))
        bone = radius * random.uniform(0.15, 0.5) * (1 + random.uniform(0, 1.2) * joint)
        for half, density in ((width, random.uniform(60, 150)), (bone, random.uniform(30, 110))):
            image += density * np.sqrt((1 - (across / np.maximum(half, 0.01)) ** 2 - end).clip(0))
    return image * (1 + random.uniform(0, 1) * (texture / 255 - 0.6)) + random.uniform(0, 50)


def not_a_chest(film: Pixels, lungs: Floats, random: Generator) -> Shades:
    """Limbs, noise, or a fragment of the film, which may be turned or made symmetric."""
    image = _fragment(film, lungs, random)
    match random.integers(8):
        case 0 | 1:
            return _limbs(np.rot90(image, int(random.integers(4))), random)
        case 2:
            clouds = (
                share * _cloud(random, random.integers(2, 4) * 2**at)
                for at, share in enumerate(random.dirichlet([1] * 4))
            )
            image = 255 * np.sum([*clouds], axis=0)
            image = (image + image[:, ::-1]) / 2 if random.random() < 0.5 else image
        case 3:
            image = np.rot90(image, int(random.integers(4)))
        case 4:
            image = np.rot90((image + image[:, ::-1]) / 2, 2 * int(random.integers(2)))
    if random.random() < 0.3:
        # A skull, a trunk or a round field, with air around it.
        (x, y), (width, height) = random.normal(0.5, 0.04, 2), random.uniform(0.3, (0.55, 1))
        inside = 1 - ((_X - x) / width) ** 2 - ((_Y - y) / height) ** 2
        image = image * (inside * random.uniform(2, 15)).clip(0, 1)
    return 255 - image if random.random() < 0.1 else image
