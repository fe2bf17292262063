"""Finds the statements that look like a finding, although no rule made one of them."""

from bisect import bisect_left
from collections.abc import Container, Iterator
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
_WORD = attrgetter("word")
_SOUND = ("normal", "midline", "well_placed", "tube", "line", "hash")
# The other attributes are odd only when said of an organ: "the trachea is widened", but not "it is smaller".
_ODD_ALONE = ("abnormal", "air", "fluid", "hazy", "lesion", "lucent", "pleural_line", "lucent_line")


@cache
def _remarks() -> frozenset[str]:
    return frozenset(shipped("plain_words")["remarks"].split())


def unmatched_spans(clause: list[Phrase], signs: Container[int]) -> tuple[tuple[int, int], ...]:
    """`signs` are the phrases whose attributes made a finding."""
    odd = [index for index, phrase in enumerate(clause) if not phrase.head and _is_odd(phrase, index in signs)]
    if not odd:
        return ()
    spans, found = [], {index for index, phrase in enumerate(clause) if phrase.head or index in signs}
    for start, stop in _items(clause):
        first = odd[min(bisect_left(odd, start), len(odd) - 1)]
        if not start <= first < stop or _is_accounted_for(clause, found, start, first, stop):
            continue
        if any(map(_is_remark, clause[max(start - _LONGEST_REMARK, 0) : stop])):
            break  # the rest is names, dates and advice
        item = clause[start:stop]
        if _says_something(item, first - start):
            tokens = [token for p in item for token in (p.first, p.head, *p.unknown, *p.organs, *p.attributes) if token]
            spans.append((min(token.start for token in tokens), max(token.end for token in tokens)))
    return tuple(spans)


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
    return any(token.word not in plain_words() and not is_empty(token.word) for token in phrase.unknown)


def _names_disease(phrase: Phrase) -> bool:
    return phrase.marks & (Cue.ANYTHING | Cue.RELATES) == Cue.ANYTHING and phrase.status is not ABSENT


def _calls_sound(phrase: Phrase) -> bool:
    return bool(phrase.attributes) and any(token.term.attributes[0] in _SOUND for token in phrase.attributes)


def _is_remark(phrase: Phrase) -> bool:
    if (phrase.marks | phrase.lead) & Cue.ADVISED and not phrase.lead & Cue.HEDGE:
        return True
    if phrase.first and phrase.first.term.header in ("closing", "history"):
        return True
    return bool(phrase.unknown) and not _remarks().isdisjoint(map(_WORD, phrase.unknown))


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
    if phrase.status is ABSENT:
        return odd > 0 and any(index in heads for index in range(odd + 1, stop))
    for index in range(start, odd):
        if index in heads or _calls_sound(clause[index]):
            return True
    is_adjective = not (phrase.attributes or phrase.organs) and all(
        may_be_adjective(token.word) for token in phrase.unknown
    )
    follows_finding = start and any(index in heads for index in range(max(start - _LONGEST_ITEM, 0), start))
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
