"""What the API takes and gives, and how that is told in OpenAPI."""

from http import HTTPStatus
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from pydantic import BaseModel, ConfigDict, Field

from firstread.core.errors import FirstreadError
from firstread.core.records import Reading, Record
from firstread.drafting.database import Match
from firstread.inference.folder import Kind
from firstread.lexicon.descriptions import Description, parse_descriptions
from firstread.reports import LabelledReport
from firstread.service.limits import MAX_DESCRIBED, MAX_LABELS, MAX_MATCHES, MAX_REPORT_CHARACTERS
from firstread.service.replies import Problem


class Upload(NamedTuple):
    name: str
    content: bytes
    heat_maps: bool = False
    describe: dict[str, Description] | None = None


def descriptions_from(text: str) -> dict[str, Description] | None:
    """From a request's `describe` field, which may be empty."""
    if not text:
        return None
    try:
        document: dict[str, Any] = msgspec.json.decode(text, type=dict[str, dict[str, str]])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FirstreadError(f"`describe` must be JSON of the form {{finding: {{aspect: text}}}}: {error}.") from None
    if len(document) > MAX_DESCRIBED:
        raise FirstreadError(f"{len(document)} findings are described; the limit is {MAX_DESCRIBED}.")
    return parse_descriptions(document)


class LabelRequest(BaseModel):
    report: str = Field(max_length=MAX_REPORT_CHARACTERS, examples=["Small left pleural effusion. No pneumothorax."])
    study_id: str | None = Field(None, max_length=200, description="Returned as given.")
    cue_words: bool = Field(False, description="Add `cue_words`: where the report gives sides, negations and hedges.")


class RetrieveRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    labels: list[Annotated[str, Field(max_length=500)]] = Field(
        max_length=MAX_LABELS, description="Fine finding labels, or names of findings.", examples=[["cardiomegaly"]]
    )
    k: int = Field(5, ge=1, le=MAX_MATCHES)


class Retrieval(Record):
    matches: list[Match]
    model: str


class ModelCard(Record):
    """The part of a model's manifest that its callers need."""

    id: str
    kind: Kind
    format: int
    version: str
    synthetic: bool
    image_size: int
    findings: list[str]
    settings: dict[str, Any]


class Health(Record):
    status: Literal["ok"]


_RECORDS = (Reading, LabelledReport, Retrieval, ModelCard, Health, Problem)
_REFERENCE = "#/components/schemas/{name}"
_PROBLEMS = {
    HTTPStatus.BAD_REQUEST: "The body cannot be parsed.",
    HTTPStatus.UNAUTHORIZED: "The token is missing or wrong.",
    HTTPStatus.FORBIDDEN: "The service has no token, and the caller is on another machine.",
    HTTPStatus.NOT_FOUND: "The service does not host this.",
    HTTPStatus.REQUEST_TIMEOUT: "The body stopped arriving.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "The input is past a limit.",
    HTTPStatus.UNPROCESSABLE_ENTITY: "The input is refused.",
    HTTPStatus.TOO_MANY_REQUESTS: "Overload. Try again after Retry-After.",
    HTTPStatus.SERVICE_UNAVAILABLE: "No replica can answer. Try again after Retry-After.",
}


def record_schemas() -> dict[str, Any]:
    """FastAPI describes only pydantic models, and the records are msgspec's."""
    return msgspec.json.schema_components(_RECORDS, ref_template=_REFERENCE)[1]


def _json(*records: Any) -> dict[str, Any]:
    schemas = msgspec.json.schema_components(records, ref_template=_REFERENCE)[0]
    return {"application/json": {"schema": {"anyOf": list(schemas)} if len(schemas) > 1 else schemas[0]}}


def responses(record: Any = None, media_type: str = "") -> dict[int | str, dict[str, Any]]:
    """An operation's answers: the record or the media type that it gives, and the problems."""
    described: dict[int | str, dict[str, Any]] = {200: {"content": _json(record) if record else {media_type: {}}}}
    for status, meaning in _PROBLEMS.items():
        refused_reading = record is Reading and status in (413, 422)
        described[int(status)] = {
            "description": meaning,
            "content": _json(Reading, Problem) if refused_reading else _json(Problem),
        }
    return described
