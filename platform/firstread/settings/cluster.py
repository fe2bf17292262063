"""Where the work runs, and how long it waits for a cluster or a storage that is in trouble."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True)
class ClusterSettings:
    address: str | None = None
    """The address of a running Ray cluster, as `HOST:PORT` or `auto`. Without this or `RAY_ADDRESS`, the work runs on
    this machine, which starts a private Ray if it needs one. `local` always uses a private Ray."""
    workers: Annotated[int, Meta(ge=1)] | None = None
    """The number of training workers. The default is one for each GPU, or one for each node if there are no GPUs."""
    use_gpu: bool | None = None
    """Whether to train on GPUs. By default they are used if the cluster has any that PyTorch can use."""
    cpus_per_worker: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    """The CPU cores of each training worker. By default the workers share their nodes' cores evenly."""
    autoscale: bool = False
    """Whether to wait for new nodes when a job needs more than the cluster has now. Otherwise such a job is refused."""
    retries: Annotated[int, Meta(ge=0)] = 3
    """How many times training restarts from its last checkpoint, after a Ray Train worker fails or S3 goes away."""
    wait_s: Annotated[float, Meta(gt=0, le=1e9)] = 600.0
    """How many seconds to wait for busy or new nodes, and for S3 to come back after an outage."""
    loggers: tuple[Literal["mlflow", "wandb"], ...] = ()
    """The experiment trackers that receive each epoch's metrics. TensorBoard logs are always written."""
