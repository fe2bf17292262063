"""The objective of fine-tuning, for a classifier or a segmenter."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.metrics.classification import mean_auc, mean_of_defined
from firstread.metrics.grounding import dice
from firstread.models.transfer import Transferred
from firstread.models.transfer.classifier import classification_loss
from firstread.models.transfer.resunet import segmentation_loss
from firstread.settings.finetune import FinetuneSettings
from firstread.training import workers
from firstread.training.augment import is_mirrored, warp
from firstread.training.films import Films, Pixels
from firstread.training.loop import Batch, Objective, loaded_ahead

_BASE_RATE_MASKS = 64


class LabelledFilms(NamedTuple):
    pixels: Pixels
    truth: np.ndarray
    """(N, C): 1, 0, or -1 where the label or the region is not known."""
    patients: np.ndarray
    masks: Pixels | None
    """Each (C, M, M), of 0 and 1."""

    def sample(self, most: int) -> np.ndarray:
        """Indices spread evenly over the films."""
        return np.arange(0, len(self.truth), math.ceil(len(self.truth) / most))


class Finetuning(Objective):
    def __init__(
        self, network: Transferred, train: LabelledFilms, val: LabelledFilms, settings: FinetuneSettings
    ) -> None:
        super().__init__()
        self.network, self.train_set, self.val_set, self.settings = network, train, val, settings
        self.films = Films(train.pixels, settings.augment)
        # Whole repeats, so that no image counts for more than another.
        self.size = len(train.truth) * math.ceil(settings.min_epoch_images / len(train.truth))
        # Starting at each finding's base rate saves the first epochs from learning only that.
        network.net.classify.bias = nn.Parameter(torch.from_numpy(_base_rates(train)).float().logit())

    def load(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        indices = indices % len(self.train_set.truth)
        batch = self.films.load(indices, random) | _truth(self.train_set, indices)
        if not self.settings.mirror:
            batch["affine"][is_mirrored(batch["affine"]), :, 0] *= -1
        return batch

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        size = self.network.image_size
        maps = self.network(self.films.images(batch, size))
        if "masks" not in batch:
            return classification_loss(maps, batch["truth"])
        masks = warp(batch["masks"].float(), batch["affine"], size) >= 0.5
        return segmentation_loss(maps, masks, batch["truth"] >= 0)

    def observe_validation(self) -> tuple[np.ndarray, np.ndarray]:
        """Each validation image's logits (N, C), and its Dice, which is NaN without a mask that marks something."""
        films, logits, overlaps = Films(self.val_set.pixels), [], []

        def load(indices: np.ndarray) -> Batch:
            return films.load(indices) | _truth(self.val_set, indices)

        for batch in loaded_ahead(load, workers.own_batches(len(films), self.settings.batch_size), workers.device()):
            maps = self.network(films.images(batch, self.network.image_size))
            logits.append(self.network.scores(maps).cpu().numpy())
            overlaps.append(_dice(maps, batch["masks"]) if "masks" in batch else np.full_like(logits[-1], np.nan))
        return workers.gather_rows(logits), workers.gather_rows(overlaps)

    def validate(self) -> dict[str, float | None]:
        logits, overlaps = self.observe_validation()
        if self.val_set.masks is None:
            score = mean_auc(self.val_set.truth, logits)
            return {"score": score, "val_mean_auc": score}
        score = None if np.isnan(overlaps).all() else float(mean_of_defined(overlaps.ravel()))
        return {"score": score, "val_dice": score}


def _base_rates(films: LabelledFilms) -> np.ndarray:
    """For each finding, the share of images that have it, or of pixels for a segmenter. Never 0 or 1."""
    if films.masks is None:
        return ((films.truth == 1).sum(0) + 0.5) / ((films.truth >= 0).sum(0) + 1)
    return films.masks[films.sample(_BASE_RATE_MASKS)].mean((0, 2, 3)).clip(0.01, 0.99)


def _truth(films: LabelledFilms, indices: np.ndarray) -> Batch:
    batch = {"truth": torch.from_numpy(films.truth[indices])}
    return batch if films.masks is None else batch | {"masks": torch.from_numpy(films.masks[indices])}


def _dice(maps: Tensor, masks: Tensor) -> np.ndarray:
    drawn = functional.interpolate(maps.sigmoid(), masks.shape[2:], mode="bilinear") >= 0.5
    return dice(*(area.sum((2, 3)).cpu().numpy() for area in (drawn & masks.bool(), drawn, masks)))
