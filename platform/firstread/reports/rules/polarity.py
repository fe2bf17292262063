"""Negation and uncertainty: gives each phrase of a clause its status."""

from itertools import pairwise

from firstread.core.records import Status
from firstread.lexicon import cue_kinds as Cue
from firstread.reports.records import Hedge
from firstread.reports.rules.phrases import Phrase
from firstread.reports.rules.scopes import ALTERNATIVES, DENIALS, HEDGES, LONGEST_LIST, OPENERS, ends_scope, is_aside


def assign_statuses(clause: list[Phrase]) -> int:
    """Returns the backward cues that found no finding, and so speak of an earlier one."""
    scope = opened = unclaimed = said = 0
    for index, phrase in enumerate(clause):
        lead = phrase.lead
        if scope and ends_scope(scope, clause, opened, index):
            scope = 0
        echoes = lead & Cue.LIKEWISE and said
        if opener := 0 if echoes else lead & OPENERS:
            if opener & Cue.REQUEST or scope == Cue.REQUEST:
                scope = Cue.REQUEST
            elif opener & DENIALS:
                scope = Cue.GOING if opener & Cue.GOING else Cue.NEGATION if opener & Cue.NEGATION else Cue.NOT
                opened = index
            elif not scope & DENIALS:
                scope = Cue.HISTORY if opener & Cue.HISTORY else Cue.HEDGED_LINK if lead & Cue.LINKS else Cue.HEDGE
                opened = index
        given = scope == Cue.REQUEST and lead & Cue.THE and phrase.head  # "if the effusion persists"
        partial = scope == Cue.GOING and phrase.marks & Cue.PART  # "removal of one tube"
        if scope and not (given or partial) and (opener or not is_aside(scope, clause, index)):
            _apply(scope | (clause[opened].lead & Cue.PROBABLY), phrase)
        if echoes:
            _apply(said, phrase)
        if lead & Cue.BACKWARD:
            said = lead & (Cue.BACKWARD | Cue.PROBABLY)
            if scope != Cue.REQUEST and not _apply_backward(clause, index):
                unclaimed |= lead & Cue.BACKWARD
            scope = 0
        elif lead & ALTERNATIVES and not echoes and not scope & (DENIALS | Cue.REQUEST | Cue.HISTORY) and index:
            _doubt_alternatives(clause, index)
    return unclaimed


def _apply(cue: int, phrase: Phrase) -> None:
    if cue & (Cue.REQUEST | Cue.HISTORY | Cue.UNASSESSED):
        phrase.status = None
    elif cue & (HEDGES | Cue.DOUBTED):
        if phrase.status is Status.PRESENT:
            phrase.status = Status.UNCERTAIN
            leans = cue & Cue.PROBABLY
            phrase.hedge = Hedge.ALTERNATIVE if cue & Cue.VERSUS else Hedge.PROBABLE if leans else Hedge.POSSIBLE
    elif phrase.status is not None:
        phrase.status, phrase.gone = Status.ABSENT, bool(cue & (Cue.GONE | Cue.GOING))


def _apply_backward(clause: list[Phrase], index: int) -> bool:
    """Applies "is not seen", "has resolved" or "cannot be excluded" to its subjects. False where it has none."""
    lead = clause[index].lead
    cue = lead & (Cue.BACKWARD | Cue.PROBABLY)
    if clause[index].head:
        _apply(cue, clause[index])
        return True
    if index == 0 and len(clause) > 1 and clause[1].head and clause[1].lead & Cue.VERBS:
        _apply(cue, clause[1])  # "no longer seen is the nodule"
        return True
    if cue == Cue.ABSENT and _follows_hidden_organ(clause, index):
        return True
    subjects: list[Phrase] = []
    landmark = None
    in_list = False
    # "Not seen beyond the axilla" and "its tip is not seen" leave the tube there.
    # So does "is probably in the stomach".
    placing = Cue.NEAR if cue == Cue.ABSENT else Cue.IN | Cue.NEAR | Cue.VERBS if cue & Cue.DOUBTED else 0
    about_part = any(after.lead & placing for after in clause[index + 1 : index + 2])
    for place in range(index - 1, max(index - LONGEST_LIST, 0) - 1, -1):
        phrase = clause[place]
        about_part = about_part or any(p.marks & Cue.PART for p in clause[max(place - 1, 0) : place + 1])
        if _is_aspect(clause, place) and not subjects:
            return True
        if lead & Cue.VERBS and not subjects and _in_circumstance(clause, place):
            continue
        overruled = phrase.lead & Cue.DOUBTED and not subjects  # "the nodule queried last time is not seen"
        if (phrase.lead & Cue.BACKWARD and not overruled) or (
            subjects and not lead & Cue.PLURAL_VERB and _is_predicate(phrase)
        ):
            break
        if (
            phrase.head
            and phrase.lead & Cue.PREPOSITIONS
            and not phrase.lead & (Cue.AFTER | Cue.WHICH)
            and not subjects
        ):
            landmark = landmark or phrase
            continue
        if phrase.head or (phrase.attributes and not phrase.lead & (Cue.VERBS | Cue.WHICH)):
            if phrase.lead & DENIALS:
                return True
            if phrase.lead & Cue.EXCEPT and lead & Cue.PLURAL_VERB:
                return True  # "all lines except the chest tube have been removed"
            subjects.append(phrase)
        if _starts_subject(phrase, lead, bool(subjects), in_list):
            break
        if subjects and cue & Cue.DOUBTED and phrase.lead & Cue.AND and _has_verb(clause, place):
            break  # "there is an effusion and pneumonia cannot be excluded"
        in_list = in_list or bool(phrase.lead & Cue.CONJUNCTIONS)
    if landmark and not subjects and (lead & Cue.WHICH or (landmark is clause[0] and landmark.lead & Cue.THE)):
        subjects = [landmark]
    for subject in subjects:
        if lead & Cue.ADVISED and cue & Cue.DOUBTED and subject.lead & Cue.THE:
            continue  # "CT for the nodule should be considered"
        if not (subject.is_equipment and (about_part or (cue & Cue.DOUBTED and lead & Cue.VAGUELY))):
            _apply(cue, subject)
    return bool(subjects)


def _follows_hidden_organ(clause: list[Phrase], index: int) -> bool:
    """It is the border that is missing in "an opacity obscures the heart border, which is not seen"."""
    before = clause[max(index - 2, 0) : index]
    hides = any("obscured" in token.term.attributes for phrase in before for token in phrase.attributes)
    return hides and bool(clause[index].lead & (Cue.WHICH | Cue.BREAK)) and not before[-1].head


def _is_aspect(clause: list[Phrase], index: int) -> bool:
    """Whether the subject is "the cause" or "the cause of the effusion", rather than the effusion."""
    phrase = clause[index]
    if phrase.head:
        return bool(phrase.lead & Cue.OF and (phrase.lead | clause[max(index - 1, 0)].marks) & Cue.ASPECT)
    return bool(phrase.marks & Cue.ASPECT and not phrase.lead & (Cue.PREPOSITIONS | Cue.OF | Cue.WITH))


def _in_circumstance(clause: list[Phrase], index: int) -> bool:
    """Whether the phrase is part of "after tube removal"."""
    return any(
        first.lead & Cue.AFTER and second.lead & Cue.GONE and not second.lead & Cue.VERBS
        for first, second in pairwise(clause[max(index - 1, 0) : index + 2])
    )


def _has_verb(clause: list[Phrase], stop: int) -> bool:
    return any(phrase.lead & Cue.VERBS for phrase in clause[max(stop - LONGEST_LIST, 0) : stop])


def _is_predicate(phrase: Phrase) -> bool:
    """Whether it ends a statement that has no verb: "NG tube unchanged and ..."."""
    said = phrase.marks & Cue.SEEN or "change" in phrase.modifiers or phrase.attributes
    return bool(said and phrase.lead & Cue.ABUTS and not phrase.head)


def _starts_subject(phrase: Phrase, cue_lead: int, found: bool, in_list: bool) -> bool:
    lead = phrase.lead
    if not found:
        # Something other than a finding is the subject: "effusion, heart border not seen".
        set_off = cue_lead & (Cue.COMMA | Cue.WHICH | Cue.AND) or phrase.marks & Cue.SEEN
        is_noun = (phrase.organs or phrase.has_unknown) and "laterality" not in phrase.modifiers
        return bool(lead & (Cue.COMMA | Cue.AND | Cue.WITH) and is_noun and not set_off)
    if lead & (Cue.WHICH | Cue.DASH | Cue.COLON | Cue.AFTER | Cue.VERBS):
        return True
    if lead & (Cue.WITH | Cue.LINKS | Cue.HEDGE):
        return not (cue_lead & Cue.VERBS and cue_lead & (Cue.GONE | Cue.ABSENT))
    if lead & Cue.AND:
        singular = cue_lead & Cue.VERB and not cue_lead & Cue.PLURAL_VERB
        return bool(singular or (cue_lead & Cue.DOUBTED and lead & Cue.COMMA and not cue_lead & Cue.PLURAL_VERB))
    if lead & Cue.ABUTS:
        return phrase.head is not None
    return bool(lead & Cue.COMMA and not lead & Cue.CONJUNCTIONS and not in_list)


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
    if not (phrase.head or phrase.lead & Cue.VERSUS or phrase.attributes or phrase.has_unknown) or phrase.is_equipment:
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
            doubted = doubted or bool(phrase.head and (other.has_unknown or other.attributes) and not other.modifiers)
            break
    if doubted or phrase.lead & Cue.VERSUS:
        _apply(Cue.DOUBTED | Cue.VERSUS, phrase)
