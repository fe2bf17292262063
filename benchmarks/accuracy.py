"""A model's accuracy on the public sets, as a Markdown table with 95% intervals by patient.

    python -m benchmarks.accuracy MODEL DATA --split val

Choose between models on val, and score test only for the chosen one. Every frontal image is scored, also those that
the model's view check would refuse, so that all models and the baselines are judged on the same images.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from firstread.evaluation.evaluate import Options, table_tasks
from firstread.evaluation.examples import Example
from firstread.evaluation.findings import estimate, finding_entry
from firstread.evaluation.observer import Observer
from firstread.evaluation.overview import with_interval
from firstread.evaluation.regions import score_regions
from firstread.evaluation.sample import BATCH, Sample
from firstread.metrics.bootstrap import bootstrap

OPENI_FINDINGS = ["atelectasis", "cardiomegaly", "pleural_effusion", "emphysema", "nodule"]
NIH_FINDINGS = [
    *("atelectasis", "cardiomegaly", "pleural_effusion", "infiltrate"),
    *("mass", "nodule", "pneumonia", "pneumothorax"),
]
NIH_MORE_FINDINGS = [*NIH_FINDINGS, "consolidation", "edema", "emphysema", "fibrosis", "pleural_thickening"]


def first_of_each_study(images):
    studies = {}
    for image in images:
        studies.setdefault(image.study_id, image)
    return list(studies.values())


def read(observer, model, split, table, choose=list):
    """The model's answers on one split of a table, and how many of its images `predict` would refuse."""
    (task,) = table_tasks(observer, model, table, Options(split, children=True))
    examples = replace(task.examples, images=choose(task.examples.images))
    sample, refused = Sample(list(task.sources)), 0
    for start in range(0, len(examples), BATCH):
        indices = range(start, min(start + BATCH, len(examples)))
        batch = examples.load(indices)
        if not all(isinstance(example, Example) for example in batch):
            raise SystemExit(f"An image of {table} cannot be read.")
        refused += sum(map(bool, observer.model.view_check.refusals(np.array([each.pixels for each in batch]))))
        sample.add(observer, list(zip(indices, batch, strict=True)))
    return sample, refused


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def print_findings(title, sample, refused, findings):
    outcomes = sample.outcomes().only(findings)
    estimates = estimate(outcomes, findings)
    print(f"\n{title}: {len(sample.facts)} images, of which the view check would refuse {refused}.\n")
    print_row("Finding", "Cases", "Expected", "Expected / observed", "AUC")
    print_row(*["---"] * 5)
    for column, name in enumerate(findings):
        entry = finding_entry(outcomes, estimates, column)
        figures = (with_interval(entry, figure) for figure in ("expected_over_observed", "auc"))
        print_row(name, entry["cases"], entry["expected_cases"], *figures)
    expected, observed = outcomes.probabilities.sum(axis=1), (outcomes.truth == 1).sum(axis=1)
    totals = bootstrap(lambda weights: {"ratio": expected @ weights / (observed @ weights)}, outcomes.patients)
    figures = with_interval(totals.entries("ratio"), "ratio"), with_interval(estimates.entries("mean_auc"), "mean_auc")
    print_row("**All (mean AUC)**", observed.sum(), f"{expected.sum():.1f}", *figures)


def print_pointing(observer, sample, refused):
    scores = score_regions(sample.regions(), [], observer.scale)
    print(f"\nNIH boxes: {len(sample.facts)} images, of which the view check would refuse {refused}.\n")
    print_row("Finding", "Boxes", "Pointing game")
    print_row(*["---"] * 3)
    for name, entry in [*scores["findings"].items(), ("**All boxes**", scores)]:
        print_row(name, entry["regions"], with_interval(entry, "pointing_game"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="the folder that holds openi/, nih/ and nih_more/")
    parser.add_argument("--split", choices=["val", "test"], default="val")
    given = parser.parse_args()
    observer, data, split = Observer(given.model), given.data, given.split
    print(f"Model {observer.model.manifest.id}, split {split}.")
    answers = partial(read, observer, given.model, split)
    print_findings("Open-i", *answers(data / "openi/labels.csv", first_of_each_study), OPENI_FINDINGS)
    print_findings("NIH", *answers(data / "nih/labels.csv"), NIH_FINDINGS)
    print_findings("More of NIH", *answers(data / "nih_more/labels.csv"), NIH_MORE_FINDINGS)
    print_pointing(observer, *answers(data / "nih/boxes.csv"))


if __name__ == "__main__":
    main()
