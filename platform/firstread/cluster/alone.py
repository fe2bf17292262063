"""Training in this process, where Ray would be started only to run one worker."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import joblib
import torch

from firstread.cluster.placement import Node, Placement
from firstread.core.errors import FirstreadError
from firstread.core.gpus import usable_gpu


def this_machine() -> Node:
    """As a private Ray would count it, within a container's limit on CPUs."""
    return Node("", socket.gethostname(), joblib.cpu_count(), torch.cuda.device_count() if usable_gpu() else 0)


@contextmanager
def as_the_worker(placement: Placement) -> Iterator[None]:
    """This process has the threads that Ray would give the worker, and names a failure as Ray Train's driver does."""
    threads = torch.get_num_threads()
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(1, int(placement.cpus)))
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise FirstreadError(
            f"Training failed ({type(error).__name__}: {cause}). Run the same command to resume."
        ) from error
    finally:
        torch.set_num_threads(threads)
        # FAISS allocates on the GPU by itself.
        torch.cuda.empty_cache()
