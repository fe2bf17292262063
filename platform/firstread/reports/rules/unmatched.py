"""Finds the statements that look like a finding, although no rule made one of them."""

from collections.abc import Container, Iterator
from functools import cache

from firstread.core.records import Status
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.files import shipped
from firstread.lexicon.words import is_empty, may_be_adjective, plain_words
from firstread.reports.rules.phrases import Phrase

_STARTS_ITEM = Cue.LIST_JOINS | Cue.WITH | Cue.DASH
_LONGEST_ITEM = 12  # phrases
_SOUND = ("normal", "midline", "well_placed", "tube", "line", "hash")
# The other attributes are odd only when said of an organ: "the trachea is widened", but not "it is smaller".
_ODD_ALONE = ("abnormal", "air", "fluid", "hazy", "lesion", "lucent")


@cache
def _remarks() -> frozenset[str]:
    return frozenset(shipped("plain_words")["remarks"].split())


def unmatched_spans(clause: list[Phrase], signs: Container[int]) -> tuple[tuple[int, int], ...]:
    """`signs` are the phrases whose attributes made a finding."""
    odd = {index for index, phrase in enumerate(clause) if _is_odd(phrase, index in signs)}
    if not odd:
        return ()
    spans, found = [], {index for index, phrase in enumerate(clause) if phrase.head or index in signs}
    for start, stop in _items(clause):
        item = clause[start:stop]
        if any(map(_is_remark, item)):
            break  # the rest is names, dates and advice
        first = next((index for index in range(start, stop) if index in odd), None)
        if first is not None and not _is_accounted_for(clause, found, start, first, stop):
            tokens = [token for p in item for token in (p.first, p.head, *p.unknown, *p.organs, *p.attributes) if token]
            if _says_something(item, first - start):
                spans.append((min(token.start for token in tokens), max(token.end for token in tokens)))
    return tuple(spans)


def _is_odd(phrase: Phrase, is_sign: bool) -> bool:
    if phrase.head or phrase.status is None or phrase.recalled:
        return False
    if phrase.status is Status.ABSENT:
        return bool(phrase.lead & Cue.NOT and _calls_sound(phrase))  # "the lungs are not clear"
    if is_sign or phrase.used or _calls_sound(phrase):
        return False
    return (
        any("location" not in token.term.modifiers for token in phrase.attributes)
        or _names_disease(phrase)
        or _has_odd_word(phrase)
    )


def _says_something(item: list[Phrase], odd: int) -> bool:
    phrase = item[odd]
    organs = {name for p in item for organ in p.organs for name in organ.term.organs}
    if "limb" in organs and organs <= {"limb", "joint", "bone", "study"}:
        return False  # another film is reported with the chest's
    if phrase.status is Status.ABSENT or any(_has_odd_word(p) or _names_disease(p) for p in item[odd:]):
        return True
    if "bowel" in organs or ("study" in organs and len(organs) == 1):
        return False  # gas belongs there
    return bool(organs) or any(token.term.attributes[0] in _ODD_ALONE for token in phrase.attributes)


def _has_odd_word(phrase: Phrase) -> bool:
    plain = plain_words()
    return any(token.word not in plain and not is_empty(token.word) for token in phrase.unknown)


def _names_disease(phrase: Phrase) -> bool:
    return phrase.marks & (Cue.ANYTHING | Cue.RELATES) == Cue.ANYTHING and phrase.status is not Status.ABSENT


def _calls_sound(phrase: Phrase) -> bool:
    return any(token.term.attributes[0] in _SOUND for token in phrase.attributes)


def _is_remark(phrase: Phrase) -> bool:
    if (phrase.marks | phrase.lead) & Cue.ADVISED and not phrase.lead & Cue.HEDGE:
        return True
    if phrase.first and phrase.first.term.header in ("closing", "history"):
        return True
    return any(token.word in _remarks() for token in phrase.unknown)


def _items(clause: list[Phrase]) -> Iterator[tuple[int, int]]:
    start = 0
    for index in range(1, len(clause)):
        if clause[index].lead & _STARTS_ITEM or index - start == _LONGEST_ITEM:
            yield start, index
            start = index
    yield start, len(clause)


def _is_accounted_for(clause: list[Phrase], heads: Container[int], start: int, odd: int, stop: int) -> bool:
    """Whether the odd phrase only describes a finding, or is what a denial or a "normal" is said of."""
    phrase = clause[odd]
    if phrase.status is Status.ABSENT:
        return odd > 0 and any(index in heads for index in range(odd + 1, stop))
    if any(index in heads or _calls_sound(clause[index]) for index in range(start, odd)):
        return True
    is_adjective = not (phrase.attributes or phrase.organs) and all(
        may_be_adjective(token.word) for token in phrase.unknown
    )
    follows_finding = any(index in heads for index in range(max(start - _LONGEST_ITEM, 0), start))
    goes_on = clause[start].lead & (Cue.LINKS | Cue.HEDGE | Cue.PREPOSITIONS | Cue.VERBS | Cue.WHICH | Cue.OR)
    if follows_finding and (goes_on or is_adjective or any(p.marks & Cue.PART for p in clause[start:stop])):
        return True
    for index in range(odd + 1, min(odd + _LONGEST_ITEM, len(clause))):
        after = clause[index]
        if after.lead & (Cue.ABSENT | Cue.GONE | Cue.UNASSESSED) or (_calls_sound(after) and after.lead & Cue.VERBS):
            return index < stop or not after.lead & _STARTS_ITEM
        if _calls_sound(after):
            return index < stop or is_adjective or not (phrase.attributes or after.lead & (Cue.COMMA | Cue.WITH))
        if index in heads:
            return not after.lead & Cue.PREPOSITIONS and (index < stop or is_adjective)
        if index >= stop and (
            after.lead & (Cue.WITH | Cue.DASH) or any(p.lead & Cue.VERBS for p in clause[start:stop])
        ):
            break
    return False
