"""What every request passes before its body is read: access, size, and room in the queue."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firstread.service.access import denial
from firstread.service.limits import Limits
from firstread.service.metrics import Metrics
from firstread.service.replies import MODEL_HEADER, Reply, failure, problem
from firstread.service.turns import UNQUEUED_BYTES, Turns

_POLICY = "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'"
# Swagger UI starts from a script in its page.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_OVERLOADED = HTTPStatus.TOO_MANY_REQUESTS, "The service is at its limit of waiting requests. Try again shortly."


class Guard:
    """ASGI middleware. `routes` are the API's; other paths are pages that hold no data and need no token."""

    def __init__(
        self, app: ASGIApp, routes: Sequence[BaseRoute], token_digest: str | None, limits: Limits, metrics: Metrics
    ) -> None:
        self._app, self._token_digest = app, token_digest
        self._routes = [route for route in routes if isinstance(route, Route)]
        self._limits, self._metrics = limits, metrics
        self._turns = Turns(limits.bytes_in_hand)
        self._pending: dict[object, int] = {}
        metrics.pending.set_function(lambda: len(self._pending))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        route = next((route.path for route in self._routes if route.path_regex.match(path)), None)
        arrived, answered = time.perf_counter(), False

        async def send_marked(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"Content-Security-Policy": _DOCS_POLICY if path == "/docs" else _POLICY})
                model = headers.get(MODEL_HEADER, "")
                self._metrics.record(route or "other", message["status"], model, time.perf_counter() - arrived)
            await send(message)

        try:
            reply = await self._admit(route, scope, receive, send_marked)
        except Exception as error:
            reply = failure(error)
        if reply is not None and not answered:
            await reply.response()(scope, receive, send_marked)
        return None

    async def _admit(self, route: str | None, scope: Scope, receive: Receive, send: Send) -> Reply | None:
        """Pass the request on, or return the reply that turns it away."""
        request = HTTPConnection(scope)
        if route not in (None, "/healthz") and (denied := denial(request, self._token_digest)):
            return denied
        limit, declared = self._limits.body_bytes(route), int(request.headers.get("content-length", 0))
        too_large = HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The request is larger than the limit of {limit:,} bytes."
        if declared > limit:
            return problem(*too_large)
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return None
        key, received, turn = object(), 0, AsyncExitStack()

        async def receive_within_limits() -> Message:
            """A body of undeclared length meets the limits as it grows."""
            nonlocal received
            try:
                async with asyncio.timeout(self._limits.stall_seconds):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The request's body stopped arriving.") from None
            before, received = received, received + len(message.get("body", b""))
            if received > limit:
                raise HTTPException(*too_large)
            if received > declared and not self._reserve(key, received):
                raise HTTPException(*_OVERLOADED)
            if not declared and before <= UNQUEUED_BYTES < received:
                await turn.enter_async_context(self._turns.taken(limit))
            return message

        try:
            if not self._reserve(key, declared):
                return problem(*_OVERLOADED)
            async with turn:
                if declared > UNQUEUED_BYTES:
                    await turn.enter_async_context(self._turns.taken(declared))
                await self._app(scope, receive_within_limits, send)
        finally:
            self._pending.pop(key, None)
        return None

    def _reserve(self, request: object, size: int) -> bool:
        """Count a request as holding `size` bytes, and say whether all still fits."""
        self._pending[request] = size
        limits = self._limits
        return len(self._pending) <= limits.pending_requests and sum(self._pending.values()) <= limits.pending_bytes
