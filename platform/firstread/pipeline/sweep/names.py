"""The names of a sweep's shards and runs. What release 0.2.0 began in the folder keeps the name that it had."""

from collections.abc import Iterable
from dataclasses import replace

from firstread.core import storage
from firstread.datasets.shards import Shards
from firstread.pipeline.keys import key
from firstread.pipeline.migration import key_0_2, stage_names_0_2
from firstread.pipeline.plan import Plan, text_folder
from firstread.pipeline.sweep.runs import Point, Run, pretraining_part, run_folder
from firstread.settings import Settings


class SweepNames:
    def __init__(self, out: str, earlier: Iterable[Run], *, has_later_stages: bool) -> None:
        self._out, self._has_later_stages = out, has_later_stages
        self._begun = {name for run in earlier for name in (run.id, run.pretraining)}

    def shards_folder(self, settings: Settings) -> str:
        former = None if settings.start_from else key_0_2(settings.data)
        if former and storage.exists(folder := storage.join(self._out, "shards", former)):
            return folder
        return storage.join(self._out, "shards", key(settings.data, settings.start_from))

    def run_id(self, shards: Shards, settings: Settings, point: Point) -> str:
        stages, former = Plan.of("/", shards, settings), self.run_id_0_2(shards, settings, point)
        if former and former in self._begun and ("-" in former) == self._has_later_stages:
            return former
        pretraining = _pretraining(stages.pretrain, settings, point)
        if former and (shared := former.partition("-")[0]) in self._begun:
            pretraining = shared
        return (
            f"{pretraining}-{storage.fingerprint(stages.thresholds, point)}" if self._has_later_stages else pretraining
        )

    def run_id_0_2(self, shards: Shards, settings: Settings, point: Point) -> str | None:
        """As far as the release could have made the run: where a newer setting is in use, less of it or None."""
        if not (stages := _stages_0_2(shards, settings)):
            return None
        pretraining = _pretraining(f"/stages/pretrain-{stages[0]}", settings, point)
        thresholds = self._has_later_stages and stages[1] and key_0_2(stages[1], settings.drafts)
        if not thresholds:
            return pretraining
        return f"{pretraining}-{storage.fingerprint(f'/stages/thresholds-{thresholds}', point)}"

    def folders(self, run: Run, shards: Shards, settings: Settings) -> Plan:
        """The run's folder is its pretraining's, and all runs share one cache."""
        folder, former = run_folder(self._out, run.pretraining), _stages_0_2(shards, settings)
        plan = replace(Plan.of(folder, shards, settings), pretrain=folder, cache=storage.join(self._out, "cache"))
        if former and former[1] and storage.exists(labels := storage.join(folder, "stages", f"labels-{former[1]}")):
            return replace(plan, labels=labels)
        return plan


def _pretraining(stage: str, settings: Settings, point: Point) -> str:
    return storage.fingerprint(stage, settings.cluster.workers, pretraining_part(point))


def _stages_0_2(shards: Shards, settings: Settings) -> tuple[str, str | None] | None:
    texts = text_folder("/", shards.lexicon(), settings).rpartition("/")[2]
    return stage_names_0_2(shards.content, texts, settings)
