"""Training and inference beside plain MAVL, on the same cores and in the same run.

python -m tests.benchmarks.bench_model [--model RUN/model --images FOLDER]

With a GPU it gives the GPU's rows, and needs no Ray. Without --model, `predict` reads phantoms.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from tests.benchmarks.plain_mavl import FINDINGS, PlainMavl
from tests.benchmarks.timing import FIRSTREAD, cost_of, header, row

import firstread
from firstread.datasets.annotations import Annotations, Targets
from firstread.datasets.parts import StoredPixels, write_part
from firstread.lexicon import Lexicon
from firstread.models.encoders import BackboneSpec, create_backbone
from firstread.models.ffl import FineHead
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.models.precision import has_bf16
from firstread.models.predictor import Predictor
from firstread.reports.triplets import POSITIONS
from firstread.settings import PRESETS
from firstread.training import workers
from firstread.training.films import Films
from firstread.training.loop import build_optimiser, train_step
from firstread.training.pretraining import Pretraining
from firstread.training.supervision import Supervision

SETTINGS, DEVICE = PRESETS["gpu"], workers.device()
ON_GPU = DEVICE.type == "cuda"
BATCH = 64 if ON_GPU else 8
PIXELS = np.random.default_rng(0).integers(256, size=(400, 256, 256), dtype=np.uint8)


def rate(work, images=BATCH, repeats=5):
    """Images a second, as the median of several runs after one to warm up."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        if ON_GPU:
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return images / statistics.median(seconds[1:])


def plain_rates(bf16):
    model = PlainMavl().to(DEVICE)
    optimiser = torch.optim.AdamW(model.parameters())
    images = torch.randn(BATCH, 3, 224, 224, device=DEVICE)
    truth = torch.multinomial(torch.tensor([0.85, 0.1, 0.05]), BATCH * FINDINGS, True).view(BATCH, -1).to(DEVICE) - 1

    def step():
        with torch.autocast(DEVICE.type, torch.bfloat16, bf16):
            loss = model.loss(images, truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    @torch.inference_mode()
    def forward():
        with torch.autocast(DEVICE.type, torch.bfloat16, bf16):
            model(images)

    training = rate(step, repeats=3)
    model.eval()
    return training, rate(forward)


def stored(scratch):
    """The pixels as training reads them: from a shard on disk."""
    offsets = write_part(part := str(scratch / "part.parquet"), list(range(len(PIXELS))), PIXELS)
    return StoredPixels([part], np.zeros(len(PIXELS), np.int32), offsets, PIXELS.shape[-1])


def our_objective(pixels):
    """The `gpu` preset, with reports that between them have every finding, so that all are trained."""
    lexicon = Lexicon.load()
    names, phrases = list(lexicon.findings), [finding.phrase for finding in lexicon.findings.values()]
    reports = [
        firstread.label(" ".join(f"{phrases[(3 * row + n) % len(names)]}." for n in range(3))) for row in range(400)
    ]
    backbone = create_backbone(SETTINGS.model, BackboneSpec("resnet50", (0.5,) * 3, (0.25,) * 3))
    finder = Finder.create(SETTINGS.model, backbone, names, torch.randn(len(names) + 1, 9, 384))
    annotations = Annotations(reports, [Targets()] * len(reports), lexicon, np.zeros(len(reports), int))
    split = Films(pixels, SETTINGS.pretrain.augment), Supervision(annotations, names, SETTINGS.pretrain)
    return Pretraining(finder, torch.randn(len(POSITIONS), 384), split, split, SETTINGS.pretrain).to(DEVICE).train()


def our_training_rate(objective, precision):
    schedule = replace(SETTINGS.pretrain, precision=precision)
    optimiser = build_optimiser(objective, schedule)
    batch = {name: each.to(DEVICE) for name, each in objective.load(np.arange(BATCH), np.random.default_rng(0)).items()}
    return rate(lambda: train_step(objective, optimiser, batch, schedule))


def our_inference_rate(finder):
    predictor = Predictor(finder, FineHead([], finder.findings, finder.classifier.in_features), [], DEVICE)
    return rate(lambda: predictor(resize(torch.from_numpy(PIXELS[:BATCH]).to(DEVICE), 224)))


def loader_rate(objective):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    images_a_second = rate(lambda: objective.load(np.arange(64), np.random.default_rng(0)), 64)
    torch.set_num_threads(threads)
    return images_a_second


def pretrain_rate():
    """From the first step to the end of the last epoch, validation and checkpoints included, under Ray."""
    changes = [
        "data.phantom_patients=250",
        "pretrain.epochs=2",
        "pretrain.precision=fp32",
        f"pretrain.batch_size={BATCH}",
    ]
    with tempfile.TemporaryDirectory() as out:
        command = [*FIRSTREAD, "pretrain", "--out", out, "--preset", "gpu", *(f"--set={change}" for change in changes)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            times = [time.perf_counter() for line in process.stderr if "global batch" in line or " epoch " in line]
        return json.loads(Path(out, "pretrain.json").read_text())["images_seen"] / (times[-1] - times[0])


def phantom_model(scratch):
    """The `cpu` preset's model and 1,000 films. How long it was trained does not change its speed."""
    changes = ["--set=data.phantom_patients=800", "--set=pretrain.epochs=1"]
    cost_of(*FIRSTREAD, "run", "--out", scratch, "--preset", "cpu", *changes)
    return scratch / "model", scratch / "shards/phantoms/images"


def compare(path, ours, against, theirs):
    row(path, f"{ours:,.1f}", against, f"{theirs:,.1f}", f"{ours / theirs:.1f}")


def on_gpu(objective):
    (step, _), (mixed_step, mixed_forward) = plain_rates(bf16=False), plain_rates(bf16=True)
    ours = our_training_rate(objective, "auto")
    compare("Training step, as shipped", ours, "Plain step, fp32", step)
    compare("Training step, as shipped", ours, "Plain step, bf16", mixed_step)
    compare("Inference, batched", our_inference_rate(objective.finder), "Plain forward pass, bf16", mixed_forward)


def on_cpu(objective, model, images, scratch, brief):
    step, forward = plain_rates(bf16=False)
    compare("Training step, `gpu` preset, fp32", our_training_rate(objective, "fp32"), "Plain step", step)
    if has_bf16(DEVICE):
        compare("The same as shipped, in bf16", our_training_rate(objective, "auto"), "Plain step", step)
    if not brief:
        compare("`firstread pretrain`, `gpu` preset, fp32", pretrain_rate(), "Plain step", step)
    compare("Inference, `gpu` preset, as shipped", our_inference_rate(objective.finder), "Plain forward pass", forward)
    model, images = (model, images) if model else phantom_model(scratch)
    predict, densenet = [*FIRSTREAD, "predict", model], [sys.executable, "-m", "tests.benchmarks.densenet"]
    seconds = cost_of(*predict, images, "--out", records := scratch / "records.jsonl").seconds
    count, read = len(list(images.iterdir())), records.read_text().count('"status":"ok"')
    ours = read / seconds
    compare(f"`firstread predict`, `cpu` preset, {read:,} files to drafts", ours, "Plain forward pass", forward)
    if brief:
        return
    compare("The same", ours, "torchxrayvision's DenseNet, on those files", count / cost_of(*densenet, images).seconds)
    film = min(images.iterdir())
    one = [statistics.median(cost_of(*call, film).seconds for _ in range(3)) for call in (predict, densenet)]
    print("\nOne image takes `predict` {:.1f} s, and the DenseNet {:.1f} s.".format(*one))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--images", type=Path)
    parser.add_argument("--brief", action="store_true", help="leave out `pretrain`, the DenseNet and the loader")
    options = parser.parse_args()
    where = f"{torch.get_num_threads()} cores, {torch.backends.cpu.get_cpu_capability()}"
    header(
        f"{torch.cuda.get_device_name() if ON_GPU else where}, batches of {BATCH}",
        "Images/s",
        "Against",
        "Images/s",
        "Ratio",
    )
    with tempfile.TemporaryDirectory() as scratch:
        objective = our_objective(stored(Path(scratch)))
        if ON_GPU:
            on_gpu(objective)
        else:
            on_cpu(objective, options.model, options.images, Path(scratch, "run"), options.brief)
        if not options.brief:
            print(f"\nThe loader gives {loader_rate(objective):,.0f} images a second on one core.")


if __name__ == "__main__":
    main()
