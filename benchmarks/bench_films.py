"""Full-size films in each syntax through `predict`, `prepare`, the service and the DICOM node, beside torchxrayvision.

python -m benchmarks.bench_films RUN [--quick]

The film is one of the run's own, enlarged and with a detector's noise, so that the model reads it. Start-up is aside.
"""

import argparse
import io
import os
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, suppress
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import pydicom
from benchmarks import densenet
from benchmarks.bench_decoding import SIZE, files, full_size, milliseconds
from benchmarks.bench_node import archive, delays, upload
from benchmarks.bench_service import form, serving
from benchmarks.timing import header, row, seconds_of
from PIL import Image
from tests.datasets.archive import REPORT
from tests.peers import send
from tests.studies import film

from firstread import Reader
from firstread.cli.main import main as command
from firstread.cluster.session import ray_session
from firstread.core.tables import write_csv
from firstread.core.threads import available_cores
from firstread.datasets.shards import Shards
from firstread.images import load_film

CORES = available_cores()
FEW = 8 * CORES
"""Start-up is set aside by timing this many files too, and taking the difference."""
SENDERS = 3


def firstread(*arguments):
    """In this process, where no import is paid for twice."""
    with patch.object(sys, "argv", ["firstread", *map(str, arguments)]), redirect_stderr(io.StringIO()) as said:
        try:
            command()
        except SystemExit as leaving:
            assert not leaving.code, f"{arguments[:2]}: {said.getvalue()[-2000:]}"


class Films:
    """A folder of links to one full-size file. Each is decoded like any file."""

    def __init__(self, folder, content, seconds):
        self.folder, self.content, self.seconds = folder, content, seconds
        folder.mkdir()
        (folder / "film").write_bytes(content)
        self.decoding_ms = milliseconds(load_film, content, 256, rounds=2)

    def enough(self, other_ms):
        """How many keep every core busy for the time allowed, if each takes this long besides its decoding."""
        return CORES * max(1, round(1000 * self.seconds / (self.decoding_ms + other_ms)))

    def paths(self, number):
        for path in (paths := [self.folder / f"film{each}" for each in range(number)]):
            with suppress(FileExistsError):
                os.link(self.folder / "film", path)
        return paths

    def rate(self, work, other_ms):
        more = FEW * -(-self.enough(other_ms) // FEW)
        few, many = (seconds_of(work, self.paths(number)) for number in (FEW, FEW + more))
        return more / (many - few)


def their_rate(rate, films):
    try:
        return rate(films.paths(films.enough(250 + 6 * films.decoding_ms)))
    except RuntimeError as error:
        if "plugins" not in str(error):
            raise
        return None


def predict_rate(model, films):
    return films.rate(lambda paths: firstread("predict", model, *paths, "--out", films.folder / "records.jsonl"), 12)


def prepare_rate(model, address, others, films):
    """The view check is borrowed, since fitting one takes the same few seconds for any large archive."""

    def prepare(paths):
        out = Path(tempfile.mkdtemp(dir=films.folder))
        rows = [(path, "train", "train", REPORT) for path in paths] + [(p, p.stem, p.stem, REPORT) for p in others]
        write_csv(out / "pairs.csv", ["image", "patient_id", "split", "report"], rows)
        firstread("prepare", out / "pairs.csv", "--out", out / "run", "--view-check", model, "--address", address)

    return films.rate(prepare, 3)


def service_rate(port, films):
    bodies = [form(films.content)] * films.enough(40)
    with ThreadPoolExecutor(4 * CORES) as clients:
        started = time.perf_counter()
        assert set(clients.map(upload, [port] * len(bodies), bodies)) == {200}
        return len(bodies) / (time.perf_counter() - started)


def node_rate(port, arrivals, numbers, films):
    """Studies of one image, from the first byte sent until the last report and picture have reached the archive."""
    if films.content[128:132] != b"DICM":
        return None
    image, studies = pydicom.dcmread(io.BytesIO(films.content)), []
    for _ in range(films.enough(250)):
        studies.append(study := film(next(numbers)))
        study.update(image[0x00280000:])
        study.file_meta.TransferSyntaxUID = image.file_meta.TransferSyntaxUID
    started = time.time()
    with ThreadPoolExecutor(SENDERS) as senders:
        shares = [studies[first::SENDERS] for first in range(min(SENDERS, len(studies)))]
        assert {status for sent in senders.map(lambda share: send(port, *share), shares) for status in sent} == {0}
    waits = delays({study.StudyInstanceUID: started for study in studies}, arrivals)
    results = [description for study in studies for _, description in arrivals[study.StudyInstanceUID]]
    assert len(results) == 2 * len(studies) and not any("NOT READ" in each for each in results), results
    return len(studies) / max(waits)


@contextmanager
def service_and_node(model, store):
    with archive() as (archive_port, arrivals):
        flags = ["--store", store, "--dicom-port", "0", "--send-to", f"PACS@127.0.0.1:{archive_port}"]
        with serving(model, *flags, "--quiet-seconds", "0") as (_, http_port, said):
            yield http_port, int(re.search(r"DICOM node \S+ at 127.0.0.1:(\d+)", said)[1]), arrivals


def readable_films(run):
    """Three of the run's films that its model reads with no warning, at either size."""
    reader, pixels = Reader.load(run / "model"), Shards.open(run / "shards").pixels("train")[:40]
    clean = (each for each in pixels if all(r.report and not r.warnings for r in reader.read([each, full_size(each)])))
    return list(islice(clean, 3))


def warmed_up(rate, kinds):
    """The first films start workers and fill caches, so they are not counted."""
    rate(next(reversed([films for films in kinds.values() if films.content[128:132] == b"DICM"])))
    return [rate(films) for films in kinds.values()]


def measure(run, scratch, quick):
    model, (small, *small_others) = str(run / "model"), readable_films(run)
    for other, pixels in zip(others := [scratch / "val.png", scratch / "test.png"], small_others, strict=True):
        Image.fromarray(pixels).save(other)
    kinds = {
        kind: Films(scratch / str(place), content, 0.2 if quick else 2)
        for place, (kind, content) in enumerate(files(full_size(small)).items())
    }
    rates = {}
    with densenet.on_every_core(CORES) as rate:
        rates["torchxrayvision"] = [their_rate(rate, films) for films in kinds.values()]
    rates["`predict`"] = warmed_up(lambda films: predict_rate(model, films), kinds)
    with ray_session("local"):
        import ray

        address = ray.get_runtime_context().gcs_address
        rates["`prepare`"] = warmed_up(lambda films: prepare_rate(model, address, others, films), kinds)
    with service_and_node(model, str(scratch / "store")) as (http_port, port, arrivals):
        rates["Service"] = warmed_up(lambda films: service_rate(http_port, films), kinds)
        numbers = count()
        rates["DICOM node"] = warmed_up(lambda films: node_rate(port, arrivals, numbers, films), kinds)
    return kinds, rates


def cell(rate, theirs=None):
    return "" if rate is None else f"{rate:.1f}" + (f" ({rate / theirs:.1f}x)" if theirs else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--quick", action="store_true", help="a few films of each kind, only to show that it works")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kinds, rates = measure(options.run.resolve(), Path(scratch), options.quick)
    header("{:,} x {:,} pixels, images/s on {} cores".format(*SIZE, CORES), "MB", *rates)
    for (kind, films), theirs, *ours in zip(kinds.items(), *rates.values(), strict=True):
        row(
            kind, f"{len(films.content) / 1e6:.1f}", cell(theirs) or "No plugin", *(cell(each, theirs) for each in ours)
        )


if __name__ == "__main__":
    main()
