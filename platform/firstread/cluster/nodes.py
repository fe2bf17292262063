"""The nodes of the connected cluster, and checks that run on each of them."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from firstread.cluster.placement import Node
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.gpus import HIDE_UNCLAIMED_GPUS, gpu_problem

_gpu_problems: dict[Node, str | None] = {}


def live_nodes() -> list[Node]:
    return [
        Node(
            id=node["NodeID"],
            name=f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})",
            cpus=node["Resources"].get("CPU", 0),
            gpus=int(node["Resources"].get("GPU", 0)),
        )
        for node in ray.nodes()
        if node["Alive"]
    ]


def on_node(node_id: str) -> NodeAffinitySchedulingStrategy:
    return NodeAffinitySchedulingStrategy(node_id, soft=False)


def on_each(nodes: Sequence[Node], function: Callable[[], Any], *, timeout_s: float, **options: Any) -> dict[Node, Any]:
    """What `function` returns on each node. It claims no CPU, so busy nodes answer too."""
    task = ray.remote(num_cpus=0, **options)(lambda: function())
    answers = {node: task.options(scheduling_strategy=on_node(node.id)).remote() for node in nodes}
    _, late = ray.wait(list(answers.values()), num_returns=len(answers), timeout=timeout_s)
    if late:
        silent = ", ".join(node.name for node, answer in answers.items() if answer in late)
        raise FirstreadError(f"No answer within {timeout_s:g} s from these nodes: {silent}.")
    return {node: ray.get(answer) for node, answer in answers.items()}


def gpu_problems(nodes: Sequence[Node], *, timeout_s: float) -> dict[Node, str]:
    """The nodes on which Ray counts GPUs that torch cannot use, each with the cause. A node is asked once."""
    if unasked := [node for node in nodes if node.gpus and node not in _gpu_problems]:
        # It looks at the GPUs without claiming one, since they may all be busy, and then its process ends.
        shown = {"env_vars": {HIDE_UNCLAIMED_GPUS: "0"}}
        _gpu_problems.update(on_each(unasked, gpu_problem, timeout_s=timeout_s, runtime_env=shown, max_calls=1))
    return {node: problem for node in nodes if (problem := _gpu_problems.get(node))}


def unreachable_by_node(
    nodes: Sequence[Node], out: str | None, reads: Sequence[str], *, timeout_s: float
) -> dict[Node, str | None]:
    """For each node, the first of `reads` that it cannot read, or `out` if it does not share that with this process."""
    probe = storage.join(out, f".probe-{uuid.uuid4().hex}") if out else None

    def unreachable() -> str | None:
        for place in reads:
            with suppress(OSError):
                if storage.exists(place):
                    continue
            return place
        try:
            # Reading first, since a node could write to a folder of the same name on its own disk.
            if probe:
                storage.write_bytes(probe, storage.read_bytes(probe))
        except (OSError, FirstreadError):
            return out
        return None

    if probe:
        storage.write_bytes(probe, b"")
    try:
        return on_each(nodes, unreachable, timeout_s=timeout_s)
    finally:
        if probe:
            storage.remove(probe)


def check_shared(out: str | None, reads: Sequence[str], *, timeout_s: float) -> None:
    """Stop unless every other working node can read `reads`, and writes to the same `out` as this process."""
    here = ray.get_runtime_context().get_node_id()
    others = [node for node in live_nodes() if node.id != here and (node.cpus or node.gpus)]
    if not others or not (out or reads):
        return
    for node, place in unreachable_by_node(others, out, reads, timeout_s=timeout_s).items():
        if place:
            raise FirstreadError(
                f"Node {node.name} cannot reach {place}. On a cluster, give an s3:// location that every node has "
                "credentials for, or a folder that all of them mount at the same path."
            )
