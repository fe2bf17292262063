"""Recognition from a description alone: test AUC of findings that were withheld from training, with their children.

python -m benchmarks.withheld --out DIR [--data PAIRS] GROUP...

Each GROUP, such as `nodule` or `nodule,cardiomegaly`, is withheld in a pretraining run of its own. Without --data it
is the phantom set under the `demo` preset; with it, the `cpu` preset with a frozen backbone. Truth is the labeller's.
"""

import argparse

import numpy as np
import torch
from benchmarks.ablations import BASE

from firstread.core import storage
from firstread.datasets.shards import Shards
from firstread.metrics.classification import auc
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.plan import Plan
from firstread.pipeline.pretrain import load_finder
from firstread.pipeline.run import run_stages
from firstread.settings import resolve_settings

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="+")
parser.add_argument("--data")
parser.add_argument("--out", type=storage.absolute, required=True)
options = parser.parse_args()
features = []
print("| Withheld | Test cases | AUC |\n|---|---|---|")
for group in options.groups:
    preset, changes = ("cpu", BASE) if options.data else ("demo", [])
    settings = resolve_settings(preset, [*changes, f"pretrain.withheld={group}"])
    run_stages(options.data, options.out, settings, LocalExecutor(), until="pretrain")
    shards = Shards.open(storage.join(options.out, "shards"))
    finder = load_finder(Plan.of(options.out, shards, settings).pretrain)
    with torch.no_grad(), autocast(torch.device("cpu")):
        batches = torch.from_numpy(shards.pixels("test")[:]).split(16)
        features = features or [finder.backbone(resize(batch, finder.backbone.image_size)) for batch in batches]
        logits = np.concatenate([finder.find(batch).logits.float().numpy() for batch in features])
    truth = shards.annotations("test").truth(finder.findings)
    for name in settings.pretrain.withheld:
        column = finder.findings.index(name)
        print(
            f"| {name} | {(truth[:, column] == 1).sum()} | {auc(truth[:, column], logits[:, column]):.3f} |", flush=True
        )
