"""What the validation split decides once training is done: the calibration, and the calls' thresholds."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from safetensors.numpy import load

from firstread.core import storage
from firstread.datasets.annotations import Annotations
from firstread.datasets.places import stated_places
from firstread.datasets.shards import Shards
from firstread.drafting import CallRule, DecisionRule, Vocabulary
from firstread.drafting.calls import patient_numbers
from firstread.drafting.sides import MapSummary, SideRule
from firstread.images.statistics import stored_statistics
from firstread.inference.folder import CALIBRATION, DECISION, read_manifest
from firstread.inference.reference import Reference
from firstread.metrics.calibration import Calibration
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.settings import Settings
from firstread.settings.drafts import DraftSettings

VALIDATION = "validation.safetensors"


def calibrate(
    logits: np.ndarray, findings: Sequence[str], train: Annotations, val: Annotations, seen: Sequence[bool]
) -> Calibration:
    """For the model's own site. A finding of which that has no case is calibrated at the site with the most."""
    truths, sites = (train.truth(findings), val.truth(findings)), (train.sites, val.sites)
    cases = np.zeros((1 + max(map(np.max, sites)), len(findings)))
    for truth, at in zip(truths, sites, strict=True):
        np.add.at(cases, at, truth == 1)
    chosen = np.where(cases[0] > 0, 0, cases.argmax(0))
    train_truth, val_truth = (
        np.where(at[:, None] == chosen, truth, -1) for truth, at in zip(truths, sites, strict=True)
    )
    return Calibration.fit(logits, val_truth, train_truth, np.array(seen) & cases.any(0))


def inherit_calibration(calibration: Calibration, findings: Sequence[str], unlearnt: np.ndarray, start: str) -> None:
    """Findings of which the new data has no case keep the starting model's scaling, and count as not calibrated."""
    stored = msgspec.convert(storage.read_json(storage.join(start, CALIBRATION)), Calibration)
    scalings = dict(zip(read_manifest(start).findings, zip(stored.slopes, stored.intercepts, strict=True), strict=True))
    for column in np.flatnonzero(unlearnt).tolist():
        if findings[column] in scalings:
            calibration.slopes[column], calibration.intercepts[column] = scalings[findings[column]]


class Validation:
    """The validation split, with the scores that the finished stage gave it."""

    def __init__(self, shards: Shards, plan: Plan) -> None:
        network, val = storage.join(plan.labels, "network"), shards.annotations("val")
        self.scores = load(storage.read_bytes(storage.join(network, VALIDATION)))
        stored = storage.read_json(storage.join(network, SUMMARY))["vocabulary"]
        self.vocabulary = Vocabulary.from_dict(stored, val.lexicon)
        self.reports, self.sites = list(val.reports), val.sites
        self.patients = np.array(shards.column("val", "patient_id").to_pylist())
        self._findings = list(val.lexicon.findings)
        self.targets, self._fine_targets = val.truth(self._findings), self.vocabulary.encode(self.reports)
        self._places = stated_places(val, self._findings)

    def rule(self, settings: DraftSettings, rows: np.ndarray | slice = slice(None)) -> DecisionRule:
        return DecisionRule.fit(
            lexicon=self.vocabulary.lexicon,
            findings=self._findings,
            probabilities=self.scores["probabilities"][rows],
            targets=self.targets[rows],
            vocabulary=self.vocabulary,
            fine_probabilities=self.scores["fine_probabilities"][rows],
            fine_targets=self._fine_targets[rows],
            training_cases=dict(zip(self._findings, self.scores["training_cases"].tolist(), strict=True)),
            settings=settings,
            patient_ids=self.patients[rows].tolist(),
            sites=self.sites[rows],
            side_rule=self._side_rule(settings, rows),
        )

    def _side_rule(self, settings: DraftSettings, rows: np.ndarray | slice) -> SideRule | None:
        """The FFL paper's rule takes sides from the fine labels, and so must a stage that release 0.2.0 finished."""
        if settings.threshold_rule == "paper" or "zone_shares" not in self.scores:
            return None
        return SideRule.fit(
            lexicon=self.vocabulary.lexicon,
            findings=self._findings,
            probabilities=self.scores["probabilities"][rows],
            maps=MapSummary(*(self.scores[name][rows] for name in MapSummary._fields)),
            truth=self._places.of_rows(rows),
            patients=patient_numbers(self.patients[rows], 0),
            sites=self.sites[rows],
            settings=settings,
        )


def choose_thresholds(shards: Shards, settings: Settings, plan: Plan) -> None:
    validation = Validation(shards, plan)
    calibration = {name: validation.scores[name].tolist() for name in Calibration.__struct_fields__}
    rule = validation.rule(settings.drafts)
    with storage.new_folder(plan.thresholds, marker=DECISION) as local:
        storage.write_json(local / CALIBRATION, calibration)
        storage.write_json(local / DECISION, rule.to_dict())
        probabilities, truth = validation.scores["probabilities"], validation.targets
        reference_of(shards, probabilities, truth, rule.call_rule).save(local)


def reference_of(shards: Shards, probabilities: np.ndarray, truth: np.ndarray, rule: CallRule) -> Reference:
    """Of the validation films of the model's own site, which its probabilities are for."""
    own = np.flatnonzero(shards.column("val", "_site").to_numpy() == 0)
    patients = shards.column("val", "patient_id").take(own).to_pylist()
    return Reference.of(stored_statistics(shards.pixels("val"), own), probabilities[own], truth[own], patients, rule)


def validation_notes(decision: dict[str, Any], sites: list[str], start: str | None) -> list[str]:
    """What a reader of the scores should know of the evidence behind the calls, from the stored rule."""

    def listed(names: Sequence[str]) -> str:
        return ", ".join(name.replace("_", " ") for name in names)

    notes = [f"The probabilities are calibrated for the site {sites[0]}."] if sites else []
    if borrowed := list(decision.get("borrowed", ())):
        notes.append(
            f"{sites[0]} has too few cases to validate these, so they rest on other sites' too: {listed(borrowed)}."
        )
    if start:
        assessed = storage.read_json(storage.join(start, DECISION))["thresholds"]
        if lost := [name for name in assessed if name not in decision["thresholds"]]:
            notes.append(
                f"The starting model assessed these, but the new data cannot validate them, so they are not assessed "
                f"now: {listed(lost)}."
            )
    return notes
