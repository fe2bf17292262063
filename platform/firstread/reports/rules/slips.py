"""A slip that the radiologist corrects while dictating: "small left, correction, right effusion"."""

from firstread.lexicon import cue_kinds as Cue
from firstread.reports.rules.scanning import Token

_MARKS = Cue.COMMA | Cue.DASH | Cue.COLON
_REACH = 12  # tokens


def without_slips(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.term.notice != "slip" or not (
            kept and (kept[-1].cue & _MARKS or kept[-1].term.modifiers or kept[-1].term.findings)
        ):
            kept.append(token)
            continue
        while kept and kept[-1].cue & _MARKS:
            kept.pop()
        while index < len(tokens) and tokens[index].cue & _MARKS:
            index += 1
        start = len(kept)
        while start > max(len(kept) - _REACH, 0) and not kept[start - 1].cue & (Cue.LIST_JOINS | Cue.WITH | Cue.BREAK):
            start -= 1
        kept[start:] = _still_meant(kept[start:], tokens[index : index + _REACH])
        kept += [] if kept else [token]  # an addendum that is left with only a side needs to know why
    return kept or tokens


def _still_meant(said: list[Token], meant: list[Token]) -> list[Token]:
    """The correction replaces the words of its own kind, or the whole statement where it makes another."""
    kinds: set[str] = set()
    for token in meant:
        if token.term.findings or (token.term.attributes and not token.term.modifiers):
            named = [old for old in said if old.term.findings or (old.term.attributes and not old.term.modifiers)]
            if named:
                swaps_name = token is meant[0] and not any(old.cue & Cue.NEGATION for old in said)
                return [old for old in said if old is not named[-1]] if swaps_name else []
            break
        if token.cue & (Cue.LIST_JOINS | Cue.WITH | Cue.BREAK):
            break
        kinds |= {"size" if kind == "severity" else kind for kind in token.term.modifiers}
    kinds |= {"severity"} if "size" in kinds else set()
    return [old for old in said if old.term.findings or kinds.isdisjoint(old.term.modifiers)]
