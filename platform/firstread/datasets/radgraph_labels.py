"""RadGraph's annotations in the labeller's place, for the reports whose text they annotate."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.reports import LabelledReport, Labeller
from firstread.reports.radgraph import mentions_of, with_mentions
from firstread.reports.radgraph_files import Annotated, read_annotations

_HEADER = r"\b(?:findings?|impressions?|conclusions?)\s*:"
# Tokenisers add spaces and drop a written-out \n, and sections are joined with or without their headers.
_IGNORED = re.compile(rf"(?:\s|\\[nf]|{_HEADER})+", re.IGNORECASE)
_OPENS = re.compile(_HEADER, re.IGNORECASE)
_CLOSES = re.compile(rf"(?i:{_HEADER})|\n[^\S\n]*\n|(?:\n|(?<=\.) ) {{0,8}}[A-Z][A-Za-z /]{{1,40}}:")
_MOST_BOUNDS = 64


class _AnnotatedSpan(NamedTuple):
    start: int
    end: int
    annotated: Annotated


class RadGraphLabels:
    """A file may annotate whole reports or one of their sections. The labeller reads what it leaves.

    Keys that are bare numbers are never taken for study ids, since the `radgraph` package only counts its input.
    """

    credit = "RadGraph's annotations"

    def __init__(self, location: str, labeller: Labeller) -> None:
        self.location, self._labeller = location, labeller
        reports = [report for file in _files(location) for report in read_annotations(file)]
        self._by_text = {key: report for report in reversed(reports) if (key := _bare(report.text))}
        self._by_id = {r.study_id: r for r in reports if r.study_id and not r.study_id.isdecimal()}

    def covers(self, row: Mapping[str, Any]) -> bool:
        return bool(self._passages(row["report"] or "") or self._named(row))

    def coverage(self, rows: Iterable[Mapping[str, Any]]) -> str:
        studies = {row["study_id"]: row for row in rows if row["report"]}
        if not (covered := sum(map(self.covers, studies.values()))):
            raise FirstreadError(
                f"No report in {self.location} has the text of a report in the archive, or of its findings or "
                "impression. Run RadGraph on the reports as they are in the table."
            )
        return f"RadGraph's labels cover {covered:,} of {len(studies):,} studies; the labeller reads the rest."

    def apply(self, row: Mapping[str, Any], report: LabelledReport) -> LabelledReport:
        text = row["report"] or ""
        if not (passages := self._passages(text)):
            named = self._named(row)
            return with_mentions(report, mentions_of(named, self._labeller)) if named else report
        mentions = [m for m in report.findings if not any(start <= m.span[0] < end for start, end, _ in passages)]
        for start, end, annotated in passages:
            here = [start + offset for offset in _kept_offsets(text[start:end])]
            moved = dict(zip(_kept_offsets(annotated.text), here, strict=False))
            for mention in mentions_of(annotated, self._labeller):
                span = moved.get(mention.span[0], start), moved.get(mention.span[1] - 1, end - 1) + 1
                mentions.append(msgspec.structs.replace(mention, span=span))
        return with_mentions(report, sorted(mentions, key=lambda mention: mention.span))

    def _named(self, row: Mapping[str, Any]) -> Annotated | None:
        """MIMIC's files put an s before the study_id of its tables."""
        return self._by_id.get(row["study_id"]) or self._by_id.get(f"s{row['study_id']}")

    def _passages(self, text: str) -> list[_AnnotatedSpan]:
        """The longest annotated runs of whole sections. Anything less would find 'effusion' in 'no effusion'."""
        starts = [0, *(header.start() for header in _OPENS.finditer(text))][:_MOST_BOUNDS]
        ends = [*[close.start() for close in _CLOSES.finditer(text)][:_MOST_BOUNDS], len(text)]
        bounds = sorted({*starts, *ends})
        pieces = [_bare(text[start:end]) for start, end in pairwise(bounds)]
        passages: list[_AnnotatedSpan] = []
        for first, start in enumerate(bounds):
            if start in starts and (not passages or start >= passages[-1].end):
                for last in range(len(pieces), first, -1):
                    if annotated := self._by_text.get("".join(pieces[first:last])):
                        passages.append(_AnnotatedSpan(start, bounds[last], annotated))
                        break
        return passages


def _files(location: str) -> list[str]:
    """CheXpert Plus has a folder, with a file for each section."""
    if not storage.is_folder(location):
        return [location]
    names = [name for name in storage.list_files(location) if re.search(r"(^|/)[^./][^/]*\.jsonl?$", name)]
    return [storage.join(location, name) for name in names]


def _bare(text: str) -> str:
    return _IGNORED.sub("", text).lower()


def _kept_offsets(text: str) -> list[int]:
    """Where each character of `_bare(text)` is in the text."""
    ignored = {offset for run in _IGNORED.finditer(text) for offset in range(*run.span())}
    return [offset for offset in range(len(text)) if offset not in ignored]
