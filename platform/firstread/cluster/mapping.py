"""A function over many Arrow tables, on Ray Data."""

import logging
import math
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import ray.data
from ray import cloudpickle
from ray.data import ExecutionResources

from firstread.cluster.placement import Placement
from firstread.cluster.session import shows_ray_logs
from firstread.core.errors import FirstreadError
from firstread.core.outages import retry_during_outage
from firstread.pipeline.executor import Work
from firstread.settings.cluster import ClusterSettings

# Ray Data drops empty blocks and splits, joins and unifies others, so each table travels sealed, as one row.
_SEALED = pa.schema({"table": pa.large_binary(), "error": pa.binary()})
_BUFFER_BYTES_PER_CPU = 64 * 2**20
_MOST_TABLES_PER_TASK = 8


def _seal(table: pa.Table) -> pa.Table:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return pa.Table.from_pylist([{"table": sink.getvalue().to_pybytes()}], _SEALED)


def _unseal(row: pa.Table) -> pa.Table:
    if row["error"][0].is_valid:
        raise cloudpickle.loads(row["error"][0].as_py())
    # A copy, so that a table which the caller keeps pins nothing in Ray's object store.
    return pa.ipc.open_stream(row["table"][0].as_py()).read_all()


@dataclass
class _Worker:
    work: Work
    wait_s: float

    def __call__(self, row: pa.Table) -> pa.Table:
        try:
            return _seal(retry_during_outage(lambda: self.work(_unseal(row)), self.wait_s))
        except (FirstreadError, OSError) as error:
            known = error if isinstance(error, FirstreadError) else FirstreadError(str(error))
            return pa.Table.from_pylist([{"error": cloudpickle.dumps(known)}], _SEALED)


def map_tables(
    work: Work, tables: Iterable[pa.Table], settings: ClusterSettings, *, pool: Placement | None = None
) -> Generator[pa.Table, None, None]:
    """`work` of each table, in any order. Workers pause while the caller is behind, so results never pile up.

    With `pool`, those workers do it all, so `work` may keep a model loaded. Without, every core takes part.
    """
    rows = [_seal(table) for table in tables]
    if not rows:
        return
    if not shows_ray_logs():
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    cpus = max(1, int(ray.cluster_resources().get("CPU", 0)))
    # A pool's workers have their next tasks queued, and so never idle.
    dataset = ray.data.from_blocks(rows if pool else list(_grouped(rows, cpus)))
    del rows
    # Each result leaves its task as soon as it is made.
    dataset.context.target_max_block_size = 1
    dataset.context.execution_options.resource_limits = ExecutionResources.for_limits(
        object_store_memory=cpus * _BUFFER_BYTES_PER_CPU
    )
    results = _mapped(dataset, _Worker(work, settings.wait_s), settings.retries, pool)
    try:
        for row in results.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0):
            yield _unseal(row)
    except (ray.exceptions.WorkerCrashedError, ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
        raise FirstreadError(
            f"A worker died {settings.retries + 1} times on the same rows, which most often means too little memory "
            f"({type(error).__name__}). What was finished is kept."
        ) from None


def _grouped(rows: Sequence[pa.Table], cpus: int) -> Iterator[pa.Table]:
    """A core idles for 0.2 s between tasks, so a task takes several tables: fewer towards the end, to end together."""
    start = 0
    while start < len(rows):
        size = min(_MOST_TABLES_PER_TASK, math.ceil((len(rows) - start) / (2 * cpus)))
        for _ in range(cpus):
            if start < len(rows):
                yield pa.concat_tables(rows[start : start + size])
            start += size


def _mapped(dataset: ray.data.Dataset, worker: _Worker, retries: int, pool: Placement | None) -> ray.data.Dataset:
    # Unlimited, Ray Data would retry for ever a table that kills its worker. The deprecated limits have no successor.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        if pool is None:
            return dataset.map_batches(
                lambda row: worker(row), batch_size=1, batch_format="pyarrow", max_retries=retries
            )
        return dataset.map_batches(
            _Worker,
            fn_constructor_args=(worker.work, worker.wait_s),
            batch_size=1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=min(pool.workers, dataset.count())),
            num_cpus=pool.cpus,
            num_gpus=int(pool.gpu),
            max_restarts=retries,
            max_task_retries=retries,
        )
