"""The DICOM node on loopback: the delay of a lone study, a burst from four senders, and twelve large uploads at once.

python -m benchmarks.bench_node MODEL IMAGE_FOLDER [--studies 1000] [--side 2048] [--uploads 12]

Each study is a frontal film of the folder, enlarged and stored in 16 bits, and a copy that is tagged as a lateral.
"""

import argparse
import http.client
import io
import re
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import get_context

import numpy as np
from benchmarks.bench_service import form, serving, total
from PIL import Image
from pydicom import dcmread, uid
from pynetdicom import AE, evt
from tests.images.files import dicom_file
from tests.peers import send
from tests.studies import film, lateral, study_uid

from firstread.cli.predict import image_paths
from firstread.images import decode

SENDERS, LONE_STUDIES, FILMS = 4, 5, 50
UPLOAD_SIDE = 7000
PATIENCE_SECONDS = 300


def pixels_of(path, side):
    return np.asarray(Image.fromarray(decode(path).pixels).resize((side, side)), np.uint16) * 16


def sender(port, paths, side, studies):
    """When each study's last image was acknowledged. Each study comes in an association of its own."""
    acknowledged = {}
    for study in studies:
        pixels = pixels_of(paths[study % len(paths)], side)
        statuses = send(port, film(study, pixels=pixels), lateral(study, pixels=pixels))
        if statuses == [0, 0]:
            acknowledged[study_uid(study)] = time.time()
    return acknowledged


@contextmanager
def archive():
    """Gives its port, and by study the time and the series description of each result."""
    arrivals = defaultdict(list)

    def note(event):
        result = dcmread(io.BytesIO(event.encoded_dataset()), specific_tags=["StudyInstanceUID", "SeriesDescription"])
        arrivals[result.StudyInstanceUID].append((time.time(), result.SeriesDescription))
        return 0

    entity = AE("PACS")
    entity.maximum_pdu_size = 2**17
    for kind in (uid.Comprehensive3DSRStorage, uid.SecondaryCaptureImageStorage):
        entity.add_supported_context(kind, uid.ExplicitVRLittleEndian)
    server = entity.start_server(("127.0.0.1", 0), block=False, evt_handlers=[(evt.EVT_C_STORE, note)])
    try:
        yield server.server_address[1], arrivals
    finally:
        entity.shutdown()


def delays(acknowledged, arrivals):
    """From each study's last image to its last result. It gives up when nothing has come for a long time."""
    count, since = 0, time.time()
    while any(len(arrivals[study]) < 2 for study in acknowledged) and time.time() - since < PATIENCE_SECONDS:
        time.sleep(0.2)
        if count != (now := sum(len(arrivals[study]) for study in acknowledged)):
            count, since = now, time.time()
    return [arrivals[study][-1][0] - sent for study, sent in acknowledged.items() if arrivals[study]]


@contextmanager
def watching(server, every_seconds):
    """Gives a list that fills with the memory of all the service's processes, in MB."""
    samples, stop = [], threading.Event()

    def sample():
        while not samples or not stop.wait(every_seconds):
            samples.append(total(server, lambda process: process.memory_full_info().pss) / 1e6)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(sample)
        try:
            yield samples
        finally:
            stop.set()


def upload(port, body):
    """Its status. One that is told to come back does so."""
    while True:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=600)) as connection:
            connection.request("POST", "/v1/read", body, {"Content-Type": "multipart/form-data; boundary=edge"})
            if (status := connection.getresponse().status) != 429:
                return status
        time.sleep(2)


def burst(server, port, arrivals, paths, options):
    numbers = range(LONE_STUDIES, LONE_STUDIES + options.studies)
    cpu = total(server, lambda process: sum(process.cpu_times()[:2]))
    with watching(server, 2) as memory, ProcessPoolExecutor(SENDERS, get_context("spawn")) as pool:
        shares = [pool.submit(sender, port, paths, options.side, numbers[first::SENDERS]) for first in range(SENDERS)]
        acknowledged = {study: sent for share in shares for study, sent in share.result().items()}
        waits = delays(acknowledged, arrivals)
    cpu = total(server, lambda process: sum(process.cpu_times()[:2])) - cpu
    results = [arrivals[study_uid(number)] for number in numbers]
    counts = Counter(np.sign(len(each) - 2) for each in results)
    started, ended = min(acknowledged.values()), max(arrived for each in results for arrived, _ in each)
    return counts[0] == options.studies, {
        "Studies with both results / lost / doubled": f"{counts[0]:,} / {counts[-1]} / {counts[1]}",
        "Studies that the model refused": sum("NOT READ" in each[0][1] for each in results if each),
        "Studies a second: received / answered": (
            f"{len(acknowledged) / (max(acknowledged.values()) - started):.1f} / {counts[0] / (ended - started):.1f}"
        ),
        "Delay in the burst, p50 / p99": " / ".join(f"{wait:.1f} s" for wait in np.percentile(waits, (50, 99))),
        "CPU a study": f"{1000 * cpu / options.studies:.0f} ms",
        "Most memory (PSS) in each fifth, MB": ", ".join(
            f"{max(fifth, default=0):,.0f}" for fifth in np.array_split(memory, 5)
        ),
    }


def large_uploads(server, port, path, count):
    body = form(dicom_file(film(0, pixels=pixels_of(path, UPLOAD_SIDE))))
    with watching(server, 0.25) as memory, ThreadPoolExecutor(count) as pool:
        statuses = Counter(pool.map(upload, [port] * count, [body] * count))
    return {
        f"{count} uploads of {len(body) / 1e6:.0f} MB at once: statuses": dict(statuses),
        "Memory (PSS) before them / at most, MB": f"{memory[0]:,.0f} / {max(memory):,.0f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("images")
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--side", type=int, default=2048, help="of each image, in pixels")
    parser.add_argument("--uploads", type=int, default=12)
    parser.add_argument("--scratch", help="where the store goes: 20 MB a study")
    options = parser.parse_args()
    paths = list(image_paths([options.images]))[:FILMS]

    with tempfile.TemporaryDirectory(dir=options.scratch) as folder, archive() as (archive_port, arrivals):
        flags = ["--store", folder, "--dicom-port", "0", "--send-to", f"PACS@127.0.0.1:{archive_port}"]
        with serving(options.model, *flags) as (server, http_port, said):
            port = int(re.search(r"DICOM node \S+ at 127.0.0.1:(\d+)", said)[1])
            alone = [delays(sender(port, paths, options.side, [study]), arrivals) for study in range(LONE_STUDIES)]
            whole, rows = burst(server, port, arrivals, paths, options)
            rows["Delay of a lone study, median, with the 5 s wait"] = f"{np.median(alone):.1f} s"
            rows |= large_uploads(server, http_port, paths[0], options.uploads) if options.uploads else {}
    print(f"| {options.studies:,} studies of two {options.side} px images, {SENDERS} senders | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    sys.exit(not whole)


if __name__ == "__main__":
    main()
