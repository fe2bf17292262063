"""The fine-label stage: train the predictor, then calibrate and choose thresholds on validation data."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors.numpy import load, save_file

from firstread.core import storage
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.drafting import DecisionRule, Vocabulary
from firstread.inference.folder import CALIBRATION, DECISION
from firstread.metrics.calibration import Calibration
from firstread.models.finder import Finder
from firstread.models.fine_labels import FineHead, Pyramids
from firstread.models.predictor import Predictor, save_label_network
from firstread.pipeline.executor import Executor
from firstread.pipeline.monitor import training_monitor
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.pipeline.pretrain import load_finder, open_films
from firstread.reports import LabelledReport
from firstread.settings import Settings
from firstread.settings.drafts import DraftSettings
from firstread.training import workers
from firstread.training.films import Films
from firstread.training.fine_labels import HeadTraining, PyramidTraining, collect_cases
from firstread.training.loop import Objective, fit, loaded_ahead
from firstread.training.supervision import truth_of

_VALIDATION = "validation.safetensors"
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
        use_pyramids = schedule.network == "pyramid" and bool(vocabulary.labels)
        network, objective = (self._pyramids if use_pyramids else self._head)(finder, vocabulary, reports)
        history = []
        # A tiny archive may have no case of any label.
        if objective.size >= workers.worker_count():
            history = fit(objective, schedule, storage.join(self.plan.labels, "checkpoints"), report).history
        predictor = Predictor(finder, network, vocabulary.fine_labels, workers.device())
        validation = self._validation_scores(predictor, reports)
        if workers.rank() == 0:
            with storage.new_folder(storage.join(self.plan.labels, "network"), marker=SUMMARY) as local:
                save_label_network(network, local)
                storage.write_json(local / SUMMARY, {"vocabulary": self.vocabulary, "history": history})
                save_file(validation, local / _VALIDATION)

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
        pyramids = Pyramids(vocabulary.fine_labels, finder.findings, labels.vgg, labels.resnet, pretrained=True)
        core = [finder.findings[column] for column in pyramids.core_findings.tolist()]
        splits = []
        for split in _SPLITS:
            truth = [truth_of(reports[split], core, uncertain="skip"), vocabulary.encode(reports[split])]
            splits.append((Films(self.shards.pixels(split), "ffl"), np.concatenate(truth, 1)))
        return pyramids, PyramidTraining(pyramids, finder.backbone.image_size, *splits)

    def _validation_scores(self, predictor: Predictor, reports: _Reports) -> dict[str, np.ndarray]:
        """Computed as inference will compute them, since calibration and thresholds are fitted to these numbers."""
        films, size = Films(self.shards.pixels("val")), predictor.finder.backbone.image_size
        batches = loaded_ahead(films.load, workers.own_batches(len(films), 16), workers.device())
        outputs = [predictor(films.images(batch, size))[:2] for batch in batches]
        logits, details = (workers.gather_rows([each[part] for each in outputs]) for part in (0, 1))
        findings, seen = predictor.finder.findings, predictor.finder.seen.tolist()
        train, val = (truth_of(reports[split], findings) for split in _SPLITS)
        calibration = Calibration.fit(logits, val, train, seen)
        probabilities = calibration.probabilities(logits)
        return {
            "probabilities": probabilities,
            "fine_probabilities": np.ascontiguousarray(predictor.fine_probabilities(probabilities, details)),
            "training_cases": (train == 1).sum(0) * np.array(seen),
            **{name: np.array(values) for name, values in msgspec.structs.asdict(calibration).items()},
        }


def train_labels(shards: Shards, settings: Settings, plan: Plan, executor: Executor) -> None:
    patients = shards.rows("train")["patient_id"].to_pylist()
    vocabulary = Vocabulary.build(shards.reports("train"), patients, shards.lexicon(), settings.drafts.min_patients)
    task, is_quick = LabelTask(shards, settings, plan, vocabulary.to_dict()), settings.labels.network == "head"
    with training_monitor("Fine labels", storage.join(plan.labels, "tensorboard"), quiet_epochs=is_quick) as monitor:
        executor.train(task, folder=plan.labels, on_report=monitor)


class Validation:
    """The validation split, with the scores that the finished stage gave it."""

    def __init__(self, shards: Shards, plan: Plan) -> None:
        network, lexicon = storage.join(plan.labels, "network"), shards.lexicon()
        self.scores = load(storage.read_bytes(storage.join(network, _VALIDATION)))
        self.vocabulary = Vocabulary.from_dict(storage.read_json(storage.join(network, SUMMARY))["vocabulary"], lexicon)
        self.reports = shards.reports("val")
        self.patients = np.array(shards.rows("val")["patient_id"].to_pylist())
        self._findings = list(lexicon.findings)
        self._targets, self._fine_targets = truth_of(self.reports, self._findings), self.vocabulary.encode(self.reports)

    def rule(self, settings: DraftSettings, rows: np.ndarray | slice = slice(None)) -> DecisionRule:
        return DecisionRule.fit(
            lexicon=self.vocabulary.lexicon,
            findings=self._findings,
            probabilities=self.scores["probabilities"][rows],
            targets=self._targets[rows],
            vocabulary=self.vocabulary,
            fine_probabilities=self.scores["fine_probabilities"][rows],
            fine_targets=self._fine_targets[rows],
            training_cases=dict(zip(self._findings, self.scores["training_cases"].tolist(), strict=True)),
            settings=settings,
            patient_ids=self.patients[rows].tolist(),
        )


def choose_thresholds(shards: Shards, settings: Settings, plan: Plan) -> None:
    validation = Validation(shards, plan)
    calibration = {name: validation.scores[name].tolist() for name in Calibration.__struct_fields__}
    with storage.new_folder(plan.thresholds, marker=DECISION) as local:
        storage.write_json(local / CALIBRATION, calibration)
        storage.write_json(local / DECISION, validation.rule(settings.drafts).to_dict())
