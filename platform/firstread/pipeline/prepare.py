"""The first stage: an archive becomes shards."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets import phantoms, shards
from firstread.datasets.corrections import label_overrides
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut
from firstread.datasets.pairs import Pairs, read_pairs
from firstread.datasets.shards import Shards, Summary
from firstread.datasets.splits import SPLITS
from firstread.images import View
from firstread.images.view_check import ViewCheck
from firstread.lexicon import Lexicon
from firstread.pipeline.decoding import Decoder, rows_per_part
from firstread.pipeline.executor import Executor
from firstread.pipeline.provenance import PHANTOMS, hold_the_same_rows, inputs_fingerprint, lender, with_code
from firstread.pipeline.selection import Selection, thumbnails
from firstread.reports import Labeller
from firstread.settings.data import DataSettings

_VIEW_CHECK_FILMS = 2500
_UNFINISHED = "unfinished"
_INDEX_COLUMNS = {
    "width": pa.int32(),
    "height": pa.int32(),
    "_labels": pa.string(),
    "_part": pa.string(),
    "_offset": pa.int64(),
}


@dataclass(frozen=True)
class Survey:
    summary: Summary
    left_out: list[LeftOut]
    decoding_seconds: float
    """On one core."""
    content: str


def prepared(dataset: str | None, folder: str, settings: DataSettings, executor: Executor) -> Shards:
    """The shards in `folder`, which are written first unless they were made from these very inputs."""
    if storage.exists(storage.join(folder, shards.MANIFEST)):
        stored, pairs = Shards.open(folder), None if dataset is None else read_pairs(dataset, settings)
        inputs = inputs_fingerprint(pairs, settings)
        if not stored.inputs and hold_the_same_rows(stored, pairs, settings):
            (stored := replace(stored, inputs=inputs)).write_manifest()
        if stored.inputs == inputs:
            earlier = f", by another release. Remove {folder} to decode and label anew"
            say(f"prepare: already done{'' if stored.fingerprint == with_code(inputs) else earlier}.")
            return stored
    prepare(dataset, folder, settings, executor)
    return Shards.open(folder)


def prepare(dataset: str | None, folder: Location, settings: DataSettings, executor: Executor) -> None:
    """Write the shards of a dataset, or of the phantom set. Called again after a stop, it keeps the finished parts."""
    folder = storage.absolute(folder)
    if dataset is None:
        say(f"Drawing synthetic films of {settings.phantom_patients:,} phantom patients.")
        storage.remove(drawn := storage.join(folder, PHANTOMS))
        fractions = {"val_fraction": settings.val_fraction, "test_fraction": settings.test_fraction}
        table = phantoms.write_phantoms(drawn, settings.phantom_patients, settings.seed, **fractions)
        pairs, inputs = read_pairs(table, DataSettings()), inputs_fingerprint(None, settings)
    else:
        pairs = read_pairs(dataset, settings)
        inputs = inputs_fingerprint(pairs, settings)
    fingerprint = with_code(inputs)
    found = _Preparation(pairs, fingerprint, settings, folder, keep_pixels=True).run(executor)
    listed = f" Each is listed in {storage.join(folder, shards.LEFT_OUT)}." if found.left_out else ""
    say("\n".join([describe_use(found.summary) + listed, *found.summary.notes]))
    require_every_split(found.summary)
    Shards(folder, settings.image_size, fingerprint, inputs, found.content, found.summary).write_manifest()
    storage.remove(storage.join(folder, _UNFINISHED))
    for name in storage.list_files(storage.join(folder, shards.PARTS)):
        if not name.startswith(fingerprint):
            storage.remove(storage.join(folder, shards.PARTS, name))


def survey(pairs: Pairs, settings: DataSettings, executor: Executor) -> Survey:
    """What `prepare` would use and leave out, by the same steps, keeping nothing."""
    with TemporaryDirectory() as scratch:
        return _Preparation(pairs, "survey", settings, scratch, keep_pixels=False).run(executor)


def describe_use(summary: Summary) -> str:
    splits = ", ".join(f"{count:,} {split}" for split, count in summary.images.items())
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in summary.left_out.items())
    used = f"Using {sum(summary.images.values()):,} of {summary.rows:,} images: {splits}."
    return f"{used} Left out: {reasons}." if reasons else used


def require_every_split(summary: Summary) -> None:
    if empty := [split for split, count in summary.images.items() if not count]:
        raise FirstreadError(f"No usable image is left for {' or '.join(empty)}; each split needs at least one.")


def write_left_out(location: Location, left_out: list[LeftOut]) -> None:
    write_csv(location, LeftOut._fields, sorted(left_out))


def _without_spare_views(pairs: Pairs, laterals_wanted: int) -> Pairs:
    """Of the films tagged as another view, only the training laterals that the view check learns from are decoded."""
    table = pairs.table
    views, splits = table["view"].to_pylist(), table["split"].to_pylist()
    teaching = [at for at, pair in enumerate(zip(views, splits, strict=True)) if pair == (View.LATERAL, "train")]
    wanted = set(teaching[:: max(1, math.ceil(len(teaching) / laterals_wanted))]) if laterals_wanted else set()
    spare = pa.array([view in REASON_FOR_VIEW and at not in wanted for at, view in enumerate(views)], pa.bool_())
    rows = table.select(["row", "view", "image"]).filter(spare).to_pylist()
    left_out = [LeftOut(row["row"], REASON_FOR_VIEW[row["view"]], "", row["image"]) for row in rows]
    return replace(pairs, table=table.filter(pc.invert(spare)), left_out=pairs.left_out + left_out)


class _Preparation:
    """Workers' notes wait in the folder until the view check is fitted, so that memory holds one part at a time."""

    def __init__(self, pairs: Pairs, name: str, settings: DataSettings, folder: str, *, keep_pixels: bool) -> None:
        self.folder, self.labeller = folder, Labeller(Lexicon.load(settings.lexicon))
        self.borrowed = ViewCheck.load(model) if (model := lender(settings)) else None
        self.overrides = label_overrides(settings, self.labeller)
        self.notes = [override.coverage(set(pairs.table[override.key].to_pylist())) for override in self.overrides]
        self.pairs = _without_spare_views(pairs, 0 if self.borrowed else _VIEW_CHECK_FILMS)
        parts_folder = storage.join(folder, shards.PARTS) if keep_pixels else None
        self.decoder = Decoder(self.labeller, settings.image_size, parts_folder)
        table = self.pairs.table
        rows = rows_per_part(len(table), settings.image_size**2)
        self.parts = {f"{name}-{at // rows:06d}.parquet": table.slice(at, rows) for at in range(0, len(table), rows)}

    def run(self, executor: Executor) -> Survey:
        self._decode(executor)
        check = self.borrowed or self._fit_view_check()
        storage.remove(storage.join(self.folder, shards.MANIFEST))
        selection = Selection(self.pairs, check, self.overrides)
        seconds = self._write_indexes(selection)
        write_left_out(storage.join(self.folder, shards.LEFT_OUT), selection.left_out)
        storage.write_json(storage.join(self.folder, shards.LEXICON), lexicon := self.labeller.lexicon.to_dict())
        check.save(self.folder)
        content = storage.fingerprint(selection.digest.hexdigest(), lexicon)
        return Survey(selection.summary(self.notes), sorted(selection.left_out), seconds, content)

    def _decode(self, executor: Executor) -> None:
        finished = set(storage.list_files(storage.join(self.folder, _UNFINISHED)))
        tasks = [
            rows.select(["row", "image", "view", "report"]).append_column("part", pa.repeat(name, len(rows)))
            for name, rows in self.parts.items()
            if name not in finished
        ]
        with progress_bar("Decoding and labelling", sum(map(len, tasks)), "images") as bar:
            for notes in executor.map_tables(self.decoder, tasks):
                with storage.new_file(storage.join(self.folder, _UNFINISHED, notes["part"][0].as_py())) as path:
                    pq.write_table(notes, path)
                bar.update(len(notes))

    def _decoded(self, title: str) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Each part's pairs with the worker's notes on them."""
        with progress_bar(title, len(self.pairs.table), "images") as bar:
            for name, rows in self.parts.items():
                content = storage.read_bytes(storage.join(self.folder, _UNFINISHED, name))
                yield rows, pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
                bar.update(len(rows))

    def _fit_view_check(self) -> ViewCheck:
        samples = {False: _EvenSample(_VIEW_CHECK_FILMS), True: _EvenSample(_VIEW_CHECK_FILMS)}
        refusals = []
        for rows, notes in self._decoded("Fitting the view check"):
            for split, note in zip(rows["split"].to_pylist(), notes.to_pylist(), strict=True):
                if note["thumbnail"] is None:
                    refusals = [note["detail"]]
                elif split == "train" and note["view"] != View.OTHER:
                    samples[note["view"] == View.LATERAL].add(note["thumbnail"])
        if not samples[False].kept:
            hint = "".join(f" One was refused with: {refusal}" for refusal in refusals)
            raise FirstreadError(f"No training patient has a frontal image that can be read.{hint}")
        return ViewCheck.fit(thumbnails(samples[False].kept), thumbnails(samples[True].kept))

    def _write_indexes(self, selection: Selection) -> float:
        """Returns the workers' seconds."""
        schema = pa.schema([*self.pairs.table.schema, *_INDEX_COLUMNS.items()])
        seconds = 0.0
        with ExitStack() as stack:
            writers: dict[str, Any] = {}
            for split in SPLITS:
                path = stack.enter_context(storage.new_file(storage.join(self.folder, f"{split}.parquet")))
                writers[split] = stack.enter_context(pq.ParquetWriter(path, schema, write_statistics=False))
            for rows, notes in self._decoded("Checking views"):
                used = selection.select(rows.to_pylist(), notes.to_pylist())
                for split, writer in writers.items():
                    if chosen := [row for row in used if row["split"] == split]:
                        writer.write_table(pa.Table.from_pylist(chosen, schema))
                seconds += pc.sum(notes["seconds"]).as_py()
        return seconds


class _EvenSample:
    """Every n-th item of a stream, with n doubling whenever more than `most` are held."""

    def __init__(self, most: int) -> None:
        self.kept: list[bytes] = []
        self._most, self._step, self._seen = most, 1, 0

    def add(self, item: bytes) -> None:
        if self._seen % self._step == 0:
            self.kept.append(item)
        self._seen += 1
        if len(self.kept) > self._most:
            self.kept, self._step = self.kept[::2], 2 * self._step
