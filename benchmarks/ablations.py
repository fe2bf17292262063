"""One change at a time to the `cpu` preset, on Open-i, as a Markdown table. No test split is read.

python -m benchmarks.ablations DATA --out DIR [--only PATTERN]

Open-i's validation split is too small to tell variants apart, so a quarter of the training studies join it. Most
variants freeze the backbone and cache its output, which makes each cost about a minute.
"""

import argparse
import csv
import json
import re
from pathlib import Path

import numpy as np
import torch
from benchmarks.accuracy import NIH_FINDINGS

from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.images import load_film
from firstread.inference.base import peaks_of
from firstread.lexicon import Lexicon
from firstread.metrics.classification import mean_auc
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.plan import Plan
from firstread.pipeline.pretrain import load_finder
from firstread.pipeline.run import run_stages
from firstread.settings import resolve_settings
from firstread.settings.data import DataSettings

BASE = ["model.frozen_stages=3", "pretrain.cached_views=4", "pretrain.epochs=8"]
PAPER_SIZE = ["model.width=256", "model.layers=4"]
VARIANTS = {
    "Frozen backbone": [],
    "Another seed": ["pretrain.seed=1"],
    "Definition alone (MedKLIP-style)": ["model.texts=definition"],
    "No patch positions": ["model.patch_positions=false"],
    "No region loss": ["pretrain.region_weight=0"],
    "Unmentioned skipped": ["pretrain.unmentioned=skip"],
    "Uncertain as present": ["pretrain.uncertain=present"],
    "Uncertain as absent": ["pretrain.uncertain=absent"],
    "Uncertain skipped": ["pretrain.uncertain=skip"],
    "Supervised head alone": ["model.cosine_weight=0"],
    "Text encoder MPNet": ["model.text_encoder=sentence-transformers/all-mpnet-base-v2"],
    "Speed: every finding asked": ["pretrain.sampled_findings=null"],
    "Speed: two layers": ["model.layers=2"],
    "Speed: width 256": ["model.width=256"],
    "Speed: the paper's size": PAPER_SIZE,
    # With dropout on its attention weights, this would take hours on a CPU.
    "Speed: the paper's design": [*PAPER_SIZE, "model.design=paper", "model.dropout=0", "pretrain.region_weight=0"],
}
TRAINED = {
    "Trained: as shipped": [],
    "Trained: no painted nodules": ["pretrain.painted_nodules=0"],
    "Trained: fp32": ["pretrain.precision=fp32"],
}


def write_pairs(data, table):
    with (data / "openi/pairs.csv").open() as source, table.open("w") as target:
        rows = csv.DictReader(source)
        writer = csv.DictWriter(target, rows.fieldnames)
        writer.writeheader()
        for row in rows:
            moved = row["split"] == "train" and int(row["study_id"].removeprefix("CXR")) % 4 == 0
            writer.writerow(row | {"image": data / "openi" / row["image"], "split": "val" if moved else row["split"]})


class Nih:
    """Its train and val rows. A frozen backbone's output is computed once for all variants."""

    def __init__(self, data):
        studies = read_studies(data / "nih/labels.csv", DataSettings(), Lexicon.load())
        cases = [image for image in studies.images if image.split != "test"]
        self.truth = np.array([[case.labels[name] for name in NIH_FINDINGS] for case in cases])
        self.pixels = torch.from_numpy(np.stack([load_film(case.location, 256).pixels for case in cases]))
        place, self.boxes, self.features = {case.location: at for at, case in enumerate(cases)}, {}, {}
        with (data / "nih/boxes.csv").open() as file:
            for row in csv.DictReader(file):
                if row["split"] != "test":
                    finding = next(at for at, name in enumerate(NIH_FINDINGS) if row["finding"].lower()[:7] in name)
                    box = np.array([float(row[name]) for name in ("x", "y", "width", "height")]) / 256
                    self.boxes.setdefault((place[str(data / "nih" / row["image"])], finding), []).append(box)

    @torch.no_grad()
    def score(self, finder):
        backbone, columns = finder.backbone, [finder.findings.index(name) for name in NIH_FINDINGS]
        logits, peaks = [], []
        with autocast(torch.device("cpu")):
            if backbone.spec not in self.features or finder.settings.frozen_stages < backbone.stages:
                self.features[backbone.spec] = [backbone(resize(batch, 224)) for batch in self.pixels.split(16)]
            for found in map(finder.find, self.features[backbone.spec]):
                logits.extend(found.logits[:, columns].float().numpy())
                peaks.extend(peaks_of(found.heat_maps[:, columns].float().numpy()))
        hits = [
            any(
                ((box[:2] <= peaks[image][finding]) & (peaks[image][finding] <= box[:2] + box[2:])).all()
                for box in boxes
            )
            for (image, finding), boxes in self.boxes.items()
        ]
        return mean_auc(self.truth, logits), np.mean(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--out", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--only", default="", help="run the variants whose names match this regular expression")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    table, run, nih = options.out / "pairs.csv", options.out / "run", Nih(options.data)
    write_pairs(options.data, table)
    print("| Variant | Open-i AUC | Location | NIH AUC | NIH pointing |\n|---|---|---|---|---|")
    variants = {name: BASE + changes for name, changes in VARIANTS.items()} | TRAINED
    for name in (name for name in variants if re.search(options.only, name)):
        settings = resolve_settings("cpu", variants[name])
        run_stages(str(table), run, settings, LocalExecutor(), until="pretrain")
        shards, summary = Shards.open(run / "shards"), json.loads((run / "pretrain.json").read_text())
        best = summary["history"][summary["best_epoch"] - 1]
        finder = load_finder(Plan.of(str(run), shards, settings).pretrain)
        figures = (best["val_auc"], best["val_location"], *nih.score(finder))
        print(f"| {name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|", flush=True)


if __name__ == "__main__":
    main()
