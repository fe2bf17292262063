"""Attaches modifiers to the right finding, and lends a side or place to findings that share one."""

import itertools

import msgspec

from firstread.lexicon import Finding
from firstread.lexicon import cue_kinds as Cue
from firstread.reports.rules.phrases import Phrase

_REACH = 12  # phrases
_AROUND_LUNG = ("lung", "hilum", "costophrenic_angle", "pleura", "chest")
_PLACE = ("laterality", "location")
_LANDMARK_GIVES = (*_PLACE, "relative_side", "distribution", "number")
_LOBE_FOR = {"upper_zone": "upper_lobe", "mid_zone": "middle_lobe", "lower_zone": "lower_lobe"}
_REFERS = Cue.ADDS | Cue.RETURNS
_ADJECTIVE_JOINS = Cue.LIST_JOINS | Cue.TO | Cue.HEDGE | Cue.A | Cue.THE

Modifiers = dict[str, str]


class Described(msgspec.Struct, gc=False):
    """A phrase that holds a finding, with the phrases that describe it, in the order of the text."""

    index: int
    head: Phrase
    parts: list[Phrase]


def group_phrases(clause: list[Phrase], heads: list[int]) -> list[Described]:
    """Gives each phrase without a finding to the one it describes."""
    groups: list[Described] = []
    is_described = False
    for index, phrase in enumerate(clause):
        if len(groups) < len(heads) and index == heads[len(groups)]:
            groups.append(Described(index, phrase, [phrase]))
        else:
            is_described = is_described or (not phrase.used and _says_something(phrase))
    if not is_described:
        return groups
    for group in groups:
        group.parts.clear()
    upcoming, trailing = 0, False
    # A field that names several organs ("Lungs and pleura:") places nothing.
    field_end = 0
    if heads[0] > 1:
        field_end = next((index for index in range(2, min(heads[0] + 1, _REACH)) if clause[index].lead & Cue.COLON), 0)
    if field_end and any(phrase.attributes for phrase in clause[:field_end]):
        field_end = 0  # it is a description: "lucency in the left chest: pneumothorax"
    for index, phrase in enumerate(clause):
        if upcoming < len(heads) and index == heads[upcoming]:
            groups[upcoming].parts.append(phrase)
            upcoming, trailing = upcoming + 1, False
        elif phrase.lead & Cue.AFTER and upcoming and not phrase.modifiers:
            trailing = False
        elif index < field_end or phrase.used or not _says_something(phrase) or _is_remark(phrase):
            continue
        elif upcoming < len(heads) and (not upcoming or _leads_up_to(clause, index, heads[upcoming], trailing)):
            groups[upcoming].parts.append(phrase)
        elif not _changes_subject(clause, index, heads[upcoming - 1]):
            groups[upcoming - 1].parts.append(phrase)
            trailing = True
    return groups


def _has_place(modifiers: Modifiers) -> bool:
    return "laterality" in modifiers or "location" in modifiers


def _says_something(phrase: Phrase) -> bool:
    return bool(phrase.modifiers or phrase.organs or (phrase.marks | phrase.lead) & _REFERS)


def _is_remark(phrase: Phrase) -> bool:
    """Whether it is an item of its own in a list: "stable mediastinal contours", "chronic bony disease"."""
    if not phrase.lead & Cue.LIST_JOINS or phrase.lead & Cue.PREPOSITIONS or not phrase.organs:
        return False
    return bool(phrase.marks & Cue.ANYTHING) or (
        phrase.modifiers.get("change") == "unchanged" and "laterality" not in phrase.modifiers
    )


def _leads_up_to(clause: list[Phrase], index: int, head: int, trailing: bool) -> bool:
    """Whether a phrase between two findings describes the second: "edema and small left and right effusions"."""
    phrase = clause[index]
    between = clause[index + 1 : min(head + 1, index + _REACH)]
    if all(after.lead & Cue.OF for after in between) and not phrase.lead & Cue.PREPOSITIONS:
        return not trailing or not phrase.organs
    if (
        phrase.lead & (Cue.IN | Cue.THE)
        and phrase.lead & (Cue.COMMA | Cue.AND)
        and between[0].lead == Cue.ABUTS | Cue.A
    ):
        return True  # ", on the right a pneumothorax"
    if phrase.lead & (Cue.PREPOSITIONS | Cue.VERBS | Cue.ABUTS | Cue.OF | Cue.COLON):
        return False
    if any(not after.lead & _ADJECTIVE_JOINS or after.lead & ~_ADJECTIVE_JOINS for after in between):
        return False
    placed = _has_place(phrase.modifiers)
    if trailing and placed and phrase.lead & Cue.LIST_JOINS:
        return False
    return not (
        phrase.lead & Cue.COMMA
        and between[0].lead & Cue.COMMA
        and (placed or "change" in phrase.modifiers or between[0].lead & Cue.AND)
    )


def _changes_subject(clause: list[Phrase], index: int, head: int) -> bool:
    """Whether the phrase belongs to a circumstance or to something that the lexicon does not know."""
    is_other_organ = clause[index].organs and not clause[index].lead & Cue.OF
    for place in range(index, max(head, index - _REACH), -1):
        phrase = clause[place]
        if phrase.lead & (Cue.NEGATION | Cue.NOT | Cue.AFTER | Cue.REQUEST | Cue.HISTORY):
            return True
        if phrase.used and place < index and (clause[head].head or is_other_organ or place < index - 1):
            return True
        if phrase.lead & Cue.AND and phrase.lead & Cue.VERB:
            return False  # "does not reach the stomach and ends in the esophagus"
        if phrase.lead & Cue.LINKS and phrase.unknown:
            return True
        if phrase.lead & Cue.WITH and phrase.lead & Cue.THE and phrase.organs and not clause[head].is_equipment:
            return True  # "with the left lung compressed"
    return False


def sites_of(group: Described, finding: Finding) -> list[Modifiers]:
    """The finding's modifiers, once for each place it is in: "large on the left and small on the right" is two."""
    if len(group.parts) == 1:
        return [_finish(group.head.modifiers.copy(), group.head.implied_side)]
    shared: Modifiers = {}
    sites: list[Modifiers] = []
    implied: list[str | None] = []
    pending: Modifiers = {}
    joined = False
    for part in group.parts:
        modifiers = _usable(part, group.head, finding)
        joined = joined or bool(part.lead & Cue.LIST_JOINS) or (part.lead == Cue.ABUTS and "laterality" in modifiers)
        joined = joined or bool(part.lead & Cue.WITH and _is_another(part, modifiers))
        if not _has_place(modifiers) and not (part.implied_side and not sites):
            if part is not group.head:
                pending |= modifiers  # for the next place, or else for all
            if part is group.head or not (joined and sites):
                shared = shared | modifiers if part is group.head else modifiers | shared
            continue
        last = sites[-1] if sites else None
        if last is not None and not (joined and any(kind in last and kind in modifiers for kind in _PLACE)):
            sites[-1] = pending | last | modifiers if part is group.head else pending | modifiers | last
            if modifiers.get("laterality") == "bilateral" and not part.organs and part is not group.head:
                sites[-1]["laterality"] = "bilateral"  # "the right effusion is larger than the left"
            if last.get("location") == "pleura" and "location" in modifiers:
                sites[-1]["location"] = modifiers["location"]
            implied[-1] = implied[-1] or part.implied_side
        elif last is None or not (finding.is_equipment and _is_route(part, modifiers)):  # a tube has one place
            sites.append(pending | modifiers)
            implied.append(part.implied_side)
        pending, joined = {}, False
    if not sites:
        return [_finish(shared | pending, group.head.implied_side)]
    whole = pending | shared
    if len(sites) == 1:
        return [_finish(whole | sites[0], implied[0] or group.head.implied_side)]
    _share_places(sites)
    return _merged(
        [_finish(whole | site, side or group.head.implied_side) for site, side in zip(sites, implied, strict=True)]
    )


def _is_another(part: Phrase, modifiers: Modifiers) -> bool:
    """As in "with a similar ..." and "with a smaller left"."""
    bare = part.lead == Cue.WITH | Cue.A and not (part.organs or part.unknown)
    return modifiers.get("change") == "unchanged" or bool(bare and "laterality" in modifiers)


def _is_route(part: Phrase, modifiers: Modifiers) -> bool:
    is_side = part.lead & Cue.AND and modifiers.keys() == {"laterality"} and not (part.organs or part.unknown)
    return bool(part.lead & Cue.PREPOSITIONS) and not is_side


def _usable(part: Phrase, head: Phrase, finding: Finding) -> Modifiers:
    """A landmark gives its side, but a nodule over a rib is not in the rib."""
    if part is head:
        return part.modifiers
    is_landmark = part.lead & (Cue.PREPOSITIONS | Cue.TO)
    if part.organs and head.head:
        if part.organs[0].start > head.head.start:
            is_landmark |= part.lead & Cue.WITH
        elif (
            (head.lead & (Cue.WITH | Cue.COMMA) or head.lead == Cue.AND | Cue.A)
            and finding.location in ("lung", "pleura")
            and not _in_lung(part)
        ):
            return {}  # "right aortic arch with emphysema"
    if not is_landmark:
        return part.modifiers
    kept = {kind: value for kind, value in part.modifiers.items() if kind in _LANDMARK_GIVES}
    if part.lead & Cue.NEAR and not _in_lung(part) and not (finding.is_equipment and part.lead & Cue.OVER):
        kept.pop("location", None)
    if finding.is_equipment and kept.get("location") == "pulmonary_artery":
        kept.pop("laterality", None)
    return kept


def _in_lung(part: Phrase) -> bool:
    return any(name in _AROUND_LUNG for organ in part.organs for name in organ.term.organs)


def _share_places(sites: list[Modifiers]) -> None:
    """Completes "right middle and lower lobes" and "left and right bases"."""
    for before, site in itertools.pairwise(sites):
        if "laterality" in before:
            site.setdefault("laterality", before["laterality"])
    for site, after in zip(sites[-2::-1], sites[::-1], strict=False):
        for kind in _PLACE:
            if kind in after:
                site.setdefault(kind, after[kind])
        if after.get("location", "").endswith("_lobe") and site.get("location") in _LOBE_FOR:
            site["location"] = _LOBE_FOR[site["location"]]


def _finish(site: Modifiers, implied_side: str | None) -> Modifiers:
    if implied_side and "laterality" not in site:
        site["implied"] = implied_side
    return site


def _merged(sites: list[Modifiers]) -> list[Modifiers]:
    """Sites that differ only in their side are one, and bilateral."""
    merged: dict[frozenset[tuple[str, str]], Modifiers] = {}
    for site in sites:
        same = merged.setdefault(frozenset(item for item in site.items() if item[0] != "laterality"), site)
        if same.get("laterality") != site.get("laterality"):
            same["laterality"] = "bilateral"
    return list(merged.values())


def shares_place(clause: list[Phrase], earlier: Described, later: Described) -> tuple[bool, bool]:
    """Whether the later finding may borrow the earlier one's place, and whether the earlier may borrow the later's."""
    lead = 0
    for phrase in clause[max(earlier.index + 1, later.index - _REACH) : later.index + 1]:
        lead |= phrase.lead
    own = later.head.lead
    if own == Cue.DASH and (earlier.head.is_shadow or not earlier.head.head) and not later.head.modifiers:
        return True, False  # "left base opacity - pneumonia"
    if own & (Cue.NEGATION | Cue.DASH) or lead & Cue.AFTER:
        return False, False
    explains = lead & (Cue.LINKS | Cue.HEDGE | Cue.WITH | Cue.WHICH | Cue.VERSUS) or own & (Cue.IN | Cue.NEAR | Cue.OF)
    listed = own & Cue.CONJUNCTIONS or (own & Cue.ABUTS and not later.head.modifiers) or later.head.marks & Cue.RELATES
    placed_after = not _has_place(later.head.modifiers)
    renames = later.head.status is not earlier.head.status or not later.head.modifiers or earlier.head.is_shadow
    alternative = own & Cue.COMMA and renames
    backward = (
        ((listed or own & (Cue.WITH | Cue.COMMA)) and placed_after)
        or lead & Cue.LINKS
        or own & (Cue.IN | Cue.NEAR | Cue.OF | Cue.OR)
    )
    return bool(explains or listed or alternative), bool(backward)
