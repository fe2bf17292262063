"""Time and memory of the statistics behind metrics.json, which come on top of the forward passes.

python -m benchmarks.bench_scoring [IMAGES...]
"""

import sys
import time
import tracemalloc

import numpy as np

from firstread.evaluation.findings import score_findings
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, PRESENT, Outcomes

FINDINGS = 95


def random_outcomes(images):
    """Findings from 0.1% to 30% common, and three images a patient."""
    random = np.random.default_rng(0)
    truth = random.random((images, FINDINGS)) < np.geomspace(0.001, 0.3, FINDINGS)
    probabilities = 1 / (1 + np.exp(2 - random.normal(truth)))
    names = [f"finding_{index}" for index in range(FINDINGS)]
    calls = np.select([probabilities >= 0.5, probabilities < 0.1], [PRESENT, ABSENT], INDETERMINATE)
    return Outcomes(names, truth.astype(np.int8), probabilities.astype(np.float32), calls, np.arange(images) // 3)


def main():
    score_findings(random_outcomes(100))  # Imports are not timed.
    print("| Images | Seconds | CPU seconds | Peak MB |\n| --- | --- | --- | --- |")
    for images in map(int, sys.argv[1:] or (700, 10_000)):
        outcomes = random_outcomes(images)
        tracemalloc.start()
        wall, cpu = time.perf_counter(), time.process_time()
        score_findings(outcomes)
        wall, cpu, peak = time.perf_counter() - wall, time.process_time() - cpu, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {images:,} | {wall:.1f} | {cpu:.1f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    main()
