"""A private Ray, watched from outside as a command would start it."""

import ipaddress
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import firstread
from firstread.cluster.session import ray_session
from firstread.core.errors import FirstreadError

pytestmark = pytest.mark.ray

# Loaded by every Python process of the session: notes each attempt to leave this machine, and refuses it.
WATCHER = """
import ipaddress, os, socket, sys

def watch(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "", "localhost", "127.0.0.1", "::1", socket.gethostname()):
        with open(os.environ["WATCHED"], "a") as log:
            print(host, file=log)
        raise OSError("refused by the test")

sys.addaudithook(watch)
with open(os.environ["WATCHED"] + ".processes", "a") as log:
    print(*sys.orig_argv, file=log)
"""

PROGRAM = """
import json, os, sys, time
import ray  # before the session, as a caller might
import pyarrow as pa
from firstread.cluster.executor import RayExecutor
from firstread.settings.cluster import ClusterSettings

def ready(message):
    print(json.dumps(message | {"scratch": os.environ["FIRSTREAD_RAY_SCRATCH"]}), flush=True)

def describe():
    return {"home": os.environ["HOME"], "auth": os.environ["RAY_AUTH_MODE"], "gpus": os.getenv("CUDA_VISIBLE_DEVICES")}

def task(report):
    import torch.distributed
    print("chatter")
    torch.distributed.barrier()
    if torch.distributed.get_rank() == 0:
        report(describe())
    time.sleep(600)

try:
    with RayExecutor(ClusterSettings(workers=2)) as executor:
        if sys.argv[1] == "train":
            list(executor.map_tables(lambda table: table, [pa.table({"a": range(200)})] * 2, cpu_s=1000))
            executor.train(task, folder="unused", on_report=ready)
        executor.connect()
        ready(ray.get(ray.remote(describe).remote()))
        sys.stdin.readline()
except KeyboardInterrupt:
    sys.exit(130)
"""


@contextmanager
def running(tmp_path, mode):
    """The program once its Ray is at work, what a worker said, and all of its processes."""
    (tmp_path / "home").mkdir()
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    (tmp_path / "temp").mkdir()
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "temp"), "WATCHED": str(tmp_path / "left")}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(Path(firstread.__file__).parents[1])])
    # Ray counts a GPU, as it does behind a driver that is too old, and torch finds none.
    environment |= {"RAY_OVERRIDE_RESOURCES": '{"GPU": 1}', "CUDA_VISIBLE_DEVICES": "99"}
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM, mode],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as program:
        try:
            line = program.stdout.readline()
            assert line, program.stderr.read()
            yield program, json.loads(line), psutil.Process(program.pid).children(recursive=True)
        finally:
            program.kill()


def survivors(processes, wait_s):
    deadline = time.monotonic() + wait_s
    while True:
        alive = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process.name())
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.2)


def addresses(processes):
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections("inet"):
                found.update(ipaddress.ip_address(end.ip) for end in (connection.laddr, connection.raddr) if end)
    return {getattr(address, "ipv4_mapped", None) or address for address in found}


@pytest.mark.drill
def test_training_stays_on_loopback_and_ctrl_c_ends_it_without_a_word(tmp_path):
    with running(tmp_path, "train") as (program, worker, processes):
        used = addresses([psutil.Process(program.pid), *processes])
        os.killpg(program.pid, signal.SIGINT)
        assert program.communicate(timeout=120) == ("", "")
    assert program.returncode == 130
    assert used and all(address.is_loopback for address in used)
    assert "dashboard.py" in (tmp_path / "left.processes").read_text(), "the process that would probe was watched"
    assert not (tmp_path / "left").exists()
    assert survivors(processes, wait_s=5) == []
    assert (worker["home"], worker["auth"]) == (str(tmp_path / "home"), "token")
    assert worker["gpus"] == "", "Ray counted a GPU that torch cannot use, so the workers took none"
    assert list((tmp_path / "home").iterdir()) == []
    assert not Path(worker["scratch"]).exists()


@pytest.mark.drill
@pytest.mark.parametrize(("ending", "status"), [(None, 0), (signal.SIGTERM, 130)])
def test_nothing_outlives_the_session(tmp_path, ending, status):
    with running(tmp_path, "idle") as (program, worker, processes):
        (raylet,) = (" ".join(process.cmdline()) for process in processes if process.name() == "raylet")
        assert f"--fallback_directory={tmp_path}/temp/" in raylet, "what overflows stays in the user's TMPDIR"
        if ending:
            program.send_signal(ending)
            program.wait(timeout=120)
        assert program.communicate(timeout=120) == ("", "")
    assert program.returncode == status
    assert len(processes) > 3
    assert worker["gpus"] == "", "a task that claimed no GPU sees none"
    assert list((tmp_path / "temp").iterdir()) == []
    assert survivors(processes, wait_s=5) == []
    assert not Path(worker["scratch"]).exists()


def test_a_full_temporary_folder_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "ray", raising=False)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=4096))
    with pytest.raises(FirstreadError, match=r"is full.*TMPDIR"), ray_session("local"):
        pass


@pytest.mark.parametrize(
    ("address", "message"),
    [("127.0.0.1:{port}", "No Ray cluster answers"), ("127.0.0.1", "host:port"), ("http://127.0.0.1:{port}", "submit")],
)
def test_a_wrong_address_is_refused_at_once(monkeypatch, address, message):
    monkeypatch.delitem(sys.modules, "ray", raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(FirstreadError, match=message), ray_session(address.format(port=closed.getsockname()[1])):
            pass
