"""What the user sees of training: a progress bar, a line for each epoch, and TensorBoard logs."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from firstread.core import storage
from firstread.core.progress import progress_bar, say
from firstread.pipeline.executor import Report


class _Monitor:
    def __init__(self, title: str, log_folder: str, scratch: Path, quiet_epochs: bool) -> None:
        from tensorboardX.event_file_writer import EventsWriter

        self.title, self.log_folder, self.quiet_epochs = title, log_folder, quiet_epochs
        self.local = scratch if storage.is_remote(log_folder) else Path(log_folder)
        self.local.mkdir(parents=True, exist_ok=True)
        # SummaryWriter writes from a thread of its own, which dies with a traceback on a full disk.
        self.writer = EventsWriter(str(self.local / "events"))
        self.bars = ExitStack()
        self.bar: Any = None

    def new_bar(self, title: str, total: int, unit: str, done: int = 0) -> None:
        self.bars.close()
        self.bar = self.bars.enter_context(progress_bar(title, total, unit, done))

    def __call__(self, message: dict[str, Any]) -> None:
        match message["event"]:
            case "cache":
                if self.bar is None:
                    self.new_bar("Encoding films", 100, "%")
                self.bar.update(round(100 * message["share"]) - self.bar.n)
            case "start":
                self.new_bar(self.title, message["steps"], "steps", message["step"])
                resumed = f", resuming at step {message['step']:,}" if message["step"] else ""
                say(
                    "{title}: {steps:,} steps on {workers} worker(s), global batch {global_batch}, "
                    "learning rate {learning_rate:g}{resumed}.".format(title=self.title, resumed=resumed, **message)
                )
            case "step":
                self.bar.update(message["step"] - self.bar.n)
                self.log_scalar("step/loss", message["loss"], message["step"])
            case "epoch":
                self.log_epoch(message)

    def log_scalar(self, name: str, value: float, step: int) -> None:
        from tensorboardX.proto.event_pb2 import Event
        from tensorboardX.summary import scalar

        self.writer.write_event(Event(wall_time=time.time(), step=step, summary=scalar(name, value)))

    def log_epoch(self, message: dict[str, Any]) -> None:
        figures = {name: value for name, value in message.items() if isinstance(value, float)}
        for name, value in figures.items():
            self.log_scalar(f"epoch/{name}", value, message["step"])
        self.writer.flush()
        if not self.quiet_epochs:
            shown = (f"{name} {value:.3f}" for name, value in figures.items() if name.startswith(("loss", "val_")))
            say(f"  epoch {message['epoch']}: {', '.join(shown)}")

    def close(self) -> None:
        self.bars.close()
        self.writer.close()
        if storage.is_remote(self.log_folder):
            for path in self.local.iterdir():
                storage.write_bytes(storage.join(self.log_folder, path.name), path.read_bytes())


@contextmanager
def training_monitor(title: str, log_folder: str, *, quiet_epochs: bool = False) -> Iterator[Report]:
    """Gives the `on_report` of `Executor.train`. Logs bound for S3 are uploaded when training ends."""
    with tempfile.TemporaryDirectory() as scratch:
        monitor = _Monitor(title, log_folder, Path(scratch), quiet_epochs)
        try:
            yield monitor
        finally:
            monitor.close()
