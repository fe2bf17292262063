"""How far a hedge, a request or a history reaches forward."""

from firstread.lexicon import cue_kinds as Cue
from firstread.reports.rules.lists import ALTERNATIVES, ends_list, ends_unpunctuated, stands_alone
from firstread.reports.rules.phrases import Phrase


def is_aside(scope: int, clause: list[Phrase], index: int) -> bool:
    """Whether the phrase's finding is a landmark or a given, as in "possible air in the effusion"."""
    phrase = clause[index]
    if scope & (Cue.REQUEST | Cue.HISTORY) or phrase.head is None:
        return False
    if phrase.lead & Cue.LINK and phrase.modifiers.get("change") == "unchanged":
        return True
    underlies = phrase.lead & Cue.NEAR and clause[index - 1].head  # "possible pneumonia superimposed on emphysema"
    return bool(underlies or (phrase.lead & Cue.THE and (scope == Cue.HEDGE or phrase.lead & (Cue.IN | Cue.NEAR))))


def ends_scope(scope: int, clause: list[Phrase], opened: int, index: int) -> bool:
    phrase, before = clause[index], clause[index - 1]
    lead = phrase.lead
    if lead & Cue.DASH:
        return before.first is not None and not any(p.lead & Cue.COLON for p in clause[opened : opened + 2])
    if lead & Cue.COLON and before.head:
        return True
    if scope == Cue.HEDGE and clause[opened].lead & Cue.THE and clause[opened].head and lead & (Cue.VERBS | Cue.LINK):
        return True  # "the questioned nodule is a nipple"
    if scope == Cue.REQUEST:
        return bool(lead & Cue.COMMA and lead & Cue.VERBS)  # "pneumonia, if he is febrile, is possible"
    if lead & (Cue.AFTER | Cue.WHICH) and not (lead & Cue.WHICH and lead & Cue.LINKS):
        return True
    if scope == Cue.HISTORY:
        return bool(
            lead & (Cue.VERBS | Cue.COMMA | Cue.ABUTS) or (lead & Cue.WITH and stands_alone(scope, clause, index))
        )
    if lead & Cue.WITH:
        return scope != Cue.HEDGED_LINK or stands_alone(scope, clause, index)
    if lead & ALTERNATIVES:
        return False
    if lead & (Cue.COMMA | Cue.AND):
        return ends_list(scope, clause, opened, index)
    return bool(lead & Cue.ABUTS and (phrase.head or phrase.attributes)) and ends_unpunctuated(scope, clause, index)
