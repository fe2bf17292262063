"""A labelled table as fine-tuning reads it: the patients drawn, their images decoded, and the unusable left out."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.progress import progress_bar, say
from firstread.datasets.files import REASON_FOR_REFUSAL, LeftOut, Reason
from firstread.datasets.label_cells import finding_name
from firstread.datasets.labelled import Case, LabelledSet
from firstread.datasets.shards import StoredPixels, write_part
from firstread.evaluation.examples import Example, TableExamples, Truth
from firstread.images.view_check import UNFAMILIAR, ViewCheck
from firstread.pipeline.decoding import rows_per_part
from firstread.pipeline.executor import Executor
from firstread.reports import Labeller
from firstread.settings.finetune import Kind
from firstread.training.finetuning import LabelledFilms

UNNAMED = "lesion"
"""What masks show when neither their table nor the user says."""
_VIEW_CHECK_FILMS = 500


def draw_patients(patients: Sequence[str], fraction: float, seed: int) -> set[str]:
    """At least one patient. Whatever the rows' order, a smaller fraction's patients are among a larger one's."""
    everyone = sorted(set(patients))
    count = math.ceil(Fraction(str(fraction)) * len(everyone))
    return {everyone[place] for place in np.random.default_rng(seed).permutation(len(everyone))[:count]}


def truth_to_learn(kind: Kind, labelled: LabelledSet, asked: Sequence[str], labeller: Labeller) -> Truth:
    wanted, unnamed = list(dict.fromkeys(finding_name(name, labeller) for name in asked)), None
    if kind == "classifier":
        held = {name for case in labelled.cases for name in case.labels}
        needs = "a column of 0 and 1 for each finding"
    else:
        regions = {mask.finding for case in labelled.cases for mask in case.masks}
        regions |= {box.finding for case in labelled.cases for box in case.boxes}
        if None in regions:
            if len(wanted) > 1 or len(regions) > 1:
                raise FirstreadError("To segment several findings, name each mask's in a `finding` column.")
            unnamed = wanted[0] if wanted else UNNAMED
        held, needs = {name or unnamed or "" for name in regions}, "a mask column, or boxes"
    if not held:
        raise FirstreadError(f"To train a {kind}, the table needs {needs}. Name yours with --column NAME=THEIRS.")
    for name in wanted:
        if name not in held:
            raise FirstreadError(f"The table has nothing on '{name}' for a {kind} to learn.{suggestion(name, held)}")
    findings = wanted or ([unnamed] if unnamed else [name for name in labelled.findings if name in held])
    return Truth(findings, frozenset(), frozenset(findings if kind == "segmenter" else ()), unnamed, labeller)


class _Note(msgspec.Struct):
    """What a worker says of one case."""

    row: int
    left_out: LeftOut | None = None
    digest: bytes = b""
    truth: list[int] = []
    part: str = ""
    offset: int = 0
    mask_offsets: list[int] = []


@dataclass(frozen=True)
class _Decoder:
    """Cases and notes travel as JSON. Of test images only a digest is kept, to find their copies."""

    truth: Truth
    size: int
    folder: str

    def __call__(self, task: pa.Table) -> pa.Table:
        cases = [msgspec.json.decode(text, type=Case) for text in task["case"].to_pylist()]
        loaded = TableExamples(cases, self.truth, self.size, (), self.size).load(range(len(cases)))
        notes, kept = [], []
        for case, example in zip(cases, loaded, strict=True):
            if isinstance(example, LeftOut):
                notes.append(_Note(case.row, example))
                continue
            notes.append(_Note(case.row, None, hashlib.sha256(example.pixels.tobytes()).digest(), self._truth(example)))
            if case.split != "test":
                kept.append((notes[-1], self._planes(example)))
        if kept:
            part, planes = f"{cases[0].row}.parquet", np.stack([planes for _, planes in kept])
            rows = [note.row for note, _ in kept for _ in range(planes.shape[1])]
            offsets = write_part(storage.join(self.folder, part), rows, planes.reshape(-1, self.size, self.size))
            for (note, _), (first, *others) in zip(kept, offsets.reshape(len(kept), -1).tolist(), strict=True):
                note.part, note.offset, note.mask_offsets = part, first, others
        return pa.table({"note": [msgspec.json.encode(note) for note in notes]})

    def _truth(self, example: Example) -> list[int]:
        if not self.truth.with_regions:
            return [*example.truth.tolist()]
        return [int(example.regions[name].any()) if name in example.regions else -1 for name in self.truth.findings]

    def _planes(self, example: Example) -> np.ndarray:
        """The image, then a segmenter's mask for each finding."""
        names = self.truth.findings if self.truth.with_regions else []
        return np.stack([example.pixels, *(example.regions.get(name, np.zeros_like(example.pixels)) for name in names)])


class Prepared(NamedTuple):
    train: LabelledFilms
    val: LabelledFilms
    view_check: ViewCheck
    left_out: list[LeftOut]


def _notes(cases: list[Case], decoder: _Decoder, executor: Executor) -> dict[int, _Note]:
    """Kept beside the pixels, so that a resumed run decodes nothing."""
    stored = storage.join(decoder.folder, "notes.json")
    if not storage.exists(stored):
        planes = 1 + len(decoder.truth.with_regions)
        rows = rows_per_part(len(cases), planes * decoder.size**2)
        table = pa.table({"case": [msgspec.json.encode(case) for case in _essentials(cases, decoder.truth)]})
        notes = []
        with progress_bar("Decoding", len(cases), "images") as bar:
            for done in executor.map_tables(decoder, [table.slice(at, rows) for at in range(0, len(cases), rows)]):
                notes += done["note"].to_pylist()
                bar.update(len(done))
        storage.write_bytes(stored, b"\n".join(notes))
    return {note.row: note for note in msgspec.json.Decoder(_Note).decode_lines(storage.read_bytes(stored))}


def _essentials(cases: list[Case], truth: Truth) -> Iterator[Case]:
    """An image with regions drawn on it lacks the findings that have none, unless they have a column of labels."""
    absent = dict.fromkeys(truth.with_regions - {name for case in cases for name in case.labels}, 0)
    regions: dict[str, Any] = {} if truth.with_regions else {"boxes": [], "masks": []}
    for case in cases:
        labels = {**(absent if case.boxes or case.masks else {}), **case.labels}
        cells = {name: text for name, text in case.cells.items() if name in ("view", "finding")}
        yield replace(case, labels=labels, report=case.report and "", cells=cells, **regions)


def _films(cases: list[Case], notes: dict[int, _Note], decoder: _Decoder) -> LabelledFilms:
    own = [notes[case.row] for case in cases]
    names, places = np.unique([note.part for note in own], return_inverse=True)
    part_of = places.astype(np.int32)
    parts = [storage.join(decoder.folder, name) for name in names.tolist()]
    pixels = StoredPixels(parts, part_of, np.array([note.offset for note in own]), decoder.size)
    masks = None
    if decoder.truth.with_regions:
        offsets = np.array([note.mask_offsets for note in own])
        masks = StoredPixels(parts, part_of[:, None].repeat(offsets.shape[1], 1), offsets, decoder.size)
    patients = np.unique([case.patient_id for case in cases], return_inverse=True)[1]
    return LabelledFilms(pixels, np.array([note.truth for note in own], np.int8), patients, masks)


def _fitting_check(own: ViewCheck | None, films: LabelledFilms) -> ViewCheck:
    """The model's view check, unless it finds most of these films unfamiliar. What it knows of laterals is kept."""
    sample = films.pixels[films.sample(_VIEW_CHECK_FILMS)]
    if own and 2 * own.refusals(sample).count(UNFAMILIAR) <= len(sample):
        return own
    say("These films are unlike those that the model was trained on, so the view check is fitted anew to them.")
    return replace(ViewCheck.fit(sample, sample[:0]), head=own.head if own else None)


def _refusals(check: ViewCheck, films: LabelledFilms) -> list[str | None]:
    chunks = np.array_split(np.arange(len(films.truth)), math.ceil(len(films.truth) / _VIEW_CHECK_FILMS))
    return [refusal for chunk in chunks for refusal in check.refusals(films.pixels[chunk])]


def _in_split(cases: list[Case], split: str, left_out: list[LeftOut]) -> list[Case]:
    if chosen := [case for case in cases if case.split == split]:
        return chosen
    why = f" Row {left_out[0].row}, for one, is left out as: {left_out[0].reason}." if left_out else ""
    raise FirstreadError(f"No usable image is left for {split}; train, val and test each need some patients.{why}")


def prepare_cases(
    cases: list[Case], truth: Truth, check: ViewCheck | None, size: int, folder: str, executor: Executor
) -> Prepared:
    """Decode `cases` into `folder`. An image with the pixels of a held-out one is never trained on."""
    _in_split(cases, "test", [])
    decoder = _Decoder(truth, size, folder)
    notes = _notes(cases, decoder, executor)
    usable, left_out, first_with = [], [], dict[bytes, int]()
    for case in sorted(cases, key=lambda case: ("test", "val", "train").index(case.split)):
        note = notes[case.row]
        if note.left_out:
            left_out.append(note.left_out)
        elif (first := first_with.setdefault(note.digest, case.row)) != case.row:
            left_out.append(LeftOut(case.row, Reason.DUPLICATE_IMAGE, f"The same pixels as row {first}.", case.image))
        elif max(note.truth) < 0:
            left_out.append(LeftOut(case.row, Reason.UNLABELLED, "No label or region is known.", case.image))
        else:
            usable.append(case)

    learnt_from = [*_in_split(usable, "train", left_out), *_in_split(usable, "val", left_out)]
    films = _films(learnt_from, notes, decoder)
    check, accepted = _fitting_check(check, films), []
    for case, refusal in zip(learnt_from, _refusals(check, films), strict=True):
        if refusal:
            left_out.append(LeftOut(case.row, REASON_FOR_REFUSAL[refusal], "", case.image))
        else:
            accepted.append(case)
    train, val = (_films(_in_split(accepted, split, left_out), notes, decoder) for split in ("train", "val"))
    return Prepared(train, val, check, left_out)
