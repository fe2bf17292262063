"""Finished answers. Hosts return them and never raise, since Ray would log an exception's text."""

import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import wraps
from http import HTTPStatus
from typing import Any, Literal, ParamSpec

import msgspec
from starlette.responses import Response

from firstread.core.errors import FirstreadError, OversizedImage
from firstread.core.records import Reading, Record

MODEL_HEADER, STUDY_HEADER = "Firstread-Model", "Firstread-Study"
RETRY_AFTER_SECONDS = 2
_STATUS_HEADERS: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": str(RETRY_AFTER_SECONDS)},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": str(RETRY_AFTER_SECONDS)},
}

Arguments = ParamSpec("Arguments")


class Problem(Record):
    """Why there is no answer. `refused`: the input will never be read. `error`: the fault lies elsewhere."""

    status: Literal["refused", "error"]
    reason: str


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    media_type: str = "application/json"
    model: str | None = None
    study: int | None = None
    """Where the store keeps the upload."""

    def response(self) -> Response:
        named = {name: str(value) for name, value in ((MODEL_HEADER, self.model), (STUDY_HEADER, self.study)) if value}
        return Response(self.body, self.status, _STATUS_HEADERS.get(self.status, {}) | named, self.media_type)

    def reading(self) -> Reading | None:
        """The record in the answer to an upload, or None where the answer is a problem."""
        try:
            return msgspec.json.decode(self.body, type=Reading)
        except msgspec.ValidationError:
            return None


def json_reply(value: Any, status: int = HTTPStatus.OK) -> Reply:
    return Reply(status, msgspec.json.encode(value))


def problem(status: int, reason: str) -> Reply:
    refused = status in (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
    return json_reply(Problem("refused" if refused else "error", reason), status)


def status_of(error: FirstreadError) -> int:
    return HTTPStatus.REQUEST_ENTITY_TOO_LARGE if isinstance(error, OversizedImage) else HTTPStatus.UNPROCESSABLE_ENTITY


def log_fault(work: str, error: Exception) -> None:
    """By its type and place alone: its message may quote a patient's data."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("%s failed with %s at:\n%s", work, type(error).__name__, frames)


def failure(error: Exception) -> Reply:
    """The reply to an exception."""
    if isinstance(error, FirstreadError):
        return problem(status_of(error), str(error))
    log_fault("A request", error)
    return problem(HTTPStatus.INTERNAL_SERVER_ERROR, "The service failed on this request; its log has the details.")


def replying(method: Callable[Arguments, Awaitable[Reply]]) -> Callable[Arguments, Coroutine[Any, Any, Reply]]:
    """Make a host's method return its failures, and name the host's model in every reply."""

    @wraps(method)
    async def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Reply:
        try:
            reply = await method(*args, **kwargs)
        except Exception as error:
            reply = failure(error)
        host: Any = args[0]
        return Reply(reply.status, reply.body, reply.media_type, host.model_id)

    return guarded
