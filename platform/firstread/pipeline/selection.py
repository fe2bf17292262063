"""The driver's share of `prepare`: which decoded rows are used, and the account of those that are not."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from firstread.core.records import Status
from firstread.datasets.corrections import Corrections, RadGraphLabels
from firstread.datasets.files import REASON_FOR_REFUSAL, LeftOut, Reason
from firstread.datasets.pairs import Pairs
from firstread.datasets.shards import Summary
from firstread.datasets.splits import SPLITS, leak
from firstread.images.film import Pixels
from firstread.images.view_check import THUMBNAIL_SIZE, ViewCheck
from firstread.reports import LabelledReport

_UNFILTERED = (
    "Laterals were not filtered by a frontal-or-lateral check, since the archive has too few to learn one from. "
    "A stray one may be trained on and read. Borrow another model's check with --view-check MODEL."
)


def thumbnails(stored: Iterable[bytes]) -> Pixels:
    return np.frombuffer(b"".join(stored), np.uint8).reshape(-1, THUMBNAIL_SIZE, THUMBNAIL_SIZE)


class Selection:
    """Takes the parts in the archive's order, so that the first of two identical images is the one kept."""

    def __init__(self, pairs: Pairs, view_check: ViewCheck, overrides: list[RadGraphLabels | Corrections]) -> None:
        self.left_out = list(pairs.left_out)
        self.digest = hashlib.sha256()
        """Of each used image's pixels, labels, patient and split, in order."""
        self._pairs, self._view_check, self._overrides = pairs, view_check, overrides
        self._first_with: dict[bytes, tuple[int, str]] = {}
        self._used: dict[bytes, int] = {}
        self._images: Counter[str] = Counter()
        self._patients: dict[str, set[str]] = {split: set() for split in SPLITS}
        self._cases: dict[str, Counter[str]] = defaultdict(Counter)
        self._synthetic = False

    def select(self, rows: list[dict[str, Any]], notes: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The index rows of a part's usable images."""
        refusals = iter(self._view_check.refusals(thumbnails(n["thumbnail"] for n in notes if not n["reason"])))
        used = []
        for row, note in zip(rows, notes, strict=True):
            if note["reason"]:
                self._leave_out(row, Reason(note["reason"]), note["detail"] or "")
                continue
            self._check_leak(row, note["digest"])
            report = LabelledReport.from_json(note["labels"])
            for override in self._overrides:
                report = override.apply(row[override.key], report)
            if refusal := next(refusals):
                self._leave_out(row, REASON_FOR_REFUSAL[refusal], "")
            elif report.status != "ok":
                self._leave_out(row, Reason.UNLABELLED, report.reason or "")
            elif (first := self._used.setdefault(note["digest"], row["row"])) != row["row"]:
                self._leave_out(row, Reason.DUPLICATE_IMAGE, f"The same pixels as row {first}.")
            else:
                self._count(row, report)
                stored = {"_labels": report.to_json(), "_part": note["part"], "_offset": note["offset"]}
                self.digest.update(note["digest"] + f"{row['split']} {row['patient_id']} {stored['_labels']}".encode())
                used.append(row | {name: note[name] for name in ("view", "width", "height")} | stored)
        return used

    def _check_leak(self, row: dict[str, Any], digest: bytes) -> None:
        """Where the splits are ours, leaving out the second copy is enough."""
        if self._pairs.states_splits:
            first = self._first_with.setdefault(digest, (row["row"], row["split"]))
            if first[1] != row["split"]:
                raise leak("image", first, (row["row"], row["split"]))

    def _leave_out(self, row: dict[str, Any], reason: Reason, detail: str) -> None:
        self.left_out.append(LeftOut(row["row"], reason, detail, row["image"]))

    def _count(self, row: dict[str, Any], report: LabelledReport) -> None:
        self._images[row["split"]] += 1
        self._patients[row["split"]].add(row["patient_id"])
        self._synthetic |= row.get("synthetic") == "1"
        for finding, status in report.labels.items():
            if status is Status.PRESENT:
                self._cases[finding][row["split"]] += 1

    def summary(self, notes: list[str]) -> Summary:
        unfiltered = self._view_check.head is None and not self._synthetic
        commonest = sorted(self._cases.items(), key=lambda item: (-item[1].total(), item[0]))
        return Summary(
            rows=self._images.total() + len(self.left_out),
            images={split: self._images[split] for split in SPLITS},
            patients={split: len(patients) for split, patients in self._patients.items()},
            left_out=dict(Counter(row.reason.value for row in self.left_out).most_common()),
            cases={finding: {split: counts[split] for split in SPLITS} for finding, counts in commonest},
            synthetic=self._synthetic,
            patient_set=self._pairs.patient_set,
            notes=[*notes, _UNFILTERED] if unfiltered else notes,
        )
