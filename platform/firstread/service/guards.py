"""What every request passes before its body is read: access, size, and room in the queue."""

import time
from collections.abc import Sequence
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firstread.service.access import denial
from firstread.service.limits import Limits
from firstread.service.metrics import Metrics
from firstread.service.replies import MODEL_HEADER, Reply, failure, problem

_POLICY = "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'"
# Swagger UI starts from a script in its page.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Guard:
    """ASGI middleware. `routes` are the API's; other paths are pages that hold no data and need no token."""

    def __init__(
        self, app: ASGIApp, routes: Sequence[Route], token_digest: str | None, limits: Limits, metrics: Metrics
    ) -> None:
        self._app, self._routes, self._token_digest = app, routes, token_digest
        self._limits, self._metrics = limits, metrics
        self._pending: list[int] = []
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
        limit = self._limits.body_bytes(route)
        too_large = f"The request is larger than the limit of {limit:,} bytes."
        # A body of unknown length may grow to the limit.
        size = limit if "transfer-encoding" in request.headers else int(request.headers.get("content-length", 0))
        if size > limit:
            return problem(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large)
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return None
        if not self._limits.has_room(self._pending, size):
            return problem(HTTPStatus.TOO_MANY_REQUESTS, "The service has all the work it can hold. Try again shortly.")
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large)
            return message

        self._pending.append(size)
        try:
            await self._app(scope, receive_within_limit, send)
        finally:
            self._pending.remove(size)
        return None
