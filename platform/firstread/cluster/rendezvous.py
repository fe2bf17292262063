"""How training workers find each other."""

import os
import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import ray
import torch.distributed
from ray.train.backend import Backend
from ray.train.torch import TorchConfig

from firstread.cluster.placement import Placement
from firstread.cluster.session import SCRATCH_VARIABLE


def torch_config(placement: Placement) -> TorchConfig:
    config = _ThroughFile if SCRATCH_VARIABLE in os.environ else TorchConfig
    return config(backend="nccl" if placement.gpu else "gloo")


class _FileBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        options = {
            "backend": backend_config.backend,
            "init_method": f"file://{os.environ[SCRATCH_VARIABLE]}/group-{uuid.uuid4().hex}",
            "world_size": len(worker_group),
            "timeout": timedelta(seconds=backend_config.timeout_s),
        }
        ray.get([worker_group.execute_single_async(rank, _join, rank, options) for rank in range(len(worker_group))])


def _join(rank: int, options: dict[str, Any]) -> None:
    torch.distributed.init_process_group(rank=rank, **options)


@dataclass
class _ThroughFile(TorchConfig):
    """For a private Ray: torch's usual meeting point is a port on every interface, with no authentication."""

    @property
    def backend_cls(self) -> type[Backend]:
        return _FileBackend
