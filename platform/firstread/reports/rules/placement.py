"""Whether a tube or line is in the wrong place, or is only advised."""

from firstread.lexicon import Finding, FindingType, Lexicon
from firstread.lexicon import cue_kinds as Cue
from firstread.reports.records import ABSENT, PRESENT, UNCERTAIN
from firstread.reports.rules.attachment import Described
from firstread.reports.rules.phrases import Phrase
from firstread.reports.rules.references import Statement
from firstread.reports.rules.scanning import Token

_JUGULAR = ("jugular", "ij", "ijv", "rij", "lij")


class Placements:
    def __init__(self, lexicon: Lexicon):
        placements = {f.parent: f for f in lexicon.findings.values() if f.type is FindingType.TUBE_LINE_PLACEMENT}
        self._misplaced = {
            name: placements[tube]
            for name in lexicon.findings
            for tube in reversed((name, *lexicon.ancestors(name)))
            if tube in placements
        }

    def of(self, tube: Statement, group: Described) -> list[Statement]:
        """The tube's misplacement, if the phrases that describe it give a wrong place."""
        finding = self._misplaced.get(tube.finding.name)
        if finding is None or tube.recalled:
            return []
        place = _wrong_vein(tube, group) or _wrong_place(group, finding)
        if place is None or place.status not in (PRESENT, UNCERTAIN):
            return []
        site = tube.sites[0] | {kind: value for kind, value in place.modifiers.items() if kind == "location"}
        return [Statement(finding, place.status or PRESENT, [site], tube.start, tube.end)]

    def of_earlier(self, clause: list[Phrase], earlier: list[Statement]) -> list[Statement]:
        """For "It should be pulled back" and "Its tip is in the bronchus", said of the tube before."""
        tube = earlier[-1] if earlier else None
        if tube is None or tube.status is not PRESENT or not (finding := self._misplaced.get(tube.finding.name)):
            return []
        said = said_of_placement(clause)
        if not said and (place := _wrong_place(Described(0, clause[0], clause), finding)) and place.status is PRESENT:
            said = place.organs[-1] if place.organs else place.first
        return [Statement(finding, PRESENT, tube.sites[:1], said.start, said.end)] if said else []


def _wrong_place(group: Described, finding: Finding) -> Phrase | None:
    """The last place that is given for a tube, if it must not end there."""
    # A drain that projects over the chest wall may well be inside it.
    over = 0 if finding.location == "pleura" else Cue.OVER
    lead = 0
    place, names = None, set[str]()
    for part in group.parts:
        lead = lead if part.lead & Cue.OF else part.lead  # "at the origin of the bronchus"
        organs = {name for organ in part.organs for name in organ.term.organs}
        if part.relation and (related := {part.relation + name for name in organs}.intersection(finding.wrong_sites)):
            place, names = part, related
        elif lead & Cue.IN and organs:
            place, names = part, organs
        elif lead & over and "location" in part.modifiers:
            place, names = part, {part.modifiers["location"]}
    return None if names.isdisjoint(finding.wrong_sites) else place


def _wrong_vein(line: Statement, group: Described) -> Phrase | None:
    """Where a line from the arm ends in the jugular vein, or any line ends in a vein of the other side."""
    end = next((part for part in reversed(group.parts) if part.organs and part.lead & (Cue.IN | Cue.OVER)), None)
    if end is None or "arm_or_neck_vein" not in end.organs[-1].term.organs or end.status is ABSENT:
        return None
    from_arm = line.finding.name == "picc" or (group.head.head is not None and group.head.head.word == "subclavian")
    sides = {group.head.modifiers.get("laterality"), end.modifiers.get("laterality")}
    crosses = sides == {"left", "right"} or end.modifiers.get("relative_side") == "opposite"
    from_neck = not from_arm and group.head.head is not None and group.head.head.word in _JUGULAR
    turns = end.organs[-1].word in (_JUGULAR if from_arm else ("subclavian", "axillary") if from_neck else ())
    return end if crosses or turns else None


def names_part(subject: Phrase) -> bool:
    """Whether it is "it", "the tip" or "the side hole"."""
    return bool(subject.marks & (Cue.PART | Cue.PRONOUN)) and not subject.organs


def said_of_placement(clause: list[Phrase]) -> Token | None:
    said = (token for phrase in clause if phrase.status is PRESENT for token in phrase.attributes)
    return next((token for token in said if "malpositioned" in token.term.attributes), None)


def is_only_advised(clause: list[Phrase], index: int) -> bool:
    """Whether a tube is yet to be put in: "consider chest tube placement", "a chest tube may be needed"."""
    phrase = clause[index]
    if not phrase.is_equipment or phrase.lead & (Cue.THE | Cue.OF | Cue.PREPOSITIONS):
        return False
    if (phrase.marks | phrase.lead) & Cue.ADVISED and not phrase.attributes:
        return True
    said = clause[index + 1 : index + 2]
    bare = phrase.lead & Cue.A and not (phrase.unknown or phrase.marks & Cue.SEEN)
    return bool(
        bare and said and said[0].lead & (Cue.VERBS | Cue.HEDGE) and (said[0].marks | said[0].lead) & Cue.ADVISED
    )
