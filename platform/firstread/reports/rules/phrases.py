"""Phrasal grouping: a sentence becomes clauses of phrases, each phrase with at most one finding."""

from collections.abc import Sequence
from itertools import takewhile

import msgspec

from firstread.core.records import Status
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.lexicon.words import may_be_adjective
from firstread.reports.records import Hedge
from firstread.reports.rules.scanning import Token

_FORWARD = Cue.NEGATION | Cue.NOT | Cue.GOING | Cue.HEDGE | Cue.REQUEST | Cue.HISTORY
_PUNCTUATION = Cue.BREAK | Cue.DASH | Cue.COLON
_DETERMINERS = Cue.THE | Cue.A
_LEADS = (
    Cue.VERBS | Cue.LINKS | Cue.PREPOSITIONS | Cue.LIST_JOINS | Cue.BACKWARD | _FORWARD | _PUNCTUATION | _DETERMINERS
) | (Cue.WITH | Cue.OF | Cue.TO | Cue.WHICH)
_DENIES = Cue.NEGATION | Cue.NOT
_TURNS = Cue.COMMA | Cue.AND | Cue.WITH
_LEADS_AWAY = Cue.PREPOSITIONS | Cue.WITH | Cue.COMMA
_MAY_STAND_ALONE = Cue.BACKWARD | Cue.HISTORY | _DENIES
_NOT_DETERMINERS = _LEADS & ~_DETERMINERS
_BEFORE_PREDICATE = Cue.VERBS | Cue.ABUTS | Cue.COLON
_STARTS_ANEW = Cue.BREAK | Cue.NEGATION
_SHAPES_CLAUSE = Cue.BREAK | Cue.DASH | Cue.ABUTS | Cue.VERBS | Cue.LIST_JOINS | Cue.WITH
_MOST_UNKNOWN = 30
_RELATIONS = {
    **dict.fromkeys(("under", "underneath", "beneath", "below", "inferior", "beyond", "past", "distal"), "below_"),
    **dict.fromkeys(("above", "superior", "proximal", "short"), "above_"),
    **dict.fromkeys(("around", "surrounding", "surrounds", "between", "lateral"), "around_"),
}
_CLOSES = Cue.ANYTHING | Cue.SEEN
_SHADOWS = ("opacity", "airspace_disease", "costophrenic_blunting", "interstitial_markings")
_OPENS_NOUN_PHRASE = frozenset(("laterality", "size", "severity", "change"))


class Phrase(msgspec.Struct, gc=False):
    lead: int
    """The cues that come before its first word."""
    first: Token | None = None
    head: Token | None = None
    """The finding that it names."""
    modifiers: dict[str, str] = {}
    organs: list[Token] = []
    attributes: list[Token] = []
    implied_side: str | None = None
    marks: int = 0
    """The cues among its words."""
    unknown: tuple[Token, ...] = ()
    """Its words that are no term."""
    is_closed: bool = False
    relation: str = ""
    """What its preposition makes of its organ: above_, below_ or around_."""
    status: Status | None = Status.PRESENT
    """None where the report only asks."""
    recalled: bool = False
    """It is said of the past."""
    hedge: Hedge | None = None
    gone: bool = False
    used: bool = False
    """Its organs belong to an attribute, so its modifiers are no other finding's."""

    @property
    def is_equipment(self) -> bool:
        """Tubes and devices are the findings that are also organs, in that things are said of them."""
        return self.head is not None and bool(self.head.term.organs) and "location" not in self.head.term.modifiers

    @property
    def is_shadow(self) -> bool:
        """Whether it only describes what the film shows, so that what follows names the cause."""
        return self.head is not None and self.head.term.findings[0] in _SHADOWS

    @property
    def ends_in_participle(self) -> bool:
        """As "the tube draining" does, so that the next phrase is its object."""
        last = self.unknown[-1] if self.unknown else None
        return last is not None and last.word.endswith("ing") and (self.head is None or last.start > self.head.start)

    @property
    def is_predicate(self) -> bool:
        """Whether it reads "heart enlarged" rather than "enlarged heart"."""
        return bool(self.attributes and self.organs and self.organs[0].start < self.attributes[0].start)


def split_phrases(tokens: Sequence[Token]) -> list[Phrase]:
    phrase = Phrase(0)
    phrases = [phrase]
    for token in tokens:
        term, cue = token.term, token.cue
        if cue and (lead := cue & _LEADS):
            if phrase.first is not None or (phrase.lead & _MAY_STAND_ALONE and _leads_away(phrase.lead, cue)):
                if cue & Cue.COLON and phrase.implied_side == "bilateral" and not phrase.head:
                    phrase.implied_side = None  # the heading "Lungs:" gives no side
                phrase = Phrase(0 if lead & _NOT_DETERMINERS else Cue.ABUTS)
                phrases.append(phrase)
            phrase.lead |= cue
            if cue & Cue.NEAR:
                phrase.relation = _RELATIONS.get(token.word, "")
            if not (term.findings or term.attributes or (term.modifiers and not lead & Cue.BACKWARD)):
                continue
        elif term is UNKNOWN:
            if cue == Cue.FILLER:
                continue
            if phrase.lead & Cue.BACKWARD:
                phrase = Phrase(Cue.ABUTS)
                phrases.append(phrase)
            phrase.first = phrase.first or token
            if len(phrase.unknown) < _MOST_UNKNOWN:
                phrase.unknown += (token,)
            continue
        elif phrase.lead & Cue.BACKWARD or (phrase.first is not None and _is_full(phrase, token)):
            phrase = Phrase(Cue.ABUTS)
            phrases.append(phrase)
        if phrase.first is None:
            phrase.first = token
        if cue:
            phrase.marks |= cue
            # "Visible" ends a statement after a verb or a noun, but opens one in "no visible pneumothorax".
            if cue & _CLOSES and (cue & Cue.ANYTHING or phrase.organs or phrase.lead & _BEFORE_PREDICATE):
                phrase.is_closed = not phrase.lead & _STARTS_ANEW or bool(cue & Cue.ANYTHING)
        if term.findings:
            phrase.head = token
            if phrase.lead & _STARTS_ANEW and len(phrases) > 1 and _awaits_noun(phrases[-2], phrase):
                phrases[-2].head = token
        else:
            if term.organs:
                if phrase.organs and _is_zone(phrase.organs[-1]) and "lung" not in term.organs:
                    phrase.organs.pop()  # "upper mediastinum" names no part of a lung
                phrase.organs.append(token)
            if term.attributes:
                phrase.attributes.append(token)
        if modifiers := term.modifiers:
            if phrase.modifiers:
                _add_modifiers(phrase.modifiers, modifiers)
            else:
                phrase.modifiers |= modifiers
        if term.implied_side and not phrase.implied_side:
            phrase.implied_side = term.implied_side
    return phrases


def _leads_away(lead: int, cue: int) -> bool:
    """Whether the cues so far make a phrase with no word: "has resolved", "not | in", "nothing | other than"."""
    if lead & Cue.BACKWARD:
        return True
    if cue & Cue.BREAK:
        return bool(lead & Cue.HISTORY or (cue & Cue.EXCEPT and lead & Cue.NEGATION))
    return bool(lead & Cue.NOT and cue & _LEADS_AWAY and not cue & (Cue.LINKS | _DENIES))


def _is_zone(organ: Token) -> bool:
    return organ.term.organs[0].endswith("_zone")


def _awaits_noun(before: Phrase, phrase: Phrase) -> bool:
    """Whether the two share one: "a right but no left effusion"."""
    bare = not (
        before.head or before.organs or before.unknown or before.lead & (Cue.PREPOSITIONS | Cue.ABUTS | Cue.THE)
    )
    return bare and "laterality" in before.modifiers and "laterality" in phrase.modifiers


def _add_modifiers(modifiers: dict[str, str], more: dict[str, str]) -> None:
    for kind, value in more.items():
        # "Lower thoracic spine" is the spine, but "apical pleural" is the apex.
        if kind not in modifiers or (kind in ("location", "laterality") and value != "pleura"):
            modifiers[kind] = value


def _is_full(phrase: Phrase, token: Token) -> bool:
    """Whether the token starts another phrase, although no cue says so."""
    term = token.term
    if not (term.findings or term.modifiers or term.organs or term.attributes):
        return False
    if phrase.head is not None or phrase.is_closed:
        return True
    if term.findings and phrase.lead & Cue.VERBS and phrase.attributes and not phrase.attributes[-1].term.modifiers:
        return bool(phrase.attributes[-1].cue & Cue.STATES)  # "is enlarged | tube in place"
    if phrase.unknown and phrase.lead & _DENIES and not _OPENS_NOUN_PHRASE.isdisjoint(term.modifiers):
        return not may_be_adjective(phrase.unknown[-1].word)  # "without suction | right pneumothorax"
    if not phrase.organs:
        return False
    is_object = term.findings and phrase.unknown and phrase.unknown[-1].start > phrase.organs[-1].start
    if is_object and phrase.lead & Cue.PREPOSITIONS and not may_be_adjective(phrase.unknown[-1].word):
        return True  # "air under the diaphragm follows | surgery"
    last = phrase.attributes[-1] if phrase.attributes else None
    if last is not None and not last.term.modifiers:
        if phrase.is_predicate:
            return not term.attributes or bool(term.modifiers)  # "heart normal | lungs clear"
        if not term.organs or "laterality" in term.modifiers:
            return (
                not term.findings or "\n" in token.gap or last.term.attributes[0] == "normal"
            )  # "normal heart | clear lungs"
    if _OPENS_NOUN_PHRASE.isdisjoint(term.modifiers):
        return False
    # "at the left base | small right effusion"
    return bool(
        phrase.lead & (Cue.PREPOSITIONS | Cue.ABUTS) and ("location" in phrase.modifiers or phrase.implied_side)
    )


def split_clauses(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Splits at "but" and the like, and where a comma or "and" brings a new subject with a verb of its own."""
    if len(phrases) == 1:
        return [phrases]
    starts = [0]
    joins: list[int] = []
    has_verb = False
    for index, phrase in enumerate(phrases):
        lead = phrase.lead
        if not lead & _SHAPES_CLAUSE:
            continue
        if (
            lead & Cue.BREAK
            and index
            and not _only_sets_scene(phrases[starts[-1] : min(index, starts[-1] + 3)], index - starts[-1])
        ):
            starts.append(index)
            joins, has_verb = [], False
        elif not phrase.head and lead & _TURNS and index > starts[-1] and _turns_to_other_side(phrases, index):
            starts.append(index)
            joins = []
        if lead & Cue.VERBS:
            if (
                joins
                and not lead & (Cue.LIST_JOINS | Cue.WHICH)
                and (start := _subject(phrases, starts[-1], joins, index, has_verb))
            ):
                starts.append(start)
            joins, has_verb = [], True
        elif lead & (Cue.OR | Cue.VERSUS):
            joins = [
                join for join in joins[-1:] if has_verb and phrases[join].lead & (Cue.AND | Cue.THE | Cue.NEGATION)
            ]
        elif index > starts[-1] and (
            lead & (Cue.AND | Cue.COMMA | Cue.DASH)
            or (lead & Cue.ABUTS and _may_be_subject(phrase, phrases[index - 1]))
        ):
            joins.append(index)
    if len(starts) == 1:
        return [phrases]
    return [phrases[start:stop] for start, stop in zip(starts, [*starts[1:], len(phrases)], strict=True)]


def _turns_to_other_side(phrases: list[Phrase], index: int) -> bool:
    """Whether this is the turn in "none on the right, small on the left" or "left effusion, none on the right"."""
    earlier = phrases[max(index - 4, 0) : index]
    if not (sided := [phrase for phrase in earlier if "laterality" in phrase.modifiers]):
        return False
    later = [phrases[index], *takewhile(lambda phrase: not phrase.lead & Cue.COMMA, phrases[index + 1 : index + 3])]
    if any(phrase.head for phrase in later) or not _sides(later) - _sides(sided[-1:]):
        return False
    if later[0].lead & (Cue.ABSENT | Cue.GONE):
        return True
    if later[0].lead & Cue.NOT and any(phrase.lead & Cue.GONE for phrase in earlier):
        return True
    if later[0].lead & Cue.THE and later[-1].lead & Cue.GONE:  # "the right tube was advanced and the left removed"
        return any(phrase.lead & Cue.VERBS for phrase in earlier)
    denied = any(phrase.lead & (Cue.ABSENT | Cue.GONE | Cue.GOING | Cue.NEGATION) for phrase in earlier)
    return denied and any(map(_affirms, later))


def _sides(phrases: list[Phrase]) -> set[str]:
    return {phrase.modifiers["laterality"] for phrase in phrases if "laterality" in phrase.modifiers}


def _affirms(phrase: Phrase) -> bool:
    graded = phrase.modifiers.keys() & {"size", "severity", "change"}
    return bool(graded or phrase.marks & (Cue.SEEN | Cue.PRONOUN) or phrase.lead & Cue.VERBS)


def _only_sets_scene(opening: list[Phrase], length: int) -> bool:
    """Whether the clause so far is a place, as in "At the left base, there is..."."""
    bare = not any(phrase.head or phrase.attributes or phrase.lead & Cue.VERBS for phrase in opening)
    return bare and length == len(opening) and bool(opening[0].lead & (Cue.IN | Cue.NEAR))


def _may_be_subject(phrase: Phrase, before: Phrase) -> bool:
    if (before.lead & Cue.WHICH and not before.head and not before.marks) or before.ends_in_participle:
        return False  # the object in "the opacity that hid the heart has cleared"
    return bool(phrase.lead & _DETERMINERS or phrase.organs or (phrase.head and phrase.modifiers))


def _subject(phrases: list[Phrase], start: int, joins: list[int], verb: int, has_verb: bool) -> int | None:
    """Where the subject of a verb starts, if not at the start of the clause."""
    plural = phrases[verb].lead & Cue.PLURAL_VERB
    marked = [join for join in joins if phrases[join].lead & (_DETERMINERS | Cue.NEGATION | Cue.DASH)]
    if has_verb:
        if plural:
            return (marked or joins)[0]
        return (marked or joins)[-1]
    before = phrases[start : joins[-1]]
    if not any(phrase.head or phrase.attributes or phrase.marks & Cue.ANYTHING for phrase in before):
        return None
    if plural:
        determined = phrases[start].lead & _DETERMINERS or phrases[start].marks & Cue.BOTH
        return marked[0] if marked and not (determined or phrases[marked[0]].lead & Cue.A) else None
    if marked:
        return marked[-1]
    only_seen = phrases[verb].marks & Cue.SEEN and not phrases[verb].modifiers
    if only_seen or (not phrases[joins[-1] - 1].head and not phrases[joins[-1] - 1].organs and not before[-1].marks):
        return None  # "no effusion, pneumothorax is seen" and "small and loculated effusion is stable"
    return joins[-1]
