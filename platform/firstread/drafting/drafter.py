"""Assembly: a draft that states every predicted finding, and denies only what was called absent."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from firstread.core.records import Call, DraftSentence, Status
from firstread.drafting.admission import ArchiveSentence
from firstread.drafting.coverage import absent_from_clear_lungs
from firstread.drafting.database import PatternDatabase
from firstread.drafting.decision import Decision
from firstread.drafting.draft import Draft, Line
from firstread.drafting.filling import TemplateFiller
from firstread.drafting.labels import bare_label, denied_with, is_critical, is_incidental
from firstread.drafting.template import NormalTemplate, without_fields
from firstread.drafting.words import SIGNS_OF
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel

ROUTINE = ("cardiomegaly", "consolidation", "edema", "pleural_effusion", "pneumothorax")
"""What a reader expects to see denied, and so takes as absent where a draft is silent."""
_LEAST_USES = 3  # Rarer wordings are too often slips of dictation.
_FIRST_TYPES = ("technical_quality", "tube_line_placement", "tube_line", "device")
_REGIONS = (
    *("heart", "mediastinum", "aorta", "hilum", "lung", "pleura", "costophrenic_angle", "diaphragm", "abdomen"),
    *("bone", "spine", "shoulder", "chest_wall"),
)
_NEGATIVE = Line("None of the assessed findings is detected.")
_ONLY_INCIDENTAL = Line("Only incidental findings are detected.")
_UNTRAINED = Line("This model has too few cases to assess any finding.")


class Drafter:
    def __init__(self, lexicon: Lexicon, database: PatternDatabase, template: NormalTemplate | None = None) -> None:
        self._lexicon, self._database, self._phraser = lexicon, database, database.phraser
        self._filler = TemplateFiller(template, lexicon, self._phraser) if template else None
        self._lung_diseases = absent_from_clear_lungs(lexicon)
        self._place = {
            name: (_rank(finding.type, _FIRST_TYPES), _rank(finding.location, _REGIONS), position)
            for position, (name, finding) in enumerate(lexicon.findings.items())
        }
        self._remembered = lru_cache(maxsize=4096)(self._checked_draft)

    def draft(self, decision: Decision) -> Draft:
        said = tuple(decision.calls.items()), tuple(decision.labels), decision.hedged, decision.missing
        text, sentences = self._remembered(*said)
        return Draft(text, [DraftSentence(s.section, s.text, list(s.labels)) for s in sentences])

    def from_labels(self, decision: Decision) -> Draft:
        """The draft with no sentence from the archive, and no template."""
        return self._assemble(decision, [])

    def agrees(self, text: str, decision: Decision) -> bool:
        """The round trip: whether labelling a text gives back the labels, and denies or doubts only as called."""
        claims, calls = self._phraser.read(without_fields(text)), decision.calls
        return (
            claims.stated == set(decision.labels)
            and claims.doubted == set(decision.hedged)
            and all(calls.get(finding) is Call.ABSENT for finding in claims.denied)
            and (not claims.blanket or all(calls.get(finding) is Call.ABSENT for finding in self._lung_diseases))
        )

    def _checked_draft(
        self, calls: tuple[tuple[str, Call], ...], labels: tuple[str, ...], hedged: tuple[str, ...], missing: str
    ) -> Draft:
        decision = Decision(dict(calls), list(labels), hedged, missing=missing)
        # The archive's sentences were admitted one by one, perhaps by an earlier labeller.
        checked = (draft for draft in self._candidates(decision) if self.agrees(draft.text, decision))
        return next(checked, None) or self.from_labels(decision)

    def _candidates(self, decision: Decision) -> Iterable[Draft]:
        common = [self._commonest[key] for key in (*decision.labels, None) if key in self._commonest]
        retrieved = self._database.nearest_report(decision.labels) + [each for group in common for each in group]
        offered = [sentence for sentence in retrieved if sentence.uses >= _LEAST_USES]
        if self._filler:
            for sentences, in_place in ((offered, True), ([], True), ([], False)):
                said = sorted(self._statements(decision, sentences) + self._hedges(decision), key=self._reading_order)
                impression, otherwise = self._impression(decision), self._nothing_of_note(decision)
                filled = self._filler.fill(decision.calls, said, impression, otherwise, in_place)
                yield self._with_last_line(filled, decision)
        yield self._assemble(decision, offered)

    @cached_property
    def _commonest(self) -> dict[str | None, list[ArchiveSentence]]:
        """The archive's most common sentence for each label and, under None, for each set of routine denials."""
        commonest: dict[str | None, list[ArchiveSentence]] = {}
        for sentence in self._database.sentences:
            group = commonest.setdefault(sentence.label, [])
            if set(sentence.denies) <= set(ROUTINE) and all(sentence.denies != other.denies for other in group):
                group.append(sentence)
        return commonest

    def _assemble(self, decision: Decision, offered: list[ArchiveSentence]) -> Draft:
        lines = self._statements(decision, offered) + self._hedges(decision) + self._denials(decision.calls, offered)
        nothing = [self._nothing_of_note(decision)]
        findings = [line.in_section("findings") for line in sorted(lines, key=self._reading_order) or nothing]
        impression = [line.in_section("impression") for line in self._impression(decision) or nothing]
        parts = (
            f"{part[0].section.upper()}: {' '.join(each.text for each in part)}" for part in (findings, impression)
        )
        return self._with_last_line(Draft("\n".join(parts), findings + impression), decision)

    def _with_last_line(self, draft: Draft, decision: Decision) -> Draft:
        findings, calls = self._lexicon.findings, decision.calls
        unassessed = [name for name in ROUTINE if calls.get(name, Call.NOT_ASSESSED) is Call.NOT_ASSESSED]
        texts = [f"The image leaves out {decision.missing}."] if decision.missing else []
        texts += [f"Not assessed: {', '.join(findings[name].phrase for name in unassessed)}."] if unassessed else []
        added = [Line(text).in_section("impression") for text in texts]
        return Draft("\n".join([draft.text, *texts]), [*draft.sentences, *added])

    def _statements(self, decision: Decision, offered: list[ArchiveSentence]) -> list[Line]:
        """Related findings in one sentence, then the offered sentences that fit, then new ones for the rest."""
        built, unstated = self._phraser.related_statements(decision.labels)
        for sentence in offered:
            if sentence.label in unstated:
                unstated.remove(sentence.label)
                built.append((sentence.text, [sentence.label]))
        missing = {FineLabel.parse(label).finding: label for label in unstated}
        for group in self._by_region(sorted(missing, key=self._place.__getitem__)):
            built += self._phraser.statements([missing[name] for name in group])
        return [Line(text, tuple(map(FineLabel.parse, labels))) for text, labels in built]

    def _hedges(self, decision: Decision) -> list[Line]:
        return [self._hedge(group) for group in self._by_region(decision.hedged)]

    def _denials(self, calls: dict[str, Call], offered: list[ArchiveSentence]) -> list[Line]:
        """The offered denials that the calls support, without repeats, and new ones for the routine findings."""
        lines, denied = [], set[str]()
        for sentence in offered:
            if sentence.denies and all(name not in denied and self._deniable(name, calls) for name in sentence.denies):
                denied.update(sentence.denies)
                lines.append(Line(sentence.text, self._labels(sentence.denies, Status.ABSENT)))
        undenied = [name for name in ROUTINE if name not in denied and self._deniable(name, calls)]
        for group in self._by_region(undenied):
            lines.append(Line(self._phraser.denial(group), self._labels(group, Status.ABSENT)))
        return lines

    def _impression(self, decision: Decision) -> list[Line]:
        """Critical findings, then the hedges, then the rest. Incidental ones and mere signs of another stay out."""
        lexicon = self._lexicon
        listed = [label for label in map(FineLabel.parse, decision.labels) if not is_incidental(label.finding, lexicon)]
        names = {label.finding for label in listed}
        lines = [
            Line(self._phraser.summary(str(label)), (label,))
            for label in listed
            if is_critical(label.finding, lexicon) or not self._is_sign_of_another(label, names, decision)
        ]
        lines.sort(key=lambda line: (-lexicon.findings[line.labels[0].finding].criticality, self._reading_order(line)))
        if decision.hedged:
            critical = sum(is_critical(line.labels[0].finding, lexicon) for line in lines)
            lines.insert(critical, self._hedge(decision.hedged))
        return lines

    def _is_sign_of_another(self, label: FineLabel, listed: set[str], decision: Decision) -> bool:
        causes = listed.intersection(SIGNS_OF.get(label.finding, ()))
        return bool(causes) and str(label) not in self._phraser.related_statements(decision.labels)[1]

    def _nothing_of_note(self, decision: Decision) -> Line:
        if decision.labels:
            return _ONLY_INCIDENTAL
        untrained = set(decision.calls.values()) <= {Call.NOT_ASSESSED} and not decision.missing
        return _UNTRAINED if untrained else _NEGATIVE

    def _deniable(self, finding: str, calls: dict[str, Call]) -> bool:
        """A broad finding, such as opacity, is not denied unasked: it would be read as denying more than its kinds."""
        broad = bool(self._lexicon.descendants(finding)) and not is_critical(finding, self._lexicon)
        return not broad and all(calls.get(name) is Call.ABSENT for name in denied_with(finding, self._lexicon))

    def _hedge(self, findings: Iterable[str]) -> Line:
        return Line(self._phraser.hedge(list(findings)), self._labels(findings, Status.UNCERTAIN))

    def _labels(self, findings: Iterable[str], status: Status) -> tuple[FineLabel, ...]:
        return tuple(bare_label(finding, self._lexicon, status) for finding in findings)

    def _by_region(self, findings: Iterable[str]) -> list[list[str]]:
        groups: dict[tuple[int, int], list[str]] = {}
        for finding in findings:
            groups.setdefault(self._place[finding][:2], []).append(finding)
        return list(groups.values())

    def _reading_order(self, line: Line) -> tuple[int, ...]:
        """Region by region; in each, what is there, what may be, and what is not."""
        first = line.labels[0]
        places = [self._place[label.finding] for label in line.labels]
        kind, region, position = max(places) if first.status is Status.ABSENT else places[0]
        return kind, region, (Status.PRESENT, Status.UNCERTAIN, Status.ABSENT).index(first.status), position


def _rank(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)
