"""Decodes uploads in child processes: a codec that crashes, hangs or prints takes nothing else with it."""

import asyncio
import io
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import anyio
from anyio import to_process

from firstread.core.errors import RefusedImage
from firstread.images.loading import picture_of

DECODE_SECONDS = 30.0
PREVIEW_SIDE = 3072

Decoded = TypeVar("Decoded")


def preview_png(content: bytes, side: int = PREVIEW_SIDE) -> bytes:
    """The picture that the model was given, before it is squashed, with none of the file's tags."""
    encoded = io.BytesIO()
    picture_of(content, side).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def _silently(work: Callable[..., Decoded], *arguments: Any) -> Decoded:
    # Native codecs print to the descriptor itself, and may quote the file.
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    return work(*arguments)


class Decoders:
    """At most `count` images are decoded at once, which bounds the memory that decoding takes."""

    def __init__(self, count: int, seconds: float = DECODE_SECONDS) -> None:
        self._turns, self._seconds = asyncio.Semaphore(count), seconds
        self._keeper: asyncio.Task[None] | None = None

    async def start(self) -> None:
        ready = asyncio.get_running_loop().create_future()
        self._keeper = asyncio.create_task(self._keep(ready))
        await asyncio.wait([ready, self._keeper], return_when=asyncio.FIRST_COMPLETED)
        if self._keeper.done():
            self._keeper.result()

    async def _keep(self, ready: asyncio.Future[None]) -> None:
        # anyio ends its processes along with the task that first used one, so that task lasts as long as the loop.
        await to_process.run_sync(_silently, int)
        ready.set_result(None)
        await anyio.sleep_forever()

    async def run(self, work: Callable[..., Decoded], *arguments: Any) -> Decoded:
        async with self._turns:
            # Twice, since a process may die for a reason other than this file.
            for _ in range(2):
                with anyio.move_on_after(self._seconds) as deadline, suppress(anyio.BrokenWorkerProcess):
                    return await to_process.run_sync(_silently, work, *arguments, cancellable=True)
                if deadline.cancelled_caught:
                    raise RefusedImage(f"The image was not decoded within the limit of {self._seconds:g} seconds.")
        raise RefusedImage("The image is damaged: it stopped the decoder.")
