"""This process among the training workers. With no process group, it is the only one."""

from typing import Any, TypeVar

import numpy as np
import torch
from torch import distributed

from firstread.models.precision import current_device

T = TypeVar("T")


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def worker_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def device() -> torch.device:
    on_cpu = distributed.is_initialized() and distributed.get_backend() == "gloo"
    return torch.device("cpu") if on_cpu else current_device()


def gather(value: T) -> list[T]:
    """Every worker's value, by rank. Every worker must call it, so it also makes them wait for each other."""
    if worker_count() == 1:
        return [value]
    values: list[Any] = [None] * worker_count()
    distributed.all_gather_object(values, value)
    return values


def own_batches(count: int, batch_size: int) -> list[np.ndarray]:
    """This worker's run of the batches of range(count). Their bounds do not depend on the number of workers."""
    starts = np.array_split(np.arange(0, count, batch_size), worker_count())[rank()]
    return [np.arange(start, min(start + batch_size, count)) for start in starts]


def gather_rows(parts: list[np.ndarray]) -> np.ndarray:
    """The results of every worker's `own_batches`, joined in the order of the rows."""
    return np.concatenate([part for worker in gather(parts) for part in worker])
