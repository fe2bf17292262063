"""The time and peak memory of `prepare`, on Open-i and on ten times Open-i.

python -m benchmarks.bench_prepare DATA [--quick]
"""

import argparse
import multiprocessing
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from benchmarks.timing import FIRSTREAD, cost_of, header, row
from PIL import Image

from firstread.core.tables import Table, write_csv
from firstread.datasets.shards import Shards

COPIES = 10


def write_copies(folder, number, source):
    """Each copy has its own pixels, through a mark in a corner."""
    picture = Image.open(source)
    for copy in range(COPIES):
        picture.paste(25 * copy, (0, 0, 4, 4))
        picture.save(folder / f"{copy}-{number}.jpg", quality=90)


def measure(data, scratch, most_rows):
    pairs = list(islice(Table(data / "openi/pairs.csv"), most_rows))
    with multiprocessing.Pool() as pool:
        pool.starmap(partial(write_copies, scratch), [(pair.number, data / "openi" / pair["image"]) for pair in pairs])
    header("Archive", "Rows", "Images used", "Seconds", "The command's process, MB", "With any Ray processes, MB")
    costs = []
    for copies in (1, COPIES):
        rows = [
            (f"{copy}-{pair.number}.jpg", f"{copy}-{pair['patient_id']}", pair["view"], pair["split"], pair["report"])
            for copy in range(copies)
            for pair in pairs
        ]
        write_csv(table := scratch / f"{copies}.csv", ["image", "patient_id", "view", "split", "report"], sorted(rows))
        costs.append(cost_of(*FIRSTREAD, "prepare", table, "--out", out := scratch / f"run{copies}"))
        used = sum(Shards.open(out / "shards").summary.images.values())
        row(f"Open-i x {copies}", *(f"{number:,.0f}" for number in (len(rows), used, *costs[-1])))
    row("Ratio", "", "", *(f"{ratio:.2f}" for ratio in np.divide(costs[1], costs[0])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--quick", action="store_true", help="on 100 rows, only to show that it works")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(options.data, Path(folder), 100 if options.quick else None)
