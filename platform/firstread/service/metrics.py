"""What Prometheus scrapes. Labels come from the service's own routes, never from a request's text."""

import secrets

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from firstread.core.records import Reading

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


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
        self._readings = Counter(
            "firstread_readings", "Images read or refused.", ["gateway", "status", "model"], registry=self.registry
        )
        self.pending = Gauge(
            "firstread_pending_requests", "Requests admitted and not yet answered.", ["gateway"], registry=self.registry
        ).labels(self._gateway)

    def record(self, route: str, status: int, model: str, seconds: float) -> None:
        self._requests.labels(self._gateway, route, str(int(status)), model).inc()
        self._seconds.labels(self._gateway, route).observe(seconds)

    def observe(self, reading: Reading) -> None:
        self._readings.labels(self._gateway, reading.status, reading.model or "").inc()
