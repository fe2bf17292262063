"""The paper's whole design beside ours, on Open-i with a frozen backbone, as a Markdown table of test AUCs.

python -m benchmarks.designs DATA --out DIR [--findings N]

Five findings are withheld, so they are known only by their descriptions. The paper's design asks about every finding
in every step, so both networks know only those five and the N commonest others. Truth is the labeller's.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from benchmarks.ablations import BASE, PAPER_SIZE
from benchmarks.accuracy import OPENI_FINDINGS, print_row

from firstread.datasets.shards import Shards
from firstread.metrics.classification import auc, mean_auc
from firstread.models.encoders import create_backbone
from firstread.models.mavl import Finder
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.plan import withheld_findings
from firstread.pipeline.pretrain import open_films, text_vectors
from firstread.pipeline.run import run_stages
from firstread.settings import resolve_settings
from firstread.training.films import Films, finding_logits
from firstread.training.loop import fit
from firstread.training.pretraining import Pretraining
from firstread.training.supervision import Supervision

# The paper's losses, at a rate that suits so short a run. Its dropout would double the time on a CPU.
PAPER = [*PAPER_SIZE, "model.design=paper", "model.patch_positions=false", "model.dropout=0"]
PAPER += ["pretrain.region_weight=0", "pretrain.side_weight=0", "pretrain.alpha=0.1", "pretrain.gamma=1"]
DESIGNS = {"Ours": [], "The paper's": [*PAPER, "pretrain.learning_rate=3e-4", "pretrain.batch_size=16"]}


def trained(shards, settings, findings, cache):
    lexicon, schedule = shards.lexicon(), settings.pretrain
    vectors, rows = text_vectors(lexicon, settings, cache), [*map(list(lexicon.findings).index, findings), -1]
    torch.manual_seed(schedule.seed)
    finder = Finder.create(settings.model, create_backbone(settings.model), findings, vectors["findings"][rows])
    with (
        open_films(shards, "train", settings, finder.backbone, cache, lambda _: None) as train,
        open_films(shards, "val", settings, finder.backbone, cache, lambda _: None) as val,
        TemporaryDirectory() as checkpoints,
    ):
        taught = (Supervision(shards.annotations(split), findings, schedule) for split in ("train", "val"))
        splits, started = zip((train, val), taught, strict=True), time.process_time()
        withheld = withheld_findings(lexicon, tuple(OPENI_FINDINGS))
        fit(Pretraining(finder, vectors["positions"], *splits, schedule, withheld), schedule, checkpoints)
    return finder, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--findings", type=int, default=20)
    options = parser.parse_args()
    run_stages(options.data / "openi/pairs.csv", options.out, resolve_settings("cpu"), LocalExecutor(), until="prepare")
    shards = Shards.open(options.out / "shards")
    withheld = withheld_findings(shards.lexicon(), tuple(OPENI_FINDINGS))
    findings = [*OPENI_FINDINGS, *[name for name in shards.summary.cases if name not in withheld][: options.findings]]
    truth, count = shards.annotations("test").truth(findings), len(OPENI_FINDINGS)
    print_row("Design", "Trained findings", *OPENI_FINDINGS, "CPU seconds")
    print_row(*["---"] * (count + 3))
    for name, changes in DESIGNS.items():
        finder, seconds = trained(shards, resolve_settings("cpu", BASE + changes), findings, str(options.out / "cache"))
        logits = finding_logits(finder, Films(shards.pixels("test")), np.arange(len(truth)))
        areas = mean_auc(truth[:, count:], logits[:, count:]), *map(auc, truth.T[:count], logits.T[:count])
        print_row(name, *(f"{area:.3f}" for area in areas), f"{seconds:.0f}")


if __name__ == "__main__":
    main()
