"""The labeller's accuracy on Open-i and the NegEx kit, as docs/reference/labelling.md gives it.

python -m benchmarks.accuracy_labelling DATA [--split test]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.negex_kit import negation_counts, negex_calls
from benchmarks.openi_codes import (
    CODED,
    HEDGES_COUNTED,
    SCALES,
    confusion,
    modifier_pairs,
    precision_recall_f1,
    read_studies,
)


def print_table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["train", "val", "test"])
    options = parser.parse_args()
    studies = read_studies(options.data, options.split)
    counts = {rule: confusion(studies, rule) for rule in HEDGES_COUNTED}
    print_table(
        ["`uncertain` counted", "Precision", "Recall", "Micro F1"],
        [[rule, *precision_recall_f1(by_finding["micro"])] for rule, by_finding in counts.items()],
    )
    negative, positive = counts["negative"], counts["positive"]
    print_table(
        ["Finding", "Coded", "Precision, negative", "Recall, negative", "Precision, positive", "Recall, positive"],
        [
            [
                name,
                negative[name][True, True] + negative[name][True, False],
                *precision_recall_f1(negative[name])[:2],
                *precision_recall_f1(positive[name])[:2],
            ]
            for name in CODED
        ],
    )
    agreements = {aspect: [coded == ours for *_, coded, ours in modifier_pairs(studies, aspect)] for aspect in SCALES}
    print_table(["Modifier", "Coded", "Right"], [[name, len(a), sum(a) / len(a)] for name, a in agreements.items()])
    with tempfile.TemporaryDirectory() as scratch:
        calls = list(negex_calls(options.data, Path(scratch)))
    halves = {"All rows": calls, "Even rows, held out": [call for call in calls if call[0] % 2 == 0]}
    print_table(
        ["NegEx kit", "Precision", "Recall", "F1"],
        [[name, *precision_recall_f1(negation_counts(part))] for name, part in halves.items()],
    )


if __name__ == "__main__":
    main()
