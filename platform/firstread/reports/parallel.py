"""Spreads a stream of reports over the machine's cores, in order and with flat memory."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from firstread.core.errors import FirstreadError
from firstread.core.threads import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_ALONE = 1.0  # a shorter job is over before workers would repay their start
_BATCH = 500
_MOST_WAITING = 30  # batches that are done, behind one that is not
_work: Callable[[Any], Any]


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None) -> Iterator[Result]:
    """`map`, by several processes once the stream proves long. Each gets a pickled copy of `work`."""
    stream, workers = iter(items), workers or available_cores()
    deadline = time.monotonic() + _SECONDS_ALONE
    for item in stream:
        yield work(item)
        if workers > 1 and time.monotonic() > deadline:
            break
    batches = iter(lambda: list(islice(stream, _BATCH)), [])
    if (first := next(batches, None)) is None:
        return
    # Forking would copy the locks of the threads that read from S3.
    pool = ProcessPoolExecutor(workers - 1, get_context("spawn"), _start_worker, (work,))
    try:
        waiting: deque[Future[list[Result]]] = deque()
        for batch in chain([first], batches):
            if sum(not future.done() for future in waiting) < 2 * (workers - 1):
                waiting.append(pool.submit(_run, batch))
            else:  # the others are busy or still starting, so this process takes its turn
                waiting.append(Future())
                waiting[-1].set_result([work(item) for item in batch])
            while waiting and (waiting[0].done() or len(waiting) > _MOST_WAITING + 2 * workers):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise FirstreadError(
            "A worker process was killed, perhaps for lack of memory. Run the command again with fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, and they would wait for its next batch for ever."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(batch: list[Any]) -> list[Any]:
    return [_work(item) for item in batch]
