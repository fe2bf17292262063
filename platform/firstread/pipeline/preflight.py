"""What `preflight` tries on a node or a training worker. Each check says what it found, or raises."""

import platform
import time
from collections.abc import Callable
from importlib.metadata import version

from firstread import __version__
from firstread.core.errors import FirstreadError
from firstread.settings import Settings

_PACKAGES = ("ray", "torch", "timm", "transformers", "pyarrow", "numpy", "pydicom")
_REDUCED_FLOATS = 2**23


def attempt(check: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, check()
    except Exception as error:  # whatever a broken installation raises is the finding
        return False, str(error) if isinstance(error, FirstreadError) else f"{type(error).__name__}: {error}"


def check_versions() -> str:
    python = ".".join(platform.python_version_tuple()[:2])
    return ", ".join(
        [f"Python {python}", f"firstread {__version__}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    )


def check_faiss() -> str:
    import faiss

    from firstread.drafting.search import PatternIndex

    if PatternIndex([[0], [0, 1], [2]], [1, 2, 3]).nearest([0, 1], 1) != [(0, 1)]:
        raise FirstreadError("a search gave the wrong neighbour")
    return f"{faiss.__version__} finds the nearest pattern"


def check_encoders(settings: Settings) -> str:
    """Loading them also leaves them in the node's cache."""
    from firstread.models import preload

    names = preload.check_encoders(settings, pretraining=not settings.start_from)
    return f"{', '.join(names)} load" if names else "the starting model has all that are needed"


def check_cuda() -> str:
    import torch

    from firstread.training import workers

    device = workers.device()
    if device.type != "cuda":
        return f"no GPU is used; {torch.get_num_threads()} thread(s)"
    ones = torch.ones(1, 8, 16, 16, device=device)
    if torch.nn.functional.conv2d(ones, ones).item() != ones.numel():
        raise FirstreadError("a convolution gave the wrong sum")
    gpu = torch.cuda.get_device_properties(device)
    return f"{gpu.name}, {gpu.total_memory / 2**30:.0f} GiB, CUDA {torch.version.cuda}"


def check_all_reduce() -> str:
    import torch

    from firstread.training import workers

    device, count = workers.device(), workers.worker_count()
    values = torch.full((_REDUCED_FLOATS,), workers.rank() + 1.0, device=device)
    torch.distributed.all_reduce(torch.zeros(1, device=device))
    started = time.perf_counter()
    torch.distributed.all_reduce(values)
    if not bool((values == count * (count + 1) / 2).all()):
        raise FirstreadError("the sum is wrong")
    taken = 1000 * (time.perf_counter() - started)
    return f"{values.nbytes >> 20} MiB among {count} over {torch.distributed.get_backend()} in {taken:.0f} ms"
