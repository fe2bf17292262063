"""The node's three parts, each in a thread. They share nothing but the store, so a restart loses no work."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Self

from prometheus_client import Gauge

from firstread.service.metrics import Metrics
from firstread.service.node.destinations import destination_at
from firstread.service.node.options import NodeOptions
from firstread.service.node.reading import FilmReader, StudyReader
from firstread.service.node.receiving import receiving
from firstread.service.node.sending import ResultSender
from firstread.store import Store
from firstread.store.intake import restart_waits, waiting_count
from firstread.store.outbox import unsent_count

_FINISH_S = 10


class DicomNode:
    """Within its block it receives images and sends results. It reads within that of `reading_with`."""

    port: int

    def __init__(self, store: Store, options: NodeOptions, metrics: Metrics) -> None:
        self._store, self._options, self._metrics = store, options, metrics
        self._destination = destination_at(options.send_to, options.title, options.tls) if options.send_to else None
        self._threads: list[threading.Thread] = []
        self._reads = False
        for name, meaning, count in (
            ("firstread_waiting_studies", "Studies that the DICOM node has received and not read.", waiting_count),
            ("firstread_unsent_results", "DICOM results that their destination does not have yet.", unsent_count),
        ):
            Gauge(name, meaning, registry=metrics.registry).set_function(partial(count, store))

    def __str__(self) -> str:
        results = (
            f"Results go to {self._destination}." if self._destination else "Without --send-to, results are not sent."
        )
        return f"DICOM node {self._options.title} at {self._options.host}:{self.port}. {results}"

    def __enter__(self) -> Self:
        with ExitStack() as parts:
            self.port, accepting = parts.enter_context(receiving(self._store, self._options))
            self._threads.append(accepting)
            if destination := self._destination:
                parts.enter_context(self._running(lambda stop: ResultSender(self._store, destination, stop).run()))
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    @contextmanager
    def reading_with(self, model: FilmReader) -> Iterator[None]:
        restart_waits(self._store, self._options.held_seconds)
        reader = StudyReader(self._store, model, self._destination is not None, self._metrics.observe)
        with self._running(lambda stop: asyncio.run(reader.run(stop))):
            self._reads = True
            yield

    @contextmanager
    def _running(self, work: Callable[[threading.Event], None]) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=work, args=[stop], daemon=True)
        thread.start()
        self._threads.append(thread)
        try:
            yield
        finally:
            stop.set()
            thread.join(_FINISH_S)

    def is_working(self) -> bool:
        """Whether the destination is up does not count: results wait for it."""
        return self._reads and all(thread.is_alive() for thread in self._threads)
