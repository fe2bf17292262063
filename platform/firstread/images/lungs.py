"""Where the lungs lie in each film of an archive, found with no labels.

The mean film shows where they lie on average. A linear map, which learns to find that box in random crops of the films,
then tells how each film departs from it.
"""

import numpy as np

from firstread.images.edges import SIDE, Floats, describe
from firstread.images.film import Pixels, squash

_CROPS, _ROUNDS, _RIDGE = 3, 3, 2.0


def lung_boxes(films: Pixels, random: np.random.Generator) -> Floats:
    """(N, 2, 2): two corners as shares of a side. A box ends at the diaphragm, a little inside the lungs' edges."""
    boxes = np.tile(_box_in(films.mean(axis=0)), (len(films), 1, 1))
    boxes[:, 1, 1] = [_diaphragm(squash(film, SIDE), boxes[0]) for film in films]
    corners = random.uniform(0, 0.18, (len(films), _CROPS, 1, 2))
    sizes = random.uniform(0.82, 1, corners.shape) - corners
    windows = np.concatenate([corners, corners + sizes], axis=2).reshape(-1, _CROPS, 4) * films.shape[1]
    crops = [squash(film, SIDE, tuple(each)) for film, some in zip(films, windows, strict=True) for each in some]
    features = describe(np.stack(crops))
    features -= features.mean(axis=0)
    inverse = np.linalg.inv(features.T @ features + _RIDGE * np.eye(features.shape[1], dtype=np.float32))
    for _ in range(_ROUNDS):
        within = ((boxes[:, None] - corners) / sizes).reshape(-1, 4).astype(np.float32)
        found = features @ (inverse @ (features.T @ within)) + within.mean(axis=0)
        boxes = (corners + sizes * found.reshape(-1, _CROPS, 2, 2)).mean(axis=1)
    return boxes.astype(np.float32)


def _box_in(mean: Floats) -> Floats:
    """Each edge is where the shade has risen halfway from the lungs' to that of the body around them."""
    side = len(mean)
    across = mean[side * 3 // 10 : side * 6 // 10].mean(axis=0)
    first, second = (start + int(across[start : start + side // 4].argmin()) for start in (side // 5, side * 11 // 20))
    down = mean[:, [first, second]].mean(axis=1)
    row = side // 5 + int(down[side // 5 : side * 3 // 5].argmin())

    def reach(outwards: Floats) -> float:
        return float(np.argmax(outwards >= (outwards[0] + outwards.max()) / 2))

    box = [
        first - reach(across[first::-1]),
        row - reach(down[row::-1]),
        second + reach(across[second:]),
        row + reach(down[row:]),
    ]
    return (np.reshape(box, (2, 2)).astype(np.float32) + 0.5) / side


def _diaphragm(film: Pixels, box: Floats) -> float:
    """The sharpest step from dark to bright down each lung. A breast's or a rib's is gentler or does not last."""
    side, (left, right) = len(film), box[:, 0]
    rows, depths = np.arange(side * 4 // 10, side - 2), []
    for start, end in ((0.08, 0.28), (0.8, 0.97)):
        first, last = (round(side * (left + share * (right - left))) for share in (start, end))
        down = np.pad(film[:, first : max(last, first + 1)].mean(axis=1), (0, 4), "edge")
        step = down[rows + 2] + down[rows + 4] - down[rows - 2] - down[rows - 4]
        depths.append((step.max(), rows[step.argmax()]))
    return float(max(depths)[1] + 0.5) / side
