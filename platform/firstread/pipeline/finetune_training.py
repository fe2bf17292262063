"""What each fine-tuning worker runs: the training loop, then calibration and thresholds on validation data."""

import re
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import torch

from firstread.core import storage
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.evaluation.lineage import cohorts_of
from firstread.metrics.calibration import Calibration
from firstread.models.precision import autocast
from firstread.models.transfer import Transferred
from firstread.pipeline.finetune_data import labelled_films
from firstread.pipeline.plan import SUMMARY
from firstread.pipeline.validation import Validation, with_calibration
from firstread.settings.drafts import DraftSettings
from firstread.settings.finetune import FinetuneSettings, Kind
from firstread.training import workers
from firstread.training.finetuning import Finetuning
from firstread.training.loop import fit

START, CHECKPOINTS, NETWORK = "start", "checkpoints", "network"
_SIDED = re.compile(r"left|right|dextro|levo|situs")


@dataclass(frozen=True)
class FinetuneTask:
    kind: Kind
    shards: Shards
    findings: list[str]
    settings: FinetuneSettings
    folder: str

    def __call__(self, report: Report) -> None:
        with storage.local_folder(storage.join(self.folder, START)) as local:
            network = Transferred.load(local)
        train, val = (labelled_films(self.kind, self.shards, split, self.findings) for split in ("train", "val"))
        settings = self._settings_for(network)
        objective = Finetuning(network, train, val, settings)
        progress = fit(objective, settings, storage.join(self.folder, CHECKPOINTS), report)
        with torch.no_grad(), autocast(workers.device()):
            logits, _ = objective.observe_validation()
        if workers.rank():
            return
        learnt = (train.truth == 1).any(0) & (train.truth == 0).any(0)
        calibration = Calibration.fit(logits, val.truth, train.truth, learnt)
        scores = with_calibration({"logits": logits}, calibration, (train.truth == 1).sum(0))
        validation, drafts = Validation(self.shards, self.findings, scores), DraftSettings()
        rule = validation.call_rule(drafts)
        splits = {"train": train, "val": val}
        summary = {
            "images": {split: len(films.truth) for split, films in splits.items()},
            "patients": {split: len(np.unique(films.patients)) for split, films in splits.items()},
            "cohorts": cohorts_of(self.shards),
            "images_seen": progress.images_seen,
            "trainable_parameters": sum(each.numel() for each in network.parameters() if each.requires_grad),
            "workers": workers.worker_count(),
            "best_epoch": progress.best_epoch,
            "not_assessed": rule.not_assessed,
            "validation_children": self.shards.summary.validation_children,
            "history": progress.history,
        }
        with storage.new_folder(storage.join(self.folder, NETWORK), marker=SUMMARY) as local:
            network.save(local)
            self.shards.view_check().save(local)
            validation.save(local, rule.to_dict(), rule, validation.triage(rule, drafts))
            storage.write_json(local / SUMMARY, msgspec.to_builtins(summary))

    def _settings_for(self, network: Transferred) -> FinetuneSettings:
        settings = self.settings
        mirror = settings.mirror and not any(map(_SIDED.search, self.findings))
        return replace(settings, backbone_rate_factor=network.backbone_rate_factor(settings), mirror=mirror)
