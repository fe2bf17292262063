"""The fine-label stage: train the predictor, then score and calibrate the validation split."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file

from firstread.core import storage
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.drafting import Vocabulary
from firstread.inference.reader import RAW_SCORES, raw_scores_of
from firstread.models.ffl import FineHead, Pyramids
from firstread.models.mavl import Finder
from firstread.models.predictor import Predictor, save_label_network
from firstread.pipeline.executor import Executor
from firstread.pipeline.index import archive_vocabulary
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.pipeline.pretrain import load_finder, open_films
from firstread.pipeline.training_log import training_log
from firstread.pipeline.validation import VALIDATION, calibrate, inherit_calibration, with_calibration
from firstread.reports import LabelledReport
from firstread.settings import Settings
from firstread.training import workers
from firstread.training.films import Films
from firstread.training.fine_labels import HeadTraining, PyramidTraining, collect_cases
from firstread.training.loop import Objective, fit, loaded_ahead

_SPLITS = ("train", "val")
_Reports = dict[str, list[LabelledReport]]


@dataclass(frozen=True)
class LabelTask:
    """What each training worker runs."""

    shards: Shards
    settings: Settings
    plan: Plan
    vocabulary: dict[str, Any]

    def __call__(self, report: Report) -> None:
        schedule, vocabulary = self.settings.labels, Vocabulary.from_dict(self.vocabulary, self.shards.lexicon())
        finder = load_finder(self.plan.pretrain).to(workers.device())
        reports = {split: self.shards.reports(split) for split in _SPLITS}
        torch.manual_seed(schedule.seed)
        use_pyramids = (
            schedule.network == "pyramid" and bool(vocabulary.labels) and "reports" in self.shards.summary.kinds
        )
        network, objective = (self._pyramids if use_pyramids else self._head)(finder, vocabulary, reports)
        history = []
        # A tiny archive may have no case of any label.
        if objective.size >= workers.worker_count():
            history = fit(objective, schedule, storage.join(self.plan.labels, "checkpoints"), report).history
        predictor = Predictor(finder, network, vocabulary.fine_labels, workers.device())
        validation = self._validation_scores(predictor)
        if workers.rank() == 0:
            with storage.new_folder(storage.join(self.plan.labels, "network"), marker=SUMMARY) as local:
                save_label_network(network, local)
                storage.write_json(local / SUMMARY, {"vocabulary": self.vocabulary, "history": history})
                save_file(validation, local / VALIDATION)

    def _head(self, finder: Finder, vocabulary: Vocabulary, reports: _Reports) -> tuple[FineHead | Pyramids, Objective]:
        head, cases = FineHead(vocabulary.fine_labels, finder.findings, finder.classifier.in_features), []
        for split in _SPLITS:
            with open_films(
                self.shards, split, self.settings, finder.backbone, self.plan.cache, lambda _: None
            ) as films:
                cases.append(collect_cases(finder, films, vocabulary.encode(reports[split]), head))
        return head, HeadTraining(head, *cases)

    def _pyramids(
        self, finder: Finder, vocabulary: Vocabulary, reports: _Reports
    ) -> tuple[FineHead | Pyramids, Objective]:
        labels = self.settings.labels
        pyramids = Pyramids(vocabulary.fine_labels, finder.findings, labels.vgg, labels.resnet)
        core = [finder.findings[column] for column in pyramids.core_findings.tolist()]
        splits = []
        for split in _SPLITS:
            truth = [self.shards.annotations(split).truth(core, "skip"), vocabulary.encode(reports[split])]
            splits.append((Films(self.shards.pixels(split), "ffl"), np.concatenate(truth, 1)))
        return pyramids, PyramidTraining(pyramids, finder.backbone.image_size, *splits)

    def _validation_scores(self, predictor: Predictor) -> dict[str, np.ndarray]:
        """Computed as inference will compute them, since calibration and thresholds are fitted to these numbers."""
        films, size = Films(self.shards.pixels("val")), predictor.finder.backbone.image_size
        batches = loaded_ahead(films.load, workers.own_batches(len(films), 16), workers.device())
        kept = [raw_scores_of(predictor(films.images(batch, size))) for batch in batches]
        raw = {name: workers.gather_rows([each[name] for each in kept]) for name in RAW_SCORES}
        findings, seen = predictor.finder.findings, predictor.finder.seen.tolist()
        train, val = map(self.shards.annotations, _SPLITS)
        calibration, cases = calibrate(raw["logits"], findings, train, val, seen), (train.truth(findings) == 1).sum(0)
        if self.settings.start_from:
            unlearnt = (cases == 0) & ~np.array(calibration.calibrated)
            inherit_calibration(calibration, findings, unlearnt, self.settings.start_from)
        return with_calibration(raw, calibration, cases * np.array(seen), predictor)


def train_labels(shards: Shards, settings: Settings, plan: Plan, executor: Executor) -> None:
    vocabulary = archive_vocabulary(shards, settings.drafts, settings.start_from)
    task, is_quick = LabelTask(shards, settings, plan, vocabulary.to_dict()), settings.labels.network == "head"
    with training_log("Fine labels", storage.join(plan.labels, "tensorboard"), quiet_epochs=is_quick) as log:
        executor.train(task, folder=plan.labels, on_report=log, settings=settings)
