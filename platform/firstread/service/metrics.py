"""What Prometheus scrapes. Labels come from the service's own routes and models, never from a request's text."""

import asyncio
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING

import msgspec
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily
from prometheus_client.registry import Collector

from firstread.core.records import Call, Reading
from firstread.inference.reference import Reference
from firstread.monitoring.live import LiveWatch
from firstread.monitoring.log import Fate
from firstread.service.replies import Reply

if TYPE_CHECKING:
    from firstread.service.hosts import ModelHost

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_ALERT_KINDS = ("images", "outside", "scores", "calls", "refusals")
_REFERENCE_SECONDS = 2


class _Drift(Collector):
    """The signals of `monitor`, on each model's latest films."""

    def __init__(self, gateway: str) -> None:
        self._gateway, self._lock = gateway, threading.Lock()
        self._watches: dict[str, LiveWatch] = defaultdict(LiveWatch)
        self._references: dict[str, Reference | None] = {}

    def add(self, model: str, reading: Reading) -> str:
        with self._lock:
            return self._watches[model].add(reading)

    async def learn(self, hosts: Sequence["ModelHost"]) -> None:
        """Once a new model has read a film: gets its reference, and forgets the model that it replaced."""
        if self._watches.keys() <= self._references.keys():
            return
        with suppress(TimeoutError):
            replies = await asyncio.wait_for(asyncio.gather(*(host.reference() for host in hosts)), _REFERENCE_SECONDS)
            if all(reply.status == HTTPStatus.OK for reply in replies):
                references = {
                    reply.model or "": msgspec.json.decode(reply.body, type=Reference | None) for reply in replies
                }
                with self._lock:
                    self._references = references
                    for replaced in self._watches.keys() - references.keys():
                        del self._watches[replaced]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        labels = ["gateway", "model", "device", "kind"]
        drift = GaugeMetricFamily(
            "firstread_drift",
            "The share of the latest films that has moved from the baseline.",
            labels=[*labels, "signal"],
        )
        alerts = GaugeMetricFamily("firstread_alert", "1 where the latest films raise an alert.", labels=labels)
        with self._lock:
            watches = {model: self._watches[model] for model in self._watches.keys() & self._references.keys()}
            judged = {model: watch.judged(self._references[model]) for model, watch in watches.items()}
        for model, devices in judged.items():
            for device, judgement in devices.items():
                for signal in judgement.drift:
                    drift.add_metric([self._gateway, model, device, signal.kind, signal.name], round(signal.gap, 4))
                for kind in _ALERT_KINDS:
                    alerting = any(alert.kind == kind for alert in judgement.alerts)
                    alerts.add_metric([self._gateway, model, device, kind], alerting)
        yield from (drift, alerts)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        # Gateway replicas share one port, so each must have its own series.
        self._gateway = secrets.token_hex(4)
        self._requests = Counter(
            "firstread_requests", "Requests answered.", ["gateway", "route", "status", "model"], registry=self.registry
        )
        self._seconds = Histogram(
            "firstread_request_seconds",
            "Time from a request's arrival to its answer.",
            ["gateway", "route"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self._films = Counter(
            "firstread_films",
            "Films read or refused.",
            ["gateway", "model", "device", "outcome"],
            registry=self.registry,
        )
        self._calls = Counter(
            "firstread_calls",
            "Calls of assessed findings.",
            ["gateway", "model", "finding", "call"],
            registry=self.registry,
        )
        self._drift = _Drift(self._gateway)
        self.registry.register(self._drift)
        self.pending = Gauge(
            "firstread_pending_requests", "Requests admitted and not yet answered.", ["gateway"], registry=self.registry
        ).labels(self._gateway)

    def record(self, route: str, status: int, model: str, seconds: float) -> None:
        self._requests.labels(self._gateway, route, str(int(status)), model).inc()
        self._seconds.labels(self._gateway, route).observe(seconds)

    def observe(self, reading: Reading) -> None:
        """For each film that a model read or refused."""
        model = reading.model or ""
        device = self._drift.add(model, reading)
        self._films.labels(self._gateway, model, device, Fate.of(reading.reason).name.lower()).inc()
        # Findings that a request describes are never assessed, so none of their names gets here.
        for finding, score in (reading.findings or {}).items():
            if score.call is not Call.NOT_ASSESSED:
                self._calls.labels(self._gateway, model, finding, score.call.value).inc()

    def observed(self, reply: Reply) -> Reply:
        """Counts the reading that a reply holds, if it holds one."""
        if reading := reply.reading():
            self.observe(reading)
        return reply

    async def scrape(self, hosts: Sequence["ModelHost"]) -> bytes:
        await self._drift.learn(hosts)
        return await asyncio.to_thread(generate_latest, self.registry)
