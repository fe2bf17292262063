"""The Reader: a model folder, loaded. The command, the Python API and the service all read through it."""

import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError, RefusedImage
from firstread.core.records import Call, FindingScore, Reading, Suggestion
from firstread.core.storage import Location
from firstread.drafting import Decision, DecisionRule, Drafter, NormalTemplate, PatternDatabase
from firstread.drafting.sides import PLACES, MapSummary
from firstread.images import Film, ImageSource
from firstread.images.film import Edge
from firstread.inference import folder
from firstread.inference.base import BaseReader, in_pixels, peaks_of, require_finite
from firstread.inference.described import with_described
from firstread.inference.models import template_for
from firstread.inference.pictures import Pictures
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import ASPECTS, Description
from firstread.models.encoders import Backbone
from firstread.models.encoders.text import TextEncoder
from firstread.models.int8 import running as int8
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.models.predictor import Outputs, Predictor, load_label_network

RAW_SCORES = ("logits", "details", *MapSummary._fields)


class Observation(NamedTuple):
    """What the model sees in N films, before any decision."""

    findings: list[str]
    probabilities: np.ndarray
    """(N, C)."""
    fine_probabilities: np.ndarray
    """(N, F), in the vocabulary's order."""
    heat_maps: np.ndarray
    """(N, C, G, G), each summing to 1."""
    peaks: np.ndarray
    """(N, C, 2): x and y in [0, 1]."""
    embedding: np.ndarray
    """(N, D)."""
    aspects: np.ndarray
    """(N, C, K): each aspect's share of the score."""
    side_probabilities: np.ndarray | None = None
    """(N, C, 3): right, left and bilateral, if the finding is there. None where the model has no rule for sides."""
    places: np.ndarray | None = None
    """(N, C, P): the probability of each finding in each of `PLACES`."""


def raw_scores_of(outputs: Outputs) -> dict[str, np.ndarray]:
    """All that validation needs of the network's outputs."""
    return dict(zip(RAW_SCORES, (outputs.logits, outputs.details, *MapSummary.of(outputs.heat_maps)), strict=True))


class Reader(BaseReader):
    """A model from `firstread run`, loaded and ready to read images."""

    def __init__(
        self,
        location: Location,
        manifest: folder.Manifest,
        local: Path,
        template: NormalTemplate | None = None,
        allow_children: bool = False,
        device: torch.device | None = None,
        in_floats: bool = False,
    ) -> None:
        super().__init__(manifest, local, allow_children, device)
        self._location = storage.absolute(location)
        self.lexicon = Lexicon.from_dict(storage.read_json(local / folder.LEXICON))
        as_paper = manifest.settings.get("drafts", {}).get("threshold_rule") == "paper"
        self.decision_rule = DecisionRule.from_dict(storage.read_json(local / folder.DECISION), self.lexicon, as_paper)
        self.rule, self.vocabulary = self.decision_rule.call_rule, self.decision_rule.vocabulary
        self.database = PatternDatabase.load(local / folder.PATTERNS, self.lexicon)
        self.drafter = Drafter(self.lexicon, self.database, template)
        in_int8 = (
            self.device.type == "cpu" and int8.FILE in manifest.digests and int8.int8_is_wanted() and not in_floats
        )
        backbone = cast(Backbone, int8.Int8Backbone((local / int8.FILE).read_bytes())) if in_int8 else None
        finder, labels = Finder.load(local, backbone=backbone), self.vocabulary.fine_labels
        label_network = load_label_network(local, labels, finder)
        if finder.findings != self.findings:
            finder = finder.with_findings(self.findings, with_described(finder.texts, local))
        self.seen = [name for name, seen in zip(self.findings, finder.seen.tolist(), strict=True) if seen]
        self.predictor = Predictor(finder, label_network, labels, self.device)
        self._encoder: TextEncoder | None = None
        self._encoding = threading.Lock()
        self._vectors = lru_cache(maxsize=256)(self._encode)

    @classmethod
    def load(
        cls, path: Location, *, template: Location | NormalTemplate | None = None, allow_children: bool = False
    ) -> "Reader":
        """Load a model folder from disk or S3. Nothing is downloaded from the Hugging Face hub.

        `template` is a text file with your normal report, which each draft then fills in. `allow_children` reads the
        films of patients under 16 even if the model was not validated on children.
        """
        manifest = folder.read_manifest(path)
        if manifest.kind != "reader":
            raise FirstreadError(f"{path} is a fine-tuned {manifest.kind}, and a model from `firstread run` is needed.")
        with folder.opened(path) as local:
            return cls(path, manifest, local, template_for(path, template), allow_children)

    def observe(self, pixels: np.ndarray, describe: Mapping[str, Description] | None = None) -> Observation:
        """From films as uint8 (N, S, S). Described findings follow the model's own."""
        describe = describe or {}
        outputs = self._outputs(pixels, self.described_vectors(describe))
        probabilities = self.calibration.probabilities(outputs.logits)
        side_rule, maps = self.decision_rule.side_rule, MapSummary.of(outputs.heat_maps)
        return Observation(
            findings=[*self.findings, *describe],
            probabilities=probabilities,
            fine_probabilities=self.predictor.fine_probabilities(probabilities, outputs.details),
            heat_maps=outputs.heat_maps,
            peaks=peaks_of(outputs.heat_maps),
            embedding=outputs.embedding,
            aspects=outputs.aspects,
            side_probabilities=side_rule.sides(probabilities, maps) if side_rule else None,
            places=side_rule.places(probabilities, maps) if side_rule else None,
        )

    def described_vectors(self, describe: Mapping[str, Description]) -> torch.Tensor | None:
        if known := [name for name in describe if name in self.findings]:
            raise FirstreadError(f"The model already knows '{known[0]}'. Give your description another name.")
        return torch.cat([self._vectors(each) for each in describe.values()]) if describe else None

    def raw_scores(self, pixels: np.ndarray) -> dict[str, np.ndarray]:
        """What calibration is fitted to."""
        return raw_scores_of(self._outputs(pixels))

    def _outputs(self, pixels: np.ndarray, described: torch.Tensor | None = None) -> Outputs:
        size = self.predictor.image_size
        batches = torch.tensor(pixels).split(self.batch_size)
        parts = [self.predictor(resize(batch.to(self.device), size), described) for batch in batches]
        outputs = Outputs(*map(np.concatenate, zip(*parts, strict=True)))
        require_finite(*outputs)
        return outputs

    def decide(self, seen: Observation, row: int, sides: bool = True, cut_off: Collection[Edge] = ()) -> Decision:
        """The calls and labels of one of the films."""
        given = None if seen.side_probabilities is None else seen.side_probabilities[row]
        own = seen.probabilities[row, : len(self.findings)]
        return self.decision_rule.decide(own, seen.fine_probabilities[row], given, sides, cut_off)

    def embed(self, images: Iterable[ImageSource] | ImageSource) -> np.ndarray:
        """Return one vector for each image, as a float32 array of shape (N, D).

        This raises `RefusedImage` if any image is refused. If some may be, use `read(images, embeddings=True)`.
        """
        vectors = []
        for reading in self.stream(images, embeddings=True):
            if reading.embedding is None:
                raise RefusedImage(f"{reading.image} was refused. {reading.reason}")
            vectors.append(np.array(reading.embedding, np.float32))
        return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)

    def _encode(self, description: Description) -> torch.Tensor:
        with self._encoding:
            # On first use: transformers takes longer to import than the rest of a model takes to load.
            if self._encoder is None:
                with folder.opened(self._location) as local:
                    self._encoder = TextEncoder(self.predictor.finder.settings, local / folder.TEXT_ENCODER)
            return self._encoder.describe([description])

    def _fill(
        self,
        readings: Sequence[Reading],
        films: Sequence[Film],
        heat_maps: bool = False,
        describe: Mapping[str, Description] | None = None,
        embeddings: bool = False,
    ) -> None:
        seen = self.observe(np.stack([film.pixels for film in films]), describe)
        flags = [(name in self.calibrated, name in self.seen) for name in seen.findings]
        for place, (reading, film) in enumerate(zip(readings, films, strict=True)):
            decision = self.decide(seen, place, sides=not film.mirrored, cut_off=film.cut_off)
            draft = self.drafter.draft(decision)
            reading.labels, reading.report, reading.sentences = decision.labels, draft.text, draft.sentences
            maps = _rounded(film.uncropped(seen.heat_maps[place]), 5) if heat_maps else [None] * len(flags)
            scores = _rounded(seen.probabilities[place], 6), _rounded(seen.aspects[place], 4)
            columns = zip(seen.findings, flags, in_pixels(seen.peaks[place], film), *scores, maps, strict=True)
            reading.findings = {
                name: FindingScore(
                    probability,
                    decision.calls.get(name, Call.NOT_ASSESSED),
                    calibrated,
                    was_seen,
                    peak=(x, y),
                    aspects=dict(zip(ASPECTS, shares, strict=False)),
                    heat_map=heat_map,
                )
                for name, (calibrated, was_seen), (x, y), probability, shares, heat_map in columns
            }
            if seen.places is not None and not film.mirrored:
                for score, places in zip(reading.findings.values(), seen.places[place], strict=False):
                    if score.call in (Call.PRESENT, Call.INDETERMINATE) and places.any():
                        score.places = dict(zip(PLACES, _rounded(places, 4), strict=False))
            reading.suggestions = [
                Suggestion(name, reading.findings[name].probability, self.database.phraser.statement(label))
                for name, label in decision.suggested
            ]
            reading.not_assessed = self.rule.critical_not_assessed(decision.calls)
            reading.pictures = Pictures(film, reading, seen.heat_maps[place])
            reading.embedding = _rounded(seen.embedding[place], 6) if embeddings else None
        self._add_triage(readings, films, seen.probabilities)


def _rounded(values: np.ndarray, digits: int) -> list:
    return values.astype(np.float64).round(digits).tolist()
