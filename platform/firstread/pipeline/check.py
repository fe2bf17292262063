"""What a run would make of an archive, and how long it would take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from firstread.core.threads import available_cores
from firstread.datasets.pairs import read_pairs
from firstread.datasets.splits import SPLITS
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import Executor, LocalExecutor
from firstread.pipeline.prepare import Survey, describe_use, require_every_split, survey, write_left_out
from firstread.settings import Settings

_ROWS_SHOWN = 8
# With less to decode, starting Ray takes longer than it saves.
_MOST_LOCAL_BYTES = 500_000_000


def survey_archive(dataset: str, settings: Settings, executor: Executor, listing: str | None = None) -> Survey:
    """Decodes every image as `prepare` does, and raises where it would. `listing` gets the rows left out."""
    pairs = read_pairs(dataset, settings.data)
    is_small = pairs.image_bytes <= _MOST_LOCAL_BYTES and not settings.cluster.address
    found = survey(pairs, settings.data, LocalExecutor() if is_small else executor)
    if listing:
        write_left_out(listing, found.left_out)
    require_every_split(found.summary)
    return found


@dataclass(frozen=True)
class Outlook:
    found: Survey
    preset: str
    seconds: dict[str, float]
    """Expected on this machine, by stage."""

    @classmethod
    def of(cls, found: Survey, settings: Settings) -> "Outlook":
        from firstread.pipeline.estimate import training_seconds

        cores = available_cores()
        training = training_seconds(settings, found.summary, len(Lexicon.load(settings.data.lexicon).findings))
        return cls(found, settings.preset, {"prepare": found.decoding_seconds / cores, "train": training})

    def to_dict(self) -> dict[str, Any]:
        rows = [{"row": row.row, "reason": row.reason, "detail": row.detail} for row in self.found.left_out]
        expected = {stage: round(seconds, 1) for stage, seconds in self.seconds.items()}
        return self.found.summary.to_dict() | {"left_out_rows": rows, "preset": self.preset, "expected_s": expected}

    def lines(self) -> Iterator[str]:
        summary = self.found.summary
        yield describe_use(summary)
        yield "Patients: " + ", ".join(f"{count:,} {split}" for split, count in summary.patients.items()) + "."
        yield from summary.notes
        if self.found.left_out:
            yield "\nLeft out (--left-out FILE lists every row):"
            yield from self._left_out_lines()
        width = max(map(len, ["Cases", *summary.cases]))
        yield f"\n{'Cases':{width}}" + "".join(f"{split:>9}" for split in SPLITS)
        for finding, counts in summary.cases.items():
            yield f"{finding:{width}}" + "".join(f"{counts[split]:9,}" for split in SPLITS)
        prepare, train = (_roughly(seconds) for seconds in self.seconds.values())
        yield f"\nExpected on this machine, with the {self.preset} preset: {prepare} to prepare, {train} to train."

    def _left_out_lines(self) -> Iterator[str]:
        groups: dict[str, list[int]] = {}
        for row in self.found.left_out:
            # A detail that names another row is that row's alone.
            detail = "" if " row " in row.detail else row.detail
            groups.setdefault(f"{row.reason} ({detail.rstrip('.')})" if detail else row.reason, []).append(row.row)
        for cause, numbers in sorted(groups.items(), key=lambda group: -len(group[1])):
            shown = ", ".join(map(str, numbers[:_ROWS_SHOWN])) + (", ..." if numbers[_ROWS_SHOWN:] else "")
            yield f"{len(numbers):9,}  {cause}: {'rows' if numbers[1:] else 'row'} {shown}"


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return "a minute or less"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:,.0f} hours"
