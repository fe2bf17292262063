"""What each fine-tuning worker runs: the training loop, then calibration and thresholds on validation data."""

import re
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import torch

from firstread.core import storage
from firstread.core.progress import Report
from firstread.drafting.evidence import Evidence
from firstread.drafting.labels import is_critical
from firstread.inference.finetuned import Cuts
from firstread.inference.folder import CALIBRATION, DECISION
from firstread.lexicon import Lexicon
from firstread.metrics import thresholds as choose
from firstread.metrics.calibration import Calibration
from firstread.models.precision import autocast
from firstread.models.transferred import Transferred
from firstread.pipeline.finetune_data import Prepared
from firstread.pipeline.plan import SUMMARY
from firstread.settings.drafts import DraftSettings
from firstread.settings.finetune import FinetuneSettings
from firstread.training import workers
from firstread.training.finetuning import Finetuning, LabelledFilms
from firstread.training.loop import fit

START, CHECKPOINTS, NETWORK = "start", "checkpoints", "network"
_SIDED = re.compile(r"left|right|dextro|levo|situs")


def fit_cuts(findings: list[str], probabilities: np.ndarray, val: LabelledFilms, train_truth: np.ndarray) -> Cuts:
    """A finding is called only on the evidence that a draft would need, and a critical one is denied as warily."""
    needs, lexicon = DraftSettings(), Lexicon.load()
    training_cases = dict(zip(findings, (train_truth == 1).sum(0).tolist(), strict=True))
    cuts = Cuts(seen=[name for name in findings if training_cases[name]])
    thresholds = choose.pooled_f1_thresholds(val.truth, probabilities).tolist()
    for name, truth, scores, threshold in zip(findings, val.truth.T, probabilities.T, thresholds, strict=True):
        evidence = Evidence(truth, scores, val.patients)
        critical = name in lexicon.findings and is_critical(name, lexicon)
        if reason := evidence.shortfall(training_cases[name], critical, needs):
            cuts.not_assessed[name] = reason
            continue
        cuts.thresholds[name] = threshold
        if critical:
            cuts.rule_outs[name] = evidence.rule_out(threshold, needs)
    return cuts


@dataclass(frozen=True)
class FinetuneTask:
    data: Prepared
    findings: list[str]
    settings: FinetuneSettings
    folder: str

    def __call__(self, report: Report) -> None:
        with storage.local_folder(storage.join(self.folder, START)) as local:
            network = Transferred.load(local)
        train, val, settings = self.data.train, self.data.val, self._settings_for(network)
        objective = Finetuning(network, train, val, settings)
        progress = fit(objective, settings, storage.join(self.folder, CHECKPOINTS), report)
        with torch.no_grad(), autocast(workers.device()):
            logits, _ = objective.observe_validation()
        if workers.rank():
            return
        calibration = Calibration.fit(
            logits, val.truth, train.truth, (train.truth == 1).any(0) & (train.truth == 0).any(0)
        )
        cuts = fit_cuts(self.findings, calibration.probabilities(logits), val, train.truth)
        splits = {"train": train, "val": val}
        summary = {
            "images": {split: len(films.truth) for split, films in splits.items()},
            "patients": {split: len(np.unique(films.patients)) for split, films in splits.items()},
            "images_seen": progress.images_seen,
            "trainable_parameters": sum(each.numel() for each in network.parameters() if each.requires_grad),
            "workers": workers.worker_count(),
            "best_epoch": progress.best_epoch,
            "not_assessed": cuts.not_assessed,
            "history": progress.history,
        }
        with storage.new_folder(storage.join(self.folder, NETWORK), marker=SUMMARY) as local:
            network.save(local)
            self.data.view_check.save(local)
            for name, content in ((CALIBRATION, calibration), (DECISION, cuts), (SUMMARY, summary)):
                storage.write_json(local / name, msgspec.to_builtins(content))

    def _settings_for(self, network: Transferred) -> FinetuneSettings:
        settings = self.settings
        slower = settings.transformer_rate_factor if network.net.backbone.is_transformer else 1
        mirror = settings.mirror and not any(map(_SIDED.search, self.findings))
        return replace(settings, backbone_rate_factor=settings.backbone_rate_factor * slower, mirror=mirror)
