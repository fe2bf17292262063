"""Signs of damage in weights that release 0.2.0 stored without a digest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ZEROS_IN_A_ROW = 4096
_LARGEST = 1e6
# The one layer that starts at zero, and stays there for labels with no case.
_MAY_BE_ZERO = "habits"


def look_damaged(weights: Mapping[str, NDArray[Any]]) -> bool:
    """A lost write leaves a stretch of zeros, and foreign bytes read as enormous numbers. Training gives neither."""
    for name, array in weights.items():
        if array.ndim < 2 or array.dtype != np.float32 or not array.size:
            continue
        if not -_LARGEST < array.min() <= array.max() < _LARGEST:
            return True
        blocks = array.ravel()[: array.size - array.size % _ZEROS_IN_A_ROW].reshape(-1, _ZEROS_IN_A_ROW)
        if _MAY_BE_ZERO not in name and not blocks.view(np.uint32).max(axis=1).all():
            return True
    return False
