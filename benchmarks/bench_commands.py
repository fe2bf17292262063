"""Every command, the Python API and every endpoint, on a small and a large input, with start-up and peak memory.

python -m benchmarks.bench_commands [--only PATTERN]

The films are phantoms of a seed that nothing else uses. The reports to label are random runs of the test cases'
wordings. Training is one epoch of the `cpu` preset, and fine-tuning one on a tenth, so that the cost around them shows.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from benchmarks.bench_decoding import as_dicom, full_size
from benchmarks.bench_service import serving
from benchmarks.timing import FIRSTREAD, cost_of, header, row, total_mb
from tests.images.files import phantom
from tests.reports.wordings import all_cases

from firstread.core.tables import write_csv
from firstread.datasets.phantoms import write_phantoms

SEED = 2027
SIZES = {"small": (40, 10), "large": (300, 50_000)}
"""Patients, who have a film and a quarter each, and reports."""
TRAINING = "films/pairs.csv --preset cpu --set pretrain.epochs=1"
FINETUNING = "--fraction 0.1 --set finetune.epochs=1 --set finetune.min_epoch_images=1"
SITE = "site/labels.csv --images site/dicom"
COMMANDS = {
    "`label`": "label reports.csv",
    "`audit`": "audit reports.csv",
    "`batch label`": "batch label reports.csv --out labels",
    "`phantoms`": "phantoms --out site --patients {patients} --seed 27",
    "`check`": f"check {TRAINING}",
    "`prepare`": f"prepare {TRAINING} --out run",
    "`pretrain`, after it": f"pretrain {TRAINING} --out run",
    "`train-labels`, after it": f"train-labels {TRAINING} --out run",
    "`index`, after it": f"index {TRAINING} --out run",
    "`run`, with scoring left to do": f"run {TRAINING} --out run",
    "`run`, with nothing left to do": f"run {TRAINING} --out run",
    "`run --from`, on reports and boxes": f"run films/boxes.csv {TRAINING} --from run/model --out continued",
    "`add-reports`": "add-reports run/model reports.csv --out more",
    "`finetune classify`": f"finetune classify run/model films/labels.csv --out classifier {FINETUNING}",
    "`finetune segment`": f"finetune segment run/model films/masks.csv --out segmenter {FINETUNING}",
    "`evaluate`": "evaluate run/model films/labels.csv --out scores",
    "`calibrate`": f"calibrate run/model {SITE} --out calibrated",
    "`compare`": f"compare run/model calibrated {SITE} --out comparison",
    "`predict`": "predict run/model site/dicom",
    "`predict --overlay`": "predict run/model site/dicom --overlay overlays",
    "`predict --by-study --fhir`": "predict run/model site/dicom --by-study --fhir fhir",
    "`predict --dicom`": "predict run/model site/dicom --dicom results",
    "`batch predict --index`": "batch predict run/model site/dicom --index --out readings",
    "`similar`, for one film": "similar run/model readings site/unreported/01.dcm",
    "`monitor --reports`": "monitor readings --reports site/reports.csv --out drift",
}
PROGRAMS = {
    "`firstread.label`": "[firstread.label(row[0]) for row in csv.reader(open('reports.csv'))]",
    "`Reader.read`": "firstread.Reader.load('run/model').read(glob.glob('site/dicom/*'))",
}
SMALL_ONLY = {
    "`--help`": "--help",
    "`export`": "export run/model --out exported",
    "`sweep`, two trials": f"sweep sweep.yaml --data {TRAINING} --out sweep",
    "`describe`, one finding, with flan-t5-base": "describe bulla --model google/flan-t5-base",
}


def write_inputs(folder, patients, reports):
    write_phantoms(folder / "films", patients, SEED)
    draw, wordings = random.Random(SEED), [text for text, _ in all_cases() if text.endswith(".") and ":" not in text]
    write_csv(folder / "reports.csv", ["report"], [[" ".join(draw.sample(wordings, 5))] for _ in range(reports)])
    (folder / "sweep.yaml").write_text("space: {pretrain.alpha: [0.1, 1.0]}\nseeds: 1\nrepeat_best: 1\n")


def cells(call, folder):
    """A command that fails says so in its row, and costs the table no other."""
    try:
        cost = cost_of(*(word.format(patients=SIZES[folder.name][0]) for word in call), cwd=folder)
    except AssertionError as failure:
        print(failure, file=sys.stderr)
        return "Failed", ""
    return f"{cost.seconds:.1f}", f"{cost.total_mb:,.0f}"


def time_commands(folders, wanted):
    header(
        "Command or call",
        *(cell for each in folders for cell in ("{:,} patients or {:,} reports, s".format(*SIZES[each.name]), "MB")),
    )
    calls = {name: [*FIRSTREAD, *words.split()] for name, words in (COMMANDS | SMALL_ONLY).items()}
    calls |= {name: [sys.executable, "-c", f"import csv, glob, firstread; {code}"] for name, code in PROGRAMS.items()}
    for name in filter(wanted, [*COMMANDS, *PROGRAMS, *SMALL_ONLY]):
        timed = folders[:1] if name in SMALL_ONLY else folders
        row(
            name, *(cell for each in timed for cell in cells(calls[name], each)), *["", ""] * len(folders[len(timed) :])
        )


def time_endpoints(folder):
    film, sentences = min((folder / "films/images").iterdir()).read_bytes(), [text for text, _ in all_cases()[:400]]
    full, labels = as_dicom(full_size(phantom(SEED))), ["anatomical_finding|yes|pleural_effusion|left"]
    requests = {
        "`POST /v1/read`, a 256 px PNG": {"files": {"image": film}},
        "`POST /v1/read`, a full-size DICOM": {"files": {"image": full}},
        "`POST /v1/preview`, that DICOM": {"files": {"image": full}},
        "`POST /v1/label`, one wording": {"json": {"report": sentences[0]}},
        "`POST /v1/label`, 400 wordings": {"json": {"report": " ".join(sentences)}},
        "`POST /v1/retrieve`, k of 1": {"json": {"labels": labels, "k": 1}},
        "`POST /v1/retrieve`, k of 50": {"json": {"labels": labels, "k": 50}},
        **{f"`GET {path}`": {} for path in ("/v1/model", "/v1/models", "/healthz", "/metrics", "/docs", "/")},
    }
    started = time.perf_counter()
    with serving(str(folder / "run/model")) as (server, port, _), httpx.Client(timeout=60) as client:
        ready_s = time.perf_counter() - started
        header("Request, from one client", "First, ms", "Median of 20, ms")
        for name, options in requests.items():
            method, path = name.split("`")[1].split()
            replies = [client.request(method, f"http://127.0.0.1:{port}{path}", **options) for _ in range(20)]
            times = [reply.raise_for_status().elapsed.total_seconds() * 1000 for reply in replies]
            row(name, f"{times[0]:.0f}", f"{statistics.median(times):.0f}")
        print(
            f"\n`serve` is ready in {ready_s:.0f} s, and holds {total_mb(psutil.Process(server.pid)):,.0f} MB with Ray."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time the rows whose names match this regular expression")
    parser.add_argument("--out", type=Path, help="keep the inputs and the model here, for a later --only")
    parser.add_argument("--quick", action="store_true", help="the small inputs alone")
    options = parser.parse_args()
    wanted = re.compile(options.only).search
    with tempfile.TemporaryDirectory() as scratch:
        folders = [(options.out or Path(scratch)).resolve() / name for name in SIZES][: 1 if options.quick else None]
        for folder in (folder for folder in folders if not folder.exists()):
            write_inputs(folder, *SIZES[folder.name])
        time_commands(folders, wanted)
        if wanted("`serve`"):
            print()
            time_endpoints(folders[-1])


if __name__ == "__main__":
    main()
