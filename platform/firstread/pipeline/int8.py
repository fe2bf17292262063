"""Gives a new model a backbone in 8 bits, if validation shows that it then says the same."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from firstread.core.progress import say
from firstread.inference.folder import Manifest
from firstread.inference.reader import Reader
from firstread.metrics.classification import mean_auc
from firstread.models.int8.running import FILE, SWITCH, Int8Backbone, int8_is_wanted
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.pipeline.validation import Validation

MOST_AUC_CHANGE, LEAST_CALLS_UNCHANGED = 0.002, 0.99
FEWEST_FILMS, _MOST_FILMS = 200, 2000
"""Of validation. Fewer cannot show so small a change, and more only cost time."""
_EXAMPLES = 96


class Int8Trial(msgspec.Struct, frozen=True):
    """One form of the backbone in 8 bits, against the scores that the model's thresholds were fitted to."""

    layers: str
    films: int
    mean_auc: float
    auc_change: float
    calls_unchanged: float
    """The share of the calls of assessed findings."""
    largest_change: float
    """In the probability of an assessed finding."""

    @property
    def passes(self) -> bool:
        return abs(self.auc_change) <= MOST_AUC_CHANGE and self.calls_unchanged >= LEAST_CALLS_UNCHANGED

    def __str__(self) -> str:
        return (
            f"with {self.layers} in int8, mean AUC changes by {self.auc_change:+.4f} and "
            f"{self.calls_unchanged:.2%} of calls stay the same, on {self.films:,} films"
        )


class _NotTried(Exception):
    """Its message is the reason."""


def add_int8(local: Path, manifest: Manifest, validation: Validation) -> dict[str, Any]:
    """`local` holds all of a reader but its manifest and any 8-bit backbone. Returns the record for the manifest."""
    trials, used = [], False
    try:
        for trial, model in _trials(local, manifest, validation):
            trials.append(trial)
            if used := trial.passes:
                (local / FILE).write_bytes(model)
                break
        reason = str(trials[-1])
    except _NotTried as why:
        reason = str(why)
    if used or trials:
        say(f"On a CPU this model reads in {'int8' if used else 'floating point'}: {reason}.")
    else:
        say(f"On a CPU this model reads in floating point, and int8 was not tried: {reason}.")
    return {"used": used, "reason": reason, "trials": msgspec.to_builtins(trials)}


def _trials(local: Path, manifest: Manifest, validation: Validation) -> Iterator[tuple[Int8Trial, bytes]]:
    if not int8_is_wanted():
        raise _NotTried(f"{SWITCH} turned it off")
    if (count := len(validation.rows)) < FEWEST_FILMS:
        raise _NotTried(f"checking it takes {FEWEST_FILMS} validation films, and there are {count}")
    from firstread.models.int8.quantising import is_convolutional, quantised

    reader = Reader(local, manifest, local, device=torch.device("cpu"), in_floats=True)
    # The reader's own has been fused for torch.
    backbone = Finder.load(local).backbone
    chosen, rule = _spread(count, _MOST_FILMS), reader.rule
    assessed, learnt = (np.isin(rule.findings, names) for names in ([*rule.thresholds], [*rule.thresholds, *rule.seen]))
    truth, before = validation.targets[chosen][:, learnt], validation.scores["probabilities"][chosen]
    if not assessed.any() or (auc := mean_auc(truth, before[:, learnt])) is None:
        raise _NotTried("the model makes no calls to check it by")
    if not is_convolutional(backbone):
        raise _NotTried("the image encoder is not convolutional")

    shards = validation.shards
    examples = shards.pixels("train")[_spread(shards.count("train"), _EXAMPLES)]
    try:
        for layers, model in quantised(backbone, resize(torch.tensor(examples), backbone.image_size).numpy()):
            reader.predictor.backbone = Int8Backbone(model)
            raw = reader.raw_scores_at(shards.pixels(validation.split), validation.rows[chosen], "Checking int8")
            after = reader.calibration.probabilities(raw["logits"])
            change = (mean_auc(truth, after[:, learnt]) or 0) - auc
            unchanged = (rule.calls(before) == rule.calls(after))[:, assessed].mean()
            figures = auc, change, unchanged, abs(after - before)[:, assessed].max()
            yield Int8Trial(layers, len(chosen), *(round(float(each), 6) for each in figures)), model
    except OSError:
        raise
    except Exception as error:  # The exporter and the quantiser raise many kinds, and the model needs neither.
        raise _NotTried(f"the image encoder could not be quantised ({type(error).__name__})") from None


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count, min(count, most), endpoint=False).astype(int)
