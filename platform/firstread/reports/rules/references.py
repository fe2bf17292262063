"""What findings take from one another: a shared place, a pronoun's meaning, an explanation."""

import msgspec

from firstread.core.records import Status
from firstread.lexicon import Finding
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.words import may_be_adjective
from firstread.reports.records import ABSENT, PRESENT, UNCERTAIN, Hedge
from firstread.reports.rules.attachment import Described, Modifiers, sites_of
from firstread.reports.rules.phrases import Phrase

REFERENCES = Cue.PRONOUN | Cue.RELATES | Cue.LINKS
_AFFIRMS = Cue.SEEN | Cue.THERE | Cue.ADDS | Cue.CHANGE
_MOST_SITES = 6
_OTHER_SIDE = {"left": "right", "right": "left"}
_IN_CHEST = ("lung", "pleura", "costophrenic_angle", "diaphragm")


class Statement(msgspec.Struct, gc=False):
    finding: Finding
    status: Status
    sites: list[Modifiers]
    """Its modifiers, once for each place."""
    start: int
    end: int
    gone: bool = False
    hedge: Hedge | None = None
    recalled: bool = False
    """It is said of the past, and gives no label unless it is then said to be there still."""


def points_back(opening: list[Phrase]) -> bool:
    """Whether the clause explains the finding before it: "This may represent atelectasis"."""
    if any(phrase.lead & (Cue.NEGATION | Cue.NOT) for phrase in opening):
        return False
    return any((phrase.marks | phrase.lead) & REFERENCES for phrase in opening)


def copy_place(source: Statement, targets: list[Statement]) -> None:
    if source.finding.is_equipment and source.finding.location != "pleura":
        return
    for target in targets:
        finding, own = target.finding, target.sites[0]
        if finding.diffuse or len(target.sites) > 1 or "laterality" in own or own.get("implied") in ("left", "right"):
            continue
        differs = (source.status is ABSENT) != (target.status is ABSENT)
        if (differs and not source.finding.is_equipment) or not source.finding.sided:
            continue
        same_organ = finding.location == source.finding.location
        if not (same_organ or (finding.location in _IN_CHEST and source.finding.location in _IN_CHEST)):
            continue
        places = [
            {kind: value for kind, value in site.items() if _is_copied(kind, value, same_organ)} | own
            for site in source.sites[:_MOST_SITES]
        ]
        target.sites = [place for index, place in enumerate(places) if place not in places[:index]]


def copy_side(source: Statement, targets: list[Statement]) -> None:
    """For "a contralateral effusion" and "an effusion on the same side"."""
    side = source.sites[0].get("laterality", "")
    for target in targets:
        relation = target.sites[0].get("relative_side")
        if relation and side in _OTHER_SIDE:
            copied = {"laterality": side if relation == "same" else _OTHER_SIDE[side]}
            target.sites = [copied | site for site in target.sites]


def explain_away(phrase: Phrase, suspects: list[Statement], next_phrase: Phrase, cause: Statement) -> None:
    """A nodule that is a nipple shadow is no nodule, and a sign is as certain as what it is taken for."""
    if phrase.head and phrase.head.cue & Cue.EVIDENCE and cause.finding is suspects[0].finding:
        suspects[0].status, suspects[0].hedge = cause.status, cause.hedge
    mimics = cause.finding.name == "artifact" or (
        (cause.finding.location == "bone" or cause.finding.name == "device") and suspects[0].finding.name == "nodule"
    )
    if not mimics or cause.status is ABSENT or phrase.is_shadow:
        return
    if next_phrase.lead & (Cue.VERBS | Cue.LINKS | Cue.HEDGE) and not next_phrase.lead & (
        Cue.WITH | Cue.BREAK | Cue.AND | Cue.PREPOSITIONS
    ):
        for suspect in suspects:
            if suspect.status is not ABSENT and not suspect.finding.is_equipment:
                suspect.status = ABSENT if cause.status is PRESENT else UNCERTAIN


def copy_grade(source: Statement, alternatives: list[Statement]) -> None:
    """In "mild scarring or atelectasis" it is mild, whichever it is."""
    grade = {kind: value for kind, value in source.sites[0].items() if kind in ("size", "severity")}
    for other in alternatives:
        if other.status is UNCERTAIN and not other.sites[0].keys() & {"size", "severity"}:
            other.sites = [grade | site for site in other.sites]


def _is_copied(kind: str, value: str, same_organ: bool) -> bool:
    return kind in ("laterality", "implied") or (kind == "location" and (same_organ or value in ("base", "apex")))


def elliptical(
    clause: list[Phrase], last: Statement, unclaimed: int, marks: int, same_sentence: bool
) -> list[Statement]:
    """A clause with no finding of its own may speak of the last one: "... but none on the left", "It has resolved"."""
    subject = clause[0]
    if last.recalled:
        said = [phrase for phrase in clause if phrase.status is PRESENT]
        still = any("change" in p.modifiers or p.marks & Cue.RETURNS for p in said)
        is_there = marks & Cue.THERE or (marks & Cue.SEEN and subject.marks & Cue.PRONOUN)
        still = still or (same_sentence and bool(is_there) and len(said) == len(clause))
        still = still or (same_sentence and any("laterality" in p.modifiers for p in said))  # "only the right remains"
        about_it = not any(p.used or (p.organs and "study" not in p.organs[0].term.organs) for p in clause)
        last.recalled = not (still and about_it and not unclaimed)
        if not last.recalled and not any("laterality" in site for site in last.sites):
            last.sites = [last.sites[0] | site for site in sites_of(Described(0, subject, clause), last.finding)]
        return []
    pronoun = (marks if same_sentence else subject.marks) & Cue.PRONOUN
    if not (pronoun or same_sentence) or any(phrase.used or phrase.status is None for phrase in clause):
        return []
    placed = [phrase for phrase in clause if "laterality" in phrase.modifiers]
    is_one = subject.marks & Cue.PART and subject.marks & Cue.PRONOUN
    another = marks & Cue.RETURNS or (is_one and same_sentence and last.finding.is_equipment and not unclaimed)
    something_else = pronoun and (placed or (subject.marks & Cue.RETURNS and (subject.organs or subject.unknown)))
    if another and last.gone and not (marks & (Cue.NOT | Cue.NEGATION) or something_else):
        last.status, last.gone = PRESENT, False
    elif last.status is ABSENT and same_sentence and not unclaimed & ~Cue.DOUBTED and _keeps_part(clause, last):
        sites = sites_of(Described(0, subject, clause), last.finding)
        return [
            Statement(
                last.finding,
                UNCERTAIN if unclaimed else subject.status or PRESENT,
                sites,
                last.start,
                last.end,
            )
        ]
    elif unclaimed and not placed:
        elsewhere = any("location" in phrase.modifiers for phrase in clause)  # "but none at the apex"
        is_it = subject.marks & Cue.PRONOUN and not (subject.unknown or (is_one and last.finding.is_equipment))
        if (subject.first is None and not elsewhere) or is_it:
            last.status = UNCERTAIN if unclaimed & Cue.DOUBTED else ABSENT
            last.gone = bool(unclaimed & Cue.GONE)
    elif placed and (not subject.organs or "location" in subject.modifiers):
        parts = [phrase for phrase in clause if phrase.modifiers or phrase.implied_side]
        sites = sites_of(Described(0, parts[0], parts), last.finding)
        if not unclaimed and last.status is not ABSENT and not any("laterality" in site for site in last.sites):
            if all(phrase.status is not ABSENT for phrase in placed):
                last.sites = [site | last.sites[0] for site in sites]  # "There is a nodule. It is on the left."
        elif same_sentence and (pronoun or not subject.unknown):
            contrasts = last.gone or (last.status is ABSENT and not any(phrase.attributes for phrase in clause))
            is_said = marks & Cue.VERBS or (subject.lead & Cue.BREAK and subject.lead & Cue.IN)  # ", only on the left"
            named = bool(pronoun or marks & _AFFIRMS or (contrasts and is_said and not subject.organs))
            if last.gone and (subject.lead | placed[0].lead) & Cue.NOT:  # "the right has resolved but not the left"
                return [Statement(last.finding, PRESENT, sites, last.start, last.end)]
            return _on_other_side(last, placed[0], sites, unclaimed, named)
    return []


def _keeps_part(clause: list[Phrase], last: Statement) -> bool:
    """Whether it goes on from "has cleared" with "but persists at the base", or from a denial with an exception."""
    subject = clause[0]
    if subject.lead & Cue.EXCEPT and not subject.marks & Cue.ELSEWHERE:
        names_other = subject.attributes or not all(may_be_adjective(token.word) for token in subject.unknown)
        is_known = subject.lead & Cue.THE and ("location" in subject.modifiers or "change" in subject.modifiers)
        names_other = names_other and not is_known  # "the known deposit", "the fifth rib"
        is_placed = subject.modifiers or any("laterality" in phrase.modifiers for phrase in clause[1:3])
        is_part = subject.marks & Cue.PRONOUN or subject.lead & Cue.WHICH or (is_placed and not names_other)
        return bool(is_part or (last.gone and not last.finding.is_equipment))
    graded = subject.modifiers.keys() & {"size", "severity"} and subject.status is not ABSENT
    if graded and (subject.marks & Cue.PRONOUN or not (subject.organs or subject.unknown or subject.attributes)):
        return True  # "no large effusion, but a small one"
    if last.finding.is_equipment or not (subject.lead & Cue.BREAK and subject.lead & Cue.VERBS):
        return False
    if subject.marks & Cue.SEEN and not (subject.lead & Cue.THERE or subject.unknown or subject.organs):
        return subject.status is PRESENT and not any(p.recalled or p.marks & Cue.ELSEWHERE for p in clause)
    return last.gone and subject.modifiers.get("change") == "unchanged"


def _on_other_side(
    last: Statement, place: Phrase, sites: list[Modifiers], unclaimed: int, named: bool
) -> list[Statement]:
    if unclaimed & (Cue.ABSENT | Cue.GONE):
        status = ABSENT
    elif unclaimed or named or any(site.keys() & {"size", "severity", "change"} for site in sites):
        status = UNCERTAIN if unclaimed else place.status or PRESENT
    else:
        return []
    return [Statement(last.finding, status, sites, last.start, last.end, bool(unclaimed & Cue.GONE))]
