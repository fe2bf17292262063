"""Large uploads take turns. One that waits is not yet read, so its bytes stay with its sender."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

UNQUEUED_BYTES = 1_000_000
"""A request up to this size never waits."""


class Turns:
    """First come, first served, with at most `budget` bytes in hand."""

    def __init__(self, budget: int) -> None:
        self._budget, self._in_hand = budget, 0
        self._queue, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def taken(self, size: int) -> AsyncIterator[None]:
        async with self._queue:
            while self._in_hand and self._in_hand + size > self._budget:
                self._freed.clear()
                await self._freed.wait()
            self._in_hand += size
        try:
            yield
        finally:
            self._in_hand -= size
            self._freed.set()
