"""Assembly: a draft that states every predicted finding, and denies only what was called absent."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from firstread.core.records import Call, DraftSentence, Status
from firstread.drafting.admission import Sentence
from firstread.drafting.database import PatternDatabase
from firstread.drafting.decision import Decision
from firstread.drafting.labels import CRITICAL_FROM, bare_label, is_critical
from firstread.lexicon import FindingType, Lexicon
from firstread.reports import FineLabel

ROUTINE = ("cardiomegaly", "consolidation", "edema", "pleural_effusion", "pneumothorax")
"""What a reader expects to see denied, where it is absent."""
_LEAST_USES = 3  # Rarer wordings are too often slips of dictation.
_INCIDENTAL = 2  # The criticality up to which a finding stays out of an impression that has others.
_FIRST_TYPES = ("technical_quality", "tube_line_placement", "tube_line", "device")
_REGIONS = (
    *("heart", "mediastinum", "aorta", "hilum", "lung", "pleura", "costophrenic_angle", "diaphragm", "abdomen"),
    *("bone", "spine", "shoulder", "chest_wall"),
)
_NEGATIVE = "None of the assessed findings is detected."
_UNTRAINED = "This model has too few cases to assess any finding."
_NOT_ASSESSED = "Not assessed:"
_ALL_PLACEMENTS = "the position of any tube or line"

Section = Literal["findings", "impression"]


class Draft(NamedTuple):
    text: str
    sentences: list[DraftSentence]


class _Line(NamedTuple):
    text: str
    labels: list[FineLabel]


class Drafter:
    def __init__(self, lexicon: Lexicon, database: PatternDatabase) -> None:
        self._lexicon, self._database, self._phraser = lexicon, database, database.phraser
        findings = lexicon.findings
        by_urgency = sorted(findings, key=lambda name: -findings[name].criticality)
        self._critical = [name for name in by_urgency if is_critical(name, lexicon)]
        self._place = {
            name: (_rank(finding.type, _FIRST_TYPES), _rank(finding.location, _REGIONS), position)
            for position, (name, finding) in enumerate(findings.items())
        }
        self._remembered = lru_cache(maxsize=4096)(self._checked_draft)

    def draft(self, decision: Decision) -> Draft:
        text, sentences = self._remembered(tuple(decision.calls.items()), tuple(decision.labels), decision.hedged)
        return Draft(text, [DraftSentence(s.section, s.text, list(s.labels)) for s in sentences])

    def from_templates(self, decision: Decision) -> Draft:
        """The draft with no sentence from the archive."""
        return self._assemble(decision, [])

    def agrees(self, text: str, decision: Decision) -> bool:
        """The round trip: whether labelling a text gives back the labels, and denies or doubts only as called."""
        claims, calls = self._phraser.read(text), decision.calls
        return (
            claims.stated == set(decision.labels)
            and all(calls.get(finding) is Call.ABSENT for finding in claims.denied)
            and all(calls.get(finding) is Call.INDETERMINATE for finding in claims.doubted)
            and not claims.blanket
        )

    def _checked_draft(
        self, calls: tuple[tuple[str, Call], ...], labels: tuple[str, ...], hedged: tuple[str, ...]
    ) -> Draft:
        decision = Decision(dict(calls), list(labels), hedged)
        common = [self._commonest[key] for key in (*labels, None) if key in self._commonest]
        offered = self._database.nearest_report(labels) + [sentence for group in common for sentence in group]
        draft = self._assemble(decision, [sentence for sentence in offered if sentence.uses >= _LEAST_USES])
        # The archive's sentences were admitted one by one, perhaps by an earlier labeller.
        return draft if self.agrees(draft.text, decision) else self.from_templates(decision)

    @cached_property
    def _commonest(self) -> dict[str | None, list[Sentence]]:
        """The archive's most common sentence for each label and, under None, for each set of routine denials."""
        commonest: dict[str | None, list[Sentence]] = {}
        for sentence in self._database.sentences:
            group = commonest.setdefault(sentence.label, [])
            if set(sentence.denies) <= set(ROUTINE) and all(sentence.denies != other.denies for other in group):
                group.append(sentence)
        return commonest

    def _assemble(self, decision: Decision, offered: list[Sentence]) -> Draft:
        calls = decision.calls
        doubted = [name for name, call in calls.items() if call is Call.INDETERMINATE]
        suspected = list(decision.hedged)

        findings = self._findings(decision, offered) + [self._hedge(group) for group in self._by_region(suspected)]
        nothing = [_Line(_NEGATIVE if doubted or Call.ABSENT in calls.values() else _UNTRAINED, [])]
        findings = sorted(findings, key=self._reading_order) or nothing
        impression = self._impression(decision.labels, suspected) or nothing

        sentences = _sentences("findings", findings), _sentences("impression", impression)
        lines = [f"{part[0].section.upper()}: {' '.join(sentence.text for sentence in part)}" for part in sentences]
        if unassessed := self._unassessed(calls):
            lines.append(f"{_NOT_ASSESSED} {', '.join(unassessed)}.")
            sentences[1].append(DraftSentence("impression", lines[-1], []))
        return Draft("\n".join(lines), sentences[0] + sentences[1])

    def _findings(self, decision: Decision, offered: list[Sentence]) -> list[_Line]:
        """The offered sentences that the decision supports, without repeats, and new ones for what they leave out."""
        unstated, denied = list(decision.labels), set[str]()
        lines = []
        for sentence in offered:
            if sentence.label in unstated:
                unstated.remove(sentence.label)
                lines.append(_Line(sentence.text, [FineLabel.parse(sentence.label)]))
            elif sentence.denies and all(
                n not in denied and self._deniable(n, decision.calls) for n in sentence.denies
            ):
                denied.update(sentence.denies)
                lines.append(_Line(sentence.text, self._labels(sentence.denies, Status.ABSENT)))
        missing = {FineLabel.parse(label).finding: label for label in unstated}
        for group in self._by_region(sorted(missing, key=self._place.__getitem__)):
            built = self._phraser.statements([missing[name] for name in group])
            lines += [_Line(text, [*map(FineLabel.parse, labels)]) for text, labels in built]
        undenied = [name for name in ROUTINE if name not in denied and self._deniable(name, decision.calls)]
        for group in self._by_region(undenied):
            lines.append(_Line(self._phraser.denial(group), self._labels(group, Status.ABSENT)))
        return lines

    def _impression(self, labels: list[str], suspected: list[str]) -> list[_Line]:
        """Critical findings, then those suspected, then the rest."""
        weight = {label: self._criticality(FineLabel.parse(label).finding) for label in labels}
        listed = [label for label in labels if weight[label] > _INCIDENTAL] or labels
        lines = [_Line(self._phraser.summary(label), [FineLabel.parse(label)]) for label in listed]
        lines.sort(key=lambda line: (-self._criticality(line.labels[0].finding), self._reading_order(line)))
        if suspected:
            lines.insert(sum(weight[label] >= CRITICAL_FROM for label in listed), self._hedge(suspected))
        return lines

    def _deniable(self, finding: str, calls: dict[str, Call]) -> bool:
        """To deny a finding is to deny all its kinds. A broad one, such as opacity, would be read as denying more."""
        kinds = self._lexicon.descendants(finding)
        broad = bool(kinds) and not is_critical(finding, self._lexicon)
        return not broad and all(calls.get(name) is Call.ABSENT for name in (finding, *kinds))

    def _unassessed(self, calls: dict[str, Call]) -> list[str]:
        """In words. The routine ones lead, since a reader takes silence on those for a denial."""
        findings = self._lexicon.findings
        names = [name for name in self._critical if calls.get(name, Call.NOT_ASSESSED) is Call.NOT_ASSESSED]
        placements = [name for name in self._critical if findings[name].type is FindingType.TUBE_LINE_PLACEMENT]
        together = placements if len(placements) > 1 and set(placements) <= set(names) else []
        named = [
            name for name in names if set(names).isdisjoint(self._lexicon.ancestors(name)) and name not in together
        ]
        named.sort(key=lambda name: (name not in ROUTINE, findings[name].is_equipment))
        return [findings[name].phrase for name in named] + [_ALL_PLACEMENTS] * bool(together)

    def _hedge(self, findings: list[str]) -> _Line:
        return _Line(self._phraser.hedge(findings), self._labels(findings, Status.UNCERTAIN))

    def _labels(self, findings: Iterable[str], status: Status) -> list[FineLabel]:
        return [bare_label(finding, self._lexicon, status) for finding in findings]

    def _criticality(self, finding: str) -> int:
        return self._lexicon.findings[finding].criticality

    def _by_region(self, findings: list[str]) -> list[list[str]]:
        groups: dict[tuple[int, int], list[str]] = {}
        for finding in findings:
            groups.setdefault(self._place[finding][:2], []).append(finding)
        return list(groups.values())

    def _reading_order(self, line: _Line) -> tuple[int, ...]:
        """Region by region; in each, what is there, what may be, and what is not."""
        kind, region, position = max(self._place[label.finding] for label in line.labels)
        return kind, region, (Status.PRESENT, Status.UNCERTAIN, Status.ABSENT).index(line.labels[0].status), position


def _rank(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)


def _sentences(section: Section, lines: list[_Line]) -> list[DraftSentence]:
    return [DraftSentence(section, line.text, [str(label) for label in line.labels]) for line in lines]
