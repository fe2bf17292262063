"""How long training will take, from timing the preset's own network on this machine. No weights are downloaded."""

import time
from collections.abc import Callable

import torch

from firstread.datasets.shards import Summary
from firstread.models.encoders import create_backbone
from firstread.models.mavl import Finder
from firstread.models.precision import autocast, current_device
from firstread.pipeline.plan import FOLDS, cross_fits, fold_epochs
from firstread.settings import Settings
from firstread.training.feature_cache import views_to_cache

_TEXT_WIDTH = 768


def training_seconds(settings: Settings, summary: Summary, findings: int) -> float:
    """Every stage after `prepare`, on one worker. Start-up and the pyramid networks are left out."""
    device, schedule = current_device(), settings.pretrain
    count = 32 if device.type == "cuda" else 4
    backbone = create_backbone(settings.model, pretrained=False)
    texts = torch.randn(findings + 1, settings.model.slots, _TEXT_WIDTH)
    finder = Finder.create(settings.model, backbone, [""] * findings, texts).to(device)
    side = int(backbone.image_size)
    images = torch.rand(count, 1, side, side, device=device)
    sampled = schedule.sampled_findings if finder.independent else None
    asked = finder.texts[: min(sampled or findings, findings) + 1]

    def per_image(work: Callable[[], object]) -> float:
        for _ in range(2):  # the first call warms up
            started = time.perf_counter()
            with autocast(device, schedule.precision):
                work()
            if device.type == "cuda":
                torch.cuda.synchronize()
        return (time.perf_counter() - started) / count

    with autocast(device, schedule.precision):
        trunk = backbone.trunk(images)
    frozen = per_image(lambda: backbone.trunk(images))
    step = per_image(lambda: finder(backbone.top(trunk), asked, need_weights=True).logits.sum().backward())
    with torch.no_grad():
        answer = per_image(lambda: finder.eval().find(backbone.top(trunk)))
    train, val, test = summary.images.values()
    views = views_to_cache(backbone, schedule, summary.images)
    frozen_passes = views * train + val if views else (schedule.epochs + 1) * (train + val)
    answers = schedule.epochs * val + train + 2 * val + test
    steps = schedule.epochs * train
    if cross_fits(summary, settings):
        shown, scored = fold_epochs(settings) * (FOLDS - 1) * train, FOLDS * (fold_epochs(settings) + 1) * val + train
        steps, answers, frozen_passes = (
            steps + shown,
            answers + scored,
            frozen_passes + (0 if views else shown + scored),
        )
    return frozen * (frozen_passes + val + test) + step * steps + answer * answers
