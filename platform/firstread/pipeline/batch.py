"""A whole archive through one function, into a folder of Parquet parts that a second call completes or repairs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.core.digests import digest_bytes, digest_file
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.locks import locked
from firstread.core.progress import progress_bar, say
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.export.parquet import write_parquet
from firstread.pipeline.executor import Executor, Work, cpu_seconds
from firstread.pipeline.record import claim

# Parquet readers pass over names that start with an underscore.
RECORD, FINISHED = "_batch.json", "_SUCCESS"


@dataclass(frozen=True)
class _ResultWriter:
    work: Work
    out: str

    def __call__(self, rows: pa.Table) -> pa.Table:
        """Each row's status, with the part's name and digest as the table's metadata."""
        name, results = rows["part"][0].as_py(), self.work(rows.drop_columns("part"))
        with storage.new_file(storage.join(self.out, name)) as path:
            write_parquet(results, path)
            digest = digest_file(path)
        return results.select(["status"]).replace_schema_metadata({"part": name, "digest": digest})


def part_names(out: str) -> list[str]:
    return [name for name in storage.list_files(out) if name.startswith("part-") and name.endswith(".parquet")]


def _read_part(location: str, rows: int, recorded: str | None) -> tuple[list[str], str]:
    """A stored part's statuses and digest. A stopped call records no digests, so its parts are decoded whole."""
    content = storage.read_bytes(location)
    digest = digest_bytes(content)
    if recorded in (None, digest):
        with suppress(pa.ArrowException, OSError, KeyError, UnicodeDecodeError):
            file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
            statuses = file.read(["status"] if recorded else None, use_threads=False)["status"].to_pylist()
            if len(statuses) == rows:
                return statuses, digest
    raise DamagedFile(location, "Making it again.")


def _sound_parts(out: str, rows: dict[str, int], recorded: dict[str, str]) -> tuple[Counter[str], dict[str, str]]:
    """The count of each status in the parts that are whole, and their digests by name. The others are named."""

    def read(name: str) -> tuple[list[str], str] | None:
        try:
            return _read_part(storage.join(out, name), rows[name], recorded.get(name))
        except DamagedFile as damage:
            say(str(damage))
            return None

    counts: Counter[str] = Counter()
    digests = {}
    for name, part in zip(rows, mapped_ahead(read, rows, loading_threads()), strict=True):
        if part:
            counts.update(part[0])
            digests[name] = part[1]
    return counts, digests


@dataclass(frozen=True)
class BatchJob:
    """A folder belongs to one `identity`. Within it, a part is made again when its rows or the `version` change."""

    work: Work
    identity: dict[str, Any]
    rows_per_part: int
    unit: str
    """One of "images", "studies" and "reports"."""
    version: Any = None
    holds_model: bool = False

    def run(self, rows: Iterable[dict[str, Any]], out: str, executor: Executor) -> Counter[str]:
        """Returns how many rows have each `status`."""
        with locked(out):
            parts = dict(self._parts(iter(rows)))
            return executor.rerun_after_outages(lambda: self._complete(parts, storage.absolute(out), executor))

    def _parts(self, rows: Iterator[dict[str, Any]]) -> Iterator[tuple[str, pa.Table]]:
        for number, chunk in enumerate(iter(lambda: list(islice(rows, self.rows_per_part)), [])):
            name = f"part-{number:06d}-{storage.fingerprint(self.version, chunk)}.parquet"
            yield name, pa.Table.from_pylist(chunk).append_column("part", pa.repeat(name, len(chunk)))

    def _complete(self, parts: dict[str, pa.Table], out: str, executor: Executor) -> Counter[str]:
        record = claim(out, RECORD)
        if differing := [name for name, value in self.identity.items() if record.get(name, value) != value]:
            raise FirstreadError(f"{out} holds the results of another {differing[0]}. Choose a new or empty --out.")
        present = set(part_names(out))
        kept = {name: len(table) for name, table in parts.items() if name in present}
        counts, digests = _sound_parts(out, kept, record.get("digests", {}))
        # A part that is made again may differ in its bytes, so its old digest goes first.
        storage.write_json(storage.join(out, RECORD), record | self.identity | {"digests": digests})
        if not present == digests.keys() == parts.keys():
            storage.remove(storage.join(out, FINISHED))

        due = [table for name, table in parts.items() if name not in digests]
        cpu_s = cpu_seconds(**{"reports" if self.unit == "reports" else "images": sum(map(len, due))})
        # Before outdated parts are removed: a cluster that cannot do the work says so here.
        made = executor.map_tables(_ResultWriter(self.work, out), due, cpu_s=cpu_s, holds_model=self.holds_model)
        for name in present - parts.keys():
            storage.remove(storage.join(out, name))
        total = sum(map(len, parts.values()))
        if counts:
            say(f"{counts.total():,} of {total:,} {self.unit} are already done.")
        with progress_bar("Reading", total, self.unit, counts.total()) as bar:
            for results in made:
                counts.update(results["status"].to_pylist())
                digests[results.schema.metadata[b"part"].decode()] = results.schema.metadata[b"digest"].decode()
                bar.update(len(results))
        storage.write_json(storage.join(out, RECORD), record | self.identity | {"digests": digests})
        storage.write_bytes(storage.join(out, FINISHED), b"")
        return counts
