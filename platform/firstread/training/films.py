"""The images of a split as training reads them, augmented afresh."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from firstread.models.encoders import Backbone
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.settings.training import Recipe
from firstread.training import workers
from firstread.training.augment import Views, augment, draw_views
from firstread.training.loop import Batch, loaded_ahead


class Pixels(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, indices: np.ndarray, /) -> np.ndarray: ...


class Films:
    """Without a generator, `load` gives the images unaugmented."""

    def __init__(self, pixels: Pixels, recipe: Recipe = "none") -> None:
        self.pixels, self.recipe = pixels, recipe

    def __len__(self) -> int:
        return len(self.pixels)

    def load(self, indices: np.ndarray, random: np.random.Generator | None = None) -> Batch:
        batch = {"pixels": torch.from_numpy(self.pixels[indices])}
        if random is None or self.recipe == "none":
            return batch | {"affine": torch.eye(2, 3).repeat(len(indices), 1, 1)}
        return batch | draw_views(self.recipe, len(indices), random)._asdict()

    def images(self, batch: Batch, size: int) -> Tensor:
        if "tone" not in batch:
            return resize(batch["pixels"], size)
        return augment(batch["pixels"], Views(batch["affine"], batch["tone"]), size, self.recipe)

    def trunk(self, batch: Batch, backbone: Backbone) -> Tensor:
        return backbone.trunk(self.images(batch, backbone.image_size))

    def features(self, batch: Batch, backbone: Backbone) -> Tensor:
        return backbone.top(self.trunk(batch, backbone))


@torch.no_grad()
def finding_logits(finder: Finder, films: Films, rows: np.ndarray, precision: str = "auto") -> np.ndarray:
    """(len(rows), C), of the unaugmented films. Every worker must call it."""
    batches, found = [rows[batch] for batch in workers.own_batches(len(rows), 16)], []
    for batch in loaded_ahead(films.load, batches, workers.device()):
        with autocast(workers.device(), precision):
            found.append(finder.find(films.features(batch, finder.backbone)).logits.float().cpu().numpy())
    return workers.gather_rows(found)
