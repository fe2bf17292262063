"""From a model and its examples to metrics.json, report.html and the files of patient data beside them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.files import LeftOut
from firstread.evaluation.drafts import SYSTEMS, score_drafts
from firstread.evaluation.examples import Examples
from firstread.evaluation.files import GALLERY, LEFT_OUT, METRICS, PREDICTIONS, REPORT
from firstread.evaluation.findings import Outcomes, Threshold, repeated_parents, score_findings, thresholds_from
from firstread.evaluation.gallery import write_gallery
from firstread.evaluation.observer import Observer
from firstread.evaluation.pages import write_page
from firstread.evaluation.regions import FIGURES, Located, score_regions
from firstread.evaluation.sample import Sample, take_sample
from firstread.evaluation.subgroups import MIN_PATIENTS, score_subgroups
from firstread.inference.reader import Observation
from firstread.metrics.bootstrap import RESAMPLES
from firstread.metrics.classification import MIN_CASES

FROM_REPORTS = "reports, as read by firstread's labeller"


@dataclass
class Task:
    """What to score a model on."""

    split: str
    examples: Examples
    sources: dict[str, str]
    """Each finding to score, in the order of the examples' truth, and where that truth comes from."""
    by: Sequence[str] = ()
    validation: Examples | None = None
    """Chooses thresholds."""
    keep_thresholds: Collection[str] = ()
    """Findings whose threshold stays the model's."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _counted(left_out: list[LeftOut]) -> dict[str, int]:
    return dict(Counter(row.reason.value for row in left_out).most_common())


def _grounding(
    regions: list[Located], validation: list[Located], observer: Observer, thresholds: dict[str, Threshold]
) -> dict[str, Any]:
    return {"grounding": score_regions(regions, validation, observer.scale, thresholds)} if regions else {}


def _drafts(observer: Observer, sample: Sample, outcomes: Outcomes) -> dict[str, Any]:
    if not observer.reader or not sample.for_drafts:
        return {}
    core, fine = map(np.array, zip(*sample.for_drafts, strict=True))
    unused = np.empty(0)
    observation = Observation(observer.reader.findings, core, fine, unused, unused, unused, unused)
    reports = [facts.report or "" for facts in sample.facts]
    return {"drafts": score_drafts(observer.reader, observation, reports, patients=outcomes.patients)}


def _scores(
    observer: Observer, task: Task, sample: Sample, thresholds: dict[str, Threshold], validation: list[Located]
) -> dict[str, Any]:
    outcomes = sample.outcomes()
    outcomes = outcomes.only(
        [name for name, truth in zip(sample.findings, outcomes.truth.T, strict=True) if truth.max() >= 0]
    )
    recognition = score_findings(outcomes, thresholds, repeated_parents(outcomes, observer.lexicon))
    for name, entry in recognition["findings"].items():
        seen = observer.seen.intersection(observer.members[name])
        entry |= {"truth": task.sources[name], "seen": bool(seen), "calibrated": name in observer.calibrated}
    grounding = _grounding(sample.regions(), validation, observer, thresholds)
    headline = {
        name: value
        for name, value in grounding.get("grounding", {}).items()
        if name.removesuffix("_interval") in FIGURES
    }
    subgroups = score_subgroups(
        outcomes,
        thresholds,
        findings=recognition["in_mean"],
        views=[facts.view for facts in sample.facts],
        columns={column: [facts.groups[column] for facts in sample.facts] for column in task.by},
        grounding=lambda rows: _grounding(sample.regions(rows), validation, observer, thresholds),
    )
    drafts = _drafts(observer, sample, outcomes)
    return {**outcomes.counts(), **headline, **recognition, **grounding, "subgroups": subgroups, **drafts}


def _write_patient_data(out: Location, sample: Sample, left_out: list[LeftOut]) -> None:
    header = [
        "image",
        "patient_id",
        *(f"{name}_{part}" for name in sample.findings for part in ("truth", "probability")),
    ]
    rows = (
        [
            facts.image,
            facts.patient,
            *(cell for t, p in zip(truth, scores, strict=True) for cell in (t if t >= 0 else None, p)),
        ]
        for facts, truth, scores in zip(sample.facts, sample.truth, sample.probabilities, strict=True)
    )
    write_csv(storage.join(out, PREDICTIONS), header, rows)
    if left_out:
        write_csv(storage.join(out, LEFT_OUT), LeftOut._fields, sorted(left_out))
    else:
        storage.remove(storage.join(out, LEFT_OUT))


def score(observer: Observer, task: Task, out: Location) -> dict[str, Any]:
    """Write all the files into `out`, metrics.json last, and return what that holds."""
    sample = take_sample(observer, task.examples, list(task.sources))
    left_out = [*task.left_out, *sample.left_out]
    if not sample.facts:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in _counted(sample.left_out).items())
        raise FirstreadError(
            f"None of the {task.split} images can be scored: {reasons}. {sample.left_out[0].detail}".strip()
        )

    thresholds, validation = dict(observer.thresholds), []
    if task.validation:
        chosen_on = take_sample(observer, task.validation, sample.findings)
        chosen = thresholds_from(chosen_on.outcomes())
        thresholds |= {name: threshold for name, threshold in chosen.items() if name not in task.keep_thresholds}
        validation = chosen_on.regions()
        left_out += chosen_on.left_out

    scores = _scores(observer, task, sample, thresholds, validation)
    notes = list(task.notes)
    if scores["in_mean"] and scores["min_cases"] < MIN_CASES:
        notes.append(
            f"No finding has {MIN_CASES} patients with it and {MIN_CASES} without. The means cover every finding "
            "that has both, and are too uncertain to rely on."
        )
    manifest = observer.model.manifest
    metrics = {
        "model": {"id": manifest.id, "kind": manifest.kind, "synthetic": manifest.synthetic},
        "split": task.split,
        "truth": "; ".join(dict.fromkeys(task.sources.values())),
        "resamples": RESAMPLES,
        "notes": notes,
        "left_out": _counted(left_out),
        task.split: scores,
    }
    storage.remove(storage.join(out, METRICS))
    _write_patient_data(out, sample, left_out)
    write_gallery(storage.join(out, GALLERY), observer, task.examples, sample, thresholds)
    shown = {"split": task.split, "systems": SYSTEMS, "min_patients": MIN_PATIENTS, "left_out_file": LEFT_OUT}
    write_page(storage.join(out, REPORT), "report.html", metrics=metrics, **shown)
    storage.write_json(storage.join(out, METRICS), metrics)
    return metrics
