"""What becomes of `label` when one of its processes is killed."""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing import parent_process

import psutil
import pytest

from firstread.core.errors import FirstreadError
from firstread.reports.parallel import map_in_order

STALLS = """
import itertools, multiprocessing, time
from firstread.reports import parallel
parallel._SECONDS_ALONE = 0
for number in parallel.map_in_order(abs, itertools.count(), 2):
    if number:
        print(multiprocessing.active_children()[0].pid, flush=True)
        time.sleep(600)
"""


def dies_in_a_worker(item):
    return os._exit(9) if parent_process() else item


def test_a_dead_worker_gives_one_message(monkeypatch):
    monkeypatch.setattr("firstread.reports.parallel._SECONDS_ALONE", 0)
    with pytest.raises(FirstreadError, match="worker process was killed"):
        list(map_in_order(dies_in_a_worker, range(2000), 2))


def test_workers_end_with_a_killed_command():
    with subprocess.Popen([sys.executable, "-c", STALLS], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
        worker = psutil.Process(int(command.stdout.readline()))
        command.kill()
        try:
            # The worker holds the pipe too, so this returns only once it has ended.
            assert command.communicate(timeout=60)[0] == b""
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
