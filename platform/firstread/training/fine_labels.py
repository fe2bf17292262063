"""The objectives of the two fine-label predictors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from firstread.metrics.classification import mean_auc
from firstread.models.ffl import FineHead, Pyramids
from firstread.models.mavl import Finder
from firstread.models.mavl.losses import masked_mean, supervised_loss
from firstread.models.precision import autocast
from firstread.training import workers
from firstread.training.films import Films
from firstread.training.loop import Batch, Objective, loaded_ahead

MAX_HEAD_IMAGES = 50_000
"""The head is small, and its examples are held in memory."""
_BATCH = 16


class Cases(NamedTuple):
    """One row for each image and finding that is present in it."""

    features: np.ndarray
    finding: np.ndarray
    truth: np.ndarray
    """(N, F), with the labels of other findings skipped."""


@torch.no_grad()
def collect_cases(finder: Finder, films: Films, truth: np.ndarray, head: FineHead) -> Cases:
    """MAVL is frozen by now, so its features of each case are computed once. `truth` is (N, F)."""
    owner = head.owner.cpu().numpy()
    owns = owner == np.arange(len(finder.findings))[:, None]
    rows = np.flatnonzero((truth == 1).any(1))
    rows = rows[:: -(-len(rows) // MAX_HEAD_IMAGES) or 1]
    batches = [rows[places] for places in workers.own_batches(len(rows), _BATCH)]
    parts = [Cases(np.empty((0, finder.classifier.in_features), np.float16), owner[:0], truth[:0])]
    for indices, batch in zip(batches, loaded_ahead(films.load, batches, workers.device()), strict=True):
        with autocast(workers.device()):
            features = finder(films.features(batch, finder.backbone), finder.texts).features
        image, finding = np.nonzero((truth[indices] == 1) @ owns.T)
        known = np.where(owns[finding], truth[indices][image], -1).astype(np.int8)
        parts.append(Cases(features[image, finding].half().cpu().numpy(), finding, known))
    return Cases(*(workers.gather_rows(list(column)) for column in zip(*parts, strict=True)))


class HeadTraining(Objective):
    def __init__(self, head: FineHead, train: Cases, val: Cases) -> None:
        super().__init__()
        self.head, self.cases, self.val_cases, self.size = head, train, val, len(train.finding)

    def load(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        return {name: torch.from_numpy(values[indices]) for name, values in self.cases._asdict().items()}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        yes = self.head.log_probabilities(batch["features"], batch["finding"])
        no = (-torch.expm1(yes)).clamp(min=1e-6).log()
        judged = (batch["truth"] >= 0) & self.head.has_modifier.any(1)
        return {"loss": masked_mean(-torch.where(batch["truth"] == 1, yes, no), judged)}

    def validate(self) -> dict[str, float | None]:
        cases = {name: torch.from_numpy(each).to(workers.device()) for name, each in self.val_cases._asdict().items()}
        loss = self(cases)["loss"].item()
        return {"score": -loss, "val_loss": loss}


class PyramidTraining(Objective):
    """Both networks learn from the same batches. They share no weight, so each learns as it would alone."""

    def __init__(
        self, pyramids: Pyramids, image_size: int, train: tuple[Films, np.ndarray], val: tuple[Films, np.ndarray]
    ) -> None:
        """Each split's truth has the core findings' columns, then the labels'."""
        super().__init__()
        self.pyramids, self.image_size = pyramids, image_size
        (self.films, self.truth), (self.val_films, self.val_truth) = train, val
        self.size = len(self.films)

    def load(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        return self.films.load(indices, random) | {"truth": torch.from_numpy(self.truth[indices])}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.pyramids(self.films.images(batch, self.image_size))
        core, fine = map(supervised_loss, logits, batch["truth"].split([each.shape[1] for each in logits], 1))
        return {"loss": core + fine, "core": core, "fine": fine}

    def validate(self) -> dict[str, float | None]:
        films = self.val_films
        batches = loaded_ahead(films.load, workers.own_batches(len(films), _BATCH), workers.device())
        logits = [torch.cat(self.pyramids(films.images(batch, self.image_size)), 1).cpu().numpy() for batch in batches]
        score = mean_auc(self.val_truth, workers.gather_rows(logits))
        return {"score": score, "val_auc": score}
