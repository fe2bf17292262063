"""The fine-tuning table: 1, 10 and 100% of two public sets, from a model's weights and from ImageNet.

    python -m benchmarks.accuracy_finetuning MODEL DATA --out DIR

Each cell is one `finetune` with the `cpu` preset. Cells already in DIR are skipped, so the script can be stopped.
"""

import argparse
import json
from pathlib import Path

from firstread.evaluation.overview import with_interval
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.finetune import RECORD, finetune
from firstread.pipeline.start import read_start
from firstread.settings.finetune import resolve_finetune
from firstread.settings.overrides import flatten

SETS = {
    "nih": ("classifier", "labels.csv", "mean_auc"),
    "pneumonia_masks": ("segmenter", "masks.csv", "dice"),
}
FRACTIONS = (0.01, 0.1, 1.0)


def cell(arguments, name, start, fraction):
    kind, table, figure = SETS[name]
    out = arguments.out / f"{name}-{start}-{fraction:g}"
    changes = flatten(arguments.set) | {"finetune.start": start, "finetune.fraction": fraction}
    settings = resolve_finetune(kind, "cpu", changes, read_start(arguments.model).settings["pretrain"]).finetune
    scores = finetune(kind, arguments.model, arguments.data / name / table, out, settings, LocalExecutor())["test"]
    return json.loads((out / RECORD).read_text())["images"]["train"], with_interval(scores, figure)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder that holds nih/ and pneumonia_masks/.")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--fractions", nargs="+", type=float, default=FRACTIONS)
    parser.add_argument("--starts", nargs="+", default=["model", "imagenet"], help="Or scratch.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()

    print(f"| Set | Fraction | Training images | {' | '.join(f'From {start}' for start in arguments.starts)} |")
    print("|---" * (3 + len(arguments.starts)) + "|")
    for name in arguments.sets:
        for fraction in arguments.fractions:
            images, scores = zip(*(cell(arguments, name, start, fraction) for start in arguments.starts), strict=True)
            print(f"| {name}, {SETS[name][2]} | {fraction:.0%} | {images[0]} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
