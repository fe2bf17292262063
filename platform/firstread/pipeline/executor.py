"""Where the stages' work runs. `cluster` has the Ray form; the plain one here serves tests and small scripts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

import pyarrow as pa

from firstread.core.progress import Report


class Executor(Protocol):
    def map_tables(self, work: Callable[[pa.Table], pa.Table], tables: Sequence[pa.Table]) -> Iterator[pa.Table]:
        """Call `work` once on each whole table, in parallel, and yield the results in any order."""

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        """Call `task` on every training worker, with the process group started and the worker's GPU current.

        The task keeps its own checkpoints under `folder` and resumes from them, so calling it again is safe.
        """

    def holding_workers(self) -> AbstractContextManager[None]:
        """The training workers start now and serve every `train` in the block. They leave no CPU for `map_tables`."""


class LocalExecutor:
    """Runs everything in this process."""

    def map_tables(self, work: Callable[[pa.Table], pa.Table], tables: Sequence[pa.Table]) -> Iterator[pa.Table]:
        return map(work, tables)

    def train(self, task: Callable[[Report], None], *, folder: str, on_report: Report) -> None:
        task(on_report)

    def holding_workers(self) -> AbstractContextManager[None]:
        return nullcontext()
