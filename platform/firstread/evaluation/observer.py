"""A model of any kind as evaluation sees it: a probability, a call and a map for each finding that it can name."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

from firstread.core.errors import FirstreadError
from firstread.core.records import Call
from firstread.core.storage import Location
from firstread.core.tables import column_name
from firstread.drafting.cut_off import is_shown
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, NOT_ASSESSED, PRESENT, SUGGESTED
from firstread.evaluation.regions import HEAT, PIXEL_PROBABILITY
from firstread.images.film import Edge
from firstread.inference.base import peaks_of
from firstread.inference.models import load_model
from firstread.inference.reader import Observation, Reader
from firstread.lexicon.descriptions import Description
from firstread.metrics.bootstrap import plain
from firstread.reports.schemes import COLUMNS, Scheme

if TYPE_CHECKING:
    from firstread.inference.finetuned import FinetunedObservation, FinetunedReader

ANY_FINDING = "any_finding"
"""What a mask shows when its table does not say."""

BY_KINDS = "its kinds"

Observed: TypeAlias = "Observation | FinetunedObservation"


class Observer:
    def __init__(self, location: Location, describe: Mapping[str, Description] | None = None) -> None:
        self.model = cast("Reader | FinetunedReader", load_model(location))
        self.reader = self.model if isinstance(self.model, Reader) else None
        self.kind: str = self.model.manifest.kind
        if describe and not self.reader:
            raise FirstreadError(f"--describe needs a model from `firstread run`; this one is a {self.kind}.")
        self._describe = dict(describe or {})
        self.findings = [*self.model.findings, *self._describe]
        self.lexicon = self.model.lexicon
        self.scale = PIXEL_PROBABILITY if self.kind == "segmenter" else HEAT
        self.seen = set(self.model.seen)
        self.calibrated = set(self.model.calibrated)
        self._rule = self.model.rule
        self.thresholds = self._rule.thresholds
        parents = (parent for name in self.thresholds for parent in self._rule.ancestors.get(name, ()))
        self._called = {*self.thresholds, *parents}
        self.members = {name: [name] for name in self.findings}
        """The model's own findings that answer for each name. Some public columns cover several."""
        if self.reader:
            broad = {column_name(column): names for column, names in COLUMNS[Scheme.CHEXPERT].items()}
            self.members = {name: [*names] for name, names in broad.items()} | self.members
            self.members[ANY_FINDING] = sorted(self.seen) or self.findings

    def _follows_kinds(self, name: str) -> bool:
        """Whether a name without a threshold is still called, through the narrower findings that it covers."""
        return name not in self.thresholds and not self._called.isdisjoint(self.members[name])

    def _why_not_assessed(self, name: str) -> str:
        return "only described" if name in self._describe else self._rule.not_assessed.get(name, "no threshold")

    def standing(self, name: str) -> dict[str, Any]:
        """How the model comes to its calls of a finding, or why it makes none."""
        source = "model" if name in self.thresholds else BY_KINDS if self._follows_kinds(name) else None
        return {
            "threshold": plain(self.thresholds.get(name)),
            "rule_out": plain(self._rule.rule_outs.get(name)),
            "threshold_from": source,
            "not_assessed": None if source else self._why_not_assessed(name),
            "seen": not self.seen.isdisjoint(self.members[name]),
            "calibrated": name in self.calibrated,
            "unchecked": name in self._rule.unchecked,
        }

    def cannot_cover(self) -> list[str]:
        """The critical findings that `abnormal` and `urgency` say nothing of."""
        unknown = [] if isinstance(self.model, Reader) else self.model.unknown_critical
        return [name for name in self._rule.critical if name not in self.thresholds] + unknown

    def model_entry(self) -> dict[str, Any]:
        """What metrics.json says of the model itself, whatever it is scored on."""
        manifest, findings, triage = self.model.manifest, self.model.findings, self.model.triage
        return {
            "id": manifest.id,
            "kind": manifest.kind,
            "synthetic": manifest.synthetic,
            "assessed": [name for name in findings if name in self.thresholds],
            "not_assessed": {name: self._why_not_assessed(name) for name in findings if name not in self.thresholds},
            "never_absent": [name for name in self.thresholds if not self._rule.rule_outs.get(name)],
            "called_by_kinds": [name for name in findings if self._follows_kinds(name)],
            "critical": self._rule.critical,
            "unchecked": [*self._rule.unchecked, *triage.unchecked],
            "triage": {"assessed": sorted(triage.assessed), "not_assessed": triage.not_assessed},
            "validation_notes": manifest.training.get("validation_notes", []),
        }

    def observe(self, pixels: np.ndarray) -> Observed:
        return self.reader.observe(pixels, describe=self._describe) if self.reader else self.model.observe(pixels)

    def _columns(self, observation: Observed, name: str) -> list[int]:
        return [observation.findings.index(member) for member in self.members[name]]

    def probabilities(self, observation: Observed, names: list[str]) -> np.ndarray:
        """(N, len(names)). A name that covers several findings gets the highest of theirs."""
        found = np.empty((len(observation.probabilities), len(names)), np.float32)
        for column, name in enumerate(names):
            found[:, column] = observation.probabilities[:, self._columns(observation, name)].max(axis=1)
        return found

    def calls(self, observation: Observed, names: list[str]) -> np.ndarray:
        """The calls that `predict` makes, (N, len(names)), in the codes of `outcomes`."""
        return self.calls_of(observation.findings, observation.probabilities, names)

    def calls_of(self, findings: list[str], scores: np.ndarray, names: list[str]) -> np.ndarray:
        made = self._rule.calls(scores)
        named = [made == call for call in (Call.PRESENT, Call.INDETERMINATE, Call.ABSENT)]
        every = np.select(named, [PRESENT, INDETERMINATE, ABSENT], NOT_ASSESSED)
        for codes, *film in zip(every, made, scores.tolist(), strict=True):
            calls, probabilities = (dict(zip(findings, row, strict=True)) for row in film)
            for name in self._rule.worth_a_look(calls, probabilities):
                columns = [findings.index(each) for each in (name, *self._rule.ancestors.get(name, ()))]
                codes[columns] = np.minimum(codes[columns], SUGGESTED)
        found = np.empty((len(every), len(names)), np.int8)
        for column, name in enumerate(names):
            found[:, column] = every[:, [*map(findings.index, self.members[name])]].min(axis=1)
        return found

    def without_blind_denials(
        self, calls: np.ndarray, names: list[str], cuts: Sequence[Collection[Edge]]
    ) -> np.ndarray:
        """`calls` as `predict` makes them of films whose edges cut into the lungs."""
        kept = calls.copy()
        for codes, cut_off in zip(kept, cuts, strict=True):
            if cut_off:
                blind = np.array(
                    [not all(is_shown(each, cut_off, self.lexicon) for each in self.members[name]) for name in names]
                )
                codes[blind & (codes == ABSENT)] = NOT_ASSESSED
        return kept

    def draws(self, name: str, call: int) -> bool:
        """Whether a map counts as drawn: a mask always, and a heat map where the finding is present or never called."""
        return self.scale is not HEAT or call == PRESENT or self._called.isdisjoint(self.members[name])

    def locate(self, observation: Observed, row: int, name: str) -> tuple[np.ndarray, np.ndarray]:
        """One image's map and its peak. The maps of several findings are mixed in proportion to their probabilities."""
        maps = observation.heat_maps
        if not isinstance(observation, Observation) and observation.masks is not None:
            maps = observation.masks
        columns = self._columns(observation, name)
        if len(columns) == 1:
            return maps[row, columns[0]], observation.peaks[row, columns[0]]
        mixed = np.average(maps[row, columns], axis=0, weights=observation.probabilities[row, columns] + 1e-12)
        return mixed, peaks_of(mixed[None, None])[0, 0]
