"""One pass of a model over a split. Pixels and maps are dropped batch by batch, so memory holds only numbers."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from firstread.core.progress import progress_bar
from firstread.core.threads import mapped_ahead
from firstread.datasets.files import REASON_FOR_REFUSAL, LeftOut, Reason
from firstread.evaluation.examples import Example, Examples, Facts
from firstread.evaluation.observer import Observed, Observer
from firstread.evaluation.outcomes import Outcomes
from firstread.evaluation.regions import Located
from firstread.evaluation.sides import SideCase, side_cases
from firstread.images.view_check import ViewCheck
from firstread.inference.base import in_lanes
from firstread.inference.reader import Observation

BATCH = 32
Batch = Sequence[tuple[int, Example]]


def _observed(observer: Observer, batch: Batch) -> Observed:
    return observer.observe(np.array([example.pixels for _, example in batch]))


@dataclass
class Sample:
    """The images that were read, row for row, and those that were not."""

    findings: list[str]
    indices: list[int] = field(default_factory=list)
    """Each one's place among the examples."""
    facts: list[Facts] = field(default_factory=list)
    truth: list[np.ndarray] = field(default_factory=list)
    probabilities: list[np.ndarray] = field(default_factory=list)
    calls: list[np.ndarray] = field(default_factory=list)
    located: list[list[Located]] = field(default_factory=list)
    for_drafts: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray | None]] = field(default_factory=dict)
    """For each row that has a report, the probabilities of all the model's findings, fine labels and sides."""
    side_cases: list[SideCase] = field(default_factory=list)
    triage: dict[str, list[float]] = field(default_factory=dict)
    """`abnormal` and `urgency`, as far as the model assesses them."""
    left_out: list[LeftOut] = field(default_factory=list)

    def add(self, observer: Observer, batch: Batch, observation: "Observed | None" = None) -> None:
        observation = observation or _observed(observer, batch)
        probabilities = observer.probabilities(observation, self.findings)
        calls = observer.calls(observation, self.findings)
        calls = observer.without_blind_denials(calls, self.findings, [example.cut_off for _, example in batch])
        triage = observer.model.triage.probabilities(observation.findings, observation.probabilities)
        for name, scores in triage.items():
            self.triage.setdefault(name, []).extend(scores.tolist())
        for row, (index, example) in enumerate(batch):
            located = []
            for name, mask in example.regions.items():
                grid, peak = observer.locate(observation, row, name)
                known = name, example.facts.patient, observer.draws(name, calls[row, self.findings.index(name)])
                located.append(Located.measure(*known, grid=grid, peak=peak, mask=mask, scale=observer.scale))
            if observer.reader and isinstance(observation, Observation):
                self.side_cases += side_cases(observer.reader, observation, row, example)
                if (example.facts.report or "").strip():
                    own = observation.probabilities[row, : len(observer.reader.findings)]
                    sides = None if observation.side_probabilities is None else observation.side_probabilities[row]
                    self.for_drafts[len(self.facts)] = own, observation.fine_probabilities[row], sides
            self.indices.append(index)
            self.facts.append(example.facts)
            self.truth.append(example.truth)
            self.probabilities.append(probabilities[row])
            self.calls.append(calls[row])
            self.located.append(located)

    def outcomes(self) -> Outcomes:
        shape = (len(self.facts), len(self.findings))
        truth, scores, calls = (np.array(rows).reshape(shape) for rows in (self.truth, self.probabilities, self.calls))
        return Outcomes(self.findings, truth, scores, calls, np.array([facts.patient for facts in self.facts]))

    def regions(self, chosen: np.ndarray | None = None) -> list[Located]:
        rows = range(len(self.located)) if chosen is None else np.flatnonzero(chosen)
        return [region for row in rows for region in self.located[row]]


def _loaded(examples: Examples) -> Iterator[dict[int, Example | LeftOut]]:
    """Batches by their places. The next is decoded while the model reads this one."""
    batches = [range(start, min(start + BATCH, len(examples))) for start in range(0, len(examples), BATCH)]
    return mapped_ahead(lambda indices: dict(zip(indices, examples.load(indices), strict=True)), batches, 1)


def accepted_examples(
    view_check: ViewCheck, examples: Examples, left_out: list[LeftOut]
) -> Iterator[tuple[int, Example]]:
    """The examples that `predict` would read, each image once. The others join `left_out`."""
    first_with: dict[bytes, Facts] = {}
    with progress_bar("Scoring", len(examples), "images") as bar:
        for loaded in _loaded(examples):
            left_out += [item for item in loaded.values() if isinstance(item, LeftOut)]
            usable = {index: item for index, item in loaded.items() if isinstance(item, Example)}
            pixels = [example.pixels for example in usable.values()]
            verdicts = view_check.verdicts(np.array(pixels)) if pixels else []
            for (index, example), (refusal, cut_off) in zip(usable.items(), verdicts, strict=True):
                facts, digest = example.facts, hashlib.sha256(example.pixels.tobytes()).digest()
                if refusal:
                    left_out.append(facts.left_out(REASON_FOR_REFUSAL[refusal], refusal))
                elif (first := first_with.setdefault(digest, facts)) is not facts:
                    twin = f"row {first.row}" + (f" of {first.table}" if first.table else "")
                    left_out.append(facts.left_out(Reason.DUPLICATE_IMAGE, f"The same pixels as {twin}."))
                else:
                    yield index, example._replace(cut_off=cut_off)
            bar.update(len(loaded))


def take_sample(observer: Observer, examples: Examples, findings: list[str]) -> Sample:
    sample = Sample(findings)
    # Batches are filled after the refusals, so a table and its shards give the model the very same ones.
    accepted = accepted_examples(observer.model.view_check, examples, sample.left_out)
    batches = iter(lambda: list(islice(accepted, BATCH)), [])
    with closing(in_lanes(lambda batch: (batch, _observed(observer, batch)), batches)) as observed:
        for batch, observation in observed:
            sample.add(observer, batch, observation)
    return sample
