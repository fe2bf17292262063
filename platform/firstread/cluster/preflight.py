"""Checks each node of a cluster for what would otherwise stop a run hours in."""

import platform
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

import ray

from firstread import __version__
from firstread.cluster.executor import RayExecutor
from firstread.cluster.nodes import on_each, unreachable_by_node
from firstread.core.errors import FirstreadError
from firstread.core.progress import Report
from firstread.settings import Settings

_PACKAGES = ("ray", "torch", "timm", "transformers", "pyarrow", "numpy", "pydicom")
_REDUCED_FLOATS = 2**23


class Check(NamedTuple):
    node: str
    name: str
    passed: bool
    detail: str


def preflight(executor: RayExecutor, settings: Settings, out: str | None, reads: list[str]) -> Iterator[Check]:
    nodes, wait_s = executor.nodes(), settings.cluster.wait_s
    checks: dict[str, Callable[[], str]] = {
        "versions": _versions,
        "FAISS": _faiss,
        "encoders": partial(_encoders, settings),
    }
    here = _versions()
    for name, check in checks.items():
        for node, (passed, detail) in on_each(nodes, partial(_attempt, check), timeout_s=wait_s).items():
            if name == "versions" and passed and detail != here:
                passed, detail = False, f"{detail}; the driver has {here}"
            yield Check(node.name, name, passed, detail)
    if out or reads:
        for node, place in unreachable_by_node(nodes, out, reads, timeout_s=wait_s).items():
            reached = ", ".join([*(f"reads {place}" for place in reads), *([f"writes {out}"] if out else [])])
            yield Check(node.name, "storage", not place, f"cannot reach {place}" if place else reached)
    names = {node.id: node.name for node in nodes}
    reports: list[dict[str, Any]] = []
    try:
        executor.train(_on_worker, folder=".", on_report=reports.append)
    except FirstreadError as error:
        yield Check("all", "all-reduce", False, str(error))
    for report in sorted(reports, key=lambda report: (report["name"], report["rank"])):
        detail = f"worker {report['rank']}: {report['detail']}"
        yield Check(names.get(report["node"], report["node"]), report["name"], report["passed"], detail)


def _attempt(check: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, check()
    except Exception as error:  # whatever a broken installation raises is the finding
        return False, str(error) if isinstance(error, FirstreadError) else f"{type(error).__name__}: {error}"


def _versions() -> str:
    python = ".".join(platform.python_version_tuple()[:2])
    return ", ".join(
        [f"Python {python}", f"firstread {__version__}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    )


def _faiss() -> str:
    import faiss

    from firstread.drafting.search import PatternIndex

    if PatternIndex([[0], [0, 1], [2]], [1, 2, 3]).nearest([0, 1], 1) != [(0, 1)]:
        raise FirstreadError("a search gave the wrong neighbour")
    return f"{faiss.__version__} finds the nearest pattern"


def _encoders(settings: Settings) -> str:
    """Loading them also leaves them in the node's cache."""
    from firstread.models.backbones import Backbone
    from firstread.models.text_encoder import TextEncoder

    Backbone(settings.model)
    TextEncoder(settings.model).encode(["The lungs are clear."])
    return f"{settings.model.backbone} and {settings.model.text_encoder} load"


def _on_worker(report: Report) -> None:
    import torch

    from firstread.training import workers

    device, count = workers.device(), workers.worker_count()

    def cuda() -> str:
        if device.type != "cuda":
            return f"no GPU is used; {torch.get_num_threads()} thread(s)"
        ones = torch.ones(1, 8, 16, 16, device=device)
        if torch.nn.functional.conv2d(ones, ones).item() != ones.numel():
            raise FirstreadError("a convolution gave the wrong sum")
        gpu = torch.cuda.get_device_properties(device)
        return f"{gpu.name}, {gpu.total_memory / 2**30:.0f} GiB, CUDA {torch.version.cuda}"

    def all_reduce() -> str:
        values = torch.full((_REDUCED_FLOATS,), workers.rank() + 1.0, device=device)
        torch.distributed.all_reduce(torch.zeros(1, device=device))
        started = time.perf_counter()
        torch.distributed.all_reduce(values)
        if not bool((values == count * (count + 1) / 2).all()):
            raise FirstreadError("the sum is wrong")
        taken = 1000 * (time.perf_counter() - started)
        return f"{values.nbytes >> 20} MiB among {count} over {torch.distributed.get_backend()} in {taken:.0f} ms"

    for name, check in {"CUDA": cuda, "all-reduce": all_reduce}.items():
        passed, detail = _attempt(check)
        node = ray.get_runtime_context().get_node_id()
        report({"node": node, "rank": workers.rank(), "name": name, "passed": passed, "detail": detail})
