"""Records as text for a person to read."""

import textwrap
from typing import IO

from firstread.core.names import in_words
from firstread.core.records import Call, FindingScore, Reading

OPENING = rb".*: refused\. |(.*\n){2,200}A draft for research"
"""How a file of them starts: with a refusal, or with a reading, which ends in its notice."""


def write_text(reading: Reading, file: IO[str]) -> None:
    print(_as_text(reading), file=file)


def _as_text(reading: Reading) -> str:
    if reading.findings is None:
        return f"{reading.image}: refused. {reading.reason}\n"
    ranked = sorted(reading.findings.items(), key=lambda item: -item[1].probability)
    suggested = {each.finding: each.sentence for each in reading.suggestions or ()}

    def rows(title: str, lines: list[str]) -> list[str]:
        return ["", title, *(f"  {line}" for line in lines)] if lines else []

    def row(name: str, score: FindingScore, ending: str = "") -> str:
        return f"{name:<24} {score.probability:.2f}  at {score.peak}  {ending}".rstrip()

    unassessed = in_words(reading.not_assessed or ())
    unchecked = in_words(reading.unchecked or ())
    any_of = {"any finding": reading.abnormal, "any critical finding": reading.urgency}
    lines = [
        reading.image,
        *(
            f"Also in the study: {each.image} ({each.role})"
            for each in reading.images or ()
            if each.image != reading.image
        ),
        *(f"Warning: {warning}" for warning in reading.warnings or ()),
        *rows("Present:", [row(name, score) for name, score in ranked if score.call is Call.PRESENT]),
        *(["", reading.report] if reading.report else []),
        *rows("Worth a look:", [row(name, reading.findings[name], sentence) for name, sentence in suggested.items()]),
        *rows("Probability of:", [f"{name:<24} {value:.2f}" for name, value in any_of.items() if value is not None]),
        *rows("Critical findings that this model cannot judge:", textwrap.wrap(unassessed, 100)),
        *rows("Not checked at the site that this model was calibrated for:", textwrap.wrap(unchecked, 100)),
    ]
    return "\n".join([*lines, "", reading.notice or "", ""])
