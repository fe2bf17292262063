"""What Open-i's lateral films add to a model's reading of the frontal ones, as a Markdown table of test AUCs.

python -m benchmarks.lateral RUN

RUN is a finished run that includes Open-i. Its backbone is trained further on the training studies' laterals, with a
linear head. The lateral's weight beside the frontal score is chosen on validation data. Truth is the labeller's.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from benchmarks.accuracy import OPENI_FINDINGS, print_row

from firstread.datasets.shards import OTHER_VIEWS, Shards
from firstread.images.loading import load_film
from firstread.metrics.classification import auc, mean_auc
from firstread.models.mavl import Finder
from firstread.models.mavl.losses import supervised_loss
from firstread.settings.training import Schedule
from firstread.training.films import Films, finding_logits
from firstread.training.loop import Objective, fit

FINDINGS = [*OPENI_FINDINGS, "hyperinflation", "degenerative_change", "opacity"]
SCHEDULE = Schedule(epochs=4, batch_size=32, learning_rate=1e-3, backbone_rate_factor=0.3, warmup_epochs=0.3)


class Laterals(Objective):
    def __init__(self, backbone, train, val):
        super().__init__()
        self.backbone, self.head = backbone, torch.nn.Linear(2 * backbone.width, len(FINDINGS))
        self.films, self.truth, self.val, self.size = (
            Films(train["pixels"], "gentle"),
            train["truth"],
            val,
            len(train["truth"]),
        )

    def logits(self, films, batch):
        patches = films.features(batch, self.backbone)
        return self.head(torch.cat([patches.mean(1), patches.amax(1) / 4], 1)).float()

    def load(self, indices, random):
        return self.films.load(indices, random) | {"truth": torch.from_numpy(self.truth[indices])}

    def forward(self, batch):
        return {"loss": supervised_loss(self.logits(self.films, batch), batch["truth"])}

    @torch.no_grad()
    def scores(self, split):
        films, rows = Films(split["pixels"]), np.arange(len(split["truth"]))
        return np.concatenate(
            [self.logits(films, films.load(batch)) for batch in np.array_split(rows, len(rows) // 16)]
        )

    def validate(self):
        return {"score": mean_auc(self.val["truth"], self.scores(self.val))}


def paired(shards, split):
    """The first frontal film and one lateral of each study that has both."""
    others = shards.rows(OTHER_VIEWS)
    laterals = dict(zip(others["study_id"].to_pylist(), others["image"].to_pylist(), strict=True))
    studies, rows = np.unique(shards.column(split, "study_id").to_pylist(), return_index=True)
    studies, rows = (each[np.isin(studies, list(laterals))] for each in (studies, rows))
    pixels = np.stack([load_film(laterals[study], shards.image_size).pixels for study in studies])
    return {"rows": rows, "pixels": pixels, "truth": shards.annotations(split).truth(FINDINGS)[rows]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    shards, finder = Shards.open(run / "shards"), Finder.load(run / "model")
    splits = {split: paired(shards, split) for split in ("train", "val", "test")}
    columns, truth = [*map(finder.findings.index, FINDINGS)], splits["test"]["truth"]
    frontal = {
        s: finding_logits(finder, Films(shards.pixels(s)), splits[s]["rows"])[:, columns] for s in ("val", "test")
    }
    torch.manual_seed(0)
    with TemporaryDirectory() as checkpoints:
        fit(network := Laterals(finder.backbone, splits["train"], splits["val"]), SCHEDULE, checkpoints)
    lateral = {split: network.scores(splits[split]) for split in frontal}

    def both(split, weight):
        return frontal[split] / frontal["val"].std(0) + weight * lateral[split] / lateral["val"].std(0)

    weight = max(np.linspace(0, 1.5, 16), key=lambda weight: mean_auc(splits["val"]["truth"], both("val", weight)))
    scores = frontal["test"], lateral["test"], both("test", weight)
    print(f"{len(truth)} test studies have both views. The lateral's weight is {weight:.1f}.\n")
    print_row("Finding", "Cases", "Frontal", "Lateral", "Both")
    print_row(*["---"] * 5)
    for column, name in enumerate(FINDINGS):
        print_row(name, (truth[:, column] == 1).sum(), *(f"{auc(truth[:, column], s[:, column]):.3f}" for s in scores))
    print_row("Mean", "", *(f"{mean_auc(truth, each):.3f}" for each in scores))


if __name__ == "__main__":
    main()
