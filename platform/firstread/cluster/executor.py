"""The pipeline's Executor on Ray. Ray starts at first need, so a run with nothing to do starts none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

import pyarrow as pa

from firstread.cluster.outages import is_outage, patiently
from firstread.cluster.placement import Node, Placement, place, pool
from firstread.cluster.session import cluster_address, ray_session
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import Report, say
from firstread.settings.cluster import ClusterSettings

if TYPE_CHECKING:
    from firstread.cluster.training import WorkerGroup

T = TypeVar("T")
_ROWS_WORTH_RAY = 256


class RayExecutor:
    """On a cluster, connecting checks that every node shares `out` and can read each of `reads`."""

    def __init__(self, settings: ClusterSettings, *, out: str | None = None, reads: Sequence[str] = ()) -> None:
        self.settings = settings
        self._out = storage.absolute(out) if out else None
        self._reads = [storage.absolute(location) for location in reads]
        self._stack = ExitStack()
        self._connected = False
        self._placement: Placement | None = None
        self._workers: WorkerGroup | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connected, self._placement = False, None
        self._stack.close()

    def connect(self) -> None:
        if self._connected:
            return
        self._stack.enter_context(ray_session(self.settings.address))
        from firstread.cluster.nodes import check_shared

        check_shared(self._out, self._reads, timeout_s=self.settings.wait_s)
        self._connected = True

    def nodes(self) -> list[Node]:
        self.connect()
        from firstread.cluster.nodes import live_nodes

        return live_nodes()

    def placement(self) -> Placement:
        """Chosen once, so that every stage of a run has the same number of workers."""
        self._placement = self._placement or place(self.settings, self.nodes())
        return self._placement

    def map_tables(
        self, work: Callable[[pa.Table], pa.Table], tables: Sequence[pa.Table], *, holds_model: bool = False
    ) -> Iterator[pa.Table]:
        """Work that `holds_model` stays in a few long-lived workers, on GPUs where there are any.

        Without a cluster, work that is done sooner than Ray Data would start stays in this process.
        """
        is_small = len(tables) == 1 or sum(map(len, tables)) <= _ROWS_WORTH_RAY
        if not tables or (is_small and not cluster_address(self.settings.address)):
            return (patiently(partial(work, table), self.settings.wait_s) for table in tables)
        nodes = self.nodes()
        if not any(node.cpus for node in nodes) and not self.settings.autoscale:
            raise FirstreadError("The cluster has no CPU to work on. Set cluster.autoscale=true if it can grow.")
        from firstread.cluster.mapping import map_tables

        results = map_tables(work, tables, self.settings, pool=pool(self.settings, nodes) if holds_model else None)
        # Ray Data must have stopped before Ray does, also where the caller gives up half way.
        self._stack.callback(results.close)
        return results

    @contextmanager
    def holding_workers(self) -> Iterator[None]:
        if self._workers:
            yield
            return
        placement = self.placement()
        from firstread.cluster.training import WorkerGroup

        self._workers = WorkerGroup(placement, self.settings)
        try:
            yield
        finally:
            workers, self._workers = self._workers, None
            workers.close()

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        with self.holding_workers():
            assert self._workers
            self._workers.run(task, folder=storage.absolute(folder), on_report=on_report)

    def outlasting_outages(self, job: Callable[[], T]) -> T:
        """The result of a job that resumes by itself. If S3 goes away, it is called again once S3 is back."""
        places = [each for each in (self._out, *self._reads) if each and storage.is_remote(each)]

        def reach() -> None:
            for location in places:
                storage.exists(location)

        # A wrong endpoint is no outage, and is not waited for.
        reach()
        for _ in range(self.settings.retries):
            try:
                return job()
            except OSError as error:
                if not is_outage(error):
                    raise
            say(f"S3 is away. Waiting up to {self.settings.wait_s:g} s for it.")
            patiently(reach, self.settings.wait_s)
        return job()

    def has_gpu(self) -> bool:
        if cluster_address(self.settings.address):
            return self.placement().gpu
        if self.settings.use_gpu is not None:
            return self.settings.use_gpu
        import torch

        return torch.cuda.is_available()
