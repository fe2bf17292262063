import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

import pytest
from tests.cluster.servers import started

from firstread.core import locks, storage
from firstread.core.errors import FolderInUse
from firstread.core.locks import locked

LEASE_S = 2.0
HOLDER = f"""
import os, sys
from firstread.core import locks, storage

locks.LEASE_S = {LEASE_S}
with locks.locked(sys.argv[1]):
    if sys.argv[2:] and os.fork() == 0:
        input()
        os._exit(0)
    print("held", flush=True)
    input()
    storage.write_bytes(sys.argv[1] + "/metrics.json", b"first")
"""


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setattr(locks, "LEASE_S", LEASE_S)


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    return request.getfixturevalue("s3").folder if request.param == "s3" else str(tmp_path / "runs" / "out")


@contextmanager
def holder(folder, *forking):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with started([sys.executable, "-c", HOLDER, folder, *forking], text=True, **pipes) as process, process.stdin:
        assert process.stdout.readline() == "held\n"
        yield process


def test_a_running_command_keeps_others_out_and_a_killed_one_does_not(folder):
    with holder(folder, "with a forked worker that outlives it") as process:
        with pytest.raises(FolderInUse, match="Another firstread command"), locked(folder):
            pass
        process.kill()
        process.wait()
        with locked(folder):
            storage.write_bytes(f"{folder}/model", b"")
            assert storage.list_files(folder) == ["model"]
    assert list(storage.stamps_below(folder)) == ["model"]


def test_its_holder_may_lock_again_and_a_failure_leaves_nothing(folder, tmp_path):
    with pytest.raises(KeyboardInterrupt), locked(folder):
        with locked(f"{folder}/"):
            pass
        assert storage.exists(f"{folder}/{storage.LOCK}")
        raise KeyboardInterrupt
    assert not storage.exists(folder) and not list(tmp_path.iterdir())


def test_of_commands_that_start_together_one_gets_the_folder(folder):
    together = Barrier(4)

    def contend(_):
        together.wait()
        try:
            with locked(folder):
                together.wait()
                return True
        except FolderInUse:
            together.wait()
            return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(contend, range(4))) == 1


def test_a_command_that_slept_through_its_lease_writes_nothing_more(s3):
    with holder(s3.folder) as process:
        process.send_signal(signal.SIGSTOP)
        with locked(s3.folder):
            process.send_signal(signal.SIGCONT)
            assert "lost its lock" in process.communicate("\n")[1]
            assert list(storage.stamps_below(s3.folder)) == [storage.LOCK]


def test_a_lock_survives_an_outage_longer_than_its_lease(s3, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_S", 0.2)
    with locked(s3.folder):
        with s3.gate.shut():
            time.sleep(0.4)
        storage.write_bytes(f"{s3.folder}/model", b"")
    assert list(storage.stamps_below(s3.folder)) == ["model"]
