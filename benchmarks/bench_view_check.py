"""What the view check reads, refuses and warns of: python -m benchmarks.bench_view_check DATA"""

import sys
import time
from pathlib import Path

import numpy as np
import pydicom
from matplotlib import cbook
from PIL import Image
from sklearn.datasets import load_sample_images

from firstread.core.tables import Table
from firstread.images.edges import THUMBNAIL_SIZE
from firstread.images.film import squash
from firstread.images.view_check import ViewCheck
from firstread.inference.films import film_or_refusal


def thumbnails(sources, size=256):
    """What the loader refuses is black, and so counts as refused."""
    loaded = (film_or_refusal(source, size, children=True) for source in sources)
    black = np.zeros((size, size), np.uint8)
    return np.stack([squash(getattr(film, "pixels", black), THUMBNAIL_SIZE) for film in loaded])


def films(table, **wanted):
    rows = [row for row in Table(table) if all(row[column] == cell for column, cell in wanted.items())]
    return thumbnails(table.parent / row["image"] for row in rows)


def other_kinds(data):
    """The CT, the MR and the leg without their tags, each also inverted."""
    names = ("CT_small", "MR_small", "leg_RG3_J2KI")
    arrays = [pydicom.dcmread(data / f"dicom/not_chest/{name}.dcm").pixel_array.astype(float) for name in names]
    stretched = [(255 * (array - array.min()) / np.ptp(array)).astype(np.uint8) for array in arrays]
    return thumbnails([*arrays, *stretched, *(255 - array for array in stretched)], 64)


def photographs_and_noise():
    """In grey, since colour alone would have them refused."""
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    photographs = [portrait, *map(Image.fromarray, load_sample_images().images)]
    random = np.random.default_rng(1)
    noise = [squash(random.integers(0, 256, (side, side), np.uint8), 256) for side in (4, 8, 16, 32, 64, 256)]
    return thumbnails([*(photograph.convert("L") for photograph in photographs), *noise])


def archives(data):
    frontals, laterals = (films(data / "openi/pairs.csv", split="train", view=view) for view in ("frontal", "lateral"))
    mixed = np.concatenate([frontals[::2], films(data / "nih_more/labels.csv", split="train")[::2]])
    return {
        "Open-i, with view tags": (frontals, laterals),
        "Open-i, frontals only": (frontals, laterals[:0]),
        "Open-i and NIH, 6% of untagged laterals": (
            np.concatenate([mixed, laterals[: len(mixed) // 16]]),
            laterals[:0],
        ),
        "100 frontals of Open-i": (frontals[:100], laterals[:0]),
    }


def held_out(data):
    """The other half of the other body parts was used to choose the check's constants."""
    return {
        "Open-i frontals": films(data / "openi/pairs.csv", split="test", view="frontal"),
        "NIH frontals": np.concatenate(
            [films(data / each / "labels.csv", split="test") for each in ("nih", "nih_more")]
        ),
        "Pneumonia": films(data / "pneumonia_masks/masks.csv"),
        "Open-i laterals": films(data / "openi/pairs.csv", split="test", view="lateral"),
        "Other body parts": thumbnails(sorted((data / "not_chest").glob("*.jpg"))[1::2]),
        "CT, MR, photographs, noise": np.concatenate([other_kinds(data), photographs_and_noise()]),
    }


def refused(check, pixels):
    return np.array([reason is not None for reason in check.refusals(pixels)])


def cut_off(check, pixels, box=(0, 0, 1, 1)):
    """The share that is warned of, and the share that is refused, when only a box of each film is kept."""
    cropped = [squash(film, THUMBNAIL_SIZE, tuple(each * len(film) for each in box)) for film in pixels]
    return np.mean([(bool(edges), bool(reason)) for reason, edges in check.verdicts(np.array(cropped))], axis=0)


CUTS = {
    "Nothing": (0, 0, 1, 1),
    "The lowest 30%": (0, 0, 1, 0.7),
    "The lowest 40%": (0, 0, 1, 0.6),
    "The top 25%": (0, 0.25, 1, 1),
    "25% of one side": (0.25, 0, 1, 1),
}


def print_table(corner, tests, rows):
    print(f"\n| {corner} | " + " | ".join(f"{name} ({len(pixels)})" for name, pixels in tests.items()) + " |")
    print("|---" * (len(tests) + 1) + "|")
    for name, cell in rows:
        print(f"| {name} | " + " | ".join(map(cell, tests.values())) + " |")


if __name__ == "__main__":
    tests, training, started = held_out(Path(sys.argv[1])), archives(Path(sys.argv[1])), time.process_time()
    checks = {name: ViewCheck.fit(*films) for name, films in training.items()}
    print(f"{time.process_time() - started:.0f} s of CPU time to fit them all")
    print_table(
        "Read, when fitted to",
        tests,
        (
            (name, lambda pixels, check=check: f"{1 - refused(check, pixels).mean():.1%}")
            for name, check in checks.items()
        ),
    )
    check, frontals = checks["Open-i, with view tags"], dict(list(tests.items())[:3])
    print_table(
        "Warned (refused), when cut off",
        frontals,
        (
            (name, lambda pixels, box=box: "{:.1%} ({:.1%})".format(*cut_off(check, pixels, box)))
            for name, box in CUTS.items()
        ),
    )
    image, started = squash(tests["NIH frontals"][0], 256)[None], time.process_time()
    for _ in range(500):
        check.verdicts(image)
    print(f"\n{(time.process_time() - started) * 2:.2f} ms of CPU time for one image of 256 px")
