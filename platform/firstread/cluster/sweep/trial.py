"""What one run of a sweep does: pretrain under Ray Train, then score the outside sets on the same workers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from firstread.cluster.executor import RayExecutor
from firstread.cluster.sweep.outside import OutsideSet
from firstread.cluster.sweep.runs import Scores
from firstread.core.errors import FirstreadError
from firstread.datasets.shards import Shards
from firstread.pipeline.executor import Report
from firstread.pipeline.pretrain import load_finder, pretrain
from firstread.settings import Settings
from firstread.training import workers


@dataclass(frozen=True)
class Training:
    shards: Shards
    settings: Settings
    folder: str
    cache: str
    outside: list[OutsideSet]

    def __call__(self, on_epoch: Callable[[Scores], None]) -> dict[str, Any]:
        """The fields of the finished Run. `on_epoch` sees each epoch but the last, and may raise to stop."""
        test_sets: dict[str, float | None] = {}

        def on_report(message: dict[str, Any]) -> None:
            if message["event"] == "epoch" and message["epoch"] < self.settings.pretrain.epochs:
                on_epoch(Scores.reported(message))
            test_sets.update(message.get("test_sets", {}))

        with _ThenScoring(self) as executor:
            summary = pretrain(self.shards, self.settings, self.folder, self.cache, executor, on_report)
        history = [Scores.reported(epoch) for epoch in summary["history"]]
        kept = history[summary["best_epoch"] - 1]
        if kept.auc is None:
            raise FirstreadError("There is no validation AUC: no finding has both classes, or the scores are NaN.")
        return {
            "history": history,
            "kept": kept,
            "test_sets": test_sets,
            "withheld_findings": list(self.settings.pretrain.withheld),
            "left_out": summary["left_out_of_val_auc"],
        }

    def score_outside(self, report: Report) -> None:
        if not self.outside:
            return
        workers.gather(None)  # The first worker has written the network.
        finder = load_finder(self.folder).to(workers.device())
        size, view_check = self.shards.image_size, self.shards.view_check()
        aucs = {each.key: each.mean_auc(finder, size, view_check) for each in self.outside}
        if workers.rank() == 0:
            report({"event": "test_sets", "test_sets": aucs})


class _ThenScoring(RayExecutor):
    def __init__(self, training: Training) -> None:
        super().__init__(training.settings.cluster)
        self._score = training.score_outside

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        score = self._score

        def both(report: Report) -> None:
            task(report)
            score(report)

        super().train(both, folder=folder, on_report=on_report)
