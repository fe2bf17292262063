"""Where the stages' work runs. `cluster` has the Ray form; the plain one here serves tests and small scripts."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import pyarrow as pa

Report = Callable[[dict[str, Any]], None]
"""Carries a small progress message from a training worker to the driver."""


class Executor(Protocol):
    def map_tables(self, work: Callable[[pa.Table], pa.Table], tables: Sequence[pa.Table]) -> Iterator[pa.Table]:
        """Call `work` once on each whole table, in parallel, and yield the results in any order."""

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        """Call `task` on every training worker, with the process group started and the worker's GPU current.

        The task keeps its own checkpoints under `folder` and resumes from them, so calling it again is safe.
        """

    def worker_count(self) -> int:
        """How many workers `train` uses."""

    def has_gpu(self) -> bool: ...


class LocalExecutor:
    """Runs everything in this process."""

    def map_tables(self, work: Callable[[pa.Table], pa.Table], tables: Sequence[pa.Table]) -> Iterator[pa.Table]:
        return map(work, tables)

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        task(on_report)

    def worker_count(self) -> int:
        return 1

    def has_gpu(self) -> bool:
        import torch

        return torch.cuda.is_available()
