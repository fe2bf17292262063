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


def run_batch(
    work: Callable[[pa.Table], pa.Table],
    rows: Iterable[dict[str, Any]],
    out: str,
    executor: RayExecutor,
    *,
    identity: dict[str, Any],
    version: Any = None,
    rows_per_part: int,
    unit: str,
    holds_model: bool = False,
) -> Counter[str]:
    """Returns how many rows have each `status`.

    A folder belongs to one `identity`. Within it, a part is made again when its rows or the `version` have changed.
    """
    out = storage.absolute(out)
    parts = dict(_parts(iter(rows), rows_per_part, version))
    record = claim(out, RECORD)
    if differing := [name for name, value in identity.items() if record.get(name, value) != value]:
        raise FirstreadError(f"{out} holds the results of another {differing[0]}. Choose a new or empty --out.")
    storage.write_json(storage.join(out, RECORD), record | identity)
    present = {name for name in storage.list_files(out) if name.startswith("part-") and name.endswith(".parquet")}
    due = [
        table.append_column("part", pa.repeat(name, len(table))) for name, table in parts.items() if name not in present
    ]
    if due or present - parts.keys():
        storage.remove(storage.join(out, FINISHED))
    if due:
        executor.connect()
    for name in present - parts.keys():
        storage.remove(storage.join(out, name))

    counts: Counter[str] = Counter()
    for name in present & parts.keys():
        with storage.open_binary(storage.join(out, name)) as stream:
            counts.update(pq.ParquetFile(stream).read(["status"])["status"].to_pylist())
    total = sum(map(len, parts.values()))
    if counts:
        say(f"{counts.total():,} of {total:,} {unit} are already done.")
    with progress_bar("Reading", total, unit, counts.total()) as bar:
        for results in executor.map_tables(_Part(work, out), due, holds_model=holds_model):
            counts.update(results["status"].to_pylist())
            bar.update(len(results))
    storage.write_bytes(storage.join(out, FINISHED), b"")
    return counts


def _parts(rows: Iterator[dict[str, Any]], size: int, version: Any) -> Iterator[tuple[str, pa.Table]]:
    for number, chunk in enumerate(iter(lambda: list(islice(rows, size)), [])):
        yield f"part-{number:06d}-{storage.fingerprint(version, chunk)}.parquet", pa.Table.from_pylist(chunk)
