"""The labeller: a report's text in, its fine finding labels out."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from firstread.core.errors import FirstreadError
from firstread.core.records import Status
from firstread.core.storage import fingerprint
from firstread.lexicon import MODIFIER_KINDS, Finding, Lexicon
from firstread.lexicon.terms import Cue
from firstread.reports.layout import Layout, Passage, Placed
from firstread.reports.records import FineLabel, Hedge, LabelledReport, Mention, Sentence
from firstread.reports.references import Statement
from firstread.reports.scanning import UNKNOWN, Token
from firstread.reports.sections import READ_SECTIONS
from firstread.reports.statements import Parse, SentenceParser
from firstread.reports.summary import corrected, roll_up, why_incomplete, why_unlabelled

_UNREAD = Parse()


class Labeller:
    def __init__(self, lexicon: Lexicon | None = None):
        self.lexicon = lexicon or Lexicon.load()
        self._layout = Layout(self.lexicon.terms)
        self._parser = SentenceParser(self.lexicon)

    def __reduce__(self) -> tuple[type["Labeller"], tuple[Lexicon]]:
        return Labeller, (self.lexicon,)

    def label(self, text: str | None) -> LabelledReport:
        if text is not None and not isinstance(text, str):
            raise FirstreadError(f"A report must be text, not {type(text).__name__}.")
        placed = self._layout.arrange(text or "")
        mentions: list[Mention] = []
        addenda = []
        marks, normal, compares = 0, False, False
        for (section, _, _), (parse, stated) in zip(placed, self._read(placed), strict=True):
            marks, normal, compares = marks | parse.marks, normal or parse.normal, compares or parse.compares
            if section == "addendum":
                addenda.append((stated, bool(parse.marks & Cue.ADDS)))
            else:
                mentions += stated
        if marks & Cue.FOREIGN:
            return LabelledReport("unlabelled", {}, [], complete=False, reason="The report is not in English.")
        if addenda:
            mentions = corrected(mentions, addenda)
        if not (mentions or normal):
            terms = [
                token.term for section, _, passage in placed if section in READ_SECTIONS for token in passage.tokens
            ]
            if reason := why_unlabelled(terms, marks, compares):
                return LabelledReport("unlabelled", {}, [], complete=False, reason=reason)
        reason = why_incomplete(mentions, marks, normal, compares)
        return LabelledReport("ok", roll_up(mentions), mentions, reason is None, reason, normal)

    def sentences(self, text: str, *, unmatched: bool = False) -> list[Sentence]:
        """Every sentence with its own mentions, before any addendum corrects them."""
        placed = self._layout.arrange(text)
        return [
            Sentence(
                section,
                (offset + passage.tokens[0].reach, offset + passage.end),
                mentions,
                parse.normal,
                parse.compares,
                _unknown_runs(passage.tokens, offset) if unmatched else [],
            )
            for (section, offset, passage), (parse, mentions) in zip(placed, self._read(placed), strict=True)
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
        hedge = (hedge or Hedge.POSSIBLE) if status is Status.UNCERTAIN else None
        return Mention(finding.name, parents, finding.type, status, modifiers, ffl, span, site, hedge)

    def _read(self, placed: list[Placed]) -> list[tuple[Parse, list[Mention]]]:
        """Each sentence's parse and mentions. Passages are shared between reports, so only copies leave here."""
        read: list[tuple[Parse, list[Mention]]] = []
        before, before_offset = _UNREAD, 0
        for section, offset, passage in placed:
            parse, mentions = (
                (passage.reading or self._first_reading(passage)) if section in READ_SECTIONS else (_UNREAD, [])
            )
            if parse.refers_back and before.statements:
                earlier = [replace(statement) for statement in before.statements]
                parse = self._parser.parse(passage.tokens, earlier)
                mentions = self._mentions(parse.statements)
                read[-1] = (before, _moved(self._mentions(earlier), before_offset))
            read.append((parse, _moved(mentions, offset) if mentions else []))
            before, before_offset = parse, offset
        return read

    def _first_reading(self, passage: Passage) -> tuple[Parse, list[Mention]]:
        parse = self._parser.parse(passage.tokens, [])
        reading = passage.reading = parse, self._mentions(parse.statements)
        return reading

    def _mentions(self, statements: list[Statement]) -> list[Mention]:
        mentions = []
        for statement in statements:
            status, span = statement.status, (statement.start, statement.end)
            for site in statement.sites:
                if "implied" in site and status is not Status.ABSENT:
                    site = {"laterality": site["implied"]} | site
                if statement.gone:
                    site = site | {"change": "resolved"}
                mentions.append(self.mention(statement.finding, status, site, span, statement.hedge))
        return mentions


def _moved(mentions: list[Mention], offset: int) -> list[Mention]:
    return [
        Mention(
            m.finding,
            m.parents[:],
            m.type,
            m.status,
            m.modifiers.copy(),
            m.ffl,
            (m.span[0] + offset, m.span[1] + offset),
            m.site,
            m.hedge,
        )
        for m in mentions
    ]


def _unknown_runs(tokens: list[Token], offset: int) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    joins = False
    for token in tokens:
        unknown = token.term is UNKNOWN and not token.cue
        if unknown:
            runs.append((runs.pop()[0] if joins else offset + token.start, offset + token.end))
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
