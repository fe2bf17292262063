"""From a full-size file to a network's input, beside torchxrayvision, in CPU time on one core.

python -m benchmarks.bench_decoding DATA [MODEL]    with MODEL, also to the scores, against its DenseNet
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import torch
from benchmarks.densenet import network, their_input
from benchmarks.timing import header, row
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from tests.images.files import dicom, dicom_file, picture_file

from firstread import Reader
from firstread.images import decode, load_film

SIZE, ROUNDS = (2500, 2656), 3


def radiograph(data):
    stored = pydicom.dcmread(data / "dicom/chest/RG1_J2KI.dcm").pixel_array
    return full_size(stored.max() - stored)


def full_size(film):
    """The film at 12 bits, enlarged, with a detector's noise so that it compresses as a real one does."""
    enlarged = np.asarray(Image.fromarray(film.astype(np.float32) / film.max() * 4095).resize(SIZE))
    return np.rint(enlarged + np.random.default_rng(0).normal(0, 8, enlarged.shape)).clip(0, 4095).astype(np.uint16)


def as_dicom(pixels, syntax=None, frame=None):
    bits = 8 if pixels.dtype == np.uint8 else 12
    dataset = dicom(pixels, bits, WindowCenter=2 ** (bits - 1), WindowWidth=2**bits)
    if syntax:
        dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate([bytes(frame)]), syntax
    return dicom_file(dataset)


def files(deep):
    grey, wavelets = (deep >> 4).astype(np.uint8), {"codecformat": "j2k", "bitspersample": 12}
    jpeg = picture_file(grey, "JPEG", quality=95)
    return {
        "DICOM, JPEG 2000 lossless": as_dicom(
            deep, uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(deep, reversible=True, **wavelets)
        ),
        "DICOM, JPEG 2000 lossy": as_dicom(
            deep, uid.JPEG2000, imagecodecs.jpeg2k_encode(deep, 55, reversible=False, **wavelets)
        ),
        "DICOM, JPEG baseline": as_dicom(grey, uid.JPEGBaseline8Bit, jpeg),
        "DICOM, JPEG lossless": as_dicom(
            deep, uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(deep, lossless=True, bitspersample=12)
        ),
        "DICOM, JPEG-LS": as_dicom(deep, uid.JPEGLSLossless, imagecodecs.jpegls_encode(deep)),
        "DICOM, plain": as_dicom(deep),
        "JPEG": jpeg,
        "PNG": picture_file(grey),
    }


def milliseconds(work, *arguments, rounds=ROUNDS):
    taken = []
    for _ in range(rounds):
        started = time.process_time()
        work(*arguments)
        taken.append(time.process_time() - started)
    return 1000 * min(taken)


def networks(model, pixels):
    """Each side's time for one decoded film, in batches of eight. Ours includes the view check and the draft."""
    reader, densenet, film = Reader.load(model), network(), load_film(pixels, 256)
    with torch.inference_mode():
        theirs = milliseconds(densenet, torch.linspace(-1024, 1024, 224).expand(8, 1, 224, 224))
    return np.array([theirs, milliseconds(reader.read_films, [film] * 8, [""] * 8)]) / 8


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    deep = radiograph(Path(sys.argv[1]))
    after = networks(sys.argv[2], deep) if sys.argv[2:] else np.full(2, np.nan)
    header(
        "{} x {} files".format(*SIZE),
        "MB",
        "torchxrayvision, ms",
        "firstread, ms",
        "Ratio",
        "Ratio with the networks",
        "Grey levels from a full decode",
    )
    with tempfile.TemporaryDirectory() as folder:
        for kind, content in files(deep).items():
            (path := Path(folder, "film")).write_bytes(content)
            ours = milliseconds(load_film, path, 256)
            apart = np.abs(load_film(path, 256).pixels.astype(int) - load_film(decode(path).pixels, 256).pixels).mean()
            try:
                theirs = milliseconds(their_input, path, rounds=2)
            except RuntimeError:  # pydicom has no plugin for the syntax
                theirs = np.nan
            ratios = theirs / ours, (theirs + after[0]) / (ours + after[1])
            row(
                kind,
                f"{len(content) / 1e6:.1f}",
                f"{theirs:.0f}",
                f"{ours:.0f}",
                *(f"{each:.1f}" for each in ratios),
                f"{apart:.2f}",
            )
    print(f"\nThe networks add {after[0]:.0f} and {after[1]:.0f} ms.")
