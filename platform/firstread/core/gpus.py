"""Whether this process computes on a GPU. Everything that chooses a device asks here."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from firstread.core.progress import say

HIDE_UNCLAIMED_GPUS = "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO"
"""Where this variable is 1, Ray empties CUDA_VISIBLE_DEVICES for each task and actor that asked for no GPU."""

_withheld: list[None] = []


def usable_gpu() -> bool:
    """True if this process may use a GPU and torch can compute on it. A GPU that torch cannot use is named once."""
    return not _withheld and os.environ.get("CUDA_VISIBLE_DEVICES") != "" and _gpu_works()


@contextmanager
def without_gpus() -> Iterator[None]:
    """Within the block, no thread of this process is offered a GPU."""
    # Not by CUDA_VISIBLE_DEVICES: CUDA reads that only once, so the GPUs would stay hidden after the block.
    _withheld.append(None)
    try:
        yield
    finally:
        _withheld.pop()


def gpu_problem() -> str | None:
    """Why torch cannot compute on every visible GPU, or None if it can. Asking takes no memory on them."""
    import torch

    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA"
    with warnings.catch_warnings():
        # torch warns of the same faults, in many lines.
        warnings.simplefilter("ignore")
        if not torch.cuda.is_available():
            return f"NVIDIA's driver is missing, or too old for CUDA {torch.version.cuda}, which torch was built for"
        cards = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
    built_for = torch.cuda.get_arch_list()
    for index, card in enumerate(cards):
        if torch.version.cuda and not _has_kernels(card.major, card.minor, built_for):
            return (
                f"GPU {index}, {card.name}, is sm_{card.major}{card.minor}, and torch was built for "
                f"{', '.join(built_for)}; CUDA_VISIBLE_DEVICES can name other GPUs"
            )
    return None


def _has_kernels(major: int, minor: int, built_for: Sequence[str]) -> bool:
    """Binary code (sm) runs on later cards of its own generation, and PTX (compute) on every later card."""
    return any(
        (int(its_major), int(its_minor)) <= (major, minor) and (kind == "compute" or int(its_major) == major)
        for kind, its_major, its_minor in re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(built_for))
    )


@cache
def _gpu_works() -> bool:
    import torch

    problem = gpu_problem()
    # torch counts GPUs as Ray does, whatever the driver.
    if problem and torch.cuda.device_count():
        say(f"Working on the CPU, since the GPU cannot be used: {problem}.")
    return problem is None
