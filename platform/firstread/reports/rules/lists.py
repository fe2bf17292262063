"""Where a list ends: "no A, B or C" is one, but "no A, small left B" is two statements."""

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.words import NUMBER, is_empty, may_be_adjective
from firstread.reports.rules.phrases import Phrase

HEDGES = Cue.HEDGE | Cue.HEDGED_LINK
DENIALS = Cue.NEGATION | Cue.NOT | Cue.GOING
OPENERS = DENIALS | HEDGES | Cue.REQUEST | Cue.HISTORY
ALTERNATIVES = Cue.OR | Cue.VERSUS
_STILL_THERE = ("unchanged", "improved")
_SLIGHT = ("small", "trace", "mild", "moderate")
# Dictation drops the "or" of "no effusion or pneumothorax". "No effusion cardiomegaly" has lost a full stop instead.
_OFTEN_DENIED = ("pneumothorax", "pleural_effusion", "consolidation", "edema", "infiltrate", "opacity")
_SELDOM_DENIED = ("cardiomegaly", "hyperinflation", "emphysema", "copd", "scoliosis", "degenerative_change", "scarring")
_USUAL_IN_DENIALS = ("focal", "acute")
ALWAYS_NOUNS = ("pneumothorax", "pleural_effusion", "edema")
LONGEST_LIST = 40  # phrases; bounding every search keeps the time linear


def ends_unpunctuated(scope: int, clause: list[Phrase], index: int) -> bool:
    """Where punctuation is missing, the words decide, and failing them a line break."""
    phrase, before = clause[index], clause[index - 1]
    if closing_join(clause, index) & ALTERNATIVES and not _is_affirmed(clause, index):
        return False
    if before.head is None:  # the scope outlives only unknown words
        return bool(before.is_closed or before.organs or before.modifiers or before.attributes)
    if phrase.first is not None and "\n" in phrase.first.gap:
        return True
    unlikely = phrase.head is not None and phrase.head.term.findings[0] not in _OFTEN_DENIED
    if phrase.head and phrase is clause[-1] and "size" not in phrase.modifiers:  # "no A large B" has lost its "or"
        unlikely = unlikely or not _is_bare(phrase)
    if unlikely and scope & DENIALS and before.head.term.findings[0] in ALWAYS_NOUNS:
        return True
    return stands_alone(scope, clause, index)


def ends_list(scope: int, clause: list[Phrase], opened: int, index: int) -> bool:
    phrase, before = clause[index], clause[index - 1]
    if (
        phrase.lead & Cue.LINKS
        and scope & DENIALS
        and any(p.head or p.attributes for p in clause[max(opened - 3, 0) : opened])
    ):
        return True  # "hyperinflation without consolidation, consistent with emphysema"
    if phrase.lead & (Cue.LINKS | Cue.VERBS) and not phrase.lead & HEDGES:
        return bool(phrase.lead & Cue.VERBS or scope == Cue.NOT)  # "no opacity, such as pneumonia"
    if scope & (Cue.NOT | Cue.HEDGE) and not any(p.head for p in clause[opened : min(index, opened + LONGEST_LIST)]):
        adjectives = (
            before.modifiers and phrase.head and index == opened + 1 and clause[opened].lead & Cue.LIST_JOINS == 0
        )
        return not adjectives  # "not calcified, and ..." but "possible small, loculated effusion"
    if index == opened + 1 and before.marks & Cue.ELSEWHERE and not (before.head or before.modifiers):
        return True  # "no lateral view, cardiomegaly"
    if _is_affirmed(clause, index) or (phrase.lead & HEDGES and scope & DENIALS):
        return True
    closing = closing_join(clause, index)
    if closing & ALTERNATIVES:
        return False
    is_spliced = not closing and phrase.lead & Cue.COMMA
    if is_spliced and (scope == Cue.NOT or (scope == Cue.NEGATION and not _is_listed(clause, opened, index))):
        return True
    if scope == Cue.GOING:
        return (
            bool(phrase.lead & Cue.A)
            or "change" in phrase.modifiers
            or not (closing or phrase.lead & Cue.AND)
            or _is_new_kind(clause, index)
        )
    if before.head is None and before.modifiers and not before.organs and not before.marks:
        return False  # a list of adjectives
    if not closing and not phrase.lead & Cue.AND and (scope == Cue.HEDGE or before.marks & (Cue.ANYTHING | Cue.SEEN)):
        return True
    return stands_alone(scope, clause, index)


def _is_listed(clause: list[Phrase], opened: int, index: int) -> bool:
    """Whether a comma carries a denial with no "or" to come: in "no A, B, C", but not in "no A, B is seen"."""
    phrase, before = clause[index], clause[index - 1]
    after = clause[index + 1] if index + 1 < len(clause) else None
    if phrase.head:
        is_measured = any(token.word == NUMBER and token.start < phrase.head.start for token in phrase.unknown)
        if phrase.head.term.findings[0] in _SELDOM_DENIED or is_measured:
            return False
    elif not (before.head and after and after.lead & (Cue.VERBS | Cue.OF)):
        return True
    if after and after.head and after.lead & Cue.COMMA:
        return True
    if index == opened + 1 and not before.head and all(token.term.modifiers for token in before.attributes):
        # "No acute, displaced fracture", but not "no trauma, fracture".
        return all(may_be_adjective(token.word) for token in before.unknown)
    items = [item for item in clause[max(opened + 1, index - LONGEST_LIST) : index] if item.lead & Cue.LIST_JOINS]
    if items and not items[-1].lead & ALTERNATIVES and any(item.head for item in items):
        return True  # the third of a list that is still open
    if after is None or after.lead & (Cue.COMMA | OPENERS):
        return _is_bare(phrase)
    is_next_item = phrase.head and after.head and phrase.head.term.findings[0] in ALWAYS_NOUNS  # its comma was lost
    return bool(is_next_item) and _is_bare(phrase)


def _is_bare(phrase: Phrase) -> bool:
    """Whether it names a finding with nothing that would describe a real one."""
    if _follows_adverb(phrase) or phrase.marks & Cue.SEEN or phrase.lead & Cue.OF:
        return False
    adjectives = [token for token in (*phrase.unknown, *phrase.attributes) if not token.term.modifiers]
    if any(phrase.head and token.start < phrase.head.start and not is_empty(token.word) for token in adjectives):
        return False
    return all(
        value not in ("apex", "base") if kind == "location" else value in _USUAL_IN_DENIALS
        for kind, value in phrase.modifiers.items()
    )


def _follows_adverb(phrase: Phrase) -> bool:
    """Whether a word such as "still", "now" or "obvious" was dropped before it."""
    return phrase.first is not None and phrase.first.reach < phrase.first.start


def closing_join(clause: list[Phrase], index: int) -> int:
    """The conjunction that closes the list which this phrase is in."""
    for phrase in clause[index + 1 : index + LONGEST_LIST]:
        if phrase.lead & (OPENERS | Cue.VERBS | Cue.WITH | Cue.AFTER | Cue.DASH | Cue.LINKS):
            break
        if phrase.lead & Cue.CONJUNCTIONS and phrase.first:
            return phrase.lead & Cue.CONJUNCTIONS
    return 0


def _is_affirmed(clause: list[Phrase], index: int) -> bool:
    """Whether the phrase is worded as nobody words a denial: "stable cardiomegaly", "small left effusion"."""
    phrase = clause[index]
    modifiers = phrase.modifiers
    if modifiers.get("change") == "unchanged" or (
        phrase.is_predicate and not phrase.head and phrase.attributes[-1].cue & Cue.STATES
    ):
        return True
    if "laterality" in modifiers and (modifiers.get("size") in _SLIGHT or modifiers.get("severity") in _SLIGHT):
        return True
    after = clause[index + 1] if index + 1 < len(clause) else None
    trails = after is not None and after.lead & (Cue.ABUTS | Cue.VERBS) and not after.head
    if not (trails and after):
        return False
    is_clause = phrase.lead & Cue.AND and after.lead & Cue.VERB and _follows_adverb(after)  # "and A is now seen"
    is_said = is_clause or (after.lead & Cue.VERBS and ("change" in after.modifiers or after.marks & Cue.RETURNS))
    return bool(is_said or after.modifiers.get("change") in _STILL_THERE)


def stands_alone(scope: int, clause: list[Phrase], index: int) -> bool:
    """Whether the phrase starts a statement of its own, rather than going on with a list."""
    phrase = clause[index]
    modifiers = phrase.modifiers
    if phrase.lead & Cue.THE or (phrase.lead & Cue.A and scope & DENIALS) or _is_new_kind(clause, index):
        return True
    if scope == Cue.HEDGED_LINK and phrase.lead & Cue.LIST_JOINS and not modifiers.keys() & {"laterality", "change"}:
        return False
    if "laterality" in modifiers or "severity" in modifiers or "change" in modifiers or "number" in modifiers:
        return True
    if (
        modifiers.get("size") in _SLIGHT
        or modifiers.get("chronicity") in ("old", "chronic")
        or _is_affirmed(clause, index)
    ):
        return True
    return any(p.lead & Cue.IN and "laterality" in p.modifiers for p in clause[index + 1 : index + 2])


def _is_new_kind(clause: list[Phrase], index: int) -> bool:
    """Whether the list turns from findings to tubes and devices, or back."""
    if clause[index].head is None:
        return False
    last = next((phrase for phrase in reversed(clause[max(index - LONGEST_LIST, 0) : index]) if phrase.head), None)
    return last is not None and last.is_equipment != clause[index].is_equipment
