"""Runs a stored 8-bit backbone."""

import math
import os
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from firstread.core.threads import mapped_ahead

FILE = "backbone_int8.onnx"
INPUT, OUTPUT = "images", "features"
SWITCH = "FIRSTREAD_INT8"


def int8_is_wanted() -> bool:
    return os.environ.get(SWITCH, "").strip().lower() not in ("0", "off", "false", "no")


class Int8Backbone(nn.Module):
    """Stands in for a `Backbone` on the CPU. It takes one image at a time, whose maps then stay in the cache."""

    def __init__(self, model: bytes) -> None:
        from firstread.models.onnx_files import session_of

        super().__init__()
        self._session = session_of(model)
        self.image_size: int = self._session.get_inputs()[0].shape[-1]
        _, patches, self.width = self._session.get_outputs()[0].shape
        self.grid = math.isqrt(patches)

    def __deepcopy__(self, _: object) -> Self:
        """It never changes, and a session cannot be copied."""
        return self

    def fix_for_inference(self, dtype: torch.dtype) -> None:
        """It has no other form."""

    def forward(self, images: Tensor) -> Tensor:
        each, threads = images.numpy()[:, None], min(torch.get_num_threads(), len(images))
        features = map(self._features, each) if threads == 1 else mapped_ahead(self._features, each, threads)
        return torch.from_numpy(np.concatenate(list(features)))

    def _features(self, image: np.ndarray) -> np.ndarray:
        features: np.ndarray = self._session.run([OUTPUT], {INPUT: image})[0]
        return features
