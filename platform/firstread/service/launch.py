"""Runs the service until it is stopped, and rolls in whatever model its folders come to hold."""

import logging
import os
import re
import socket
import time
from contextlib import suppress

from firstread.cluster.session import cluster_address, environment, ray_session, shows_ray_logs
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.inference.folder import read_manifest
from firstread.service.access import check_binding, configured_token_digest
from firstread.service.options import ServiceOptions

APPLICATION = "firstread"
REQUEST_SECONDS = 300
_WATCH_SECONDS = 2
_PRIVATE_RAY = {
    # By default Ray's workers give way to every other process on the machine.
    "RAY_worker_niceness": "0",
    # Less bookkeeping, and fewer hops between threads: no host blocks its event loop while it serves.
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.5",
    "RAY_SERVE_METRICS_EXPORT_INTERVAL_MS": "5000",
    "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0",
    "RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0",
}


def serve_until_stopped(options: ServiceOptions, host: str, port: int, address: str | None) -> None:
    check_binding(host, configured_token_digest())
    served = _model_ids(options)
    private = cluster_address(address) is None
    if private or port == 0:
        port = free_port(host, port)
    tuning = {name: os.environ.get(name, value) for name, value in _PRIVATE_RAY.items()}
    with environment(tuning if private else {}), ray_session(address):
        from ray import serve

        if not shows_ray_logs():
            logging.getLogger("ray.serve").disabled = True
        say(f"Loading model {served[0]}")
        try:
            serve.start(
                http_options={"host": host, "port": port, "request_timeout_s": REQUEST_SECONDS},
                logging_config={"enable_access_log": False},
            )
            _deploy(options)
            say(f"Serving model {served[0]} at http://{f'[{host}]' if ':' in host else host}:{port}")
            _follow(options, served)
        finally:
            _withdraw()


def _model_ids(options: ServiceOptions) -> list[str]:
    return [read_manifest(folder).id for folder in options.folders().values()]


def free_port(host: str, port: int) -> int:
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise FirstreadError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None


def _deploy(options: ServiceOptions) -> None:
    from ray import serve

    from firstread.service.deployments import build

    try:
        serve.run(build(options), name=APPLICATION)
    except RuntimeError as error:
        causes = re.findall(r"FirstreadError: (.+)", str(error))
        raise FirstreadError(causes[-1] if causes else f"The service did not start. {error}") from None


def _try_loading(options: ServiceOptions) -> None:
    """In a process of its own. Once deployed, a model that cannot load would stop old replicas being replaced."""
    import ray

    @ray.remote(num_cpus=0, max_calls=1)
    def load(folders: list[str]) -> None:
        from firstread.inference.models import load_model

        for folder in folders:
            load_model(folder)

    try:
        ray.get(load.remote([storage.absolute(folder) for folder in options.folders().values()]))
    except ray.exceptions.RayError as error:
        raise FirstreadError(str(getattr(error, "cause", error))) from None


def _follow(options: ServiceOptions, tried: list[str]) -> None:
    while True:
        time.sleep(_WATCH_SECONDS)
        found = tried
        # A folder that is being replaced has no manifest for a moment.
        with suppress(FirstreadError, OSError):
            found = _model_ids(options)
        if found == tried:
            continue
        changed = ", ".join(new for new, old in zip(found, tried, strict=True) if new != old)
        tried = found
        say(f"Rolling in model {changed}")
        try:
            _try_loading(options)
            _deploy(options)
            say(f"Serving model {changed}")
        except FirstreadError as error:
            say(f"The new model did not load, and the last one still answers. {error}")


def _withdraw() -> None:
    """Let requests finish, and leave a shared cluster's other applications running."""
    from ray import serve

    if set(serve.status().applications) - {APPLICATION}:
        serve.delete(APPLICATION)
    else:
        serve.shutdown()
