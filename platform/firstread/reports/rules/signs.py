"""Findings said across words: an attribute finds its organ, as in "the heart is mildly enlarged"."""

from collections.abc import Iterator

import msgspec

from firstread.lexicon import Lexicon
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.files import shipped
from firstread.reports.rules.phrases import Phrase
from firstread.reports.rules.scanning import Token

_REACH = 12  # phrases
_WHOLE = frozenset(("lung", "chest", "study"))
_SAID_OF_SUBJECT = Cue.VERBS | Cue.ABUTS | Cue.COLON
_PLACES = Cue.OF | Cue.IN | Cue.NEAR | Cue.TO
_THINGS = frozenset(
    ("fluid", "air", "lucent", "lesion", "hazy", "bowel_loops", "pleural_line", "lucent_line")
)  # attributes that are nouns


class Sign(msgspec.Struct, gc=False):
    """A finding that an attribute and an organ make together."""

    finding: str
    denied: bool
    attribute: Token
    organ: Token
    source: Phrase
    """The phrase that names the organ."""


class Signs:
    def __init__(self, lexicon: Lexicon):
        self._findings: dict[tuple[str, str], list[str]] = {}
        for finding in lexicon.findings.values():
            for organ, attributes in finding.signs.items():
                for attribute in attributes:
                    self._findings.setdefault((attribute, organ), []).append(finding.name)
        self._denials = shipped("anatomy")["denials"]
        for attribute, organs in self._denials.items():
            self._findings |= {(attribute, organ): names for organ, names in organs.items()}

    def between(self, attribute: Token, organ: Token, relation: str = "") -> list[str]:
        """`relation` tells air below the diaphragm from air along it."""
        names = organ.term.organs
        for name in (*(relation + name for name in names), *names) if relation else names:
            for quality in attribute.term.attributes:
                if found := self._findings.get((quality, name)):
                    return found
        return []

    def of(self, clause: list[Phrase], index: int) -> tuple[list[Sign], bool]:
        """The findings that the attributes of one phrase make, and whether they call all normal: "lungs are clear"."""
        phrase = clause[index]
        signs: dict[tuple[str, int], Sign] = {}  # one for each finding and source
        all_normal = False
        for attribute in phrase.attributes:
            if phrase.head and attribute.term.modifiers and not self._outranks_head(attribute, phrase):
                continue  # an adjective of the phrase's finding
            quality = attribute.term.attributes[0]
            denies, is_normal = quality in self._denials, quality == "normal"
            source = None
            for source in _sources(clause, index, attribute):
                if is_normal:
                    source.used = source.used or not source.head
                    all_normal = all_normal or _is_whole(source)
                organs = [source.head] if source.head and source.head.term.organs else source.organs[::-1]
                for organ in organs:
                    if organ is not attribute and (names := self.between(attribute, organ, source.relation)):
                        for name in names:
                            signs.setdefault((name, id(source)), Sign(name, denies, attribute, organ, source))
                        source.used = source.head is None
                        if not denies:
                            break
            if is_normal:
                phrase.used = phrase.used or not phrase.head
                if source is None and (len(clause) == 1 or (index == 0 and attribute.cue)) and not phrase.unknown:
                    all_normal = True
        return list(signs.values()), all_normal and not phrase.lead & Cue.NOT

    @staticmethod
    def _outranks_head(attribute: Token, phrase: Phrase) -> bool:
        """Whether it belongs to the organ all the same: "calcified aorta, emphysema" with its comma lost."""
        return bool(phrase.organs and attribute.cue & Cue.STATES and phrase.is_predicate)


def denies_all(clause: list[Phrase], index: int) -> bool:
    """Whether a denied "disease" or "abnormality" is a blanket normal, as "no acute disease" is."""
    phrase = clause[index]
    for after in clause[index + 1 : index + 2]:
        if after.lead & (Cue.OF | Cue.LINKS) and after.head:
            return False
    whole = not phrase.organs or any(_WHOLE.intersection(organ.term.organs) for organ in phrase.organs)
    return whole and phrase.modifiers.get("change") != "new"


def _is_whole(source: Phrase) -> bool:
    whole = bool(source.organs) and source.organs[-1].term.organs[0] in _WHOLE
    return whole and source.modifiers.get("laterality", "bilateral") == "bilateral"


def _names_organ(phrase: Phrase, attribute: Token) -> bool:
    if phrase.head:
        return bool(phrase.head.term.organs)
    return _has_other_organ(phrase, attribute)


def _has_other_organ(phrase: Phrase, attribute: Token) -> bool:
    organs = phrase.organs
    return len(organs) > 1 or (len(organs) == 1 and organs[0] is not attribute)


def _sources(clause: list[Phrase], index: int, attribute: Token) -> Iterator[Phrase]:
    """The phrases that name the organs an attribute speaks of."""
    phrase = clause[index]
    if (phrase.organs and _has_other_organ(phrase, attribute)) or (phrase.head and phrase.head.term.organs):
        yield phrase
        if phrase.is_predicate:
            yield from _list_before(clause, index)
        elif not phrase.head:
            yield from _list_after(clause, index)
        return
    if phrase.head:
        return
    subjects = list(_subjects(clause, index, attribute)) if phrase.lead & _SAID_OF_SUBJECT else []
    is_thing = not _THINGS.isdisjoint(attribute.term.attributes)
    for place in range(index + 1, min(index + 5, len(clause))):
        after = clause[place]
        points = after.lead & (Cue.OF if subjects else _PLACES) or attribute.cue & Cue.NEAR
        points = points and not (subjects and after.lead & Cue.LIST_JOINS)
        points = points or (is_thing and after.lead == Cue.ABUTS | Cue.THE)  # "air outlines the heart"
        shares = (
            after.lead & Cue.LIST_JOINS
            and after.attributes
            and not after.is_predicate
            and not _has_subject(clause, index)
        )
        is_verb = after.marks & Cue.SEEN or (after.lead & Cue.VERBS and is_thing)
        if is_verb and not (after.head or after.organs or subjects or after.lead & Cue.NOT):
            continue  # "fluid is seen in the pleural space"
        is_placed = after.lead & Cue.IN or (after.lead & Cue.NEAR and is_thing)
        if not (points or shares) or after.lead & (Cue.NEGATION if is_placed else Cue.VERBS | Cue.NEGATION):
            break
        if _names_organ(after, attribute):
            if after.head and points and not after.lead & Cue.OF:
                break
            yield after
            yield from _list_after(clause, place)
            return
        if after.head:
            break
    yield from subjects or _subjects(clause, index, attribute)


def _has_subject(clause: list[Phrase], index: int) -> bool:
    return bool(clause[index].lead & (Cue.VERBS | Cue.COLON))


def _subjects(clause: list[Phrase], index: int, attribute: Token) -> Iterator[Phrase]:
    for place in range(index - 1, max(index - _REACH, 0) - 1, -1):
        before = clause[place]
        if before.lead & (Cue.PREPOSITIONS | Cue.TO) and not before.lead & Cue.AFTER and place:
            continue
        if _names_organ(before, attribute):
            if before.lead & Cue.OF and place and clause[place - 1].head:
                return
            yield before
            if before.lead & Cue.LIST_JOINS:
                yield from _list_before(clause, place)
            return
        if before.head:
            if (
                before.organs
                and place == index - 1
                and clause[index].lead & Cue.CONJUNCTIONS
                and attribute.term.attributes[0] != "normal"
            ):
                yield before  # "pleural scarring and thickening"
            return


def _is_bare_organ(phrase: Phrase) -> bool:
    return not phrase.head and (not phrase.attributes or all(token.term.modifiers for token in phrase.attributes))


def _list_before(clause: list[Phrase], index: int) -> Iterator[Phrase]:
    for place in range(index - 1, max(index - _REACH, 0) - 1, -1):
        before = clause[place]
        if not clause[place + 1].lead & Cue.LIST_JOINS or (before.lead & (Cue.PREPOSITIONS | Cue.NEGATION) and place):
            return
        if (before.head and before.head.term.organs and clause[index].head) or _is_bare_organ(before):
            yield before
        else:
            return


def _list_after(clause: list[Phrase], index: int) -> Iterator[Phrase]:
    for place in range(index + 1, min(index + _REACH, len(clause))):
        after = clause[place]
        if not after.lead & (Cue.LIST_JOINS | Cue.OF) or after.lead & Cue.NEGATION or not _is_bare_organ(after):
            return
        if "change" in after.modifiers or any(
            p.lead & Cue.VERBS and p.modifiers for p in clause[place + 1 : place + 2]
        ):
            return
        yield after
