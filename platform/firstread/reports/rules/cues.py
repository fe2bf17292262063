"""Settles what cues mean together: "not excluded" is a hedge, and "not resolved" and "no change" deny nothing."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.lexicon.words import is_empty
from firstread.reports.rules.changes import absorbed_by_change, denies_change, deny_nothing, settle_gone
from firstread.reports.rules.earlier_films import is_past, settle_elsewhere, was_denied_before
from firstread.reports.rules.fields import settle_field
from firstread.reports.rules.neighbours import (
    PAUSES,
    REACH,
    describes_finding,
    drop,
    follows,
    has_subject,
    names_something,
    next_is,
)
from firstread.reports.rules.scanning import Token

_LACKING = ("without", "free", "clear", "devoid", "negative")
_LONGEST_SUBJECT = 30  # tokens


def settle_cues(tokens: list[Token]) -> None:
    for index, token in enumerate(tokens):
        if token.cue and token.cue & NEEDS_CONTEXT:
            _settler(token.cue)(tokens, index)


@cache
def _settler(cues: int) -> Callable[[list[Token], int], None]:
    return next(settle for cue, settle in _SETTLERS if cues & cue)


def _settle_suffix(tokens: list[Token], index: int) -> None:
    """The cues of "tube out" and "pneumothorax-free" mean nothing in "free air"."""
    before = tokens[index - 1].term if index else UNKNOWN
    fits = before.findings and (before.organs or not tokens[index].cue & Cue.GONE)  # only equipment comes out
    if not fits or names_something(tokens, index + 1) or next_is(tokens, index, Cue.IN) or _word_follows(tokens, index):
        tokens[index].cue = 0


def _word_follows(tokens: list[Token], index: int) -> bool:
    """Whether an unknown word goes on from the cue, on its line, so that the cue is about that: "none larger"."""
    if index + 1 == len(tokens) or "\n" in tokens[index + 1].gap:
        return False
    after = tokens[index + 1]
    return after.term is UNKNOWN and not after.cue and not is_empty(after.word)


def _settle_tells_apart(tokens: list[Token], index: int) -> None:
    """Both are in doubt in "to distinguish scarring from a nodule"."""
    for before, token in pairwise(tokens[index + 1 : index + 2 * REACH]):
        if before.term.findings and token.cue == Cue.NEAR:
            token.cue = Cue.VERSUS
            break
    if tokens[index].cue & Cue.HEDGE:
        _settle_hedge(tokens, index)


def _settle_than(tokens: list[Token], index: int) -> None:
    named = index + 1 + next_is(tokens, index, Cue.A)
    alternative = named < len(tokens) and tokens[named].term.findings
    tokens[index].cue = Cue.HEDGE if alternative else Cue.AFTER


def _settle_unassessed(tokens: list[Token], index: int) -> None:
    if next_is(tokens, index, Cue.AND) and next_is(tokens, index + 1, Cue.VERBS):
        drop(tokens[index])  # more is said: "could be missed and is not excluded"
        return
    is_bare = index == 1 and tokens[0].term.findings and not tokens[0].term.organs  # not "the" effusion
    answers = is_bare or tokens[index].cue & Cue.ADVISED or follows(tokens, index, Cue.COLON, reach=1)
    tokens[index].cue &= Cue.UNASSESSED if answers else Cue.REQUEST


def _settle_break(tokens: list[Token], index: int) -> None:
    """There is one clause in "small but increasing effusion", and in "I suspect that there is an effusion"."""
    if tokens[index].cue & Cue.THERE:
        first = index - 1 if follows(tokens, index, Cue.WHICH, reach=1) else index
        if follows(tokens, first, Cue.HEDGE | Cue.REQUEST, reach=1):
            for token in tokens[first : index + 1 + next_is(tokens, index, Cue.VERBS)]:
                drop(token)
        return
    before, after = tokens[max(index - 1, 0)], tokens[min(index + 1, len(tokens) - 1)]
    if index == 1 and tokens[index].word == "but" and before.term.findings:
        tokens[index].cue |= Cue.EXCEPT  # "all tubes but the"
    elif before.cue & after.cue & Cue.COMMA and next_is(tokens, index + 1, Cue.VERBS):  # "the heart, however, is"
        for token in (before, tokens[index], after):
            drop(token)
    elif ("size" in before.term.modifiers and "change" in after.term.modifiers) or _lacks_subject(tokens, index + 1):
        tokens[index].cue = Cue.AND


def _lacks_subject(tokens: list[Token], start: int) -> bool:
    """Whether the clause is like the last in "the heart is stable but is probably enlarged"."""
    for index, token in enumerate(tokens[start : start + REACH], start):
        if token.cue & Cue.STATES:
            return index + 1 == len(tokens) or next_is(tokens, index, PAUSES)
        if not (token.cue & (Cue.VERBS | Cue.HEDGE) or "severity" in token.term.modifiers):
            break
    return False


def _settle_doubted(tokens: list[Token], index: int) -> None:
    if not has_subject(tokens, index) and describes_finding(tokens, index):
        tokens[index].cue = Cue.HEDGE  # "minimal if any effusion"


def _settle_both(tokens: list[Token], index: int) -> None:
    """It names no side in "both small" or "both edema and effusion"."""
    for token in tokens[index + 1 : index + REACH]:
        if token.term.organs or token.term.implied_side:
            return
        if token.term.findings or token.cue & (PAUSES | Cue.VERBS):
            break
    if not follows(tokens, index, Cue.IN, reach=1):
        drop(tokens[index])


def _settle_pronoun(tokens: list[Token], index: int) -> None:
    if tokens[index].word in ("this", "these") and describes_finding(tokens, index):
        tokens[index].cue = Cue.THE


def _settle_exclude(tokens: list[Token], index: int) -> None:
    tokens[index].cue = Cue.HEDGE


def _settle_excluded(tokens: list[Token], index: int) -> None:
    token, earlier = tokens[index], tokens[max(index - _LONGEST_SUBJECT, 0) : index]
    token.cue = Cue.DOUBTED
    if any(word.cue & Cue.NEGATION and word.cue & Cue.OR for word in earlier):
        deny_nothing(earlier)  # "neither A nor B can be excluded"
    elif (negator := _distant_not(tokens, index)) is not None:  # "cannot, on this view, be excluded"
        for word in tokens[negator:index]:
            drop(word)
    elif not follows(tokens, index, Cue.PLANNED | Cue.HEDGE | Cue.PARTLY):
        token.cue = Cue.ABSENT


def _distant_not(tokens: list[Token], index: int) -> int | None:
    for place in range(index - 1, max(index - 2 * REACH, 0) - 1, -1):
        if tokens[place].cue & Cue.NOT:
            return place
        if tokens[place].term.findings or tokens[place].cue & Cue.VERBS:
            break
    return None


def _settle_absent(tokens: list[Token], index: int) -> None:
    opens_list = index == 0 and next_is(tokens, index, Cue.COLON)
    answers = follows(tokens, index, Cue.COLON | Cue.DASH, reach=1) or (index and tokens[index].word == "[")
    if index and tokens[index].word.startswith(("neg", "-")) and _is_result_of_test(tokens, index):
        tokens[index].cue = 0  # "PET negative"
    elif (
        index
        and tokens[index - 1].term.findings
        and names_something(tokens, index + 1)
        and next_is(tokens, index + 1, Cue.SEEN)
    ):
        return  # "fracture absent effusion present"
    elif opens_list or (names_something(tokens, index + 1) and not answers):
        tokens[index].cue = Cue.NEGATION
    elif follows(tokens, index, Cue.WITH | Cue.OF | Cue.A | Cue.THE, reach=1):
        tokens[index].cue = 0  # an adjective of something else
    elif not (answers or follows(tokens, index, Cue.VERBS, reach=1)) and _describes_next(tokens, index):
        tokens[index].cue = 0 if next_is(tokens, index, Cue.OF) else Cue.NEGATION
    elif not answers and was_denied_before(tokens, index, index):
        tokens[index].cue = 0


def _is_result_of_test(tokens: list[Token], index: int) -> bool:
    before = tokens[index - 1]
    return before.term is UNKNOWN and not (before.cue or is_empty(before.word))


def _describes_next(tokens: list[Token], index: int) -> bool:
    """As in "nodules, none calcified" and "effusion, negative cultures"."""
    after = tokens[index + 1 : index + 2]
    return _word_follows(tokens, index) or any(token.term.attributes or token.cue == Cue.OF for token in after)


def _settle_hedge(tokens: list[Token], index: int) -> None:
    if _hedges_backward(tokens, index):
        tokens[index].cue = Cue.DOUBTED | (tokens[index].cue & (Cue.PROBABLY | Cue.ADVISED))


def _settle_negation(tokens: list[Token], index: int) -> None:
    if absorbed_by_change(tokens, index) or (tokens[index].word in ("neither", "nor") and denies_change(tokens, index)):
        return
    after = tokens[index + 1].cue if index + 1 < len(tokens) else Cue.BREAK
    if after & (Cue.BREAK | Cue.COMMA | Cue.DASH) and follows(tokens, index, Cue.COLON | Cue.DASH, reach=1):
        tokens[index].cue = Cue.ABSENT  # "Pneumothorax: no"
    elif index and _is_denied_itself(tokens[index - 1], tokens[index]):
        drop(tokens[index - 1])
        drop(tokens[index])
    elif index and is_past(tokens[index - 1]):
        tokens[index].cue = Cue.HISTORY  # "previously there was no" says nothing of this film


def _is_denied_itself(before: Token, denial: Token) -> bool:
    """As in "not without" and "never free of"."""
    return bool(before.cue & Cue.NOT or before.word == "never") and denial.word in _LACKING


def _settle_not(tokens: list[Token], index: int) -> None:
    if absorbed_by_change(tokens, index):
        return
    if follows(tokens, index, Cue.A, reach=1) and describes_finding(tokens, index):
        drop(tokens[index])  # "a not very large effusion"
        return
    _negate_next_cue(tokens, index)
    if tokens[index].cue == Cue.NOT | Cue.VAGUELY:
        tokens[index].cue = Cue.HEDGE  # "difficult to assess" denies nothing


def _negate_next_cue(tokens: list[Token], index: int) -> None:
    negator = tokens[index]
    vague = False
    for place in range(index + 1, min(index + REACH, len(tokens))):
        token = tokens[place]
        if token.cue & (Cue.EXCLUDE | Cue.EXCLUDED):
            forward = token.term.cue & Cue.EXCLUDE or next_is(tokens, place, Cue.COLON)
            trails = next_is(tokens, place, PAUSES | Cue.PREPOSITIONS | Cue.WITH | Cue.LINK | Cue.NEGATION)
            backward = not forward or (trails and has_subject(tokens, index))
            drop(negator)
            token.cue = Cue.DOUBTED if backward or _hedges_backward(tokens, place) else Cue.HEDGE
            return
        if token.cue & (Cue.SEEN | Cue.HEDGE):
            if was_denied_before(tokens, index, place):
                drop(negator)  # "not seen on the last film" says that it is there now
                return
            if token.cue & Cue.SEEN and place + 1 < len(tokens) and tokens[place + 1].word == "to":
                drop(token)  # "not seen to cavitate"
                continue
            lists = next_is(tokens, place, Cue.COLON)
            if lists or (
                token.cue & Cue.SEEN and names_something(tokens, place + 1) and not has_subject(tokens, index)
            ):
                negator.cue = Cue.NEGATION
                drop(token)
            elif token.cue & Cue.HEDGE and not _hedges_backward(tokens, place):
                drop(token)
            else:
                drop(negator)
                token.cue = Cue.DOUBTED | Cue.VAGUELY if vague else Cue.ABSENT
            return
        if token.cue & Cue.VAGUELY:
            vague = True
            drop(token)
        elif token.term is not UNKNOWN and not token.cue & (Cue.VERBS | Cue.PARTLY | Cue.PLANNED | Cue.TO):
            return


def _hedges_backward(tokens: list[Token], index: int) -> bool:
    """Whether the hedge has nothing of its own to qualify, as in "an effusion may be present"."""
    if index > 1 and tokens[index - 1].cue & Cue.COLON and tokens[index - 2].term.findings:  # "Effusion: possible"
        return not any(token.term.findings or token.cue & Cue.LINKS for token in tokens[index + 1 : index + 2 * REACH])
    for token in tokens[index + 1 : index + REACH]:
        if token.cue & (Cue.SEEN | Cue.THERE):
            return not token.cue & Cue.THERE
        if token.cue & PAUSES and (token is tokens[-1] or next_is(tokens, index + 1, Cue.BREAK)):
            return True  # "edema (possible)"
        if token.cue & (PAUSES | Cue.PREPOSITIONS):
            # "likely from edema" and "possibly, in part, edema" go on to a cause.
            return follows(tokens, index, Cue.VERBS | Cue.COLON | Cue.NOT | Cue.PLANNED) or has_subject(
                tokens[index - 1 : index], 1
            )
        if not token.cue & (Cue.VERBS | Cue.HEDGE | Cue.ADDS):
            return False
    return index + REACH >= len(tokens)


# A token with several cues is settled by the first that it has.
_SETTLERS = (
    (Cue.COLON, settle_field),
    (Cue.SUFFIX, _settle_suffix),
    (Cue.BOTH, _settle_both),
    (Cue.TELLS_APART, _settle_tells_apart),
    (Cue.THAN, _settle_than),
    (Cue.UNASSESSED, _settle_unassessed),
    (Cue.BREAK, _settle_break),
    (Cue.NEGATION, _settle_negation),
    (Cue.NOT, _settle_not),
    (Cue.GONE | Cue.GOING, settle_gone),
    (Cue.EXCLUDE, _settle_exclude),
    (Cue.EXCLUDED, _settle_excluded),
    (Cue.ABSENT, _settle_absent),
    (Cue.HEDGE, _settle_hedge),
    (Cue.DOUBTED, _settle_doubted),
    (Cue.PRONOUN, _settle_pronoun),
    (Cue.ELSEWHERE, settle_elsewhere),
)
NEEDS_CONTEXT = sum(cue for cue, _ in _SETTLERS)
