"""Work on several threads, in order and with flat memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_FEWEST_LOADERS = 4


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def loading_threads() -> int:
    """Even a few cores gain from more, since a thread that loads images often waits for a disk or for S3."""
    return max(_FEWEST_LOADERS, available_cores())


def mapped_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, start: Callable[[], None] | None = None
) -> Generator[Result, None, None]:
    """`map`, with an item under way on each thread while the caller has the last. Each thread first calls `start`."""
    with ThreadPoolExecutor(threads, initializer=start) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
