"""How many training workers a cluster gets, and what each one holds. No Ray here: nodes are plain values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from firstread.core.errors import FirstreadError
from firstread.settings.cluster import ClusterSettings

_SMALLEST_SHARE = 0.5
_CPUS_PER_READER = 4


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    cpus: float
    gpus: int


@dataclass(frozen=True)
class Placement:
    workers: int
    gpu: bool
    cpus: float
    """For each worker."""

    def __str__(self) -> str:
        each = f"{'a GPU and ' if self.gpu else ''}{self.cpus:g} CPU{'' if self.cpus == 1 else 's'}"
        return f"1 worker with {each}" if self.workers == 1 else f"{self.workers} workers, each with {each}"


def unusable_gpus(problems: Mapping[Node, str]) -> str:
    """A clause that names the first of the nodes whose GPUs torch cannot use, and its problem."""
    (node, problem), *others = problems.items()
    return f"the GPUs of node {node.name}{f' and {len(others)} more' if others else ''} cannot be used: {problem}"


def without_unusable_gpus(nodes: Sequence[Node], problems: Mapping[Node, str]) -> list[Node]:
    """The nodes as placement should count them. Ray takes any GPU for any other, so good and bad ones cannot mix."""
    if problems and any(node.gpus and node not in problems for node in nodes):
        raise FirstreadError(
            f"Some GPUs work, but {unusable_gpus(problems)}. Start Ray there with --num-gpus=0, or set "
            "cluster.use_gpu=false."
        )
    return [replace(node, gpus=0) if node in problems else node for node in nodes]


def capacity(nodes: Sequence[Node], *, gpu: bool, cpus: float) -> int:
    """How many workers of this size fit at once."""
    by_cpu = [math.floor(node.cpus / cpus + 1e-9) for node in nodes]
    return sum(min(fit, node.gpus) if gpu else fit for fit, node in zip(by_cpu, nodes, strict=True))


def place(settings: ClusterSettings, nodes: Sequence[Node], *, runs: int = 1) -> Placement:
    """The workers of one training run, sized so that `runs` such runs fit side by side."""
    gpus = sum(node.gpus for node in nodes)
    gpu = gpus > 0 if settings.use_gpu is None else settings.use_gpu
    workers = settings.workers or max(1, (gpus if gpu else sum(node.cpus > 0 for node in nodes)) // runs)
    if settings.cpus_per_worker:
        shares = [settings.cpus_per_worker]
    else:
        shares = [*range(int(max((node.cpus for node in nodes), default=0)), 0, -1), _SMALLEST_SHARE]
    for cpus in shares:
        if capacity(nodes, gpu=gpu, cpus=cpus) >= workers * runs:
            return Placement(workers, gpu, cpus)
    if settings.autoscale:
        return Placement(workers, gpu, settings.cpus_per_worker or 1)
    side_by_side = f", for each of {runs} trials at once" if runs > 1 else ""
    raise FirstreadError(
        f"Training asks for at least {Placement(workers, gpu, shares[-1])}{side_by_side}, but the cluster has "
        f"{gpus} GPUs and {sum(node.cpus for node in nodes):g} CPUs on {len(nodes)} node(s). Ask for less with "
        "cluster.workers, cluster.use_gpu or cluster.cpus_per_worker, or set cluster.autoscale=true if it can grow."
    )


def pool(settings: ClusterSettings, nodes: Sequence[Node]) -> Placement:
    """Workers that each hold a model. On CPUs, several small ones on a node read faster than one large one."""
    whole = place(settings, nodes)
    if whole.gpu or settings.workers:
        return whole
    cpus = settings.cpus_per_worker or min(whole.cpus, _CPUS_PER_READER)
    return replace(whole, cpus=cpus, workers=max(1, capacity(nodes, gpu=False, cpus=cpus)))
