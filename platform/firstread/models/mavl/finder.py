"""What the two designs of MAVL share: the findings that a network knows, its heads, and how it is stored."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import msgspec
import torch
from torch import Tensor, nn

from firstread.models.encoders import Backbone, BackboneSpec, create_backbone
from firstread.models.mavl.decoder import Decoder
from firstread.models.weights import OUTLINE, WEIGHTS, load_weights, save_weights
from firstread.settings.model import ModelSettings


class Answers(NamedTuple):
    logits: Tensor
    """(B, C): the supervised head."""
    evidence: Tensor
    """(B, C, K): each text's term of the logit."""
    features: Tensor
    """(B, C, K * d)."""
    similarity: Tensor
    """(B, C, K): the contrastive head's cosines."""
    maps: list[Tensor]
    """Each (B, C, P) and summing to 1: the decoder's attention if it was asked for, then any map of the design's."""
    embedding: Tensor
    """(B, d): the image as a whole."""


class Found(NamedTuple):
    logits: Tensor
    """(B, C): for a finding not seen in training, from its texts' votes against the healthy chest's."""
    aspects: Tensor
    """(B, C, K): each text's share of the score."""
    heat_maps: Tensor
    """(B, C, G, G), each summing to 1."""
    features: Tensor
    embedding: Tensor


class _FinderOutline(msgspec.Struct):
    settings: ModelSettings
    backbone: BackboneSpec
    findings: list[str]
    text_width: int


class Finder(nn.Module, ABC):
    """MAVL together with the findings that it knows: what pretraining makes, and what inference runs."""

    design: ClassVar[str]
    """Its name in `model.design`."""
    independent: ClassVar[bool]
    """Whether a finding's answers are the same whichever others are asked with it."""

    texts: Tensor
    """(C + 1, K, T): the findings' text vectors, then those of a healthy chest."""
    seen: Tensor
    """(C,): which findings training had cases of."""
    text_mean: Tensor
    text_scale: Tensor
    decoder: Decoder
    classifier: nn.Linear
    """The supervised head. No weight of it belongs to one finding."""
    project_patches: nn.Sequential

    def __init__(self, settings: ModelSettings, backbone: Backbone, findings: Sequence[str], texts: Tensor) -> None:
        super().__init__()
        self.settings, self.backbone, self.findings = settings, backbone, list(findings)
        width, slots, text_width = settings.width, settings.slots, texts.shape[-1]
        self.register_buffer("texts", texts.clone())
        self.register_buffer("seen", torch.zeros(len(findings), dtype=torch.bool))
        self.register_buffer("text_mean", torch.zeros(slots, text_width))
        self.register_buffer("text_scale", torch.ones(()))
        self.project_texts = nn.Linear(text_width, width)
        self._build()
        self.positions = None
        if settings.patch_positions:
            self.positions = nn.Parameter(torch.zeros(backbone.grid**2, width))
        self.locate = nn.Linear(slots * width, text_width)
        self.log_scale = nn.Parameter(torch.full((slots,), math.log(1 / 0.07)))

    @staticmethod
    def create(settings: ModelSettings, backbone: Backbone, findings: Sequence[str], texts: Tensor) -> "Finder":
        """An untrained network of the design that the settings name."""
        from timm.layers import build_sincos2d_pos_embed

        finder = Finder._designed(settings)(settings, backbone, findings, texts)
        if finder.positions is not None:
            waves = build_sincos2d_pos_embed([backbone.grid] * 2, settings.width, temperature=20)
            finder.positions = nn.Parameter(waves)
        return finder

    @staticmethod
    def _designed(settings: ModelSettings) -> type["Finder"]:
        return next(each for each in Finder.__subclasses__() if each.design == settings.design)

    @abstractmethod
    def _build(self) -> None:
        """Add the design's own layers, among them `decoder`, `classifier` and `project_patches`."""

    @abstractmethod
    def forward(
        self, features: Tensor, texts: Tensor, asked: Tensor | None = None, need_weights: bool = False
    ) -> Answers:
        """From the backbone's output and text vectors (C, K, T).

        With `asked`, (B, S) indices of findings, all but `similarity` is for those alone: (B, S, ...).
        `need_weights` adds the decoder's attention, which fused attention would not give.
        """

    @abstractmethod
    def contrastive_loss(self, similarity: Tensor, truth: Tensor) -> Tensor:
        """From `Answers.similarity`, and truth (B, C) of 1 (present), 0 (absent) or -1 (skipped)."""

    @abstractmethod
    def _infer(self, features: Tensor, texts: Tensor) -> tuple[Answers, Tensor, Tensor]:
        """The answers, each text's term of a seen finding's score (B, C, K), and heat maps (B, C, G, G)."""

    def position_vectors(self, texts: Tensor) -> Tensor:
        """The positions' text vectors (A, T), as `position_scores` takes them."""
        return texts

    def position_scores(self, features: Tensor, vectors: Tensor) -> Tensor:
        """The location head, from `Answers.features` to (B, C, A)."""
        # The text vectors are folded into the head first: there are far fewer positions than dimensions.
        return features @ (vectors @ self.locate.weight).T + vectors @ self.locate.bias

    def _project(self, features: Tensor, texts: Tensor) -> tuple[Tensor, Tensor]:
        """The patches (B, P, d) and the queries (C, K, d)."""
        patches = self.project_patches(features)
        if self.positions is not None:
            patches = patches + self.positions
        return patches, self.project_texts((texts - self.text_mean) * self.text_scale)

    def _evidence(self, decoded: Tensor) -> Tensor:
        return (decoded.float() * self.classifier.weight.view(decoded.shape[2:])).sum(-1)

    def find(self, features: Tensor, described: Tensor | None = None) -> Found:
        """Score and locate every finding, then the `described` ones, given as text vectors (D, K, T)."""
        found = self._find(features, self.texts, self.seen)
        if described is None:
            return found
        # Asked apart, so that the known findings' scores stay as they were in any design.
        context = self.texts[-1:] if self.independent else self.texts
        new = self._find(features, torch.cat([described, context]), self.seen.new_zeros(len(described)))
        joined = [torch.cat(pair, 1) for pair in zip(found[:-1], new[:-1], strict=True)]
        return Found._make([*joined, found.embedding])

    def _find(self, features: Tensor, texts: Tensor, seen: Tensor) -> Found:
        """Algorithm 1, for the first len(seen) of texts whose last are the healthy chest's."""
        answers, evidence, maps = self._infer(features, texts)
        count = len(seen)
        evidence, maps = evidence[:, :count], maps[:, :count]
        votes = (answers.similarity[:, :count] - answers.similarity[:, -1:]).sigmoid()
        return Found(
            logits=torch.where(seen, evidence.sum(-1) + self.classifier.bias, votes.mean(-1).logit()),
            aspects=torch.where(seen[:, None], evidence.softmax(-1), votes / votes.sum(-1, keepdim=True)),
            heat_maps=maps / maps.sum((2, 3), keepdim=True),
            features=answers.features[:, :count],
            embedding=answers.embedding,
        )

    def with_findings(self, findings: Sequence[str], texts: Tensor) -> Self:
        """A copy that knows these findings, with all that this one has learnt. Those that it had seen stay seen.

        `texts` is (C + 1, K, T), from the same text encoder, with the healthy chest's last.
        """
        if texts.shape != (len(findings) + 1, *self.texts.shape[1:]):
            raise ValueError(f"Text vectors {tuple(texts.shape)} do not fit {len(findings)} findings of this network.")
        seen = dict(zip(self.findings, self.seen.tolist(), strict=True))
        finder = copy.deepcopy(self)
        finder.findings, finder.texts = list(findings), texts.to(self.texts, copy=True)
        finder.seen = self.seen.new_tensor([seen.get(name, False) for name in findings])
        return finder

    def save(self, folder: Path) -> None:
        # The encoders may have been named by folders, which are no part of a model.
        settings = replace(self.settings, backbone=self.backbone.spec.architecture, text_encoder="")
        outline = _FinderOutline(settings, self.backbone.spec, self.findings, self.texts.shape[-1])
        (folder / OUTLINE).write_bytes(msgspec.json.encode(outline))
        save_weights(self, folder / WEIGHTS)

    @staticmethod
    def load(folder: Path, frozen_stages: int | None = None, backbone: Backbone | None = None) -> "Finder":
        """Ready to run, or to train further. By default the stages that were frozen stay so.

        A `backbone` that holds its own weights takes the place of the stored one, which is then not built.
        """
        outline = msgspec.json.decode((folder / OUTLINE).read_bytes(), type=_FinderOutline)
        settings = outline.settings if frozen_stages is None else replace(outline.settings, frozen_stages=frozen_stages)
        texts = torch.zeros(len(outline.findings) + 1, settings.slots, outline.text_width)
        encoder = backbone or create_backbone(settings, outline.backbone)
        finder = Finder._designed(settings)(settings, encoder, outline.findings, texts)
        load_weights(finder, folder / WEIGHTS, without="backbone." if backbone else ())
        return finder.eval()
