"""Finds the statements that look like a finding, although no rule made one of them."""

from collections.abc import Container
from functools import cache
from operator import attrgetter

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.files import shipped
from firstread.lexicon.words import is_empty, may_be_adjective, plain_words
from firstread.reports.records import ABSENT
from firstread.reports.rules.phrases import Phrase

_STARTS_ITEM = Cue.LIST_JOINS | Cue.WITH | Cue.DASH
_LONGEST_ITEM = 12  # phrases
_LONGEST_REMARK = 40
_WORD, _START, _END = map(attrgetter, ("word", "start", "end"))
_OUTLINES = frozenset(("heart_border", "diaphragm"))
_SOUND = ("normal", "midline", "well_placed", "tube", "line", "hash")
# The other attributes are odd only when said of an organ: "the trachea is widened", but not "it is smaller".
_ODD_ALONE = ("abnormal", "air", "fluid", "hazy", "lesion", "lucent", "pleural_line", "lucent_line")


@cache
def _remarks() -> frozenset[str]:
    return frozenset(shipped("plain_words")["remarks"].split())


def unmatched_spans(clause: list[Phrase], signs: Container[int]) -> tuple[tuple[int, int], ...]:
    """`signs` are the phrases whose attributes made a finding."""
    spans = []
    start, stop, is_judged = 0, 0, False
    for index, phrase in enumerate(clause):
        if index == stop:
            start, stop, is_judged = index, _item_end(clause, index), False
        if phrase.organs and _is_hidden_outline(clause, index):
            spans.append((phrase.organs[0].start, phrase.organs[-1].end))
        if is_judged or phrase.head or not _is_odd(phrase, index in signs):
            continue
        is_judged = True  # by its first odd phrase
        if _is_accounted_for(clause, signs, start, index, stop):
            continue
        if any(map(_is_remark, clause[max(start - _LONGEST_REMARK, 0) : stop])):
            break  # the rest is names, dates and advice
        item = clause[start:stop]
        if _says_something(item, index - start):
            tokens = [token for p in item for token in (p.first, p.head, *p.unknown, *p.organs, *p.attributes) if token]
            spans.append((min(map(_START, tokens)), max(map(_END, tokens))))
    return tuple(spans)


def _is_hidden_outline(clause: list[Phrase], index: int) -> bool:
    """Something hides it in "the right heart border is not seen"."""
    phrase = clause[index]
    if phrase is clause[-1] or not clause[index + 1].lead & Cue.ABSENT:
        return False
    is_subject = not (phrase.head or phrase.attributes or phrase.lead & (Cue.PREPOSITIONS | Cue.OF))
    return is_subject and "laterality" in phrase.modifiers and not _OUTLINES.isdisjoint(phrase.organs[-1].term.organs)


def _is_odd(phrase: Phrase, is_sign: bool) -> bool:
    if is_sign or phrase.used or phrase.status is ABSENT or (phrase.attributes and _calls_sound(phrase)):
        # "The lungs are not clear."
        return bool(phrase.lead & Cue.NOT and phrase.status is ABSENT and _calls_sound(phrase))
    if phrase.status is None or phrase.recalled:
        return False
    if phrase.attributes and any("location" not in token.term.modifiers for token in phrase.attributes):
        return True
    return _has_odd_word(phrase) or _names_disease(phrase)


def _says_something(item: list[Phrase], odd: int) -> bool:
    phrase = item[odd]
    organs = {name for p in item for organ in p.organs for name in organ.term.organs}
    if "limb" in organs and organs <= {"limb", "joint", "bone", "study"}:
        return False  # another film is reported with the chest's
    if phrase.status is ABSENT or any(map(_has_odd_word, item[odd:])) or any(map(_names_disease, item[odd:])):
        return True
    if "bowel" in organs or ("study" in organs and len(organs) == 1):
        return False  # gas belongs there
    return bool(organs) or any(token.term.attributes[0] in _ODD_ALONE for token in phrase.attributes)


def _has_odd_word(phrase: Phrase) -> bool:
    for token in phrase.unknown:  # noqa: SIM110
        if token.word not in plain_words() and not is_empty(token.word):
            return True
    return False


def _names_disease(phrase: Phrase) -> bool:
    return phrase.marks & (Cue.ANYTHING | Cue.RELATES) == Cue.ANYTHING and phrase.status is not ABSENT


def _calls_sound(phrase: Phrase) -> bool:
    for token in phrase.attributes:  # noqa: SIM110 (any() takes three times as long)
        if token.term.attributes[0] in _SOUND:
            return True
    return False


def _is_remark(phrase: Phrase) -> bool:
    if (phrase.marks | phrase.lead) & Cue.ADVISED and not phrase.lead & Cue.HEDGE:
        return True
    if phrase.first and phrase.first.term.header in ("closing", "history"):
        return True
    return bool(phrase.unknown) and not _remarks().isdisjoint(map(_WORD, phrase.unknown))


def _item_end(clause: list[Phrase], start: int) -> int:
    stop = start + 1
    for phrase in clause[stop : start + _LONGEST_ITEM]:
        if phrase.lead & _STARTS_ITEM:
            break
        stop += 1
    return stop


def _names_finding(clause: list[Phrase], signs: Container[int], start: int, stop: int) -> bool:
    return any(clause[index].head or index in signs for index in range(start, stop))


def _is_accounted_for(clause: list[Phrase], signs: Container[int], start: int, odd: int, stop: int) -> bool:
    """Whether the odd phrase only describes a finding, or is what a denial or a "normal" is said of."""
    phrase = clause[odd]
    if phrase.status is ABSENT:
        return odd > 0 and _names_finding(clause, signs, odd + 1, stop)
    for index in range(start, odd):
        if clause[index].head or index in signs or _calls_sound(clause[index]):
            return True
    is_adjective = not (phrase.attributes or phrase.organs) and all(map(may_be_adjective, map(_WORD, phrase.unknown)))
    follows_finding = start and _names_finding(clause, signs, max(start - _LONGEST_ITEM, 0), start)
    goes_on = clause[start].lead & (Cue.LINKS | Cue.HEDGE | Cue.PREPOSITIONS | Cue.VERBS | Cue.WHICH | Cue.OR)
    if follows_finding and (goes_on or is_adjective or any(p.marks & Cue.PART for p in clause[start:stop])):
        return True
    for index in range(odd + 1, min(odd + _LONGEST_ITEM, len(clause))):
        after = clause[index]
        if after.lead & (Cue.ABSENT | Cue.GONE | Cue.UNASSESSED) or (_calls_sound(after) and after.lead & Cue.VERBS):
            return index < stop or not after.lead & _STARTS_ITEM
        if _calls_sound(after):
            return index < stop or is_adjective or not (phrase.attributes or after.lead & (Cue.COMMA | Cue.WITH))
        if after.head or index in signs:
            return not after.lead & Cue.PREPOSITIONS and (index < stop or is_adjective)
        if index >= stop and (
            after.lead & (Cue.WITH | Cue.DASH) or any(p.lead & Cue.VERBS for p in clause[start:stop])
        ):
            break
    return False
