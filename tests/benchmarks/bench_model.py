"""Training and inference beside plain MAVL, on the same cores and in the same run.

python -m tests.benchmarks.bench_model [--model RUN/model --images FOLDER]

The GPU rows appear where there is a GPU. The `predict` rows need a `cpu` preset's model and a folder of frontal films.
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

import firstread
from firstread.lexicon import Lexicon
from firstread.models.backbones import Backbone, BackboneSpec
from firstread.models.finder import Finder
from firstread.models.fine_labels import FineHead
from firstread.models.precision import has_bf16
from firstread.models.predictor import Predictor
from firstread.reports.triplets import POSITIONS
from firstread.settings import PRESETS
from firstread.training import workers
from firstread.training.augment import resize
from firstread.training.films import Films
from firstread.training.loop import build_optimiser, train_step
from firstread.training.pretraining import Pretraining
from firstread.training.supervision import Supervision

COMMAND = [sys.executable, "-m", "firstread"]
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


def our_objective():
    """The `gpu` preset, with reports that between them have every finding, so that all are trained."""
    lexicon = Lexicon.load()
    names, phrases = list(lexicon.findings), [finding.phrase for finding in lexicon.findings.values()]
    reports = [
        firstread.label(" ".join(f"{phrases[(3 * row + n) % len(names)]}." for n in range(3))) for row in range(400)
    ]
    backbone = Backbone(SETTINGS.model, BackboneSpec("resnet50", (0.5,) * 3, (0.25,) * 3))
    finder = Finder(SETTINGS.model, backbone, names, torch.randn(len(names) + 1, 9, 384))
    split = Films(PIXELS, SETTINGS.pretrain.augment), Supervision(reports, names, SETTINGS.pretrain)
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
        command = [*COMMAND, "pretrain", "--out", out, "--preset", "gpu", *(f"--set={change}" for change in changes)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            times = [time.perf_counter() for line in process.stderr if "global batch" in line or " epoch " in line]
        return json.loads(Path(out, "pretrain.json").read_text())["images_seen"] / (times[-1] - times[0])


def predict_seconds(model, images):
    start = time.perf_counter()
    done = subprocess.run([*COMMAND, "predict", model, *images], capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout.count('"status":"ok"')


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--images")
    parser.add_argument("--no-ray", action="store_true", help="leave out the row that runs `firstread pretrain`")
    options = parser.parse_args()

    def row(path, against, ours, theirs):
        print(f"| {path} | {ours:.1f} | {against} | {theirs:.1f} | {ours / theirs:.1f}x |", flush=True)

    where = torch.cuda.get_device_name() if ON_GPU else f"{torch.get_num_threads()} CPU threads"
    print(f"{where}, {'with' if has_bf16(DEVICE) else 'without'} native bf16, batches of {BATCH}.\n")
    print("| Path | Images/s | Against | Images/s | Ratio |\n|---|---|---|---|---|")
    objective, (plain_step, plain_forward) = our_objective(), plain_rates(bf16=False)
    shipped_step, loading = our_training_rate(objective, "auto"), loader_rate(objective)
    row("Training step, `gpu` preset, as shipped", "plain step", shipped_step, plain_step)
    if ON_GPU:
        mixed_step, mixed_forward = plain_rates(bf16=True)
        row("Training step, `gpu` preset, as shipped", "plain step, bf16", shipped_step, mixed_step)
        row("Inference, `gpu` preset", "plain forward, bf16", our_inference_rate(objective.finder), mixed_forward)
    else:
        row("Training step, `gpu` preset, fp32", "plain step", our_training_rate(objective, "fp32"), plain_step)
        row("Inference, `gpu` preset, as shipped", "plain forward", our_inference_rate(objective.finder), plain_forward)
    if not options.no_ray:
        row("`firstread pretrain`, `gpu` preset, fp32", "plain step", pretrain_rate(), plain_step)
    if options.model:
        seconds, count = predict_seconds(options.model, [options.images])
        row(f"`firstread predict`, {count:,} files, with start-up", "plain forward", count / seconds, plain_forward)
        one = statistics.median(
            predict_seconds(options.model, [min(Path(options.images).iterdir())])[0] for _ in range(3)
        )
        print(f"\n`firstread predict` on one image: {one:.1f} s.")
    print(f"\nThe loader prepares {loading:,.0f} images a second on one core, from pixels in memory.")


if __name__ == "__main__":
    main()
