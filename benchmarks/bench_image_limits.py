"""What a model loses on degraded films: python -m benchmarks.bench_image_limits MODEL DATA"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

from firstread import Reader
from firstread.core.records import Call
from firstread.core.tables import Table
from firstread.images import load_film
from firstread.images.film import squash

FINDINGS = {
    "atelectasis": "atelectasis",
    "cardiomegaly": "cardiomegaly",
    "effusion": "pleural_effusion",
    "emphysema": "emphysema",
    "nodule": "nodule",
}


def shrunk(side):
    return lambda pixels: Image.fromarray(pixels).resize((side, side), Image.Resampling.LANCZOS)


def with_bars(shade):
    return lambda pixels: np.pad(pixels, ((0, 0), (32, 32)), constant_values=shade)


def in_steps(step):
    return lambda pixels: pixels // step * step + step // 2


CHANGES = {
    "None": lambda pixels: pixels,
    **{f"{side} pixels a side": shrunk(side) for side in (128, 96, 32)},
    "Half as bright": lambda pixels: pixels // 2,
    "16 shades of grey": in_steps(16),
    "8 shades of grey": in_steps(32),
    "Black bars, a fifth of the width": with_bars(0),
}


def validation_films(data):
    labels = {row["study_id"]: row for row in Table(data / "openi/labels.csv")}
    pairs = [row for row in Table(data / "openi/pairs.csv") if (row["split"], row["view"]) == ("val", "frontal")]
    truth = [[int(labels[row["study_id"]][name]) for name in FINDINGS] for row in pairs]
    return [load_film(data / "openi" / row["image"], 256).pixels for row in pairs], np.array(truth)


if __name__ == "__main__":
    reader, (films, truth) = Reader.load(sys.argv[1]), validation_films(Path(sys.argv[2]))
    columns, before = [reader.findings.index(name) for name in FINDINGS.values()], None
    print(f"{len(films)} films\n\n| Change | Mean AUC | Present calls lost | Gained |\n|---|---|---|---|")
    for name, change in CHANGES.items():
        probabilities = reader.observe(
            np.stack([squash(change(film), reader.image_size) for film in films])
        ).probabilities
        present = reader.rule.calls(probabilities) == Call.PRESENT
        before = present if before is None else before
        lost, gained = (np.sum(each) / before.sum() for each in (before & ~present, present & ~before))
        print(f"| {name} | {roc_auc_score(truth, probabilities[:, columns]):.3f} | {lost:.0%} | {gained:.0%} |")
    print(f"\n{before.sum()} present calls on the unchanged films")
