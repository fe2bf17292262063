"""Negation and uncertainty: gives each phrase of a clause its status."""

from firstread.lexicon import cue_kinds as Cue
from firstread.reports.records import ABSENT, PRESENT, UNCERTAIN, Hedge
from firstread.reports.rules.denials import DENIES, ENDS, opening_reach, reach
from firstread.reports.rules.lists import ALTERNATIVES, DENIALS, HEDGES, LONGEST_LIST, OPENERS
from firstread.reports.rules.phrases import Phrase
from firstread.reports.rules.scopes import ends_scope, is_aside
from firstread.reports.rules.subjects import subjects_of

_ACTS = OPENERS | Cue.BACKWARD | Cue.LIKEWISE | ALTERNATIVES
_ASKS, _DOUBTS, _ENDED = Cue.REQUEST | Cue.UNASSESSED, HEDGES | Cue.DOUBTED, Cue.GONE | Cue.GOING


def assign_statuses(clause: list[Phrase]) -> int:
    """Returns the backward cues that found no subject, and so speak of an earlier finding."""
    scope = opened = unclaimed = said = 0
    for index, phrase in enumerate(clause):
        lead = phrase.lead
        if not (scope or lead & _ACTS):
            continue
        echoes = lead & Cue.LIKEWISE and said
        opener = 0 if echoes else lead & OPENERS
        applies = False
        if scope & DENIALS:
            reached = reach(scope, clause, opened, index)
            scope, applies = 0 if reached is ENDS else scope, reached is DENIES
        elif scope:
            scope = 0 if ends_scope(scope, clause, opened, index) else scope
            applies = bool(scope) and not is_aside(scope, clause, index)
        if opener & Cue.REQUEST or scope == Cue.REQUEST:
            scope, applies = Cue.REQUEST, not (lead & Cue.THE and phrase.head)  # "if the effusion persists"
        elif opener & DENIALS:
            scope = Cue.GOING if opener & Cue.GOING else Cue.NEGATION if opener & Cue.NEGATION else Cue.NOT
            opened, applies = index, opening_reach(scope, clause, index) is DENIES
            scope = scope if applies else 0
        elif opener and not (scope & (DENIALS | Cue.HISTORY) and applies):
            scope = Cue.HISTORY if opener & Cue.HISTORY else Cue.HEDGED_LINK if lead & Cue.LINKS else Cue.HEDGE
            opened, applies = index, not (scope == Cue.HEDGE and lead & Cue.NEAR and lead & Cue.THE and phrase.head)
        if applies:
            _apply(scope | (clause[opened].lead & Cue.PROBABLY), phrase)
        if echoes:
            _apply(said, phrase)
        if lead & Cue.BACKWARD:
            said = lead & (Cue.BACKWARD | Cue.PROBABLY)
            subjects = [] if scope == Cue.REQUEST else subjects_of(clause, index)
            if subjects is None:
                unclaimed |= lead & Cue.BACKWARD
            if lead & Cue.GONE and clause[opened].lead & Cue.HEDGE and clause[opened].lead & Cue.WHICH:
                subjects = []  # "I doubt that it has resolved"
            if (
                lead & Cue.GONE
                and applies
                and scope == Cue.NEGATION
                and not any(p.head for p in clause[max(opened, index - LONGEST_LIST) : index + 1])
            ):
                subjects = []  # "nor has it cleared"
            for subject in subjects or ():
                _apply(said, subject)
            scope = 0
        elif lead & ALTERNATIVES and not echoes and not scope & (DENIALS | Cue.REQUEST | Cue.HISTORY) and index:
            _doubt_alternatives(clause, index)
    return unclaimed


def recall_subjects(clause: list[Phrase]) -> None:
    """For a clause that another goes on from: "pneumonia was present on admission, but..."."""
    for index, phrase in enumerate(clause):
        if phrase.lead & Cue.HISTORY and phrase.lead & Cue.VERB and not (phrase.head or phrase.lead & Cue.WHICH):
            for subject in subjects_of(clause, index) or ():
                subject.recalled = not subject.lead & Cue.THE


def reaffirm(clause: list[Phrase]) -> None:
    """A finding that was suspected or recalled is there when the clause goes on with "is confirmed" or "persists"."""
    waiting: list[Phrase] = []
    is_limited, was_denied = False, 0
    for phrase in clause:
        if phrase.head or (phrase.attributes and phrase.organs):
            waiting = [*waiting[-LONGEST_LIST:], phrase] if phrase.lead & Cue.AND else [phrase]
        elif phrase.status is PRESENT:
            confirmed = phrase.marks & Cue.RETURNS and phrase.marks & Cue.SEEN
            for earlier in waiting:
                if earlier.recalled and not phrase.organs and ("change" in phrase.modifiers or _is_seen_now(phrase)):
                    earlier.recalled = False
                elif confirmed and earlier.status is not ABSENT:
                    earlier.status, earlier.recalled = PRESENT, False
                elif is_limited and (_is_seen_now(phrase) or _shows_on_other_view(phrase)) and not earlier.gone:
                    earlier.status = PRESENT  # "not seen on the supine view, is seen on the erect one"
        is_limited = not phrase.head and (is_limited or bool(phrase.lead & Cue.IN and was_denied))
        was_denied = phrase.lead & Cue.ABSENT


def _is_seen_now(phrase: Phrase) -> bool:
    names_other = phrase.unknown or phrase.organs or phrase.lead & Cue.WHICH
    is_predicate = phrase.lead & (Cue.VERBS | Cue.COMMA) and not names_other
    return bool(is_predicate and phrase.marks & Cue.SEEN) and not (phrase.recalled or phrase.marks & Cue.ELSEWHERE)


def _shows_on_other_view(phrase: Phrase) -> bool:
    """As in "A, not seen on inspiration, appears on expiration"."""
    return phrase.lead == Cue.COMMA | Cue.VERB | Cue.IN and not phrase.marks & Cue.ELSEWHERE


def _apply(cue: int, phrase: Phrase) -> None:
    if cue & _ASKS:
        phrase.status = None
    elif cue & Cue.HISTORY:
        phrase.recalled = True
    elif cue & _DOUBTS:
        if phrase.status is PRESENT:
            phrase.status = UNCERTAIN
            leans = cue & Cue.PROBABLY
            phrase.hedge = Hedge.ALTERNATIVE if cue & Cue.VERSUS else Hedge.PROBABLE if leans else Hedge.POSSIBLE
    elif phrase.status is not None:
        phrase.status, phrase.gone = ABSENT, cue & _ENDED != 0
        phrase.recalled = False


def _lists_unchanged(clause: list[Phrase], index: int) -> bool:
    """Whether the phrase is in a list such as "no change in cardiomegaly, edema or effusions"."""
    for place in range(index - 1, max(index - LONGEST_LIST, 0), -1):
        lead = clause[place].lead
        if lead & (Cue.IN | Cue.OF) and clause[place - 1].marks & Cue.COMPARES and not clause[place - 1].head:
            return True
        if lead & (Cue.LINKS | Cue.HEDGE | Cue.WITH | Cue.VERBS) or (clause[place].head and not lead & Cue.COMMA):
            break
    return False


def _doubt_alternatives(clause: list[Phrase], index: int) -> None:
    """Neither side of "atelectasis or pneumonia" is asserted."""
    phrase = clause[index]
    if not (phrase.head or phrase.lead & Cue.VERSUS or phrase.attributes or phrase.unknown) or phrase.is_equipment:
        return
    if _lists_unchanged(clause, index):
        return
    doubted = False
    for place in range(index - 1, max(index - LONGEST_LIST, 0) - 1, -1):
        other = clause[place]
        if other.head:
            if other.is_shadow and (doubted or not (phrase.lead & Cue.VERSUS or place == index - 1)):
                break
            if phrase.head and phrase.head.term.findings == other.head.term.findings:
                return
            _apply(Cue.DOUBTED | Cue.VERSUS, other)
            doubted = True
            if not other.lead & Cue.COMMA or other.modifiers or clause[max(place - 1, 0)].modifiers:
                break
        elif not other.lead & (Cue.PREPOSITIONS | Cue.ABUTS) or not (phrase.head or phrase.lead & Cue.VERSUS):
            doubted = doubted or bool(phrase.head and (other.unknown or other.attributes) and not other.modifiers)
            break
    if doubted or phrase.lead & Cue.VERSUS:
        _apply(Cue.DOUBTED | Cue.VERSUS, phrase)
