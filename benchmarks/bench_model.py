"""Training and inference beside plain MAVL, on the same cores and in the same run.

python -m benchmarks.bench_model --run RUN --images FOLDER

With a GPU it gives the GPU's rows, and needs neither option.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from benchmarks import densenet
from benchmarks.plain_mavl import FINDINGS, TEXT_WIDTH, PlainMavl
from benchmarks.timing import FIRSTREAD, cost_of, header, row

import firstread
from firstread.datasets.annotations import Annotations, Targets
from firstread.datasets.parts import StoredPixels, write_part
from firstread.lexicon import Lexicon
from firstread.models.encoders import BackboneSpec, create_backbone
from firstread.models.ffl import FineHead
from firstread.models.int8 import running as int8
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

DEVICE, QUICK = workers.device(), "--quick" in sys.argv
ON_GPU = DEVICE.type == "cuda"
BATCH = 2 if QUICK else 64 if ON_GPU else 8
PIXELS = np.random.default_rng(0).integers(256, size=(400, 256, 256), dtype=np.uint8)


def rate(work, images=BATCH):
    """Images a second, as the median of at least two runs and two seconds, after one run to warm up."""
    seconds = []
    while len(seconds) < 2 or (not QUICK and (len(seconds) < 3 or sum(seconds[1:]) < 2)):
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

    training = rate(step)
    model.eval()
    return training, rate(forward)


def stored(scratch):
    """The pixels as training reads them: from a shard on disk."""
    offsets = write_part(part := str(scratch / "part.parquet"), list(range(len(PIXELS))), PIXELS)
    return StoredPixels([part], np.zeros(len(PIXELS), np.int32), offsets, PIXELS.shape[-1])


def our_objective(preset, pixels):
    """With reports that between them have every finding. The `paper` preset gets plain MAVL's 75 and text width."""
    lexicon, settings = Lexicon.load(), PRESETS[preset]
    count, width = (FINDINGS, TEXT_WIDTH) if preset == "paper" else (None, 384)
    names = list(lexicon.findings)[:count]
    phrases = [lexicon.findings[name].phrase for name in names]
    reports = [
        firstread.label(" ".join(f"{phrases[(3 * row + n) % len(names)]}." for n in range(3))) for row in range(400)
    ]
    backbone = create_backbone(settings.model, BackboneSpec("resnet50", (0.5,) * 3, (0.25,) * 3))
    finder = Finder.create(settings.model, backbone, names, torch.randn(len(names) + 1, 9, width))
    annotations = Annotations(reports, [Targets()] * len(reports), lexicon, np.zeros(len(reports), int))
    split = Films(pixels, settings.pretrain.augment), Supervision(annotations, names, settings.pretrain)
    return Pretraining(finder, torch.randn(len(POSITIONS), width), split, split, settings.pretrain).to(DEVICE).train()


def our_training_rate(objective, preset, precision):
    schedule = replace(PRESETS[preset].pretrain, precision=precision)
    optimiser = build_optimiser(objective, schedule)
    batch = {name: each.to(DEVICE) for name, each in objective.load(np.arange(BATCH), np.random.default_rng(0)).items()}
    return rate(lambda: train_step(objective, optimiser, batch, schedule))


def our_inference_rate(finder, dtype=None):
    predictor = Predictor(finder, FineHead([], finder.findings, finder.classifier.in_features), [], DEVICE, dtype)
    return rate(lambda: predictor(resize(torch.from_numpy(PIXELS[:BATCH]).to(DEVICE), 224)))


def loader_rate(objective):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    images_a_second = rate(lambda: objective.load(np.arange(64), np.random.default_rng(0)), 64)
    torch.set_num_threads(threads)
    return images_a_second


def pretrain_rate(patients):
    """From the first step to the end of the last epoch, validation and checkpoints included."""
    changes = [
        f"data.phantom_patients={patients}",
        "pretrain.epochs=2",
        "pretrain.precision=fp32",
        f"pretrain.batch_size={BATCH}",
    ]
    with tempfile.TemporaryDirectory() as out:
        command = [*FIRSTREAD, "pretrain", "--out", out, "--preset", "gpu", *(f"--set={change}" for change in changes)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            times = [time.perf_counter() for line in process.stderr if "global batch" in line or " epoch " in line]
        return json.loads(Path(out, "pretrain.json").read_text())["images_seen"] / (times[-1] - times[0])


def predict_rate(model, paths, scratch, switch):
    """Images that get a draft, a second. Start-up is set aside by taking the time for one image from that for all."""
    records, variables = scratch / "records.jsonl", os.environ | {int8.SWITCH: switch}
    is_held = switch == "1" and os.environ.get("ATEN_CPU_CAPABILITY") == "avx2"
    command = [sys.executable, "-m", "benchmarks.older_cpu"] if is_held else FIRSTREAD
    *one, every = (
        cost_of(*command, "predict", model, *some, "--out", records, env=variables).seconds
        for some in (paths[:1], paths[:1], paths)
    )
    return (records.read_text().count('"status":"ok"') - 1) / (every - min(one))


def compare(path, ours, against, theirs):
    row(path, f"{ours:,.1f}", against, f"{theirs:,.1f}", f"{ours / theirs:.1f}")


def on_gpu(pixels):
    (step, _), (mixed_step, mixed_forward) = plain_rates(bf16=False), plain_rates(bf16=True)
    for preset in ("paper", "gpu"):
        objective = our_objective(preset, pixels)
        ours = our_training_rate(objective, preset, "auto")
        compare(f"Training step, `{preset}` preset", ours, "Plain step, fp32", step)
        compare("The same", ours, "Plain step, bf16", mixed_step)
        forward = our_inference_rate(objective.finder)
        compare(f"Inference, `{preset}` preset", forward, "Plain forward pass, bf16", mixed_forward)


def on_cpu(pixels, scratch, options):
    step, forward = plain_rates(bf16=False)
    for preset in ("paper", "gpu"):
        objective = our_objective(preset, pixels)
        compare(
            f"Training step, `{preset}` preset, fp32", our_training_rate(objective, preset, "fp32"), "Plain step", step
        )
        if has_bf16(DEVICE):
            compare("The same in bf16, as shipped", our_training_rate(objective, preset, "auto"), "Plain step", step)
        in_fp32 = our_inference_rate(deepcopy(objective.finder), torch.float32)
        compare(f"Inference, `{preset}` preset, fp32", in_fp32, "Plain forward pass", forward)
        if has_bf16(DEVICE):
            compare("The same in bf16", our_inference_rate(objective.finder), "Plain forward pass", forward)
    model, paths = options.run / "model", sorted(options.images.iterdir())[: 48 if QUICK else 800]
    ours, floats = predict_rate(model, paths, scratch, switch="0"), "bf16" if has_bf16(DEVICE) else "fp32"
    compare(f"`firstread predict`, `cpu` preset, from files to drafts, {floats}", ours, "Plain forward pass", forward)
    if int8.int8_is_wanted() and (model / int8.FILE).exists():
        ours = predict_rate(model, paths, scratch, switch="1")
        compare("The same in int8, as shipped", ours, "Plain forward pass", forward)
    if options.brief:
        return
    with densenet.on_every_core(torch.get_num_threads()) as their_rate:
        compare("The same", ours, "torchxrayvision's DenseNet, on those files", their_rate(paths[: len(paths) // 8]))
    compare("`firstread pretrain`, `gpu` preset, fp32", pretrain_rate(20 if QUICK else 100), "Plain step", step)
    calls = [*FIRSTREAD, "predict", model], [sys.executable, "-m", "benchmarks.densenet"]
    one = [min(cost_of(*call, paths[0]).seconds for _ in range(1 if QUICK else 3)) for call in calls]
    print("\nFrom start to exit, one image takes `predict` {:.1f} s, and the DenseNet {:.1f} s.".format(*one))
    print(f"Training's loader gives {loader_rate(objective):,.0f} images a second on one core.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, required=not ON_GPU)
    parser.add_argument("--images", type=Path, required=not ON_GPU)
    parser.add_argument("--brief", action="store_true", help="leave out `pretrain`, the DenseNet and the loader")
    parser.add_argument("--quick", action="store_true", help="tiny batches, only to show that it works")
    options = parser.parse_args()
    where = f"{torch.get_num_threads()} cores, {torch.backends.cpu.get_cpu_capability()}"
    where = torch.cuda.get_device_name() if ON_GPU else where
    header(f"{where}, batches of {BATCH}", "Images/s", "Against", "Images/s", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        pixels = stored(Path(scratch))
        on_gpu(pixels) if ON_GPU else on_cpu(pixels, Path(scratch), options)


if __name__ == "__main__":
    main()
