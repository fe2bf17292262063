"""One site's examples, and all of a model's figures on them. No figure pools two sites."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from firstread.datasets.files import LeftOut
from firstread.evaluation.drafts import score_drafts
from firstread.evaluation.examples import Examples
from firstread.evaluation.findings import refitted_thresholds, repeated_parents, score_findings, score_refitted
from firstread.evaluation.observer import Observer
from firstread.evaluation.regions import FIGURES, Located, score_regions
from firstread.evaluation.sample import Sample, take_sample
from firstread.evaluation.sides import score_sides
from firstread.evaluation.steadiness import score_steadiness
from firstread.evaluation.subgroups import score_subgroups
from firstread.evaluation.triage import score_triage
from firstread.inference.reader import Observation
from firstread.metrics.classification import MIN_CASES


@dataclass
class Task:
    """What to score a model on, from one site or source."""

    split: str
    examples: Examples
    sources: dict[str, str]
    """Each finding to score, in the order of the examples' truth, and where that truth comes from."""
    by: Sequence[str] = ()
    validation: Examples | None = None
    """Chooses where heat maps are cut, and the refitted thresholds that are shown beside the model's calls."""
    keep_thresholds: Collection[str] = ()
    """Findings that get no refitted threshold."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    site: str = ""


class ScoredSite(NamedTuple):
    task: Task
    sample: Sample
    scores: dict[str, Any]
    """Empty where no image could be scored."""
    left_out: list[LeftOut]

    def context(self) -> dict[str, Any]:
        """What a reader of the scores must know."""
        notes = list(self.task.notes)
        if self.scores["in_mean"] and self.scores["min_cases"] < MIN_CASES:
            notes.append(
                f"No finding has {MIN_CASES} patients with it and {MIN_CASES} without. The means cover every finding "
                "that has both, and are too uncertain to rely on."
            )
        truth = "; ".join(dict.fromkeys(self.task.sources.values()))
        return {"truth": truth, "notes": notes, "left_out": count_reasons(self.left_out)}


def count_reasons(left_out: Iterable[LeftOut]) -> dict[str, int]:
    return dict(Counter(row.reason.value for row in left_out).most_common())


def _drafts(observer: Observer, sample: Sample) -> dict[str, Any]:
    if not observer.reader or not sample.for_drafts:
        return {}
    core, fine, sides = map(np.array, zip(*sample.for_drafts.values(), strict=True))
    unused = np.empty(0)
    observation = Observation(observer.reader.findings, core, fine, unused, unused, unused, unused, sides)
    facts = [sample.facts[row] for row in sample.for_drafts]
    reports, patients = [each.report or "" for each in facts], [each.patient for each in facts]
    return {"drafts": score_drafts(observer.reader, observation, reports, patients=patients)}


def score_sample(
    observer: Observer,
    sample: Sample,
    sources: Mapping[str, str],
    by: Sequence[str],
    validation: Sample | None = None,
    keep_thresholds: Collection[str] = (),
) -> dict[str, Any]:
    """The arguments are as in `Task`."""
    outcomes = sample.outcomes()
    outcomes = outcomes.only(
        [name for name, truth in zip(sample.findings, outcomes.truth.T, strict=True) if truth.max() >= 0]
    )
    recognition = score_findings(outcomes, repeated_parents(outcomes, observer.lexicon))
    refit = [name for name in outcomes.findings if name not in keep_thresholds]
    refitted = score_refitted(outcomes, refitted_thresholds(validation.outcomes().only(refit)) if validation else {})
    for name, entry in recognition["findings"].items():
        entry |= {**observer.standing(name), "refitted": refitted.get(name), "truth": sources[name]}

    validation_regions = validation.regions() if validation else []

    def grounding_of(regions: list[Located]) -> dict[str, Any]:
        return {"grounding": score_regions(regions, validation_regions, observer.scale)} if regions else {}

    grounding = grounding_of(sample.regions())
    headline = {
        name: value
        for name, value in grounding.get("grounding", {}).items()
        if name.removesuffix("_interval") in FIGURES
    }
    subgroups = score_subgroups(
        outcomes,
        findings=recognition["in_mean"],
        views=[facts.view for facts in sample.facts],
        columns={column: [facts.groups.get(column) for facts in sample.facts] for column in by},
        grounding=lambda rows: grounding_of(sample.regions(rows)),
    )
    drafts = _drafts(observer, sample) | ({"sides": score_sides(sample.side_cases)} if sample.side_cases else {})
    ranked = {name: np.array(scores) for name, scores in sample.triage.items()}
    triage = score_triage(outcomes, ranked, observer.model.triage.set_aside_below, observer.lexicon)
    sections = {"subgroups": subgroups, "triage": triage and triage | {"cannot_cover": observer.cannot_cover()}}
    return {**outcomes.counts(), **headline, **recognition, **grounding, **sections, **drafts}


def score_site(observer: Observer, task: Task) -> ScoredSite:
    """Run the model over a task's examples, and write nothing."""
    sample = take_sample(observer, task.examples, list(task.sources))
    left_out = [*task.left_out, *sample.left_out]
    if not sample.facts:
        return ScoredSite(task, sample, {}, left_out)
    validation = take_sample(observer, task.validation, sample.findings) if task.validation else None
    left_out += validation.left_out if validation else []
    scores = score_sample(observer, sample, task.sources, task.by, validation, task.keep_thresholds)
    if steadiness := score_steadiness(observer, task.examples, sample):
        scores["steadiness"] = steadiness
    return ScoredSite(task, sample, scores, left_out)
