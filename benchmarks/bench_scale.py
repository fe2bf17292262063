"""Training's memory at ten times Open-i, and what an image costs, for the projection to a large archive.

    python -m benchmarks.bench_scale SHARDS

SHARDS is the shards/ folder of a run on Open-i. Times are CPU time on one thread.
"""

import argparse
import io
import multiprocessing
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from benchmarks.timing import header, row
from PIL import Image
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from firstread.core.tables import write_csv
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.pipeline import pretrain as stage
from firstread.pipeline.decoding import PartWriter, decoding_task
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.plan import Plan
from firstread.pipeline.train_labels import train_labels
from firstread.pipeline.validation import choose_thresholds
from firstread.reports import Labeller
from firstread.settings import resolve_settings
from firstread.settings.data import DataSettings
from firstread.training.loop import build_optimiser, train_step

# The smaller the network, the more of the memory is the archive's.
SMALL = {"model.image_size": 32, "model.stages": 1, "model.frozen_stages": 0, "model.width": 16, "model.layers": 1}
ONE_EPOCH = {
    "pretrain.epochs": 1,
    "labels.epochs": 1,
    "pretrain.batch_size": 64,
    "pretrain.sampled_findings": 4,
    "pretrain.augment": "none",
}
FULL_SIZE, BATCH = (2544, 3056), 8


def repeated(shards, folder, copies):
    """Shards that list each image many times. Each copy's labels differ by spaces, so that none are shared."""
    shutil.copytree(shards.folder, folder, ignore=shutil.ignore_patterns("parts"))
    (folder / "parts").symlink_to(Path(shards.folder, "parts"))
    for split in ("train", "val"):
        table = pq.read_table(folder / f"{split}.parquet")
        labels = [text + " " * copy for copy in range(copies) for text in table["_labels"].to_pylist()]
        table = pa.concat_tables([table] * copies).drop_columns("_labels").append_column("_labels", pa.array(labels))
        pq.write_table(table, folder / f"{split}.parquet")
    images = {split: count * copies for split, count in shards.summary.images.items()}
    return replace(shards, folder=str(folder), summary=msgspec.structs.replace(shards.summary, images=images))


def peak_megabytes(shards, settings, plan):
    """Of a process that does both the driver's and the worker's part of both stages."""
    stage.pretrain(shards, settings, plan.pretrain, plan.cache, LocalExecutor())
    train_labels(shards, settings, plan, LocalExecutor())
    choose_thresholds(shards, settings, plan)
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) * 1024 / 1e6


def memory(shards, scratch):
    settings, cache, peaks = resolve_settings("demo", SMALL | ONE_EPOCH), str(scratch / "cache"), []
    # Here, since the text encoder's memory would hide the archive's.
    stage.text_vectors(shards.lexicon(), settings, cache)
    header("Archive", "Training images", "Peak memory, MB")
    for copies in (1, 10):
        larger = repeated(shards, scratch / f"shards{copies}", copies)
        plan = replace(Plan.of(str(scratch / f"run{copies}"), larger, settings), cache=cache)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            peaks.append(pool.apply(peak_megabytes, [larger, settings, plan]))
        row(f"Open-i x {copies}", f"{larger.count('train'):,}", f"{peaks[-1]:,.0f} ({peaks[-1] / peaks[0]:.2f} times)")
    print()


def cpu_seconds(work, rounds=3):
    work()
    started = time.process_time()
    for _ in range(rounds):
        work()
    return (time.process_time() - started) / rounds


def preparing_seconds(shards, scratch):
    """Open-i's films, enlarged to a full-size JPEG with noise, and its reports."""
    noise = np.random.default_rng(0).integers(0, 6, FULL_SIZE[::-1], np.uint8)
    rows = []
    for number, report in enumerate(shards.rows("train")["report"].to_pylist()[:BATCH]):
        film = np.asarray(Image.fromarray(shards.pixels("train")[number]).resize(FULL_SIZE)).clip(0, 249) + noise
        Image.fromarray(film).save(content := io.BytesIO(), "JPEG", quality=95)
        (path := scratch / f"{number}.jpg").write_bytes(content.getvalue())
        rows.append([path, report])
    write_csv(pairs := scratch / "pairs.csv", ["image", "report"], rows)
    table = decoding_task("part.parquet", read_studies(pairs, DataSettings(), shards.lexicon()).images)
    decoder = PartWriter(Labeller(shards.lexicon()), shards.image_size, str(scratch))
    assert decoder(table)["reason"].null_count == BATCH
    return cpu_seconds(lambda: decoder(table)) / BATCH


class Measured(Exception):
    pass


def training_cost(shards, scratch):
    """CPU seconds and floating-point operations for one image, in the gpu preset's training step."""

    def measure(objective, schedule, *_):
        batch, optimiser = (
            objective.load(np.arange(BATCH), np.random.default_rng(0)),
            build_optimiser(objective, schedule),
        )
        seconds = cpu_seconds(lambda: train_step(objective.train(), optimiser, batch, schedule))
        # The counter does not know the CPU's fused attention.
        with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
            objective(batch)["loss"].backward()
        raise Measured(seconds / BATCH, counter.get_total_flops() / BATCH)

    stage.fit, settings = measure, resolve_settings("gpu", {"pretrain.precision": "fp32"})
    try:
        stage.pretrain(shards, settings, str(scratch / "gpu"), str(scratch / "cache"), LocalExecutor())
    except Measured as measured:
        return measured.args


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards")
    openi = Shards.open(parser.parse_args().shards)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        memory(openi, Path(folder))
        seconds, operations = training_cost(openi, Path(folder))
        decoding = preparing_seconds(openi, Path(folder))
        header("For one image", "CPU time")
        row(f"Decoding a {FULL_SIZE[0]} x {FULL_SIZE[1]} JPEG, and labelling", f"{decoding:.3f} s")
        row(f"A training step of the gpu preset in fp32 ({operations / 1e9:.1f} GFLOP)", f"{seconds:.2f} s")
