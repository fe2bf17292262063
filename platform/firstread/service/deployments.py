"""The service on Ray Serve: a gateway for HTTP, and deployments of the models and the index that scale apart."""

from pathlib import Path
from typing import Any

import ray
from fastapi import FastAPI
from ray import serve
from ray.serve.handle import DeploymentHandle

from firstread.cluster.ray_internals import serve_http_host
from firstread.core import storage
from firstread.core.threads import available_cores
from firstread.drafting import NormalTemplate
from firstread.inference.folder import read_manifest
from firstread.inference.models import template_for
from firstread.service.access import check_binding, configured_token_digest
from firstread.service.hosts import LANES, FilmRequest, IndexHost, ModelHost
from firstread.service.options import INDEX, MODEL, ServiceOptions
from firstread.service.remote import ANSWER_SECONDS, remote_app
from firstread.service.replies import RETRY_AFTER_SECONDS, Reply

_EVERY_DEPLOYMENT: dict[str, Any] = {
    # A new replica is ready before an old one stops, and the old one first finishes its requests.
    "max_surge_percent": 100,
    "graceful_shutdown_timeout_s": ANSWER_SECONDS,
    "graceful_shutdown_wait_loop_s": 0.5,
    "health_check_period_s": 2,
    "max_constructor_retry_count": 3,
    "logging_config": {"enable_access_log": False},
    "ray_actor_options": {"num_cpus": 0},
}


@serve.ingress()
class Gateway:
    """The app as a deployment, for `serve run` and `serve deploy`."""

    def __init__(self, handles: dict[str, DeploymentHandle], options: ServiceOptions, token_digest: str | None) -> None:
        # A config that names no host gets 0.0.0.0 from Ray.
        check_binding(serve_http_host(), token_digest)
        self._app = remote_app(handles, options, token_digest)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._app


class Model(ModelHost):
    async def __init__(self, folder: str, options: ServiceOptions, template: NormalTemplate | None) -> None:  # type: ignore[misc]
        super().__init__(folder, options.cores or _cores_given(), template, options.allow_children)
        self._in_batch.set_max_batch_size(options.batch_size)  # type: ignore[attr-defined]
        await self.start()

    @serve.batch(batch_wait_timeout_s=0.001, max_concurrent_batches=LANES)
    async def _in_batch(self, jobs: list[FilmRequest]) -> list[Reply]:
        return await self.read_batch(jobs)

    async def submit(self, job: FilmRequest) -> Reply:
        reply: Reply = await self._in_batch(job)
        return reply

    async def check_health(self) -> None:
        await self.check()


def _cores_given() -> int:
    """Those that this replica asked Ray for, or else its node's, which follow a container's limit."""
    context = ray.get_runtime_context()
    node = next(node for node in ray.nodes() if node["NodeID"] == context.get_node_id())
    given = context.get_assigned_resources().get("CPU") or node["Resources"].get("CPU", 1)
    return max(1, min(int(given), available_cores()))


def _deployment(host: type, **settings: Any) -> serve.Deployment:
    return serve.deployment(**(_EVERY_DEPLOYMENT | settings))(host)


def _pinned(folder: str) -> str:
    """Where a folder really is, so that a replica that starts late does not follow a link that has since moved."""
    read_manifest(folder)
    return storage.absolute(folder) if storage.is_remote(folder) else str(Path(folder).expanduser().resolve())


def hosts(options: ServiceOptions) -> dict[str, serve.Application]:
    """The deployments behind the app, by name."""
    folders = {name: _pinned(folder) for name, folder in options.folders().items()}
    # While a new model rolls in, it shares the GPU with the old one.
    gpu_share = (50 // len(folders)) / 100 if ray.is_initialized() and "GPU" in ray.cluster_resources() else 0
    scaling = {"max_replicas": options.max_replicas, "target_ongoing_requests": LANES + 1, "upscale_delay_s": 5}
    # The gateway bounds the work. A replica takes all of it, so that a health probe never queues.
    scaled: dict[str, Any] = {"autoscaling_config": scaling, "max_ongoing_requests": options.max_pending + 8}
    model = _deployment(Model, **scaled, ray_actor_options={"num_cpus": 0, "num_gpus": gpu_share})
    # As text, since a replica may run on a machine that lacks the file.
    template = template_for(options.model, options.template)
    models = {
        name: model.options(name=name).bind(folder, options, template if name == MODEL else None)
        for name, folder in folders.items()
    }
    return models | {INDEX: _deployment(IndexHost, name=INDEX, **scaled).bind(folders[MODEL])}


def build(options: ServiceOptions) -> serve.Application:
    """The `import_path` of the configs in serve/."""
    # Ray's proxy holds the whole body of a request that waits, so the gateway takes each at once, if only to refuse it.
    gateway = _deployment(
        Gateway,
        max_ongoing_requests=1000,
        max_queued_requests=100,
        backpressure_config={"status_code": 503, "retry_after_s": RETRY_AFTER_SECONDS},
    )
    return gateway.bind(hosts(options), options, configured_token_digest())
