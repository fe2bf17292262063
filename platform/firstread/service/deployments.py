"""The service on Ray Serve: a gateway for HTTP, and deployments of the models and the index that scale apart."""

import asyncio
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import ray
from fastapi import FastAPI
from ray import serve
from ray.exceptions import RayError
from ray.serve.context import _get_global_client
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from firstread.core import storage
from firstread.inference.folder import read_manifest
from firstread.service.access import check_binding, configured_token_digest
from firstread.service.app import create_app
from firstread.service.hosts import LANES, IndexHost, Job, ModelHost
from firstread.service.limits import Limits
from firstread.service.options import ServiceOptions
from firstread.service.replies import RETRY_AFTER_SECONDS, Reply, problem

ANSWER_SECONDS = 90
_ATTEMPTS = 3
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


class Remote:
    """A host in another process. Its calls change nothing, so one that a dying replica drops is sent again."""

    def __init__(self, handle: DeploymentHandle) -> None:
        self._handle = handle

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    async def _call(self, method: str, *arguments: Any) -> Reply:
        for _ in range(_ATTEMPTS):
            response = getattr(self._handle, method).remote(*arguments)
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    reply: Reply = await response
                return reply
            except TimeoutError:
                response.cancel()
                break
            except (RayError, RayServeException):
                continue
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, "No replica could answer. Try again shortly.")


@serve.deployment(
    **_EVERY_DEPLOYMENT,
    # Ray's proxy holds the whole body of a request that waits, so the gateway takes each at once, if only to refuse it.
    max_ongoing_requests=1000,
    max_queued_requests=100,
    backpressure_config={"status_code": 503, "retry_after_s": RETRY_AFTER_SECONDS},
)
@serve.ingress()
class Gateway:
    def __init__(
        self,
        model: DeploymentHandle,
        index: DeploymentHandle,
        others: dict[str, DeploymentHandle],
        token_digest: str | None,
        max_pending: int,
    ) -> None:
        # A config that names no host gets 0.0.0.0 from Ray.
        check_binding(_get_global_client().http_config.host, token_digest)
        remote: Any = Remote
        self._app = create_app(
            remote(model),
            remote(index),
            {name: remote(handle) for name, handle in others.items()},
            token_digest=token_digest,
            limits=Limits(pending_requests=max_pending),
        )

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._app


@serve.deployment(**_EVERY_DEPLOYMENT)
class Model(ModelHost):
    async def __init__(self, folder: str, batch_size: int, cores: int | None) -> None:  # type: ignore[misc]
        assigned = int(ray.get_runtime_context().get_assigned_resources().get("CPU", 0))
        super().__init__(folder, cores or assigned or _usable_cores())
        self._in_batch.set_max_batch_size(batch_size)
        await self.start()

    @serve.batch(batch_wait_timeout_s=0.002, max_concurrent_batches=LANES)
    async def _in_batch(self, jobs: list[Job]) -> list[Reply]:
        return await self.read_batch(jobs)

    async def submit(self, job: Job) -> Reply:
        reply: Reply = await self._in_batch(job)
        return reply

    async def check_health(self) -> None:
        await self.check()


@serve.deployment(**_EVERY_DEPLOYMENT)
class Index(IndexHost):
    pass


def _usable_cores() -> int:
    from ray._private.utils import get_num_cpus

    return max(1, int(get_num_cpus()))


def pinned(folder: str) -> str:
    """Where a folder really is, so that a replica that starts late does not follow a link that has since moved."""
    return storage.absolute(folder) if storage.is_remote(folder) else str(Path(folder).expanduser().resolve())


def build(options: ServiceOptions) -> serve.Application:
    """The application: the `import_path` of the configs in serve/."""
    folders = options.folders()
    for folder in folders.values():
        read_manifest(folder)
    # While a new model rolls in, it shares the GPU with the old one.
    gpu_share = (50 // len(folders)) / 100 if ray.is_initialized() and "GPU" in ray.cluster_resources() else 0

    def scaled(deployment: serve.Deployment, target: int) -> serve.Deployment:
        scaling = {"min_replicas": 1, "max_replicas": options.max_replicas, "target_ongoing_requests": target}
        return deployment.options(
            autoscaling_config=scaling | {"upscale_delay_s": 5},
            max_ongoing_requests=max(options.max_pending, 2 * target) + 8,
        )

    model, *others = [
        scaled(Model, LANES * options.batch_size)
        .options(name=name, ray_actor_options={"num_cpus": 0, "num_gpus": gpu_share})
        .bind(pinned(folder), options.batch_size, options.cores)
        for name, folder in folders.items()
    ]
    index = scaled(Index, 8).bind(pinned(options.model))
    return Gateway.bind(
        model, index, dict(zip(options.others, others, strict=True)), configured_token_digest(), options.max_pending
    )
