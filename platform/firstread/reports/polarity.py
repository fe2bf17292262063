"""Negation and uncertainty: gives each phrase of a clause its status."""

from firstread.core.records import Status
from firstread.lexicon.terms import Cue
from firstread.reports.phrases import BACKWARD, CONJUNCTIONS, LINKS, LIST_JOINS, PREPOSITIONS, VERBS, Phrase
from firstread.reports.records import Hedge

_HEDGES = Cue.HEDGE | Cue.HEDGED_LINK
_DENIALS = Cue.NEGATION | Cue.NOT | Cue.GOING
_OPENERS = _DENIALS | _HEDGES | Cue.REQUEST | Cue.HISTORY
_ALTERNATIVES = Cue.OR | Cue.VERSUS
_STILL_THERE = ("unchanged", "improved")
_SLIGHT = ("small", "trace", "mild", "moderate")
_LONGEST_LIST = 40  # phrases; bounding every search keeps the time linear


def assign_statuses(clause: list[Phrase]) -> int:
    """Returns the backward cues that found no finding, and so speak of an earlier one."""
    scope = opened = unclaimed = 0
    for index, phrase in enumerate(clause):
        lead = phrase.lead
        if scope and _ends_scope(scope, clause, opened, index):
            scope = 0
        if opener := lead & _OPENERS:
            if opener & Cue.REQUEST or scope == Cue.REQUEST:
                scope = Cue.REQUEST
            elif opener & _DENIALS:
                scope = Cue.GOING if opener & Cue.GOING else Cue.NEGATION if opener & Cue.NEGATION else Cue.NOT
                opened = index
            elif not scope & _DENIALS:
                scope = Cue.HISTORY if opener & Cue.HISTORY else Cue.HEDGED_LINK if lead & LINKS else Cue.HEDGE
                opened = index
        if scope and (opener or not _is_aside(scope, clause, index)):
            _apply(scope | (clause[opened].lead & Cue.PROBABLY), phrase)
        if lead & BACKWARD:
            if scope != Cue.REQUEST and not _apply_backward(clause, index):
                unclaimed |= lead & BACKWARD
            scope = 0
        elif lead & _ALTERNATIVES and not scope & (_DENIALS | Cue.REQUEST | Cue.HISTORY) and index:
            _doubt_alternatives(clause, index)
    return unclaimed


def _apply(cue: int, phrase: Phrase) -> None:
    if cue & (Cue.REQUEST | Cue.HISTORY | Cue.UNASSESSED):
        phrase.status = None
    elif cue & (_HEDGES | Cue.DOUBTED):
        if phrase.status is Status.PRESENT:
            phrase.status = Status.UNCERTAIN
            leans = cue & Cue.PROBABLY
            phrase.hedge = Hedge.ALTERNATIVE if cue & Cue.VERSUS else Hedge.PROBABLE if leans else Hedge.POSSIBLE
    elif phrase.status is not None:
        phrase.status, phrase.gone = Status.ABSENT, bool(cue & (Cue.GONE | Cue.GOING))


def _is_equipment(phrase: Phrase) -> bool:
    return (
        phrase.head is not None
        and bool(phrase.head.term.organs)
        and not phrase.head.term.modifiers.get("location")
        and not phrase.head.term.attributes
    )


def _is_aside(scope: int, clause: list[Phrase], index: int) -> bool:
    """Whether the phrase is a landmark or a given, as in "no air in the effusion" and "no shift of the mass"."""
    lead = clause[index].lead
    if scope & (Cue.REQUEST | Cue.HISTORY):
        return False
    if lead & Cue.LINK and clause[index].modifiers.get("change") == "unchanged":
        return True
    if lead & (Cue.IN | Cue.NEAR):
        return clause[index].head is not None and (bool(lead & Cue.THE) or bool(scope & _DENIALS))
    return bool(
        lead & (Cue.OF | Cue.LINK) and scope & _DENIALS and lead & Cue.THE and clause[index].head and scope != Cue.GOING
    )


def _ends_scope(scope: int, clause: list[Phrase], opened: int, index: int) -> bool:
    phrase, before = clause[index], clause[index - 1]
    lead = phrase.lead
    if lead & Cue.DASH:
        return before.first is not None and not any(p.lead & Cue.COLON for p in clause[opened : opened + 2])
    if scope == Cue.REQUEST:
        return False
    if lead & (Cue.AFTER | Cue.WHICH) and not (lead & Cue.WHICH and lead & LINKS):
        return True
    if scope == Cue.HISTORY:
        return bool(lead & (VERBS | Cue.COMMA | Cue.ABUTS) or (lead & Cue.WITH and _stands_alone(scope, clause, index)))
    if scope == Cue.GOING and before.marks & Cue.PART:
        return True
    if lead & Cue.WITH:
        return scope != Cue.HEDGED_LINK or _stands_alone(scope, clause, index)
    if lead & _ALTERNATIVES:
        return False
    if lead & (Cue.COMMA | Cue.AND):
        return _ends_list(scope, clause, opened, index)
    if lead & Cue.ABUTS and (phrase.head or phrase.attributes):
        # Punctuation is missing. Only here may a line break decide.
        if _list_goes_on(clause, index) & _ALTERNATIVES and not _is_affirmed(clause, index):
            return False
        new_line = phrase.first is not None and "\n" in phrase.first.gap
        if not (before.head or before.is_closed or before.organs or before.modifiers or before.attributes):
            return False  # "I cannot see | a pneumothorax"
        return new_line or not before.head or _stands_alone(scope, clause, index)
    return False


def _ends_list(scope: int, clause: list[Phrase], opened: int, index: int) -> bool:
    phrase, before = clause[index], clause[index - 1]
    if phrase.lead & (LINKS | VERBS) and not phrase.lead & _HEDGES:
        return bool(phrase.lead & VERBS)  # "no opacity, such as pneumonia"
    if scope & (Cue.NOT | Cue.HEDGE) and not any(p.head for p in clause[opened : min(index, opened + _LONGEST_LIST)]):
        adjectives = before.modifiers and phrase.head and index == opened + 1 and clause[opened].lead & LIST_JOINS == 0
        return not adjectives  # "not calcified, and ..." but "possible small, loculated effusion"
    if _is_affirmed(clause, index) or (phrase.lead & _HEDGES and scope & _DENIALS):
        return True
    closing = _list_goes_on(clause, index)
    if closing & _ALTERNATIVES:
        return False
    if scope == Cue.GOING:
        return (
            bool(phrase.lead & Cue.A)
            or "change" in phrase.modifiers
            or not (closing or phrase.lead & Cue.AND)
            or _is_new_kind(clause, index)
        )
    if before.head is None and before.modifiers and not before.organs and not before.marks:
        return False  # a list of adjectives
    if not closing and not phrase.lead & Cue.AND and (scope == Cue.HEDGE or before.marks & (Cue.ANYTHING | Cue.SEEN)):
        return True
    return _stands_alone(scope, clause, index)


def _list_goes_on(clause: list[Phrase], index: int) -> int:
    """The conjunction that closes the list which this phrase is in."""
    for phrase in clause[index + 1 : index + _LONGEST_LIST]:
        if phrase.lead & (_OPENERS | VERBS | Cue.WITH | Cue.AFTER | Cue.DASH | LINKS):
            break
        if phrase.lead & CONJUNCTIONS:
            return phrase.lead & CONJUNCTIONS
    return 0


def _is_affirmed(clause: list[Phrase], index: int) -> bool:
    """Whether the phrase is worded as nobody words a denial: "stable cardiomegaly", "small left effusion"."""
    phrase = clause[index]
    modifiers = phrase.modifiers
    if modifiers.get("change") == "unchanged" or phrase.is_predicate and not phrase.head and _is_participle(phrase):
        return True
    if "laterality" in modifiers and (modifiers.get("size") in _SLIGHT or modifiers.get("severity") in _SLIGHT):
        return True
    after = clause[index + 1] if index + 1 < len(clause) else None
    trails = after is not None and after.lead & (Cue.ABUTS | VERBS) and not after.head
    return bool(trails and after and after.modifiers.get("change") in _STILL_THERE)


def _is_participle(phrase: Phrase) -> bool:
    return bool(phrase.attributes[-1].term.cue & Cue.STATES)


def _stands_alone(scope: int, clause: list[Phrase], index: int) -> bool:
    """Whether the phrase starts a statement of its own, rather than going on with a list."""
    phrase = clause[index]
    modifiers = phrase.modifiers
    if phrase.lead & Cue.THE or (phrase.lead & Cue.A and scope & _DENIALS) or _is_new_kind(clause, index):
        return True
    if scope == Cue.HEDGED_LINK and phrase.lead & LIST_JOINS and not modifiers.keys() & {"laterality", "change"}:
        return False
    if "laterality" in modifiers or "severity" in modifiers or "change" in modifiers or "number" in modifiers:
        return True
    if (
        modifiers.get("size") in _SLIGHT
        or modifiers.get("chronicity") in ("old", "chronic")
        or _is_affirmed(clause, index)
    ):
        return True
    return any(p.lead & Cue.IN and "laterality" in p.modifiers for p in clause[index + 1 : index + 2])


def _is_new_kind(clause: list[Phrase], index: int) -> bool:
    """Whether the list turns from findings to tubes and devices, or back."""
    if clause[index].head is None:
        return False
    last = next((phrase for phrase in reversed(clause[max(index - _LONGEST_LIST, 0) : index]) if phrase.head), None)
    return last is not None and _is_equipment(last) != _is_equipment(clause[index])


def _apply_backward(clause: list[Phrase], index: int) -> bool:
    """Applies "is not seen", "has resolved" or "cannot be excluded" to its subjects. False where it has none."""
    lead = clause[index].lead
    cue = lead & (BACKWARD | Cue.PROBABLY)
    if clause[index].head:
        _apply(cue, clause[index])
        return True
    subjects: list[Phrase] = []
    landmark = None
    in_list = about_part = False
    for place in range(index - 1, max(index - _LONGEST_LIST, 0) - 1, -1):
        phrase = clause[place]
        about_part = about_part or any(p.marks & Cue.PART for p in clause[max(place - 1, 0) : place + 1])
        if phrase.lead & BACKWARD:
            break
        if phrase.head and phrase.lead & PREPOSITIONS and not phrase.lead & (Cue.AFTER | Cue.WHICH) and not subjects:
            landmark = landmark or phrase
            continue
        if phrase.head or (phrase.attributes and not phrase.lead & VERBS):
            if phrase.lead & _DENIALS:
                return True
            subjects.append(phrase)
        if _starts_subject(phrase, lead, bool(subjects), in_list):
            break
        in_list = in_list or bool(phrase.lead & CONJUNCTIONS)
    if landmark and not subjects and lead & Cue.WHICH:
        subjects = [landmark]
    for subject in subjects:
        if not (_is_equipment(subject) and (about_part or (cue & Cue.DOUBTED and lead & Cue.VAGUELY))):
            _apply(cue, subject)
    return bool(subjects)


def _starts_subject(phrase: Phrase, cue_lead: int, found: bool, in_list: bool) -> bool:
    lead = phrase.lead
    if not found:
        # Something other than a finding is the subject: "effusion, heart border not seen".
        set_off = cue_lead & (Cue.COMMA | Cue.WHICH | Cue.AND) or phrase.marks & Cue.SEEN
        return bool(lead & (Cue.COMMA | Cue.AND | Cue.WITH) and (phrase.organs or phrase.has_unknown) and not set_off
                    and "laterality" not in phrase.modifiers)  # fmt: skip
    if lead & (Cue.WHICH | Cue.DASH | Cue.COLON | Cue.AFTER | VERBS):
        return True
    if lead & (Cue.WITH | LINKS | Cue.HEDGE):
        return not (cue_lead & VERBS and cue_lead & (Cue.GONE | Cue.ABSENT))
    if lead & Cue.AND:
        singular = cue_lead & Cue.VERB and not cue_lead & Cue.PLURAL_VERB
        return bool(singular or (cue_lead & Cue.DOUBTED and lead & Cue.COMMA and not cue_lead & Cue.PLURAL_VERB))
    if lead & Cue.ABUTS:
        return phrase.head is not None
    return bool(lead & Cue.COMMA and not lead & CONJUNCTIONS and not in_list)


def _doubt_alternatives(clause: list[Phrase], index: int) -> None:
    """Neither side of "atelectasis or pneumonia" is asserted."""
    phrase = clause[index]
    if not (phrase.head or phrase.lead & Cue.VERSUS or phrase.attributes or phrase.has_unknown) or _is_equipment(
        phrase
    ):
        return
    doubted = False
    for place in range(index - 1, max(index - _LONGEST_LIST, 0) - 1, -1):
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
        elif not other.lead & (PREPOSITIONS | Cue.ABUTS) or not (phrase.head or phrase.lead & Cue.VERSUS):
            doubted = doubted or bool(phrase.head and (other.has_unknown or other.attributes) and not other.modifiers)
            break
    if doubted or phrase.lead & Cue.VERSUS:
        _apply(Cue.DOUBTED | Cue.VERSUS, phrase)
