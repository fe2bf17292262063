"""What an addendum changes in the report above it. A qualified denial removes only what it names."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import TermTable
from firstread.lexicon.trie import UNKNOWN
from firstread.lexicon.words import is_empty, split_words
from firstread.reports.records import ABSENT, PRESENT, Mention
from firstread.reports.rules.neighbours import follows
from firstread.reports.rules.scanning import Token

_REACH = 20  # tokens
_STEM = 6  # letters that a singular and its plural share
_OTHER_SIDE = {"left": "right", "right": "left"}
_LEVELS = {
    **dict.fromkeys(("apex", "upper_lobe", "upper_zone"), "upper"),
    **dict.fromkeys(("middle_lobe", "lingula", "mid_zone"), "middle"),
    **dict.fromkeys(("base", "lower_lobe", "lower_zone"), "lower"),
}
# "No focal consolidation" and "no residual pneumothorax" deny the finding itself.
_NOT_QUALIFIERS = ("focal", "improved", "resolved")


class Amendment(msgspec.Struct):
    """A sentence of an addendum."""

    mentions: list[Mention]
    tokens: Sequence[Token]
    offset: int
    """Where the tokens' offsets count from."""


def amended(mentions: list[Mention], amendments: list[Amendment], text: str, terms: TermTable) -> list[Mention]:
    """The mentions that stand. Those that lost a modifier have it removed, but keep their `ffl`."""
    standing: dict[str, list[tuple[Mention, bool]]] = {}  # each with whether the report itself made it
    for mention in mentions:
        standing.setdefault(mention.finding, []).append((mention, True))
    denials = []
    for amendment in amendments:
        adds = any(token.cue & Cue.ADDS for token in amendment.tokens)
        if not amendment.mentions and (side := _corrected_side(amendment.tokens)):
            for old in mentions:
                if old.modifiers.get("laterality") == _OTHER_SIDE[side]:
                    old.modifiers["laterality"] = side
        for new in amendment.mentions:
            earlier = standing.setdefault(new.finding, [])
            if new.status is ABSENT:
                denials.append(new)
                definite, qualified = _wording(new, amendment, text, terms)
                if not qualified:
                    earlier[-_REACH:] = [
                        (old, own)
                        for old, own in earlier[-_REACH:]
                        if old in amendment.mentions
                        or _is_other_kind(old, new, text, terms)
                        or _survives(old, new, definite)
                    ]
                continue
            if not adds:
                sides = {
                    old.modifiers.get("laterality")
                    for old, own in earlier[-_REACH:]
                    if own and old.status is not ABSENT
                }
                if len(sides) == 1 and (side := sides.pop()):
                    new.modifiers.setdefault("laterality", side)  # "the effusion is large" leaves its side as it was
                earlier[-_REACH:] = [(old, own) for old, own in earlier[-_REACH:] if not own or _agrees(old, new)]
            earlier.append((new, False))
    kept = [mention for group in standing.values() for mention, _ in group]
    return sorted(kept + denials, key=lambda mention: mention.span)


def _corrected_side(tokens: Sequence[Token]) -> str | None:
    """The side in "left should read right" and "it is on the right, not the left"."""
    sides = [side for token in tokens if (side := token.term.modifiers.get("laterality")) in _OTHER_SIDE]
    if len(sides) == 1 and tokens[0].term.notice == "slip":
        return sides[0]
    if len(set(sides)) == len(sides) == 2 and any(token.word == "read" for token in tokens[:2]):
        return sides[0]  # "read left for right"
    between = [before.cue for before, token in pairwise(tokens) if token.cue & Cue.THE or token.term.modifiers]
    contrasts = len(set(sides)) == len(sides) == 2 and any(cue & (Cue.NOT | Cue.NEGATION) for cue in between[1:])
    return sides[0] if contrasts and not any(token.term.attributes for token in tokens) else None


def _agrees(old: Mention, new: Mention) -> bool:
    """Whether the addendum only repeats the finding, or adds detail to it. Another side or size is a correction."""
    same = all(old.modifiers.get(kind, value) == value for kind, value in new.modifiers.items() if kind != "change")
    return old.status is new.status and same and not old.modifiers.keys() < new.modifiers.keys()


def _is_other_kind(old: Mention, denial: Mention, text: str, terms: TermTable) -> bool:
    """Whether the denial names only a subtype, as "no empyema" does, and the mention does not name that one."""
    said, denied = (split_words(text[slice(*mention.span)]) for mention in (old, denial))
    return terms.get(denied, UNKNOWN).notice == "subtype" and denied[-1][:_STEM] not in [word[:_STEM] for word in said]


def _survives(old: Mention, denial: Mention, definite: bool) -> bool:
    """Whether any of a mention is left. "The small nodule" names one that was reported, however it was described."""
    if old.status is ABSENT:
        return False
    named = {kind: value for kind, value in denial.modifiers.items() if value not in _NOT_QUALIFIERS}
    side, own_side = named.pop("laterality", "bilateral"), old.modifiers.get("laterality")
    for kind, value in named.items():
        own = old.modifiers.get(kind)
        if _LEVELS.get(own or "", own) != _LEVELS.get(value, value) and not (definite and own is None):
            return True
    if side != "bilateral" and own_side != side and not (definite and own_side is None):
        if own_side == "bilateral" and not named:
            old.modifiers["laterality"] = _OTHER_SIDE[side]
        return True
    if "appearance" in named and old.status is PRESENT and not definite:
        del old.modifiers["appearance"]  # it is no longer under tension, but it is there
        return True
    return False


def _wording(denial: Mention, amendment: Amendment, text: str, terms: TermTable) -> tuple[bool, bool]:
    """Whether the denial says "the", and whether it has a qualifier that its modifiers do not show: "no other"."""
    tokens, start = amendment.tokens, denial.span[0] - amendment.offset
    head = next((index for index, token in enumerate(tokens) if token.start >= start), 0)
    around = list(_noun_phrase(tokens, head))
    if follows(tokens, head, Cue.HISTORY) or any(map(_narrows, tokens[head + 1 : head + 2])):  # "no history of"
        return False, True
    if any(token.cue & Cue.THE for token in around if token.start < start):
        return True, any(token.cue & Cue.ADDS for token in around)
    for token in around:
        fillers = split_words(text[amendment.offset + token.reach : amendment.offset + token.start])
        if token.cue & Cue.ADDS or any(terms.get((word,), UNKNOWN).cue & Cue.ADDS for word in fillers):
            return False, True
        if token.start < start and token.term is UNKNOWN and not is_empty(token.word):
            return False, True
        for kind, value in token.term.modifiers.items():  # "no new A or B"
            if kind != "location" and kind not in denial.modifiers and value not in _NOT_QUALIFIERS:
                return False, True
    return False, False


def _narrows(after: Token) -> bool:
    """Whether the word after a finding makes the denial about less: "no nodule follow-up", "no A apart from"."""
    if after.term is UNKNOWN and not after.cue:
        return not is_empty(after.word)
    return bool(after.cue & (Cue.EXCEPT | Cue.REFERRAL | Cue.ADVISED) or (after.term.findings and after.term.organs))


def _noun_phrase(tokens: Sequence[Token], head: int) -> Iterator[Token]:
    """The words from the denial to the finding, and on to the next pause."""
    opens = Cue.NEGATION | Cue.NOT | Cue.BREAK | Cue.VERBS | Cue.COLON | Cue.THE | Cue.GOING
    before = tokens[max(head - _REACH, 0) : head][::-1]
    opener = next((token.cue for token in before if token.cue & opens), 0)
    for token in before:
        if token.cue & Cue.LIST_JOINS and not opener & (Cue.NEGATION | Cue.NOT):
            break
        if token.cue & opens:
            yield from [token] if token.cue & Cue.THE else []
            break
        yield token
    for token in tokens[head : head + _REACH]:
        if token.cue & (Cue.LIST_JOINS | Cue.BREAK | Cue.AFTER | Cue.WITH | Cue.LINKS):
            break
        if token is tokens[head] or (not token.term.findings and "study" not in token.term.organs):
            yield token
