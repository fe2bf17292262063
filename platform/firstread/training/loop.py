"""The one training loop: plain torch, on one worker or under DDP, with checkpoints that it resumes from.

All randomness comes from (seed, step, rank), so a resumed run draws what an unbroken one would have drawn.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from firstread.core.errors import FirstreadError
from firstread.core.progress import Report
from firstread.core.threads import mapped_ahead
from firstread.models.precision import autocast
from firstread.settings.training import Schedule
from firstread.training import checkpoints, workers

T = TypeVar("T")
Batch = dict[str, Tensor]
_GPU_LOADERS = 3
_STEPS_BETWEEN_CHECKS = 10


class Objective(nn.Module):
    """A network with its data and losses. Parameters below a module named `backbone` learn at their own rate."""

    size: int
    """The number of training examples."""

    def load(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        """Training examples on the host. It runs in a loader thread, so it draws only from `random`."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Mean losses over a batch on the device. The one named "loss" is minimised; all are logged."""
        raise NotImplementedError

    def validate(self) -> dict[str, float | None]:
        """Figures on validation data; the epoch with the highest "score" is kept. Every worker calls it."""
        raise NotImplementedError


@dataclass
class Progress:
    step: int = 0
    steps_per_epoch: int = 0
    images_seen: int = 0
    loss_sums: dict[str, float] = field(default_factory=dict)
    """Over the steps of the epoch under way."""
    best_epoch: int = 0
    best_score: float | None = None
    history: list[dict[str, Any]] = field(default_factory=list)
    """Each epoch's mean losses and validation figures."""


def steps_per_epoch(size: int, batch_size: int, worker_count: int) -> int:
    if size < worker_count:
        raise FirstreadError(f"There are {size} training images, too few for {worker_count} workers.")
    return min(math.ceil(size / (batch_size * worker_count)), size // worker_count)


def epoch_batches(size: int, schedule: Schedule, epoch: int, rank: int, worker_count: int) -> list[np.ndarray]:
    """One worker's batches. All workers take as many steps, and together they see each example exactly once."""
    order = np.random.default_rng([schedule.seed, epoch]).permutation(size)
    steps = steps_per_epoch(size, schedule.batch_size, worker_count)
    return np.array_split(order, steps * worker_count)[rank::worker_count]


def rate_factor(schedule: Schedule, epochs_done: float) -> float:
    """A line from a tenth of the peak up to it, then a cosine down."""
    warmup = min(schedule.warmup_epochs, schedule.epochs / 2)
    if epochs_done < warmup:
        return 0.1 + 0.9 * epochs_done / warmup
    cosine = (1 + math.cos(math.pi * (epochs_done - warmup) / (schedule.epochs - warmup))) / 2
    return schedule.final_rate_factor + (1 - schedule.final_rate_factor) * cosine


def build_optimiser(module: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    grouped = defaultdict(list)
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            factor = schedule.backbone_rate_factor if "backbone" in name.split(".") else 1.0
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            grouped[schedule.learning_rate * factor, decay].append(parameter)
    groups = [{"params": held, "lr": lr, "peak": lr, "weight_decay": decay} for (lr, decay), held in grouped.items()]
    if schedule.optimiser == "nadam":
        return torch.optim.NAdam(groups, decoupled_weight_decay=True)
    return torch.optim.AdamW(groups, fused=True)


def loaded_ahead(load: Callable[[T], Batch], items: Sequence[T], device: torch.device) -> Iterator[Batch]:
    """Batches on the device, in order, while threads load the next few."""

    def fetch(item: T) -> Batch:
        batch = load(item)
        return {name: tensor.pin_memory() for name, tensor in batch.items()} if device.type == "cuda" else batch

    with closing(mapped_ahead(fetch, items, _GPU_LOADERS if device.type == "cuda" else 1)) as batches:
        for batch in batches:
            yield {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


def train_step(network: nn.Module, optimiser: torch.optim.Optimizer, batch: Batch, schedule: Schedule) -> Batch:
    with autocast(workers.device(), schedule.precision):
        losses: Batch = network(batch)
    optimiser.zero_grad()
    losses["loss"].backward()
    if schedule.clip_norm:
        nn.utils.clip_grad_norm_(network.parameters(), schedule.clip_norm, foreach=True)
    optimiser.step()
    return {name: loss.detach() for name, loss in losses.items()}


def _defined(score: float | None) -> float | None:
    return score if score is not None and math.isfinite(score) else None


class _Loop:
    def __init__(self, objective: Objective, schedule: Schedule, folder: str, report: Report) -> None:
        self.objective, self.schedule, self.folder = objective.to(workers.device()), schedule, folder
        self.report_from_all = report
        self.report = report if workers.rank() == 0 else lambda message: None
        self.optimiser = build_optimiser(objective, schedule)
        saved, damaged = checkpoints.resume(folder, objective, self.optimiser)
        self.progress = Progress(**saved)
        for location in damaged:
            self.report({"event": "damaged", "location": location, "step": self.progress.step})
        self.network = DistributedDataParallel(objective) if workers.worker_count() > 1 else objective
        self.steps = steps_per_epoch(objective.size, schedule.batch_size, workers.worker_count())
        if self.progress.steps_per_epoch != self.steps:
            # With another number of workers the batches are others, so the epoch under way starts again.
            self.progress.step, self.progress.steps_per_epoch = len(self.progress.history) * self.steps, self.steps
            self.progress.loss_sums = {}
        self.saved_at = time.monotonic()

    def run(self) -> Progress:
        schedule = self.schedule
        self.report(
            {
                "event": "start",
                "step": self.progress.step,
                "steps": self.steps * schedule.epochs,
                "workers": workers.worker_count(),
                "global_batch": schedule.batch_size * workers.worker_count(),
                "learning_rate": schedule.learning_rate,
                "history": list(self.progress.history),
            }
        )
        for epoch in range(len(self.progress.history), schedule.epochs):
            self.train_epoch(epoch)
            self.finish_epoch(epoch)
        checkpoints.load_best(self.folder, self.objective)
        if workers.rank() == 0:
            checkpoints.remove_previous(self.folder)
        self.objective.eval()
        return self.progress

    def train_epoch(self, epoch: int) -> None:
        progress, schedule, rank = self.progress, self.schedule, workers.rank()
        batches = epoch_batches(self.objective.size, schedule, epoch, rank, workers.worker_count())
        remaining = list(enumerate(batches, epoch * self.steps))[progress.step - epoch * self.steps :]

        def load(item: tuple[int, np.ndarray]) -> Batch:
            return self.objective.load(item[1], np.random.default_rng([schedule.seed, item[0], rank, 1]))

        self.objective.train()
        losses: list[Batch] = []
        unchecked_images = 0
        for (step, indices), batch in zip(remaining, loaded_ahead(load, remaining, workers.device()), strict=True):
            torch.manual_seed(int(np.random.default_rng([schedule.seed, step, rank, 2]).integers(2**62)))
            for group in self.optimiser.param_groups:
                group["lr"] = group["peak"] * rate_factor(schedule, step / self.steps)
            losses.append(train_step(self.network, self.optimiser, batch, schedule))
            progress.step, unchecked_images = step + 1, unchecked_images + len(indices)
            # Reading a loss makes a GPU wait, so it is done every few steps.
            if progress.step % _STEPS_BETWEEN_CHECKS == 0 or progress.step % self.steps == 0:
                self.check(losses, unchecked_images)
                losses, unchecked_images = [], 0

    def check(self, losses: list[Batch], images: int) -> None:
        own = {name: torch.stack([each[name] for each in losses]).sum().item() for name in losses[0]}
        sums, counts = zip(*workers.gather((own, images)), strict=True)
        mean_sums = {name: sum(each[name] for each in sums) / len(sums) for name in own}
        self.progress.images_seen += sum(counts)
        self.progress.loss_sums = {name: self.progress.loss_sums.get(name, 0) + mean_sums[name] for name in own}
        loss = mean_sums["loss"] / len(losses)
        if not math.isfinite(loss):
            raise FirstreadError(
                f"The loss is {loss} by step {self.progress.step}, so training has stopped. "
                f"Lower {self.schedule.section}.learning_rate, or set {self.schedule.section}.precision=fp32."
            )
        self.report({"event": "step", "step": self.progress.step, "loss": loss})
        if self.progress.step % self.steps and time.monotonic() - self.saved_at >= self.schedule.checkpoint_s:
            self.save()

    def save(self) -> None:
        if workers.rank() == 0:
            checkpoints.save_last(self.folder, self.objective, self.optimiser, asdict(self.progress))
        self.saved_at = time.monotonic()

    def finish_epoch(self, epoch: int) -> None:
        progress = self.progress
        losses, progress.loss_sums = {name: total / self.steps for name, total in progress.loss_sums.items()}, {}
        if workers.worker_count() > 1:
            # Each worker has its own batch statistics from the last step; all must validate the same network.
            for buffer in self.objective.buffers():
                torch.distributed.broadcast(buffer, 0)
        self.objective.eval()
        with torch.no_grad(), autocast(workers.device(), self.schedule.precision):
            figures = self.objective.validate()
        score, best_score = _defined(figures.pop("score")), _defined(progress.best_score)
        # Until some epoch has a score, the latest is kept.
        if best_score is None or (score is not None and score >= best_score):
            progress.best_score, progress.best_epoch = score, epoch + 1
            if workers.rank() == 0:
                checkpoints.save_best(self.folder, self.objective, epoch + 1)
        progress.history.append({"epoch": epoch + 1, "step": progress.step, **losses, **figures})
        self.save()
        workers.gather(None)
        # Ray Train takes an epoch's figures from every worker.
        self.report_from_all({"event": "epoch", **progress.history[-1]})


def fit(objective: Objective, schedule: Schedule, folder: str, report: Report = lambda message: None) -> Progress:
    """Train, or resume from `folder`, and leave the objective with the weights of its best epoch."""
    return _Loop(objective, schedule, folder, report).run()
