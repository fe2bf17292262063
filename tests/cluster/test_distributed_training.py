"""Real pretraining on two workers under Ray Train. One fit serves every test here, since a fit is slow to start."""

import hashlib
import itertools
import os
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from tests.cluster.trackers import local_mlflow, mlflow_runs
from tests.tiny import tiny_settings

from firstread.cluster.executor import RayExecutor
from firstread.cluster.session import environment
from firstread.pipeline import pretrain as stage
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.prepare import prepared
from firstread.settings.cluster import ClusterSettings

pytestmark = [pytest.mark.ray, pytest.mark.drill]

KILLED_AT_STEP = 23
SETTINGS = tiny_settings(
    {
        "data.phantom_patients": 76,
        "data.val_fraction": 0.25,
        "data.image_size": 48,
        "model.image_size": 48,
        "model.stages": 1,
        "model.frozen_stages": 0,
        "model.width": 16,
        "pretrain.epochs": 2,
        "pretrain.batch_size": 1,
        "pretrain.checkpoint_s": 0,
        "pretrain.precision": "fp32",
    }
)


def watched(task, report, kill_marker=None):
    """Runs in a worker, and reports what it loaded and the weights that its last step left."""
    from unittest.mock import patch

    from firstread.training import checkpoints, loop, workers
    from firstread.training.pretraining import Pretraining

    name, rank, steps = Path(task.folder).name, workers.rank(), []
    real_load, real_step, real_best = Pretraining.load, loop.train_step, checkpoints.load_best

    def tell(**message):
        report({"event": "watched", "run": name, "rank": rank, **message})

    def load(self, indices, random):
        tell(images=indices.tolist())
        return real_load(self, indices, random)

    def step(*arguments):
        steps.append(None)
        if kill_marker and rank == 1 and len(steps) == KILLED_AT_STEP and not kill_marker.exists():
            kill_marker.touch()
            os.truncate(Path(task.folder, "checkpoints", checkpoints.LAST), 1000)
            os._exit(1)
        return real_step(*arguments)

    def load_best(folder, module):
        if steps:
            weights = b"".join(tensor.numpy().tobytes() for tensor in module.state_dict().values())
            tell(weights=hashlib.sha256(weights).hexdigest())
        real_best(folder, module)

    with (
        patch.object(Pretraining, "load", load),
        patch.object(loop, "train_step", step),
        patch.object(checkpoints, "load_best", load_best),
    ):
        task(lambda message: report(message | {"run": name}))


@pytest.fixture(scope="module")
def trained(shared_ray, tmp_path_factory):
    """The same training twice: `unbroken`, and `broken`, in which a worker dies and the last checkpoint is cut."""
    from ray import cloudpickle

    # Workers cannot import the tests.
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    folder, messages = tmp_path_factory.mktemp("ddp"), []
    for patients in itertools.count(SETTINGS.data.phantom_patients):
        shards = prepared(None, folder / "shards", replace(SETTINGS.data, phantom_patients=patients), LocalExecutor())
        if shards.count("train") % 2:
            break

    class Twice(RayExecutor):
        def train(self, task, **options):
            shutil.copytree(folder / "unbroken/start", folder / "broken/start")

            def both(report):
                watched(task, report)
                watched(replace(task, folder=str(folder / "broken")), report, folder / "killed")

            super().train(both, **options | {"settings": SETTINGS})

    cluster = ClusterSettings(workers=2, use_gpu=False, loggers=("mlflow",))
    with environment(local_mlflow(folder)), Twice(cluster) as executor:
        stage.pretrain(shards, SETTINGS, str(folder / "unbroken"), str(folder / "cache"), executor, messages.append)
    return shards, folder, messages


def told(messages, run, key):
    return [message for message in messages if message["run"] == run and key in message]


def test_two_workers_end_with_the_same_weights_having_seen_each_image_once_an_epoch(trained):
    shards, _, messages = trained
    count = shards.count("train")
    assert count % 2, "the images must not divide evenly"
    first, second = told(messages, "unbroken", "weights")
    assert {first["rank"], second["rank"]} == {0, 1}
    assert first["weights"] == second["weights"]
    by_rank = [[each["images"] for each in told(messages, "unbroken", "images") if each["rank"] == r] for r in (0, 1)]
    steps = len(by_rank[0]) // 2
    assert len(by_rank[0]) == len(by_rank[1])
    for epoch in (slice(steps), slice(steps, None)):
        seen = Counter(image for batches in by_rank for batch in batches[epoch] for image in batch)
        assert seen == Counter(range(count))


def test_after_a_workers_death_a_cut_checkpoint_is_named_and_training_ends_as_if_unbroken(trained):
    _, folder, messages = trained
    assert (folder / "killed").exists()
    starts = [message["step"] for message in told(messages, "broken", "global_batch")]
    (damaged,) = [message for message in messages if message["event"] == "damaged"]
    assert damaged["location"] == str(folder / "broken/checkpoints/last.safetensors")
    assert starts == [0, damaged["step"]] and damaged["step"] >= 10
    assert (
        len({message["weights"] for run in ("unbroken", "broken") for message in told(messages, run, "weights")}) == 1
    )
    assert len(told(messages, "broken", "weights")) == 2
    assert len({told(messages, run, "val_auc")[-1]["val_auc"] for run in ("unbroken", "broken")}) == 1


def test_mlflow_gets_each_epoch_that_the_workers_reported_to_ray_train(trained):
    _, folder, messages = trained
    (run,) = mlflow_runs(folder)
    assert (run.status, run.parameters["pretrain/epochs"]) == ("FINISHED", "2")
    epochs = told(messages, "unbroken", "val_auc")
    assert [epoch["epoch"] for epoch in epochs] == [1, 2]
    for name in ("loss", "val_auc"):
        assert run.metrics[name] == {epoch["step"]: epoch[name] for epoch in epochs}


def test_one_worker_gives_the_kept_weights_the_validation_figures_that_two_gave(trained, monkeypatch):
    import torch

    shards, folder, _ = trained
    figures, real_fit = {}, stage.fit

    def fit(objective, *arguments):
        progress = real_fit(objective, *arguments)
        with torch.no_grad():
            figures.update(objective.validate())
        return progress

    monkeypatch.setattr(stage, "fit", fit)
    summary = stage.pretrain(shards, SETTINGS, str(folder / "unbroken"), str(folder / "cache"), LocalExecutor())
    kept = summary["history"][summary["best_epoch"] - 1]
    assert shards.count("val") > 16, "each worker had some of the images"
    assert [figures[name] for name in ("val_auc", "val_location")] == [kept["val_auc"], kept["val_location"]]
    assert summary["images_seen"] == 2 * shards.count("train")
    assert list((folder / "unbroken/tensorboard").glob("events.out.tfevents.*"))
