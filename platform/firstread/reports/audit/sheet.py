"""Draws the sample of labels that a radiologist checks, and finds the phrases that the lexicon lacks."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from random import Random

from firstread.core.records import Status
from firstread.reports.parallel import map_in_order
from firstread.reports.rules.labeller import Labeller
from firstread.reports.rules.sections import READ_SECTIONS
from firstread.reports.sources import Report

ANSWER_COLUMNS = ("checked", "correct_status", "correct_modifiers", "missed")
SHEET_HEADER = (
    "item",
    "source",
    "stratum",
    "section",
    "span",
    "sentence",
    "finding",
    "status",
    "modifiers",
    *ANSWER_COLUMNS,
)
UNMATCHED_HEADER = ("phrase", "reports_with_no_label_in_the_sentence", "reports")
_MOST_PHRASES = 300
_FEWEST_REPORTS = 2
_CONTENT_WORD = re.compile(r"[^\W\d_x]\w{3}")  # not a number, a blank or a word such as "as"


@dataclass
class ArchiveSample:
    """What one pass over an archive keeps."""

    reports: int = 0
    strata: dict[str, list[tuple[float, int, Report]]] = field(default_factory=dict)
    phrases: Counter[str] = field(default_factory=Counter)
    phrases_alone: Counter[str] = field(default_factory=Counter)

    def sample(self, size: int) -> list[tuple[str, Report]]:
        """Reports drawn from each stratum in turn, so that rare findings are checked as well as common ones."""
        names = sorted(
            self.strata,
            key=lambda name: (name in ("unlabelled", "incomplete", "normal", "uncertain"), max(self.strata[name])),
            reverse=True,
        )
        queues = [[(name, *entry[1:]) for entry in sorted(self.strata[name], reverse=True)] for name in names]
        drawn: dict[int, tuple[str, Report]] = {}
        for name, number, report in (entry for turn in zip_longest(*queues) for entry in turn if entry):
            if len(drawn) < size:
                drawn.setdefault(number, (name, report))
        return [drawn[number] for number in sorted(drawn)]

    def unmatched(self) -> list[tuple[str, int, int]]:
        rows = [(phrase, self.phrases_alone[phrase], n) for phrase, n in self.phrases.items() if n >= _FEWEST_REPORTS]
        return sorted(rows, key=lambda row: (-row[1], -row[2], row[0]))[:_MOST_PHRASES]


def survey(
    reports: Iterable[Report], labeller: Labeller, size: int, seed: int, workers: int | None = None
) -> ArchiveSample:
    found, random = ArchiveSample(), Random(seed)
    for report, strata, phrases, alone in map_in_order(partial(_examine, labeller), reports, workers):
        found.reports += 1
        found.phrases.update(phrases)
        found.phrases_alone.update(alone)
        for stratum in strata:
            # The reports with the highest lots are a uniform sample of their stratum.
            kept = found.strata.setdefault(stratum, [])
            (heapq.heappush if len(kept) < size else heapq.heappushpop)(kept, (random.random(), found.reports, report))
    return found


def _examine(labeller: Labeller, report: Report) -> tuple[Report, list[str], set[str], set[str]]:
    labelled, sentences = labeller.label_by_sentence(report.text, unmatched=True)
    strata = {
        m.finding if m.status is Status.PRESENT else "uncertain"
        for m in labelled.findings
        if m.status is not Status.ABSENT
    }
    if not labelled.complete:
        strata.add("incomplete" if labelled.status == "ok" else "unlabelled")
    phrases, alone = set(), set()
    for sentence in sentences:
        if sentence.unmatched and sentence.section in READ_SECTIONS:
            runs = {" ".join(report.text[start:end].lower().split()) for start, end in sentence.unmatched}
            runs = set(filter(_CONTENT_WORD.search, runs))
            phrases |= runs
            if not (sentence.mentions or sentence.normal):
                alone |= runs
    return report, sorted(strata) or ["normal"], phrases, alone


def sheet_rows(sample: list[tuple[str, Report]], labeller: Labeller) -> Iterator[list[str | int]]:
    """A row for each label, and for each sentence with none, since that is where a miss would be."""
    blanks = [""] * len(ANSWER_COLUMNS)
    no_label = ["", "", "", *blanks]
    for item, (stratum, (key, text)) in enumerate(sample, 1):
        opening: list[str | int] = [item, *key.values(), stratum]
        labelled, sentences = labeller.label_by_sentence(text)
        if not sentences:
            yield [*opening, "findings", "", " ".join(text.split()), *no_label]
        for sentence in sentences:
            first, last = sentence.span
            mentions = [mention for mention in sentence.mentions if mention in labelled.findings]
            if not mentions:
                yield [*opening, sentence.section, f"[{first}, {last}]", " ".join(text[first:last].split()), *no_label]
            for mention in mentions:
                start, end = mention.span
                marked = " ".join(f"{text[first:start]}[[{text[start:end]}]]{text[end:last]}".split())
                label = [mention.finding, mention.status, " ".join(mention.modifiers.values())]
                yield [*opening, sentence.section, f"[{start}, {end}]", marked, *label, *blanks]
