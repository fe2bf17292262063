"""The app, with its hosts in Ray Serve replicas."""

import asyncio
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from firstread.service.app import create_app
from firstread.service.bundling import Bundler
from firstread.service.limits import Limits
from firstread.service.options import INDEX, ServiceOptions
from firstread.service.replies import Reply, problem
from firstread.service.schemas import Upload

ANSWER_SECONDS = 90
_ATTEMPTS = 3


class Remote:
    """Stands in for a host. Its calls change nothing, so one that a dying replica drops is sent again."""

    def __init__(self, handles: Mapping[str, DeploymentHandle], deployment: str, batch_size: int) -> None:
        self._handles, self._deployment = handles, deployment
        self.read = Bundler(self._read_all, batch_size).read

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    async def _read_all(self, uploads: list[Upload]) -> list[Reply]:
        answer = await self._call("read_all", uploads)
        return [answer] * len(uploads) if isinstance(answer, Reply) else answer

    async def _call(self, method: str, *arguments: Any) -> Any:
        if self._deployment not in self._handles:
            return problem(HTTPStatus.SERVICE_UNAVAILABLE, "The model is still loading.")
        for _ in range(_ATTEMPTS):
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    return await getattr(self._handles[self._deployment], method).remote(*arguments)
            except TimeoutError:
                break
            except (RayError, RayServeException):
                continue
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, "No replica could answer. Try again shortly.")


def remote_app(
    handles: Mapping[str, DeploymentHandle], options: ServiceOptions, token_digest: str | None, **parts: Any
) -> FastAPI:
    """`handles` is by the deployments' names. It may be filled later; until then, callers get 503.

    `parts` are the store, the DICOM node and the metrics of `create_app`.
    """
    remote: Any = partial(Remote, handles, batch_size=options.batch_size)
    model, *others = map(remote, options.folders())
    return create_app(
        model,
        remote(INDEX),
        dict(zip(options.others, others, strict=True)),
        token_digest=token_digest,
        limits=Limits(pending_requests=options.max_pending),
        **parts,
    )
