"""The service's use of its store: holding it, clearing out what is old, and keeping uploads."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from firstread.core.errors import FirstreadError, FolderInUse
from firstread.core.locks import locked
from firstread.core.progress import say
from firstread.inference.folder import read_manifest
from firstread.inference.reference import keep_reference
from firstread.inference.studies import without_heat_maps
from firstread.service.replies import Reply, json_reply, log_fault
from firstread.service.schemas import Upload
from firstread.store import Store
from firstread.store.database import StoreFull
from firstread.store.intake import add_upload
from firstread.store.retention import expire, remove_strays

if TYPE_CHECKING:
    from firstread.service.hosts import ModelHost

_EXPIRE_EVERY_S = 600


@contextmanager
def held_store(folder: str, keep_days: float) -> Iterator[Store]:
    """The store, for this service alone: two would send each result twice."""
    with ExitStack() as held:
        store = held.enter_context(Store(folder, create=True))
        try:
            held.enter_context(locked(store.folder))
        except FolderInUse:
            raise FirstreadError(f"Another service is using the store in {folder}. Choose another --store.") from None
        store.restrict_permissions()
        remove_strays(store)
        stopped = threading.Event()
        clearing = threading.Thread(target=_expire_until, args=(stopped, store, keep_days), daemon=True)
        clearing.start()
        held.callback(clearing.join)
        held.callback(stopped.set)
        yield store


def _expire_until(stopped: threading.Event, store: Store, keep_days: float) -> None:
    while not stopped.is_set():
        try:
            expire(store, keep_days, time.time())
        except Exception as error:
            log_fault("Clearing the store", error)
        stopped.wait(_EXPIRE_EVERY_S)


def note_model(store: Store, folder: str) -> None:
    """`monitor` compares the store's readings with each model's reference."""
    keep_reference(folder, read_manifest(folder).id, store.folder)
    store.restrict_permissions()


async def read_and_keep(model: "ModelHost", store: Store, upload: Upload) -> Reply:
    """The caller gets the same answer as without a store, and the number of its study."""
    reply = await model.read(upload._replace(heat_maps=True))
    if (reading := reply.reading()) is None:
        return reply
    if not upload.heat_maps:
        reply = replace(reply, body=json_reply(without_heat_maps(reading)).body)
    try:
        arrival = await asyncio.to_thread(add_upload, store, upload.content, reading)
    except StoreFull:
        say("The store's disk is full. An upload was read, and not kept.")
        return reply
    return replace(reply, study=arrival.study)
