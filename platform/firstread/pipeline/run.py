"""The main job: every stage in order, skipping those already done with the same inputs and settings.

A stage's module is imported only when the stage runs, so a rerun pays for neither torch nor Ray.
"""

from contextlib import nullcontext
from typing import Any, Literal

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.datasets.shards import Shards
from firstread.drafting.database import PATTERNS_FILE
from firstread.inference import folder as model_files
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import SUMMARY, Plan, check_training_inputs
from firstread.pipeline.prepare import prepared
from firstread.settings import Settings

Stage = Literal["prepare", "pretrain", "train-labels", "index", "score"]
RECORD = "run.json"


def claim(out: str, file: str = RECORD) -> dict[str, Any]:
    """The record of a run's folder, or by `file` a sweep's or a batch's. A folder of anything else is refused."""
    record, kind = storage.join(out, file), file.strip("_").removesuffix(".json")
    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    if not storage.exists(record):
        # Hidden files and logs do not count: a shell may be writing this very run's log there.
        if any(not name.startswith(".") and not name.endswith(".log") for name in storage.list_files(out)):
            raise FirstreadError(f"{out} holds files that are not a firstread {kind}. Choose a new or empty --out.")
        storage.write_json(record, {f"firstread_{kind}": 1})
    stored = storage.read_json(record)
    if not isinstance(stored, dict) or f"firstread_{kind}" not in stored:
        raise FirstreadError(f"{record} is not the record of a firstread {kind}. Choose a new or empty --out.")
    return stored


def _is_due(stage: str, *marks: str) -> bool:
    done = all(map(storage.exists, marks))
    if done:
        say(f"{stage}: already done.")
    return not done


def run_stages(
    dataset: str | None, out: storage.Location, settings: Settings, executor: Executor, until: Stage = "score"
) -> dict[str, Any] | None:
    """With no dataset, the phantom set. Returns the metrics, where the run went as far as scoring."""
    out = storage.absolute(out)
    if dataset and not storage.exists(dataset):
        raise FirstreadError(f"There is no dataset at {dataset}.")
    if until != "prepare":
        check_training_inputs(settings)
    record = claim(out)
    shards = prepared(dataset and storage.absolute(dataset), storage.join(out, "shards"), settings.data, executor)
    if until == "prepare":
        return None
    plan = Plan.of(out, shards, settings)

    _train(out, shards, settings, plan, executor, with_labels=until != "pretrain")
    if until == "pretrain":
        return None

    if not storage.exists(storage.join(plan.thresholds, model_files.DECISION)):
        from firstread.pipeline.train_labels import choose_thresholds

        choose_thresholds(shards, settings, plan)
    if until == "train-labels":
        return None

    if _is_due("index", storage.join(plan.patterns, PATTERNS_FILE)):
        from firstread.pipeline.index import build_index

        build_index(shards, plan.patterns, settings.drafts, executor)
    return None if until == "index" else _score(out, record, shards, settings, plan)


def _train(out: str, shards: Shards, settings: Settings, plan: Plan, executor: Executor, *, with_labels: bool) -> None:
    """The workers start while this process builds the network, and serve both stages."""
    pretrained, labelled = (storage.join(stage, "network", SUMMARY) for stage in (plan.pretrain, plan.labels))
    pretrain_due = _is_due("pretrain", pretrained)
    labels_due = with_labels and _is_due("train-labels", labelled)
    with executor.holding_workers() if pretrain_due or labels_due else nullcontext():
        if pretrain_due:
            from firstread.pipeline.pretrain import pretrain

            pretrain(shards, settings, plan.pretrain, plan.cache, executor)
        storage.write_bytes(storage.join(out, "pretrain.json"), storage.read_bytes(pretrained))
        if labels_due:
            from firstread.pipeline.train_labels import train_labels

            train_labels(shards, settings, plan, executor)


def _score(out: str, record: dict[str, Any], shards: Shards, settings: Settings, plan: Plan) -> dict[str, Any]:
    model, metrics = storage.join(out, "model"), storage.join(out, "metrics.json")
    marks = (storage.join(model, model_files.MANIFEST), metrics, storage.join(out, "report.html"))
    if record.get("scored") != plan.model_key or _is_due("score", *marks):
        from firstread.pipeline.assemble import write_model
        from firstread.pipeline.score import score_run

        storage.write_json(storage.join(out, RECORD), record | {"scored": None})
        write_model(model, shards, settings, plan)
        score_run(model, shards, out)
        storage.write_json(storage.join(out, RECORD), record | {"scored": plan.model_key})
    scores: dict[str, Any] = storage.read_json(metrics)
    return scores
