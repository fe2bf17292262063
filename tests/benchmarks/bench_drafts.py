"""The figures in docs/drafts.md, from a finished run on Open-i.

python tests/benchmarks/bench_drafts.py RUN DATA/openi [--split val] [--show 50]
"""

import argparse
from pathlib import Path

import numpy as np

from firstread.core.records import Status
from firstread.core.tables import Table, column_name
from firstread.datasets.shards import Shards
from firstread.evaluation.drafts import SYSTEMS, Archive, score_drafts, system_texts
from firstread.inference.reader import Observation, Reader
from firstread.metrics.bootstrap import bootstrap
from firstread.metrics.classification import Confusion
from firstread.metrics.thresholds import per_image_f1_thresholds, pooled_f1_thresholds
from firstread.reports import label
from firstread.reports.schemes import COLUMNS, Scheme, scheme_labels
from firstread.training.supervision import truth_of

CODED = [column for column in COLUMNS[Scheme.NIH] if column != "Hernia"]  # That column is wrongly all 0.


def observe(reader, shards, split):
    """Without the heat maps, which drafts do not use."""
    pixels = shards.pixels(split)
    parts = [reader.observe(pixels[start : start + 64]) for start in range(0, len(pixels), 64)]
    fields = ("probabilities", "fine_probabilities", "embedding")
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in fields}
    return Observation(findings=reader.findings, heat_maps=None, peaks=None, aspects=None, **joined)


def subset(seen, rows):
    fields = ("probabilities", "fine_probabilities", "embedding")
    return seen._replace(**{name: getattr(seen, name)[rows] for name in fields})


def coded_scores(texts, truth):
    """Micro precision, recall and F1 of what the texts state. A hedge states nothing."""
    labels = [scheme_labels(label(text), Scheme.NIH) for text in texts]
    stated = np.array([[one.get(column) is Status.PRESENT for column in CODED] for one in labels])

    def statistics(weights):
        counts = Confusion.count(truth, stated, weights).pooled(np.arange(len(CODED)))
        return {"precision": counts.precision(), "recall": counts.sensitivity(), "f1": counts.f1()}

    scores = bootstrap(statistics, np.arange(len(texts))).entries("precision", "recall", "f1")
    return [scores["precision"], scores["recall"], scores["f1"], scores["f1_interval"]]


def compare_rules(reader, shards):
    """Micro F1 of each threshold rule, five-fold within the validation split."""
    assessed = np.isin(reader.findings, list(reader.rule.thresholds))
    truth = truth_of(shards.reports("val"), reader.findings)
    scores = observe(reader, shards, "val").probabilities * assessed
    folds = np.unique(shards.rows("val")["patient_id"].to_pylist(), return_inverse=True)[1] % 5
    for name, rule in (("pooled", pooled_f1_thresholds), ("paper", per_image_f1_thresholds)):
        cuts = np.array([rule(truth[folds != fold], scores[folds != fold]) for fold in range(5)])
        counts = Confusion.count(truth, (scores >= cuts[folds]) & assessed, np.ones((len(truth), 1)))
        yield name, float(counts.pooled(np.arange(len(assessed))).f1()[0])


def cell(value):
    if isinstance(value, list):
        return " to ".join(map(cell, value))
    return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)


def print_table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |")


def print_systems(title, scores, columns):
    rows = ([SYSTEMS[name], *(figures[column] for column in columns)] for name, figures in scores["systems"].items())
    print_table(title, ["System", *columns], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("openi", type=Path)
    parser.add_argument("--split", default="test", choices=["val", "test"])
    parser.add_argument("--show", type=int, default=0, help="print this many different drafts")
    given = parser.parse_args()
    reader, shards = Reader.load(given.run / "model"), Shards.open(given.run / "shards")
    rows, seen = shards.rows(given.split).to_pydict(), observe(reader, shards, given.split)
    archive = Archive(observe(reader, shards, "train").embedding, shards.rows("train")["report"].to_pylist())

    def scores_of(chosen):
        reports, patients = ([rows[column][row] for row in chosen] for column in ("report", "patient_id"))
        return score_drafts(reader, subset(seen, chosen), reports, patients=patients, archive=archive)

    firsts = np.unique(rows["study_id"], return_index=True)[1]
    coded = {row["study_id"]: row for row in Table(given.openi / "labels.csv")}
    truth = np.array([[int(coded[rows["study_id"][row]][column_name(name)]) for name in CODED] for row in firsts])
    texts = system_texts(reader, seen, [*map(reader.database.phraser.read, rows["report"])], archive)[1]
    print_table(
        f"Against labels.csv: {len(firsts)} studies, the first frontal image of each",
        ["System", "Precision", "Recall", "Micro F1", "95% interval"],
        ([SYSTEMS[name], *coded_scores([written[row] for row in firsts], truth)] for name, written in texts.items()),
    )

    scores = scores_of(np.arange(len(rows["report"])))
    clinical = [f"{level}_{figure}" for level in ("core", "fine") for figure in ("precision", "recall", "f1")]
    title = f"Against the labeller: {scores['images']} images, {scores['round_trip_failures']} round trips failed"
    print_systems(title, scores, [*clinical, "false_denials", "wrong_sides", "sides_checked", "distinct_texts"])
    denials = ([name, *counts.values()] for name, counts in scores["false_denials"].items())
    print_table("False denials", ["Finding", "Cases", *scores["systems"]], denials)
    print_table("AUC", ["Level", "Labels", "Mean", "Weighted"], ([k, *v.values()] for k, v in scores["auc"].items()))
    print_table("Threshold rules", ["Rule", "Micro F1"], compare_rules(reader, shards))
    print(f"\nAssessed: {', '.join(reader.rule.thresholds)}")
    print(f"Validated modifiers: {', '.join(f'{d.finding} {d.kind}' for d in reader.rule.details)}")
    print(
        f"{len(reader.vocabulary.labels)} labels, {reader.vocabulary.share_mapped:.3f} mapped; {reader.database.counts}"
    )

    scores = scores_of([row for row in firsts if rows["r2gen_split"][row] == given.split])
    columns = ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "meteor", "rouge_l"]
    print_systems(f"Word overlap: {scores['images']} R2Gen studies", scores, columns)
    print(f"\nThe constant report: {scores['constant_report']}")
    for text in list(dict.fromkeys(texts["drafts"]))[: given.show]:
        print(f"\n{text}")


if __name__ == "__main__":
    main()
