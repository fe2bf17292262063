"""What the user sees of training: a progress bar, a line for each epoch, and TensorBoard logs."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.progress import Report, progress_bar, say


class _TensorBoardLog:
    """Not a SummaryWriter, whose own thread lags behind an upload, and dies with a traceback on a full disk."""

    def __init__(self, folder: str, scratch: Path) -> None:
        from tensorboardX.event_file_writer import EventsWriter

        self._folder, self._local = folder, scratch if storage.is_remote(folder) else Path(folder)
        self._local.mkdir(parents=True, exist_ok=True)
        self._writer = EventsWriter(str(self._local / "events"))

    def add(self, name: str, value: float, step: int) -> None:
        from tensorboardX.proto.event_pb2 import Event
        from tensorboardX.summary import scalar

        self._writer.write_event(Event(wall_time=time.time(), step=step, summary=scalar(name, value)))
        self._writer.flush()

    def publish(self) -> None:
        for path in self._local.iterdir() if storage.is_remote(self._folder) else ():
            storage.write_bytes(storage.join(self._folder, path.name), path.read_bytes())

    def close(self) -> None:
        self._writer.close()
        self.publish()


class _TrainingLog:
    def __init__(self, title: str, log: _TensorBoardLog, quiet_epochs: bool) -> None:
        self.title, self.log, self.quiet_epochs = title, log, quiet_epochs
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
            case "damaged":
                say(str(DamagedFile(message["location"], f"Training goes on from step {message['step']:,}.")))
            case "start":
                self.new_bar(self.title, message["steps"], "steps", message["step"])
                resumed = f", resuming at step {message['step']:,}" if message["step"] else ""
                say(
                    "{title}: {steps:,} steps on {workers} worker(s), global batch {global_batch}, "
                    "learning rate {learning_rate:g}{resumed}.".format(title=self.title, resumed=resumed, **message)
                )
            case "step":
                self.bar.update(message["step"] - self.bar.n)
                self.log.add("step/loss", message["loss"], message["step"])
            case "epoch":
                self.log_epoch(message)

    def log_epoch(self, message: dict[str, Any]) -> None:
        figures = {name: value for name, value in message.items() if isinstance(value, float)}
        for name, value in figures.items():
            self.log.add(f"epoch/{name}", value, message["step"])
        # An outage must not stop training, and the next upload holds this one's lines too.
        with suppress(OSError):
            self.log.publish()
        if not self.quiet_epochs:
            shown = (f"{name} {value:.3f}" for name, value in figures.items() if name.startswith(("loss", "val_")))
            say(f"  epoch {message['epoch']}: {', '.join(shown)}")


@contextmanager
def training_log(title: str, log_folder: str, *, quiet_epochs: bool = False) -> Iterator[Report]:
    """Gives the `on_report` of `Executor.train`. Logs bound for S3 are uploaded after each epoch."""
    with tempfile.TemporaryDirectory() as scratch, closing(_TensorBoardLog(log_folder, Path(scratch))) as log:
        watcher = _TrainingLog(title, log, quiet_epochs)
        with closing(watcher.bars):
            yield watcher
