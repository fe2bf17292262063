"""Whether a report was read at all, and whether its silence on a finding means that the finding is absent."""

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.findings import PATHOLOGY
from firstread.lexicon.terms import Term
from firstread.reports.records import ABSENT, Mention

_DENIALS_THAT_DESCRIBE = 2


def why_unlabelled(terms: list[Term], marks: int, notices: set[str | None], compares: bool) -> str | None:
    """For a report with no mention and no blanket normal, from the terms of the sections that are read."""
    if not terms:
        return "The report has no findings or impression."
    if "not_done" in notices:
        return "The report says that the examination was not done, or not read."
    if compares or "unreadable" in notices:
        return None
    described = any(term.attributes or term.modifiers for term in terms) and any(term.organs for term in terms)
    if described or any(term.findings for term in terms) or (marks & Cue.NEGATION and marks & Cue.ANYTHING):
        return None
    return "Nothing in the report describes a chest radiograph, in English."


def why_incomplete(mentions: list[Mention], notices: set[str | None], normal: bool, compares: bool) -> str | None:
    """Why what the report leaves out may still be there, or None if it describes the whole film."""
    if "unreadable" in notices:
        return "The report calls the film non-diagnostic."
    if normal:
        return None
    described = [mention for mention in mentions if mention.type in PATHOLOGY and "change" not in mention.modifiers]
    if len(described) >= _DENIALS_THAT_DESCRIBE + compares or any(
        mention.status is not ABSENT for mention in described
    ):
        return None
    if compares or any(mention.type in PATHOLOGY and "change" in mention.modifiers for mention in mentions):
        return "The report only compares with an earlier film."
    return None if described else "The report does not describe the lungs or heart."
