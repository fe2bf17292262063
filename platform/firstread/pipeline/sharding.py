"""Studies to shards. `run`, `check`, `sweep` and `finetune` all prepare their images here."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets import shards as shard_files
from firstread.datasets.corrections import Override
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut, in_table_order
from firstread.datasets.parts import REMAKE
from firstread.datasets.shards import Shards, Summary, count_cases
from firstread.datasets.splits import SPLITS
from firstread.datasets.studies import Studies, StudyImage
from firstread.images import View
from firstread.images.film import Pixels
from firstread.images.view_check import MOST_FILMS, UNFAMILIAR, ViewCheck
from firstread.pipeline.decoding import PartWriter, decoding_task, rows_per_part
from firstread.pipeline.executor import Executor, cpu_seconds
from firstread.pipeline.selection import Selection, index_row, thumbnails
from firstread.reports import Labeller

# An inherited view check gives way where it refuses more than this share of at least so many films.
REFIT_FROM = ((0.5, 1), (0.02, 300))


class Prepared(NamedTuple):
    shards: Shards
    left_out: list[LeftOut]
    decoding_seconds: float
    """On one core."""


@dataclass(frozen=True)
class Preparation:
    """Workers' notes wait in the folder until the view check is fitted, so that memory holds one part at a time."""

    studies: Studies
    labeller: Labeller
    image_size: int
    folder: str
    fingerprint: str
    """Of all that decides the result. The parts go by it, so a stopped preparation keeps those that it finished."""
    overrides: Sequence[Override] = ()
    borrowed_check: ViewCheck | None = None
    inherited_check: ViewCheck | None = None
    """A starting model's, which is kept unless these films are unfamiliar to it."""
    refit_from: Sequence[tuple[float, int]] = REFIT_FROM
    keep_pixels: bool = True

    def run(self, executor: Executor) -> Prepared:
        """Writes all but the manifest."""
        notes = [override.coverage(map(index_row, self.studies.images)) for override in self.overrides]
        decoded, spare = self._to_decode()
        rows = rows_per_part(len(decoded), self.image_size**2)
        parts = {
            f"{self.fingerprint}-{at // rows:06d}.parquet": decoded[at : at + rows]
            for at in range(0, len(decoded), rows)
        }
        self._decode(parts, executor)
        check = self.borrowed_check or self._view_check(parts)
        storage.remove(storage.join(self.folder, shard_files.MANIFEST))
        selection = Selection(self.studies, check, self.overrides)
        for image in spare:
            selection.leave_out(image, REASON_FOR_VIEW[image.view])
        seconds = self._write_indexes(parts, selection)
        write_left_out(storage.join(self.folder, shard_files.LEFT_OUT), selection.left_out)
        storage.write_json(storage.join(self.folder, shard_files.LEXICON), lexicon := self.labeller.lexicon.to_dict())
        check.save(self.folder)
        content = storage.fingerprint(selection.digest.hexdigest(), lexicon)
        shards = Shards(self.folder, self.image_size, self.fingerprint, None, content, selection.summary(notes))
        shards.summary.cases = count_cases(shards)
        return Prepared(shards, in_table_order(selection.left_out), seconds)

    def finish(self, shards: Shards) -> None:
        """Makes the folder whole, and removes what only a stopped or an earlier preparation needed."""
        shards.write_manifest()
        storage.remove(storage.join(self.folder, shard_files.UNFINISHED))
        for name in storage.list_files(storage.join(self.folder, shard_files.PARTS)):
            if not name.startswith(self.fingerprint):
                storage.remove(storage.join(self.folder, shard_files.PARTS, name))

    def _to_decode(self) -> tuple[list[StudyImage], list[StudyImage]]:
        """Of the films tagged as another view, only some training laterals are decoded, for the view check."""
        images = self.studies.images
        teaching = [image for image in images if (image.view, image.split) == (View.LATERAL, "train")]
        step = max(1, math.ceil(len(teaching) / MOST_FILMS))
        wanted = set() if self.borrowed_check else {image.location for image in teaching[::step]}
        decoded = [image for image in images if image.is_frontal or image.location in wanted]
        return decoded, [image for image in images if not image.is_frontal and image.location not in wanted]

    def _decode(self, parts: dict[str, list[StudyImage]], executor: Executor) -> None:
        finished = set(storage.list_files(storage.join(self.folder, shard_files.UNFINISHED)))
        tasks = [decoding_task(name, images) for name, images in parts.items() if name not in finished]
        parts_folder = storage.join(self.folder, shard_files.PARTS) if self.keep_pixels else None
        count, images = sum(map(len, tasks)), self.studies.images
        is_remote = any(storage.is_remote(image.location) for image in images)
        size = None if is_remote else self.studies.image_bytes * count // max(1, len(images))
        work, cpu_s = (
            PartWriter(self.labeller, self.image_size, parts_folder),
            cpu_seconds(reports=count, images=count, image_bytes=size),
        )
        with progress_bar("Decoding and labelling", count, "images") as bar:
            for notes in executor.map_tables(work, tasks, cpu_s=cpu_s):
                with storage.new_file(
                    storage.join(self.folder, shard_files.UNFINISHED, notes["part"][0].as_py())
                ) as path:
                    pq.write_table(notes, path, write_page_checksum=True)
                bar.update(len(notes))

    def _decoded(self, parts: dict[str, list[StudyImage]], title: str) -> Iterator[tuple[list[StudyImage], pa.Table]]:
        """Each part's images with the worker's notes on them."""
        with progress_bar(title, sum(map(len, parts.values())), "images") as bar:
            for name, images in parts.items():
                content = pa.BufferReader(
                    storage.read_bytes(location := storage.join(self.folder, shard_files.UNFINISHED, name))
                )
                try:
                    notes = pq.ParquetFile(content, page_checksum_verification=True).read(use_threads=False)
                except (OSError, pa.ArrowInvalid):
                    raise DamagedFile(location, REMAKE) from None
                yield images, notes
                bar.update(len(images))

    def _view_check(self, parts: dict[str, list[StudyImage]]) -> ViewCheck:
        frontals, laterals = self._training_thumbnails(parts)
        if (inherited := self.inherited_check) is None:
            return ViewCheck.fit(frontals, laterals)
        refused = inherited.refusals(frontals).count(UNFAMILIAR) / len(frontals)
        if not any(refused > share and len(frontals) >= least for share, least in self.refit_from):
            return inherited
        say("Teaching the view check to recognise these films too.")
        return ViewCheck.fit(frontals, laterals, start=inherited)

    def _training_thumbnails(self, parts: dict[str, list[StudyImage]]) -> tuple[Pixels, Pixels]:
        frontals, laterals, refusals = _EvenSample(), _EvenSample(), []
        for images, notes in self._decoded(parts, "Fitting the view check"):
            for image, note in zip(images, notes.select(["thumbnail", "detail", "view"]).to_pylist(), strict=True):
                if note["thumbnail"] is None:
                    refusals = [note["detail"]]
                elif image.split == "train" and note["view"] != View.OTHER:
                    (laterals if note["view"] == View.LATERAL else frontals).add(note["thumbnail"])
        if not frontals.kept:
            hint = "".join(f" One was refused with: {refusal}" for refusal in refusals)
            raise FirstreadError(f"No training patient has a frontal image that can be read.{hint}")
        return thumbnails(frontals.kept), thumbnails(laterals.kept)

    def _write_indexes(self, parts: dict[str, list[StudyImage]], selection: Selection) -> float:
        """Returns the workers' seconds."""
        seconds = 0.0
        with ExitStack() as stack:
            writers: dict[str, Any] = {}
            for split in SPLITS:
                path = stack.enter_context(storage.new_file(storage.join(self.folder, f"{split}.parquet")))
                writers[split] = stack.enter_context(pq.ParquetWriter(path, selection.schema, write_statistics=False))
            for images, notes in self._decoded(parts, "Checking views"):
                used = selection.select(images, notes.to_pylist())
                for split, writer in writers.items():
                    if chosen := [row for row in used if row["split"] == split]:
                        writer.write_table(pa.Table.from_pylist(chosen, selection.schema))
                seconds += pc.sum(notes["seconds"]).as_py()
        with storage.new_file(storage.join(self.folder, f"{shard_files.OTHER_VIEWS}.parquet")) as path:
            pq.write_table(selection.other_views(), path, write_statistics=False)
        return seconds


def describe_use(summary: Summary) -> str:
    def by_split(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {split}" for split, count in counts.items())

    used = f"Using {sum(summary.images.values()):,} of {summary.rows:,} images: {by_split(summary.images)}."
    sites = "; ".join(f"{site}: {by_split(counts)}" for site, counts in summary.sites.items())
    by_site = f" By site, {sites}. Probabilities will be for {next(iter(summary.sites))}." if sites else ""
    return used + by_site + (f" Left out: {by_split(summary.left_out)}." if summary.left_out else "")


def require_every_split(summary: Summary) -> None:
    if empty := [split for split, count in summary.images.items() if not count]:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in summary.left_out.items())
        raise FirstreadError(
            f"No usable image is left for {' or '.join(empty)}; each split needs at least one."
            + (f" Left out: {reasons}." if reasons else "")
        )


def write_left_out(location: Location, left_out: list[LeftOut]) -> None:
    write_csv(location, LeftOut._fields, in_table_order(left_out))


class _EvenSample:
    """Every n-th item of a stream, with n doubling whenever more are held than the view check needs."""

    def __init__(self) -> None:
        self.kept: list[bytes] = []
        self._step, self._seen = 1, 0

    def add(self, item: bytes) -> None:
        if self._seen % self._step == 0:
            self.kept.append(item)
        self._seen += 1
        if len(self.kept) > MOST_FILMS:
            self.kept, self._step = self.kept[::2], 2 * self._step
