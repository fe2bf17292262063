"""The pipeline's Executor on Ray. Ray starts at first need, so a small run on one machine starts none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pyarrow as pa

from firstread.cluster.placement import Node, Placement, place, pool, unusable_gpus, without_unusable_gpus
from firstread.cluster.session import asks_for_ray, cluster_address, ray_session
from firstread.cluster.tracking import epoch_metrics, require_installed, tracking
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.gpus import usable_gpu, without_gpus
from firstread.core.outages import is_outage, retry_during_outage
from firstread.core.progress import Report, say
from firstread.core.threads import available_cores
from firstread.pipeline.executor import Task, Work, cpu_seconds
from firstread.settings.cluster import ClusterSettings

if TYPE_CHECKING:
    from firstread.cluster.training import WorkerGroup

T = TypeVar("T")
_RAY_START_S = 10.0


class RayExecutor:
    """On a cluster, connecting checks that every node shares `out` and can read each of `reads`.

    Within its block, this process uses a GPU only on a private Ray. A cluster's GPUs belong to those who claim them.
    """

    def __init__(self, settings: ClusterSettings, *, out: str | None = None, reads: Sequence[str] = ()) -> None:
        require_installed(settings.loggers)
        self.settings = settings
        self._out = storage.absolute(out) if out else None
        self._reads = [storage.absolute(location) for location in reads]
        self._on_cluster = bool(cluster_address(settings.address))
        self._asks_for_ray = asks_for_ray(settings.address)
        self._stack = ExitStack()
        self._connected = self._named_gpu_problem = False
        self._placement: Placement | None = None
        self._workers: WorkerGroup | None = None

    def __enter__(self) -> Self:
        if self._on_cluster or self.settings.use_gpu is False:
            self._stack.enter_context(without_gpus())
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
        """The live nodes, without the GPUs that torch cannot use."""
        self.connect()
        from firstread.cluster.nodes import gpu_problems, live_nodes

        nodes = live_nodes()
        if self.settings.use_gpu is False or not any(node.gpus for node in nodes) or usable_gpu():
            return nodes
        problems = gpu_problems(nodes, timeout_s=self.settings.wait_s)
        nodes = without_unusable_gpus(nodes, problems)
        # On a private Ray, `usable_gpu` has named it.
        if problems and self._on_cluster and not self._named_gpu_problem:
            say(f"Working on the CPUs, since {unusable_gpus(problems)}.")
            self._named_gpu_problem = True
        return nodes

    def placement(self) -> Placement:
        """Chosen once, so that every stage of a run has the same number of workers."""
        self._placement = self._placement or place(self.settings, self.nodes())
        return self._placement

    def map_tables(
        self, work: Work, tables: Sequence[pa.Table], *, cpu_s: float | None = None, holds_model: bool = False
    ) -> Iterator[pa.Table]:
        """Without a cluster, work stays in this process unless Ray saves more time than it takes to start."""
        cpu_s = cpu_seconds(images=sum(map(len, tables))) if cpu_s is None else cpu_s
        if not tables or not (self._on_cluster or _is_worth_ray(cpu_s, len(tables))):
            return (retry_during_outage(partial(work, table), self.settings.wait_s) for table in tables)
        self.connect()
        from firstread.cluster.mapping import map_tables
        from firstread.cluster.nodes import live_nodes

        if not any(node.cpus for node in live_nodes()) and not self.settings.autoscale:
            raise FirstreadError("The cluster has no CPU to work on. Set cluster.autoscale=true if it can grow.")
        readers = pool(self.settings, self.nodes()) if holds_model else None
        results = map_tables(work, tables, self.settings, pool=readers)
        # Ray Data must have stopped before Ray does, also where the caller gives up half way.
        self._stack.callback(results.close)
        return results

    def _lone_worker(self) -> Placement | None:
        """The placement, if training needs only one worker on this machine. This process is then that worker."""
        if self._asks_for_ray or self.settings.autoscale or (self.settings.workers or 1) > 1:
            return None
        from firstread.cluster.alone import this_machine

        placement = place(self.settings, [this_machine()])
        return placement if placement.workers == 1 else None

    @contextmanager
    def holding_workers(self) -> Iterator[None]:
        if self._workers or self._lone_worker():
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

    def train(self, task: Task, *, folder: str, on_report: Report, settings: Any = None) -> None:
        folder = storage.absolute(folder)
        with self.holding_workers(), tracking(self.settings.loggers, folder, settings) as log:
            if self._workers:
                self._workers.run(task, folder=folder, on_report=on_report, on_metrics=log)
                return
            from firstread.cluster.alone import as_the_worker

            def report(message: dict[str, Any]) -> None:
                on_report(message)
                if metrics := epoch_metrics(message):
                    log(metrics)

            placement = self._lone_worker()
            assert placement
            with as_the_worker(placement):
                task(report)

    def rerun_after_outages(self, job: Callable[[], T]) -> T:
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
            say(f"S3 cannot be reached. Waiting up to {self.settings.wait_s:g} s for it.")
            retry_during_outage(reach, self.settings.wait_s)
        return job()

    def has_gpu(self) -> bool:
        if self._on_cluster:
            return self.placement().gpu
        return usable_gpu() if self.settings.use_gpu is None else self.settings.use_gpu


def _is_worth_ray(cpu_s: float, tasks: int) -> bool:
    return cpu_s - cpu_s / min(tasks, available_cores()) > _RAY_START_S
