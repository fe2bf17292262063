"""Which findings a denial reaches. It reaches one only along a path that is listed here, and by default does not.

The paths: the denial's own noun phrase, a plain list that goes on from it, and words of evidence ("no signs of A",
"no opacity to suggest A"). Another verb, another noun or a preposition leads away from it.
"""

from enum import Enum, auto

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.words import is_empty, may_be_adjective
from firstread.reports.records import ABSENT
from firstread.reports.rules.lists import (
    ALTERNATIVES,
    ALWAYS_NOUNS,
    LONGEST_LIST,
    closing_join,
    ends_list,
    ends_unpunctuated,
)
from firstread.reports.rules.phrases import Phrase
from firstread.reports.rules.scanning import Token

_ASIDES = Cue.IN | Cue.NEAR | Cue.TO
_RELATES = _ASIDES | Cue.LINK | Cue.HISTORY | Cue.WHICH | Cue.PART


class Reach(Enum):
    DENIES = auto()
    PASSES = auto()
    """The phrase's finding is taken as given, but the denial's list may go on after it."""
    ENDS = auto()


DENIES, PASSES, ENDS = Reach


def opening_reach(denial: int, clause: list[Phrase], index: int) -> Reach:
    """What a denial does to the phrase that it opens."""
    phrase = clause[index]
    if phrase.head and phrase.lead & Cue.THE and denial != Cue.GOING and not _denies_given(clause, index):
        return ENDS
    if denial == Cue.GOING and (phrase.marks | phrase.lead) & Cue.PART:
        return ENDS  # "removal of one tube"
    if (
        denial == Cue.NOT
        and phrase.lead & (Cue.TO | Cue.OF)
        and not phrase.lead & (Cue.VERBS | Cue.LINKS | Cue.EVIDENCE)
    ):
        return ENDS  # "not to be missed", "but not of effusion"
    if not phrase.unknown or denial == Cue.GOING:
        return DENIES
    named = phrase.head or next(iter(phrase.attributes), None)
    words = [token.word for token in phrase.unknown if named is None or token.start < named.start]
    if denial == Cue.NOT and not phrase.lead & (Cue.A | Cue.THE | Cue.LINKS | Cue.OF):
        is_verb = (word.endswith(("ed", "ing")) or not may_be_adjective(word) for word in words if not is_empty(word))
        return ENDS if any(is_verb) else DENIES  # "does not reach"
    if not all(map(may_be_adjective, [word for word in words if not is_empty(word)][:-1])) and phrase.head:
        return ENDS  # only the last word can be half of a compound, as in "no stress fracture"
    if phrase.head and not all(map(may_be_adjective, words)) and _is_said_to_change(clause, index):
        return ENDS  # "without treatment pneumonia has progressed"
    return DENIES


def reach(denial: int, clause: list[Phrase], opened: int, index: int) -> Reach:
    """What the denial that opened at one phrase does to a later one."""
    phrase, before = clause[index], clause[index - 1]
    lead = phrase.lead
    if (lead & (Cue.AFTER | Cue.WITH) and not lead & Cue.OR) or (lead & Cue.WHICH and not lead & Cue.LINKS):
        return ENDS
    if denial == Cue.NOT and lead & Cue.LINKS and any("normal" in said.term.attributes for said in before.attributes):
        return ENDS  # "the angle is not sharp, which suggests"
    if lead & (Cue.COLON | Cue.DASH):
        heads_list = before.first is None or any(
            p.lead & Cue.COLON for p in clause[opened : opened + 2] if p is not phrase
        )
        return DENIES if heads_list or (lead & Cue.COLON and _stands_for_next(before)) else ENDS
    if lead & Cue.LIST_JOINS:
        return DENIES if _list_goes_on(denial, clause, opened, index) else ENDS
    if lead & (Cue.OF | Cue.LINKS) and not lead & _ASIDES:
        return DENIES if not phrase.head or _is_evidence_of(denial, before, phrase) else PASSES
    if lead & Cue.VERBS:
        if denial == Cue.GOING and before.head:
            return ENDS
        if phrase.head:  # "neither lung shows consolidation"
            lacks_noun = not any(p.head or _has_noun(p) for p in clause[max(opened, index - LONGEST_LIST) : index])
            return DENIES if lacks_noun and denial != Cue.NOT and not lead & (Cue.THE | _ASIDES) else ENDS
        return DENIES
    if lead & _ASIDES:
        return PASSES if phrase.head or (phrase.attributes and lead & Cue.THE) else DENIES
    if lead & Cue.HEDGE:
        return ENDS if before.head and phrase.head else DENIES  # "no effusion possible pneumonia"
    if lead & (Cue.THE | Cue.A):
        is_object = lead & Cue.THE or (denial == Cue.NOT and before.attributes)  # "has not shifted a"
        return ENDS if is_object or before.head or before.organs or _has_noun(before) else DENIES
    if not (phrase.head or phrase.attributes):
        return DENIES
    is_said = before.head and before.marks & Cue.SEEN and not closing_join(clause, index) & ALTERNATIVES
    return ENDS if is_said or _ends_in_other_word(before) or ends_unpunctuated(denial, clause, index) else DENIES


def _denies_given(clause: list[Phrase], index: int) -> bool:
    """A finding with "the" is taken to be there, unless the denial is of seeing it: "no sign of the"."""
    lead = clause[index].lead
    if lead & _RELATES or lead & (Cue.OF | Cue.EVIDENCE) == Cue.OF:
        return False  # "not related to the effusion", "no component of the effusion"
    if lead & Cue.NOT and not lead & Cue.VERBS and any(p.lead & Cue.GONE for p in clause[max(index - 3, 0) : index]):
        return False  # "the edema has resolved, not the effusion"
    head = clause[index].head
    if head and any(token.start > head.start and not may_be_adjective(token.word) for token in clause[index].unknown):
        return False  # it is the subject of another verb: "I do not think that the effusion needs"
    said = [
        after
        for after in clause[index + 1 : index + 2]
        if not (after.head or after.lead & (Cue.LIST_JOINS | Cue.WHICH))
    ]
    is_described = any(
        after.lead & Cue.VERBS and (after.modifiers or after.unknown or after.attributes) for after in said
    )
    return not (
        is_described or any(after.lead & (Cue.GONE | Cue.REQUEST) or "change" in after.modifiers for after in said)
    )


def _list_goes_on(denial: int, clause: list[Phrase], opened: int, index: int) -> bool:
    phrase = clause[index]
    if phrase.lead & ALTERNATIVES and not phrase.lead & Cue.THE:
        return True
    last = next((p for p in reversed(clause[max(opened, index - LONGEST_LIST) : index]) if p.head), None)
    has_or = (phrase.lead | closing_join(clause, index)) & ALTERNATIVES
    if last and last.status is not ABSENT and (phrase.lead & Cue.THE or not has_or):
        return False  # the list is that of the finding which was passed over
    if phrase.lead & Cue.THE and phrase.head and not (has_or or clause[opened].lead & Cue.THE):
        return False
    return bool(phrase.lead & ALTERNATIVES) or not ends_list(denial, clause, opened, index)


def _is_evidence_of(denial: int, before: Phrase, phrase: Phrase) -> bool:
    """Whether "A of B" or "A to suggest B" denies B with A."""
    if before.head and before.status is not ABSENT:
        return False
    if phrase.lead & Cue.LINKS and (phrase.lead & Cue.THE or phrase.modifiers.get("change") == "unchanged"):
        return False
    if phrase.lead & Cue.VERBS and before.lead & Cue.EVIDENCE and before.head:
        return False  # "the absence of cardiomegaly suggests edema"
    if phrase.lead & Cue.THE and "appearance" in before.modifiers:
        return False  # "no tension features of the pneumothorax"
    if phrase.lead & (Cue.EVIDENCE | Cue.HEDGED_LINK):
        return True
    if phrase.lead & Cue.LINK and before.organs and not (before.head or before.attributes):
        return False  # "no aerated lung, owing to an effusion"
    if denial == Cue.GOING and not before.head:
        return not phrase.lead & Cue.THE or _stands_for_next(before)
    # "No effusion of pneumothorax" is a slip for "or".
    is_slip = before.head is not None and before.head.term.findings[0] in ALWAYS_NOUNS and phrase.lead == Cue.OF
    return not phrase.lead & Cue.THE and (before.is_shadow or is_slip or _stands_for_next(before))


def _stands_for_next(phrase: Phrase) -> bool:
    """Whether it names nothing of its own: "acute findings", "a new"."""
    is_gerund = phrase.first is not None and phrase.first.word.endswith("ing") and phrase.modifiers  # "no healing of"
    return not (phrase.head or is_gerund or _has_noun(phrase) or any(map(_is_noun, phrase.attributes)))


def _is_noun(attribute: Token) -> bool:
    return not attribute.term.modifiers and attribute.term.attributes[0] not in (
        "abnormal",
        "lucent",
        "hazy",
        "pleural_line",
        "lucent_line",
    )


def _has_noun(phrase: Phrase) -> bool:
    return not phrase.marks & Cue.ANYTHING and not all(may_be_adjective(token.word) for token in phrase.unknown)


def _ends_in_other_word(phrase: Phrase) -> bool:
    """Whether an unknown verb or noun follows its finding, or stands for one: "no tube drains", "without suction"."""
    if phrase.head is None:
        return _has_noun(phrase)
    after = [token.word for token in phrase.unknown if token.start > phrase.head.start]
    return "only" in after or not all(map(is_empty, after))


def _is_said_to_change(clause: list[Phrase], index: int) -> bool:
    return any(
        after.lead & Cue.VERBS and not after.head and after.modifiers.keys() & {"change", "size", "severity"}
        for after in clause[index + 1 : index + 2]
    )
