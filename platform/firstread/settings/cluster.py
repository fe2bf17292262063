"""Where the work runs, and how long it waits for a cluster or a storage that is in trouble."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True)
class ClusterSettings:
    address: str | None = None
    """A running cluster, as host:port or "auto". Without it or RAY_ADDRESS, a private Ray starts on this machine."""
    workers: Annotated[int, Meta(ge=1)] | None = None
    """Training workers. By default one for each GPU, or without GPUs one for each node."""
    use_gpu: bool | None = None
    """By default, GPUs are used where the cluster has any that torch can use."""
    cpus_per_worker: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    """By default the workers share their nodes' cores evenly."""
    autoscale: bool = False
    """Wait for new nodes, where a request is larger than the cluster is now."""
    retries: Annotated[int, Meta(ge=0)] = 3
    """How often training restarts from its last checkpoint after a worker fails."""
    wait_s: Annotated[float, Meta(gt=0, le=1e9)] = 600.0
    """How long to wait for busy or new nodes, and for S3 to come back."""
    loggers: tuple[Literal["mlflow", "wandb"], ...] = ()
    """The experiment trackers that get each epoch's metrics."""
