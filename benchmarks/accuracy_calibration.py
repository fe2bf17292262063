"""A model calibrated on another site's table, and scored on that table's test rows.

    python -m benchmarks.accuracy_calibration MODEL DATA/nih_more/labels.csv --out DIR [--before] [--predict]

The table needs the columns `image` and `split`. Times are CPU seconds of whole commands.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

ENOUGH_CASES = 20


def firstread(*arguments):
    before = os.times()
    status = subprocess.run([sys.executable, "-m", "firstread", *map(str, arguments)], check=False).returncode
    assert status in (0, 1), f"{arguments[0]} failed"
    after = os.times()
    print(f"{arguments[0]}: {sum(after[2:4]) - sum(before[2:4]):.0f} s of CPU time.", flush=True)


def report(title, model, table, out):
    firstread("evaluate", model, table, "--model-thresholds", "--out", out)
    findings = json.loads((out / "metrics.json").read_text())["test"]["findings"]
    chosen = {
        name: entry
        for name, entry in findings.items()
        if entry["threshold_from"] == "model" and entry["cases"] >= ENOUGH_CASES
    }
    print(
        f"\n{title}\n\n| Finding | Cases | Expected | Ratio | Cases denied | Non-cases ruled out |\n" + "|---" * 6 + "|"
    )
    for name, entry in chosen.items():
        cases, others = entry["safety"]["cases"], entry["safety"]["non_cases"]
        ratio, ruled_out = entry["expected_over_observed"], others["absent"] / sum(others.values())
        expected = f"{entry['expected_cases']:.0f} | {ratio:.2f}"
        print(f"| {name} | {entry['cases']} | {expected} | {cases['absent']} | {ruled_out:.0%} |")
    denied = sum(entry["safety"]["cases"]["absent"] for entry in chosen.values())
    print(f"\nDenied {denied} of {sum(entry['cases'] for entry in chosen.values())} cases.\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--before", action="store_true", help="Also score the model as it was.")
    parser.add_argument("--predict", action="store_true", help="Also time predict on the rows that are not test.")
    arguments = parser.parse_args()
    table, out = arguments.table, arguments.out

    firstread("calibrate", arguments.model, table, "--out", out / "model")
    if arguments.predict:
        with table.open() as file:
            images = [table.parent / row["image"] for row in csv.DictReader(file) if row["split"] != "test"]
        firstread("predict", arguments.model, *images, "--out", out / "readings.jsonl")
    if arguments.before:
        report("Before calibration", arguments.model, table, out / "before")
    report("After calibration", out / "model", table, out / "after")


if __name__ == "__main__":
    main()
