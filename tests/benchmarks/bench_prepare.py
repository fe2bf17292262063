"""How fast `prepare` is, and how it grows.

python -m tests.benchmarks.bench_prepare                 against a Pillow or pydicom loop on the same cores
python -m tests.benchmarks.bench_prepare --scale DATA    Open-i and ten times Open-i: time and peak memory
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pydicom
from PIL import Image
from pydicom import uid
from tests.benchmarks.timing import FIRSTREAD, cost_of, header, row
from tests.datasets.archive import REPORT
from tests.images.files import dicom, dicom_file, phantom, picture_file

from firstread.cluster.executor import RayExecutor
from firstread.cluster.session import ray_session
from firstread.core.tables import Table, write_csv
from firstread.datasets.shards import Shards
from firstread.images.film import squash
from firstread.pipeline.prepare import prepared
from firstread.settings.cluster import ClusterSettings
from firstread.settings.data import DataSettings

SIDE, DISTINCT_FILMS = 2048, 6
CORES = len(psutil.Process().cpu_affinity())


def full_size(seed):
    noise = np.random.default_rng(seed).integers(0, 48, (SIDE, SIDE), np.uint16)
    return squash(phantom(seed), SIDE).astype(np.uint16) * 15 + noise


def as_dicom(pixels, syntax=None):
    dataset = dicom(pixels, 12, WindowCenter=2000, WindowWidth=4000)
    if syntax:
        dataset.compress(syntax)
    return dicom_file(dataset)


def pillow_loop(path):
    return np.asarray(Image.open(path).convert("L").resize((256, 256)))


def deep_pillow_loop(path):
    return np.asarray(Image.fromarray((np.asarray(Image.open(path)) >> 4).astype(np.uint8)).resize((256, 256)))


def pydicom_loop(path):
    dataset = pydicom.dcmread(path)
    shown = pydicom.pixels.apply_voi_lut(dataset.pixel_array, dataset)
    return np.asarray(Image.fromarray((shown / 4095 * 255).astype(np.uint8)).resize((256, 256)))


KINDS = {
    "PNG, 8 bits": (lambda pixels: picture_file((pixels >> 4).astype(np.uint8)), pillow_loop, 640),
    "PNG, 16 bits": (picture_file, deep_pillow_loop, 320),
    "JPEG": (lambda pixels: picture_file((pixels >> 4).astype(np.uint8), "JPEG", quality=95), pillow_loop, 1600),
    "DICOM, 12 bits": (as_dicom, pydicom_loop, 480),
    "DICOM, JPEG-LS": (lambda pixels: as_dicom(pixels, uid.JPEGLSLossless), pydicom_loop, 192),
}


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def linked_archive(folder, count):
    """Links spare the disk. Each is decoded and stored like any file, before it is found to be a copy."""
    paths = [folder / f"{count}-{number}" for number in range(count)]
    for number, path in enumerate(paths):
        os.link(folder / f"film{number % DISTINCT_FILMS}", path)
    rows = [(path.name, number % DISTINCT_FILMS, REPORT) for number, path in enumerate(paths)]
    write_csv(folder / f"{count}.csv", ["image", "patient_id", "report"], rows)
    return paths


@contextmanager
def on_ray():
    """Given an address, even the small archive goes through Ray, and so pays the same start-up."""
    with ray_session("local"):
        import ray

        with RayExecutor(ClusterSettings(address=ray.get_runtime_context().gcs_address)) as executor:
            yield executor


def against_loops(scratch):
    """Start-up is set aside by timing a small and a large archive, and taking the difference."""
    header(f"{SIDE} x {SIDE} files, {CORES} cores", "Plain loop, images/s", "`prepare`, images/s", "Ratio")
    with multiprocessing.Pool(CORES) as pool, on_ray() as executor:
        for place, (kind, (encode, loop, most)) in enumerate(KINDS.items()):
            (folder := scratch / str(place)).mkdir()
            for seed in range(DISTINCT_FILMS):
                (folder / f"film{seed}").write_bytes(encode(full_size(seed)))
            taken = []
            # The first round must last until Ray has started a worker for each core.
            for count in (16 if place else 100 * CORES, 128, 128 + most):
                plain = seconds(pool.map, loop, linked_archive(folder, count), 1)
                ours = seconds(prepared, str(folder / f"{count}.csv"), folder / f"out{count}", DataSettings(), executor)
                taken.append(np.array([plain, ours]))
            plain, ours = most / (taken[2] - taken[1])
            row(kind, f"{plain:.1f}", f"{ours:.1f}", f"{ours / plain:.2f}")


def copies_of_openi(data, folder, copies):
    """Each copy has its own patients, and its own pixels through a mark in a corner."""
    folder.mkdir()
    rows = []
    for pair in Table(data / "openi/pairs.csv"):
        picture = Image.open(data / "openi" / pair["image"])
        for copy in range(copies):
            picture.paste(25 * copy, (0, 0, 4, 4))
            picture.save(folder / (name := f"{copy}-{pair.number}.jpg"), quality=90)
            rows.append((name, f"{copy}-{pair['patient_id']}", pair["view"], pair["split"], pair["report"]))
    write_csv(folder / "pairs.csv", ["image", "patient_id", "view", "split", "report"], sorted(rows))
    return len(rows)


def at_scale(data, scratch):
    header("Archive", "Rows", "Images used", "Seconds", "Driver, MB", "With all of Ray, MB")
    costs = []
    for copies in (1, 10):
        folder, out = scratch / f"archive{copies}", scratch / f"run{copies}"
        rows = copies_of_openi(data, folder, copies)
        costs.append(cost_of(*FIRSTREAD, "prepare", folder, "--out", out))
        used = sum(Shards.open(out / "shards").summary.images.values())
        row(f"Open-i x {copies}", *(f"{number:,.0f}" for number in (rows, used, *costs[-1])))
    row("Ratio", "", "", *(f"{ratio:.2f}" for ratio in np.divide(costs[1], costs[0])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=Path, metavar="DATA")
    data = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as scratch:
        at_scale(data, Path(scratch)) if data else against_loops(Path(scratch))
