"""The labeller: a report's text in, its fine finding labels out."""

from functools import cache
from pathlib import Path

from firstread.core.errors import FirstreadError
from firstread.core.records import Status
from firstread.core.storage import fingerprint
from firstread.lexicon import MODIFIER_KINDS, Finding, FindingType, Lexicon
from firstread.lexicon.terms import Cue
from firstread.reports.records import STRENGTH, FineLabel, Hedge, LabelledReport, Mention, Sentence
from firstread.reports.scanning import UNKNOWN, Scanner, Token
from firstread.reports.sections import READ_SECTIONS, Passage, split_sentences
from firstread.reports.statements import Parse, SentenceParser, Statement

_DESCRIPTIVE = (FindingType.ANATOMICAL_FINDING, FindingType.DISEASE)
_MOST_CORRECTIONS = 20
_DENIALS_THAT_DESCRIBE = 3


class Labeller:
    def __init__(self, lexicon: Lexicon | None = None):
        self.lexicon = lexicon or Lexicon.load()
        self._scanner = Scanner(self.lexicon.terms)
        self._parser = SentenceParser(self.lexicon)

    def __reduce__(self) -> tuple[type["Labeller"], tuple[Lexicon]]:
        return Labeller, (self.lexicon,)

    def label(self, text: str | None) -> LabelledReport:
        if text is not None and not isinstance(text, str):
            raise FirstreadError(f"A report must be text, not {type(text).__name__}.")
        read = [(passage, parse) for passage, parse in self._parse(text or "") if passage.section in READ_SECTIONS]
        mentions: list[Mention] = []
        corrections = []
        marks, normal, compares = 0, False, False
        for passage, parse in read:
            marks, normal, compares = marks | parse.marks, normal or parse.normal, compares or parse.compares
            if passage.section == "addendum":
                corrections.append((self._mentions(parse.statements), bool(parse.marks & Cue.ADDS)))
            elif parse.statements:
                mentions += self._mentions(parse.statements)
        if corrections:
            mentions = _corrected(mentions, corrections)
        if not (mentions or normal) and (reason := _why_unlabelled([passage for passage, _ in read], marks, compares)):
            return LabelledReport("unlabelled", {}, [], complete=False, reason=reason)
        reason = _why_incomplete(mentions, marks, normal, compares)
        return LabelledReport("ok", roll_up(mentions), mentions, complete=reason is None, reason=reason, normal=normal)

    def sentences(self, text: str, *, unmatched: bool = False) -> list[Sentence]:
        """Every sentence with its own mentions, before any addendum corrects them."""
        return [
            Sentence(
                passage.section,
                (passage.tokens[0].reach, passage.end),
                self._mentions(parse.statements),
                parse.normal,
                parse.compares,
                _unknown_runs(passage.tokens) if unmatched else [],
            )
            for passage, parse in self._parse(text)
        ]

    def mention(
        self,
        finding: Finding,
        status: Status,
        modifiers: dict[str, str],
        span: tuple[int, int],
        hedge: Hedge | None = None,
    ) -> Mention:
        """Completes a finding from the lexicon: its parents, and its location where the report gives none."""
        site = modifiers.get("location", finding.location)
        if site in ("pleura", "mediastinum") and finding.location == "heart":  # "heart and mediastinum enlarged"
            site = finding.location
        if modifiers:
            dropped = ("" if finding.sided else "laterality", "location" if site == finding.location else "")
            modifiers = {kind: modifiers[kind] for kind in MODIFIER_KINDS if kind in modifiers and kind not in dropped}
        ffl = str(FineLabel.of(finding, modifiers, status))
        parents = list(self.lexicon.ancestors(finding.name))
        return Mention(
            finding.name,
            parents,
            finding.type,
            status,
            modifiers,
            ffl,
            span,
            site,
            (hedge or Hedge.POSSIBLE) if status is Status.UNCERTAIN else None,
        )

    def _parse(self, text: str) -> list[tuple[Passage, Parse]]:
        parsed = []
        earlier: list[Statement] = []
        for passage in split_sentences(self._scanner.scan(text), text):
            parse = self._parser.parse(passage.tokens, earlier) if passage.section in READ_SECTIONS else Parse()
            earlier = parse.statements
            parsed.append((passage, parse))
        return parsed

    def _mentions(self, statements: list[Statement]) -> list[Mention]:
        mentions = []
        for statement in statements:
            for site in statement.sites:
                if "implied" in site and statement.status is not Status.ABSENT:
                    site = {"laterality": site["implied"]} | site
                if statement.gone:
                    site = site | {"change": "resolved"}
                mentions.append(
                    self.mention(
                        statement.finding, statement.status, site, (statement.start, statement.end), statement.hedge
                    )
                )
        return mentions


def roll_up(mentions: list[Mention]) -> dict[str, Status]:
    """Each finding's strongest status. A parent shares its children's presence or doubt, never their absence."""
    labels: dict[str, Status] = {}
    for mention in mentions:
        status = mention.status
        for name in (mention.finding,) if status is Status.ABSENT else (mention.finding, *mention.parents):
            if name not in labels or STRENGTH[status] > STRENGTH[labels[name]]:
                labels[name] = status
    return labels


def _corrected(mentions: list[Mention], corrections: list[tuple[list[Mention], bool]]) -> list[Mention]:
    """An addendum's word on a finding replaces the report's, unless it only adds to it."""
    replaced: dict[str, list[Mention]] = {}
    denied: dict[str, set[str | None]] = {}
    for stated, adds in corrections:
        for mention in stated:
            side = mention.modifiers.get("laterality")
            if mention.status is Status.ABSENT:
                denied.setdefault(mention.finding, set()).add(None if side == "bilateral" else side)
            elif not adds:
                replaced.setdefault(mention.finding, []).append(mention)

    def stands(mention: Mention) -> bool:
        side = mention.modifiers.get("laterality")
        sides = denied.get(mention.finding, set())
        # To name a finding again, with no detail, corrects nothing.
        if any(
            new.modifiers or new.status is not mention.status
            for new in replaced.get(mention.finding, [])[:_MOST_CORRECTIONS]
        ):
            return False
        return not (None in sides or side in sides or (sides and side is None))

    return [mention for mention in mentions if stands(mention)] + [m for stated, _ in corrections for m in stated]


def _why_unlabelled(passages: list[Passage], marks: int, compares: bool) -> str | None:
    if not passages:
        return "The report has no findings or impression."
    if marks & Cue.NOT_DONE:
        return "The report says that the examination was not done, or not read."
    if compares or marks & Cue.UNREADABLE:
        return None
    terms = [token.term for passage in passages for token in passage.tokens]
    described = any(term.attributes or term.modifiers for term in terms) and any(term.organs for term in terms)
    if described or any(term.findings for term in terms) or (marks & Cue.NEGATION and marks & Cue.ANYTHING):
        return None
    return "Nothing in the report describes a chest radiograph, in English."


def _why_incomplete(mentions: list[Mention], marks: int, normal: bool, compares: bool) -> str | None:
    if marks & Cue.UNREADABLE:
        return "The report calls the film non-diagnostic."
    if normal:
        return None
    described = [mention for mention in mentions if mention.type in _DESCRIPTIVE and "change" not in mention.modifiers]
    if len(described) >= _DENIALS_THAT_DESCRIBE or any(mention.status is not Status.ABSENT for mention in described):
        return None
    if compares or any(mention.type in _DESCRIPTIVE and "change" in mention.modifiers for mention in mentions):
        return "The report only compares with an earlier film."
    return None if described else "The report does not describe the lungs or heart."


def _unknown_runs(tokens: list[Token]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    joins = False
    for token in tokens:
        unknown = token.term is UNKNOWN and not token.cue
        if unknown:
            runs.append((runs.pop()[0] if joins else token.start, token.end))
        joins = unknown
    return runs


@cache
def _default_labeller() -> Labeller:
    return Labeller()


def label(text: str | None) -> LabelledReport:
    """The labels of one report, by the shipped lexicon."""
    return _default_labeller().label(text)


@cache
def rules_fingerprint() -> str:
    """Changes whenever the labeller's code or grammar does."""
    package = Path(__file__).parents[1]
    rules = [*package.glob("reports/*.py"), *package.glob("lexicon/*.py"), *package.glob("lexicon/data/*.yaml")]
    return fingerprint([path.read_bytes() for path in sorted(rules)])
