"""Where a sweep's runs are made. `cluster.tuning` makes them on Ray Tune."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from firstread.pipeline.executor import Executor
from firstread.pipeline.sweep.runs import Run, Scores

Train = Callable[[Executor, Callable[[Scores], None]], dict[str, Any]]
"""Makes one run, and returns the fields of its record. The callback sees each epoch, and may raise to stop it."""


@dataclass(frozen=True)
class Round:
    """The runs of a sweep that may go side by side: its first seeds, or its further ones."""

    out: str
    pending: Iterator[Run | None]
    """None means that the next must wait for one that is under way. One that has ended is only recorded."""
    start: Callable[[Run], Train]
    on_epoch: Callable[[Run], None]
    on_end: Callable[[Run], None]
    """To be called once the run has given up its workers."""
    runs: int
    pretrainings: int
    stop_early_after: int | None = None
    earlier: Collection[Run] = ()
    """The runs that have ended, which set the bar for stopping early."""


class Runner(Protocol):
    def run(self, due: Round) -> None:
        """Make every pending run, and save its record whenever it changes. A failed run does not stop the others."""
