"""What the viewer asks of the service as it opens."""

from http import HTTPStatus
from typing import TYPE_CHECKING

import msgspec
from fastapi import APIRouter, Response

from firstread.service.limits import MAX_REPORT_CHARACTERS, Limits
from firstread.service.replies import json_reply

if TYPE_CHECKING:
    from firstread.service.hosts import IndexHost, ModelHost


def add_viewer_routes(api: APIRouter, model: "ModelHost", index: "IndexHost", limits: Limits, has_store: bool) -> None:
    @api.get("/v1/viewer", include_in_schema=False)
    async def viewer_setup() -> Response:
        replies = {"model": await model.card(), "findings": await index.findings()}
        setup = {name: msgspec.Raw(reply.body) for name, reply in replies.items()} | {
            "limits": {"image_bytes": limits.image_bytes, "report_characters": MAX_REPORT_CHARACTERS},
            "has_store": has_store,
        }
        failed = (reply for reply in replies.values() if reply.status != HTTPStatus.OK)
        return next(failed, json_reply(setup)).response()
