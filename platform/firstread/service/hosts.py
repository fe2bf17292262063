"""What answers for the app: a loaded model, and a model's lexicon and pattern database. Neither knows of Ray."""

import asyncio
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from firstread.core import storage
from firstread.core.errors import FirstreadError, RefusedImage
from firstread.core.gpus import without_gpus
from firstread.core.records import Reading
from firstread.drafting import NormalTemplate, PatternDatabase
from firstread.images import Film
from firstread.inference import folder
from firstread.inference.films import film_or_refusal
from firstread.inference.models import load_model
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import Description
from firstread.reports import Labeller
from firstread.service.decoding import PREVIEW_SIDE, Decoders, preview_png
from firstread.service.replies import Reply, failure, json_reply, problem, replying, status_of
from firstread.service.schemas import ModelCard, Retrieval, Upload

if TYPE_CHECKING:
    from firstread.inference.finetuned import FinetunedReader
    from firstread.inference.reader import Reader

LANES = 2
"""Batches in progress at once. While one runs Python, the other can use the cores or the GPU."""
_TRUSTED_SECONDS = 30


@dataclass(frozen=True)
class FilmRequest:
    name: str
    film: Film
    heat_maps: bool
    describe: tuple[tuple[str, Description], ...]


class ModelHost:
    def __init__(
        self, location: str, cores: int, template: NormalTemplate | None = None, allow_children: bool = False
    ) -> None:
        # Only a model's replicas pay for torch.
        from firstread.inference.base import lanes_for

        reader = load_model(location, template=template, allow_children=allow_children)
        self.reader = cast("Reader | FinetunedReader", reader)
        self.model_id = self.reader.manifest.id
        lanes, take_cores = lanes_for(cores, LANES)
        self._lanes = ThreadPoolExecutor(lanes, initializer=take_cores)
        self._decoders = Decoders(cores)
        self._trusted_until = 0.0

    async def start(self) -> None:
        await asyncio.gather(self._decoders.start(), self.check())

    async def check(self) -> None:
        """Run the network, unless it has just answered. Raises, or never returns, if the model cannot answer."""
        if time.monotonic() >= self._trusted_until:
            size = self.reader.image_size
            await asyncio.wrap_future(self._lanes.submit(self.reader.observe, np.zeros((1, size, size), np.uint8)))
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS

    @replying
    async def card(self) -> Reply:
        manifest = self.reader.manifest
        return json_reply(ModelCard(**{name: getattr(manifest, name) for name in ModelCard.__struct_fields__}))

    @replying
    async def reference(self) -> Reply:
        return json_reply(self.reader.reference)

    @replying
    async def preview(self, content: bytes, side: int = PREVIEW_SIDE) -> Reply:
        return Reply(HTTPStatus.OK, await self._decoders.run(preview_png, content, side), "image/png")

    async def read(self, upload: Upload) -> Reply:
        return (await self.read_all([upload]))[0]

    async def read_all(self, uploads: list[Upload]) -> list[Reply]:
        # All are decoded first, so that they reach the network together.
        load = partial(film_or_refusal, size=self.reader.image_size, children=self.reader.reads_children)
        decoding = (self._decoders.run(load, upload.content) for upload in uploads)
        films = await asyncio.gather(*decoding, return_exceptions=True)
        return await asyncio.gather(*map(self._answer, uploads, films))

    @replying
    async def _answer(self, upload: Upload, film: Film | BaseException) -> Reply:
        if isinstance(film, RefusedImage):
            return json_reply(self.reader.read_films([film], [upload.name])[0], status_of(film))
        if isinstance(film, BaseException):
            raise film
        return await self.submit(
            FilmRequest(upload.name, film, upload.heat_maps, tuple((upload.describe or {}).items()))
        )

    async def submit(self, job: FilmRequest) -> Reply:
        """Read one film. The deployment replaces this with a form that gathers batches."""
        return (await self.read_batch([job]))[0]

    async def read_batch(self, jobs: list[FilmRequest]) -> list[Reply]:
        return await asyncio.wrap_future(self._lanes.submit(self._read_by_options, jobs))

    def _read_by_options(self, jobs: list[FilmRequest]) -> list[Reply]:
        alike: dict[Any, list[int]] = defaultdict(list)
        for place, job in enumerate(jobs):
            alike[job.heat_maps, job.describe].append(place)
        replies: dict[int, Reply] = {}
        for places in alike.values():
            replies.update(zip(places, self._read_alike([jobs[place] for place in places]), strict=True))
        return [replies[place] for place in range(len(jobs))]

    def _read_alike(self, jobs: list[FilmRequest]) -> list[Reply]:
        films, names = [job.film for job in jobs], [job.name for job in jobs]
        try:
            readings = self.reader.read_films(
                films, names, heat_maps=jobs[0].heat_maps, describe=dict(jobs[0].describe)
            )
        except Exception as error:
            if len(jobs) > 1:
                # One by one, so that only the film at fault fails.
                return [reply for job in jobs for reply in self._read_alike([job])]
            if not isinstance(error, FirstreadError):
                self._trusted_until = 0.0
            return [failure(error)]
        if any(reading.status == "ok" for reading in readings):
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS
        return list(map(_reading_reply, readings))


def _reading_reply(reading: Reading) -> Reply:
    return json_reply(reading, HTTPStatus.OK if reading.status == "ok" else HTTPStatus.UNPROCESSABLE_ENTITY)


class IndexHost:
    """The text side of a model, without its network. A fine-tuned model has no pattern database."""

    def __init__(self, location: str) -> None:
        manifest = folder.read_manifest(location)
        self.model_id = manifest.id
        with folder.opened(location) as local:
            stored = local / folder.LEXICON
            lexicon = Lexicon.from_dict(storage.read_json(stored)) if stored.exists() else Lexicon.load()
            self._database = (
                PatternDatabase.load(local / folder.PATTERNS, lexicon) if manifest.kind == "reader" else None
            )
        if self._database:
            # The first search builds the FAISS index. This replica asked for no GPU.
            with without_gpus():
                self._database.retrieve([], 1)
        self._labeller = Labeller(lexicon)

    @replying
    async def label(self, report: str, study_id: str | None, cue_words: bool = False) -> Reply:
        labelled = (await asyncio.to_thread(self._labeller.label, report)).to_dict()
        if cue_words and labelled["status"] == "ok":
            labelled["cue_words"] = await asyncio.to_thread(self._labeller.cue_words, report)
        self._labeller.forget()
        return json_reply(({} if study_id is None else {"study_id": study_id}) | labelled)

    @replying
    async def findings(self) -> Reply:
        """How drafts word each finding of the lexicon, and how much it matters."""
        known = self._labeller.lexicon.findings.values()
        return json_reply({each.name: {"phrase": each.phrase, "criticality": each.criticality} for each in known})

    @replying
    async def retrieve(self, labels: list[str], k: int) -> Reply:
        if self._database is None:
            return problem(HTTPStatus.NOT_FOUND, "A fine-tuned model has no pattern database.")
        return json_reply(Retrieval(await asyncio.to_thread(self._database.retrieve, labels, k), self.model_id))
