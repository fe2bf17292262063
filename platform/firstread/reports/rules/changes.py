"""Settles the cues of change and resolution: "no change" and "partly resolved" leave a finding there."""

from itertools import pairwise, takewhile

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import Term
from firstread.lexicon.trie import UNKNOWN
from firstread.reports.rules.neighbours import (
    PAUSES,
    REACH,
    describes_finding,
    drop,
    follows,
    has_subject,
    names_something,
    names_unknown_thing,
    next_is,
)
from firstread.reports.rules.scanning import Token

_PARTICLES = ("up", "upward", "upwards", "down", "downward", "back", "forward", "apart", "medially", "laterally")
_ENDS_ADVERBS = ~(Cue.PARTLY | Cue.SEEN | Cue.ADDS)
_ENDS_PREDICATE = Cue.BREAK | Cue.CONJUNCTIONS | Cue.DASH | Cue.COLON | Cue.PREPOSITIONS | Cue.WITH | Cue.COMPARES
_COURSES = ("improvement", "progression", "resolution", "regression", "enlargement", "expansion", "growth")
UNCHANGED = Term(modifiers={"change": "unchanged"})
_IMPROVED = Term(modifiers={"change": "improved"})


def absorbed_by_change(tokens: list[Token], index: int) -> bool:
    """Turns "no change", "not improved" and "no increase in" into the modifier "unchanged"."""
    place = index
    for token in tokens[index + 1 : index + REACH]:
        place += 1
        # In "no increased opacity" and "no worsening or new edema" the trend only describes what is denied.
        if token.cue & Cue.CHANGE or (
            _is_trend(token) and not (names_something(tokens, place + 1) or next_is(tokens, place, Cue.OR))
        ):
            for absorbed in tokens[index:place]:
                drop(absorbed)
            token.term, token.cue = UNCHANGED, Cue.COMPARES
            if next_is(tokens, place, Cue.OR) and describes_finding(tokens, place + 1):
                tokens[place + 1].cue |= Cue.NEGATION  # "no change or new effusion"
            return True
        if token.term.findings and place + 1 < len(tokens) and tokens[place + 1].word in _COURSES:
            drop(tokens[index])  # "no effusion progression"
            tokens[place + 1].term, tokens[place + 1].cue = UNCHANGED, 0
            return True
        if token.term.findings or token.term.organs or token.cue & _ENDS_ADVERBS:
            break
    return False


def denies_change(tokens: list[Token], nor: int) -> bool:
    """Settles "neither A nor B has changed", in which both are there."""
    for place in range(nor + 1, min(nor + 2 * REACH, len(tokens) - 1)):
        if tokens[place].cue & Cue.VERBS:
            said = tokens[place + 1]
            if not (said.cue & (Cue.CHANGE | Cue.GONE) or _is_trend(said)):
                return False
            said.term, said.cue = UNCHANGED, 0
            deny_nothing(tokens[max(nor - 2 * REACH, 0) : place])
            return True
    return False


def deny_nothing(tokens: list[Token]) -> None:
    for token in tokens:
        token.cue &= ~Cue.NEGATION
        if token.cue & Cue.OR:
            token.cue = Cue.AND


def _is_trend(token: Token) -> bool:
    return token.term.modifiers.get("change") in ("improved", "worsened")


def settle_gone(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    if follows(tokens, index, Cue.PARTLY, reach=1):
        tokens[index - 1].term, tokens[index - 1].cue = _IMPROVED, 0
        token.term, token.cue = _IMPROVED, 0
    elif (negator := _negator_of(tokens, index)) is not None:
        for word in takewhile(lambda word: not word.cue & Cue.WHICH, tokens[negator:index]):
            drop(word)
        token.term, token.cue = token.term if token.term.findings else UNCHANGED, 0
    elif follows(tokens, index, Cue.REQUEST | Cue.HEDGE) or _is_planned(tokens, index) or _is_awaited(tokens, index):
        token.term, token.cue = token.term if token.term.findings else UNKNOWN, 0
    elif _is_undone(tokens, index) or _is_said_of_compound(tokens, index):
        token.cue = Cue.OF | Cue.PART if token.cue & Cue.OF else 0
    elif token.term.findings:
        return  # "extubated" names the tube and removes it
    elif token.cue & Cue.GONE:
        if _looks_forward(tokens, index):
            token.cue = Cue.GOING
    elif index and tokens[index - 1].term.findings and not token.cue & Cue.OF:
        token.cue = Cue.GONE  # "chest tube removal"
    elif not token.cue & Cue.OF and (follows(tokens, index, Cue.AFTER) or next_is(tokens, index, PAUSES | Cue.VERBS)):
        token.cue = 0  # "post removal pneumothorax"


def _negator_of(tokens: list[Token], index: int) -> int | None:
    """Where the predicate is denied: "no complete resolution", "does not seem to have resolved"."""
    for place in range(max(index - 2 * REACH, 0), index - 3):
        if tokens[place].cue & Cue.NEGATION and follows(tokens, index, Cue.VERBS, reach=1):
            is_of_clause = any(token.word == "that" for token in tokens[place + 1 : place + 3])
            if is_of_clause and not any(token.cue & PAUSES for token in tokens[place:index]):
                return place  # "no sign that the edema has cleared"
    has_noun, commas = False, 0
    for place in range(index - 1, max(index - 2 * REACH, 0) - 1, -1):
        token = tokens[place]
        if token.cue & Cue.NOT or (token.cue & Cue.NEGATION and not (has_noun or token.cue & Cue.OR)):
            return None if commas % 2 else place
        commas += bool(token.cue & Cue.COMMA)
        if token.term.findings or token.term.organs or token.term.attributes or token.cue & _ENDS_PREDICATE:
            break
        if commas == 1 and place == index - 1:
            continue  # an aside may end here: "has not, as hoped, resolved"
        if commas == 1 and token.cue & Cue.COMMA:
            break
        has_noun = has_noun or names_unknown_thing(token) or bool(token.cue & (Cue.ANYTHING | Cue.VERBS | Cue.COMMA))
    return None


def _is_said_of_compound(tokens: list[Token], index: int) -> bool:
    """The finding only describes what is gone in "effusion drainage discontinued"."""
    if index < 2 or not tokens[index].cue & Cue.GONE or tokens[index].term.findings:
        return False
    finding, noun = tokens[index - 2].term, tokens[index - 1]
    is_ignored = noun.term is not UNKNOWN and noun.term == UNKNOWN
    return bool(finding.findings and not finding.organs) and (is_ignored or names_unknown_thing(noun))


def _is_undone(tokens: list[Token], index: int) -> bool:
    """Whether what follows gives the word another sense: "pulled up", "resolution of the effusion is incomplete"."""
    later = tokens[index + 1 : index + 3 * REACH]
    if tokens[index].term.findings or not later:
        return False
    if tokens[index].cue & Cue.GONE:
        is_limited = later[0].cue & Cue.IN and later[-1].word == "only"  # "resolved on the right only"
        return bool(is_limited) or (later[0].word in _PARTICLES and not later[0].cue)
    for token, after in pairwise(later):
        if token.cue & (PAUSES | Cue.WITH | Cue.WHICH | Cue.VERBS):
            return bool(token.cue & Cue.VERBS and after.cue & (Cue.PARTLY | Cue.NOT))
    return False


def _looks_forward(tokens: list[Token], index: int) -> bool:
    """Whether what is gone comes after the word: "resolved left effusion", "they removed the tube"."""
    if follows(tokens, index, PAUSES | Cue.WITH | Cue.A | Cue.THE | Cue.PREPOSITIONS, reach=1) and describes_finding(
        tokens, index
    ):
        return True
    has_object = next_is(tokens, index, Cue.THE | (Cue.COLON if index == 0 else 0))
    is_adjective = names_something(tokens, index + 1) and not follows(tokens, index, Cue.VERBS)
    is_adjective = is_adjective and not (index and names_unknown_thing(tokens[index - 1]))  # "suction discontinued"
    return (has_object or is_adjective) and not has_subject(tokens, index)


def _is_awaited(tokens: list[Token], index: int) -> bool:
    """As in "delay in the resolution of"."""
    before = index - 1 if follows(tokens, index, Cue.THE, reach=1) else index
    return bool(tokens[index].cue & Cue.GOING) and follows(tokens, before, Cue.IN, reach=1)


def _is_planned(tokens: list[Token], index: int) -> bool:
    """Whether the removal or resolution is yet to come: "to ensure that it has resolved", "removal is advised"."""
    is_noun = tokens[index].cue & Cue.GOING or tokens[index].term.findings
    later = tokens[index + 1 : index + 2 * REACH] if is_noun else []
    for side, marks in ((tokens[max(index - 2 * REACH, 0) : index][::-1], Cue.PLANNED), (later, Cue.ADVISED)):
        for token in side:
            if token.cue & marks and not (token.cue & Cue.ELSEWHERE and token is not side[0]):
                return True
            if token.cue & (PAUSES | Cue.WITH):
                break
    return False
