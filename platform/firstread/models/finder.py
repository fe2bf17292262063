"""MAVL together with the findings that it knows: what pretraining makes, and what inference runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.backbones import Backbone, BackboneSpec
from firstread.models.mavl import Answers, Mavl
from firstread.settings.model import ModelSettings

WEIGHTS, OUTLINE = "weights.safetensors", "network.json"


class Found(NamedTuple):
    logits: Tensor
    """(B, C): for a finding not seen in training, from its texts' votes against the healthy chest's."""
    aspects: Tensor
    """(B, C, K): each text's share of the score."""
    heat_maps: Tensor
    """(B, C, G, G), each summing to 1."""
    features: Tensor
    embedding: Tensor


class _Outline(msgspec.Struct):
    settings: ModelSettings
    backbone: BackboneSpec
    findings: list[str]
    text_width: int


def save_weights(module: nn.Module, path: Path) -> None:
    save_file({name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}, path)


class Finder(Mavl):
    texts: Tensor
    """(C + 1, K, T): the findings' text vectors, then those of a healthy chest."""
    seen: Tensor
    """(C,): which findings training had cases of."""

    def __init__(self, settings: ModelSettings, backbone: Backbone, findings: Sequence[str], texts: Tensor) -> None:
        super().__init__(settings, backbone, texts.shape[-1])
        self.findings = list(findings)
        self.register_buffer("texts", texts.clone())
        self.register_buffer("seen", torch.zeros(len(findings), dtype=torch.bool))
        self.centre_texts(texts)

    def find(self, features: Tensor, described: Tensor | None = None) -> Found:
        """Score and locate every finding, then the `described` ones, given as text vectors (D, K, T)."""
        is_paper = self.settings.design == "paper"
        found = self.conclude(self(features, self.texts, weighed=is_paper))
        if described is None:
            return found
        # Asked apart, so that the known findings' scores stay as they were even in the paper's design.
        company = self.texts if is_paper else self.texts[-1:]
        answers = self(features, torch.cat([described, company]), weighed=is_paper)
        new = self.conclude(answers, self.seen.new_zeros(len(described)))
        joined = [torch.cat(pair, 1) for pair in zip(found[:-1], new[:-1], strict=True)]
        return Found._make([*joined, found.embedding])

    def conclude(self, answers: Answers, seen: Tensor | None = None) -> Found:
        """Algorithm 1, for the first len(seen) findings of answers whose last finding is the healthy chest."""
        seen = self.seen if seen is None else seen
        count, grid = len(seen), self.backbone.grid
        votes = (answers.similarity[:, :count] - answers.similarity[:, -1:]).sigmoid()
        evidence, maps = answers.evidence, answers.attention
        if answers.likeness is not None:
            # The two heads err differently, so their sum ranks better than either. The cosines also point better.
            cosine_terms = answers.similarity * self.log_scale.exp() / self.settings.slots
            evidence, maps = evidence + self.settings.cosine_weight * cosine_terms, answers.likeness
        assert maps is not None
        maps = maps[:, :count].float().unflatten(-1, (grid, grid))
        maps = maps if answers.likeness is None else _smoothed(maps)
        evidence = evidence[:, :count]
        shares = torch.where(seen[:, None], evidence.softmax(-1), votes / votes.sum(-1, keepdim=True))
        return Found(
            logits=torch.where(seen, evidence.sum(-1) + self.classifier.bias, votes.mean(-1).logit()),
            aspects=shares,
            heat_maps=maps / maps.sum((2, 3), keepdim=True),
            features=answers.features[:, :count],
            embedding=answers.embedding,
        )

    def save(self, folder: Path) -> None:
        outline = _Outline(self.settings, self.backbone.spec, self.findings, self.texts.shape[-1])
        # The encoders may have been named by folders, which are no part of a model.
        stored = msgspec.to_builtins(outline)
        stored["settings"] |= {"backbone": self.backbone.spec.architecture, "text_encoder": ""}
        (folder / OUTLINE).write_bytes(msgspec.json.encode(stored))
        save_weights(self, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Finder":
        outline = msgspec.json.decode((folder / OUTLINE).read_bytes(), type=_Outline)
        weights = load_file(folder / WEIGHTS)
        finder = cls(outline.settings, Backbone(outline.settings, outline.backbone), outline.findings, weights["texts"])
        finder.load_state_dict(weights)
        return finder.eval()


def _smoothed(maps: Tensor) -> Tensor:
    """A 3 x 3 binomial blur, so that a broad lesion's maximum lies near its middle."""
    padded = functional.pad(maps, (1, 1, 1, 1))
    rows = padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]
    return rows[..., :-2, :] + 2 * rows[..., 1:-1, :] + rows[..., 2:, :]
