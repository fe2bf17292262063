"""What "is not seen", "has resolved" and "cannot be excluded" are said of: their subject, and nothing inside it."""

from itertools import pairwise, takewhile

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.words import is_empty, may_be_adjective
from firstread.reports.rules.lists import DENIALS, LONGEST_LIST
from firstread.reports.rules.phrases import Phrase


def subjects_of(clause: list[Phrase], index: int) -> list[Phrase] | None:
    """The findings that the cue of one phrase speaks of. None where its clause gives it no subject at all."""
    lead = clause[index].lead
    cue = lead & (Cue.BACKWARD | Cue.PROBABLY)
    if clause[index].head:
        return [clause[index]]
    if index == 0 and len(clause) > 1 and clause[1].head and clause[1].lead & Cue.VERBS:
        listed = takewhile(lambda phrase: phrase.lead & Cue.LIST_JOINS, clause[2:LONGEST_LIST])
        return [clause[1], *(listed if clause[1].lead & Cue.PLURAL_VERB else ())]  # "no longer seen is the nodule"
    if cue == Cue.ABSENT and _follows_hidden_organ(clause, index):
        return []
    subjects: list[Phrase] = []
    inner = None
    is_set_off = lead & Cue.WHICH or (cue == Cue.GONE and lead & Cue.COMMA and not lead & (Cue.VERBS | Cue.AND))
    in_list = False
    # "Not seen beyond the axilla" and "its tip is not seen" leave the tube there.
    # So does "is probably in the stomach".
    placing = Cue.NEAR if cue == Cue.ABSENT else Cue.IN | Cue.NEAR | Cue.VERBS if cue & Cue.DOUBTED else 0
    about_part = any(after.lead & placing for after in clause[index + 1 : index + 2])
    for place in range(index - 1, max(index - LONGEST_LIST, 0) - 1, -1):
        phrase = clause[place]
        about_part = about_part or any(p.marks & Cue.PART for p in clause[max(place - 1, 0) : place + 1])
        if lead & Cue.VERBS and not subjects and _in_circumstance(clause, place):
            continue
        overruled = phrase.lead & Cue.DOUBTED and not subjects  # "the nodule queried last time is not seen"
        if (phrase.lead & Cue.BACKWARD and not overruled) or (
            subjects and not lead & Cue.PLURAL_VERB and _is_predicate(phrase)
        ):
            break
        if phrase.head and is_set_off and not (subjects or lead & Cue.PLURAL_VERB or phrase.lead & DENIALS):
            return [] if about_part and phrase.is_equipment else [phrase]  # the nearest, wherever it lies
        if phrase.head and _lies_inside(clause, place, cue):
            inner = inner or phrase
            continue
        if phrase.head or (phrase.attributes and not phrase.lead & (Cue.VERBS | Cue.WHICH)):
            if phrase.lead & (DENIALS | Cue.PART):  # "most of the effusion"
                return []
            if phrase.lead & Cue.EXCEPT and lead & Cue.PLURAL_VERB:
                return []  # "all lines except the chest tube have been removed"
            subjects.append(phrase)
        elif not subjects and _is_other_subject(clause, place, lead):
            return []
        if subjects and _starts_subject(phrase, lead, in_list):
            break
        if subjects and cue & Cue.DOUBTED and phrase.lead & Cue.AND and _has_verb(clause, place):
            break  # "there is an effusion and pneumonia cannot be excluded"
        in_list = in_list or bool(phrase.lead & Cue.CONJUNCTIONS)
    if inner and not subjects and (lead & Cue.WHICH or (inner is clause[0] and inner.lead & Cue.THE)):
        subjects = [inner]
    if not subjects:
        return [] if inner else None
    advice = lead & Cue.ADVISED and cue & Cue.DOUBTED  # "CT for the nodule should be considered"
    stays = about_part or (cue & Cue.DOUBTED and lead & Cue.VAGUELY)
    return [s for s in subjects if not (advice and s.lead & Cue.THE) and not (stays and s.is_equipment)]


def _lies_inside(clause: list[Phrase], index: int, cue: int) -> bool:
    """Whether a finding only tells which thing is meant: "air in the mass", "the tube draining the effusion"."""
    phrase = clause[index]
    if phrase.lead & (Cue.IN | Cue.NEAR) and not phrase.lead & (Cue.AFTER | Cue.WHICH | Cue.LIST_JOINS):
        return True
    if not index or phrase.lead & (Cue.LIST_JOINS | Cue.EVIDENCE):
        return False
    before = clause[index - 1]
    if phrase.lead & (Cue.OF | Cue.TO):
        if before.head:
            return bool(phrase.lead & Cue.THE) or not before.is_shadow
        is_amount = cue & (Cue.GONE | Cue.DOUBTED) and not phrase.lead & Cue.THE  # "the wedge of consolidation"
        return bool(before.marks & Cue.PART or before.attributes or (_has_noun(before) and not is_amount))
    if phrase.lead & Cue.LINK and phrase.lead & Cue.THE:
        return True
    return bool(phrase.lead & Cue.ABUTS and (before.ends_in_participle or (before.lead & Cue.WHICH and before.unknown)))


def _has_noun(phrase: Phrase) -> bool:
    return not all(may_be_adjective(token.word) and not token.word.endswith("ing") for token in phrase.unknown)


def _is_other_subject(clause: list[Phrase], index: int, cue_lead: int) -> bool:
    """Whether the cue is said of this, which is no finding: "effusion, heart border not seen"."""
    phrase = clause[index]
    lead = phrase.lead
    if lead & (Cue.PREPOSITIONS | Cue.OF | Cue.TO | Cue.VERBS | Cue.WHICH) or phrase.marks & (Cue.PRONOUN | Cue.SEEN):
        return False
    if lead == Cue.ABUTS and clause[index - 1].head and "appearance" in phrase.modifiers:
        return True  # "pneumothorax tension not seen"
    names = phrase.organs or any(not is_empty(token.word) for token in phrase.unknown)
    if index == 0:
        return bool(names) and "laterality" not in phrase.modifiers
    if lead == Cue.ABUTS | Cue.THE and phrase.organs and not cue_lead & Cue.VERBS:
        return True  # "makes the diaphragm invisible"
    set_off = cue_lead & (Cue.COMMA | Cue.WHICH | Cue.AND) and not clause[index + 1].lead & Cue.OF
    is_place = "laterality" in phrase.modifiers and all("lung" in organ.term.organs[1:] for organ in phrase.organs)
    return bool(lead & (Cue.COMMA | Cue.AND | Cue.WITH | Cue.DASH) and names and not (set_off or is_place))


def _follows_hidden_organ(clause: list[Phrase], index: int) -> bool:
    """It is the border that is missing in "an opacity obscures the heart border, which is not seen"."""
    before = clause[max(index - 2, 0) : index]
    hides = any("obscured" in token.term.attributes for phrase in before for token in phrase.attributes)
    return hides and bool(clause[index].lead & (Cue.WHICH | Cue.BREAK)) and not before[-1].head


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


def _starts_subject(phrase: Phrase, cue_lead: int, in_list: bool) -> bool:
    lead = phrase.lead
    if lead & (Cue.WHICH | Cue.DASH | Cue.COLON | Cue.AFTER | Cue.VERBS):
        return True
    if lead & (Cue.WITH | Cue.LINKS | Cue.HEDGE):
        return not (cue_lead & Cue.VERBS and cue_lead & (Cue.GONE | Cue.ABSENT))
    if lead & Cue.AND:
        singular = cue_lead & Cue.VERB and not cue_lead & Cue.PLURAL_VERB
        return bool(singular or (cue_lead & Cue.DOUBTED and lead & Cue.COMMA and not cue_lead & Cue.PLURAL_VERB))
    if lead & Cue.ABUTS:
        return bool(phrase.head or (phrase.attributes and phrase.unknown))  # "pneumothorax | air leak resolved"
    return bool(lead & Cue.COMMA and not lead & Cue.CONJUNCTIONS and not in_list)
