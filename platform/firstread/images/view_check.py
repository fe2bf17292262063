"""Judges from pixels whether an image is a frontal chest radiograph like those of an archive.

An image is described by the directions of its edges on a coarse grid, which exposure and windowing barely change.
The check keeps the mean and spread of that description over the training films, and no film.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.storage import Location
from firstread.images.film import FRONTAL_ONLY, Pixels, squash

THUMBNAIL_SIZE = 64
FILE = "view_check.safetensors"
LATERAL = f"By its pixels this is a lateral view, or no chest film; {FRONTAL_ONLY}"
UNFAMILIAR = f"By its pixels this is unlike the upright frontal chest films that the model knows; {FRONTAL_ONLY}"
MIN_LATERALS = 10

_GRID, _DIRECTIONS = 8, 8
_FEATURES = _GRID * _GRID * _DIRECTIONS
_SHRINKAGE = 0.4 / _FEATURES
# A limit lies midway between a typical film and a picture of nothing, and at most this far short of the latter,
# so that a very uniform archive still admits other hospitals' films. One for each of `_forms`.
_MARGINS = (0.26, 0.15)
# Laterals resemble each other, while sick and rotated frontals stray, so the boundary lies nearer the laterals.
_BOUNDARY = 0.68
_FOLDS = 5
# The cosine of a film with its mirror image: typically 0.3 for laterals, and 0.75 for frontals.
_LOPSIDED, _SYMMETRIC = 0.45, 0.6

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class ViewCheck:
    centres: Floats
    metrics: Floats
    """Discount the ways in which frontal films differ from each other."""
    limits: Floats
    head: Floats | None
    """Weights, then a bias, that are positive for a lateral. None where the archive has too few."""

    @classmethod
    def fit(cls, frontals: Pixels, laterals: Pixels) -> "ViewCheck":
        """Both are (N, S, S), from training patients. A few may be tagged wrongly, and `laterals` may be empty."""
        if len(laterals) < MIN_LATERALS:
            untagged = _untagged_laterals(frontals)
            frontals, laterals = frontals[~untagged], np.concatenate([laterals, frontals[untagged]])
        features, head = _describe(frontals), None
        if min(len(frontals), len(laterals)) >= MIN_LATERALS:
            # A lateral may face either way.
            head = _fit_head(features, np.stack([_describe(laterals), _describe(laterals[:, :, ::-1])], axis=1))
        if head is not None:
            features = features[_score(head, features) <= 0]
        fitted = map(_fit_distance, _forms(features), _forms(_describe(_blotches())), _MARGINS)
        centres, metrics, limits = (np.array(parts, np.float32) for parts in zip(*fitted, strict=True))
        return cls(centres, metrics, limits, head)

    def refusals(self, pixels: Pixels) -> list[str | None]:
        """For each of (N, S, S) images, why it is refused, or None."""
        features = _describe(pixels)
        distances = np.stack(list(map(_distance, self.centres, self.metrics, _forms(features))), axis=1)
        unfamiliar = (distances / self.limits).max(axis=1) > 1
        lateral = np.zeros(len(pixels), bool) if self.head is None else _score(self.head, features) > 0
        return [LATERAL if side else UNFAMILIAR if far else None for side, far in zip(lateral, unfamiliar, strict=True)]

    def save(self, folder: Location) -> None:
        arrays = {name: array for name, array in vars(self).items() if array is not None}
        storage.write_bytes(storage.join(folder, FILE), save(arrays))

    @classmethod
    def load(cls, folder: Location) -> "ViewCheck":
        location = storage.join(folder, FILE)
        try:
            arrays = load(storage.read_bytes(location))
            return cls(arrays["centres"], arrays["metrics"], arrays["limits"], arrays.get("head"))
        except (SafetensorError, KeyError):
            raise DamagedFile(location, "Copy the folder again.") from None


def _weights(centres: NDArray[np.float64], reach: float) -> Floats:
    """Rows that each average a thumbnail's side around one centre."""
    tents = np.maximum(0, 1 - np.abs(np.arange(THUMBNAIL_SIZE) - centres[:, None]) / reach)
    return (tents / tents.sum(axis=1, keepdims=True)).astype(np.float32)


_CELL = THUMBNAIL_SIZE / _GRID
_BLUR = _weights(np.arange(THUMBNAIL_SIZE, dtype=np.float64), 2.5)
_POOL = _weights((np.arange(_GRID) + 0.5) * _CELL - 0.5, _CELL)


def _describe(pixels: Pixels) -> Floats:
    """A unit vector for each image. One at a time, so that it cannot depend on the batch."""
    features = np.empty((len(pixels), _FEATURES), np.float32)
    directions = np.arange(_DIRECTIONS, dtype=np.float32)[:, None, None]
    for row, image in zip(features, pixels, strict=True):
        down, across = np.gradient(_BLUR @ squash(image, THUMBNAIL_SIZE) @ _BLUR.T)
        strength = np.sqrt(down**2 + across**2)
        strength /= strength + 0.3 * strength.mean() + 1e-3
        apart = np.abs(np.arctan2(down, across) * (_DIRECTIONS / (2 * np.pi)) + _DIRECTIONS / 2 - directions)
        votes = strength * np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0)
        row[:] = np.sqrt(_POOL @ votes @ _POOL.T).ravel()
        row -= row.mean()
        row /= np.linalg.norm(row) + 1e-9
    return features


def _forms(features: Floats) -> tuple[Floats, Floats]:
    """The description, and the same with less of what runs the image's whole height: a limb can mimic a spine."""
    grid = features.reshape(-1, _DIRECTIONS, _GRID, _GRID)
    varying = (grid - 0.7 * grid.mean(axis=2, keepdims=True)).reshape(-1, _FEATURES)
    return features, varying / (np.linalg.norm(varying, axis=1, keepdims=True) + 1e-9)


def _fit_distance(features: Floats, blotches: Floats, margin: float) -> tuple[Floats, Floats, float]:
    """The centre, metric and limit. Stray films do not shape them, and the typical distance is that of unseen ones."""
    offsets = np.linalg.norm(features - features.mean(axis=0), axis=1)
    usual = offsets <= 1.5 * np.median(offsets)
    centre, metric = _fit_spread(features[usual])
    folds = np.arange(len(features)) % _FOLDS
    held_out = [
        _distance(*_fit_spread(features[usual & (folds != fold)]), features[folds == fold])
        for fold in range(_FOLDS)
        if (usual & (folds != fold)).any()
    ]
    typical = float(np.median(np.concatenate(held_out))) if len(features) > 1 else 0.0
    far = float(np.median(_distance(centre, metric, blotches)))
    return centre, metric, max((typical + far) / 2, far - margin, 1.2 * typical)


def _fit_spread(features: Floats) -> tuple[Floats, Floats]:
    centre = features.mean(axis=0)
    covariance = (features - centre).T @ (features - centre) / len(features)
    metric = np.linalg.inv(np.eye(_FEATURES, dtype=np.float32) + covariance / _SHRINKAGE)
    return centre, np.ascontiguousarray(metric)


def _distance(centre: Floats, metric: Floats, features: Floats) -> Floats:
    offsets = features - centre
    return np.sqrt(np.maximum((offsets @ metric * offsets).sum(axis=1), 0))


def _score(head: Floats, features: Floats) -> Floats:
    return features @ head[:-1] + head[-1]


def _untagged_laterals(films: Pixels) -> NDArray[np.bool_]:
    """Two-means, started from the least symmetric films. They are laterals only if a lopsided group stays apart."""
    features, mirrored = _describe(films), _describe(films[:, :, ::-1])
    symmetry, either_way = (features * mirrored).sum(axis=1), features + mirrored
    side, none = symmetry < _LOPSIDED - 0.1, np.zeros(len(films), np.bool_)
    if min(side.sum(), (~side).sum()) < MIN_LATERALS:
        return none
    from sklearn.cluster import KMeans

    starts = np.stack([either_way[group].mean(axis=0) for group in (~side, side)])
    side = KMeans(2, init=starts, n_init=1, max_iter=10).fit_predict(either_way) == 1
    if min(side.sum(), (~side).sum()) < MIN_LATERALS:
        return none
    return side if np.median(symmetry[side]) < _LOPSIDED and np.median(symmetry[~side]) > _SYMMETRIC else none


def _fit_head(frontals: Floats, laterals: Floats) -> Floats | None:
    """A linear discriminant, or None where the tags do not tell held-out films apart. `laterals` is (N, 2, F)."""
    half = _discriminant(frontals[::2], laterals[::2])
    front, side = _score(half, frontals[1::2]), _score(half, laterals[1::2, 0])
    return _discriminant(frontals, laterals) if np.quantile(front, 0.8) < np.quantile(side, 0.2) else None


def _discriminant(frontals: Floats, laterals: Floats) -> Floats:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    classes = [frontals, laterals.reshape(-1, _FEATURES)]
    sizes = [len(features) for features in classes]
    # scikit-learn shrinks by a share of the mean variance, which is near nothing in a uniform archive.
    variance = np.average([features.var(axis=0).mean() for features in classes], weights=sizes)
    analysis = LinearDiscriminantAnalysis("lsqr", shrinkage=float(_SHRINKAGE / (_SHRINKAGE + variance)))
    weights = analysis.fit(np.concatenate(classes), np.repeat([0, 1], sizes)).coef_[0]
    low, high = (np.median(features @ weights) for features in classes)
    return np.append(weights, -low - _BOUNDARY * (high - low)).astype(np.float32)


def _blotches() -> Pixels:
    """Smooth noise, which shows how far from the films a picture of nothing lies."""
    coarse = np.random.default_rng(0).integers(0, 256, (64, 8, 8), dtype=np.uint8)
    return np.stack([squash(image, THUMBNAIL_SIZE) for image in coarse])
