"""From a report's mentions to its verdict: addenda, and whether silence means absence."""

from firstread.core.records import Status
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.findings import PATHOLOGY
from firstread.lexicon.terms import Term
from firstread.reports.records import Mention

_DENIALS_THAT_DESCRIBE = 2
_PRESENT, _ABSENT = Status.PRESENT, Status.ABSENT


def corrected(mentions: list[Mention], addenda: list[tuple[list[Mention], bool]]) -> list[Mention]:
    """An addendum's word on a finding replaces the report's, unless its sentence only adds ("there is also")."""
    restated: dict[str, set[Status | None]] = {}  # None where new detail is given
    denied: dict[str, set[str | None]] = {}
    for stated, adds in addenda:
        for mention in stated:
            side = mention.modifiers.get("laterality")
            if mention.status is _ABSENT:
                denied.setdefault(mention.finding, set()).add(None if side == "bilateral" else side)
            elif not adds:
                restated.setdefault(mention.finding, set()).add(None if mention.modifiers else mention.status)

    def stands(mention: Mention) -> bool:
        if restated.get(mention.finding, set()) - {mention.status}:
            return False
        side, sides = mention.modifiers.get("laterality"), denied.get(mention.finding, set())
        return not (None in sides or side in sides or (sides and side is None))

    return [*filter(stands, mentions), *(mention for stated, _ in addenda for mention in stated)]


def why_unlabelled(terms: list[Term], marks: int, compares: bool) -> str | None:
    """For a report with no mention and no blanket normal, from the terms of the sections that are read."""
    if not terms:
        return "The report has no findings or impression."
    if marks & Cue.NOT_DONE:
        return "The report says that the examination was not done, or not read."
    if compares or marks & Cue.UNREADABLE:
        return None
    described = any(term.attributes or term.modifiers for term in terms) and any(term.organs for term in terms)
    if described or any(term.findings for term in terms) or (marks & Cue.NEGATION and marks & Cue.ANYTHING):
        return None
    return "Nothing in the report describes a chest radiograph, in English."


def why_incomplete(mentions: list[Mention], marks: int, normal: bool, compares: bool) -> str | None:
    """Why what the report leaves out may still be there, or None if it describes the whole film."""
    if marks & Cue.UNREADABLE:
        return "The report calls the film non-diagnostic."
    if normal:
        return None
    described = [mention for mention in mentions if mention.type in PATHOLOGY and "change" not in mention.modifiers]
    if len(described) >= _DENIALS_THAT_DESCRIBE + compares or any(
        mention.status is not _ABSENT for mention in described
    ):
        return None
    if compares or any(mention.type in PATHOLOGY and "change" in mention.modifiers for mention in mentions):
        return "The report only compares with an earlier film."
    return None if described else "The report does not describe the lungs or heart."
