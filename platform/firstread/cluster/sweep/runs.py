"""The record of one training run of a sweep. These records are all that a sweep needs to resume."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError

Point = dict[str, Any]
"""A value for each swept setting."""

Status = Literal["unfinished", "done", "stopped_early", "failed"]
_RECORD = "run.json"


def acts_later(key: str) -> bool:
    """Whether a setting acts only after pretraining, where no AUC can show it."""
    return key.startswith(("labels.", "drafts."))


def pretraining_part(point: Point) -> Point:
    return {key: value for key, value in point.items() if not acts_later(key)}


class Scores(msgspec.Struct):
    epoch: int
    seen: float | None
    withheld: float | None
    location: float | None

    @property
    def auc(self) -> float | None:
        """What trials are ranked by: seen and withheld findings count equally, however many there are of each."""
        known = [value for value in (self.seen, self.withheld) if value is not None]
        return sum(known) / len(known) if known else None

    @classmethod
    def reported(cls, message: Mapping[str, Any]) -> "Scores":
        return cls(message["epoch"], message["val_auc"], message.get("val_withheld_auc"), message.get("val_location"))


class DraftScores(msgspec.Struct):
    f1: float | None
    ruled_out: float | None
    false_denials: float | None


class Run(msgspec.Struct):
    id: str
    """PRETRAINING, or with later stages PRETRAINING-REST: digests of the data and settings that they depend on."""
    point: Point
    repeat: int
    """Added to the seed."""
    study: str = ""
    """The Optuna search that proposed the point."""
    status: Status = "unfinished"
    history: list[Scores] = []
    kept: Scores | None = None
    """The scores of the epoch whose weights the run keeps."""
    drafts: DraftScores | None = None
    """Only in a sweep of later settings."""
    withheld_findings: list[str] = []
    left_out: list[str] = []
    """Findings with too few validation cases to join the mean."""
    test_sets: dict[str, float | None] = {}
    """Mean AUC, by the fingerprint of each outside set."""
    error: str | None = None

    @property
    def pretraining(self) -> str:
        """Runs that differ only in later settings share it, and its folder."""
        return self.id.partition("-")[0]

    def score(self, name: str) -> float | None:
        """A figure of Scores or of DraftScores."""
        return getattr(self.drafts if name in DraftScores.__struct_fields__ else self.kept, name, None)

    def add(self, scores: Scores) -> None:
        """A resumed run may repeat an epoch."""
        self.history = [earlier for earlier in self.history if earlier.epoch < scores.epoch] + [scores]

    def save(self, out: str) -> None:
        storage.write_json(storage.join(run_folder(out, self.id), _RECORD), msgspec.to_builtins(self))


def run_folder(out: str, run_id: str) -> str:
    return storage.join(out, "runs", run_id)


def load_run(out: str, run_id: str) -> Run:
    location = storage.join(run_folder(out, run_id), _RECORD)
    try:
        return msgspec.convert(storage.read_json(location), Run)
    except msgspec.ValidationError as error:
        raise FirstreadError(f"{location} is not a run's record: {error}.") from None


def load_runs(out: str) -> dict[str, Run]:
    names = (name.partition("/") for name in storage.list_files(storage.join(out, "runs")))
    return {run_id: load_run(out, run_id) for run_id, _, rest in names if rest == _RECORD}
