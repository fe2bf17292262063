"""A fine-tuned classifier or segmenter, loaded. It reads images as the Reader does, but drafts no report."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import FindingScore, Reading, Suggestion
from firstread.core.storage import Location
from firstread.drafting import CallRule
from firstread.drafting.cut_off import without_blind_denials
from firstread.drafting.labels import bare_label, is_critical
from firstread.drafting.phrasing import Phraser
from firstread.images import Film
from firstread.inference import folder
from firstread.inference.base import BaseReader, in_pixels, peaks_of, require_finite
from firstread.inference.masks import encode_mask
from firstread.inference.pictures import Pictures
from firstread.lexicon import Lexicon
from firstread.models.pixels import resize
from firstread.models.precision import inference_dtype, inferred
from firstread.models.transfer import Transferred


class FinetunedObservation(NamedTuple):
    findings: list[str]
    probabilities: np.ndarray
    """(N, C)."""
    heat_maps: np.ndarray
    """(N, C, G, G), each summing to 1."""
    peaks: np.ndarray
    """(N, C, 2): x and y in [0, 1]."""
    masks: np.ndarray | None
    """A segmenter's probability for each pixel, (N, C, H, W), spanning the whole image. Its mask is from 0.5 up."""


def stored_lexicon(local: Path) -> Lexicon:
    """Release 0.2.0 fine-tuned with the shipped lexicon, and stored none."""
    return Lexicon.from_dict(storage.read_json(file)) if (file := local / folder.LEXICON).exists() else Lexicon.load()


class FinetunedReader(BaseReader):
    def __init__(
        self, manifest: folder.Manifest, local: Path, allow_children: bool = False, device: torch.device | None = None
    ) -> None:
        super().__init__(manifest, local, allow_children, device)
        self.network, self._dtype = Transferred.load(local).to(self.device), inference_dtype(self.device)
        self.network.net.backbone.fix_for_inference(self._dtype)
        self.lexicon = stored_lexicon(local)
        self.rule = CallRule.from_dict(storage.read_json(local / folder.DECISION), self.findings, self.lexicon)
        self.seen = self.rule.seen
        # `abnormal` and `urgency` sound as if they covered every finding.
        critical = (name for name in self.lexicon.findings if self.triage.assessed and is_critical(name, self.lexicon))
        self.unknown_critical = [name for name in critical if name not in self.findings]

    @classmethod
    def load(cls, path: Location, *, allow_children: bool = False) -> "FinetunedReader":
        manifest = folder.read_manifest(path)
        with folder.opened(path) as local:
            return cls(manifest, local, allow_children)

    def _maps(self, pixels: np.ndarray) -> torch.Tensor:
        network, batches = self.network, torch.tensor(pixels).split(self.batch_size)
        images = (resize(batch.to(self.device), network.image_size) for batch in batches)
        parts = [inferred(lambda each: [network(each)], batch, self._dtype)[0] for batch in images]
        require_finite(*parts)
        return torch.from_numpy(np.concatenate(parts))

    @torch.inference_mode()
    def raw_scores(self, pixels: np.ndarray) -> dict[str, np.ndarray]:
        """What calibration is fitted to."""
        return {"logits": self.network.scores(self._maps(pixels)).numpy()}

    @torch.inference_mode()
    def observe(self, pixels: np.ndarray) -> FinetunedObservation:
        """From films as uint8 (N, S, S)."""
        maps = self._maps(pixels)
        masks = maps.sigmoid().numpy() if self.manifest.kind == "segmenter" else None
        heat_maps = self.network.heat_maps(maps).numpy()
        probabilities = self.calibration.probabilities(self.network.scores(maps).numpy())
        return FinetunedObservation(self.findings, probabilities, heat_maps, peaks_of(heat_maps), masks)

    def _fill(
        self,
        readings: Sequence[Reading],
        films: Sequence[Film],
        heat_maps: bool = False,
        describe: Mapping[str, object] | None = None,
    ) -> None:
        if describe:
            raise FirstreadError(f"Descriptions need a model from `firstread run`; this is a {self.manifest.kind}.")
        seen = self.observe(np.stack([film.pixels for film in films]))
        calls = self.rule.calls(seen.probabilities)
        for place, (reading, film) in enumerate(zip(readings, films, strict=True)):
            reading.findings, called = {}, dict(zip(self.findings, calls[place], strict=True))
            if film.cut_off:
                called = without_blind_denials(called, film.cut_off, self._phraser.lexicon)
            for column, (name, (x, y)) in enumerate(
                zip(self.findings, in_pixels(seen.peaks[place], film), strict=True)
            ):
                probability = float(seen.probabilities[place, column])
                reading.findings[name] = FindingScore(
                    round(probability, 6),
                    called[name],
                    calibrated=name in self.calibrated,
                    seen=name in self.seen,
                    peak=(x, y),
                    heat_map=film.uncropped(seen.heat_maps[place, column]).astype(float).round(5).tolist()
                    if heat_maps
                    else None,
                    mask=None if seen.masks is None else encode_mask(film.uncropped(seen.masks[place, column] >= 0.5)),
                )
            scores = dict(zip(self.findings, seen.probabilities[place].tolist(), strict=True))
            reading.suggestions = [
                Suggestion(name, reading.findings[name].probability, self._sentence(name))
                for name in self.rule.worth_a_look(called, scores)
            ]
            reading.pictures = Pictures(film, reading, seen.heat_maps[place])
            reading.not_assessed = self.rule.critical_not_assessed(called) + self.unknown_critical
        self._add_triage(readings, films, seen.probabilities)

    @cached_property
    def _phraser(self) -> Phraser:
        return Phraser(self.lexicon)

    def _sentence(self, finding: str) -> str:
        if finding not in self.lexicon.findings:
            return f"{finding.replace('_', ' ').capitalize()}."
        return self._phraser.statement(str(bare_label(finding, self.lexicon)))
