"""MAVL's pretraining objective: the supervised, contrastive and location losses."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from firstread.metrics.classification import case_counts, cases_needed, mean_auc
from firstread.models.mavl import Finder, losses
from firstread.models.precision import autocast
from firstread.reports.triplets import POSITIONS
from firstread.settings.training import PretrainSettings
from firstread.training import workers
from firstread.training.augment import is_mirrored
from firstread.training.drawn_regions import patches_under
from firstread.training.films import Films
from firstread.training.loop import Batch, Objective, loaded_ahead
from firstread.training.painting import Spot, paint_nodule
from firstread.training.regions import patch_regions, patches_near, patches_of_right_lung
from firstread.training.sampling import Sampler
from firstread.training.supervision import MIRRORED_POSITIONS, Supervision

MIN_SEEN_CASES = 3
"""With fewer cases a finding is left to its description, since the supervised head would only learn to deny it."""
_VALIDATION_BATCH = 16


class Pretraining(Objective):
    position_texts: Tensor
    learnt_texts: Tensor

    def __init__(
        self,
        finder: Finder,
        position_texts: Tensor,
        train: tuple[Films, Supervision],
        val: tuple[Films, Supervision],
        settings: PretrainSettings,
        withheld: Collection[str] = (),
        weights: np.ndarray | None = None,
    ) -> None:
        """`weights` says how often an epoch shows each image. Findings that `finder` has already seen stay seen."""
        super().__init__()
        self.finder, self.settings = finder, settings
        (self.films, self.taught), (self.val_films, self.val_taught) = train, val
        self.sampler = Sampler(np.ones(len(self.films)) if weights is None else weights)
        self.size = self.sampler.size
        self.withheld = np.isin(finder.findings, list(withheld))
        cases = (self.taught.truth[slice(None) if weights is None else weights > 0] == 1).sum(0)
        inherited = finder.seen.cpu().numpy() & ~self.withheld
        self.seen = (cases[:-1] >= min(MIN_SEEN_CASES, max(1, cases[:-1].max()))) & ~self.withheld | inherited
        finder.seen.copy_(torch.from_numpy(self.seen))
        # Where every query bears on every other, all are asked in training as at inference.
        self.rows = np.flatnonzero([*(self.seen | (not finder.independent)), True])
        self.learnable = np.append(self.seen, True)[self.rows]
        self.draw_weights = np.sqrt(cases[self.rows] + 1.0)
        self.register_buffer("position_texts", finder.position_vectors(position_texts), persistent=False)
        self.register_buffer("learnt_texts", finder.texts[self.rows], persistent=False)
        self.site_offsets = self.taught.site_offsets()[:, self.rows]
        unknown = np.append(inherited & (self.taught.truth[:, :-1] < 0).all(0), False)[self.rows]
        self.teacher = self._start_probabilities(unknown) if unknown.any() and settings.distillation else None

    @torch.no_grad()
    def _start_probabilities(self, wanted: np.ndarray) -> np.ndarray:
        """What the untouched network says of each training image, (N, R), and -1 for the rows that are not wanted."""
        finder, films, found = self.finder.eval(), self.films, []
        for batch in loaded_ahead(films.load, workers.own_batches(len(films), _VALIDATION_BATCH), workers.device()):
            with autocast(workers.device(), self.settings.precision):
                logits = finder(films.features(batch, finder.backbone), finder.texts[self.rows]).logits
            found.append(logits.float().sigmoid().half().cpu().numpy())
        return np.where(wanted, workers.gather_rows(found), -1)

    def load(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        indices = self.sampler.images(indices, random)
        batch = self.films.load(indices, random)
        truth, positions = self.taught.truth[indices], self.taught.positions(indices)
        spots = self._paint(indices, batch, truth, positions, random)
        drawn = {cell: region for cell, region in self.taught.regions(indices).items() if self.seen[cell[1]]}
        truth = np.where(self.learnable, truth[:, self.rows], -1).astype(np.int8)
        positions = positions[:, self.rows] & self.learnable[:, None]
        asked, count = np.tile(np.arange(len(self.rows)), (len(indices), 1)), self.settings.sampled_findings
        if count and count < len(self.rows) and self.finder.independent:
            # Present findings first, then absent ones, common ones more often; skipped ones only to fill up.
            keys = np.log(self.draw_weights) + random.gumbel(size=truth.shape) + 100.0 * truth
            for image, column in drawn:
                keys[image, self.rows == column] += 300.0
            asked = np.argsort(-keys, 1)[:, :count]
            positions = np.take_along_axis(positions, asked[..., None], 1)
            batch["asked"] = torch.from_numpy(asked)
        if self.settings.region_weight:
            affine, grid = batch["affine"], self.finder.backbone.grid
            batch["regions"] = torch.from_numpy(positions).float() @ patch_regions(affine, grid).float() > 0
            for (image, column), region in drawn.items():
                batch["regions"][image, self.rows[asked[image]] == column] = patches_under(region, affine[image], grid)
            for (image, column), spot in spots.items():
                batch["regions"][image, self.rows[asked[image]] == column] = patches_near(spot, affine[image], grid)
        if self.settings.side_weight:
            lungs = np.where(self.learnable[:, None], self.taught.lungs[indices][:, self.rows], -1)
            batch["lungs"] = torch.from_numpy(np.take_along_axis(lungs, asked[..., None], 1))
            batch["on_right"] = patches_of_right_lung(batch["affine"], self.finder.backbone.grid)
        if len(self.site_offsets) > 1:
            batch["offsets"] = torch.from_numpy(
                np.take_along_axis(self.site_offsets[self.taught.sites[indices]], asked, 1)
            )
        if self.teacher is not None:
            batch["teacher"] = torch.from_numpy(np.take_along_axis(self.teacher[indices], asked, 1)).float()
        mirrored = is_mirrored(batch["affine"]).numpy()
        positions[mirrored] = _mirror(positions[mirrored])
        return batch | {"truth": torch.from_numpy(truth), "positions": torch.from_numpy(positions)}

    def _paint(
        self, indices: np.ndarray, batch: Batch, truth: np.ndarray, positions: np.ndarray, random: np.random.Generator
    ) -> dict[tuple[int, int], Spot]:
        """Changes the pixels and the labels in place. Cached features have no pixels to paint."""
        share = self.settings.painted_nodules
        if "pixels" not in batch or not share or not self.seen[column := self.finder.findings.index("nodule")]:
            return {}
        spots, parents = {}, np.flatnonzero(np.isin(self.finder.findings, self.taught.ancestors("nodule"))).tolist()
        for image in np.flatnonzero((random.random(len(truth)) < share) & (truth[:, column] == 0)).tolist():
            spots[image, column] = spot = paint_nodule(batch["pixels"][image].numpy(), random)
            truth[image, [column, *parents]] = 1
            truth[image, -1] = 0 if self.taught.is_reported[indices[image]] else -1
            positions[image, column, POSITIONS.index(spot.position)] = True
        return spots

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        finder, settings, truth, asked = self.finder, self.settings, batch["truth"], batch.get("asked")
        features = self.films.features(batch, finder.backbone)
        answers = finder(features, self.learnt_texts, asked, need_weights="regions" in batch or "lungs" in batch)
        position_scores = finder.position_scores(answers.features, self.position_texts)
        logits = answers.logits + batch["offsets"] if "offsets" in batch else answers.logits
        parts = {
            "contrastive": finder.contrastive_loss(answers.similarity, truth),
            "supervised": losses.supervised_loss(logits, truth if asked is None else truth.gather(1, asked)),
            "location": losses.location_loss(position_scores, batch["positions"]),
        }
        if "regions" in batch:
            strays = torch.stack([losses.region_loss(each, batch["regions"]) for each in answers.maps])
            parts["location"] = parts["location"] + settings.region_weight * strays.mean()
        if "lungs" in batch:
            sides = losses.side_loss(answers.maps[-1], batch["on_right"], batch["lungs"])
            parts["location"] = parts["location"] + settings.side_weight * sides
        if "teacher" in batch:
            each = functional.binary_cross_entropy_with_logits(
                answers.logits.float(), batch["teacher"].clamp(0), reduction="none"
            )
            parts["distillation"] = losses.masked_mean(each, batch["teacher"] >= 0)
        weights = {"contrastive": settings.alpha, "supervised": settings.beta, "location": settings.gamma}
        weights["distillation"] = settings.distillation
        return {"loss": torch.stack([weights[name] * part for name, part in parts.items()]).sum(), **parts}

    def validate(self) -> dict[str, float | None]:
        finder, films = self.finder, self.val_films
        batches = workers.own_batches(len(films), _VALIDATION_BATCH)
        logits, placed = [], []
        for indices, batch in zip(batches, loaded_ahead(films.load, batches, workers.device()), strict=True):
            found = finder.find(films.features(batch, finder.backbone))
            logits.append(found.logits.float().cpu().numpy())
            best = finder.position_scores(found.features, self.position_texts).argmax(-1, keepdim=True).cpu().numpy()
            positions = self.val_taught.positions(indices)[:, :-1] & self.seen[:, None]
            placed.append(np.take_along_axis(positions, best, -1)[positions.any(-1), 0])
        scores, right = workers.gather_rows(logits), workers.gather_rows(placed)
        seen_auc = self._mean_auc(scores, self.seen)
        return {
            "score": seen_auc,
            "val_auc": seen_auc,
            "val_withheld_auc": self._mean_auc(scores, self.withheld),
            "val_location": float(right.mean()) if len(right) else None,
        }

    def _mean_auc(self, scores: np.ndarray, findings: np.ndarray) -> float | None:
        """Within each site, since pooled scores would reward telling hospitals apart. Sites count by their images."""
        truth, sites = self.val_taught.reference[:, findings], self.val_taught.sites
        each = [
            (mean_auc(truth[sites == site], scores[sites == site][:, findings]), (sites == site).sum())
            for site in np.unique(sites)
        ]
        defined = [(auc, images) for auc, images in each if auc is not None]
        return (
            float(np.average([auc for auc, _ in defined], weights=[images for _, images in defined]))
            if defined
            else None
        )

    def left_out_of_validation(self) -> list[str]:
        """The seen and the withheld findings that have too few validation cases to join their mean."""
        counts, names = case_counts(self.val_taught.reference), np.array(self.finder.findings)
        groups = self.seen, self.withheld
        return [name for group in groups for name in names[group & (counts < cases_needed(counts[group]))].tolist()]


def _mirror(positions: np.ndarray) -> np.ndarray:
    # A product and not a permutation, since the left lung has no middle lobe.
    return positions @ np.eye(positions.shape[-1], dtype=bool)[MIRRORED_POSITIONS]
