"""What a model's calibration films looked like, and what it said of them. It holds aggregates, and no film's values."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec
import numpy as np

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.records import Call
from firstread.core.storage import Location
from firstread.drafting import CallRule
from firstread.images.statistics import STATISTICS

FILE = "reference.json"
KEPT = "_references"
"""Beside stored readings, the folder with the reference of each model that made some."""
_MOST_BINS, _FEWEST_IN_BIN = 20, 5


class Distribution(msgspec.Struct, frozen=True):
    cuts: list[float]
    shares: list[float]
    """Of the films at or below each cut."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Distribution":
        bins = min(_MOST_BINS, len(values) // _FEWEST_IN_BIN)
        # Rounded, so that a cut is no film's own value.
        cuts = sorted({float(f"{cut:.3g}") for cut in np.quantile(values, np.arange(1, bins) / bins)} if bins else ())
        return cls(cuts, [round(float(np.mean(values <= cut)), 4) for cut in cuts])


class Errors(msgspec.Struct, frozen=True):
    """One finding's calls against its truth, in films."""

    cases: int
    denied: int
    """Cases that were called absent."""
    stated: int
    """Cases that were called present."""
    non_cases: int
    false_alarms: int
    auc: float | None

    @classmethod
    def of(cls, truth: np.ndarray, probabilities: np.ndarray, present: np.ndarray, absent: np.ndarray) -> "Errors":
        # SciPy takes longer to import than a model takes to load.
        from firstread.metrics.classification import auc

        has, lacks, area = truth == 1, truth == 0, auc(truth, probabilities)
        cells = has, has & absent, has & present, lacks, lacks & present
        cases, denied, stated, non_cases, false_alarms = (int(cell.sum()) for cell in cells)
        return cls(cases, denied, stated, non_cases, false_alarms, None if area is None else round(area, 4))


class FindingReference(msgspec.Struct, frozen=True):
    scores: Distribution
    present: float
    absent: float
    """The shares of the films with each of these calls."""
    errors: Errors

    @classmethod
    def of(cls, scores: np.ndarray, present: np.ndarray, absent: np.ndarray, truth: np.ndarray) -> "FindingReference":
        rates = [round(float(calls.mean()), 4) for calls in (present, absent)]
        return cls(Distribution.of(scores), rates[0], rates[1], Errors.of(truth, scores, present, absent))


class Reference(msgspec.Struct, frozen=True):
    films: int
    patients: int
    statistics: dict[str, Distribution]
    findings: dict[str, FindingReference]
    """Those that the model assesses."""
    critical: list[str]

    @classmethod
    def of(
        cls,
        statistics: Iterable[Mapping[str, float]],
        probabilities: np.ndarray,
        truth: np.ndarray,
        patients: Sequence[str] | np.ndarray,
        rule: CallRule,
    ) -> "Reference":
        """From each film's `image_statistics`, and its calibrated probabilities and truth in the rule's order."""
        measured = np.array([[film[name] for name in STATISTICS] for film in statistics]).reshape(-1, len(STATISTICS))
        calls, findings = rule.calls(probabilities), {}
        for column, name in enumerate(rule.findings):
            if name in rule.thresholds and len(calls):
                present, absent = (calls[:, column] == call for call in (Call.PRESENT, Call.ABSENT))
                findings[name] = FindingReference.of(probabilities[:, column], present, absent, truth[:, column])
        described = {name: Distribution.of(values) for name, values in zip(STATISTICS, measured.T, strict=True)}
        return cls(len(measured), len(set(patients)), described, findings, list(rule.critical))

    def save(self, folder: Location, name: str = FILE) -> None:
        storage.write_json(storage.join(folder, name), msgspec.to_builtins(self))

    @classmethod
    def load(cls, folder: Location, name: str = FILE) -> "Reference | None":
        """None for a model that has none, such as one stored by release 0.2.0."""
        if not storage.exists(file := storage.join(folder, name)):
            return None
        try:
            return msgspec.json.decode(storage.read_bytes(file), type=cls)
        except msgspec.DecodeError:
            raise DamagedFile(file, "Copy it again from the model's folder.") from None


def keep_reference(model: Location, model_id: str, readings: Location) -> None:
    """Copies a model's reference into a folder of its readings, so that `monitor` needs nothing else."""
    if reference := Reference.load(model):
        reference.save(storage.join(readings, KEPT), f"{model_id}.json")


def kept_reference(readings: Location, model_id: str) -> Reference | None:
    return Reference.load(storage.join(readings, KEPT), f"{model_id}.json")
