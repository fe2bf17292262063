"""Where the work runs, and how long it waits for a cluster or a storage that is in trouble."""

from dataclasses import dataclass

from firstread.core.errors import FirstreadError


@dataclass(frozen=True)
class ClusterSettings:
    address: str | None = None
    """A running cluster, as host:port or "auto". Without it or RAY_ADDRESS, a private Ray starts on this machine."""
    workers: int | None = None
    """Training workers. By default one for each GPU, or without GPUs one for each node."""
    use_gpu: bool | None = None
    """By default, GPUs are used where the cluster has any."""
    cpus_per_worker: float | None = None
    """By default the workers share their nodes' cores evenly."""
    autoscale: bool = False
    """Wait for new nodes, where a request is larger than the cluster is now."""
    retries: int = 3
    """How often training restarts from its last checkpoint after a worker fails."""
    wait_s: float = 600.0
    """How long to wait for busy or new nodes, and for S3 to come back."""

    def __post_init__(self) -> None:
        for name in ("workers", "cpus_per_worker", "wait_s"):
            value = getattr(self, name)
            if value is not None and not 0 < value < float("inf"):
                raise FirstreadError(f"cluster.{name} must be above 0, not {value}.")
        if self.retries < 0:
            raise FirstreadError(f"cluster.retries must be 0 or more, not {self.retries}.")
