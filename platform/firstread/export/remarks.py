"""What every result says in words beside its findings, whatever its format."""

from typing import NamedTuple

from firstread.core.names import in_words
from firstread.core.records import Call, FindingScore, Reading

UNVERIFIED = "Unverified AI result, for research use only. Not for diagnosis."
_SYNTHETIC = "The model was trained on synthetic phantoms, and says nothing about real patients."


class ResultNote(NamedTuple):
    code: str
    title: str
    text: str


def assessed(reading: Reading) -> dict[str, FindingScore]:
    """Those called present come first, and those called absent last."""
    order = [Call.PRESENT, Call.INDETERMINATE, Call.ABSENT]
    called = [(name, score) for name, score in (reading.findings or {}).items() if score.call in order]
    return dict(sorted(called, key=lambda item: (order.index(item[1].call), -item[1].probability)))


def cautions(reading: Reading) -> list[ResultNote]:
    """What nobody should see the result without."""
    notice = ResultNote("notice", "Notice", f"{UNVERIFIED} {_SYNTHETIC}" if reading.synthetic else UNVERIFIED)
    if reading.status == "refused":
        return [notice, ResultNote("not_read", "Not read", f"This study was not read. {reading.reason}")]
    found = [notice, *(ResultNote("warning", "Warning", warning) for warning in reading.warnings or ())]
    if reading.not_assessed:
        found.append(ResultNote("not_assessed", "Critical findings not assessed", in_words(reading.not_assessed)))
    if reading.unchecked:
        found.append(ResultNote("unchecked", "Not checked at this site", in_words(reading.unchecked)))
    return found


def remarks(reading: Reading) -> list[ResultNote]:
    """The cautions, the draft, the sentences that are worth a look, and the other findings that were not assessed."""
    found = cautions(reading)
    if reading.report:
        found.append(ResultNote("draft", "Draft report", reading.report))
    found += [
        ResultNote("suggestion", "Worth a look. Only if you confirm it", each.sentence)
        for each in reading.suggestions or ()
    ]
    stated = {*assessed(reading), *(reading.not_assessed or ())}
    if others := [name for name in reading.findings or () if name not in stated]:
        found.append(ResultNote("others_skipped", "Other findings not assessed", in_words(others)))
    return found
