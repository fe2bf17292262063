"""Two models' passes over one site's images, cut down to the images that both read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from firstread.datasets.files import LeftOut
from firstread.evaluation.comparison.measures import Pairing, Side
from firstread.evaluation.draft_judge import DraftJudge
from firstread.evaluation.examples import Facts, TableExamples
from firstread.evaluation.findings import repeated_parents
from firstread.evaluation.lineage import UNKNOWN, age_band, sex_group
from firstread.evaluation.observer import Observer
from firstread.evaluation.outcomes import ABSENT, CALLS, PRESENT
from firstread.evaluation.sample import Sample, take_sample
from firstread.evaluation.subgroups import BLANK, OTHER, by_column
from firstread.metrics.paired import Paired, paired_ratio

_GROUPED_UNASKED = {"sex": sex_group, "age": age_band}


class Difference(NamedTuple):
    """An image, with the finding on which the models differ most."""

    image: str
    patient_id: str
    finding: str
    truth: int | None
    old_probability: float
    new_probability: float
    old_call: str
    new_call: str
    closer: str
    """Which model lies closer to the truth."""


class Pass(NamedTuple):
    observer: Observer
    sample: Sample
    rows: list[int]
    """Those of its sample that the other model read too."""

    def side(self, findings: list[str]) -> Side:
        outcomes, observer = self.sample.outcomes().rows(np.array(self.rows, int)).only(findings), self.observer
        assessed = [name for name in findings if observer.standing(name)["threshold_from"]]
        return Side(outcomes, assessed, observer.calibrated, observer.model.rule.hedge_from)

    def drafts(self, places: Sequence[int]) -> list[str]:
        reader = self.observer.reader
        assert reader
        scores = (self.sample.for_drafts[self.rows[place]] for place in places)
        return [reader.drafter.draft(reader.decision_rule.decide(*film)).text for film in scores]

    def pointed(self) -> np.ndarray:
        """(2, N): how many of each image's lesions the model's peak lies in, and how many lesions it has."""
        sample, counts = self.sample, []
        for row in self.rows:
            lesions = [
                each for each in sample.located[row] if sample.truth[row][sample.findings.index(each.finding)] == 1
            ]
            counts.append((sum(each.pointed for each in lesions), len(lesions)))
        return np.array(counts).T


@dataclass(frozen=True)
class PairedSample:
    old: Pass
    new: Pass
    by: Sequence[str]

    @classmethod
    def take(cls, old: Observer, new: Observer, examples: TableExamples, children: bool) -> "PairedSample":
        """`examples` were made for the new model. Both get the same truth, of the findings that both know."""
        findings = [name for name in examples.scored.findings if name in old.members]
        scored = replace(examples.scored, findings=findings, with_regions=examples.scored.with_regions & {*findings})
        shared = replace(examples, scored=scored, by=[*dict.fromkeys([*_GROUPED_UNASKED, *examples.by])])
        samples = []
        for observer in (old, new):
            own = replace(
                shared, image_size=observer.model.image_size, children=children or observer.model.reads_children
            )
            samples.append(take_sample(observer, own, findings))
        both = set(samples[0].indices) & set(samples[1].indices)
        rows = [[row for row, index in enumerate(sample.indices) if index in both] for sample in samples]
        return cls(Pass(old, samples[0], rows[0]), Pass(new, samples[1], rows[1]), examples.by)

    @property
    def facts(self) -> list[Facts]:
        return [self.new.sample.facts[row] for row in self.new.rows]

    def left_out(self) -> list[LeftOut]:
        either = (*self.old.sample.left_out, *self.new.sample.left_out)
        return list({(row.table, row.row): row for row in either}.values())

    def read_by_one(self) -> dict[str, int]:
        return {name: len(own.sample.facts) - len(own.rows) for name, own in (("old", self.old), ("new", self.new))}

    def pairing(self) -> Pairing:
        sample, observers = self.new.sample, (self.old.observer, self.new.observer)
        truth = sample.outcomes().truth[self.new.rows]
        findings = [name for name, known in zip(sample.findings, truth.T, strict=True) if known.max() >= 0]
        old, new = self.old.side(findings), self.new.side(findings)
        critical = {name for observer in observers for name in observer.model.rule.critical}
        repeats = repeated_parents(new.outcomes, self.new.observer.lexicon)
        return Pairing(
            old, new, critical, repeats, self._groups(new.outcomes.patients), self._edits() | self._pointing()
        )

    def _groups(self, patients: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
        facts = self.facts
        columns: dict[str, list[Any]] = {"view": [each.view for each in facts]}
        columns |= {name: [named(each.groups[name]) for each in facts] for name, named in _GROUPED_UNASKED.items()}
        columns |= {name: [each.groups[name] for each in facts] for name in self.by}
        groups = {name: by_column(values, patients) for name, values in columns.items()}
        return {
            name: split
            for name, split in groups.items()
            if name in self.by or len(split.keys() - {OTHER, BLANK, UNKNOWN}) > 1
        }

    def _edits(self) -> dict[str, Paired]:
        """The new model's labeller judges both models' drafts."""
        judging, reports = self.new.observer.reader, [each.report or "" for each in self.facts]
        if not judging or not self.old.observer.reader:
            return {}
        read = cache(lambda text: judging.database.phraser.read(text).report)
        if not (places := [place for place, text in enumerate(reports) if text.strip() and read(text).status == "ok"]):
            return {}
        judge = DraftJudge(judging.vocabulary, judging.findings, [read(reports[place]) for place in places])
        counts = np.zeros((3, len(reports)))
        for row, own in enumerate((self.old, self.new)):
            counts[row, places], counts[2, places] = judge.edits([*map(read, own.drafts(places))])
        return {"edits": paired_ratio(*counts)} if counts[2].any() else {}

    def _pointing(self) -> dict[str, Paired]:
        (old, lesions), (new, _) = self.old.pointed(), self.new.pointed()
        return {"pointing_game": paired_ratio(old, new, lesions)} if lesions.any() else {}


def differences(pairing: Pairing, facts: Sequence[Facts]) -> Iterator[tuple[float, Difference]]:
    """For each image on which the models differ, by how much. Opposite calls outrank any gap in probability."""
    findings = pairing.assessed() or pairing.known.findings
    old, new = pairing.old.outcomes.only(findings), pairing.new.outcomes.only(findings)
    opposite = (np.minimum(old.calls, new.calls) == PRESENT) & (np.maximum(old.calls, new.calls) == ABSENT)
    gaps = np.abs(new.probabilities - old.probabilities) + opposite * (1 + np.isin(findings, list(pairing.critical)))
    for row, (film, column) in enumerate(zip(facts, gaps.argmax(axis=1).tolist(), strict=True)):
        if gaps[row, column] > 0:
            truth = int(new.truth[row, column])
            was, now = (round(float(side.probabilities[row, column]), 4) for side in (old, new))
            closer = "" if truth < 0 or was == now else "new" if (now > was) == truth else "old"
            before, after = (CALLS[side.calls[row, column]].value for side in (old, new))
            known = truth if truth >= 0 else None
            yield (
                float(gaps[row, column]),
                Difference(film.image, film.patient, findings[column], known, was, now, before, after, closer),
            )
