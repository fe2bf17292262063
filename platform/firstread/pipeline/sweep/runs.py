"""The record of one training run of a sweep. These records are all that a sweep needs to resume."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from firstread.core import storage
from firstread.core.progress import say

Point = dict[str, Any]
"""A value for each swept setting."""

Status = Literal["unfinished", "done", "stopped_early", "failed"]
LATER_SECTIONS = ("labels.", "drafts.")
_RECORD = "run.json"


def acts_later(key: str) -> bool:
    """Whether a setting acts only after pretraining, where no AUC can show it."""
    return key.startswith(LATER_SECTIONS)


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
    edits: float | None
    precision: float | None
    f1: float | None
    detail_f1: float | None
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
        storage.write_json(_record(out, self.id), msgspec.to_builtins(self))


def run_folder(out: str, run_id: str) -> str:
    return storage.join(out, "runs", run_id)


def load_run(out: str, run_id: str) -> Run:
    stored = msgspec.json.decode(storage.read_bytes(_record(out, run_id)), type=dict)
    # Release 0.2.0 scored drafts by other rules, so its runs are scored again.
    if isinstance(stored.get("drafts"), dict) and "edits" not in stored["drafts"]:
        stored["drafts"] = None
    return msgspec.convert(stored, Run)


def load_runs(out: str) -> dict[str, Run]:
    """Without those whose record is damaged: such a run starts again from its checkpoints."""
    runs = {}
    for run_id, _, rest in (name.partition("/") for name in storage.list_files(storage.join(out, "runs"))):
        if rest == _RECORD:
            try:
                runs[run_id] = load_run(out, run_id)
            except msgspec.DecodeError:
                say(f"{_record(out, run_id)} is damaged, so its run will be repeated.")
    return runs


def _record(out: str, run_id: str) -> str:
    return storage.join(run_folder(out, run_id), _RECORD)
