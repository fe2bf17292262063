"""Reads each study of the store that has stopped growing, and makes its results."""

import asyncio
import io
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

from PIL import Image

from firstread.core.errors import StorageUnavailable
from firstread.core.records import Reading
from firstread.export.dicom import REPORT, DicomResult, dicom_results
from firstread.export.result_picture import PANEL_SIDE
from firstread.inference.films import header_of, tags_of
from firstread.inference.studies import leading_first, study_reading
from firstread.service.replies import Reply, log_fault
from firstread.service.schemas import Upload
from firstread.store import Store
from firstread.store.intake import due_studies, image_files, postpone_reading, save_readings
from firstread.store.outbox import last_result

STUDIES_AT_ONCE = 3
_POLL_S = 0.1
_TRIES = 3
_FAILED = "The service failed on this image; its log has the details."


class FilmReader(Protocol):
    """A `ModelHost`, here or in a replica. It decodes in child processes, so no image can crash the node."""

    async def read(self, upload: Upload) -> Reply: ...

    async def preview(self, content: bytes, side: int) -> Reply: ...


class StudyReader:
    def __init__(
        self, store: Store, model: FilmReader, makes_results: bool, observe: Callable[[Reading], None]
    ) -> None:
        self._store, self._model, self._makes_results, self._observe = store, model, makes_results, observe

    async def run(self, stopped: threading.Event) -> None:
        """A study that is being read when this ends stays due, and is read after the restart."""
        underway: dict[int, asyncio.Task[None]] = {}
        while not stopped.is_set():
            underway = {study: task for study, task in underway.items() if not task.done()}
            due = await asyncio.to_thread(due_studies, self._store, STUDIES_AT_ONCE + len(underway))
            for study in [study for study in due if study not in underway][: STUDIES_AT_ONCE - len(underway)]:
                underway[study] = asyncio.create_task(self._read_or_postpone(study))
            if underway:
                await asyncio.wait(underway.values(), timeout=_POLL_S, return_when=asyncio.FIRST_COMPLETED)
            else:
                await asyncio.sleep(_POLL_S)

    async def _read_or_postpone(self, study: int) -> None:
        try:
            await self._read_study(study)
        except Exception as error:
            if not isinstance(error, StorageUnavailable):
                log_fault("Reading a study", error)
            # On a disk that is wholly full, even this write fails.
            with suppress(Exception):
                await asyncio.to_thread(postpone_reading, self._store, study)
            await asyncio.sleep(1)

    async def _read_study(self, study: int) -> None:
        files = await asyncio.to_thread(image_files, self._store, study)
        readings = [await self._read_image(path, f"image {number}") for number, path in enumerate(files.values(), 1)]
        results = []
        if self._makes_results:
            record, paths = study_reading(readings), leading_first(list(files.values()), readings)
            film = await self._picture(paths[0]) if record.status == "ok" else None
            results = await asyncio.to_thread(self._results, study, record, paths, film)
        first_read = await asyncio.to_thread(
            save_readings, self._store, study, dict(zip(files, readings, strict=True)), results
        )
        for reading in first_read:
            self._observe(reading)

    async def _read_image(self, path: Path, name: str) -> Reading:
        """An image that makes the model fail time after time gets a result that says so."""
        upload = Upload(name, await asyncio.to_thread(path.read_bytes), heat_maps=True)
        for attempt in range(_TRIES):
            await asyncio.sleep(attempt / 2)
            reply = _available(await self._model.read(upload))
            if reading := reply.reading():
                return reading
        return Reading(name, "refused", _FAILED, model=reply.model, ids=tags_of(path).ids)

    async def _picture(self, path: Path) -> Image.Image | None:
        reply = _available(await self._model.preview(await asyncio.to_thread(path.read_bytes), PANEL_SIDE))
        return Image.open(io.BytesIO(reply.body)) if reply.status == HTTPStatus.OK else None

    def _results(self, study: int, record: Reading, paths: list[Path], film: Image.Image | None) -> list[DicomResult]:
        earlier = last_result(self._store, study, REPORT)
        headers = [header for path in paths if (header := header_of(path))]
        return dicom_results(record, headers, film, header_of(earlier) if earlier else None)


def _available(reply: Reply) -> Reply:
    if reply.status == HTTPStatus.SERVICE_UNAVAILABLE:
        raise StorageUnavailable("No replica of the model can answer.")
    return reply
