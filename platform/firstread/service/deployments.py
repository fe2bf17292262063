"""The service on Ray Serve: a gateway for HTTP, and deployments of the models and the index that scale apart."""

from pathlib import Path
from typing import Any

import ray
from fastapi import FastAPI
from ray import serve
from ray._private.utils import get_num_cpus
from ray.serve.context import _get_global_client
from ray.serve.handle import DeploymentHandle

from firstread.core import storage
from firstread.inference.folder import read_manifest
from firstread.service.access import check_binding, configured_token_digest
from firstread.service.hosts import LANES, IndexHost, Job, ModelHost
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
        client: Any = _get_global_client()
        # A config that names no host gets 0.0.0.0 from Ray.
        check_binding(client.http_config.host, token_digest)
        self._app = remote_app(handles, options, token_digest)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._app


class Model(ModelHost):
    async def __init__(self, folder: str, batch_size: int, cores: int | None) -> None:  # type: ignore[misc]
        assigned = int(ray.get_runtime_context().get_assigned_resources().get("CPU", 0))
        super().__init__(folder, cores or assigned or max(1, int(get_num_cpus())))
        self._in_batch.set_max_batch_size(batch_size)  # type: ignore[attr-defined]
        await self.start()

    @serve.batch(batch_wait_timeout_s=0.001, max_concurrent_batches=LANES)
    async def _in_batch(self, jobs: list[Job]) -> list[Reply]:
        return await self.read_batch(jobs)

    async def submit(self, job: Job) -> Reply:
        reply: Reply = await self._in_batch(job)
        return reply

    async def check_health(self) -> None:
        await self.check()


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
    models = {
        name: model.options(name=name).bind(folder, options.batch_size, options.cores)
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
