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
    if not (index and tokens[index - 1].term.findings) or _names_something(tokens, index + 1):
        tokens[index].cue = 0


def _settle_than(tokens: list[Token], index: int) -> None:
    alternative = index + 1 < len(tokens) and tokens[index + 1].term.findings
    tokens[index].cue = Cue.HEDGE if alternative else Cue.AFTER


def _settle_unassessed(tokens: list[Token], index: int) -> None:
    tokens[index].cue &= Cue.UNASSESSED if _follows(tokens, index, Cue.COLON, reach=1) else Cue.REQUEST


def _settle_break(tokens: list[Token], index: int) -> None:
    """There is one clause in "small but increasing effusion"."""
    before, after = tokens[max(index - 1, 0)], tokens[min(index + 1, len(tokens) - 1)]
    if "size" in before.term.modifiers and "change" in after.term.modifiers:
        tokens[index].cue = Cue.AND


def _settle_exclude(tokens: list[Token], index: int) -> None:
    tokens[index].cue = Cue.HEDGE


def _settle_excluded(tokens: list[Token], index: int) -> None:
    token, earlier = tokens[index], tokens[max(index - _LONGEST_VALUE, 0) : index]
    if _next_is(tokens, index, Cue.NEAR):
        token.cue = 0  # "excluded from the field of view"
    elif not _follows(tokens, index, Cue.PLANNED | Cue.HEDGE):
        token.cue = Cue.ABSENT
    else:
        token.cue = Cue.DOUBTED
        if any(word.cue & Cue.NEGATION and word.cue & Cue.OR for word in earlier):
            for word in earlier:  # "neither A nor B can be excluded"
                word.cue &= ~Cue.NEGATION


def _settle_absent(tokens: list[Token], index: int) -> None:
    opens_list = index == 0 and _next_is(tokens, index, Cue.COLON)
    answers = _follows(tokens, index, Cue.COLON | Cue.DASH, reach=1)
    if opens_list or (_names_something(tokens, index + 1) and not answers):
        tokens[index].cue = Cue.NEGATION
    elif _follows(tokens, index, Cue.WITH | Cue.OF | Cue.A | Cue.THE, reach=1):
        tokens[index].cue = 0  # an adjective of something else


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
        trend = token.term.modifiers.get("change") in ("improved", "worsened")
        # In "no increased opacity" and "no worsening or new edema" the trend only describes what is denied.
        describes = _names_something(tokens, place + 1) or _next_is(tokens, place, Cue.OR)
        if token.cue & Cue.CHANGE or (trend and not describes):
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
        if denied or (len(value) == 1 and "normal" in value[0].term.attributes and not fields[0].term.organs):
            tokens[colon].cue |= Cue.ABSENT


def _settle_negation(tokens: list[Token], index: int) -> None:
    if _absorbed_by_change(tokens, index):
        return
    after = tokens[index + 1].cue if index + 1 < len(tokens) else Cue.BREAK
    if after & (Cue.BREAK | Cue.COMMA | Cue.DASH) and _follows(tokens, index, Cue.COLON | Cue.DASH, reach=1):
        tokens[index].cue = Cue.ABSENT  # "Pneumothorax: no"
    elif after & Cue.GOING:
        tokens[index].cue = tokens[index + 1].cue = 0  # "no resolution of"


def _settle_not(tokens: list[Token], index: int) -> None:
    if _absorbed_by_change(tokens, index):
        return
    negator = tokens[index]
    vague = False
    for place in range(index + 1, min(index + _REACH, len(tokens))):
        token = tokens[place]
        if token.cue & (Cue.EXCLUDE | Cue.EXCLUDED):
            _drop(negator)
            token.cue = Cue.HEDGE
            forward = token.term.cue & Cue.EXCLUDE or _next_is(tokens, place, Cue.COLON)
            if not forward or _hedges_backward(tokens, place):
                token.cue = Cue.DOUBTED
            return
        if token.cue & Cue.GONE:
            _drop(negator)
            token.term, token.cue = token.term if token.term.findings else _UNCHANGED, 0
            return
        if token.cue & (Cue.SEEN | Cue.HEDGE):
            if any(t.cue & Cue.ELSEWHERE for t in tokens[place + 1 : place + _REACH]) and not _has_pause(tokens, place):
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
        elif token.term is not UNKNOWN and not token.cue & (Cue.VERBS | Cue.PARTLY):
            return


def _has_pause(tokens: list[Token], index: int) -> bool:
    return any(token.cue & (_PAUSES | Cue.AFTER | Cue.WHICH) for token in tokens[index + 1 : index + _REACH - 1])


def _has_subject(tokens: list[Token], index: int) -> bool:
    return any(token.term.findings for token in tokens[max(index - _REACH, 0) : index])


def _settle_gone(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    if _follows(tokens, index, Cue.PARTLY, reach=1):
        tokens[index - 1].term, tokens[index - 1].cue = _IMPROVED, 0
        token.term, token.cue = _IMPROVED, 0
    elif _follows(tokens, index, Cue.REQUEST | Cue.HEDGE) or _is_planned(tokens, index):
        token.term, token.cue = token.term if token.term.findings else UNKNOWN, 0
    elif token.term.findings:
        return  # "extubated" names the tube and removes it
    elif token.cue & Cue.GONE:
        if (
            _names_something(tokens, index + 1)
            and not _follows(tokens, index, Cue.VERBS)
            and not _has_subject(tokens, index)
        ):
            token.cue = Cue.GOING  # "resolved left effusion"
    elif index and tokens[index - 1].term.findings and not token.cue & Cue.OF:
        token.cue = Cue.GONE  # "chest tube removal"


def _is_planned(tokens: list[Token], index: int) -> bool:
    """Whether the removal or resolution is yet to come: "to ensure that it has resolved", "removal is advised"."""
    later = tokens[index + 1 : index + 2 * _REACH] if tokens[index].cue & Cue.GOING else []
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
        if token.cue & (_PAUSES | Cue.PREPOSITIONS):
            # "likely from edema" and "possibly, in part, edema" go on to a cause.
            return _follows(tokens, index, Cue.VERBS | Cue.COLON | Cue.NOT) or _has_subject(
                tokens[index - 1 : index], 1
            )
        if not token.cue & (Cue.VERBS | Cue.HEDGE | Cue.ADDS):
            return False
    return index + _REACH >= len(tokens)


# A token with several cues is settled by the first that it has.
_SETTLERS = (
    (Cue.COLON, _settle_field),
    (Cue.SUFFIX, _settle_suffix),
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
)
_NEEDS_CONTEXT = sum(cue for cue, _ in _SETTLERS)
