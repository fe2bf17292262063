"""Reads the hard wordings in cases/, which are model-written and model-labelled.

A line of a .txt file is `report => expectations`, with \\n, \\r and \\t escaped.
An expectation is a sign and a finding:
+ present, - absent, ? uncertain, ! absent or unmentioned; then any of its modifiers, each after a colon.
=complete and =incomplete are about the whole report.
"""

import json
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"
UNSOLVED = "unsolved.txt"
SIDES = ("left", "right", "bilateral")
_SIGNS = {"present": "+", "absent": "-", "uncertain": "?", "not_present": "!"}
_ALLOWED = {"+": ["present"], "-": ["absent"], "?": ["uncertain"], "!": ["absent", None]}


def _unescaped(text):
    return text if "rtf1" in text else text.replace("\\r", "\r").replace("\\n", "\n").replace("\\t", "\t")


def read_cases(name):
    lines = [line for line in (FOLDER / name).read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
    if str(name).endswith(".txt"):
        return [(_unescaped(text), wanted.split()) for text, wanted in (line.split(" => ") for line in lines)]
    return [
        (
            case["text"],
            [
                ":".join(filter(None, [_SIGNS[status] + finding, case.get("side", {}).get(finding)]))
                for finding, status in case["expect"].items()
            ],
        )
        for case in map(json.loads, lines)
    ]


def all_cases():
    return [case for path in sorted(FOLDER.iterdir()) if path.name != UNSOLVED for case in read_cases(path.name)]


def unmet(report, expectations):
    return [expectation for expectation in expectations if not _holds(report, expectation)]


def denied(report, expectations):
    """The findings that are there, and that the report's labels call absent."""
    present = [expectation[1:].split(":")[0] for expectation in expectations if expectation[0] == "+"]
    return [finding for finding in present if report.labels.get(finding) == "absent"]


def _holds(report, expectation):
    if expectation[0] == "=":
        return report.complete == (expectation == "=complete")
    finding, *wanted = expectation[1:].split(":")
    if report.labels.get(finding) not in _ALLOWED[expectation[0]]:
        return False
    mentions = [m for m in report.findings if finding in (m.finding, *m.parents) and m.status != "absent"]
    values = {value for mention in mentions for value in mention.modifiers.values()}
    sides = values.intersection(SIDES)
    values = (values - sides) | ({"bilateral"} if len(sides) > 1 else sides or {"unsided"})
    return values.issuperset(wanted)
