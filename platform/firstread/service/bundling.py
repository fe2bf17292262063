"""Sends small uploads to a replica together. A call through Ray costs milliseconds, whatever it carries."""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any

from firstread.service.replies import Reply
from firstread.service.schemas import Upload

SMALL_BYTES = 500_000
"""A larger upload travels alone, so that no other waits while it is decoded."""
WAIT_SECONDS = 0.02


class Bundler:
    """An upload leaves at once if the model is idle. Otherwise it waits briefly for company."""

    def __init__(self, send: Callable[[list[Upload]], Coroutine[Any, Any, list[Reply]]], size: int) -> None:
        self._send, self._size = send, size
        self._open: tuple[list[Upload], asyncio.Event, asyncio.Task[list[Reply]]] | None = None
        self._underway: set[asyncio.Task[list[Reply]]] = set()

    async def read(self, upload: Upload) -> Reply:
        if len(upload.content) > SMALL_BYTES:
            return (await self._send([upload]))[0]
        idle = not self._underway
        uploads, closed, task = self._open or self._start()
        place = len(uploads)
        uploads.append(upload)
        if idle or len(uploads) == self._size:
            self._close(closed)
        # A caller who hangs up does not cancel the others' reading.
        return (await asyncio.shield(task))[place]

    def _start(self) -> tuple[list[Upload], asyncio.Event, asyncio.Task[list[Reply]]]:
        uploads: list[Upload] = []
        closed = asyncio.Event()

        async def send_when_closed() -> list[Reply]:
            timer = asyncio.get_running_loop().call_later(WAIT_SECONDS, self._close, closed)
            await closed.wait()
            timer.cancel()
            return await self._send(uploads)

        # In a context of its own: Ray cancels the calls made in that of a request whose caller has gone.
        task = asyncio.create_task(send_when_closed(), context=Context())
        self._underway.add(task)
        task.add_done_callback(self._underway.discard)
        self._open = uploads, closed, task
        return self._open

    def _close(self, closed: asyncio.Event) -> None:
        if not closed.is_set():
            closed.set()
            self._open = None
