"""The viewer's worklist, over the store. Proxies log addresses, so a search travels in a request's body."""

import asyncio
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Form, Path, Response
from msgspec.structs import replace
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from firstread.core.records import Reading, Record
from firstread.service.replies import json_reply
from firstread.service.schemas import Upload, descriptions_from
from firstread.store import Store, StoredStudy, StudySummary, image_content, set_done, stored_study, worklist
from firstread.store.queries import Order

if TYPE_CHECKING:
    from firstread.service.hosts import ModelHost

MAX_ROWS = 1000
_GONE = HTTPStatus.NOT_FOUND, "The store no longer holds this study."
_SHOWN_IN_A_ROW = ("labels", "suggestions", "abnormal", "urgency", "not_assessed", "unchecked", "warnings")

RowId = Annotated[int, Path(ge=1, lt=2**63)]


class WorklistRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order: Order = "urgency"
    search: str = Field("", max_length=64)
    include_done: bool = False
    limit: int = Field(100, ge=1, le=MAX_ROWS)


class DoneRequest(BaseModel):
    done: bool
    revision: str | None = None
    """Of the study as its reader saw it."""


class WorklistRow(Record):
    id: int
    title: str
    received: datetime
    film_count: int
    done: bool
    revision: str
    """Changes when the study gains an image or a reading."""
    reason: str | None = None
    """Why it could not be read."""
    summary: dict[str, Any] | None = None
    """The small fields of its reading."""


def add_worklist_routes(api: APIRouter, store: Store, model: "ModelHost") -> None:
    def found(study: int) -> StoredStudy:
        if (stored := stored_study(store, study)) is None:
            raise HTTPException(*_GONE)
        return stored

    async def content_of(image: int) -> bytes:
        if (content := await asyncio.to_thread(image_content, store, image)) is None:
            raise HTTPException(*_GONE)
        return content

    @api.post("/v1/worklist", include_in_schema=False)
    def list_studies(request: WorklistRequest) -> Response:
        listed = worklist(store, request.order, request.search, request.include_done, request.limit)
        return json_reply({"studies": list(map(_row, listed.studies)), "total": listed.total}).response()

    @api.get("/v1/worklist/{study}", include_in_schema=False)
    def open_study(study: RowId) -> Response:
        stored = found(study)
        opened = {"row": _row(stored.summary), "reading": _with_heat_maps(stored), "images": stored.images}
        return json_reply(opened).response()

    @api.post("/v1/worklist/{study}/done", include_in_schema=False)
    def mark_done(study: RowId, request: DoneRequest) -> Response:
        if request.done and request.revision not in (None, _row(found(study).summary).revision):
            raise HTTPException(HTTPStatus.CONFLICT, "This study has changed since you opened it. Look at it again.")
        set_done(store, study, request.done)
        return json_reply({"done": request.done}).response()

    @api.get("/v1/images/{image}/picture", include_in_schema=False)
    async def picture(image: RowId) -> Response:
        return (await model.preview(await content_of(image))).response()

    @api.post("/v1/images/{image}/describe", include_in_schema=False)
    async def read_described(image: RowId, describe: Annotated[str, Form()]) -> Response:
        return (await model.read(Upload("", await content_of(image), True, descriptions_from(describe)))).response()


def _row(study: StudySummary) -> WorklistRow:
    reading = study.reading
    # An uploaded picture has no tags, and is known by its file's name.
    title = study.accession_number or (reading.image if reading and study.origin == "upload" else "No accession number")
    revision = f"{study.image_count}-{len(reading.images or ())}-{reading.model}" if reading else str(study.image_count)
    row = WorklistRow(study.id, title, study.received, study.image_count, study.done, revision)
    if reading and reading.status == "ok":
        row.summary = {name: value for name in _SHOWN_IN_A_ROW if (value := getattr(reading, name)) is not None}
    elif reading:
        row.reason = reading.reason
    return row


def _with_heat_maps(study: StoredStudy) -> Reading | None:
    """The study's record, which has the warnings about its other images, with the maps of its leading image."""
    record, leading = study.summary.reading, next((image.reading for image in study.images if image.leading), None)
    return replace(record, findings=leading.findings) if record and leading and record.status == "ok" else None
