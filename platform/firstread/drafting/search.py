"""Nearest patterns by Eq. 4 of the FFL paper, with FAISS."""

import threading
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from firstread.core.gpus import usable_gpu

_ROWS_AT_ONCE = 4096
_GPU_NEIGHBOURS = 1024


class PatternIndex:
    """Finds the patterns whose labels differ from a query's by the least total weight. Ties go to the earlier one.

    Weights are whole numbers. With each label's bit repeated by its weight, that total is a Hamming distance.
    """

    def __init__(self, patterns: Sequence[Sequence[int]], weights: Sequence[int]) -> None:
        import faiss

        self._weights = np.asarray(weights, dtype=np.int64)
        self._bytes = 32 * (int(self._weights.sum()) // 256 + 1)
        self._index = faiss.IndexBinaryFlat(8 * self._bytes)
        for start in range(0, len(patterns), _ROWS_AT_ONCE):
            self._index.add(self._codes(patterns[start : start + _ROWS_AT_ONCE]))
        self._gpu_index: Any = None
        self._on_gpu = threading.Lock()  # Two threads searching one GPU index can abort the process.
        if faiss.get_num_gpus() and usable_gpu():
            self._gpu_resources = faiss.StandardGpuResources()
            self._gpu_resources.setTempMemory(64 << 20)  # FAISS would take gigabytes from the model.
            self._gpu_index = faiss.GpuIndexBinaryFlat(self._gpu_resources, self._index)

    def _codes(self, patterns: Sequence[Sequence[int]]) -> np.ndarray:
        bits = np.zeros((len(patterns), len(self._weights)), dtype=bool)
        rows = np.repeat(np.arange(len(patterns)), [len(pattern) for pattern in patterns])
        bits[rows, np.fromiter(chain.from_iterable(patterns), dtype=np.int64)] = True
        packed = np.packbits(np.repeat(bits, self._weights, axis=1), axis=1)
        codes = np.zeros((len(patterns), self._bytes), dtype=np.uint8)
        codes[:, : packed.shape[1]] = packed
        return codes

    def nearest(self, labels: Sequence[int], k: int) -> list[tuple[int, int]]:
        """The weight of the difference and the position of up to k patterns, nearest first."""
        total = self._index.ntotal
        if not total:
            return []
        query, k = self._codes([labels]), min(k, total)
        if self._gpu_index is not None and k < _GPU_NEIGHBOURS:
            # A GPU breaks ties in any order, so its answer counts only if it holds all that tie for the last place.
            with self._on_gpu:
                found = _search(self._gpu_index, query, min(total, _GPU_NEIGHBOURS))
            if len(found) == total or found[-1][0] > found[k - 1][0]:
                return found[:k]
        return _search(self._index, query, k)


def _search(index: Any, query: np.ndarray, k: int) -> list[tuple[int, int]]:
    weights, positions = index.search(query, k)
    return sorted(zip(weights[0].tolist(), positions[0].tolist(), strict=True))
