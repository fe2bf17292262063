"""The labeller: a report's text in, its fine finding labels out."""

from collections.abc import Sequence
from functools import lru_cache

from firstread.core.errors import FirstreadError
from firstread.core.records import Status
from firstread.lexicon import MODIFIER_KINDS, Finding, Lexicon
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.reports.records import (
    ABSENT,
    UNCERTAIN,
    FineLabel,
    Hedge,
    LabelledReport,
    LabelledSentence,
    Mention,
    Unmatched,
)
from firstread.reports.rules.addenda import Amendment, amended
from firstread.reports.rules.completeness import why_incomplete, why_unlabelled
from firstread.reports.rules.cue_words import CueWords, cue_words_in
from firstread.reports.rules.layout import Placed, ReportLayout, SentenceLabels, SharedMention
from firstread.reports.rules.markup import DamagedMarkup, PlainText, without_markup
from firstread.reports.rules.references import Statement
from firstread.reports.rules.scanning import Token
from firstread.reports.rules.sections import READ_SECTIONS
from firstread.reports.rules.statements import Parse, SentenceParser
from firstread.reports.rules.tick_boxes import as_ticked
from firstread.reports.summary import roll_up

_Site = tuple[tuple[str, str], ...]
_UNREAD = SentenceLabels()
_LABELS_REMEMBERED = 20_000


class Labeller:
    """The rule-based labeller, with the shipped lexicon or one of your own."""

    def __init__(self, lexicon: Lexicon | None = None):
        self.lexicon = lexicon or Lexicon.load()
        self._layout = ReportLayout(self.lexicon)
        self._parser = SentenceParser(self.lexicon)
        self._completed = lru_cache(_LABELS_REMEMBERED)(self._complete)

    def __reduce__(self) -> tuple[type["Labeller"], tuple[Lexicon]]:
        return Labeller, (self.lexicon,)

    def label(self, text: str | None) -> LabelledReport:
        """Label one report."""
        if text is not None and not isinstance(text, str):
            raise FirstreadError(f"A report must be text, not {type(text).__name__}.")
        return self._labelled(text or "", None)

    def label_by_sentence(self, text: str, *, unmatched: bool = False) -> tuple[LabelledReport, list[LabelledSentence]]:
        """The labels, and every sentence with its own mentions, before any addendum corrects them."""
        sentences: list[LabelledSentence] = []
        return self._labelled(text, sentences, unmatched), sentences

    def _labelled(self, text: str, sentences: list[LabelledSentence] | None, unmatched: bool = False) -> LabelledReport:
        """Adds the report's sentences to the list, if one is given."""
        try:
            plain = without_markup(text)
        except DamagedMarkup as error:
            return LabelledReport("unlabelled", {}, [], complete=False, reason=str(error))
        text = as_ticked(plain.text if plain else text)
        placed = self._layout.arrange(text)
        stated = self._read(placed)
        report = self._summed_up(text, placed, stated)
        if sentences is not None:
            sentences += _sentences(placed, stated, unmatched)
        if plain:
            _move_spans(report, sentences or [], plain)
        return report

    def _summed_up(self, text: str, placed: list[Placed], readings: list[SentenceLabels]) -> LabelledReport:
        mentions: list[Mention] = []
        amendments: list[Amendment] = []
        unmatched: list[Unmatched] = []
        notices: set[str | None] = set()
        marks, normal, compares = 0, False, False
        for (section, offset, passage), reading in zip(placed, readings, strict=True):
            if reading is _UNREAD:
                continue
            if reading.marks & Cue.NOTICE:
                notices.update(token.term.notice for token in passage.tokens)
                if section == "addendum" and any(token.term.notice == "withdrawn" for token in passage.tokens):
                    mentions, amendments, unmatched, normal = [], [], [], False
            marks, normal, compares = marks | reading.marks, normal or reading.normal, compares or reading.compares
            if section == "addendum":
                amendments.append(Amendment(_copy_mentions(reading, offset, []), passage.tokens, offset))
            elif reading.mentions:
                _copy_mentions(reading, offset, mentions)
            for start, end in reading.unmatched:
                unmatched.append(Unmatched(text[offset + start : offset + end], (offset + start, offset + end)))
        if "foreign" in notices:
            return LabelledReport("unlabelled", {}, [], complete=False, reason="The report is not in English.")
        if amendments:
            mentions = [
                self.mention(self.lexicon.findings[m.finding], m.status, m.modifiers, m.span, m.hedge)
                for m in amended(mentions, amendments, text, self.lexicon.terms)
            ]
        if not (mentions or normal):
            terms = [t.term for section, _, passage in placed if section in READ_SECTIONS for t in passage.tokens]
            if reason := why_unlabelled(terms, marks, notices, compares):
                return LabelledReport("unlabelled", {}, [], complete=False, reason=reason, unmatched=unmatched)
        reason = why_incomplete(mentions, notices, normal, compares)
        if unmatched and not reason:
            reason = "The report states something that the lexicon does not know."
        return LabelledReport("ok", roll_up(mentions), mentions, reason is None, reason, normal, unmatched)

    def cue_words(self, text: str) -> list[CueWords]:
        """Where the report gives its findings' sides, negations and hedges. It must be one that can be labelled."""
        plain = without_markup(text)
        placed = self._layout.arrange(as_ticked(plain.text if plain else text))
        return [
            CueWords(words.kind, plain.in_source(words.span)) if plain else words
            for (_, offset, passage), reading in zip(placed, self._read(placed), strict=True)
            for words in cue_words_in(passage.tokens, [shared.mention for shared in reading.mentions], offset)
        ]

    def forget(self) -> None:
        """Drops the sentences and words that it remembers for speed, which are patients' text."""
        self._layout.forget()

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
        hedge = (hedge or Hedge.POSSIBLE) if status is UNCERTAIN else None
        return Mention(finding.name, parents, finding.type, status, modifiers, ffl, span, site, hedge)

    def _read(self, placed: list[Placed]) -> list[SentenceLabels]:
        readings: list[SentenceLabels] = []
        before = _UNREAD
        linked: dict[int, list[Statement]] = {}  # what the sentences that refer back state
        for section, _, passage in placed:
            reading = passage.reading if section in READ_SECTIONS else _UNREAD
            if reading is None:
                reading = passage.reading = self._reading(self._parser.parse(passage.tokens, []))
            if reading.refers_back and (before.mentions or before.marks & Cue.HISTORY):
                last = len(readings) - 1
                earlier = linked.get(last) or self._parser.parse(placed[last][2].tokens, []).statements
                parse = self._parser.parse(passage.tokens, earlier)
                reading, linked[last + 1] = self._reading(parse), parse.statements
                readings[last] = self._reading(
                    Parse(earlier, before.normal, before.compares, marks=before.marks, unmatched=before.unmatched)
                )
            readings.append(reading)
            before = reading
        return readings

    def _reading(self, parse: Parse) -> SentenceLabels:
        mentions = []
        for stated in parse.statements:
            for site in () if stated.recalled else stated.sites:
                named = tuple(site.items()) if site else ()
                mention = self._completed(stated.finding.name, stated.status, stated.hedge, stated.gone, named)
                mentions.append(SharedMention(mention, stated.start, stated.end))
        return SentenceLabels(
            tuple(mentions), parse.normal, parse.compares, parse.refers_back, parse.marks, parse.unmatched
        )

    def _complete(self, name: str, status: Status, hedge: Hedge | None, gone: bool, site: _Site) -> Mention:
        modifiers = dict(site)
        if "implied" in modifiers and status is not ABSENT:
            modifiers.setdefault("laterality", modifiers["implied"])
        if gone:
            modifiers["change"] = "resolved"
        return self.mention(self.lexicon.findings[name], status, modifiers, (0, 0), hedge)


def _move_spans(report: LabelledReport, sentences: list[LabelledSentence], plain: PlainText) -> None:
    """Makes the spans point into the report as given."""
    located = [*report.findings, *report.unmatched, *sentences, *(m for each in sentences for m in each.mentions)]
    for item in located:
        item.span = plain.in_source(item.span)  # type: ignore[attr-defined]
    for sentence in sentences:
        sentence.unmatched = list(map(plain.in_source, sentence.unmatched))


def _sentences(placed: list[Placed], readings: list[SentenceLabels], unmatched: bool) -> list[LabelledSentence]:
    return [
        LabelledSentence(
            section,
            (offset + passage.tokens[0].reach, offset + passage.end),
            _copy_mentions(reading, offset, []),
            reading.normal,
            reading.compares,
            _unknown_runs(passage.tokens, offset) if unmatched else [],
        )
        for (section, offset, passage), reading in zip(placed, readings, strict=True)
    ]


def _copy_mentions(reading: SentenceLabels, offset: int, copies: list[Mention]) -> list[Mention]:
    """Readings are shared between reports, so only copies leave the labeller."""
    for shared in reading.mentions:
        m, span = shared.mention, (shared.start + offset, shared.end + offset)
        copies.append(
            Mention(m.finding, m.parents.copy(), m.type, m.status, m.modifiers.copy(), m.ffl, span, m.site, m.hedge)
        )
    return copies


def _unknown_runs(tokens: Sequence[Token], offset: int) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    joins = False
    for token in tokens:
        unknown = token.term is UNKNOWN and not token.cue
        if unknown:
            runs.append((runs.pop()[0] if joins else offset + token.start, offset + token.end))
        joins = unknown
    return runs
