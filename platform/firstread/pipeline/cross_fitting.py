"""Lets a small archive validate on its training patients too, through networks that have not learnt from them.

Each fold's network learns from the other patients alone. Its scores are not on the real model's scale, so what is kept
is each film's rank among its site's validation films. The real model has learnt from more, and should rank no worse.

FOLDER/0/, FOLDER/1/  a pretraining stage for each fold
FOLDER/ranks/         the result
"""

from dataclasses import dataclass, replace

import numpy as np
from safetensors.numpy import save_file

from firstread.core import storage
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.models.mavl import Finder
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import FOLDS, RANKS, SUMMARY, Plan, fold_epochs
from firstread.pipeline.pretrain import load_finder, open_films, pretrain
from firstread.pipeline.stages import is_finished, seal
from firstread.settings import Settings
from firstread.training import workers
from firstread.training.films import finding_logits

_FEWEST_FILMS = 50
"""Fewer validation films at a site give too coarse a scale to rank against."""


def patient_folds(shards: Shards) -> np.ndarray:
    """The fold of each training film."""
    return np.unique(shards.column("train", "patient_id").to_pylist(), return_inverse=True)[1] % FOLDS


def ranks_within_sites(
    scores: np.ndarray, sites: np.ndarray, reference: np.ndarray, reference_sites: np.ndarray
) -> np.ndarray:
    """Where each of (N, C) scores lies among its site's reference scores, from 0 to 1. NaN for a site with too few."""
    ranks = np.full(scores.shape, np.nan, dtype=np.float32)
    for site in np.unique(sites):
        if len(ordered := np.sort(reference[reference_sites == site], 0)) >= _FEWEST_FILMS:
            rows, levels = sites == site, np.linspace(0, 1, len(ordered))
            ranks[rows] = np.transpose(
                [np.interp(*pair, levels) for pair in zip(scores[rows].T, ordered.T, strict=True)]
            )
    return ranks


@dataclass(frozen=True)
class _RankTask:
    """What each training worker runs."""

    shards: Shards
    settings: Settings
    plan: Plan

    def __call__(self, report: Report) -> None:
        folds, (sites, val_sites) = patient_folds(self.shards), map(self._sites, ("train", "val"))
        ranks = np.empty((len(folds), len(self.shards.lexicon().findings)), dtype=np.float32)
        for fold in range(FOLDS):
            finder = load_finder(storage.join(self.plan.folds, str(fold))).to(workers.device())
            rows = np.flatnonzero(folds == fold)
            held_out, val = self._logits(finder, "train", rows), self._logits(finder, "val", np.arange(len(val_sites)))
            ranked = ranks_within_sites(held_out, sites[rows], val, val_sites)
            ranks[rows] = np.where(finder.seen.cpu().numpy(), ranked, np.nan)
        if workers.rank() == 0:
            with storage.new_folder(self.plan.ranks, marker=SUMMARY) as local:
                save_file({"ranks": ranks}, local / RANKS)
                storage.write_json(local / SUMMARY, {"folds": FOLDS})

    def _sites(self, split: str) -> np.ndarray:
        return self.shards.column(split, "_site").to_numpy()

    def _logits(self, finder: Finder, split: str, rows: np.ndarray) -> np.ndarray:
        with open_films(self.shards, split, self.settings, finder.backbone, self.plan.cache, lambda _: None) as films:
            return finding_logits(finder, films, rows, self.settings.pretrain.precision)


def cross_fit(shards: Shards, settings: Settings, plan: Plan, executor: Executor) -> None:
    shorter = replace(settings, pretrain=replace(settings.pretrain, epochs=fold_epochs(settings)))
    for fold in range(FOLDS):
        folder = storage.join(plan.folds, str(fold))
        if not is_finished(network := storage.join(folder, "network"), SUMMARY):
            title, held_out = f"Cross-fitting, fold {fold + 1} of {FOLDS}", patient_folds(shards) == fold
            pretrain(shards, shorter, folder, plan.cache, executor, title=title, held_out=held_out)
            seal(network)
    executor.train(_RankTask(shards, settings, plan), folder=plan.folds, on_report=lambda _: None, settings=settings)
    seal(plan.ranks)
