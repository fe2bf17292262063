"""Where the stages' work runs. `cluster` has the Ray form; the plain one here serves tests and small scripts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, TypeVar

import pyarrow as pa

from firstread.core.progress import Report

T = TypeVar("T")
Work = Callable[[pa.Table], pa.Table]
Task = Callable[[Report], None]


def cpu_seconds(*, reports: int = 0, images: int = 0, image_bytes: int | None = None) -> float:
    """Roughly how long one core takes to label and decode these. Images of unknown size count as full-size films."""
    decoding = images * 0.039 if image_bytes is None else images * 0.001 + image_bytes / 25e6
    return reports * 0.0004 + decoding


class Executor(Protocol):
    def map_tables(
        self, work: Work, tables: Sequence[pa.Table], *, cpu_s: float | None = None, holds_model: bool = False
    ) -> Iterator[pa.Table]:
        """Call `work` once on each whole table, in parallel, and yield the results in any order.

        `cpu_s` is the `cpu_seconds` of all the work; by default each row is an image. Work that `holds_model` stays in
        a few long-lived workers, on GPUs where there are any.
        """

    def train(self, task: Task, *, folder: str, on_report: Report, settings: Any = None) -> None:
        """Call `task` on every training worker, with the process group started and the worker's GPU current.

        The task keeps its own checkpoints under `folder` and resumes from them, so calling it again is safe. Every
        worker reports each "epoch" event, and `on_report` gets it once. `settings` go to the experiment trackers.
        """

    def holding_workers(self) -> AbstractContextManager[None]:
        """The training workers start now and serve every `train` in the block. They leave no CPU for `map_tables`."""

    def rerun_after_outages(self, job: Callable[[], T]) -> T:
        """The result of a job that resumes by itself. If S3 goes away, it is called again once S3 is back."""


class LocalExecutor:
    """An executor that runs every stage in this process, without Ray."""

    def map_tables(
        self, work: Work, tables: Sequence[pa.Table], *, cpu_s: float | None = None, holds_model: bool = False
    ) -> Iterator[pa.Table]:
        return map(work, tables)

    def train(self, task: Task, *, folder: str, on_report: Report, settings: Any = None) -> None:
        task(on_report)

    def holding_workers(self) -> AbstractContextManager[None]:
        return nullcontext()

    def rerun_after_outages(self, job: Callable[[], T]) -> T:
        return job()
