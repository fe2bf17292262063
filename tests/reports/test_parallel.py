import os
import signal
import subprocess
import sys
from multiprocessing import active_children, parent_process

import pytest

from firstread import FirstreadError
from firstread.reports.parallel import map_in_order

ENDLESS = """
import itertools
from firstread.reports import parallel
from multiprocessing import active_children
parallel._SECONDS_ALONE = 0
for _ in parallel.map_in_order(abs, itertools.count(), 2):
    if active_children():
        print("started", flush=True)
        input()
"""


def dies_in_a_worker(item):
    if parent_process():
        os.kill(os.getpid(), signal.SIGKILL)
    return item


def test_a_worker_that_dies_gives_a_plain_error(monkeypatch):
    monkeypatch.setattr("firstread.reports.parallel._SECONDS_ALONE", 0)
    before = set(active_children())
    with pytest.raises(FirstreadError, match="worker process was killed"):
        list(map_in_order(dies_in_a_worker, range(2000), workers=2))
    assert set(active_children()) <= before


def test_workers_do_not_outlive_a_killed_parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    parent = subprocess.Popen([sys.executable, "-c", ENDLESS], text=True, **pipes)
    assert parent.stdout.readline() == "started\n"
    parent.kill()
    # The workers share its standard output, which ends only when the last of them has.
    assert parent.communicate(timeout=120)[0] == ""
