"""What one sentence states: its findings, each with a status and its modifiers."""

from collections.abc import Sequence
from itertools import chain, pairwise

import msgspec

from firstread.lexicon import Finding, FindingType, Lexicon
from firstread.lexicon import cue_kinds as Cue
from firstread.reports.records import ABSENT, PRESENT, UNCERTAIN
from firstread.reports.rules.attachment import Described, group_phrases, shares_place, sites_of
from firstread.reports.rules.phrases import Phrase, split_clauses, split_phrases
from firstread.reports.rules.placement import Placements, is_only_advised, names_part, said_of_placement
from firstread.reports.rules.polarity import assign_statuses, reaffirm, recall_subjects
from firstread.reports.rules.references import (
    REFERENCES,
    Statement,
    copy_grade,
    copy_place,
    copy_side,
    elliptical,
    explain_away,
    points_back,
)
from firstread.reports.rules.scanning import Token
from firstread.reports.rules.signs import Sign, Signs, denies_all
from firstread.reports.rules.unmatched import unmatched_spans

_MOST_ANTECEDENTS = 6
_ASSERTED = (PRESENT, UNCERTAIN)
_REVISITS = Cue.HISTORY | Cue.RETURNS | Cue.ABSENT
_PLACES = frozenset(("laterality", "location", "implied"))
_TUBE_LINE = FindingType.TUBE_LINE
_BODY_WALL = ("chest_wall", "neck")


class Parse(msgspec.Struct, gc=False):
    statements: list[Statement] = []
    normal: bool = False
    compares: bool = False
    refers_back: bool = False
    """It may speak of a finding in the sentence before."""
    marks: int = 0
    """Every cue in the sentence."""
    unmatched: tuple[tuple[int, int], ...] = ()


class SentenceParser:
    def __init__(self, lexicon: Lexicon):
        self._findings = lexicon.findings
        self._signs = Signs(lexicon)
        self._placements = Placements(lexicon)
        self._with_not_in = {name for name, finding in lexicon.findings.items() if finding.not_in}

    def parse(self, tokens: Sequence[Token], earlier: list[Statement]) -> Parse:
        """`earlier` is what the sentence before stated. "This has resolved" changes it."""
        parse = Parse()
        clauses = split_clauses(split_phrases(tokens))
        for clause in clauses:
            unclaimed = assign_statuses(clause)
            signs: dict[int, list[Sign]] = {}
            heads, marks, has_rest = [], 0, False
            for index, phrase in enumerate(clause):
                marks |= phrase.marks | phrase.lead
                is_general = phrase.marks and phrase.marks & Cue.ANYTHING
                if is_general or phrase.attributes:
                    found, all_normal = self._signs.of(clause, index) if phrase.attributes else ([], False)
                    if found:
                        signs[index] = found
                    if is_general and phrase.status is ABSENT:
                        all_normal = denies_all(clause, index)
                    parse.normal = parse.normal or (all_normal and not phrase.recalled)
                if phrase.head or index in signs:
                    heads.append(index)
                    has_rest = has_rest or bool(phrase.used and phrase.lead & Cue.NOT)
                elif is_general or phrase.attributes or phrase.unknown:
                    is_asserted = not phrase.used and phrase.status in _ASSERTED
                    has_rest = has_rest or is_asserted or bool(phrase.lead & Cue.NOT)
            parse.marks |= marks
            if marks & _REVISITS:
                if clause is not clauses[-1]:
                    recall_subjects(clause)
                reaffirm(clause)
            if heads:
                if parse.statements and earlier[-1].gone and clause[0].lead & Cue.NOT and clause[0].lead & Cue.THE:
                    clause[0].status = PRESENT  # "the edema has resolved, but not the effusion"
                stated = self._stated(clause, heads, signs)
                refers_back = bool(marks & REFERENCES) and points_back(clause[: heads[0] + 1])
                if marks & Cue.THE and _is_the_effusion(clause[heads[0]]):
                    parse.refers_back = parse.refers_back or not parse.statements
                    if earlier and stated and earlier[-1].finding.name == "pericardial_effusion":
                        stated[0].finding = earlier[-1].finding
                if "relative_side" in clause[-1].modifiers or "relative_side" in clause[heads[0]].modifiers:
                    parse.refers_back = parse.refers_back or not parse.statements
                    for last in earlier[-1:]:
                        copy_side(last, stated)
                if earlier and refers_back:
                    copy_place(next((s for s in earlier if s.status is not ABSENT), earlier[0]), stated)
            else:
                refers_back = bool(marks & (Cue.PRONOUN | Cue.COMPARES))
                parse.compares = parse.compares or bool(marks & Cue.COMPARES and _is_about_whole(clause))
                stated = []
                for last in _antecedents(earlier, clause, marks) if earlier else ():
                    stated += elliptical(clause, last, unclaimed, marks, bool(parse.statements))
                if (has_rest and said_of_placement(clause)) or names_part(clause[0]):
                    refers_back = True
                    stated += (misplaced := self._placements.of_earlier(clause, earlier))
                    has_rest = has_rest and not misplaced
            if has_rest or (marks & Cue.ABSENT and not heads):
                parse.unmatched += unmatched_spans(clause, signs)
            parse.refers_back = parse.refers_back or (refers_back and not parse.statements)
            parse.statements += stated
            is_aside = clause is not clauses[0] and clause[0].lead & Cue.WHICH
            earlier = [*earlier[-_MOST_ANTECEDENTS:], *stated] if is_aside else stated or earlier
        return parse

    def _stated(self, clause: list[Phrase], heads: list[int], signs: dict[int, list[Sign]]) -> list[Statement]:
        groups = group_phrases(clause, heads)
        stated, shares = [], False
        for group in groups:
            named = self._named(clause, group) if group.head.head else []
            for sign in signs.get(group.index, ()):
                if statement := self._signed(group, sign):
                    named.append(statement)
            if len(groups) == 1:
                return named
            stated.append(named)
            for statement in named:
                shares = shares or statement.status is not ABSENT or not _PLACES.isdisjoint(statement.sites[0])
        if not shares:  # a list of denials, with no place to lend
            return list(chain.from_iterable(stated))
        links = [shares_place(clause, *pair) for pair in pairwise(groups)]
        for index, (forward, _) in enumerate(links):
            if stated[index] and stated[index + 1]:
                explain_away(groups[index].head, stated[index], groups[index + 1].head, stated[index + 1][0])
            if stated[index]:
                copy_side(stated[index][0], stated[index + 1])
            if forward and stated[index]:
                copy_place(stated[index][0], stated[index + 1])
                if groups[index + 1].head.lead & (Cue.OR | Cue.VERSUS):
                    copy_grade(stated[index][0], stated[index + 1])
        last = groups[-1].head
        if last.lead & Cue.DASH and not last.lead & Cue.NEGATION and groups[0].head.is_shadow and stated[0]:
            copy_place(stated[0][0], stated[-1])  # a description, and then its name
        for index in reversed(range(len(links))):
            if links[index][1] and stated[index + 1]:
                copy_place(stated[index + 1][0], stated[index])
        return list(chain.from_iterable(stated))

    def _named(self, clause: list[Phrase], group: Described) -> list[Statement]:
        phrase, head = group.head, group.head.head
        if head is None or phrase.status is None or (head.term.organs and is_only_advised(clause, group.index)):
            return []
        names: Sequence[str] = head.term.findings
        may_move = head.term.attributes or not self._with_not_in.isdisjoint(names)
        if may_move and (organs := _organs_of(clause, group)):
            # "Effusion" is pleural unless an organ says otherwise; "pericardial and pleural effusions" are both.
            if moved := [name for organ in organs if head.term.attributes for name in self._signs.between(head, organ)]:
                names = list(dict.fromkeys([*names, *moved] if head.term.is_compound else moved))
            if len(names) > 1 or not moved:
                names = [name for name in names if not _lies_elsewhere(self._findings[name], organs)]
        if phrase.gone and _is_there_after_all(group):
            phrase.status, phrase.gone = PRESENT, False
        statements: list[Statement] = []
        for name in names:
            finding = self._findings[name]
            sites = sites_of(group, finding)
            statement = Statement(
                finding, phrase.status, sites, head.start, head.end, phrase.gone, phrase.hedge, phrase.recalled
            )
            statements += _apart_from_resolved(statement) if len(sites) > 1 else (statement,)
            if finding.type is _TUBE_LINE and phrase.status is not ABSENT:
                statements += self._placements.of(statement, group)
        return statements

    def _signed(self, group: Described, sign: Sign) -> Statement | None:
        phrase, finding = group.head, self._findings[sign.finding]
        status = phrase.status
        if status is PRESENT and sign.source.status is not PRESENT and not sign.denied:
            status = sign.source.status
        if sign.denied:
            if status is None or phrase.recalled or phrase.lead & (Cue.NOT | Cue.NEGATION):
                return None
            status = ABSENT
        if status is None:
            return None
        if sign.denied:
            said = sign.source.modifiers
            sites = [{kind: said[kind] for kind in said if kind in ("laterality", "location")} if said else {}]
        else:
            parts = group.parts if sign.source is phrase else [sign.source, *group.parts]
            sites = sites_of(Described(group.index, phrase, parts), finding)
            for site in sites:
                # "Increased markings" and "calcified aorta" say no more than the finding does.
                for kind, value in (sign.attribute.term.modifiers | sign.organ.term.modifiers).items():
                    if kind not in ("severity", "laterality", "location") and site.get(kind) == value:
                        del site[kind]
        start, end = min(sign.attribute.start, sign.organ.start), max(sign.attribute.end, sign.organ.end)
        return Statement(
            finding, status, sites, start, end, phrase.gone, phrase.hedge or sign.source.hedge, phrase.recalled
        )


def _antecedents(earlier: list[Statement], clause: list[Phrase], marks: int) -> list[Statement]:
    """What a clause with no finding may speak of: the last one, or with a plural verb the whole list."""
    if earlier[-1].finding.is_equipment and clause[0].modifiers.keys() & {"size", "severity"}:
        earlier = [each for each in earlier if not each.finding.is_equipment] or earlier  # "a small one" is no tube
    if not marks & Cue.PLURAL_VERB and "number" not in clause[-1].modifiers:  # "the right has all three"
        return earlier[-1:]
    return [statement for statement in earlier[:_MOST_ANTECEDENTS] if statement.status is earlier[0].status]


def _is_there_after_all(group: Described) -> bool:
    """Whether more is said after "has resolved": "with a small residual", "and is smaller", "and has returned"."""
    for part in reversed(group.parts):
        if part is group.head or part.lead & Cue.GONE:
            break
        if part.marks & Cue.RETURNS and part.lead & (Cue.WITH | Cue.AND | Cue.COMMA | Cue.VERBS):
            return True
        if part.lead & Cue.AND and part.lead & Cue.VERBS and "change" in part.modifiers and not part.organs:
            return part.modifiers["change"] != "resolved"
    return False


def _apart_from_resolved(statement: Statement) -> list[Statement]:
    """There is none on the right in "resolved right and persistent left effusion"."""
    sites = statement.sites
    gone = [site for site in sites if site.get("change") == "resolved"]
    if not 0 < len(gone) < len(sites) or (statement.status is ABSENT and sites[0] in gone):
        return [statement]
    if statement.gone:
        statement.status, statement.gone = PRESENT, False
    statement.sites = [site for site in sites if site not in gone]
    return [Statement(statement.finding, ABSENT, gone, statement.start, statement.end, gone=True), statement]


def _is_the_effusion(phrase: Phrase) -> bool:
    """With no side or place, it is whichever effusion was last named."""
    if not (phrase.lead & Cue.THE and phrase.head) or phrase.head.term.is_compound:
        return False
    return "fluid" in phrase.head.term.attributes and not (
        phrase.organs or phrase.implied_side or "laterality" in phrase.modifiers
    )


def _organs_of(clause: list[Phrase], group: Described) -> list[Token]:
    """The organs that the finding is in, rather than near."""
    organs = []
    kinds = group.head.head.term.attributes if group.head.head else ()
    for part in group.parts:
        apart = part.lead & (Cue.NEAR | Cue.LINKS | Cue.WITH)
        if part is group.head or not apart or _lies_in_landmark(kinds, part):
            organs += part.organs
    for after in clause[group.index + 1 : group.index + 2]:
        if after.head and after.lead & (Cue.OF | Cue.IN) and after.head.term.organs:
            organs.append(after.head)  # "fracture of a sternotomy wire"
    if group.index and group.head.lead & Cue.ABUTS and not group.head.modifiers:
        before = clause[group.index - 1].head
        if before and before.term.organs and not group.head.organs:
            organs.append(before)  # "lead fracture"
    return organs


def _lies_in_landmark(kinds: tuple[str, ...], part: Phrase) -> bool:
    """A tube over the stomach is in it, and so is emphysema along the chest wall."""
    if "tube" in kinds:
        return bool(part.lead & Cue.OVER)
    return "emphysema" in kinds and bool(part.lead & Cue.NEAR) and part.modifiers.get("location") in _BODY_WALL


def _lies_elsewhere(finding: Finding, organs: list[Token]) -> bool:
    if not finding.not_in:
        return False
    names = {name for organ in organs for name in organ.term.organs}
    at_home = finding.location in names and not any(
        o.term.modifiers.get("location", "").endswith("_zone") for o in organs
    )
    return not at_home and not names.isdisjoint(finding.not_in)


def _is_about_whole(clause: list[Phrase]) -> bool:
    return all(organ.term.organs[0] in ("chest", "study", "lung") for phrase in clause for organ in phrase.organs)
