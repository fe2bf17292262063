"""Everything that a model computes from pixels, in one pass and in its fastest exact form."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from firstread.models.backbones import BackboneSpec
from firstread.models.finder import Finder, save_weights
from firstread.models.fine_labels import FineHead, Pyramids, owners
from firstread.models.precision import autocast, has_bf16
from firstread.reports import FineLabel

LABEL_WEIGHTS, PYRAMID_SPECS = "labels.safetensors", "pyramids.json"


class Outputs(NamedTuple):
    logits: np.ndarray
    """(B, C), before calibration."""
    details: np.ndarray
    """(B, F), for `Predictor.fine_probabilities`."""
    aspects: np.ndarray
    heat_maps: np.ndarray
    embedding: np.ndarray


def save_label_network(network: FineHead | Pyramids, folder: Path) -> None:
    save_weights(network, folder / LABEL_WEIGHTS)
    if isinstance(network, Pyramids):
        (folder / PYRAMID_SPECS).write_bytes(msgspec.json.encode(network.specs))


def load_label_network(folder: Path, labels: Sequence[FineLabel], finder: Finder) -> FineHead | Pyramids:
    network: FineHead | Pyramids
    if (folder / PYRAMID_SPECS).exists():
        specs = msgspec.json.decode((folder / PYRAMID_SPECS).read_bytes(), type=dict[str, BackboneSpec])
        vgg, resnet = specs["vgg"].architecture, specs["resnet"].architecture
        network = Pyramids(labels, finder.findings, vgg, resnet, pretrained=False)
        network.specs = specs
    else:
        network = FineHead(labels, finder.findings, finder.classifier.in_features)
    network.load_state_dict(load_file(folder / LABEL_WEIGHTS))
    return network


class Predictor:
    """It takes the networks over: they cannot be trained or saved afterwards."""

    def __init__(
        self, finder: Finder, label_network: FineHead | Pyramids, labels: Sequence[FineLabel], device: torch.device
    ) -> None:
        self.finder, self.label_network, self.device = finder.eval().to(device), label_network.eval().to(device), device
        self.owner = owners(labels, finder.findings).numpy()
        finder.backbone.fold_batch_norms()
        if has_bf16(device) and not finder.backbone.is_transformer:
            finder.backbone.to(torch.bfloat16)

    @torch.inference_mode()
    def __call__(self, images: Tensor, described: Tensor | None = None) -> Outputs:
        """From grey images (B, 1, S, S) in [0, 1], at the backbone's size."""
        with autocast(self.device):
            features = self.finder.backbone(images)
        # On a CPU the heads are too small to gain from bf16, and scores are steadier without it.
        with autocast(self.device, "auto" if self.device.type == "cuda" else "fp32"):
            found = self.finder.find(features.float(), None if described is None else described.to(self.device))
            logits = found.logits.float()
            if isinstance(self.label_network, FineHead):
                details = self.label_network(found.features)
            else:
                core, fine = self.label_network(images)
                columns, details = self.label_network.core_findings, fine.sigmoid()
                logits[:, columns] = (logits[:, columns] + core) / 2
        parts = (logits, details, found.aspects, found.heat_maps, found.embedding)
        return Outputs(*(part.float().cpu().numpy() for part in parts))

    def fine_probabilities(self, probabilities: np.ndarray, details: np.ndarray) -> np.ndarray:
        """The head's details are conditional on their finding, whose probability is known only once calibrated."""
        return details * probabilities[:, self.owner] if isinstance(self.label_network, FineHead) else details
