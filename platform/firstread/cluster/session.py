"""Joins a Ray cluster, or starts a private one that stays on this machine and is gone afterwards."""

import logging
import os
import secrets
import shutil
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from firstread.cluster import ray_internals
from firstread.core.errors import FirstreadError
from firstread.core.gpus import HIDE_UNCLAIMED_GPUS

SCRATCH_VARIABLE = "FIRSTREAD_RAY_SCRATCH"
"""Names a private Ray's own folder. Its workers inherit it."""

_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
# A Unix socket's path is at most 103 bytes on macOS, and Ray's own part of it takes about 65.
_LONGEST_TEMP_FOLDER = 16
_LEAST_ROOM = 50 * 2**20
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ANY_SESSION = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
}


def cluster_address(address: str | None) -> str | None:
    """The cluster that a session would join, or None where it would start a private one."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in (None, "", "local") else address


def asks_for_ray(address: str | None) -> bool:
    """Whether an address is given, even "local", or this process is already part of a Ray."""
    return bool(address or os.environ.get("RAY_ADDRESS")) or _is_connected()


def _is_connected() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def shows_ray_logs() -> bool:
    return os.environ.get("FIRSTREAD_RAY_LOGS") == "1"


def enter_folder(folder: str) -> None:
    """Gives a relative path the meaning that it has in the driver, where this node has the driver's folder."""
    with suppress(OSError):
        os.chdir(folder)


def private_environment(scratch: Path) -> dict[str, str]:
    """The variables that keep Ray's processes on loopback, behind a fresh token, and away from cloud metadata."""
    # Ray probes the clouds' metadata addresses unless its home holds this file.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}\n")
    return _ANY_SESSION | {
        "HOME": str(scratch),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "GLOO_SOCKET_IFNAME": _LOOPBACK,
        "NCCL_SOCKET_IFNAME": _LOOPBACK,
        "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
        # Workers started ahead of the job would have this home, so they could never be used.
        "RAY_prestart_worker_first_driver": "0",
        "RAY_enable_worker_prestart": "0",
        # By default the workers would yield to every other process on the machine.
        "RAY_worker_niceness": "0",
        SCRATCH_VARIABLE: str(scratch),
    }


@contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Ray is connected within the block. A session inside another one, or inside a Ray worker, changes nothing."""
    if _is_connected():
        yield
        return
    address = cluster_address(address)
    with _joined(address) if address else _embedded():
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    _check_reachable(address)
    with environment(_ANY_SESSION), _signal_handlers_kept():
        ray = _configured_ray()
        try:
            try:
                _init(ray, {}, address=address)
            except ray.exceptions.AuthenticationError:
                raise FirstreadError(
                    f"The Ray cluster at {address} did not accept this token. "
                    "Set RAY_AUTH_TOKEN to the cluster's, or RAY_AUTH_MODE=disabled if it has none."
                ) from None
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise FirstreadError(f"Could not join the Ray cluster at {address}: {error}") from None
            yield
        finally:
            ray.shutdown()


@contextmanager
def _embedded() -> Iterator[None]:
    with _signal_handlers_kept(), ExitStack() as stack:
        # What Ray spills may hold patient data, so it stays in the temporary folder that the user chose.
        spill = scratch = stack.enter_context(_roomy_folder(tempfile.gettempdir()))
        if len(tempfile.gettempdir()) > _LONGEST_TEMP_FOLDER:
            scratch = stack.enter_context(_roomy_folder("/tmp"))
        home = str(Path.home())
        stack.enter_context(environment(private_environment(Path(scratch))))
        ray = _configured_ray()
        before = set(psutil.Process().children())
        daemons: set[psutil.Process] = set()
        stack.callback(_end, ray, daemons)
        try:
            # Only Ray's daemons keep the private home: workers need the user's model caches and AWS settings.
            _init(
                ray,
                {"HOME": home},
                address="local",
                include_dashboard=False,
                object_spilling_directory=str(Path(spill, "spilled")),
                **ray_internals.private_init_options(scratch),
            )
        except (ConnectionError, RuntimeError, TimeoutError) as error:
            raise FirstreadError(f"Ray did not start: {error} FIRSTREAD_RAY_LOGS=1 shows its logs.") from None
        finally:
            daemons.update(set(psutil.Process().children()) - before)
            os.environ["HOME"] = home
        yield


def _roomy_folder(parent: str) -> tempfile.TemporaryDirectory[str]:
    """On a full disk Ray would only time out."""
    if shutil.disk_usage(parent).free < _LEAST_ROOM:
        raise FirstreadError(f"{parent} is full, and Ray needs room there. Make room, or set TMPDIR to another folder.")
    return tempfile.TemporaryDirectory(prefix="fr-", dir=parent, ignore_cleanup_errors=True)


def _configured_ray() -> Any:
    import ray

    ray_internals.reread_environment(worker_logs=shows_ray_logs())
    return ray


def _init(ray: Any, worker_variables: Mapping[str, str], **options: Any) -> None:
    runtime_env = {"env_vars": {HIDE_UNCLAIMED_GPUS: "1", **worker_variables}}
    level = logging.INFO if shows_ray_logs() else logging.CRITICAL
    try:
        ray.init(logging_level=level, log_to_driver=shows_ray_logs(), runtime_env=runtime_env, **options)
    except SystemExit:  # Ray's own answer to SIGTERM
        raise KeyboardInterrupt from None
    finally:
        _handle(signal.SIGTERM, signal.default_int_handler)


def _check_reachable(address: str) -> None:
    """Ray would retry a wrong address for minutes."""
    if "://" in address:
        raise FirstreadError(
            f"{address} is not a cluster's own address, such as head:6379 or auto. "
            "To send work to a cluster from outside it, use `firstread submit` with its dashboard's URL."
        )
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, ValueError, OverflowError):
        raise FirstreadError(f"No Ray cluster answers at {address} (expected host:port, or auto).") from None


def _end(ray: Any, daemons: set[psutil.Process]) -> None:
    # A second Ctrl-C must not leave half of the processes behind.
    for number in _STOP_SIGNALS:
        _handle(number, signal.SIG_IGN)
    processes = set(daemons)
    for daemon in daemons:
        with suppress(psutil.NoSuchProcess):
            processes.update(daemon.children(recursive=True))
    try:
        ray.shutdown()
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(daemons, timeout=10)


def _handle(number: signal.Signals, handler: Any) -> None:
    if threading.current_thread() is threading.main_thread() and handler is not None:
        signal.signal(number, handler)


@contextmanager
def _signal_handlers_kept() -> Iterator[None]:
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            _handle(number, handler)


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in earlier.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
