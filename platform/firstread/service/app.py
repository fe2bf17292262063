"""The FastAPI app. It checks requests and relays its hosts' replies, and knows nothing of Ray."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from fastapi import APIRouter, Depends, FastAPI, File, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from firstread import __version__
from firstread.core.errors import FirstreadError
from firstread.core.records import Reading
from firstread.lexicon.descriptions import ASPECTS
from firstread.reports import LabelledReport
from firstread.service.guards import Guard
from firstread.service.keeping import read_and_keep
from firstread.service.limits import Limits
from firstread.service.metrics import Metrics
from firstread.service.replies import json_reply, problem
from firstread.service.schemas import (
    Health,
    LabelRequest,
    ModelCard,
    Retrieval,
    RetrieveRequest,
    Upload,
    descriptions_from,
    record_schemas,
    responses,
)
from firstread.service.viewer_routes import add_viewer_routes
from firstread.service.worklist_routes import add_worklist_routes
from firstread.store import Store

if TYPE_CHECKING:
    from firstread.service.hosts import IndexHost, ModelHost
    from firstread.service.node.node import DicomNode

VIEWER = Path(__file__).with_name("viewer")
HEALTH_SECONDS = 5

ImageField = Annotated[UploadFile, File(description="A DICOM, PNG, JPEG or TIFF file.")]
_DESCRIBE = f"New findings to score, as JSON: a name, and below it a text for each of {', '.join(ASPECTS)}."


def create_app(
    model: "ModelHost",
    index: "IndexHost",
    others: Mapping[str, "ModelHost"],
    *,
    token_digest: str | None,
    limits: Limits,
    store: Store | None = None,
    node: "DicomNode | None" = None,
    metrics: Metrics | None = None,
) -> FastAPI:
    # By default, an upload of over a megabyte would pass through a file on disk.
    MultiPartParser.spool_max_size = limits.body_bytes("/read")
    app = FastAPIOffline(
        title="firstread",
        version=__version__,
        description="Findings, locations and draft reports from chest X-rays. For research use only.",
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _http_problem, RequestValidationError: _invalid_request},
    )
    metrics = metrics or Metrics()
    # The guard checks the token before any body is read. This only declares it, for /docs.
    declared = [Depends(HTTPBearer(auto_error=False))] if token_digest else []
    api = APIRouter(dependencies=declared, default_response_class=Response)
    _add_model_routes(api, model, others, store, metrics)
    _add_index_routes(api, index)
    _add_operating_routes(api, [model, *others.values()], node, metrics)
    add_viewer_routes(api, model, index, limits, has_store=store is not None)
    if store is not None:
        add_worklist_routes(api, store, model)
    app.include_router(api)
    app.add_middleware(Guard, routes=api.routes, token_digest=token_digest, limits=limits, metrics=metrics)

    @app.get("/", include_in_schema=False)
    async def viewer() -> FileResponse:
        return FileResponse(VIEWER / "index.html")

    app.mount("/viewer", StaticFiles(directory=VIEWER))
    app.openapi()["components"]["schemas"].update(record_schemas())
    return app


def _add_model_routes(
    api: APIRouter, model: "ModelHost", others: Mapping[str, "ModelHost"], store: Store | None, metrics: Metrics
) -> None:
    def hosted(name: str) -> "ModelHost":
        if name not in others:
            raise HTTPException(HTTPStatus.NOT_FOUND, "No model of that name is hosted; GET /v1/models lists them.")
        return others[name]

    @api.post("/v1/read", responses=responses(Reading))
    async def read(upload: Annotated[Upload, Depends(_upload)]) -> Response:
        """Findings, locations and a draft for one frontal chest radiograph: the record that `predict` prints."""
        reply = read_and_keep(model, store, upload) if store and not upload.describe else model.read(upload)
        return metrics.observed(await reply).response()

    @api.post("/v1/preview", responses=responses(media_type="image/png"))
    async def preview(image: Annotated[UploadFile, Depends(_only_image)]) -> Response:
        """The image as firstread decodes it: upright, windowed, and without tags."""
        return (await model.preview(await _content(image))).response()

    @api.get("/v1/model", responses=responses(ModelCard))
    async def main_model() -> Response:
        """The model behind /v1/read."""
        return (await model.card()).response()

    @api.get("/v1/models", responses=responses(dict[str, ModelCard]))
    async def other_models() -> Response:
        """The models that are hosted beside it, by name."""
        cards = await asyncio.gather(*(host.card() for host in others.values()))
        listed = json_reply({name: msgspec.Raw(card.body) for name, card in zip(others, cards, strict=True)})
        return next((card for card in cards if card.status != HTTPStatus.OK), listed).response()

    @api.post("/v1/models/{name}/read", responses=responses(Reading))
    async def read_with(name: str, upload: Annotated[Upload, Depends(_upload)]) -> Response:
        """As /v1/read, by a model that is hosted beside the main one, such as a fine-tuned classifier or segmenter."""
        return metrics.observed(await hosted(name).read(upload)).response()


def _add_index_routes(api: APIRouter, index: "IndexHost") -> None:
    @api.post("/v1/label", responses=responses(LabelledReport))
    async def label(request: LabelRequest) -> Response:
        """A report's labels, by the model's own lexicon."""
        return (await index.label(request.report, request.study_id, request.cue_words)).response()

    @api.post("/v1/retrieve", responses=responses(Retrieval))
    async def retrieve(request: RetrieveRequest) -> Response:
        """The patterns of the archive that lie nearest to a set of labels."""
        return (await index.retrieve(request.labels, request.k)).response()


def _add_operating_routes(
    api: APIRouter, models: list["ModelHost"], node: "DicomNode | None", metrics: Metrics
) -> None:
    @api.get("/healthz", responses=responses(Health))
    async def health() -> Response:
        """200 while every model can answer, and the DICOM node is at work if there is one. It needs no token."""
        if node and not node.is_working():
            return problem(HTTPStatus.SERVICE_UNAVAILABLE, "The DICOM node is not running.").response()
        try:
            cards = await asyncio.wait_for(asyncio.gather(*(model.card() for model in models)), HEALTH_SECONDS)
        except TimeoutError:
            return problem(HTTPStatus.SERVICE_UNAVAILABLE, "A model is not answering.").response()
        return next((card for card in cards if card.status != HTTPStatus.OK), json_reply(Health("ok"))).response()

    @api.get("/metrics", responses=responses(media_type="text/plain"))
    async def prometheus_metrics() -> Response:
        """Counts and times of requests, and the signals of `monitor` on the latest films, for Prometheus."""
        return Response(await metrics.scrape(models), media_type=CONTENT_TYPE_LATEST)


async def _only_image(request: Request, image: ImageField) -> UploadFile:
    """Of a field that is given twice, FastAPI would keep the last without a word."""
    parts = (await request.form()).multi_items()
    if (images := sum(name == "image" or not isinstance(part, str) for name, part in parts)) > 1:
        raise FirstreadError(f"The request has {images} images. Send each in a request of its own, as `image`.")
    if len({name for name, _ in parts}) < len(parts):
        raise FirstreadError("The request gives a field more than once.")
    return image


async def _content(image: UploadFile) -> bytes:
    """The form's own copy is freed at once."""
    content = await image.read()
    await image.close()
    return content


async def _upload(
    image: Annotated[UploadFile, Depends(_only_image)],
    heat_maps: Annotated[bool, Form(description="Add each finding's heat map.")] = False,
    # Without an example, /docs would fill the field with "string".
    describe: Annotated[str, Form(description=_DESCRIBE, examples=[""])] = "",
) -> Upload:
    return Upload(image.filename or "", await _content(image), heat_maps, descriptions_from(describe))


async def _http_problem(_: Request, error: HTTPException) -> Response:
    response = problem(error.status_code, error.detail).response()
    response.headers.update(error.headers or {})
    return response


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    # FastAPI's own answer repeats the input.
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
    reason = "; ".join(faults).encode(errors="replace").decode()
    return problem(HTTPStatus.UNPROCESSABLE_ENTITY, f"{reason}.").response()
