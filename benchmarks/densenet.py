"""torchxrayvision's DenseNet, as its README uses it but in batches, on every core, and with random weights.

python -m benchmarks.densenet IMAGE
"""

import multiprocessing
import sys
import time
import warnings
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
import torchxrayvision as xrv


def their_input(path):
    return xrv.datasets.XRayResizer(224)(xrv.datasets.XRayCenterCrop()(xrv.utils.load_image(str(path))))


@cache
def network():
    return xrv.models.DenseNet().eval()


@torch.inference_mode()
def scores(paths):
    return network()(torch.from_numpy(np.stack(list(map(their_input, paths))))).sigmoid().tolist()


def _start(ready):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    with torch.inference_mode():
        network()(torch.linspace(-1024, 1024, 224).expand(1, 1, 224, 224))
    ready.wait()


@contextmanager
def on_every_core(cores):
    """Gives a function from paths to images a second, start-up aside. A process for each core is its fastest form."""
    context = multiprocessing.get_context("spawn")
    with context.Pool(cores, _start, [ready := context.Barrier(cores + 1)]) as pool:
        ready.wait(300)

        def rate(paths):
            started = time.perf_counter()
            pool.map(scores, np.array_split(paths, cores * -(-len(paths) // (8 * cores))), 1)
            return len(paths) / (time.perf_counter() - started)

        yield rate


if __name__ == "__main__":
    print(scores(sys.argv[1:]))
