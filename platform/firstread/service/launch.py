"""Runs the service until it is stopped, and rolls in whatever model its folders come to hold."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import uvicorn

from firstread.cluster.session import cluster_address, environment, ray_session, shows_ray_logs
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.gpus import without_gpus
from firstread.core.progress import say
from firstread.inference.folder import read_manifest
from firstread.inference.models import load_model, template_for
from firstread.service.access import check_binding, configured_token_digest
from firstread.service.keeping import held_store, note_model
from firstread.service.metrics import Metrics
from firstread.service.node.options import NodeOptions
from firstread.service.options import MODEL, ServiceOptions
from firstread.store import Store
from firstread.store.retention import KEEP_DAYS

if TYPE_CHECKING:
    from firstread.service.node.node import DicomNode

_DRAIN_SECONDS = 30
_WATCH_SECONDS = 2
_PRIVATE_RAY = {
    # By default Ray's workers give way to every other process on the machine.
    "RAY_worker_niceness": "0",
    # Less bookkeeping, and one hop fewer between threads: no host blocks its event loop while it serves.
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.25",
    "RAY_SERVE_METRICS_EXPORT_INTERVAL_MS": "5000",
    "RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0",
}


def serve_until_stopped(
    options: ServiceOptions,
    host: str,
    port: int,
    address: str | None,
    store_folder: str | None = None,
    keep_days: float | None = None,
    node_options: NodeOptions | None = None,
) -> None:
    """This process is the gateway: Ray's proxy and a replica behind it would cost as much as reading a small film."""
    token_digest = configured_token_digest()
    check_binding(host, token_digest)
    served = _model_ids(options)
    template_for(options.model, options.template)
    tuning = (
        {} if cluster_address(address) else {key: os.environ.get(key, value) for key, value in _PRIVATE_RAY.items()}
    )
    metrics, handles = Metrics(), dict[str, Any]()
    with ExitStack() as running:
        listener = running.enter_context(_listener(host, port))
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        days = KEEP_DAYS if keep_days is None else keep_days
        store = running.enter_context(held_store(store_folder, days)) if store_folder is not None else None
        # Before Ray, so that after a restart images are taken again at once.
        node = running.enter_context(_dicom_node(store, node_options, metrics)) if store and node_options else None
        running.enter_context(environment(tuning))
        running.enter_context(ray_session(address))
        from firstread.service.remote import Remote, remote_app

        say(f"Loading model {served[0]}")
        deploy_replicas = running.enter_context(_deployer(options, handles))
        app = remote_app(handles, options, token_digest, store=store, node=node, metrics=metrics)
        running.enter_context(answering(app, listener))

        def deploy() -> None:
            deploy_replicas()
            if store:
                note_model(store, options.model)

        deploy()
        if node:
            running.enter_context(node.reading_with(Remote(handles, MODEL, options.batch_size)))
            say(str(node))
        say(f"Serving model {served[0]} at {url}")
        _follow(options, served, deploy)


def _dicom_node(store: Store, options: NodeOptions, metrics: Metrics) -> "DicomNode":
    from firstread.service.node.node import DicomNode

    return DicomNode(store, options, metrics)


def _model_ids(options: ServiceOptions) -> list[str]:
    return [read_manifest(folder).id for folder in options.folders().values()]


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FirstreadError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None


@contextmanager
def answering(app: Any, listener: socket.socket) -> Iterator[None]:
    """The app answers from another thread. Leaving the block lets the requests in hand finish."""
    # An access log would hold whatever a caller put in a path.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=90,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def _deployer(options: ServiceOptions, handles: dict[str, Any]) -> Iterator[Callable[[], None]]:
    """Gives a function that deploys the folders as they are now, and puts their handles in `handles`."""
    from ray import serve

    from firstread.service.deployments import hosts

    logging.getLogger("ray.serve").disabled = not shows_ray_logs()
    # A shared cluster may hold other applications, which are left as they are.
    prefix = f"firstread-{secrets.token_hex(3)}-"

    def deploy() -> None:
        bound = hosts(options)
        try:
            started = serve.run_many([serve.RunTarget(host, prefix + name, None) for name, host in bound.items()])
        except RuntimeError as error:
            # Serve passes on only the text of a replica's error. Loading again gives the error itself.
            _try_loading(options)
            raise FirstreadError(f"The service did not start. {error}") from None
        if not handles:
            handles.update(zip(bound, started, strict=True))

    serve.start(proxy_location="Disabled")
    try:
        yield deploy
    finally:
        names = serve.status().applications
        if all(name.startswith(prefix) for name in names):
            serve.shutdown()
        else:
            for name in filter(lambda name: name.startswith(prefix), names):
                serve.delete(name)


def _try_loading(options: ServiceOptions) -> None:
    """In a process of its own. Once deployed, a model that cannot load would stop old replicas being replaced."""
    import ray

    @ray.remote(num_cpus=0, max_calls=1)
    def load(folders: list[str]) -> None:
        with without_gpus():
            for folder in folders:
                load_model(folder)

    try:
        ray.get(load.remote([storage.absolute(folder) for folder in options.folders().values()]))
    except ray.exceptions.RayError as error:
        raise FirstreadError(str(getattr(error, "cause", error))) from None


def _follow(options: ServiceOptions, tried: list[str], deploy: Callable[[], None]) -> None:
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
            deploy()
            say(f"Serving model {changed}")
        except FirstreadError as error:
            say(f"The new model did not load, and the last one still answers. {error}")
