"""What the view check refuses, fitted to several kinds of archive: python -m tests.benchmarks.bench_view_check DATA"""

import sys
import time
from pathlib import Path

import numpy as np
import pydicom
from matplotlib import cbook
from PIL import Image
from sklearn.datasets import load_sample_images

from firstread.core.tables import Table
from firstread.images import load_film
from firstread.images.film import squash
from firstread.images.view_check import THUMBNAIL_SIZE, ViewCheck


def thumbnails(sources, size=256):
    return np.stack([squash(load_film(source, size).pixels, THUMBNAIL_SIZE) for source in sources])


def films(table, **wanted):
    rows = [row for row in Table(table) if all(row[column] == cell for column, cell in wanted.items())]
    return thumbnails(table.parent / row["image"] for row in rows)


def other_kinds(data):
    """The CT, the MR and the leg without their tags, each also inverted."""
    names = ("CT_small", "MR_small", "leg_RG3_J2KI")
    arrays = [pydicom.dcmread(data / f"dicom/not_chest/{name}.dcm").pixel_array.astype(float) for name in names]
    stretched = [(255 * (array - array.min()) / np.ptp(array)).astype(np.uint8) for array in arrays]
    return thumbnails([*arrays, *stretched, *(255 - array for array in stretched)], THUMBNAIL_SIZE)


def photographs_and_noise():
    """In grey, since colour alone would have them refused."""
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    photographs = [portrait, *map(Image.fromarray, load_sample_images().images)]
    random = np.random.default_rng(1)
    noise = [squash(random.integers(0, 256, (side, side), np.uint8), 256) for side in (4, 8, 16, 32, 64, 256)]
    return thumbnails([*(photograph.convert("L") for photograph in photographs), *noise])


def archives(data):
    frontals, laterals = (films(data / "openi/pairs.csv", split="train", view=view) for view in ("frontal", "lateral"))
    return {
        "Open-i, with view tags": (frontals, laterals),
        "Open-i, frontals only": (frontals, laterals[:0]),
        "Open-i, both views, untagged": (np.concatenate([frontals, laterals])[::2], laterals[:0]),
    }


def held_out(data):
    return {
        "Open-i frontals": films(data / "openi/pairs.csv", split="test", view="frontal"),
        "NIH frontals": films(data / "nih/labels.csv", split="test"),
        "Open-i laterals": films(data / "openi/pairs.csv", split="test", view="lateral"),
        "CT, MR, leg": other_kinds(data),
        "Photographs, noise": photographs_and_noise(),
    }


def refused(check, pixels):
    return np.array([reason is not None for reason in check.refusals(pixels)])


if __name__ == "__main__":
    tests = held_out(Path(sys.argv[1]))
    print("| Fitted to | " + " | ".join(f"{name} ({len(pixels)})" for name, pixels in tests.items()) + " |")
    print("|---" * (len(tests) + 1) + "|")
    for name, training in archives(Path(sys.argv[1])).items():
        check = ViewCheck.fit(*training)
        print(f"| {name} | " + " | ".join(f"{refused(check, pixels).mean():.1%}" for pixels in tests.values()) + " |")
    image, started = squash(tests["NIH frontals"][0], 256)[None], time.process_time()
    for _ in range(500):
        check.refusals(image)
    print(f"\n{(time.process_time() - started) * 2:.2f} ms of CPU time for one image of 256 px")
