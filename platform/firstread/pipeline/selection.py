"""The driver's share of `prepare`: which decoded images are used, and the account of those that are not."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from firstread.datasets.annotations import Targets
from firstread.datasets.corrections import Override
from firstread.datasets.files import NO_ROW, REASON_FOR_REFUSAL, REASON_FOR_VIEW, Reason
from firstread.datasets.shards import Summary
from firstread.datasets.splits import SPLITS, Listing, leak, row_name
from firstread.datasets.studies import Studies, StudyImage
from firstread.images.edges import THUMBNAIL_SIZE
from firstread.images.film import Pixels
from firstread.images.tags import is_child
from firstread.images.view_check import ViewCheck
from firstread.pipeline.decoding import TAGGED
from firstread.reports import LabelledReport

_UNFILTERED = (
    "Laterals were not filtered by a frontal-or-lateral check, since the archive has too few to learn one from. "
    "A stray one may be trained on and read. Borrow another model's check with --view-check MODEL."
)
_ROW = {"row": pa.int64(), **dict.fromkeys(("image", "study_id", "patient_id", "view", "split", "report"), pa.string())}
_DECODED = {
    **dict.fromkeys(("width", "height"), pa.int32()),
    **dict.fromkeys(("_labels", "_targets", "_part"), pa.string()),
    **dict.fromkeys(("_offset", "_checksum", "_site"), pa.int64()),
    "_tables": pa.list_(pa.int64()),
    "_child": pa.bool_(),
}
_OURS = ("row", "width", "height")
_OTHER_VIEWS = (*REASON_FOR_VIEW.values(), Reason.LATERAL_PIXELS)


def thumbnails(stored: Iterable[bytes]) -> Pixels:
    return np.frombuffer(b"".join(stored), np.uint8).reshape(-1, THUMBNAIL_SIZE, THUMBNAIL_SIZE)


def index_row(image: StudyImage) -> dict[str, Any]:
    others = {f"their_{name}" if name in _OURS else name: text for name, text in image.cells.items()}
    named = (image.listing.row, image.location, image.study_id, image.patient_id, image.view.value, image.split)
    return others | dict(zip(_ROW, (*named, image.report), strict=True))


class Selection:
    """Takes the parts in the tables' order, so that the first of two identical images is the one kept."""

    def __init__(self, studies: Studies, view_check: ViewCheck, overrides: Sequence[Override]) -> None:
        self.left_out = list(studies.left_out)
        self.digest = hashlib.sha256()
        """Of all that training reads of each used image, in order."""
        names = {name: None for names in dict.fromkeys(tuple(each.cells) for each in studies.images) for name in names}
        others = [
            f"their_{name}" if name in _OURS else name
            for name in (*names, *TAGGED)
            if name not in _ROW or name in _OURS
        ]
        self._blanks = dict.fromkeys(others, "")
        self.schema = pa.schema(_ROW | dict.fromkeys(others, pa.string()) | _DECODED)
        self._studies, self._view_check, self._overrides = studies, view_check, overrides
        self._sites, self._states_splits = studies.sites, studies.states_splits
        self._first_with: dict[bytes, Listing] = {}
        self._used: dict[bytes, StudyImage] = {}
        self._other_views: dict[str, dict[str, str]] = {}
        self._children: set[str] = set()

    def select(self, images: Sequence[StudyImage], notes: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The index rows of a part's usable images."""
        refusals = iter(self._view_check.refusals(thumbnails(n["thumbnail"] for n in notes if not n["reason"])))
        used = []
        for image, note in zip(images, notes, strict=True):
            row = self._blanks | index_row(image)
            row |= {name: note[name] or "" for name in TAGGED if not row[name]}
            if note["reason"]:
                self.leave_out(image, Reason(note["reason"]), note["detail"] or "", row)
                continue
            self._check_leak(image, note["digest"])
            report = LabelledReport.from_json(note["labels"])
            for override in self._overrides:
                report = override.apply(row, report)
            labels = msgspec.json.decode(note["targets"], type=Targets).labels
            if refusal := next(refusals):
                self.leave_out(image, REASON_FOR_REFUSAL[refusal], "", row)
            elif report.status != "ok" and max(labels.values(), default=-1) < 0:
                why = (image.report is not None and report.reason) or ""
                self.leave_out(image, Reason.UNLABELLED, why if image.has_row else NO_ROW)
            elif (first := self._used.setdefault(note["digest"], image)) is not image:
                twin = row_name(first.listing.table, first.listing.row)
                self.leave_out(image, Reason.DUPLICATE_IMAGE, f"The same pixels as {twin}.")
            else:
                used.append(row | self._stored(image, note, report))
                if image.split == "val" and is_child(row["age"]):
                    self._children.add(image.patient_id)
        return used

    def _stored(self, image: StudyImage, note: dict[str, Any], report: LabelledReport) -> dict[str, Any]:
        learnt = {"_labels": report.to_json(), "_targets": note["targets"], "_site": self._sites.index(image.site)}
        learnt["_tables"] = image.tables
        self.digest.update(note["digest"] + msgspec.json.encode([image.split, image.patient_id, learnt]))
        place = {f"_{name}": note[name] for name in ("part", "offset", "checksum")}
        shown = {name: note[name] for name in ("view", "width", "height")}
        return learnt | place | shown | {"_child": is_child(note["age"])}

    def _check_leak(self, image: StudyImage, digest: bytes) -> None:
        """Where the splits are ours, leaving out the second copy is enough."""
        if self._states_splits and (first := self._first_with.setdefault(digest, image.listing)).split != image.split:
            raise leak("image", first, image.listing)

    def leave_out(self, image: StudyImage, reason: Reason, detail: str = "", row: dict[str, Any] | None = None) -> None:
        self.left_out.append(image.left_out(reason, detail))
        if reason in _OTHER_VIEWS:
            view = "other" if reason is Reason.OTHER_VIEW else "lateral"
            self._other_views[image.location] = {name: row[name] for name in TAGGED if row} | {"view": view}

    def other_views(self) -> pa.Table:
        """The laterals and obliques of the studies that are used."""
        used = {image.location for image in self._used.values()}
        rows = [
            self._blanks | index_row(image) | self._other_views[image.location]
            for study in self._studies.by_study()
            if any(image.location in used for image in study.frontals)
            for image in (*study.frontals, *study.other_views)
            if image.location in self._other_views
        ]
        return pa.Table.from_pylist(rows, pa.schema(each for each in self.schema if each.name not in _DECODED))

    def summary(self, notes: list[str]) -> Summary:
        """Without the cases, which are counted from the written indexes."""
        studies, used = self._studies, self._used.values()
        images, by_site = Counter(image.split for image in used), Counter((image.site, image.split) for image in used)
        patients = Counter(split for split, _ in {(image.split, image.listing.patient) for image in used})
        unfiltered = self._view_check.laterals is None and not studies.is_synthetic
        return Summary(
            rows=len(used) + len(self.left_out),
            images={split: images[split] for split in SPLITS},
            patients={split: patients[split] for split in SPLITS},
            left_out=dict(Counter(row.reason.value for row in self.left_out).most_common()),
            cases={},
            synthetic=studies.is_synthetic,
            patient_set=studies.tables[0].patient_set,
            notes=[*notes, _UNFILTERED] if unfiltered else notes,
            other_patient_sets=[table.patient_set for table in studies.tables[1:]],
            split_rule=studies.split_rule,
            kinds=sorted(studies.kinds),
            overrides=[override.credit for override in self._overrides],
            sites={site: {split: by_site[site, split] for split in SPLITS} for site in self._sites if site},
            validation_children=len(self._children),
        )
