"""What one run of a sweep does: whichever of its stages no other run has done, on one group of workers."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.models.preload import check_encoders
from firstread.pipeline.cross_fitting import cross_fit
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.pipeline.prepare import discard_shards
from firstread.pipeline.pretrain import load_finder, pretrain
from firstread.pipeline.stages import seal
from firstread.pipeline.sweep.drafts import draft_scores
from firstread.pipeline.sweep.outside import OutsideSet
from firstread.pipeline.sweep.runs import Scores
from firstread.pipeline.train_labels import train_labels
from firstread.pipeline.validation import Validation
from firstread.settings import Settings
from firstread.training import workers


@dataclass(frozen=True)
class Training:
    shards: Shards
    settings: Settings
    folders: Plan
    outside: list[OutsideSet]
    has_later_stages: bool

    @property
    def networks(self) -> list[str]:
        """The folders of the networks that it needs, and of what cross-fitting gives."""
        later = [_network(self.folders.labels), self.folders.ranks] if self.has_later_stages else []
        return [_network(self.folders.pretrain), *filter(None, later)]

    def missing(self) -> set[str]:
        """The files that it has yet to make. Two runs that miss the same one must not go at once."""
        files = [*(storage.join(network, SUMMARY) for network in self.networks), *map(self._result, self.outside)]
        return {file for file in files if not storage.exists(file)}

    def __call__(self, executor: Executor, on_epoch: Callable[[Scores], None]) -> dict[str, Any]:
        """The fields of the finished Run. `on_epoch` sees each epoch but the last, and may raise to stop."""
        try:
            self._train(executor, on_epoch)
        except DamagedFile as error:
            if not error.location.startswith(f"{self.shards.folder}/"):
                raise
            discard_shards(self.shards.folder)
            raise DamagedFile(error.location, "Repeat the command to make the shards again.") from None
        summary = storage.read_json(_summary(self.folders.pretrain))
        history = [Scores.reported(epoch) for epoch in summary["history"]]
        kept = history[summary["best_epoch"] - 1]
        if kept.auc is None:
            raise FirstreadError("There is no validation AUC: no finding has both classes, or the scores are NaN.")
        drafts = None
        if self.has_later_stages:
            drafts = draft_scores(Validation.of_run(self.shards, self.folders), self.settings.drafts)
        return {
            "history": history,
            "kept": kept,
            "drafts": drafts,
            "test_sets": {each.key: storage.read_json(self._result(each))["mean_auc"] for each in self.outside},
            "withheld_findings": list(self.settings.pretrain.withheld),
            "left_out": summary["left_out_of_val_auc"],
        }

    def _train(self, executor: Executor, on_epoch: Callable[[Scores], None]) -> None:
        shards, settings, folders, missing = self.shards, self.settings, self.folders, self.missing()

        def on_report(message: dict[str, Any]) -> None:
            # A run that resumes is judged by its earlier epochs as it would have been then.
            for epoch in [message] if message["event"] == "epoch" else message.get("history", []):
                if epoch["epoch"] < settings.pretrain.epochs:
                    on_epoch(Scores.reported(epoch))

        with executor.holding_workers() if missing else nullcontext():
            if _summary(folders.labels) in missing:
                check_encoders(settings, pretraining=False)
            if _summary(folders.pretrain) in missing:
                pretrain(shards, settings, folders.pretrain, folders.cache, executor, on_report)
                seal(_network(folders.pretrain))
            for each in self.outside:
                if self._result(each) in missing:
                    executor.train(partial(self._score, each), folder=folders.pretrain, on_report=on_report)
            if _summary(folders.labels) in missing:
                train_labels(shards, settings, folders, executor)
                seal(_network(folders.labels))
            if folders.ranks and storage.join(folders.ranks, SUMMARY) in missing:
                cross_fit(shards, settings, folders, executor)

    def _score(self, outside: OutsideSet, report: Report) -> None:
        finder = load_finder(self.folders.pretrain).to(workers.device())
        auc = outside.mean_auc(finder, self.shards)
        if workers.rank() == 0:
            storage.write_json(self._result(outside), {"mean_auc": auc})

    def _result(self, outside: OutsideSet) -> str:
        return storage.join(self.folders.pretrain, f"test-{outside.key}.json")


def _network(stage: str) -> str:
    return storage.join(stage, "network")


def _summary(stage: str) -> str:
    return storage.join(_network(stage), SUMMARY)
