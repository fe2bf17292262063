"""Draws a synthetic chest film. Places are shares of the image's side; the patient's right is the image's left."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstread.images.film import Pixels

SIZE = 256
ZONES = {"upper": 0.3, "middle": 0.52, "lower": 0.73}
"""How far down its lung each zone's centre lies."""

Field = NDArray[Any]
_AXIS: Field = (np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE


@dataclass(frozen=True)
class Lesion:
    finding: str
    side: str | None = None
    zone: str | None = None
    large: bool = False


@dataclass(frozen=True)
class Build:
    """A patient's frame, the same in all their films."""

    width: float
    height: float
    heart: float
    rib_spacing: float
    tissue: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Build":
        return cls(*random.uniform([0.95, 0.95, 0.92, 0.068, 0.52], [1.06, 1.05, 1.06, 0.08, 0.6]).tolist())


def draw_film(
    build: Build, lesions: list[Lesion], random: np.random.Generator
) -> tuple[Pixels, list[NDArray[np.bool_]]]:
    """A film, and the true mask of each lesion."""
    chest = _Chest(build, random, next((lesion for lesion in lesions if lesion.finding == "cardiomegaly"), None))
    masks = [getattr(chest, lesion.finding)(lesion) > 0.5 for lesion in lesions]
    return chest.expose(), masks


def _edge(inside: Field, softness: float) -> Field:
    """1 where `inside` is positive and 0 where it is negative, with a ramp between."""
    return np.clip(inside / softness + 0.5, 0, 1)


class _Chest:
    """Normal anatomy in layers. Each method named after a finding adds it, and returns its extent."""

    def __init__(self, build: Build, random: np.random.Generator, enlarged: Lesion | None) -> None:
        self.build, self.random = build, random
        self.x = ((_AXIS - 0.5 - self._between(-0.02, 0.02)) / build.width)[None, :]
        self.y = ((_AXIS - 0.5 - self._between(-0.02, 0.02)) / build.height + 0.5)[:, None]
        self.out = np.abs(self.x)
        spread = build.heart * (1 if enlarged is None else 1.85 if enlarged.large else 1.6)
        taper = spread * np.clip(1 + 2.2 * (self.y - 0.68), 0.3, 1.1)
        self.heart = _edge(
            1 - np.hypot((self.x / taper - 0.04) / 0.125, (self.y - 0.65) / (0.13 + 0.03 * spread)), 0.12
        )
        self.lung_radius = np.sqrt(((self.out - 0.125) / 0.255) ** 2 + ((self.y - 0.62) / 0.5) ** 4)
        dome = np.where(self.x < 0, np.float32(0.755), np.float32(0.775)) + 2.2 * (self.out - 0.18) ** 2
        mediastinum = 0.045 + 0.9 * np.maximum(0.3 - self.y, 0) ** 2
        knob = _edge(1 - self._radius(0.045, 0.33, 0.04, 0.045), 0.25)
        self.lungs = _edge(1 - self.lung_radius, 0.07) * _edge(dome - self.y, 0.02) * (1 - knob)
        self.lungs *= _edge(self.out - mediastinum, 0.025)
        self.markings = self._vessels()
        self.air = np.zeros_like(self.lungs)
        self.shadows = np.zeros_like(self.lungs)

    def _between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def _radius(self, x: float, y: float, half_width: float, half_height: float) -> Field:
        return np.sqrt(((self.x - x) / half_width) ** 2 + ((self.y - y) / half_height) ** 2)

    def _side(self, lesion: Lesion) -> NDArray[np.bool_]:
        return {"right": self.x < 0, "left": self.x > 0}.get(lesion.side or "", self.out >= 0)

    def _place(self, lesion: Lesion) -> tuple[float, float]:
        depth = ZONES[lesion.zone or "middle"] + self._between(-0.04, 0.04)
        out = 0.14 + 0.17 * depth + self._between(-0.02, 0.02)
        return (-out if lesion.side == "right" else out), 0.12 + 0.66 * depth

    def _vessels(self) -> Field:
        across, down = self.out - 0.04, self.y - 0.46
        distance, angle = np.sqrt(across**2 + down**2), np.arctan2(down, across)
        branches = np.sin(13 * angle + 14 * distance + self._between(0, 6)) * np.sin(22 * angle - 25 * distance)
        return np.exp(-distance / 0.13) * (0.24 + 0.12 * branches)

    def cardiomegaly(self, lesion: Lesion) -> Field:
        return self.heart

    def pleural_effusion(self, lesion: Lesion) -> Field:
        level = (0.57 if lesion.large else 0.68) + self._between(-0.015, 0.015)
        meniscus = level - 2.6 * np.maximum(self.out - 0.17, 0) ** 2
        fluid = _edge(self.y - meniscus, 0.025) * self._side(lesion)
        extent = fluid * self.lungs
        self.shadows += 0.1 * extent * (1 - self.heart)
        self.lungs = self.lungs * (1 - fluid)
        return extent

    def pneumothorax(self, lesion: Lesion) -> Field:
        collapse = (0.36 if lesion.large else 0.22) + self._between(-0.02, 0.02)
        beyond = np.sqrt(((self.out - 0.06) / 0.36) ** 2 + ((self.y - 0.6) / 0.46) ** 2) - (1 - collapse)
        reach = self.lungs * self._side(lesion) * _edge(0.58 - self.y, 0.08)
        self.air = _edge(beyond, 0.015) * reach
        self.shadows += 0.3 * _edge(0.016 - np.abs(beyond), 0.014) * reach
        return self.air

    def nodule(self, lesion: Lesion) -> Field:
        radius = (0.04 if lesion.large else 0.029) * self._between(0.92, 1.1)
        extent = _edge(1 - self._radius(*self._place(lesion), radius, radius), 0.2)
        self.shadows += 0.55 * extent
        return extent

    def consolidation(self, lesion: Lesion) -> Field:
        radius = (0.11 if lesion.large else 0.085) * self._between(0.92, 1.1)
        x, y = self._place(lesion)
        phases = self.random.uniform(0, 6, 2).tolist()
        mottle = np.sin(150 * self.x + 2 * np.sin(70 * self.y + phases[0]))
        mottle *= np.sin(140 * self.y + 2 * np.sin(80 * self.x + phases[1]))
        extent = _edge(1 - self._radius(0.9 * x, y, 1.1 * radius, radius) + 0.1 * mottle, 0.5) * self.lungs
        self.shadows += (0.3 + 0.15 * mottle) * extent
        return extent

    def endotracheal_tube(self, lesion: Lesion) -> Field:
        path = self.x - self._between(-0.25, 0.25) * (self.y - 0.35) ** 2
        extent = _edge(0.011 - np.abs(path), 0.004) * _edge(self._between(0.28, 0.35) - self.y, 0.005)
        self.shadows += 0.4 * extent
        return extent

    def expose(self) -> Pixels:
        x, y, out, tissue = self.x, self.y, self.out, self.build.tissue
        shoulders = _edge(y - 0.04 - 0.25 * out, 0.05) * _edge(0.43 + 0.5 * np.maximum(0.36 - y, 0) - out, 0.05)
        body = np.maximum(shoulders, _edge(0.1 - out, 0.04))
        image = body * (tissue - 0.9 * out**2 + 0.14 * _edge(y - 0.72, 0.35))
        image += self.lungs * (0.19 + self.markings - image)
        image += self.heart * np.maximum(tissue + 0.1 - image, 0)
        image += _edge(0.035 - out, 0.02) * (0.07 + 0.02 * np.sin(130 * y))
        image -= 0.17 * _edge(0.016 - out, 0.012) * _edge(0.37 - y, 0.06)
        image -= 0.14 * _edge(1 - np.sqrt(((x - 0.17) / 0.06) ** 2 + ((y - 0.86) / 0.035) ** 2), 0.6)
        image *= 1 - 0.95 * self.air
        ribs = _edge(np.sin((y - 2.0 * (out - 0.13) ** 2) * (2 * np.pi / self.build.rib_spacing)) - 0.3, 0.7)
        image += 0.06 * ribs * _edge(1.09 - self.lung_radius, 0.06) * _edge(0.82 - y, 0.2) * _edge(out - 0.04, 0.03)
        image += 0.1 * _edge(0.011 - np.abs(y - 0.235 + 0.2 * out), 0.01) * _edge(0.16 - np.abs(out - 0.2), 0.03)
        image += self.shadows + 0.04 + 0.008 * self.random.standard_normal(image.shape, dtype=np.float32)
        return (255 * np.clip(image * self._between(0.93, 1.07), 0, 1)).astype(np.uint8)
