"""What a run would make of its tables, what its model could assess, and how long it would take."""

from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from firstread.core.threads import available_cores
from firstread.datasets.files import NO_ROW, LeftOut
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.shards import Shards, Summary
from firstread.datasets.splits import SPLITS
from firstread.drafting.evidence import expected_not_assessed
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import check_training_inputs, cross_fits
from firstread.pipeline.prepare import surveyed
from firstread.pipeline.sharding import describe_use, require_every_split, write_left_out
from firstread.pipeline.start import continued
from firstread.settings import Settings

_ROWS_SHOWN = 8
_FEW_ASSESSED = 5


@dataclass(frozen=True)
class Outlook:
    summary: Summary
    notes: list[str]
    left_out: list[LeftOut]
    assessable: list[str]
    """The findings with cases enough to be assessed, if the model learns them well."""
    findings: int
    preset: str
    seconds: dict[str, float]
    """Expected on this machine, by stage."""

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {"row": row.row, "reason": row.reason, "detail": row.detail} | ({"table": row.table} if row.table else {})
            for row in self.left_out
        ]
        expected = {stage: round(seconds, 1) for stage, seconds in self.seconds.items()}
        ours = {"notes": self.notes, "left_out_rows": rows, "assessable": self.assessable}
        return self.summary.to_dict() | ours | {"preset": self.preset, "expected_s": expected}

    def lines(self) -> Iterator[str]:
        summary = self.summary
        yield describe_use(summary)
        yield "Patients: " + ", ".join(f"{count:,} {split}" for split, count in summary.patients.items()) + "."
        yield from self.notes
        if self.left_out:
            yield "\nLeft out (--left-out FILE lists every row):"
            yield from self._left_out_lines()
        width = max(map(len, ["Cases", *summary.cases]))
        yield f"\n{'Cases':{width}}" + "".join(f"{split:>9}" for split in SPLITS)
        for finding, counts in summary.cases.items():
            yield f"{finding:{width}}" + "".join(f"{counts[split]:9,}" for split in SPLITS)
        yield f"\n{self._verdict()}"
        prepare, train = (_roughly(seconds) for seconds in self.seconds.values())
        yield f"\nExpected on this machine, with the {self.preset} preset: {prepare} to prepare, {train} to train."

    def _verdict(self) -> str:
        remedy = "More studies would help, and so would a table of labels or a higher data.val_fraction."
        if not self.assessable:
            return (
                f"A model trained on this can assess none of its {self.findings} findings, since none has enough "
                f"cases to validate. Its drafts would state nothing and deny nothing. {remedy}"
            )
        most = f"at most {len(self.assessable)} of its {self.findings} findings: {', '.join(self.assessable)}"
        if len(self.assessable) < _FEW_ASSESSED:
            return f"A model trained on this can assess little, {most}. The others have too few cases. {remedy}"
        return f"A model trained on this can assess {most}. Each must still beat chance on the validation patients."

    def _left_out_lines(self) -> Iterator[str]:
        groups: dict[tuple[str, str], list[int]] = {}
        for row in self.left_out:
            # A detail that names another row is that row's alone.
            detail = "" if " row " in row.detail else row.detail
            cause = f"{row.reason} ({detail.rstrip('.')})" if detail else row.reason
            groups.setdefault((cause, row.table), []).append(row.row)
        for (cause, table), numbers in sorted(groups.items(), key=lambda group: -len(group[1])):
            shown = ", ".join(map(str, numbers[:_ROWS_SHOWN])) + (", ..." if numbers[_ROWS_SHOWN:] else "")
            rows = f": {'rows' if numbers[1:] else 'row'} {shown}{table and f' of {table}'}"
            yield f"{len(numbers):9,}  {cause}{'' if NO_ROW.rstrip('.') in cause else rows}"


def check_datasets(datasets: Datasets, settings: Settings, executor: Executor, listing: str | None = None) -> Outlook:
    """Decodes every image as `prepare` does, and raises where it would. `listing` gets the rows left out."""
    settings = continued(settings)
    check_training_inputs(settings, len(dataset_list(datasets)))
    with TemporaryDirectory() as scratch:
        (shards, left_out, decoding_s), notes = surveyed(
            datasets, settings.data, executor, scratch, settings.start_from
        )
        if listing:
            write_left_out(listing, left_out)
        require_every_split(summary := shards.summary)
        assessable, findings = _assessable(shards, settings), len(shards.lexicon().findings)

    from firstread.pipeline.estimate import training_seconds

    seconds = {"prepare": decoding_s / available_cores(), "train": training_seconds(settings, summary, findings)}
    return Outlook(summary, [*notes, *summary.notes], left_out, assessable, findings, settings.preset, seconds)


def _assessable(shards: Shards, settings: Settings) -> list[str]:
    findings = list(shards.lexicon().findings)
    train, val = (shards.annotations(split).truth(findings) for split in ("train", "val"))
    ids = shards.column("val", "patient_id").to_pylist()
    if cross_fits(shards.summary, settings):
        ids, val = ids + shards.column("train", "patient_id").to_pylist(), np.concatenate([val, train])
    patients = np.unique(ids, return_inverse=True)[1]
    counts = {
        name: (len(set(patients[truth == 1])), len(set(patients[truth == 0])))
        for name, truth in zip(findings, val.T, strict=True)
    }
    cases = dict(zip(findings, (train == 1).sum(0).tolist(), strict=True))
    lacking = expected_not_assessed(cases, counts, settings.drafts)
    return [name for name in findings if name not in lacking]


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return "a minute or less"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:,.0f} hours"
