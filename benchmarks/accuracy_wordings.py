"""Scores a batch of wordings whose labels were written beforehand, and lists the misses.

python -m benchmarks.accuracy_wordings FILE...
"""

import argparse
from pathlib import Path

from tests.reports.wordings import denied, read_cases, unmet

from firstread import label


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    for path in parser.parse_args().files:
        cases = read_cases(path.resolve())
        wrong = called_absent = 0
        for text, expectations in cases:
            report = label(text)
            if missed := unmet(report, expectations):
                wrong += 1
                called_absent += bool(denied(report, expectations))
                found = [mention.ffl.partition("|")[2] for mention in report.findings]
                print(f"{text!r}\n    wanted {missed}, found {found}, unmatched {[u.text for u in report.unmatched]}")
        print(f"{path.name}: {len(cases) - wrong} of {len(cases)} right; {called_absent} call a present finding absent")


if __name__ == "__main__":
    main()
