"""Settles what cues mean together: "not excluded" is a hedge, and "not resolved" and "no change" deny nothing."""

from collections.abc import Callable
from functools import cache

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import Term
from firstread.reports.scanning import UNKNOWN, Token
from firstread.reports.sentences import LONGEST_FIELD_NAME

_UNCHANGED = Term(modifiers={"change": "unchanged"})
_IMPROVED = Term(modifiers={"change": "improved"})
_PAUSES = Cue.COMMA | Cue.BREAK | Cue.AND | Cue.DASH
_LONGEST_VALUE = 30
_REACH = 4  # how many tokens apart two cues may stand


def settle_cues(tokens: list[Token]) -> None:
    for index, token in enumerate(tokens):
        if token.cue & _NEEDS_CONTEXT:
            _settler(token.cue)(tokens, index)


@cache
def _settler(cues: int) -> Callable[[list[Token], int], None]:
    return next(settle for cue, settle in _SETTLERS if cues & cue)


def _next_is(tokens: list[Token], index: int, cues: int) -> bool:
    return index + 1 < len(tokens) and bool(tokens[index + 1].cue & cues)


def _settle_suffix(tokens: list[Token], index: int) -> None:
    """The cues of "tube out" and "pneumothorax-free" mean nothing in "free air"."""
    before = tokens[index - 1].term if index else UNKNOWN
    fits = before.findings and (before.organs or not tokens[index].cue & Cue.GONE)  # only equipment comes out
    if not fits or _names_something(tokens, index + 1):
        tokens[index].cue = 0


def _settle_than(tokens: list[Token], index: int) -> None:
    alternative = index + 1 < len(tokens) and tokens[index + 1].term.findings
    tokens[index].cue = Cue.HEDGE if alternative else Cue.AFTER


def _settle_over(tokens: list[Token], index: int) -> None:
    """It brings an alternative in "atelectasis is favored over pneumonia"."""
    if _follows(tokens, index, Cue.PROBABLY, reach=1) and index + 1 < len(tokens) and tokens[index + 1].term.findings:
        tokens[index].cue = Cue.HEDGE


def _settle_unassessed(tokens: list[Token], index: int) -> None:
    answers = tokens[index].cue & Cue.ADVISED or _follows(tokens, index, Cue.COLON, reach=1)
    tokens[index].cue &= Cue.UNASSESSED if answers else Cue.REQUEST


def _settle_break(tokens: list[Token], index: int) -> None:
    """There is one clause in "small but increasing effusion", and in "I suspect that there is an effusion"."""
    if tokens[index].cue & Cue.THERE:
        first = index - 1 if _follows(tokens, index, Cue.WHICH, reach=1) else index
        if _follows(tokens, first, Cue.HEDGE | Cue.REQUEST, reach=1):
            for token in tokens[first : index + 1 + _next_is(tokens, index, Cue.VERBS)]:
                _drop(token)
        return
    before, after = tokens[max(index - 1, 0)], tokens[min(index + 1, len(tokens) - 1)]
    if before.cue & after.cue & Cue.COMMA and _next_is(tokens, index + 1, Cue.VERBS):  # "the heart, however, is"
        for token in (before, tokens[index], after):
            _drop(token)
    elif ("size" in before.term.modifiers and "change" in after.term.modifiers) or _lacks_subject(tokens, index + 1):
        tokens[index].cue = Cue.AND


def _lacks_subject(tokens: list[Token], start: int) -> bool:
    """Whether the clause is like the last in "the heart is stable but is probably enlarged"."""
    for index, token in enumerate(tokens[start : start + _REACH], start):
        if token.cue & Cue.STATES:
            return index + 1 == len(tokens) or _next_is(tokens, index, _PAUSES)
        if not (token.cue & (Cue.VERBS | Cue.HEDGE) or "severity" in token.term.modifiers):
            break
    return False


def _settle_doubted(tokens: list[Token], index: int) -> None:
    if not _has_subject(tokens, index) and _describes_finding(tokens, index):
        tokens[index].cue = Cue.HEDGE  # "minimal if any effusion"


def _settle_both(tokens: list[Token], index: int) -> None:
    """It names no side in "both small" or "both edema and effusion"."""
    for token in tokens[index + 1 : index + _REACH]:
        if token.term.organs or token.term.implied_side:
            return
        if token.term.findings or token.cue & (_PAUSES | Cue.VERBS):
            break
    stands_alone = index + 1 == len(tokens) or _next_is(tokens, index, _PAUSES)
    if not (stands_alone and _follows(tokens, index, Cue.IN, reach=1)):
        _drop(tokens[index])


def _settle_exclude(tokens: list[Token], index: int) -> None:
    tokens[index].cue = Cue.HEDGE


def _settle_excluded(tokens: list[Token], index: int) -> None:
    token, earlier = tokens[index], tokens[max(index - _LONGEST_VALUE, 0) : index]
    token.cue = Cue.DOUBTED
    if any(word.cue & Cue.NEGATION and word.cue & Cue.OR for word in earlier):
        _deny_nothing(earlier)  # "neither A nor B can be excluded"
    elif not _follows(tokens, index, Cue.PLANNED | Cue.HEDGE | Cue.PARTLY):
        token.cue = Cue.ABSENT


def _deny_nothing(tokens: list[Token]) -> None:
    for token in tokens:
        token.cue &= ~Cue.NEGATION
        if token.cue & Cue.OR:
            token.cue = Cue.AND


def _denies_change(tokens: list[Token], nor: int) -> bool:
    """Settles "neither A nor B has changed", in which both are there."""
    for place in range(nor + 1, min(nor + 2 * _REACH, len(tokens) - 1)):
        if tokens[place].cue & Cue.VERBS:
            said = tokens[place + 1]
            if not (said.cue & (Cue.CHANGE | Cue.GONE) or _is_trend(said)):
                return False
            said.term, said.cue = _UNCHANGED, 0
            _deny_nothing(tokens[max(nor - 2 * _REACH, 0) : place])
            return True
    return False


def _is_trend(token: Token) -> bool:
    return token.term.modifiers.get("change") in ("improved", "worsened")


def _settle_absent(tokens: list[Token], index: int) -> None:
    opens_list = index == 0 and _next_is(tokens, index, Cue.COLON)
    answers = _follows(tokens, index, Cue.COLON | Cue.DASH, reach=1)
    if opens_list or (_names_something(tokens, index + 1) and not answers):
        tokens[index].cue = Cue.NEGATION
    elif _follows(tokens, index, Cue.WITH | Cue.OF | Cue.A | Cue.THE, reach=1):
        tokens[index].cue = 0  # an adjective of something else
    elif _follows(tokens, index, Cue.VERBS, reach=1) and _names_other_film(tokens, index):
        tokens[index].cue = 0  # "was absent on the last film"


def _settle_hedge(tokens: list[Token], index: int) -> None:
    if _hedges_backward(tokens, index):
        tokens[index].cue = Cue.DOUBTED | (tokens[index].cue & Cue.PROBABLY)


def _drop(token: Token) -> None:
    token.term, token.cue = UNKNOWN, Cue.FILLER


def _follows(tokens: list[Token], index: int, cues: int, reach: int = _REACH) -> bool:
    for token in reversed(tokens[max(index - reach, 0) : index]):
        if token.cue & cues:
            return True
        if token.cue & _PAUSES or token.term.findings:
            break
    return False


def _names_something(tokens: list[Token], index: int) -> bool:
    if index >= len(tokens):
        return False
    token = tokens[index]
    return bool(token.term.findings or token.term.organs or token.term.modifiers or token.cue & Cue.ANYTHING)


def _absorbed_by_change(tokens: list[Token], index: int) -> bool:
    """Turns "no change", "not improved" and "no increase in" into the modifier "unchanged"."""
    for place in range(index + 1, min(index + _REACH, len(tokens))):
        token = tokens[place]
        # In "no increased opacity" and "no worsening or new edema" the trend only describes what is denied.
        describes = _names_something(tokens, place + 1) or _next_is(tokens, place, Cue.OR)
        if token.cue & Cue.CHANGE or (_is_trend(token) and not describes):
            for absorbed in tokens[index:place]:
                _drop(absorbed)
            token.term, token.cue = _UNCHANGED, Cue.COMPARES
            return True
        if token.term.findings or token.term.organs or token.cue & ~(Cue.PARTLY | Cue.SEEN):
            break
    return False


def _settle_field(tokens: list[Token], colon: int) -> None:
    """In "Effusion: no effusion" and "Nodules: nothing suspicious" the field's name asserts nothing."""
    if colon > LONGEST_FIELD_NAME:
        return
    value = tokens[colon + 1 : colon + 1 + _LONGEST_VALUE]
    named = {name for token in value if token.term.findings for name in (*token.term.findings, *token.term.organs)}
    fields = [token for token in tokens[:colon] if token.term.findings]
    if any(named.intersection(field.term.findings) for field in fields):
        for field in fields:
            _drop(field)
    elif fields and value and not named:
        first = next((index for index, token in enumerate(value) if not token.cue & (Cue.BREAK | Cue.VERBS)), 0)
        denied = value[first].cue & Cue.NEGATION and not _absorbed_by_change(tokens, colon + 1 + first)
        struck = value[0].cue & Cue.DASH and (len(value) == 1 or value[1].cue & _PAUSES)  # "Pneumothorax: -"
        if denied or struck or (len(value) == 1 and "normal" in value[0].term.attributes and not fields[0].term.organs):
            tokens[colon].cue |= Cue.ABSENT


def _settle_negation(tokens: list[Token], index: int) -> None:
    if _absorbed_by_change(tokens, index) or (tokens[index].cue & Cue.OR and _denies_change(tokens, index)):
        return
    after = tokens[index + 1].cue if index + 1 < len(tokens) else Cue.BREAK
    if after & (Cue.BREAK | Cue.COMMA | Cue.DASH) and _follows(tokens, index, Cue.COLON | Cue.DASH, reach=1):
        tokens[index].cue = Cue.ABSENT  # "Pneumothorax: no"
    elif after & (Cue.GOING | Cue.GONE):
        tokens[index].cue = tokens[index + 1].cue = 0  # "no resolution of"


def _settle_not(tokens: list[Token], index: int) -> None:
    if _absorbed_by_change(tokens, index):
        return
    negator = tokens[index]
    vague = False
    for place in range(index + 1, min(index + _REACH, len(tokens))):
        token = tokens[place]
        if token.cue & (Cue.EXCLUDE | Cue.EXCLUDED):
            forward = token.term.cue & Cue.EXCLUDE or _next_is(tokens, place, Cue.COLON)
            trails = _next_is(tokens, place, _PAUSES | Cue.PREPOSITIONS | Cue.WITH | Cue.LINK | Cue.NEGATION)
            backward = not forward or (trails and _has_subject(tokens, index))
            _drop(negator)
            token.cue = Cue.DOUBTED if backward or _hedges_backward(tokens, place) else Cue.HEDGE
            return
        if token.cue & Cue.GONE:
            _drop(negator)
            token.term, token.cue = token.term if token.term.findings else _UNCHANGED, 0
            return
        if token.cue & (Cue.SEEN | Cue.HEDGE):
            if _names_other_film(tokens, place):
                _drop(negator)  # "not seen on the last film" says that it is there now
                return
            lists = _next_is(tokens, place, Cue.COLON)
            if lists or (
                token.cue & Cue.SEEN and _names_something(tokens, place + 1) and not _has_subject(tokens, index)
            ):
                negator.cue = Cue.NEGATION
                _drop(token)
            elif token.cue & Cue.HEDGE and not _hedges_backward(tokens, place):
                _drop(token)
            else:
                _drop(negator)
                token.cue = Cue.DOUBTED | Cue.VAGUELY if vague else Cue.ABSENT
            return
        if token.cue & Cue.VAGUELY:
            vague = True
            _drop(token)
        elif token.term is not UNKNOWN and not token.cue & (Cue.VERBS | Cue.PARTLY | Cue.PLANNED | Cue.TO):
            return


def _names_other_film(tokens: list[Token], index: int) -> bool:
    for token in tokens[index + 1 : index + 2 * _REACH]:
        if token.cue & (_PAUSES | Cue.AFTER | Cue.WHICH | Cue.TODAY | Cue.VERBS) or token.term.findings:
            break
        if token.cue & Cue.ELSEWHERE:
            return True
    return False


def _has_subject(tokens: list[Token], index: int) -> bool:
    return any(token.term.findings for token in tokens[max(index - _REACH, 0) : index])


def _settle_gone(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    if _follows(tokens, index, Cue.PARTLY, reach=1):
        tokens[index - 1].term, tokens[index - 1].cue = _IMPROVED, 0
        token.term, token.cue = _IMPROVED, 0
    elif _follows(tokens, index, Cue.REQUEST | Cue.HEDGE) or _is_planned(tokens, index) or _is_awaited(tokens, index):
        token.term, token.cue = token.term if token.term.findings else UNKNOWN, 0
    elif token.term.findings:
        return  # "extubated" names the tube and removes it
    elif token.cue & Cue.GONE:
        has_object = _next_is(tokens, index, Cue.THE | (Cue.COLON if index == 0 else 0))
        opens_item = _follows(tokens, index, _PAUSES, reach=1)
        if (
            (has_object and not _has_subject(tokens, index))
            or (opens_item and _describes_finding(tokens, index))
            or (
                _names_something(tokens, index + 1)
                and not _follows(tokens, index, Cue.VERBS)
                and not _has_subject(tokens, index)
            )
        ):
            token.cue = Cue.GOING  # "resolved left effusion"
    elif index and tokens[index - 1].term.findings and not token.cue & Cue.OF:
        token.cue = Cue.GONE  # "chest tube removal"


def _is_awaited(tokens: list[Token], index: int) -> bool:
    """As in "delay in the resolution of"."""
    before = index - 1 if _follows(tokens, index, Cue.THE, reach=1) else index
    return bool(tokens[index].cue & Cue.GOING) and _follows(tokens, before, Cue.IN, reach=1)


def _describes_finding(tokens: list[Token], index: int) -> bool:
    """Whether only adjectives stand between the token and a finding."""
    if _follows(tokens, index, Cue.VERBS, reach=1):
        return False
    for token in tokens[index + 1 : index + 1 + _REACH]:
        if token.term.findings or token.cue & ~Cue.LEVEL or not token.term.modifiers:
            return bool(token.term.findings)
    return False


def _is_planned(tokens: list[Token], index: int) -> bool:
    """Whether the removal or resolution is yet to come: "to ensure that it has resolved", "removal is advised"."""
    is_noun = tokens[index].cue & Cue.GOING or tokens[index].term.findings
    later = tokens[index + 1 : index + 2 * _REACH] if is_noun else []
    for side, marks in ((tokens[max(index - 2 * _REACH, 0) : index][::-1], Cue.PLANNED), (later, Cue.ADVISED)):
        for token in side:
            if token.cue & marks and not (token.cue & Cue.ELSEWHERE and token is not side[0]):
                return True
            if token.cue & (_PAUSES | Cue.WITH):
                break
    return False


def _hedges_backward(tokens: list[Token], index: int) -> bool:
    """Whether the hedge has nothing of its own to qualify, as in "an effusion may be present"."""
    for token in tokens[index + 1 : index + _REACH]:
        if token.cue & (Cue.SEEN | Cue.THERE):
            return not token.cue & Cue.THERE
        if token.cue & _PAUSES and (token is tokens[-1] or _next_is(tokens, index + 1, Cue.BREAK)):
            return True  # "edema (possible)"
        if token.cue & (_PAUSES | Cue.PREPOSITIONS):
            # "likely from edema" and "possibly, in part, edema" go on to a cause.
            return _follows(tokens, index, Cue.VERBS | Cue.COLON | Cue.NOT | Cue.PLANNED) or _has_subject(
                tokens[index - 1 : index], 1
            )
        if not token.cue & (Cue.VERBS | Cue.HEDGE | Cue.ADDS):
            return False
    return index + _REACH >= len(tokens)


# A token with several cues is settled by the first that it has.
_SETTLERS = (
    (Cue.COLON, _settle_field),
    (Cue.SUFFIX, _settle_suffix),
    (Cue.BOTH, _settle_both),
    (Cue.OVER, _settle_over),
    (Cue.THAN, _settle_than),
    (Cue.UNASSESSED, _settle_unassessed),
    (Cue.BREAK, _settle_break),
    (Cue.NEGATION, _settle_negation),
    (Cue.NOT, _settle_not),
    (Cue.GONE | Cue.GOING, _settle_gone),
    (Cue.EXCLUDE, _settle_exclude),
    (Cue.EXCLUDED, _settle_excluded),
    (Cue.ABSENT, _settle_absent),
    (Cue.HEDGE, _settle_hedge),
    (Cue.DOUBTED, _settle_doubted),
)
_NEEDS_CONTEXT = sum(cue for cue, _ in _SETTLERS)
