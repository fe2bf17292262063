"""Runs the checks of `preflight` on each node of a cluster, and on each training worker."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import ray

from firstread.cluster.executor import RayExecutor
from firstread.cluster.nodes import gpu_problems, live_nodes, on_each, unreachable_by_node
from firstread.core.errors import FirstreadError
from firstread.core.progress import Report
from firstread.pipeline.preflight import (
    attempt,
    check_all_reduce,
    check_cuda,
    check_encoders,
    check_faiss,
    check_versions,
)
from firstread.settings import Settings


class Check(NamedTuple):
    node: str
    name: str
    passed: bool
    detail: str


def preflight(executor: RayExecutor, settings: Settings, out: str | None, reads: list[str]) -> Iterator[Check]:
    nodes, wait_s = executor.nodes(), settings.cluster.wait_s
    checks: dict[str, Callable[[], str]] = {
        "versions": check_versions,
        "FAISS": check_faiss,
        "encoders": partial(check_encoders, settings),
    }
    here = check_versions()
    for name, check in checks.items():
        for node, (passed, detail) in on_each(nodes, partial(attempt, check), timeout_s=wait_s).items():
            if name == "versions" and passed and detail != here:
                passed, detail = False, f"{detail}; the driver has {here}"
            yield Check(node.name, name, passed, detail)
    if out or reads:
        for node, place in unreachable_by_node(nodes, out, reads, timeout_s=wait_s).items():
            reached = ", ".join([*(f"reads {place}" for place in reads), *([f"writes {out}"] if out else [])])
            yield Check(node.name, "storage", not place, f"cannot reach {place}" if place else reached)
    if settings.cluster.use_gpu is not False:
        for node, problem in gpu_problems(live_nodes(), timeout_s=wait_s).items():
            yield Check(node.name, "GPU", False, problem)
    names = {node.id: node.name for node in nodes}
    reports: list[dict[str, Any]] = []
    try:
        executor.train(_on_worker, folder=".", on_report=reports.append)
    except FirstreadError as error:
        yield Check("all", "all-reduce", False, str(error))
    for report in sorted(reports, key=lambda report: (report["name"], report["rank"])):
        detail = f"worker {report['rank']}: {report['detail']}"
        yield Check(names.get(report["node"], report["node"]), report["name"], report["passed"], detail)


def _on_worker(report: Report) -> None:
    from firstread.training import workers

    node = ray.get_runtime_context().get_node_id()
    for name, check in {"CUDA": check_cuda, "all-reduce": check_all_reduce}.items():
        passed, detail = attempt(check)
        report({"node": node, "rank": workers.rank(), "name": name, "passed": passed, "detail": detail})
