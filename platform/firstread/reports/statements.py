"""What one sentence states: its findings, each with a status and its modifiers."""

import msgspec

from firstread.core.records import Status
from firstread.lexicon import Finding, FindingType, Lexicon
from firstread.lexicon.terms import Cue
from firstread.reports.attachment import Group, Modifiers, group_phrases, shares_place, sites_of
from firstread.reports.cues import settle_cues
from firstread.reports.phrases import LINKS, VERBS, Phrase, split_clauses, split_phrases
from firstread.reports.polarity import assign_statuses
from firstread.reports.records import Hedge
from firstread.reports.scanning import Token
from firstread.reports.signs import Sign, Signs, calls_all_normal

_MOST_SITES = 6
_IN_CHEST = ("lung", "pleura", "costophrenic_angle", "diaphragm")


class Statement(msgspec.Struct, gc=False):
    finding: Finding
    status: Status
    sites: list[Modifiers]
    """Its modifiers, once for each place."""
    start: int
    end: int
    gone: bool = False
    hedge: Hedge | None = None


class Parse(msgspec.Struct, gc=False):
    statements: list[Statement] = []
    normal: bool = False
    compares: bool = False
    marks: int = 0
    """Every cue in the sentence."""


class SentenceParser:
    def __init__(self, lexicon: Lexicon):
        self._findings = lexicon.findings
        self._lexicon = lexicon
        self._signs = Signs(lexicon)
        self._misplaced = {finding.parent: finding for finding in lexicon.findings.values() if finding.wrong_sites}

    def parse(self, tokens: list[Token], earlier: list[Statement]) -> Parse:
        """`earlier` is what the sentence before stated. "This has resolved" changes it."""
        settle_cues(tokens)
        parse = Parse()
        for clause in split_clauses(split_phrases(tokens)):
            unclaimed = assign_statuses(clause)
            signs: dict[int, list[Sign]] = {}
            heads, marks = [], 0
            for index, phrase in enumerate(clause):
                marks |= phrase.marks | phrase.lead
                if phrase.attributes and (found := self._signs.of(clause, index)):
                    signs[index] = found
                if phrase.head or index in signs:
                    heads.append(index)
                if not parse.normal and (phrase.attributes or phrase.marks or phrase.lead & Cue.ABSENT):
                    parse.normal = calls_all_normal(clause, index)
            parse.marks |= marks
            if heads:
                stated = self._stated(clause, heads, signs)
                if earlier and _refers_back(clause[: heads[0] + 1]):
                    _lend_place(next((s for s in earlier if s.status is not Status.ABSENT), earlier[0]), stated)
            else:
                parse.compares = parse.compares or bool(marks & Cue.COMPARES and _is_about_whole(clause))
                stated = _elliptical(clause, earlier, unclaimed, marks, same_sentence=bool(parse.statements))
            parse.statements += stated
            earlier = stated or earlier
        return parse

    def _stated(self, clause: list[Phrase], heads: list[int], signs: dict[int, list[Sign]]) -> list[Statement]:
        groups = group_phrases(clause, heads)
        stated = []
        for group in groups:
            named = self._named(clause, group) if group.head.head else []
            stated.append(named + [s for sign in signs.get(group.index, ()) if (s := self._signed(group, sign))])
        if len(groups) > 1:
            links = [shares_place(clause, *groups[index : index + 2]) for index in range(len(groups) - 1)]
            for index, (forward, _) in enumerate(links):
                if stated[index] and stated[index + 1]:
                    _explain_away(groups[index].head, stated[index], groups[index + 1].head, stated[index + 1][0])
                if forward and stated[index]:
                    _lend_place(stated[index][0], stated[index + 1])
                    if groups[index + 1].head.lead & (Cue.OR | Cue.VERSUS):
                        _lend_grade(stated[index][0], stated[index + 1])
            for index in reversed(range(len(links))):
                if links[index][1] and stated[index + 1]:
                    _lend_place(stated[index + 1][0], stated[index])
        return [statement for statements in stated for statement in statements]

    def _named(self, clause: list[Phrase], group: Group) -> list[Statement]:
        phrase, head = group.head, group.head.head
        if head is None or phrase.status is None:
            return []
        organs = _organs_of(clause, group)
        names = list(head.term.findings)
        if organs:
            # "Effusion" is pleural unless an organ says otherwise; "pericardial and pleural effusions" are both.
            if moved := [name for organ in organs if head.term.attributes for name in self._signs.between(head, organ)]:
                names = list(dict.fromkeys(names + moved if head.term.is_compound else moved))
            else:
                names = [name for name in names if not _lies_elsewhere(self._findings[name], organs)]
        statements = []
        for name in names:
            finding = self._findings[name]
            statement = Statement(
                finding, phrase.status, sites_of(group, finding), head.start, head.end, phrase.gone, phrase.hedge
            )
            statements.append(statement)
            if finding.type is FindingType.TUBE_LINE and phrase.status is not Status.ABSENT:
                statements += self._misplacements(statement, group)
        return statements

    def _misplacements(self, tube: Statement, group: Group) -> list[Statement]:
        family = (tube.finding.name, *self._lexicon.ancestors(tube.finding.name))
        finding = next((self._misplaced[name] for name in family if name in self._misplaced), None)
        places = [part for part in group.parts if "location" in part.modifiers and part.lead & (Cue.IN | Cue.OVER)]
        if finding is None or not places or places[-1].modifiers["location"] not in finding.wrong_sites:
            return []
        if places[-1].status not in (Status.PRESENT, Status.UNCERTAIN) or places[-1].lead & Cue.PASSES:
            return []
        site = tube.sites[0] | {"location": places[-1].modifiers["location"]}
        return [Statement(finding, places[-1].status, [site], tube.start, tube.end)]

    def _signed(self, group: Group, sign: Sign) -> Statement | None:
        phrase, finding = group.head, self._findings[sign.finding]
        status = phrase.status
        if status is Status.PRESENT and sign.source.status is not Status.PRESENT and not sign.denied:
            status = sign.source.status
        if sign.denied:
            if status is None or phrase.lead & (Cue.NOT | Cue.NEGATION):
                return None
            status = Status.ABSENT
        if status is None:
            return None
        if sign.denied:
            sites = [
                {kind: value for kind, value in sign.source.modifiers.items() if kind in ("laterality", "location")}
            ]
        else:
            parts = group.parts if sign.source is phrase else [sign.source, *group.parts]
            sites = sites_of(Group(group.index, phrase, parts), finding)
            for site in sites:
                # "Increased markings" and "calcified aorta" say no more than the finding does.
                for kind, value in (sign.attribute.term.modifiers | sign.organ.term.modifiers).items():
                    if kind not in ("severity", "laterality", "location") and site.get(kind) == value:
                        del site[kind]
        start, end = min(sign.attribute.start, sign.organ.start), max(sign.attribute.end, sign.organ.end)
        return Statement(finding, status, sites, start, end, phrase.gone, phrase.hedge or sign.source.hedge)


def _organs_of(clause: list[Phrase], group: Group) -> list[Token]:
    """The organs that the finding is in, rather than near."""
    organs = []
    for part in group.parts:
        if part.organs and not part.lead & (Cue.NEAR | LINKS | Cue.WITH) or part is group.head:
            organs += part.organs
    for after in clause[group.index + 1 : group.index + 2]:
        if after.head and after.lead & (Cue.OF | Cue.IN) and after.head.term.organs:
            organs.append(after.head)  # "fracture of a sternotomy wire"
    if group.index and group.head.lead & Cue.ABUTS and not group.head.modifiers:
        before = clause[group.index - 1].head
        if before and before.term.organs and not group.head.organs:
            organs.append(before)  # "lead fracture"
    return organs


def _lies_elsewhere(finding: Finding, organs: list[Token]) -> bool:
    names = {name for organ in organs for name in organ.term.organs}
    at_home = finding.location in names and not any(
        o.term.modifiers.get("location", "").endswith("_zone") for o in organs
    )
    return not at_home and not names.isdisjoint(finding.not_in)


def _refers_back(opening: list[Phrase]) -> bool:
    """Whether the clause explains the finding before it: "This may represent atelectasis"."""
    if any(phrase.lead & (Cue.NEGATION | Cue.NOT) for phrase in opening):
        return False
    return any((phrase.marks | phrase.lead) & (Cue.PRONOUN | Cue.RELATES | LINKS) for phrase in opening)


def _lend_place(lender: Statement, borrowers: list[Statement]) -> None:
    if lender.finding.is_equipment and lender.finding.location != "pleura":
        return
    for borrower in borrowers:
        finding, own = borrower.finding, borrower.sites[0]
        if finding.diffuse or len(borrower.sites) > 1 or "laterality" in own or own.get("implied") in ("left", "right"):
            continue
        differs = (lender.status is Status.ABSENT) != (borrower.status is Status.ABSENT)
        if (differs and not lender.finding.is_equipment) or not lender.finding.sided:
            continue
        same_organ = finding.location == lender.finding.location
        if not (same_organ or (finding.location in _IN_CHEST and lender.finding.location in _IN_CHEST)):
            continue
        places = [
            {kind: value for kind, value in site.items() if _is_lent(kind, value, same_organ)} | own
            for site in lender.sites[:_MOST_SITES]
        ]
        borrower.sites = [place for index, place in enumerate(places) if place not in places[:index]]


def _explain_away(phrase: Phrase, suspects: list[Statement], next_phrase: Phrase, cause: Statement) -> None:
    """A nodule that is a nipple shadow is no nodule."""
    if cause.finding.name != "artifact" or cause.status is Status.ABSENT or phrase.is_shadow:
        return
    if next_phrase.lead & (VERBS | LINKS) and not next_phrase.lead & (Cue.WITH | Cue.BREAK):
        for suspect in suspects:
            if suspect.status is not Status.ABSENT and not suspect.finding.is_equipment:
                suspect.status = Status.ABSENT if cause.status is Status.PRESENT else Status.UNCERTAIN


def _lend_grade(lender: Statement, alternatives: list[Statement]) -> None:
    """In "mild scarring or atelectasis" it is mild, whichever it is."""
    grade = {kind: value for kind, value in lender.sites[0].items() if kind in ("size", "severity")}
    for other in alternatives:
        if other.status is Status.UNCERTAIN and not other.sites[0].keys() & {"size", "severity"}:
            other.sites = [grade | site for site in other.sites]


def _is_lent(kind: str, value: str, same_organ: bool) -> bool:
    return kind in ("laterality", "implied") or (kind == "location" and (same_organ or value in ("base", "apex")))


def _is_about_whole(clause: list[Phrase]) -> bool:
    return all(organ.term.organs[0] in ("chest", "study", "lung") for phrase in clause for organ in phrase.organs)


def _elliptical(
    clause: list[Phrase], earlier: list[Statement], unclaimed: int, marks: int, same_sentence: bool
) -> list[Statement]:
    """A clause with no finding of its own may speak of the last one: "... but none on the left", "It has resolved"."""
    if not earlier or any(phrase.used or phrase.status is None for phrase in clause):
        return []
    last = earlier[-1]
    pronoun = clause[0].marks & Cue.PRONOUN or (same_sentence and marks & Cue.PRONOUN)
    if not (pronoun or same_sentence):
        return []
    placed = [phrase for phrase in clause if "laterality" in phrase.modifiers]
    if unclaimed and not placed:
        if clause[0].marks & Cue.PRONOUN and not clause[0].has_unknown or clause[0].first is None:
            last.status = Status.UNCERTAIN if unclaimed & Cue.DOUBTED else Status.ABSENT
            last.gone = bool(unclaimed & Cue.GONE)
        return []
    parts = [phrase for phrase in clause if phrase.modifiers or phrase.implied_side]
    if not placed or any(
        phrase.organs and not phrase.modifiers.get("location") and phrase is clause[0] for phrase in clause
    ):
        return []
    sites = sites_of(Group(0, parts[0], parts), last.finding)
    if (
        last.status is not Status.ABSENT
        and not unclaimed
        and "laterality" not in last.sites[0]
        and len(last.sites) == 1
    ):
        if not any(phrase.status is Status.ABSENT for phrase in placed):
            last.sites = [site | last.sites[0] for site in sites]
        return []
    if not (
        pronoun or unclaimed or marks & Cue.SEEN or any(site.keys() & {"size", "severity", "change"} for site in sites)
    ):
        return []
    if not same_sentence or (clause[0].has_unknown and not pronoun):
        return []
    status = Status.ABSENT if unclaimed & (Cue.ABSENT | Cue.GONE) else placed[0].status or Status.PRESENT
    return [Statement(last.finding, status, sites, last.start, last.end, bool(unclaimed & Cue.GONE))]
