"""The main job: every stage in order, skipping those already done with the same inputs and settings.

A stage's module is imported only when the stage runs, so a rerun pays for neither torch nor Ray.
"""

from contextlib import nullcontext
from typing import Any, Literal

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.locks import locked
from firstread.core.progress import say
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.shards import Shards
from firstread.drafting.database import PATTERNS_FILE
from firstread.evaluation.files import METRICS, REPORT, scores_are_current
from firstread.inference import folder as model_files
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import SUMMARY, Plan, check_training_inputs
from firstread.pipeline.prepare import discard_shards, prepared
from firstread.pipeline.record import claim, with_preset, write_record
from firstread.pipeline.relabel import relabelled
from firstread.pipeline.stages import is_finished, seal
from firstread.pipeline.start import continued, training_lexicon
from firstread.settings import Settings
from firstread.settings.overrides import flatten

Stage = Literal["prepare", "pretrain", "train-labels", "index", "score"]


def run_stages(
    datasets: Datasets | None, out: storage.Location, settings: Settings, executor: Executor, until: Stage = "score"
) -> dict[str, Any] | None:
    """Do what `firstread run` does, on one table or several, or on phantoms if `datasets` is None.

    Return the content of metrics.json, or None if `until` stops the run before it is scored.
    """
    out, tables, settings = storage.absolute(out), dataset_list(datasets), continued(settings)
    if settings.start_from == storage.join(out, "model"):
        raise FirstreadError("--from names the model that this run would replace. Choose another --out.")
    if until != "prepare":
        check_training_inputs(settings, len(tables) or 1)
    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    with locked(out):
        try:
            return _RunStages(tables, out, settings, executor).until(until)
        except DamagedFile as error:
            if not error.location.startswith(f"{out}/shards/"):
                raise
            say(f"{error.location} is incomplete or damaged, so the shards are made again.")
            discard_shards(storage.join(out, "shards"))
            return _RunStages(tables, out, settings, executor).until(until)


def _is_due(stage: str, folder: str, marker: str) -> bool:
    if done := is_finished(folder, marker):
        say(f"{stage}: already done.")
    return not done


class _RunStages:
    def __init__(self, tables: list[str], out: str, settings: Settings, executor: Executor) -> None:
        self.out, self.settings, self.executor = out, settings, executor
        self.record, self.model = claim(out), storage.join(out, "model")
        shards = prepared(tables, storage.join(out, "shards"), settings.data, executor, settings.start_from)
        self.shards: Shards = shards
        self.plan = Plan.of(out, shards, settings)
        # A run that was stopped finishes with the labels that it began with.
        if not self._was_stopped(self.plan):
            lexicon = training_lexicon(settings.data, settings.start_from)
            self.shards = relabelled(shards, settings.data, lexicon, executor)
        if self.shards is not shards:
            self.plan = Plan.of(out, self.shards, settings)

    def until(self, stage: Stage) -> dict[str, Any] | None:
        shards, settings, plan = self.shards, self.settings, self.plan
        if stage == "prepare":
            return None
        self._write_record(with_preset(self.record, self.out, settings.preset))
        self._train(with_labels=stage != "pretrain")
        if stage == "pretrain":
            return None

        if not is_finished(plan.thresholds, model_files.DECISION):
            from firstread.pipeline.validation import choose_thresholds

            choose_thresholds(shards, settings, plan)
            seal(plan.thresholds)
        if stage == "train-labels":
            return None

        if _is_due("index", plan.patterns, PATTERNS_FILE):
            from firstread.pipeline.index import build_index

            build_index(shards, plan.patterns, settings.drafts, self.executor, settings.start_from)
            seal(plan.patterns)
        return None if stage == "index" else self._score()

    def _write_record(self, record: dict[str, Any]) -> None:
        write_record(self.out, record)
        self.record = record

    def _finished_model(self) -> model_files.Manifest | None:
        try:
            return model_files.read_manifest(self.model) if self.record.get("scored") else None
        except FirstreadError:
            return None

    def _was_stopped(self, plan: Plan) -> bool:
        """Whether training began with these settings, and has not yet become the folder's model."""
        if not storage.exists(plan.pretrain):
            return False
        pretrained, labelled = (storage.join(stage, "network") for stage in (plan.pretrain, plan.labels))
        if not (model := self._finished_model()) or not all(
            is_finished(each, SUMMARY) for each in (pretrained, labelled)
        ):
            return True
        return bool(model.training.get("pretrain") != storage.read_json(storage.join(pretrained, SUMMARY)))

    def _train(self, *, with_labels: bool) -> None:
        """The workers start while this process builds the network, and serve every stage."""
        shards, settings, plan, executor = self.shards, self.settings, self.plan, self.executor
        pretrained, labelled = (storage.join(stage, "network") for stage in (plan.pretrain, plan.labels))
        pretrain_due = _is_due("pretrain", pretrained, SUMMARY)
        labels_due = with_labels and _is_due("train-labels", labelled, SUMMARY)
        folds_due = with_labels and bool(plan.folds) and _is_due("cross-fit", plan.ranks, SUMMARY)
        if pretrain_due or labels_due:
            self._say_why_again()
        with executor.holding_workers() if pretrain_due or labels_due or folds_due else nullcontext():
            if labels_due:
                from firstread.models.preload import check_encoders

                check_encoders(settings, pretraining=False)
            if pretrain_due:
                from firstread.pipeline.pretrain import pretrain

                pretrain(shards, settings, plan.pretrain, plan.cache, executor)
                seal(pretrained)
            storage.write_bytes(
                storage.join(self.out, "pretrain.json"), storage.read_bytes(storage.join(pretrained, SUMMARY))
            )
            if labels_due:
                from firstread.pipeline.train_labels import train_labels

                train_labels(shards, settings, plan, executor)
                seal(labelled)
            if folds_due:
                from firstread.pipeline.cross_fitting import cross_fit

                cross_fit(shards, settings, plan, executor)

    def _say_why_again(self) -> None:
        if not (model := self._finished_model()):
            return
        before, now = flatten(model.settings), flatten(model_files.shareable(self.settings))
        changes = [
            f"{name} was {before[name]} and is {now[name]}" for name in now if before.get(name, now[name]) != now[name]
        ]
        changes += ["the data differs"] * (model.data != self.shards.fingerprint)
        if changes:
            say(f"Training again, to replace this folder's finished model: {'; '.join(changes)}.")

    def _is_scored(self) -> bool:
        if self.record.get("scored") != self.plan.model_key or not storage.exists(storage.join(self.out, REPORT)):
            return False
        try:
            model_files.verify(self.model)
        except DamagedFile as error:
            say(f"{error.location} is incomplete or damaged, so the model is written again.")
            return False
        except FirstreadError:
            return False
        return scores_are_current(self.out)

    def _score(self) -> dict[str, Any]:
        if self._is_scored():
            say("score: already done.")
        else:
            from firstread.evaluation.card import card_groups, write_card
            from firstread.evaluation.evaluate import Options, evaluate_shards
            from firstread.evaluation.lineage import cohorts_of
            from firstread.pipeline.assemble import write_model

            # Whenever this stops, no model lies beside another's scores.
            self._write_record(self.record | {"scored": None})
            for name in (METRICS, REPORT):
                storage.remove(storage.join(self.out, name))
            write_model(self.model, self.shards, self.settings, self.plan)
            options = Options(by=card_groups(cohorts_of(self.shards)["test"]))
            write_card(self.model, evaluate_shards(self.model, self.shards, self.out, options))
            self._write_record(self.record | {"scored": self.plan.model_key})
        scores: dict[str, Any] = storage.read_json(storage.join(self.out, METRICS))
        return scores
