"""What validation decides once training is done: the calibration, the calls' thresholds, sides and triage."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np
from safetensors.numpy import load

from firstread.core import storage
from firstread.datasets.annotations import Annotations
from firstread.datasets.places import Places, stated_places
from firstread.datasets.shards import Shards
from firstread.drafting import CallRule, DecisionRule, Vocabulary
from firstread.drafting.calls import patient_numbers
from firstread.drafting.sides import MapSummary, SideRule
from firstread.drafting.triage import Triage
from firstread.images.statistics import stored_statistics
from firstread.inference.folder import CALIBRATION, DECISION, TRIAGE, read_manifest
from firstread.inference.reference import Reference
from firstread.metrics.calibration import Calibration
from firstread.pipeline.plan import RANKS, SUMMARY, Plan
from firstread.settings import Settings
from firstread.settings.drafts import DraftSettings

if TYPE_CHECKING:
    from firstread.models.predictor import Predictor

VALIDATION = "validation.safetensors"
MIN_CHILDREN = 50
"""With so many validation patients under 16, a model reads children's films unasked."""

Scores = dict[str, np.ndarray]


def calibrate(
    logits: np.ndarray, findings: Sequence[str], train: Annotations | None, val: Annotations, seen: Sequence[bool]
) -> Calibration:
    """For the model's own site. A finding of which that has no case is calibrated at the site with the most."""
    train = train or Annotations([], [], val.lexicon, val.sites[:0])
    truths, sites = (train.truth(findings), val.truth(findings)), (train.sites, val.sites)
    cases = np.zeros((1 + np.concatenate(sites).max(), len(findings)))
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


def with_calibration(
    raw: Scores, calibration: Calibration, training_cases: np.ndarray, predictor: "Predictor | None" = None
) -> Scores:
    """From a network's raw scores to those that a `Validation` takes. A reader's `predictor` adds the fine labels."""
    scores = {name: values for name, values in raw.items() if name not in ("logits", "details")}
    scores |= {"probabilities": calibration.probabilities(raw["logits"]), "training_cases": training_cases}
    if predictor:
        fine = predictor.fine_probabilities(scores["probabilities"], raw["details"])
        scores["fine_probabilities"] = np.ascontiguousarray(fine)
    return scores | {name: np.array(values) for name, values in msgspec.structs.asdict(calibration).items()}


def split_annotations(shards: Shards, split: str, rows: np.ndarray) -> Annotations:
    every = shards.annotations(split)
    reports, targets = ([values[row] for row in rows.tolist()] for values in (every.reports, every.targets))
    return Annotations(reports, targets, every.lexicon, every.sites[rows])


class _CallEvidence(NamedTuple):
    """What the calls are validated on."""

    probabilities: np.ndarray
    targets: np.ndarray
    patient_ids: np.ndarray
    sites: np.ndarray


def at_ranks(ranks: np.ndarray, sites: np.ndarray, reference: np.ndarray, reference_sites: np.ndarray) -> np.ndarray:
    """The scores that have these (N, C) ranks, from 0 to 1, among their site's reference scores. 0 for no rank."""
    scores = np.zeros(ranks.shape, dtype=reference.dtype)
    for site in np.intersect1d(sites, reference_sites):
        ordered, rows = np.sort(reference[reference_sites == site], 0), sites == site
        levels = np.linspace(0, 1, len(ordered))
        scores[rows] = np.transpose(
            [np.interp(own, levels, known) for own, known in zip(ranks[rows].T, ordered.T, strict=True)]
        )
    return np.nan_to_num(scores)


class Validation:
    """Films that a network did not learn from, with its scores. `run`, `finetune` and `calibrate` all fit to one."""

    def __init__(
        self,
        shards: Shards,
        findings: Sequence[str],
        scores: Scores,
        vocabulary: Vocabulary | None = None,
        split: str = "val",
        rows: np.ndarray | None = None,
    ) -> None:
        """`scores` are of these `rows` of the split. A fine-tuned model has no vocabulary, and only a `call_rule`."""
        self.shards, self.split, self.rows = shards, split, np.arange(shards.count(split)) if rows is None else rows
        self._findings, self.scores, self._vocabulary = list(findings), scores, vocabulary
        self._known = split_annotations(shards, split, self.rows)
        self.reports, self.sites, self.targets = self._known.reports, self._known.sites, self._known.truth(findings)
        self.patients = np.array(shards.column(split, "patient_id").to_pylist())[self.rows]
        self.cross_fitted: _CallEvidence | None = None

    @classmethod
    def of_run(cls, shards: Shards, plan: Plan) -> "Validation":
        """With the scores that the finished stage gave."""
        network, lexicon = storage.join(plan.labels, "network"), shards.lexicon()
        vocabulary = Vocabulary.from_dict(storage.read_json(storage.join(network, SUMMARY))["vocabulary"], lexicon)
        own = cls(shards, [*lexicon.findings], load(storage.read_bytes(storage.join(network, VALIDATION))), vocabulary)
        if plan.ranks:
            own.cross_fitted = own._training_films(load(storage.read_bytes(storage.join(plan.ranks, RANKS)))["ranks"])
        return own

    def _training_films(self, ranks: np.ndarray) -> _CallEvidence:
        """Each counts as a validation film of the rank that a network which had not seen it gave it."""
        train, patients = self.shards.annotations("train"), self.shards.column("train", "patient_id").to_pylist()
        probabilities = at_ranks(ranks, train.sites, self.scores["probabilities"], self.sites)
        targets, ranked = np.where(np.isnan(ranks), -1, train.truth(self._findings)), ~np.isnan(ranks).all(1)
        return _CallEvidence(*(each[ranked] for each in (probabilities, targets, np.array(patients), train.sites)))

    @property
    def vocabulary(self) -> Vocabulary:
        assert self._vocabulary, "A fine-tuned model has no fine labels."
        return self._vocabulary

    @cached_property
    def _fine_targets(self) -> np.ndarray:
        return self.vocabulary.encode(self.reports)

    @cached_property
    def _places(self) -> Places:
        return stated_places(self._known, self._findings)

    def _evidence(self, settings: DraftSettings, rows: np.ndarray | slice) -> dict[str, Any]:
        films = _CallEvidence(
            self.scores["probabilities"][rows], self.targets[rows], self.patients[rows], self.sites[rows]
        )
        if self.cross_fitted:
            films = _CallEvidence(*map(np.concatenate, zip(films, self.cross_fitted, strict=True)))
        return films._asdict() | {
            "lexicon": self._known.lexicon,
            "findings": self._findings,
            "training_cases": dict(zip(self._findings, self.scores["training_cases"].tolist(), strict=True)),
            "settings": settings,
        }

    def call_rule(self, settings: DraftSettings) -> CallRule:
        return CallRule.fit(**self._evidence(settings, slice(None)))

    def rule(self, settings: DraftSettings, rows: np.ndarray | slice = slice(None)) -> DecisionRule:
        return DecisionRule.fit(
            **self._evidence(settings, rows),
            vocabulary=self.vocabulary,
            fine_probabilities=self.scores["fine_probabilities"][rows],
            fine_targets=self._fine_targets[rows],
            side_rule=self._side_rule(settings, rows),
        )

    def maps(self, rows: np.ndarray | slice = slice(None)) -> MapSummary:
        return MapSummary(*(self.scores[name][rows] for name in MapSummary._fields))

    def _side_rule(self, settings: DraftSettings, rows: np.ndarray | slice) -> SideRule | None:
        """The FFL paper's rule takes sides from the fine labels, and so must a stage that release 0.2.0 finished."""
        if settings.threshold_rule == "paper" or "zone_shares" not in self.scores:
            return None
        return SideRule.fit(
            lexicon=self.vocabulary.lexicon,
            findings=self._findings,
            probabilities=self.scores["probabilities"][rows],
            maps=self.maps(rows),
            truth=self._places.of_rows(rows),
            patients=patient_numbers(self.patients[rows], 0),
            sites=self.sites[rows],
            settings=settings,
        )

    def triage(self, rule: CallRule, settings: DraftSettings, earlier: Triage | None = None) -> Triage:
        own = self.sites == 0
        return Triage.fit(
            lexicon=self._known.lexicon,
            rule=rule,
            calibrated=self.scores["calibrated"].tolist(),
            probabilities=self.scores["probabilities"][own],
            targets=self.targets[own],
            patient_ids=self.patients[own],
            settings=settings,
            earlier=earlier,
        )

    def save(self, local: Path, decision: dict[str, Any], rule: CallRule, triage: Triage) -> None:
        """The model's files that validation decides. The reference is of the site that the probabilities are for."""
        calibration = {name: self.scores[name].tolist() for name in Calibration.__struct_fields__}
        for name, content in ((CALIBRATION, calibration), (DECISION, decision), (TRIAGE, msgspec.to_builtins(triage))):
            storage.write_json(local / name, content)
        own = self.sites == 0
        statistics = stored_statistics(self.shards.pixels(self.split), self.rows[own])
        Reference.of(statistics, self.scores["probabilities"][own], self.targets[own], self.patients[own], rule).save(
            local
        )


def choose_thresholds(shards: Shards, settings: Settings, plan: Plan) -> None:
    validation = Validation.of_run(shards, plan)
    rule = validation.rule(settings.drafts)
    decision = rule.to_dict()
    if validation.cross_fitted:
        decision["cross_fitted_patients"] = len(set(validation.cross_fitted.patient_ids))
    with storage.new_folder(plan.thresholds, marker=DECISION) as local:
        validation.save(local, decision, rule.call_rule, validation.triage(rule.call_rule, settings.drafts))


def validation_notes(decision: dict[str, Any], sites: list[str], start: str | None) -> list[str]:
    """What a reader of the scores should know of the evidence behind the calls, from the stored rule."""

    def listed(names: Sequence[str]) -> str:
        return ", ".join(name.replace("_", " ") for name in names)

    notes = [f"The probabilities are calibrated for the site {sites[0]}."] if sites else []
    if patients := decision.get("cross_fitted_patients"):
        notes.append(
            f"The validation split is small, so the calls were also validated on {patients:,} training patients, "
            "each scored by a network that had not learnt from them."
        )
    if borrowed := list(decision.get("borrowed", ())):
        notes.append(
            f"{sites[0]} has too few cases to validate these, so other sites' cases are used too: {listed(borrowed)}."
        )
    if start:
        assessed = storage.read_json(storage.join(start, DECISION))["thresholds"]
        if lost := [name for name in assessed if name not in decision["thresholds"]]:
            notes.append(
                f"The starting model assessed these, but the new data cannot validate them, so they are not assessed "
                f"now: {listed(lost)}."
            )
    return notes
