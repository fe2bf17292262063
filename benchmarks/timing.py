"""What the benchmarks share: the cost of a command, and the rows of a Markdown table."""

import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

FIRSTREAD = [sys.executable, "-m", "firstread"]


class Cost(NamedTuple):
    seconds: float
    own_mb: float
    """The most that the command's own process held."""
    total_mb: float
    """The most that all of its processes held together, with shared pages counted once."""


def total_mb(process):
    return sum(member.memory_full_info().pss for member in (process, *process.children(recursive=True))) / 1e6


def cost_of(*command, **options):
    """Memory is sampled, often at first and then twice a second. Status 1 only says that some input was refused."""
    samples, ended = [(0, 0)], threading.Event()

    def sample():
        while not ended.wait(min(0.5, 0.01 + (time.perf_counter() - started) / 10)):
            with suppress(psutil.Error):
                samples.append((watched.memory_info().rss / 1e6, total_mb(watched)))

    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log, **options)
        watched = psutil.Process(process.pid)
        threading.Thread(target=sample).start()
        status, seconds = process.wait(), time.perf_counter() - started
        ended.set()
        log.seek(0)
        said = log.read()
    assert status in (0, 1) and "Traceback" not in said, f"{command}: {said[-2000:]}"
    return Cost(seconds, *map(max, zip(*samples, strict=True)))


def seconds_of(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    row(*names)
    print("|---" * len(names) + "|")
