"""A whole archive through one function on Ray Data, into a folder of Parquet parts that a second call completes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from firstread.cluster.executor import RayExecutor
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.pipeline.run import claim

# Parquet readers pass over names that start with an underscore.
RECORD, FINISHED = "_batch.json", "_SUCCESS"


@dataclass(frozen=True)
class _Part:
    work: Callable[[pa.Table], pa.Table]
    out: str

    def __call__(self, rows: pa.Table) -> pa.Table:
        results = self.work(rows.drop_columns("part"))
        with storage.new_file(storage.join(self.out, rows["part"][0].as_py())) as path:
            pq.write_table(results, path, compression="zstd")
        return results.select(["status"])


@dataclass(frozen=True)
class Batch:
    """A folder belongs to one `identity`. Within it, a part is made again when its rows or the `version` change."""

    work: Callable[[pa.Table], pa.Table]
    identity: dict[str, Any]
    rows_per_part: int
    unit: str
    version: Any = None
    holds_model: bool = False

    def run(self, rows: Iterable[dict[str, Any]], out: str, executor: RayExecutor) -> Counter[str]:
        """Returns how many rows have each `status`."""
        parts = dict(self._parts(iter(rows)))
        return executor.outlasting_outages(lambda: self._complete(parts, storage.absolute(out), executor))

    def _parts(self, rows: Iterator[dict[str, Any]]) -> Iterator[tuple[str, pa.Table]]:
        for number, chunk in enumerate(iter(lambda: list(islice(rows, self.rows_per_part)), [])):
            name = f"part-{number:06d}-{storage.fingerprint(self.version, chunk)}.parquet"
            yield name, pa.Table.from_pylist(chunk).append_column("part", pa.repeat(name, len(chunk)))

    def _complete(self, parts: dict[str, pa.Table], out: str, executor: RayExecutor) -> Counter[str]:
        record = claim(out, RECORD)
        if differing := [name for name, value in self.identity.items() if record.get(name, value) != value]:
            raise FirstreadError(f"{out} holds the results of another {differing[0]}. Choose a new or empty --out.")
        storage.write_json(storage.join(out, RECORD), record | self.identity)
        present = {name for name in storage.list_files(out) if name.startswith("part-") and name.endswith(".parquet")}
        if present != parts.keys():
            storage.remove(storage.join(out, FINISHED))
        due = [table for name, table in parts.items() if name not in present]
        # Before outdated parts are removed: a cluster that cannot do the work says so here.
        made = executor.map_tables(_Part(self.work, out), due, holds_model=self.holds_model)
        for name in present - parts.keys():
            storage.remove(storage.join(out, name))

        counts: Counter[str] = Counter()
        for name in present & parts.keys():
            with storage.open_binary(storage.join(out, name)) as stream:
                counts.update(pq.ParquetFile(stream).read(["status"])["status"].to_pylist())
        total = sum(map(len, parts.values()))
        if counts:
            say(f"{counts.total():,} of {total:,} {self.unit} are already done.")
        with progress_bar("Reading", total, self.unit, counts.total()) as bar:
            for results in made:
                counts.update(results["status"].to_pylist())
                bar.update(len(results))
        storage.write_bytes(storage.join(out, FINISHED), b"")
        return counts
