"""The last stage: the model against the test split of its own shards."""

from typing import Any

from firstread.datasets.shards import Shards
from firstread.evaluation.evaluate import shards_task
from firstread.evaluation.observer import Observer
from firstread.evaluation.scoring import score


def score_run(model: str, shards: Shards, out: str) -> dict[str, Any]:
    """Write metrics.json and report.html into `out`, from the saved model, and return the metrics."""
    observer = Observer(model)
    return score(observer, shards_task(observer, shards), out)
