"""The figures in docs/reference/drafts.md, from a finished run on Open-i.

python -m benchmarks.bench_drafts RUN DATA/openi [--split val] [--nearest] [--show 50]
"""

import argparse
from pathlib import Path

import numpy as np

from firstread.core.records import Call, Status
from firstread.core.tables import Table, column_name
from firstread.datasets.shards import Shards
from firstread.evaluation.drafts import SYSTEMS, Archive, score_drafts, system_texts
from firstread.inference.reader import Observation, Reader
from firstread.metrics.bootstrap import bootstrap
from firstread.metrics.classification import Confusion
from firstread.reports import label
from firstread.reports.schemes import COLUMNS, Scheme, scheme_labels

CODED = [column for column in COLUMNS[Scheme.NIH] if column != "Hernia"]  # That column is wrongly all 0.
KEPT = ("probabilities", "fine_probabilities", "side_probabilities", "embedding")


def first_films(reader, shards, split, studies):
    """The row of each of these studies' first film, and what the model sees in it, without the heat maps."""
    table, pixels = shards.rows(split), shards.pixels(split)
    ids, firsts = np.unique([str(study) for study in table["study_id"].to_pylist()], return_index=True)
    firsts = firsts[np.isin(ids, list(studies))]
    parts = [reader.observe(pixels[firsts[start : start + 64]]) for start in range(0, len(firsts), 64)]
    fields = [name for name in KEPT if getattr(parts[0], name) is not None]
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in fields}
    seen = Observation(findings=reader.findings, heat_maps=None, peaks=None, aspects=None, **joined)
    return table.take(firsts).to_pydict(), seen


def subset(seen, rows):
    fields = [name for name in KEPT if getattr(seen, name) is not None]
    return seen._replace(**{name: getattr(seen, name)[rows] for name in fields})


def coded_f1(texts, truth):
    """Micro F1 of what the texts state, with its interval. A hedge states nothing."""
    labels = [scheme_labels(label(text), Scheme.NIH) for text in texts]
    stated = np.array([[one.get(column) is Status.PRESENT for column in CODED] for one in labels])

    def statistics(weights):
        return {"f1": Confusion.count(truth, stated, weights).pooled(np.arange(len(CODED))).f1()}

    return bootstrap(statistics, np.arange(len(texts))).entries("f1")


def coded_denials(reader, decisions, truth):
    """For each coded finding that the model assesses: its cases, and those for which all its kinds are absent."""
    for column, cases in zip(CODED, truth.T, strict=True):
        if assessed := [name for name in COLUMNS[Scheme.NIH][column] if name in reader.rule.thresholds]:
            absent = np.array([all(each.calls[name] is Call.ABSENT for name in assessed) for each in decisions])
            yield column, int(cases.sum()), int(absent[cases == 1].sum()), float(absent[cases == 0].mean())


def cell(value):
    if isinstance(value, list):
        return " to ".join(map(cell, value))
    return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)


def print_table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |")


def figure(entry, name):
    ends = entry.get(f"{name}_interval")
    return cell(entry[name]) + (f" ({cell(ends)})" if ends else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("openi", type=Path)
    parser.add_argument("--split", default="test", choices=["val", "test"])
    parser.add_argument("--nearest", action="store_true", help="add the nearest image's report; reads all of train")
    parser.add_argument("--show", type=int, default=0, help="print this many different drafts")
    given = parser.parse_args()
    reader, shards = Reader.load(given.run / "model"), Shards.open(given.run / "shards")
    coded = {row["study_id"]: row for row in Table(given.openi / "labels.csv")}
    rows, seen = first_films(reader, shards, given.split, coded)
    archive = None
    if given.nearest:
        known, known_seen = first_films(reader, shards, "train", coded)
        archive = Archive(known_seen.embedding, known["report"])

    truth = np.array([[int(coded[study][column_name(name)]) for name in CODED] for study in rows["study_id"]])
    phraser = reader.database.phraser
    decisions, texts = system_texts(reader, seen, [*map(phraser.read, rows["report"])], archive)
    scores = score_drafts(reader, seen, rows["report"], archive=archive)
    ours, denials = scores["systems"]["drafts"], list(coded_denials(reader, decisions, truth))
    offered = [" ".join(map(phraser.statement, [*each.labels, *dict(each.suggested).values()])) for each in decisions]
    normal = [each for each, study in zip(decisions, rows["study_id"], strict=True) if coded[study]["mesh"] == "normal"]
    cases, denied = (sum(row[place] for row in denials) for place in (1, 2))
    print_table(
        f"{len(truth)} studies, the first frontal image of each",
        ["Figure", "Value"],
        {
            "Edits, as a ratio to a normal template's": figure(ours, "edit_ratio"),
            "Findings stated": ours["statements"],
            "The share of those that the report has": figure(ours, "statement_precision"),
            "Normal studies that get a finding or a hedge, by the labeller": figure(ours, "normals_flagged"),
            "The same, of those coded normal": float(np.mean([bool(each.labels or each.hedged) for each in normal])),
            "Coded cases of assessed findings that are called absent": f"{denied / cases:.3f} ({denied} of {cases})",
            "Micro F1 of statements with suggestions, against the codes": figure(coded_f1(offered, truth), "f1"),
            "The same, against the labeller, over all findings": figure(scores["with_suggestions"], "f1"),
            "Suggestions a study": scores["with_suggestions"]["suggestions"] / scores["images"],
            "Round trips that fail": scores["round_trip_failures"],
            "Findings assessed": f"{len(reader.rule.thresholds)} of {len(reader.findings)}",
        }.items(),
    )
    print_table("Coded findings", ["Finding", "Cases", "Called absent", "Non-cases ruled out"], denials)

    r2gen = np.flatnonzero(np.array(rows["r2gen_split"]) == given.split)
    overlap = score_drafts(reader, subset(seen, r2gen), [rows["report"][row] for row in r2gen], archive=archive)
    print_table(
        f"Baselines. Word overlap is on R2Gen's {overlap['images']} studies",
        ["Text", "Edits", "Micro F1, coded", "Core F1", "Fine F1", "False denials", "BLEU-4", "ROUGE-L"],
        (
            [SYSTEMS[name], each["edit_ratio"], coded_f1(texts[name], truth)["f1"]]
            + [each[column] for column in ("core_f1", "fine_f1", "false_denials")]
            + [overlap["systems"][name][column] for column in ("bleu_4", "rouge_l")]
            for name, each in scores["systems"].items()
        ),
    )
    print_table("AUC", ["Level", "Labels", "Mean", "Weighted"], ([k, *v.values()] for k, v in scores["auc"].items()))
    print(f"\nAssessed: {', '.join(reader.rule.thresholds)}")
    print(f"Validated modifiers: {', '.join(f'{d.finding} {d.kind}' for d in reader.decision_rule.details)}")
    print(f"{len(reader.vocabulary.labels)} labels, {reader.vocabulary.share_mapped:.3f} mapped")
    for text in list(dict.fromkeys(texts["drafts"]))[: given.show]:
        print(f"\n{text}")


if __name__ == "__main__":
    main()
