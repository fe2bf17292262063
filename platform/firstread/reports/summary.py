"""From a report's mentions to one label for each finding."""

import msgspec

from firstread.core.records import Status
from firstread.reports.records import ABSENT, PRESENT, Hedge, LabelledReport, Mention

_LEANS_TO_YES = (Hedge.PROBABLE, Hedge.ALTERNATIVE)


def roll_up(mentions: list[Mention]) -> dict[str, Status]:
    """Each finding's strongest status. A parent shares its children's presence or doubt, never their absence."""
    labels: dict[str, Status] = {}
    for mention in mentions:
        if mention.status is ABSENT:
            labels.setdefault(mention.finding, ABSENT)
            continue
        for name in (mention.finding, *mention.parents):
            if labels.get(name) is not PRESENT:
                labels[name] = mention.status
    return labels


def likely_findings(report: LabelledReport) -> set[str]:
    """The findings, with their parents, that are present or that the report's hedge leans towards."""
    likely = (m for m in report.findings if m.status is PRESENT or m.hedge in _LEANS_TO_YES)
    return {name for mention in likely for name in (mention.finding, *mention.parents)}


def in_two_classes(report: LabelledReport) -> LabelledReport:
    """The report with each uncertain label made present or absent by its hedge. Its mentions stay as they are."""
    likely = likely_findings(report)
    labels = {name: PRESENT if name in likely else ABSENT for name in report.labels}
    return msgspec.structs.replace(report, labels=labels)
